import shutil

import numpy as np
import pytest

from vault.embedding import load_embedder
from vault.search import notes
from vault.search.notes import NoteIndex

NOTES = {
    "Donabe rice.md": "Rice cooked in a clay pot.",
    "Cycling.md": "Commuting by bicycle.",
    "Sequencer.md": "The machine that reads DNA.",
}
QUERIES = ["ご飯の炊き方", "my bike has a flat tyre"]
EXPECTED = ["Donabe rice.md", "Cycling.md"]


@pytest.fixture
def index(vault):
    for path, text in NOTES.items():
        (vault.root / path).write_text(text)
    (vault.root / "index.md").write_text("---\ntype: index\n---\n<!-- evergreen:begin -->\nRice\n")
    return NoteIndex(vault)


def closest(index, queries=QUERIES):
    return [found[0][0] for found in index.nearest(queries, 2)]


def test_an_empty_vault_has_no_neighbours(vault):
    assert NoteIndex(vault).nearest(QUERIES, 3) == [[], []]


def test_the_buffer_and_the_table_give_the_same_answers(index):
    buffered = index.nearest(QUERIES, 2)
    index.flush()
    assert index.nearest(QUERIES, 2) == buffered
    assert closest(index) == EXPECTED
    assert closest(index, QUERIES[:1]) == EXPECTED[:1]


def test_vectors_are_of_notes_only_and_of_unit_length(index):
    vectors = index.vectors()
    assert set(vectors) == set(NOTES)
    assert np.linalg.norm(list(vectors.values()), axis=1) == pytest.approx(1, abs=1e-4)


def test_changes_take_the_place_of_stored_rows(vault, index, monkeypatch):
    monkeypatch.setattr(notes, "BUFFERED_NOTES", 3)
    closest(index)
    assert (vault.index_folder / "notes").exists()
    (vault.root / "Cycling.md").rename(vault.root / "Bikes.md")
    index.refresh(["Cycling.md", "Bikes.md"])
    assert closest(index) == ["Donabe rice.md", "Bikes.md"]
    (vault.root / "Bikes.md").unlink()
    index.refresh()
    assert {path for path, _ in index.nearest(QUERIES, 5)[1]} == {"Donabe rice.md", "Sequencer.md"}


def test_only_a_changed_gist_is_embedded_again(vault, index):
    facts = [f"- Fact number {number}. ^f00000{number}\n" for number in range(4)]
    embedder, path = load_embedder(vault.settings.search), vault.root / "Cycling.md"

    def embeds_with(count):
        path.write_text("Commuting.\n\n## Facts\n" + "".join(facts[:count]))
        before, later_run = embedder.seconds_spent, NoteIndex(vault)
        later_run.vectors()
        later_run.flush()
        return embedder.seconds_spent > before

    assert [embeds_with(count) for count in (1, 2, 3, 4)] == [True, False, False, True]


def test_a_deleted_or_damaged_table_is_made_again(vault, index):
    index.vectors()
    index.flush()
    shutil.rmtree(vault.index_folder)
    assert closest(index) == EXPECTED
    index.flush()
    for path in vault.index_folder.glob("notes/*/data/*"):
        path.write_bytes(b"damaged")
    assert closest(NoteIndex(vault)) == EXPECTED
    assert closest(index) == EXPECTED
