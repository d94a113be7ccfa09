"""The Claude curator and its endpoints."""

from vault.settings.section import Section


class ClaudeSettings(Section):
    pass
