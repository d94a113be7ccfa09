"""Turning text into vectors, on this machine or at an endpoint."""

from functools import cache

from vault.embedding.base import Embedder, EmbeddingError, Vectors
from vault.settings.search import SearchSettings

__all__ = ["Embedder", "EmbeddingError", "Vectors", "load_embedder"]


def load_embedder(settings: SearchSettings) -> Embedder:
    """One per process and model. The model itself is loaded when it is first used."""
    return _embedder(settings.model, settings.endpoint, settings.query_prefix, settings.document_prefix)


@cache
def _embedder(model: str, endpoint: str | None, query_prefix: str, document_prefix: str) -> Embedder:
    if endpoint:
        from vault.embedding.endpoint import EndpointModel

        return Embedder(EndpointModel(endpoint, model), query_prefix, document_prefix)
    from vault.embedding.local import LocalModel

    return Embedder(LocalModel(model), query_prefix, document_prefix)
