"""Notes as vectors of their rarer words and of where they came up.

The embedder knows little of a community's jargon, and finds unknown words alike. These do not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from math import log, log1p

import numpy as np

from builder.dreaming.space import Space
from vault.embedding import Vectors
from vault.search.terms import HIRAGANA, prose, term_of, words

WORD_DIMENSIONS = 1024
PLACE_DIMENSIONS = 256
TITLE_WEIGHT = 4
CONTEXT_CHARACTERS = 300

_GRAMMAR = re.compile(rf"[{HIRAGANA}ー]|^.$|^\d+$")


def word_vectors(space: Space) -> Vectors:
    """From each note's names and summary, and the whole of the messages behind its facts."""
    texts = defaultdict(list)
    for note_id, text, weight in space.vault.db.rows(
        """SELECT note_id, name, ? FROM names UNION ALL SELECT id, summary || tags, 1 FROM notes
        UNION ALL SELECT note_id, facts.text || ' ' || substr(messages.text, 1, ?), 1
        FROM facts JOIN evidence ON fact_id = facts.id JOIN messages ON messages.id = message_id""",
        *(TITLE_WEIGHT, CONTEXT_CHARACTERS),
    ):
        texts[note_id] += [
            *{term_of(word) for word in words(prose(text)) if not _GRAMMAR.search(word)}
        ] * weight
    return _weighted(space, {note_id: Counter(terms) for note_id, terms in texts.items()}, WORD_DIMENSIONS)


def place_vectors(space: Space) -> Vectors:
    """From the channels that fed each note. A member's own channel is about everything, and does not count."""
    places: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for note_id, channel_id, count in space.vault.db.rows(
        """SELECT note_id, channel_id, count(*) FROM facts JOIN evidence ON fact_id = facts.id
        JOIN messages ON messages.id = message_id JOIN channels ON channels.id = channel_id
        WHERE owner_id IS NULL GROUP BY note_id, channel_id"""
    ):
        places[note_id][term_of(channel_id)] += count
    return _weighted(space, places, PLACE_DIMENSIONS)


def unit_rows(vectors: Vectors) -> Vectors:
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors


def _weighted(space: Space, counts: Mapping[str, Counter[int]], dimensions: int) -> Vectors:
    """TF-IDF, hashed. What only one note has relates it to nothing, but still makes it less like the rest."""
    spread = Counter(term for note_id in space.ids for term in counts.get(note_id, ()))
    vectors = np.zeros((len(space.ids), dimensions), np.float32)
    for vector, note_id in zip(vectors, space.ids, strict=True):
        terms = counts.get(note_id, Counter())
        weights = {term: log1p(count) * log(len(space.ids) / spread[term]) for term, count in terms.items()}
        length = sum(weight**2 for weight in weights.values()) ** 0.5 or 1
        for term in sorted(term for term in weights if spread[term] > 1):
            vector[(term >> 2) % dimensions] += weights[term] / length * (1 if term & 2 else -1)
    return vectors
