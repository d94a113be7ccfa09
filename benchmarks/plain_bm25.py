"""Textbook BM25, to compare with: lower-case words, and character pairs for Japanese."""

import math
import re
from collections import Counter, defaultdict

K1, B = 1.2, 0.75

_JAPANESE = r"\u3041-\u30ff\u3400-\u9fff"


def tokens(text: str) -> list[str]:
    return re.findall(rf"[^\W{_JAPANESE}]+", text.lower()) + re.findall(rf"(?=([{_JAPANESE}]{{2}}))", text)


class PlainBM25:
    def __init__(self, texts: dict[str, str]) -> None:
        counts = {id_: Counter(tokens(text)) for id_, text in texts.items()}
        average = sum(count.total() for count in counts.values()) / len(counts)
        self.size = len(texts)
        self.postings: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for id_, count in counts.items():
            damping = K1 * (1 - B + B * count.total() / average)
            for token, times in count.items():
                self.postings[token][id_] = times * (K1 + 1) / (times + damping)

    def best(self, query: str, k: int) -> list[str]:
        scores: defaultdict[str, float] = defaultdict(float)
        for token in dict.fromkeys(tokens(query)):
            found = self.postings[token]
            rarity = math.log(1 + (self.size - len(found) + 0.5) / (len(found) + 0.5))
            for id_, score in found.items():
                scores[id_] += rarity * score
        return sorted(scores, key=scores.__getitem__, reverse=True)[:k]
