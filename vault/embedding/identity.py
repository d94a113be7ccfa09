"""Names for models, which change whenever their vectors would."""

from pathlib import Path

from vault.files import stamp
from vault.settings.search import SearchSettings
from vault.text import digest


def model_folder(name: str) -> Path | None:
    """None when the name is one on Hugging Face."""
    path = Path(name).expanduser()
    return path.absolute() if path.is_absolute() or name.startswith(".") else None


def weights_identity(name: str) -> str:
    folder = model_folder(name)
    parts = (str(folder), stamp(folder / "model.safetensors") or "") if folder else (name,)
    return digest(*parts, length=16)


def vectors_identity(settings: SearchSettings) -> str:
    """An endpoint may move without its vectors changing, so its address is no part of this."""
    weights = f"endpoint:{settings.model}" if settings.endpoint else weights_identity(settings.model)
    return digest(weights, settings.document_prefix)
