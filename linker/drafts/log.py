"""A day's log."""

from collections.abc import Iterator

from linker.speller import Speller
from vault.folder import Vault
from vault.logs import log_name, log_text
from vault.markdown.draft import RegionDraft


def draft_log(vault: Vault, spell: Speller, day: str) -> Iterator[tuple[str, RegionDraft]]:
    if text := log_text(vault.archive, day, spell.channels, spell.members):
        page = vault.pages.ensure(f"log:{day}", "logs", log_name(day))
        yield page.id, RegionDraft({"id": page.id, "type": "log"}, text)
