from hypothesis import given, settings
from hypothesis import strategies as st

from vault.markdown.document import Document, first_version
from vault.markdown.draft import RegionDraft


def diary(*days):
    return RegionDraft({"id": "x"}, "\n\n".join(f"## Day {day}\nNothing to note." for day in days))


def merged(text, draft, written):
    return Document(text, is_note=False).merge(draft, written)


def test_blocks_that_read_the_same_are_told_apart():
    text, written = first_version(diary(1, 2, 3))
    text = text.replace("1\nNothing to note.", "1\nNothing to note.\nA remark.")
    text = text.replace("2\nNothing to note.", "2\nA good day.")
    for _ in range(2):
        after, written = merged(text, diary(1, 2, 3), written)
        assert after == text


LINES = ["", "## A", "## B", "- [[a]]", "- [[a]]: x", "- [[b]]", "Same.", "Other.", "- said ^m1", "- new ^m1"]
DRAFTS = st.lists(st.sampled_from(LINES), max_size=8).map(
    lambda lines: RegionDraft({"id": "x"}, "\n".join(lines))
)


@settings(max_examples=300)
@given(st.lists(st.tuples(DRAFTS, st.integers(0, 9), st.booleans()), min_size=2, max_size=5))
def test_a_persons_lines_stay_once_and_a_second_merge_changes_nothing(steps):
    text, written = first_version(steps[0][0])
    for number, (draft, place, is_interrupted) in enumerate(steps):
        lines = text.splitlines(True)
        lines.insert(min(4 + place, len(lines) - 1), f"Mine {number}.\n")
        text, staged = merged("".join(lines), draft, written)
        document = Document(text, is_note=False)
        written = document.reconcile(written, staged, lambda _: []) if is_interrupted else staged
        assert merged(text, draft, written)[0] == text
        assert all(text.count(f"Mine {earlier}.") == 1 for earlier in range(number + 1))
