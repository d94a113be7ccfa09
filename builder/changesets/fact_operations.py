"""Checking and applying the operations on facts."""

from collections.abc import Sequence
from itertools import count

from builder.changesets import operations as op
from builder.changesets.workbench import Refused, Workbench, checked_text
from linker.edits.notes import placement, wording_key
from vault.notes import Fact, Note
from vault.text import digest, name_key

MAX_FACT_LENGTH = 2000


def add_fact(bench: Workbench, add: op.AddFact) -> None:
    db, note = bench.vault.db, bench.writable_note(add.note)
    text = checked_text(add.text, "the fact", MAX_FACT_LENGTH)
    if not text or not add.evidence:
        raise Refused("a fact needs text, and a quote from a message as evidence")
    said_at = max(map(bench.check_quote, add.evidence))
    if db.is_buried("fact", wording_key(text)) or any(
        db.is_buried("evidence", q.message_id) for q in add.evidence
    ):
        raise Refused("a person removed or reworded what this message gave, and it stays so")
    about = [bench.member_id(name) for name in add.about]
    twin = _twin(bench, note, text, said_at)
    fact_id = twin.id if twin else _free_id(bench, note.id, text)
    if not twin:
        sql = "INSERT INTO facts (id, note_id, text, curator) VALUES (?, ?, ?, ?)"
        db.run(sql, fact_id, note.id, text, bench.changeset.curator)
        bench.link_later(note.id, fact_id, add.mentions)
    db.run_many("INSERT OR IGNORE INTO subjects VALUES (?, ?)", [(fact_id, member_id) for member_id in about])
    _cite(bench, fact_id, add.evidence)
    if add.supersedes:
        supersede_fact(bench, op.SupersedeFact(add.supersedes, by=fact_id))
    if add.superseded_by:
        supersede_fact(bench, op.SupersedeFact(fact_id, by=add.superseded_by))
    bench.added[name_key(text)] = fact_id


def add_evidence(bench: Workbench, add: op.AddEvidence) -> None:
    fact = bench.writable_fact(add.fact)
    bench.check_quote(add.evidence)
    _cite(bench, fact.id, [add.evidence])


def link_fact(bench: Workbench, link: op.LinkFact) -> None:
    fact = bench.writable_fact(link.fact)
    bench.link_later(fact.note_id, fact.id, link.mentions)
    bench.changed.add(fact.note_id)


def move_fact(bench: Workbench, move: op.MoveFact) -> None:
    fact = bench.writable_fact(move.fact)
    bench.check_untouched(bench.note(fact.note_id), placement(fact.id), f"the place of fact {fact.id}")
    move_to_note(bench, fact, bench.writable_note(move.to).id)


def move_to_note(bench: Workbench, fact: Fact, note_id: str) -> None:
    bench.vault.notes.move_fact(fact, note_id)
    bench.changed |= {fact.note_id, note_id}


def merge_facts(bench: Workbench, merge: op.MergeFacts) -> None:
    fact, into = bench.writable_fact(merge.fact), bench.writable_fact(merge.into)
    if fact.id == into.id:
        raise Refused("a fact cannot be merged into itself")
    if _replaces(bench, fact, into) or _replaces(bench, into, fact):
        raise Refused("one of these facts supersedes the other, so they differ")
    db = bench.vault.db
    _cite(bench, into.id, [op.Quote(citation.message_id, citation.quote) for citation in fact.citations])
    db.run("UPDATE OR IGNORE subjects SET fact_id = ? WHERE fact_id = ?", into.id, fact.id)
    db.run("UPDATE facts SET superseded_by = ? WHERE superseded_by = ?", into.id, fact.id)
    retract_fact(bench, op.RetractFact(fact.id))


def supersede_fact(bench: Workbench, supersede: op.SupersedeFact) -> None:
    old, new = bench.writable_fact(supersede.fact), bench.fact(supersede.by)
    if old.id == new.id or _replaces(bench, old, new):
        raise Refused("a fact cannot supersede itself, or one that supersedes it")
    if new.last_said_at < old.last_said_at:
        raise Refused(f"fact {old.id} was said later, and an older message cannot supersede it")
    bench.vault.db.run("UPDATE facts SET superseded_by = ? WHERE id = ?", new.id, old.id)
    bench.changed.add(old.note_id)


def retract_fact(bench: Workbench, retract: op.RetractFact) -> None:
    fact = bench.writable_fact(retract.fact)
    bench.vault.notes.remove_fact(fact)
    bench.changed.add(fact.note_id)


def _cite(bench: Workbench, fact_id: str, quotes: Sequence[op.Quote]) -> None:
    rows = [(fact_id, quote.message_id, quote.text) for quote in quotes]
    bench.vault.db.run_many("INSERT OR IGNORE INTO evidence VALUES (?, ?, ?)", rows)
    fact = bench.fact(fact_id)
    bench.vault.notes.mark_timeline_stale(fact)
    bench.changed.add(fact.note_id)


def _twin(bench: Workbench, note: Note, text: str, said_at: int) -> Fact | None:
    """Going back to an earlier view is news, not a repeat of the superseded fact."""
    for fact in note.facts:
        if name_key(fact.text) == name_key(text) and (
            not fact.superseded_by or said_at <= bench.fact(fact.superseded_by).last_said_at
        ):
            return fact
    return None


def _replaces(bench: Workbench, later: Fact, earlier: Fact) -> bool:
    while earlier.superseded_by:
        earlier = bench.fact(earlier.superseded_by)
        if earlier.id == later.id:
            return True
    return False


def _free_id(bench: Workbench, note_id: str, text: str) -> str:
    ids = ("f" + digest(note_id, text, str(attempt), length=6) for attempt in count())
    return next(
        fact_id for fact_id in ids if not bench.vault.db.value("SELECT 1 FROM facts WHERE id = ?", fact_id)
    )
