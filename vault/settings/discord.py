"""Reading a live Discord server."""

from pydantic import Field

from vault.settings.section import Section


class DiscordSettings(Section):
    servers: list[str] = Field(default_factory=list)
    """Servers to read, by name or id. Empty, it is every server that the bot is in."""

    private_channels: list[str] = Field(default_factory=list)
    """Channels and private threads to take in although @everyone cannot see them. Names or ids; "*" is all."""

    recheck_days: float = Field(default=7, ge=0, le=36500)
    """How many days before its last reading each channel is read again, for edits and deletions."""

    quiet_seconds: float = Field(default=120, ge=0, le=86400)
    """How long a conversation must be quiet before `watch` curates it. None waits over five minutes."""
