"""Which files count as notes, and their text."""

from vault.files import walk
from vault.folder import Vault
from vault.note_text import NoteText, read_note

GENERATED_KINDS = ("member", "log", "topic", "timeline", "index", "memory", "dreams", "guide")


def note_stamps(vault: Vault) -> dict[str, str]:
    """By path, the stamp of each Markdown file that may be a note."""
    return {path: stamp for path, stamp in walk(vault.root) if path.endswith(".md")}


def read_note_file(vault: Vault, path: str) -> NoteText | None:
    """None when the file is gone or unreadable, or is a page that only lists what the notes and logs hold."""
    if path.startswith("logs/log-"):
        return None
    try:
        markdown = (vault.root / path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return None
    note = read_note(markdown)
    # A person's own note may have any `type`, but has neither our markers nor an id such as "member:42".
    is_ours = "<!-- evergreen:" in markdown or (note.id or "").startswith(f"{note.kind}:")
    return None if is_ours and note.kind in GENERATED_KINDS else note
