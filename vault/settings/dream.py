"""Weights and gates of dreaming."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from vault.settings.section import Section

Share = Annotated[float, Field(ge=0, le=1)]


class DreamWeights(Section):
    relevance: Share = 0.30
    """How squarely the strongest mentions and recalls are about the note."""

    frequency: Share = 0.24
    """How often it was mentioned or recalled."""

    diversity: Share = 0.15
    """By how many different members and queries."""

    recency: Share = 0.15
    """How lately, counted back from the newest message."""

    consolidation: Share = 0.10
    """On how many different days."""

    richness: Share = 0.06
    """How many other notes it is linked with."""


class DreamSettings(Section):
    memory_size: NonNegativeInt = 30
    """The most notes that MEMORY.md holds, one line each."""

    min_score: Share = 0.45
    """The score that a note needs for MEMORY.md: the sum of its weighted terms, each from 0 to 1."""

    min_count: NonNegativeInt = 3
    """The mentions and recalls that it needs."""

    min_diversity: NonNegativeInt = 2
    """The different members and queries that it needs."""

    half_life_days: float = Field(default=14, gt=0)
    """The days in which recency halves."""

    weights: DreamWeights = Field(default_factory=DreamWeights)
