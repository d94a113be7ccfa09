"""A member's hub: every note with a fact by or about them."""

from collections.abc import Iterator

from linker.membership import ensure_hub
from linker.speller import Speller
from vault.folder import Vault
from vault.inert import escape_inline
from vault.markdown.draft import RegionDraft
from vault.pages import INDEX_ID
from vault.text import Phrase, one_line

LINKS_PER_PAGE = 200

HOME = Phrase("Home channel: {channels}", "ホームチャンネル: {channels}")
NOTES = Phrase("## Notes", "## ノート")


def notes_of(vault: Vault, member_id: str) -> list[str]:
    """Ids of the member's notes, those they gave most to first."""
    return vault.db.column(
        """SELECT notes.id FROM links JOIN notes ON notes.id = note_id
        WHERE block = 'member' AND target_id = 'member:' || ?1
        ORDER BY (
            SELECT count(*) FROM facts JOIN evidence ON fact_id = facts.id JOIN messages ON messages.id = message_id
            WHERE facts.note_id = notes.id AND author_id = ?1
        ) DESC, title""",
        member_id,
    )


def draft_hub(vault: Vault, spell: Speller, member_id: str) -> Iterator[tuple[str, RegionDraft]]:
    note_ids = notes_of(vault, member_id)
    homes = vault.db.column("SELECT name FROM channels WHERE owner_id = ? AND parent_id IS NULL", member_id)
    if not note_ids and not homes:
        return
    hub = ensure_hub(vault, member_id)
    member = spell.members.get(member_id)
    names = {"name": member.name} if member else {}
    aliases = [name for name in (member.name, *member.aliases) if name != hub.stem] if member else []
    for start in range(0, max(len(note_ids), 1), LINKS_PER_PAGE):
        number = start // LINKS_PER_PAGE + 1
        lines = [
            NOTES(vault.language),
            *(f"- {spell.link(n)}" for n in note_ids[start : start + LINKS_PER_PAGE]),
        ]
        if number == 1:
            home = HOME(vault.language, channels=escape_inline(one_line(", ".join(homes)))) if homes else ""
            text = "\n".join([home, "", *lines, "", spell.link(INDEX_ID)])
            yield hub.id, RegionDraft({"id": hub.id, "type": "member", **names, "aliases": aliases}, text)
        else:
            page = vault.pages.ensure(f"{hub.id}/{number}", "members", f"{hub.stem} ({number})")
            yield (
                page.id,
                RegionDraft({"id": page.id, "type": "member"}, "\n".join([spell.link(hub.id), "", *lines])),
            )
