"""The embedder and the search index."""

from vault.settings.section import Section


class SearchSettings(Section):
    pass
