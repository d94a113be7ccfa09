"""Weights and gates of dreaming."""

from vault.settings.section import Section


class DreamSettings(Section):
    pass
