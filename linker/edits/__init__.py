"""Taking in what people did to the files since the program last looked. What they did stays so."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from linker.edits.new_files import register_new_file, register_own_names
from linker.edits.notes import note_was_deleted, note_was_edited, note_was_moved
from linker.edits.survey import Sighting, survey
from vault.errors import DamagedPage
from vault.files import read_exactly, stem_of
from vault.folder import Vault
from vault.markdown.document import Document
from vault.pages import NOTE_KINDS, Page


@dataclass
class Edits:
    paths: list[str] = field(default_factory=list)  # changed, new or gone
    damaged: dict[str, str] = field(default_factory=dict)


def take_in_edits(vault: Vault) -> Edits:
    """The caller holds the write lock."""
    found = survey(vault)
    edits = Edits()
    moves = [seen for seen in found.changed if seen.path not in (seen.page.location, seen.page.path)]
    as_before = _link_reverter({stem_of(seen.path): seen.page.stem for seen in moves})
    with vault.db.transaction():
        for page in found.missing:
            _take_in_deletion(vault, page)
            edits.paths.append(page.location)
        for seen in moves:
            _take_in_move(vault, seen)
            edits.paths.append(seen.page.location)
        for seen in found.changed:
            try:
                _take_in_content(vault, seen, as_before)
                edits.paths.append(seen.path)
            except DamagedPage as error:
                edits.damaged[seen.path] = str(error)
        finishers = [register_new_file(vault, path, stamp) for path, stamp in found.new.items()]
        for finish in filter(None, finishers):
            finish()
        edits.paths += found.new
    return edits


def _take_in_deletion(vault: Vault, page: Page) -> None:
    was_being_removed = vault.pages.hashes(page.id)[1] == {}
    vault.pages.mark_linkers_stale(page.id)
    if page.kind in NOTE_KINDS:
        note_was_deleted(vault, page.id)
    if page.kind in NOTE_KINDS or was_being_removed:
        vault.pages.drop(page.id)
    else:
        vault.pages.update(page.id, deleted=True, moved_from=None)


def _take_in_move(vault: Vault, seen: Sighting) -> None:
    vault.pages.update(seen.page.id, path=seen.path, moved_from=None)
    vault.pages.mark_linkers_stale(seen.page.id)
    if seen.page.kind in NOTE_KINDS:
        note_was_moved(vault, seen.page, seen.path)


def _take_in_content(vault: Vault, seen: Sighting, as_before: Callable[[str], str]) -> None:
    page = seen.page
    if page.deleted:
        vault.pages.update(page.id, deleted=False)
        vault.pages.mark_linkers_stale(page.id)
    if seen.path == page.path and page.moved_from:
        vault.pages.update(page.id, moved_from=None)
    if page.kind == "own":
        register_own_names(vault, page.id, seen.path)
    else:
        text = read_exactly(vault.root / seen.path)
        document = Document(text, is_note=page.kind == "note")
        written = document.reconcile(*vault.pages.hashes(page.id), as_before)
        if page.kind == "note":
            written = note_was_edited(vault, page.id, text, document, written)
        vault.pages.update(page.id, written=json.dumps(written), staged=None)
    vault.pages.update(page.id, stamp=seen.stamp)


def _link_reverter(old_names: dict[str, str]) -> Callable[[str], str]:
    """Obsidian rewrites the links to a renamed file. That alone does not make a block a person's."""
    if not old_names:
        return lambda block: block
    target = re.compile(r"(?<=\[\[)(?:[^\[\]|#]*/)?([^\[\]|#/]+)(?=[\]|#])")
    return lambda block: target.sub(lambda match: old_names.get(match[1], match[0]), block)
