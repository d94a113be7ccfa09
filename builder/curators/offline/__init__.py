"""The curator that needs no language model: members' own sentences, gathered by concept."""

from builder.curators.offline.curator import OfflineCurator

__all__ = ["OfflineCurator"]
