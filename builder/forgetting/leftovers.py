"""What `forget` has no right or no way to remove."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from vault.folder import STATE_FOLDER, Vault

_TEXT_SUFFIXES = {".md", ".html", ".json", ".canvas", ".csv", ".txt"}
_CITATION = re.compile(r"\^m([A-Za-z0-9-]+)")


def leftovers(vault: Vault, message_ids: frozenset[str], names: re.Pattern[str]) -> list[str]:
    """After the files are rewritten, so whatever still cites or names the forgotten is not generated."""
    left = [
        f"{path}: a person's own writing, or a copy, that cites or names what was forgotten"
        for path in _files_referring(vault, message_ids, names)
    ]
    naming_member = sum(
        bool(names.search(message.body)) for batch in vault.archive.added_after(0) for _, message in batch
    )
    if naming_member:
        left.append(f"{naming_member:,} messages by other people that name the member")
    if any((folder / ".git").exists() for folder in (vault.root, *vault.root.parents)):
        left.append("git history, wherever this vault was committed or pushed")
    return left


def _files_referring(vault: Vault, message_ids: frozenset[str], names: re.Pattern[str]) -> Iterator[str]:
    # These show other people's messages, which are counted apart.
    quoting = {page.path for kind in ("log", "timeline") for page in vault.pages.of_kind(kind)}
    for path in sorted(_text_files(vault.root)):
        text = path.read_text(encoding="utf-8", errors="replace")
        relative = path.relative_to(vault.root).as_posix()
        is_named = relative not in quoting and names.search(f"{path.stem}\n{text}")
        if is_named or not message_ids.isdisjoint(_CITATION.findall(text)):
            yield relative


def _text_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in (".git", STATE_FOLDER, "plugins")]
        paths = (Path(folder, name) for name in names)
        yield from (path for path in paths if path.suffix in _TEXT_SUFFIXES and path.is_file())
