"""What a person's edit, move or deletion of a note means for the archive's record of it."""

from vault.files import stem_of
from vault.folder import Vault
from vault.ledger import title_key
from vault.markdown.document import PROPERTY, Document, item_key
from vault.note_text import NoteText, read_note
from vault.notes import Fact, Note
from vault.pages import Hashes, Page
from vault.text import digest, name_key


def wording_key(text: str) -> str:
    return digest(name_key(text), length=16)


def name_tombstone(name: str) -> str:
    return digest(title_key(name), length=16)


def note_was_deleted(vault: Vault, note_id: str) -> None:
    if note := vault.notes.get(note_id):
        if not note.is_own:
            vault.db.bury("name", map(name_tombstone, (note.title, *note.aliases)))
        for fact in note.facts:
            _bury_fact(vault, fact)
        vault.notes.remove_note(note_id)


def note_was_moved(vault: Vault, page: Page, path: str) -> None:
    """The new file name is the title from now on. The old one stays a name, so it is not made again."""
    title = stem_of(path)
    vault.db.run("UPDATE notes SET title = ?, touched = 1 WHERE id = ?", title, page.id)
    vault.db.run("DELETE FROM origins WHERE note_id = ? AND part = ?", page.id, f"name:{title_key(title)}")
    vault.notes.add_name(page.id, title)


def note_was_edited(vault: Vault, note_id: str, text: str, document: Document, written: Hashes) -> Hashes:
    """Returns the hashes of the blocks that are still the program's."""
    note = vault.notes.get(note_id)
    missing = document.missing(written)
    lost_lines = [key for key in missing if not key.startswith(PROPERTY)]
    if note:
        now = read_note(text)
        for key in lost_lines:
            _take_in_line(vault, note, key, now)
        _follow_reworded(vault, note, now)
        _follow_aliases(vault, note, now, missing)
        if missing or document.has_personal_writing(written):
            vault.db.run("UPDATE notes SET touched = 1 WHERE id = ?", note_id)
            vault.db.mark_stale([note_id])
    return {key: value for key, value in written.items() if key not in lost_lines}


def _take_in_line(vault: Vault, note: Note, key: str, now: NoteText) -> None:
    section, _, name = key.partition(":")
    if section in ("summary", "related"):
        vault.db.bury("block", [f"{note.id}:{key}"])
        sql = "DELETE FROM links WHERE note_id = ? AND block = ? AND ? IN ('', target_id)"
        vault.db.run(sql, note.id, section, name)
        vault.db.run("DELETE FROM origins WHERE note_id = ? AND part = ?", note.id, key.rstrip(":"))
    elif fact := vault.notes.fact(name):
        _bury_fact(vault, fact)
        vault.db.run("UPDATE facts SET edited = 1 WHERE id = ?", fact.id)


def _follow_reworded(vault: Vault, note: Note, now: NoteText) -> None:
    """Curators see a person's wording, and no longer see what they removed."""
    if vault.db.is_buried("block", f"{note.id}:summary:"):
        vault.db.run("UPDATE notes SET summary = ? WHERE id = ?", now.summary, note.id)
    wording = {fact.id: fact.text for fact in now.facts}
    for fact_id in vault.db.column("SELECT id FROM facts WHERE note_id = ? AND edited", note.id):
        if fact_id in wording:
            vault.db.run("UPDATE facts SET text = ? WHERE id = ?", wording[fact_id], fact_id)
        elif fact := vault.notes.fact(fact_id):
            vault.notes.remove_fact(fact)


def _follow_aliases(vault: Vault, note: Note, now: NoteText, missing: list[str]) -> None:
    for alias in note.aliases:
        if item_key("aliases", alias) in missing:
            vault.db.run("DELETE FROM names WHERE key = ?", title_key(alias))
            vault.db.bury("block", [f"{note.id}:alias:{name_tombstone(alias)}"])
    for alias in now.aliases:
        vault.notes.add_name(note.id, alias)


def _bury_fact(vault: Vault, fact: Fact) -> None:
    vault.db.bury("fact", [wording_key(fact.text)])
    vault.db.bury("evidence", [citation.message_id for citation in fact.citations])
