import pytest

from builder.changesets import operations as op
from builder.changesets.apply import apply_changeset
from tests.chat import say
from tests.notes import add_note, checked, commit, fact_from, read


def test_quotes_are_compared_after_folding_width_and_space(vault):
    message = say(vault, "Aiko", "Soak  it\n４５ minutes")
    assert not commit(
        vault, op.CreateNote("Rice"), op.AddFact("Rice", "45.", [op.Quote(message.id, "it 45 minutes")])
    )


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        ([op.Quote("1001", "Soak it overnight")], "not in the cited message"),
        ([op.Quote("1001", " ")], "not in the cited message"),
        ([op.Quote("1002", "Unseen")], "not among those shown"),
        ([op.Quote("1003", "Beep")], "not evidence"),
        ([], "needs text, and a quote"),
    ],
)
def test_a_fact_without_true_evidence_is_refused_and_leaves_no_stub(vault, evidence, cause):
    say(vault, "Aiko", "Soak it first.")
    say(vault, "Ben", "Unseen")
    say(vault, "Robot", "Beep", kind="bot")
    operations = [op.CreateNote("Rice"), op.AddFact("Rice", "A claim.", evidence)]
    outcome = apply_changeset(
        vault, op.Changeset("claude", operations, also_shown=frozenset({"1001", "1003"}))
    )
    assert [(refusal.index, cause in refusal.reason) for refusal in outcome.refusals] == [(1, True)]
    assert vault.notes.ids() == []


@pytest.mark.parametrize("title", ["rice", "ＲＩＣＥ", "米", "../escape", "/etc/passwd", "???", "x" * 300])
def test_a_create_never_replaces_or_escapes(vault, title):
    add_note(vault, "Rice", "Soak it first.", summary="A grain.", aliases=["米"])
    before = read(vault, "notes/Rice.md")
    assert len(commit(vault, op.CreateNote(title, summary="Overwritten."))) == 1
    assert read(vault, "notes/Rice.md") == before


def test_a_concept_may_share_its_name_with_a_page_of_the_vault(vault):
    assert add_note(vault, "Claude", "It writes notes.").path == "notes/Claude (concept).md"


def test_an_older_message_cannot_supersede_but_may_arrive_superseded(vault):
    (current,) = add_note(vault, "Rice", "Soak it 45 minutes.", at="2025-05-19T09:00").facts
    older = say(vault, "Aiko", "Soak it 20 minutes.", "2025-03-04T09:00")
    assert "older message" in commit(vault, fact_from(older, "Rice", supersedes=current.id))[0]
    assert len(vault.notes.find("Rice").facts) == 1
    assert not commit(vault, fact_from(older, "Rice", superseded_by=current.id))
    assert vault.notes.find("Rice").current_facts == [current]


def test_a_repeat_adds_a_citation_but_a_return_to_an_old_view_adds_a_fact(vault):
    (first,) = add_note(vault, "Rice", "Soak it.").facts
    commit(vault, fact_from(say(vault, "Ben", "soak it.", "2025-03-05T09:00"), "Rice"))
    assert [len(fact.citations) for fact in vault.notes.find("Rice").facts] == [2]
    commit(vault, fact_from(say(vault, "Aiko", "Do not.", "2025-04-01T09:00"), "Rice", supersedes=first.id))
    commit(vault, fact_from(say(vault, "Aiko", "Soak it.", "2025-05-01T09:00"), "Rice"))
    assert [fact.text for fact in vault.notes.find("Rice").facts] == ["Soak it.", "Do not.", "Soak it."]


def test_a_merge_keeps_facts_names_and_incoming_links(vault):
    add_note(vault, "Clay pot", "It cracks when wet.")
    add_note(vault, "Donabe", "Season it with porridge.", author="Ben")
    add_note(vault, "Rice", "Use a clay pot.", mentions=[op.Mention("clay pot", "Clay pot")])
    assert not commit(vault, op.MergeNotes("Clay pot", into="Donabe"))
    merged = vault.notes.find("Clay pot")
    assert (merged.title, merged.aliases, len(merged.facts)) == ("Donabe", ("Clay pot",), 2)
    assert "[[Donabe|clay pot]]" in read(vault, "notes/Rice.md")
    assert not (vault.root / "notes/Clay pot.md").exists()
    assert checked(vault).is_clean


def test_the_parts_of_a_split_never_merge_again(vault):
    add_note(vault, "Rice", "Soak it first.")
    commit(vault, fact_from(say(vault, "Ben", "Brown rice takes longer."), "Rice"))
    brown = vault.notes.find("Rice").facts[1]
    assert not commit(
        vault, op.CreateNote("Brown rice", split_from="Rice"), op.MoveFact(brown.id, "Brown rice")
    )
    assert "never merge again" in commit(vault, op.MergeNotes("Rice", "Brown rice"))[0]


def test_a_trial_reports_a_near_miss_that_a_commit_repairs(vault):
    add_note(vault, "Donabe pot", "It cracks when wet.")
    message = say(vault, "Aiko", "Use the pot on the stove.")
    mentions = [op.Mention("pot", "Donabe pots"), op.Mention("stove", "Stove")]
    operations = [op.CreateNote("Rice"), fact_from(message, "Rice", mentions=mentions)]
    trial = apply_changeset(
        vault, op.Changeset("claude", operations, also_shown=frozenset({message.id})), trial=True
    )
    assert (trial.refusals[0].link, trial.refusals[0].nearest) == ("Donabe pots", ["Donabe pot"])
    assert vault.notes.find("Rice") is None
    commit(vault, *operations)
    assert "- Use the [[Donabe pot|pot]] on the stove. —" in read(vault, "notes/Rice.md")
