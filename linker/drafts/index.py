"""The index: the entry from which every hub page is one hop away."""

from collections.abc import Iterator

from linker.drafts.hub import notes_of
from linker.speller import Speller
from vault.folder import Vault
from vault.markdown.draft import RegionDraft
from vault.pages import INDEX_ID
from vault.text import Phrase

MEMBERS = Phrase("## Members", "## メンバー")


def draft_index(vault: Vault, spell: Speller, _key: str) -> Iterator[tuple[str, RegionDraft]]:
    lines = [MEMBERS(vault.language)]
    for hub in sorted(vault.pages.of_kind("member"), key=lambda page: page.stem.casefold()):
        themes = ", ".join(spell.link(note_id) for note_id in notes_of(vault, hub.id.partition(":")[2])[:3])
        lines.append(f"- {spell.link(hub.id)}{': ' if themes else ''}{themes}")
    yield INDEX_ID, RegionDraft({"id": INDEX_ID, "type": "index"}, "\n".join(lines))
