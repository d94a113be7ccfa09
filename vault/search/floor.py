"""Whether a vault has anything on a query at all. Some text is always nearest, so rank alone cannot tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vault.search.corpus import Corpus, Mask, Scores
from vault.search.meaning import Meaning
from vault.search.signals import Matches

FLOOR = 0.5

# In log-odds, fitted to tuning queries with and without an answer, in vaults of 6 to 13,000 messages.
_BASE = 2.1
_CLOSENESS = 22.3
_WORDS_HELD = 3.8
_WORDS_KNOWN = 2.2
_CHANCE = -4.15
_NAMES_A_MEMBER = 2.0

# A model puts words that it does not know near any short text. At this many letters, closeness counts half.
_DOUBTFUL_SUBSTANCE = 25
_SHARE_TO_BE_RELATED = 0.7


@dataclass(frozen=True, slots=True)
class Evidence:
    """The best that any one document of a corpus offers."""

    documents: int
    closeness: float
    held: float
    held_without_vector: float
    known: float

    @classmethod
    def of(cls, corpus: Corpus, words: Matches, meaning: Meaning, allowed: Mask) -> "Evidence":
        unembedded = allowed & (meaning.closeness == 0) & (corpus.vector_keys != 0)
        return cls(
            documents=int(np.count_nonzero(allowed)),
            closeness=float((_trusted_closeness(corpus, meaning) * allowed).max()),
            held=float((words.held * allowed).max()),
            held_without_vector=float((words.held * unembedded).max()),
            known=words.known,
        )


def _trusted_closeness(corpus: Corpus, meaning: Meaning) -> Scores:
    return meaning.closeness * corpus.substance / (corpus.substance + _DOUBTFUL_SUBSTANCE)


def _chance(documents: int) -> float:
    """The closest of n unrelated texts gets closer as the root of log n."""
    return math.sqrt(math.log(documents + 2))


def is_related(corpus: Corpus, words: Matches, fragments: Matches, meaning: Meaning) -> Mask:
    """Whether each document has something to do with the query, so that one good hit brings no padding."""
    enough_alone = -(_BASE + _CHANCE * _chance(len(corpus))) / _CLOSENESS
    close = _trusted_closeness(corpus, meaning) >= max(enough_alone * _SHARE_TO_BE_RELATED, 0.1)
    near_a_close_one = corpus.lent(close.astype(np.float32), {0: 1, 1: 1, -1: 1}) > 0
    return near_a_close_one | (words.in_reach > 0) | (fragments.held > 0.5)


def confidence(evidence: Sequence[Evidence], *, names_a_member: bool) -> float:
    """From 0 to 1."""
    held = max(e.held for e in evidence)
    odds = (
        _BASE
        + _CLOSENESS * max(e.closeness for e in evidence)
        + _WORDS_HELD * held
        + _WORDS_KNOWN * max(e.known for e in evidence)
        + _CHANCE * _chance(sum(e.documents for e in evidence))
        + _NAMES_A_MEMBER * names_a_member
    )
    # Words alone suffice when one text has nearly all of them, or a quarter if it has no vector to go by.
    by_words = max(held**3, *(math.sqrt(e.held_without_vector) for e in evidence))
    return min(max(1 / (1 + math.exp(-odds)), by_words), 1)
