"""The archive's record of notes: what their generated blocks should say, and on what evidence."""

import json
from collections import defaultdict
from collections.abc import Iterable

from vault.database import Database
from vault.files import safe_stem, stem_of
from vault.notes import Citation, Fact, Link, Note
from vault.pages import Pages
from vault.text import name_key


def title_key(name: str) -> str:
    """Names that would share a file are one name."""
    return name_key(safe_stem(name))


class Ledger:
    def __init__(self, db: Database, pages: Pages) -> None:
        self.db = db
        self.pages = pages

    def ids(self) -> list[str]:
        """Of the notes that the program made."""
        return self.db.column("SELECT id FROM notes WHERE curator != 'own' ORDER BY title")

    def titles(self) -> dict[str, str]:
        """By note id, the user's own notes included."""
        return dict(self.db.rows("SELECT id, title FROM notes"))

    def titles_by_key(self) -> dict[str, str]:
        return dict(self.db.rows("SELECT key, title FROM names JOIN notes ON notes.id = note_id"))

    def find_id(self, name: str) -> str | None:
        """By title, alias or id."""
        found: str | None = self.db.value("SELECT note_id FROM names WHERE key = ?", title_key(name))
        return found or self.db.value("SELECT id FROM notes WHERE id = ?", name)

    def find(self, name: str) -> Note | None:
        note_id = self.find_id(name)
        return self.get(note_id) if note_id else None

    def at(self, path: str) -> Note | None:
        note_id = self.db.value("SELECT id FROM pages WHERE path = ? AND NOT deleted", path)
        return self.get(note_id) if note_id else None

    def get(self, note_id: str) -> Note | None:
        rows = self.db.rows(
            """SELECT title, path, tags, summary, curator, split_from, touched
            FROM notes JOIN pages USING (id) WHERE id = ?""",
            note_id,
        )
        if not rows:
            return None
        title, path, tags, summary, curator, split_from, touched = rows[0]
        links = self._links(note_id)
        names = self.db.column(
            "SELECT name FROM names WHERE note_id = ? AND key != ? ORDER BY rowid", note_id, title_key(title)
        )
        return Note(
            id=note_id,
            title=title,
            path=path,
            aliases=tuple(names),
            tags=tuple(json.loads(tags)),
            summary=summary,
            summary_links=tuple(links["summary"]),
            facts=tuple(self._facts("facts.note_id = ?", note_id, links)),
            related=tuple(links["related"]),
            member_ids=tuple(link.target_id.removeprefix("member:") for link in links["member"]),
            curator=curator,
            split_from=split_from,
            touched=bool(touched),
        )

    def fact(self, fact_id: str) -> Fact | None:
        note_id = self.db.value("SELECT note_id FROM facts WHERE id = ?", fact_id)
        return self._facts("facts.id = ?", fact_id, self._links(note_id))[0] if note_id else None

    def facts_citing(self, message_id: str) -> list[Fact]:
        fact_ids = self.db.column("SELECT fact_id FROM evidence WHERE message_id = ?", message_id)
        return [fact for fact_id in fact_ids if (fact := self.fact(fact_id))]

    def add_name(self, note_id: str, name: str) -> None:
        """Does nothing when some note already has the name."""
        if key := title_key(name):
            self.db.run("INSERT OR IGNORE INTO names VALUES (?, ?, ?)", key, name, note_id)

    def retitle(self, note_id: str, title: str) -> str:
        """Returns the title as its file spells it."""
        page = self.pages.get(note_id)
        assert page
        # The file of a note that was just merged away still has the name.
        for leaving in self.pages.select("stem_key = ? AND kind = 'note'", title_key(title)):
            if not self.db.value("SELECT 1 FROM notes WHERE id = ?", leaving.id):
                self.pages.rename(leaving, leaving.id)
        stem = stem_of(self.pages.rename(page, title))
        self.db.run("UPDATE notes SET title = ? WHERE id = ?", stem, note_id)
        return stem

    def set_links(self, note_id: str, block: str, links: Iterable[Link]) -> None:
        self.db.run("DELETE FROM links WHERE note_id = ? AND block = ?", note_id, block)
        rows = [(note_id, block, link.target_id, link.label) for link in links]
        self.db.run_many("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?)", rows)

    def move_fact(self, fact: Fact, note_id: str) -> None:
        self.db.run("UPDATE facts SET note_id = ? WHERE id = ?", note_id, fact.id)
        self.db.run(
            "UPDATE links SET note_id = ? WHERE note_id = ? AND block = ?", note_id, fact.note_id, fact.id
        )
        self.db.run("DELETE FROM links WHERE note_id = ?1 AND target_id = ?1", note_id)
        self.mark_timeline_stale(fact)

    def remove_fact(self, fact: Fact) -> None:
        """What it superseded passes to its own successor, or is current again."""
        predecessors = self.db.column("SELECT note_id FROM facts WHERE superseded_by = ?", fact.id)
        self.db.run("UPDATE facts SET superseded_by = ? WHERE superseded_by = ?", fact.superseded_by, fact.id)
        self.db.run("DELETE FROM facts WHERE id = ?", fact.id)
        self.set_links(fact.note_id, fact.id, ())
        self.db.mark_stale([fact.note_id, *predecessors])
        self.mark_timeline_stale(fact)

    def remove_note(self, note_id: str) -> None:
        """Its file goes when stale pages are next written, and links to it become plain text."""
        for fact in self._facts("facts.note_id = ?", note_id, defaultdict(list)):
            self.remove_fact(fact)
        self.pages.mark_linkers_stale(note_id)
        self.db.run("DELETE FROM links WHERE target_id = ?", note_id)
        self.db.run("DELETE FROM notes WHERE id = ?", note_id)

    def remove_if_empty(self, note_id: str) -> None:
        """No stubs: a note without facts goes, unless a person has worked on it."""
        is_untouched = self.db.value("SELECT NOT touched FROM notes WHERE id = ?", note_id)
        if is_untouched and not self.db.value("SELECT 1 FROM facts WHERE note_id = ? LIMIT 1", note_id):
            self.remove_note(note_id)

    def mark_timeline_stale(self, fact: Fact) -> None:
        self.db.mark_stale({f"timeline:{citation.day[:7]}" for citation in fact.citations})

    def _links(self, note_id: str) -> defaultdict[str, list[Link]]:
        links = defaultdict(list)
        sql = "SELECT block, target_id, label FROM links WHERE note_id = ? ORDER BY rowid"
        for block, target_id, label in self.db.rows(sql, note_id):
            links[block].append(Link(target_id, label))
        return links

    def _facts(self, clause: str, key: str, links: defaultdict[str, list[Link]]) -> list[Fact]:
        citations, subjects = defaultdict(list), defaultdict(list)
        for fact_id, *citation in self.db.rows(
            f"""SELECT fact_id, message_id, quote, author_id, channel_id, sent_at, day
            FROM facts JOIN evidence ON fact_id = facts.id JOIN messages ON messages.id = message_id
            WHERE {clause} ORDER BY sent_at, message_id""",
            key,
        ):
            citations[fact_id].append(Citation(*citation))
        sql = f"SELECT fact_id, member_id FROM facts JOIN subjects ON fact_id = facts.id WHERE {clause}"
        for fact_id, member_id in self.db.rows(sql, key):
            subjects[fact_id].append(member_id)
        facts = [
            Fact(id_, note_id, text, tuple(citations[id_]), tuple(subjects[id_]), tuple(links[id_]), *rest)
            for id_, note_id, text, *rest in self.db.rows(
                f"SELECT id, note_id, text, curator, superseded_by, edited FROM facts WHERE {clause} ORDER BY rowid",
                key,
            )
        ]
        return sorted(facts, key=lambda fact: fact.citations[0].sent_at if fact.citations else 0)
