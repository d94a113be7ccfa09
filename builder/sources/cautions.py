"""Things about the archive that a person should hear after an import, though nothing failed."""

from builder.sources.exclusions import Exclusions
from vault.folder import Vault

BUSY_DAY_MESSAGES = 500
BUSY_DAY_BYTES = 200_000


def busy_days(vault: Vault, after_seq: int) -> list[str]:
    """A line for each channel with a flood among the new messages: often a bot's feed or pasted logs."""
    rows = vault.db.rows(
        """SELECT channel_id, count(*), min(day) FROM (
            SELECT channel_id, day FROM messages NOT INDEXED WHERE seq > ? GROUP BY channel_id, day
            HAVING count(*) > ? OR sum(length(CAST(text AS BLOB))) > ?
        ) GROUP BY channel_id""",
        after_seq,
        BUSY_DAY_MESSAGES,
        BUSY_DAY_BYTES,
    )
    return [
        f"#{channel.label} has over {BUSY_DAY_MESSAGES} messages or {BUSY_DAY_BYTES // 1000} KB on {first}"
        f"{f' and {days - 1:,} more days' if days > 1 else ''}; all were kept"
        for channel_id, days, first in rows
        if (channel := vault.archive.channel(channel_id))
    ]


def excluded_too_late(vault: Vault) -> list[str]:
    """The settings keep new messages out; they delete nothing."""
    settings = vault.settings.sources
    exclusions = Exclusions(settings)
    names: set[str] = set()
    if settings.exclude_channels or settings.exclude_threads_under:
        sql = "SELECT 1 FROM messages WHERE channel_id = ? LIMIT 1"
        channels = [c for c in vault.archive.channels().values() if exclusions.of_channel(c)]
        names |= {f"#{c.parent_name or c.name}" for c in channels if vault.db.value(sql, c.id)}
    names |= {m.name for m in vault.archive.members().values() if not m.is_bot and exclusions.of_member(m)}
    if not names:
        return []
    return [
        f"messages archived before the settings left out {', '.join(sorted(names))} are still in the vault; "
        "`evergreen forget` removes them"
    ]
