"""Files that the register does not know: the user's own notes, or the program's from a lost archive."""

import json
from collections.abc import Callable
from functools import partial

from linker.edits.adoption import adopt_links, adopt_note
from vault.errors import DamagedPage
from vault.files import read_exactly, stem_of
from vault.folder import Vault
from vault.markdown.document import PROPERTY, Document, item_key, property_hash
from vault.markdown.draft import fingerprint
from vault.markdown.properties import as_list
from vault.note_text import NoteText, read_note
from vault.pages import GENERATED_KINDS, Hashes
from vault.text import digest, name_key


def register_new_file(vault: Vault, path: str, stamp: str) -> Callable[[], None] | None:
    """May return work to do once all new files are registered and links between them can resolve."""
    _make_room(vault, path)
    found = _read(vault, path)
    if found.id and found.kind in ("note", *GENERATED_KINDS) and not vault.pages.get(found.id):
        try:
            document = Document(read_exactly(vault.root / path), is_note=found.kind == "note")
        except DamagedPage:
            pass  # Kept as the user's own, which is never changed.
        else:
            if (
                found.kind == "note"
                and ":" not in found.id
                and adopt_note(vault, found, document, path, stamp)
            ):
                return partial(adopt_links, vault, found, document)
            if found.id.startswith(f"{found.kind}:") and found.kind != "note":
                vault.pages.add(found.id, found.kind, path)
                vault.pages.update(found.id, stamp=stamp, written=json.dumps(_region_hashes(document)))
                vault.pages.mark_linkers_stale(found.id)
                return None
    note_id = "own-" + digest(path, stamp, length=12)
    vault.pages.add(note_id, "own", path)
    vault.pages.update(note_id, stamp=stamp)
    vault.db.run(
        "INSERT INTO notes (id, title, curator, touched) VALUES (?, ?, 'own', 1)", note_id, stem_of(path)
    )
    register_own_names(vault, note_id, path)
    vault.db.mark_stale([note_id])
    return None


def register_own_names(vault: Vault, note_id: str, path: str) -> None:
    found = _read(vault, path)
    vault.db.run("UPDATE notes SET summary = ? WHERE id = ?", found.summary, note_id)
    vault.db.run("DELETE FROM names WHERE note_id = ?", note_id)
    for name in (stem_of(path), *found.aliases):
        vault.notes.add_name(note_id, name)


def _read(vault: Vault, path: str) -> NoteText:
    return read_note((vault.root / path).read_text(encoding="utf-8", errors="replace"))


def _make_room(vault: Vault, path: str) -> None:
    """Links to a namesake need their folder from now on, and a page not yet written needs another name."""
    for namesake in vault.pages.select("stem_key = ?", name_key(stem_of(path))):
        vault.pages.mark_linkers_stale(namesake.id)
        if name_key(namesake.path) == name_key(path) and (namesake.stamp is None or namesake.moved_from):
            vault.pages.rename(namesake, f"{namesake.stem} 2")


def _region_hashes(document: Document) -> Hashes:
    hashes = {fingerprint(block): fingerprint(block) for block in document.body.blocks() if block.strip()}
    for name in ("id", "type", "name"):
        if isinstance(value := document.properties.get(name), str):
            hashes[PROPERTY + name] = property_hash(name, value)
    aliases = as_list(document.properties.get("aliases"))
    return hashes | {item_key("aliases", alias): property_hash("aliases", alias) for alias in aliases}
