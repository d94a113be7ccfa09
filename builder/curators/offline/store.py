"""Where terms were used and what was said of them: a SQLite file that can be rebuilt from the archive."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from builder.curators.offline.statements import Analysis, Statement, Subject

# Raise the number when the reading of sentences changes, and old files are left behind.
FILE_NAME = "offline-2.sqlite"

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -65536;
CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER);
CREATE TABLE IF NOT EXISTS messages (id TEXT PRIMARY KEY, hash TEXT, words INTEGER, statements TEXT);
CREATE TABLE IF NOT EXISTS uses (
    key TEXT, message_id TEXT, conversation INTEGER, day TEXT,
    form TEXT, kind TEXT, whole INTEGER, personal INTEGER,
    merit REAL,  -- of the message's best statement about the term, or 0
    PRIMARY KEY (key, message_id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS uses_by_message ON uses (message_id);
CREATE INDEX IF NOT EXISTS uses_by_conversation ON uses (conversation);
-- Keys found to be variants of another, and the spellings through which they may yet be.
CREATE TABLE IF NOT EXISTS variants (key TEXT PRIMARY KEY, main TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS twins (key TEXT PRIMARY KEY, twin TEXT) WITHOUT ROWID;
-- Terms whose notes may be behind. Emptied only when a run has finished.
CREATE TABLE IF NOT EXISTS dirty (key TEXT PRIMARY KEY) WITHOUT ROWID;
-- Terms that have a note, and whether their earlier mentions have been made links.
CREATE TABLE IF NOT EXISTS noted (key TEXT PRIMARY KEY, linked INTEGER) WITHOUT ROWID;
-- Notes that semantic search found for the conversations that fed a term.
CREATE TABLE IF NOT EXISTS found (key TEXT, note_id TEXT, PRIMARY KEY (key, note_id)) WITHOUT ROWID;
"""


@dataclass(frozen=True, slots=True)
class Usage:
    """Counts are of messages."""

    message_ids: frozenset[str]
    conversations: frozenset[int]
    days: int
    whole: int
    statements: int
    best_merit: float
    personal: Counter[int]
    forms: Counter[str]
    kinds: Counter[str]

    @property
    def messages(self) -> int:
        return len(self.message_ids)


