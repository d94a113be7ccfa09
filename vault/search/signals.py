"""The evidence that a document answers a query, one array for each kind, and how much each kind counts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from vault.search.corpus import Corpus, Scores
from vault.search.meaning import Meaning

Signals = dict[str, Scores]

# In log-odds, fitted by likelihood to the benchmarks' tuning queries.
WEIGHTS = {
    "words": 2.4,
    "fragments": 28.0,
    "words_nearby": 5.6,
    "words_borrowed": 9.7,
    "words_in_reach": 2.3,
    "meaning": 1.0,
    "meaning_nearby": 0.1,
    "meaning_of_group": 0.85,
    "speaker": 2.6,
    "date": 5.4,
    "substance": 0.6,
    "asks": -0.25,
    # No benchmark has these, so they are judgement.
    "named": 1.0,
    "automatic": -1.5,
    "superseded": -3.0,
    "note": 3.9,  # a passage was written to stand alone: a full message's substance, and 1 more
    "linked": 0.5,
}

# What a message lends to those after (+) and before (-) it. An answer follows its question.
_NEARBY = {0: 1.0, 1: 1.0, 2: 0.7, -1: 0.7, -2: 0.5}
_IN_REACH = dict.fromkeys(range(-5, 6), 1.0)
_AROUND = {1: 1.0, 2: 0.8, -1: 0.6, -2: 0.4}

_BM25_K1, _BM25_B = 0.9, 0.4
_STANDS_ALONE = 150  # letters; a message this long needs its neighbours half as much


@dataclass(frozen=True, slots=True)
class Matches:
    """By document, shares of the query's weight: a rare word weighs more than a common one."""

    held: Scores  # the words that it has
    own: Scores  # the same as BM25
    nearby: Scores  # with those that its neighbours have
    in_reach: Scores  # with those of five messages either way, or of the whole note
    weight: float  # the query's, where a word that is in one document weighs about 1
    known: float  # the share that is in any document


def match(corpus: Corpus, counts_by_word: Iterable[Scores], *, with_neighbours: bool = True) -> Matches:
    held, own, nearby, in_reach = (corpus.zeros() for _ in range(4))
    total = known = 0.0
    for counts in counts_by_word:
        places = np.flatnonzero(counts > 0)
        rarity = math.log(1 + (len(corpus) - len(places) + 0.5) / (len(places) + 0.5))
        total += rarity
        if not len(places):
            continue
        known += rarity
        damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * corpus.relative_lengths[places])
        bm25 = rarity * counts[places] / (counts[places] + damping)
        held[places] += rarity
        own[places] += bm25
        if with_neighbours:
            scores = corpus.zeros()
            scores[places] = bm25
            nearby += corpus.lent(scores, _NEARBY)
            in_reach += corpus.lent(scores, _IN_REACH) if corpus.in_sequence else corpus.best_in_group(scores)
    scale = total or 1
    shares = (held / scale, own / scale, nearby / scale, in_reach / scale)
    return Matches(*shares, total / math.log(len(corpus) + 1), known / scale)


def content_signals(corpus: Corpus, words: Matches, fragments: Matches, meaning: Meaning) -> Signals:
    """Shares are squared: most of a query is strong evidence, and one word of it is usually chance."""
    dependence = 1 / (1 + corpus.substance / _STANDS_ALONE)
    standing_out = np.maximum(meaning.standing, 0)
    # When no text has the query's words, it is worded differently from its answer, and meaning must decide.
    need_for_meaning = 1 - 0.75 * words.held.max()
    return {
        "words": words.held**2,
        "fragments": fragments.own**2,
        "words_nearby": words.nearby * words.weight * words.in_reach.max(),
        "words_borrowed": (words.nearby - words.own) * words.nearby * dependence,
        "words_in_reach": words.in_reach**2,
        "meaning": meaning.standing * need_for_meaning,
        "meaning_nearby": corpus.lent(standing_out, _AROUND) if corpus.in_sequence else standing_out,
        "meaning_of_group": corpus.best_in_group(standing_out) * need_for_meaning,
    }


def combine(signals: Signals) -> Scores:
    return reduce(np.add, (np.float32(WEIGHTS[name]) * values for name, values in signals.items()))
