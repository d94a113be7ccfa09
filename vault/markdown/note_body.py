"""Merging generated lines into the body of a note."""

from collections.abc import Sequence

from vault.markdown.draft import HEADINGS, Block, NoteDraft, Section, fingerprint
from vault.pages import Hashes


class NoteBody:
    def __init__(self, body: str, newline: str) -> None:
        self.newline = newline
        *whole, last = body.split("\n")
        self.lines = [line + "\n" for line in whole] + ([last] if last else [])

    def blocks(self) -> list[str]:
        return self.lines

    def merge(self, draft: NoteDraft, written: Hashes) -> tuple[str, Hashes]:
        """Replaces, removes and adds the program's lines. Every hash in `written` is of a line still here."""
        wanted = {block.key: block for block in draft.blocks}
        keys = {line_hash: key for key, line_hash in written.items()}
        present = {}
        for number, line in enumerate(self.lines):
            if key := keys.pop(fingerprint(line), None):
                present[key] = number
        for key, number in present.items():
            if key not in wanted:
                self.lines[number] = ""
            elif fingerprint(wanted[key].text) != written[key]:
                self.lines[number] = wanted[key].text + self.newline
        self.lines = [line for line in self.lines if line]
        for position, block in enumerate(draft.blocks):
            if block.key not in present and self._find(block) is None:
                self._add(block, draft.blocks[:position], draft)
        for section in HEADINGS:
            if any(key.startswith(section) for key in present):
                self._drop_if_empty(section)
        if "summary:" in present and "summary:" not in wanted and self.lines and self.lines[0].isspace():
            del self.lines[0]
        return "".join(self.lines), {block.key: fingerprint(block.text) for block in draft.blocks}

    def _add(self, block: Block, earlier: Sequence[Block], draft: NoteDraft) -> None:
        if block.section == "summary":
            self._insert(0, [block.text, ""] if self.lines and self.lines[0].strip() else [block.text])
        elif (
            earlier
            and earlier[-1].section == block.section
            and (above := self._find(earlier[-1])) is not None
        ):
            self._insert_item(self._end_of_item(above), block)
        elif (heading := self._heading(block.section)) is not None:
            self._insert_item(heading + 1, block)
        else:
            sections = list(HEADINGS)
            later = (self._heading(section) for section in sections[sections.index(block.section) + 1 :])
            at = min((number for number in later if number is not None), default=len(self.lines))
            before = [""] if at and self.lines[at - 1].strip() else []
            after = [""] if at < len(self.lines) else []
            self._insert(at, [*before, HEADINGS[block.section](draft.language), block.text, *after])

    def _insert_item(self, at: int, block: Block) -> None:
        # Text straight under a list item would become part of it.
        text_follows = at < len(self.lines) and self.lines[at].strip() and not self.lines[at].startswith("- ")
        self._insert(at, [block.text, ""] if text_follows else [block.text])

    def _insert(self, at: int, lines: Sequence[str]) -> None:
        if at and not self.lines[at - 1].endswith("\n"):
            self.lines[at - 1] += self.newline
        self.lines[at:at] = [line + self.newline for line in lines]

    def _end_of_item(self, start: int) -> int:
        """A person's remarks under a fact stay with it."""
        end = start + 1
        while (
            end < len(self.lines) and self.lines[end].strip() and not self.lines[end].startswith(("- ", "#"))
        ):
            end += 1
        return end

    def _drop_if_empty(self, section: Section) -> None:
        start = self._heading(section)
        if start is None:
            return
        end = next((n for n in range(start + 1, len(self.lines)) if self.lines[n].strip()), len(self.lines))
        if end == len(self.lines):
            del self.lines[start - 1 if start and self.lines[start - 1].isspace() else start :]
        elif self.lines[end].startswith("## "):
            del self.lines[start:end]

    def _find(self, block: Block) -> int | None:
        return next((number for number, line in enumerate(self.lines) if line.rstrip() == block.text), None)

    def _heading(self, section: Section) -> int | None:
        return next((n for n, line in enumerate(self.lines) if line.rstrip() in HEADINGS[section]), None)
