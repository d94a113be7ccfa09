"""Making links of the concepts that a fact mentions."""

from collections.abc import Iterator

from builder.changesets.operations import LinkFact, Mention
from builder.curators.offline.concepts import Concepts
from builder.curators.offline.indexing import NAME
from builder.curators.offline.shelf import Shelf
from builder.curators.offline.statements import read
from vault.notes import Note


class Weaver:
    def __init__(self, concepts: Concepts, shelf: Shelf) -> None:
        self.concepts = concepts
        self.shelf = shelf
        self._targets: dict[str, str | None] = {}

    def target(self, key: str) -> str | None:
        """The id of the note on a term."""
        if key not in self._targets:
            concept = self.concepts.get(key)
            self._targets[key] = (
                self.shelf.note_id(concept) or self.shelf.own_note_id(concept) if concept else None
            )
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

    def link_facts(self, note: Note) -> Iterator[LinkFact]:
        for fact in note.facts:
            if fact.curator == NAME and not fact.edited:
                mentions = self.mentions(fact.text, note.id)
                if {m.target for m in mentions} != {link.target_id for link in fact.links}:
                    yield LinkFact(fact.id, mentions)
