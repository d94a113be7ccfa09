"""A BERT-style model run on this machine by CTranslate2, in int8."""

import json
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from vault.embedding.base import EmbeddingError, Vectors
from vault.embedding.cache import converted_model

MAX_THREADS = 8
TOKENS_PER_BATCH = 512  # small enough to stay in the processor's cache
MAX_CHARACTERS_PER_TOKEN = 12


class LocalModel:
    def __init__(self, name: str) -> None:
        self.name = name
        self._loading = threading.Lock()
        self._runtime: _Runtime | None = None

    def encode(self, texts: Sequence[str]) -> Vectors:
        with self._loading:
            self._runtime = self._runtime or _Runtime(self.name)
        return self._runtime.encode(texts)


class _Runtime:
    def __init__(self, name: str) -> None:
        import ctranslate2
        from tokenizers import Tokenizer, Truncation

        folder = converted_model(name)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        threads = min(cores, MAX_THREADS)
        try:
            usage = json.loads((folder / "usage.json").read_bytes())
            tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
            tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=usage["max_tokens"])
            self.tokenizer = tokenizer.compile()
            # A batch for each core: threads that share one batch spin while they wait for a busy core.
            self.encoder = ctranslate2.Encoder(
                str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise EmbeddingError(
                f"cannot load {name}: {error}; delete {folder} to convert it again"
            ) from error
        self.pools_first_token: bool = usage["pooling"] == "cls"
        self.max_characters: int = usage["max_tokens"] * MAX_CHARACTERS_PER_TOKEN
        self.workers = ThreadPoolExecutor(threads, "embedding")

    def encode(self, texts: Sequence[str]) -> Vectors:
        clipped = [text[: self.max_characters] for text in texts]
        tokens = [encoding.ids for encoding in self.tokenizer.encode_batch(clipped)]
        order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
        batches = self.workers.map(self._forward, _batches([tokens[row] for row in order]))
        return np.concatenate(list(batches))[np.argsort(order)]

    def _forward(self, batch: list[list[int]]) -> Vectors:
        states = np.asarray(self.encoder.forward_batch(batch).last_hidden_state)
        lengths = [1 if self.pools_first_token else len(tokens) for tokens in batch]
        return np.stack([state[:length].mean(axis=0) for state, length in zip(states, lengths, strict=True)])


def _batches(longest_first: list[list[int]]) -> Iterator[list[list[int]]]:
    start = 0
    while start < len(longest_first):
        size = max(1, TOKENS_PER_BATCH // len(longest_first[start]))
        yield longest_first[start : start + size]
        start += size
