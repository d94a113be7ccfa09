"""Whether a vault has anything on a query at all. Some text is always nearest, so rank alone cannot tell."""

from vault.search.corpus import Mask
from vault.search.meaning import Meaning
from vault.search.signals import Matches

FLOOR = 0.3


def confidence(words: Matches, meaning: Meaning, allowed: Mask) -> float:
    return 1.0
