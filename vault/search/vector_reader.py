"""The stored vectors, held in memory so that a query can be compared with every one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vault.embedding import Vectors
from vault.search.lance import LanceTable, matrix
from vault.search.vector_state import FOLDER, VectorState

_ROWS_AT_ONCE = 512  # as floats they still fit in the processor's cache


@dataclass(frozen=True, slots=True)
class _Part:
    keys: NDArray[np.int64]
    scales: NDArray[np.float32]
    vectors: NDArray[np.int8]


class StoredVectors:
    """Ranking weighs a message by its neighbours and against the rest, so it needs more than the top few."""

    def __init__(self, state: VectorState, parts: tuple[_Part, ...] = ()) -> None:
        self.state = state
        self.parts = parts
        keys = np.concatenate([np.zeros(0, np.int64), *(part.keys for part in parts)])
        self.keys, self._slot_of_row = np.unique(keys, return_inverse=True)

    def updated(self, index_folder: Path, state: VectorState) -> "StoredVectors":
        """Reads only the batches that are new. Raises one of LANCE_ERRORS."""
        if not state.table_id:
            return self if state == self.state else StoredVectors(state)
        known = self if state.table_id == self.state.table_id else StoredVectors(VectorState(state.model))
        if known.state.batches == state.batches:
            return known if state == known.state else StoredVectors(state, known.parts)
        rows = LanceTable(index_folder / FOLDER, state.model).open().search().limit(None)
        batches = rows.where(f"batch > {known.state.batches:d} AND batch <= {state.batches:d}").to_batches()
        parts = (
            _Part(np.array(batch["key"]), np.array(batch["scale"]), matrix(batch["vector"]))
            for batch in batches
            if len(batch)
        )
        return StoredVectors(state, (*known.parts, *parts))

    @property
    def dimensions(self) -> int:
        return int(self.parts[0].vectors.shape[1]) if self.parts else 0

    def slots(self, keys: NDArray[np.int64]) -> NDArray[np.intp]:
        """Where each key's cosine will be. Keys that have no vector share the last place."""
        places = np.searchsorted(self.keys, keys)
        return np.where(np.append(self.keys, -1)[places] == keys, places, len(self.keys))

    def cosines(self, query: Vectors) -> NDArray[np.float32]:
        """For each key the cosine of its closest piece, and then NaN."""
        by_row = [
            (part.vectors[at : at + _ROWS_AT_ONCE].astype(np.float32) @ query)
            * part.scales[at : at + _ROWS_AT_ONCE]
            for part in self.parts
            for at in range(0, len(part.keys), _ROWS_AT_ONCE)
        ]
        best = np.full(len(self.keys) + 1, -1, np.float32)
        if by_row:
            np.maximum.at(best, self._slot_of_row, np.concatenate(by_row))
        best[-1] = np.nan
        return best
