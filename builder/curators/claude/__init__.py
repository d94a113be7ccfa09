"""The curator that reads conversations with a model, and writes notes in its own words."""

from builder.curators.claude.curator import ClaudeCurator

__all__ = ["ClaudeCurator"]
