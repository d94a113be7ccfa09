"""How close texts are to a query, on a scale that does not depend on the model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from vault.embedding import Embedder, Vectors
from vault.search.corpus import Corpus, Scores

# Sentences about nothing much. One model puts unrelated texts at a cosine of 0.1, and another at 0.75.
_SMALL_TALK = (
    "I will have a look at it later.",
    "That is not quite what I expected.",
    "We talked about this the other day.",
    "Does anybody know more about that?",
    "It turned out well in the end.",
    "There are several ways to do it.",
    "あとで見ておきます。",
    "思っていたのと少し違いました。",
    "この前もその話をしましたね。",
    "詳しい人はいますか？",
    "結局うまくいきました。",
    "やり方はいくつかあります。",
)
_USUAL_SPREAD = 0.12
_TEXTS_TO_TRUST = 30  # in a smaller vault the usual background counts for more than its own


@dataclass(frozen=True, slots=True)
class Meaning:
    """Both are by document, and 0 for one without a vector."""

    closeness: Scores  # 0 for an unrelated text, and 1 for the query itself
    standing: Scores  # in standard deviations above the vault's other texts


Meanings = Callable[[Corpus], Meaning]


@dataclass(frozen=True, slots=True)
class QueryVector:
    vector: Vectors
    unrelated_cosine: float

    @classmethod
    def of(cls, text: str, embedder: Embedder) -> "QueryVector":
        (vector,) = embedder.embed_queries([text])
        return cls(vector, min(float(_small_talk(embedder) @ vector), 0.95))


@cache
def _small_talk(embedder: Embedder) -> Vectors:
    centre: Vectors = embedder.embed_documents(_SMALL_TALK).mean(axis=0)
    return centre


def meaning_of(query: QueryVector, cosines: Scores) -> Meaning:
    """`cosines` is NaN for a document without a vector."""
    closeness = (cosines - query.unrelated_cosine) / (1 - query.unrelated_cosine)
    missing = np.flatnonzero(np.isnan(closeness))
    closeness[missing] = 0
    count = len(closeness) - len(missing) + _TEXTS_TO_TRUST
    deviation = closeness - float(closeness.sum()) / count
    deviation[missing] = 0
    variance = (float(np.square(deviation).sum()) + _TEXTS_TO_TRUST * _USUAL_SPREAD**2) / count
    return Meaning(closeness, deviation / variance**0.5)
