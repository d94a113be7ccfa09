"""REM: communities in a graph of what notes mean, what they link to and where they came up."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from math import log1p, sqrt

import networkx as nx
import numpy as np

from builder.dreaming.space import Space, nearest
from builder.dreaming.traits import place_vectors, unit_rows, word_vectors
from vault.embedding import Vectors

MEANING, WORDS, PLACES = 0.5, 1.5, 0.2
NEIGHBOURS = 4
MIN_COSINE = 0.2  # once what all the notes share is taken out
LINK_WEIGHT = 0.6
CONVERSATION_WEIGHT = 0.3
TAG_WEIGHT = 0.7
CROWDED_CONVERSATION = 8  # notes; one that fed more says little about any two of them
RESOLUTION = 1.3
MIN_NOTES = 3
MAX_NOTES = 30
MIN_BELONGING = 0.4  # the share of a note's ties that must lie within its cluster


def find_clusters(space: Space) -> list[list[str]]:
    """Note ids, the most central first, and the largest cluster first. A note that fits nowhere is in none."""
    if len(space.ids) < MIN_NOTES:
        return []
    vectors = _distinctive_vectors(space)
    # Nodes are rows: sets of numbers keep their order from run to run, and sets of strings do not.
    graph: nx.Graph[int] = nx.Graph()
    graph.add_nodes_from(range(len(space.ids)))
    weights: defaultdict[tuple[int, int], float] = defaultdict(float)
    for a, b, weight in (*_by_meaning(vectors), *_by_links(space), *_by_conversation(space)):
        weights[min(a, b), max(a, b)] += weight
    graph.add_weighted_edges_from((*pair, round(weight, 3)) for pair, weight in sorted(weights.items()))
    sizes = dict(space.vault.db.rows("SELECT note_id, count(*) FROM facts GROUP BY note_id"))
    clusters = []
    for community in _communities(graph):
        inner = dict(graph.subgraph(community).degree(weight="weight"))
        rows = [row for row in community if inner[row] > MIN_BELONGING * graph.degree(row, weight="weight")]
        if len(rows) >= MIN_NOTES:
            centre = vectors[rows].mean(axis=0)
            centrality = {
                space.ids[row]: float(vectors[row] @ centre)
                * inner[row]
                * log1p(1 + sizes.get(space.ids[row], 0))
                for row in rows
            }
            clusters.append(sorted(centrality, key=lambda note_id: -round(centrality[note_id], 4)))
    return sorted(clusters, key=lambda cluster: (-len(cluster), cluster))


def _communities(graph: "nx.Graph[int]") -> Iterator[list[int]]:
    """Too large a community is divided again."""
    if not graph.number_of_edges():
        return
    for found in nx.community.louvain_communities(graph, resolution=RESOLUTION, seed=0):
        if MAX_NOTES < len(found) < len(graph):
            yield from _communities(nx.Graph(graph.subgraph(sorted(found))))
        else:
            yield sorted(found)


def _distinctive_vectors(space: Space) -> Vectors:
    """Meaning, less what the whole vault is about, beside words and places."""
    tags = dict(space.vault.db.rows("SELECT id, tags FROM notes"))
    tagged = [" ".join(json.loads(tags.get(note_id, "[]"))) for note_id in space.ids]
    meaning = space.vectors.copy()
    if rows := [row for row, text in enumerate(tagged) if text]:
        meaning[rows] += TAG_WEIGHT * space.embed([tagged[row] for row in rows])
    meaning = unit_rows(meaning - meaning.mean(axis=0))
    parts = [(MEANING, meaning), (WORDS, word_vectors(space)), (PLACES, place_vectors(space))]
    return np.hstack([sqrt(weight) * part for weight, part in parts])


def _by_meaning(vectors: Vectors) -> Iterator[tuple[int, int, float]]:
    """Notes that are near each other both ways count twice."""
    return (edge for edge in nearest(vectors, range(len(vectors)), NEIGHBOURS) if edge[2] >= MIN_COSINE)


def _by_links(space: Space) -> Iterator[tuple[int, int, float]]:
    """A link to a note that everything links to weighs little."""
    rows = space.vault.db.rows("SELECT DISTINCT note_id, target_id FROM links ORDER BY 1, 2")
    pairs = [(space.row[a], space.row[b]) for a, b in rows if a in space.row and b in space.row]
    degree = Counter(row for pair in pairs for row in pair)
    return ((a, b, 2 * LINK_WEIGHT / sqrt(max(degree[a], degree[b], 4))) for a, b in pairs)


def _by_conversation(space: Space) -> Iterator[tuple[int, int, float]]:
    for fed in space.vault.db.column(
        """SELECT json_group_array(DISTINCT note_id) FROM facts JOIN evidence ON fact_id = facts.id
        JOIN messages ON messages.id = message_id WHERE conversation_id IS NOT NULL GROUP BY conversation_id"""
    ):
        rows = [space.row[note_id] for note_id in json.loads(fed) if note_id in space.row]
        if len(rows) <= CROWDED_CONVERSATION:
            yield from ((a, b, CONVERSATION_WEIGHT / (len(rows) - 1)) for a, b in combinations(rows, 2))
