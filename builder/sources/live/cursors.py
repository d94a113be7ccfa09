"""How far each channel has been read."""

import json
from dataclasses import dataclass

from vault.folder import Vault
from vault.text import digest


@dataclass(frozen=True, slots=True)
class Cursor:
    newest_id: int
    checked_at: int


class Cursors:
    """A cursor holds only for the members it was read for: when someone opts in, history is read again."""

    def __init__(self, vault: Vault) -> None:
        self.db = vault.db
        sources = vault.settings.sources
        opted_in = None if sources.only_members is None else sorted(sources.only_members)
        self.member_filter = digest(json.dumps([opted_in, sorted(sources.exclude_members)]))

    def get(self, channel_id: str) -> Cursor | None:
        sql = "SELECT newest_id, checked_at FROM discord_cursors WHERE channel_id = ? AND member_filter = ?"
        rows = self.db.rows(sql, channel_id, self.member_filter)
        return Cursor(*rows[0]) if rows else None

    def put(self, channel_id: str, cursor: Cursor) -> None:
        row = (channel_id, cursor.newest_id, cursor.checked_at, self.member_filter)
        self.db.run("INSERT OR REPLACE INTO discord_cursors VALUES (?, ?, ?, ?)", *row)
