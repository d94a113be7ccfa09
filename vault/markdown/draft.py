"""What the program wants a page to say, before it is merged with the file as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from vault.markdown.properties import Properties
from vault.text import Language, Phrase, digest

Section = Literal["summary", "facts", "superseded", "related"]

HEADINGS: dict[Section, Phrase] = {
    "facts": Phrase("## Facts", "## 事実"),
    "superseded": Phrase("## Superseded", "## 以前の情報"),
    "related": Phrase("## Related", "## 関連"),
}


def fingerprint(block: str) -> str:
    """Line endings and trailing spaces, which editors change unasked, do not count."""
    return digest(*(line.rstrip() for line in block.rstrip().split("\n")), length=10)


@dataclass(frozen=True)
class Block:
    """One line of a note."""

    section: Section
    name: str  # a fact's id, or a related page's
    text: str

    @property
    def key(self) -> str:
        return f"{self.section}:{self.name}"


@dataclass(frozen=True)
class NoteDraft:
    properties: Properties
    blocks: Sequence[Block]
    language: Language


@dataclass(frozen=True)
class RegionDraft:
    """A hub, log, index or the like. `text` goes between the markers."""

    properties: Properties
    text: str


Draft = NoteDraft | RegionDraft
