"""The archive's SQLite file: migrations, transactions, and the small tables that everything shares."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from vault.errors import InputError

FORMAT_VERSION = 1

LISTED = "(SELECT value FROM json_each(?))"  # for IN, with a JSON list as its one parameter

# message, member, channel: forgotten or deleted at the source, and never imported again.
# name, fact, block: a note's name, a fact's wording or another block that a person removed.
# evidence: a message behind a fact that a person removed or reworded; it yields no new facts.
TombstoneKind = Literal["message", "member", "channel", "name", "fact", "block", "evidence"]


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class Database:
    """One connection that threads share; a transaction keeps the other threads out."""

    def __init__(self, path: Path | Literal[":memory:"]) -> None:
        self.connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        self.turn = threading.RLock()
        try:
            self._prepare(path)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path}: {error}; restore it from a backup") from error

    def _prepare(self, path: Path | str) -> None:
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            self.close()
            raise InputError(
                f"{path}: format {version} is newer than this Evergreen reads ({FORMAT_VERSION}); upgrade Evergreen"
            )
        for pragma in (
            "journal_mode = WAL",
            "synchronous = NORMAL",
            "foreign_keys = ON",
            "cache_size = -65536",
        ):
            self.rows(f"PRAGMA {pragma}")
        for number in range(version + 1, FORMAT_VERSION + 1):
            scripts = sorted((files("vault") / "migrations" / f"{number:03}").iterdir(), key=lambda f: f.name)
            sql = "\n".join(script.read_text(encoding="utf-8") for script in scripts)
            self.connection.executescript(f"BEGIN IMMEDIATE; {sql}; PRAGMA user_version = {number}; COMMIT")

    def close(self) -> None:
        with self.turn:
            self.connection.close()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        with self.turn:
            return self.connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, *parameters: object) -> int:
        """Returns the number of rows changed."""
        with self.turn:
            return self.connection.execute(sql, parameters).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.turn:
            self.connection.executemany(sql, rows)

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """Nests. With `keep=False` the changes are only tried, and always undone."""
        with self.turn:
            nested = self.connection.in_transaction
            self.run("SAVEPOINT inner" if nested else "BEGIN IMMEDIATE")
            kept = False
            try:
                yield
                if keep:
                    self.run("RELEASE inner" if nested else "COMMIT")
                    kept = True
            finally:
                # After a full disk SQLite has already rolled everything back.
                if not kept and self.connection.in_transaction:
                    for statement in ("ROLLBACK TO inner", "RELEASE inner") if nested else ("ROLLBACK",):
                        self.run(statement)

    def meta(self, key: str, default: str = "") -> str:
        return str(self.value("SELECT value FROM meta WHERE key = ?", key) or default)

    def set_meta(self, key: str, value: object) -> None:
        if self.meta(key) != str(value):
            self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, str(value))

    def record_success(self, stage: Literal["fetched", "curated", "indexed", "dreamed"]) -> None:
        self.set_meta(f"success:{stage}", now_ms())

    def bury(self, kind: TombstoneKind, keys: Iterable[str]) -> None:
        self.run_many("INSERT OR IGNORE INTO tombstones VALUES (?, ?)", [(kind, key) for key in keys])

    def is_buried(self, kind: TombstoneKind, key: str) -> bool:
        return bool(self.value("SELECT 1 FROM tombstones WHERE kind = ? AND key = ?", kind, key))

    def mark_stale(self, page_ids: Iterable[str]) -> None:
        self.run_many("INSERT OR IGNORE INTO stale_pages VALUES (?)", [(page_id,) for page_id in page_ids])