class Store:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            self.db = _connect(folder / FILE_NAME)
        except sqlite3.OperationalError:  # locked or out of space, and not damaged
            raise
        except sqlite3.DatabaseError:
            for damaged in folder.glob(f"{FILE_NAME}*"):
                damaged.unlink()
            self.db = _connect(folder / FILE_NAME)
        self.variants: dict[str, str] = dict(self.rows("SELECT key, main FROM variants"))

    def close(self) -> None:
        self.db.close()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.db.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def counter(self, name: str) -> int | None:
        return next(iter(self.column("SELECT value FROM counters WHERE name = ?", name)), None)

    def set_counter(self, name: str, value: int) -> None:
        self.rows("INSERT OR REPLACE INTO counters VALUES (?, ?)", name, value)

    def main_key(self, key: str) -> str:
        return self.variants.get(key, key)

    def holds(self, message_id: str, content_hash: str) -> bool:
        return bool(self.rows("SELECT 1 FROM messages WHERE id = ? AND hash = ?", message_id, content_hash))

    def add(self, analysis: Analysis, day: str) -> None:
        message = analysis.message
        self.remove(message.id)
        packed = json.dumps(analysis.statements, default=_fields, ensure_ascii=False)
        row = (message.id, message.content_hash, analysis.words, packed)
        self.rows("INSERT INTO messages VALUES (?, ?, ?, ?)", *row)
        merits: dict[str, float] = {}
        personal: dict[str, int] = {}
        for statement in analysis.statements:
            for subject in statement.subjects:
                key = self.main_key(subject.key)
                merits[key] = max(merits.get(key, 0), statement.worth * subject.role)
                personal[key] = max(personal.get(key, 0), subject.personal)
        terms = {self.main_key(t.key): t for t in sorted(analysis.terms, key=lambda term: term.whole)}
        where = (message.id, analysis.conversation_id, day)
        uses = [
            (key, *where, term.form, term.kind, term.whole, personal.get(key, 0), merits.get(key, 0))
            for key, term in terms.items()
        ]
        self.db.executemany("INSERT INTO uses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", uses)

    def remove(self, message_id: str) -> None:
        if self.db.execute("DELETE FROM messages WHERE id = ?", (message_id,)).rowcount:
            self.rows("DELETE FROM uses WHERE message_id = ?", message_id)

    def mark_dirty(self, message_id: str) -> None:
        self.rows("INSERT OR IGNORE INTO dirty SELECT key FROM uses WHERE message_id = ?", message_id)

    def unite(self, key: str, main: str) -> None:
        self.rows("UPDATE OR REPLACE uses SET key = ? WHERE key = ?", main, key)
        self.rows("UPDATE variants SET main = ? WHERE main = ?", main, key)
        self.rows("INSERT OR REPLACE INTO variants VALUES (?, ?)", key, main)
        self.rows("INSERT OR IGNORE INTO dirty VALUES (?)", main)
        self.rows("DELETE FROM noted WHERE key = ?", main)
        self.variants = dict(self.rows("SELECT key, main FROM variants"))

    def dirty_subjects(self) -> list[str]:
        """The dirty terms of which something was said."""
        return self.column(
            """SELECT key FROM dirty WHERE EXISTS (SELECT 1 FROM uses WHERE uses.key = dirty.key AND merit > 0)
            ORDER BY key"""
        )

    def usage(self, key: str) -> Usage:
        columns = "message_id, conversation, day, whole, merit, personal, form, kind"
        rows = self.rows(f"SELECT {columns} FROM uses WHERE key = ?", key)
        ids, conversations, days, whole, merits, *tallies = zip(*rows, strict=True) if rows else [()] * 8
        counts = len(set(days)), sum(whole), sum(merit > 0 for merit in merits), max(merits, default=0)
        return Usage(frozenset(ids), frozenset(conversations), *counts, *map(Counter, tallies))

    def share_personal(self, level: int) -> float:
        sql = (
            "SELECT count(DISTINCT message_id), (SELECT count(*) FROM messages) FROM uses WHERE personal >= ?"
        )
        personal, total = self.rows(sql, level)[0]
        return float(personal / max(1, total))

    def most_uses_within(self, key: str) -> int:
        """The number of messages with the commonest longer term that starts or ends with this one."""
        sql = """SELECT count(*) FROM uses JOIN uses AS longer USING (message_id)
            WHERE uses.key = ?1 AND length(longer.key) > length(?1) + 1
            AND ?1 IN (substr(longer.key, 1, length(?1)), substr(longer.key, -length(?1)))
            GROUP BY longer.key"""
        return max(self.column(sql, key), default=0)

    def best_messages(self, key: str, limit: int) -> list[str]:
        sql = (
            "SELECT message_id FROM uses WHERE key = ? AND merit > 0 ORDER BY merit DESC, message_id LIMIT ?"
        )
        return self.column(sql, key, limit)

    def statements(self, message_id: str) -> list[Statement]:
        packed = self.column("SELECT statements FROM messages WHERE id = ?", message_id)
        return [self._statement(*row) for row in json.loads(packed[0])] if packed else []

    def _statement(self, *row: Any) -> Statement:
        subjects = tuple(Subject(self.main_key(key), *rest) for key, *rest in row[5])
        return Statement(row[0], row[1], row[2], row[3], row[4], subjects, *row[6:])

    def record_found(self, pairs: Iterable[tuple[str, str]]) -> None:
        with self.db:
            self.db.executemany("INSERT OR IGNORE INTO found VALUES (?, ?)", pairs)

    def record_noted(self, keys: Iterable[str]) -> None:
        with self.db:
            self.db.executemany("INSERT OR IGNORE INTO noted VALUES (?, 0)", [(key,) for key in keys])

    def unlinked_mentions(self) -> list[str]:
        """Ids of the messages that name a concept whose note is new."""
        return self.column(
            "SELECT DISTINCT message_id FROM noted CROSS JOIN uses USING (key) WHERE NOT linked"
        )

    def companions(self, key: str, limit: int) -> list[str]:
        """The noted terms that are most often in the same conversations, judged by a sample of those."""
        return self.column(
            """SELECT key FROM uses WHERE conversation IN (
                SELECT conversation FROM uses WHERE key = ?1 ORDER BY merit DESC, message_id LIMIT 30
            ) AND +key IN (SELECT key FROM noted) AND key != ?1
            GROUP BY +key ORDER BY count(*) DESC, key LIMIT ?2""",
            *(key, limit),
        )

    def settle(self) -> None:
        """Records that the notes have caught up."""
        with self.db:
            self.rows("UPDATE noted SET linked = 1 WHERE NOT linked")
            self.rows("DELETE FROM dirty")


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=60)
    try:
        db.executescript(_SCHEMA)
    except sqlite3.Error:
        db.close()
        raise
    return db


def _fields(record: Statement | Subject) -> list[object]:
    """Like `dataclasses.astuple`, without its deep copy."""
    return [getattr(record, name) for name in record.__slots__]
