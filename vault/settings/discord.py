"""Reading a live Discord server."""

from vault.settings.section import Section


class DiscordSettings(Section):
    pass
