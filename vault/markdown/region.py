"""Merging generated text into the marked region of a hub, log, index or the like."""

import re
from collections import defaultdict

from vault.errors import DamagedPage
from vault.markdown.draft import RegionDraft, fingerprint
from vault.pages import Hashes

BEGIN = "<!-- evergreen:begin -->"
END = "<!-- evergreen:end -->"
EMPTY_REGION = f"{BEGIN}\n{END}\n"

_REGION = re.compile(rf"^\ufeff?{BEGIN}[ \t]*\r?\n(.*?)^{END}", re.DOTALL | re.MULTILINE)
_BLOCK = re.compile(r"[^\n]*\n(?:[ \t]+\S[^\n]*\n)*")  # a line, with those indented under it


class Region:
    def __init__(self, body: str, newline: str) -> None:
        match = _REGION.search(body)
        if not match or body.count(BEGIN) != 1 or body.count(END) != 1:
            raise DamagedPage(f"its markers are damaged; it needs one {BEGIN} line and one {END} line")
        self.newline = newline
        self.before, self.text, self.after = body[: match.start(1)], match[1], body[match.end(1) :]

    def blocks(self) -> list[str]:
        return _BLOCK.findall(self.text)

    def merge(self, draft: RegionDraft, written: Hashes) -> tuple[str, Hashes]:
        """Blocks that a person removed stay out, and those they added or changed stay where they are."""
        text = draft.text.strip("\n") + "\n" if draft.text.strip() else ""
        wanted = [(fingerprint(block), block) for block in _BLOCK.findall(text)]
        hashes = {block_hash: block_hash for block_hash, block in wanted if block.strip()}
        current = [(fingerprint(block), block) for block in self.blocks()]
        present = {block_hash for block_hash, _ in current}
        removed = {key for key, block_hash in written.items() if block_hash not in present}
        theirs = _additions(current, ours={*written.values(), *hashes}, anchors=hashes)
        merged = theirs.pop("", [])
        for block_hash, block in wanted:
            if block_hash not in removed:
                merged.append(block.replace("\n", self.newline))
            merged += theirs.pop(block_hash, [])
        return self.before + "".join(merged) + self.after, hashes


def _additions(current: list[tuple[str, str]], ours: set[str], anchors: Hashes) -> dict[str, list[str]]:
    """A person's blocks, with the blank lines they set between them, by the generated block they follow."""
    is_theirs = [bool(block.strip()) and block_hash not in ours for block_hash, block in current]
    additions = defaultdict(list)
    anchor = ""
    for number, (block_hash, block) in enumerate(current):
        leads_to_theirs = block.isspace() and any(is_theirs[number + 1 : number + 2])
        if is_theirs[number] or leads_to_theirs:
            additions[anchor].append(block)
        elif block_hash in anchors:
            anchor = block_hash
    return additions
