import pytest

from tests.chat import say

CHAT = [
    ("Aiko", "Rice cooked in a donabe is sweeter if you soak it first.", "2025-03-04T09:00", "kitchen"),
    ("Ben", "lol", "2025-03-04T09:01", "kitchen"),
    ("Ben", "Where did you go on holiday, Chloe?", "2025-04-10T12:00", "general"),
    ("Chloe", "Lisbon, for two whole weeks with my sister.", "2025-04-10T12:01", "general"),
    ("Ben", "The sequencer broke down and the repair will take a month.", "2025-05-02T10:00", "lab"),
    ("Chloe", "The sequencer run finished without any errors.", "2025-07-15T10:00", "lab"),
    ("Aiko", "うちの猫が昨日から何も食べないので病院へ行きました。", "2025-06-01T08:00", "general"),
    ("Ben", "よ。", "2025-06-01T08:01", "general"),
    ("Haruto", "新しいサーバーの設定ファイルをバックアップしておいた。", "2025-06-20T15:00", "lab"),
    ("Haruto", "My bicycle was stolen from outside the station.", "2025-08-08T18:00", "general"),
]


@pytest.fixture
def chat(vault):
    """The messages, by their first few characters."""
    return {text[:8]: say(vault, author, text, at, channel) for author, text, at, channel in CHAT}
