"""Links between notes: mentions in facts, and each note's nearest few."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt

from builder.changesets.operations import LinkFact, Mention, Operation, RelateNotes, UnrelateNotes
from builder.curators.offline.concepts import Concept, Concepts
from builder.curators.offline.indexing import NAME
from builder.curators.offline.shelf import Shelf
from builder.curators.offline.statements import read
from vault.notes import Note
from vault.text import Phrase

MAX_RELATED = 4
MIN_CLOSENESS = 0.2

_TOGETHER = Phrase(en="often named together", ja="よく一緒に話題になる")
_BROADER = Phrase(en="the broader subject", ja="より広い話題")
_NARROWER = Phrase(en="a narrower subject", ja="より狭い話題")
_OWN = Phrase(en="your own note on this", ja="同じ話題の手書きノート")
_SIMILAR = Phrase(en="close in meaning, and named together", ja="内容が近く、一緒に登場")


class Weaver:
    def __init__(self, concepts: Concepts, shelf: Shelf) -> None:
        self.concepts = concepts
        self.store = concepts.store
        self.shelf = shelf
        self._targets: dict[str, str | None] = {}

    def target(self, key: str) -> str | None:
        """The id of the note on a term."""
        if key not in self._targets:
            concept = self.concepts.get(key)
            self._targets[key] = concept and (self.shelf.note_id(concept) or self.shelf.own_note_id(concept))
        return self._targets[key]

    def mentions(self, text: str, home: str) -> list[Mention]:
        """The longest terms win: "ink detection" is not also a mention of ink."""
        taken: list[str] = []
        mentions: dict[str, Mention] = {}
        for term in sorted(read(text).terms, key=lambda term: -len(term.form)):
            target = self.target(term.key)
            if not target or any(term.form.lower() in longer for longer in taken):
                continue
            taken.append(term.form.lower())
            label = term.form if term.form in text else term.form[0].upper() + term.form[1:]
            if target != home and label in text:
                mentions.setdefault(target, Mention(label, target))
        return list(mentions.values())

    def link_facts(self, note: Note) -> Iterator[Operation]:
        for fact in note.facts:
            if fact.curator == NAME and not fact.edited:
                mentions = self.mentions(fact.text, note.id)
                if {m.target for m in mentions} != {link.target_id for link in fact.links}:
                    yield LinkFact(fact.id, mentions)

    def relate(self, concept: Concept, note: Note) -> Iterator[Operation]:
        if note.curator != NAME:
            return
        wanted = self._nearest(concept, note)
        present = {link.target_id: link.label for link in note.related}
        for target, reason in present.items():
            if target not in wanted and self._is_our_reason(reason):
                yield UnrelateNotes(note.id, target)
        for target, reason in wanted.items():
            if target not in present:
                yield RelateNotes(note.id, target, reason)

    def _is_our_reason(self, reason: str) -> bool:
        return any(reason in phrase for phrase in (_TOGETHER, _BROADER, _NARROWER, _OWN, _SIMILAR))

    def _nearest(self, concept: Concept, note: Note) -> dict[str, str]:
        """Reasons by note id."""
        language = self.shelf.language
        found = set(self.store.column("SELECT note_id FROM found WHERE key = ?", concept.key))
        scored = []
        for key, together in self._companions(concept).items():
            other, target = self.concepts.get(key), self.target(key)
            if other is None or target is None or target == note.id:
                continue
            closeness = together / sqrt(concept.messages * other.messages)
            if _contains(concept, other):
                scored.append((1 + closeness, target, _BROADER))
            elif _contains(other, concept):
                scored.append((0.5 + closeness, target, _NARROWER))
            elif together > 1 and closeness >= MIN_CLOSENESS:
                scored.append((closeness, target, _TOGETHER))
            elif target in found and closeness >= MIN_CLOSENESS:
                scored.append((closeness, target, _SIMILAR))
        if own := self.shelf.own_note_id(concept):
            scored.append((3, own, _OWN))
        scored.sort(key=lambda entry: -entry[0])
        return {target: reason(language) for _, target, reason in scored[:MAX_RELATED]}

    def _companions(self, concept: Concept) -> Counter[str]:
        sql = """SELECT other.key, count(*) FROM uses JOIN uses AS other USING (message_id)
            WHERE uses.key = ? AND other.key != uses.key GROUP BY other.key ORDER BY 2 DESC, 1 LIMIT 60"""
        return Counter(dict(self.store.rows(sql, concept.key)))


def _contains(longer: Concept, shorter: Concept) -> bool:
    parts = {term.key for term in read(longer.title).terms}
    return shorter.key in parts or any(term.key in parts for term in read(shorter.title).terms if term.whole)
