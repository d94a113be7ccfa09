"""The register of Markdown files: where each page is, and what was last written to it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

from vault.database import Database
from vault.files import safe_stem, stem_of
from vault.text import digest, name_key

Hashes = dict[str, str]

NOTE_KINDS = ("note", "own")
GENERATED_KINDS = ("log", "member", "topic", "timeline", "memory", "dreams", "index", "guide")

INDEX_ID = "index:main"
COMMUNITY = "community"  # stands for the member of notes that have none

_COLUMNS = "id, kind, path, stamp, moved_from, deleted"


@dataclass(frozen=True, slots=True)
class Page:
    id: str
    kind: str
    path: str
    stamp: str | None
    moved_from: str | None
    deleted: bool

    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @property
    def location(self) -> str:
        """Where the file is now."""
        return self.moved_from or self.path


def _name_as_target(path: str) -> str:
    return f"name:{digest(name_key(stem_of(path)), length=16)}"


class Pages:
    def __init__(self, db: Database) -> None:
        self.db = db

    def get(self, page_id: str) -> Page | None:
        return next(iter(self.select("id = ?", page_id)), None)

    def select(self, clause: str, *parameters: object) -> list[Page]:
        return [
            Page(*row) for row in self.db.rows(f"SELECT {_COLUMNS} FROM pages WHERE {clause}", *parameters)
        ]

    def of_kind(self, kind: str) -> list[Page]:
        return self.select("kind = ? AND NOT deleted ORDER BY id", kind)

    def namesakes(self, path: str) -> list[Page]:
        """The pages with this file name, whatever its case or folder."""
        return self.select("stem_key = ?", name_key(stem_of(path)))

    def free_path(self, folder: str, name: str, page_id: str) -> str:
        """A path whose file name no other page has, whatever its case or folder."""
        stem = safe_stem(name) or "Unnamed"
        candidates = (stem if number == 1 else f"{stem} {number}" for number in count(1))
        free = next(
            c for c in candidates if not self.select("stem_key = ? AND id != ?", name_key(c), page_id)
        )
        return f"{folder}/{free}.md" if folder else f"{free}.md"

    def ensure(self, page_id: str, folder: str, name: str) -> Page:
        """The page with this id (`kind:key`), registered and due to be written if it is new."""
        if page := self.get(page_id):
            return page
        self.mark_linkers_stale(page_id)
        return self.add(page_id, page_id.partition(":")[0], self.free_path(folder, name, page_id))

    def add(self, page_id: str, kind: str, path: str) -> Page:
        sql = "INSERT OR REPLACE INTO pages (id, kind, path, stem_key) VALUES (?, ?, ?, ?)"
        self.db.run(sql, page_id, kind, path, name_key(stem_of(path)))
        return Page(page_id, kind, path, None, None, False)

    def update(self, page_id: str, **columns: Any) -> None:
        if "path" in columns:
            columns["stem_key"] = name_key(stem_of(columns["path"]))
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.db.run(f"UPDATE pages SET {assignments} WHERE id = ?", *columns.values(), page_id)

    def rename(self, page: Page, name: str) -> str:
        """Returns the page's new path, in the same folder. The file follows when the page is next written."""
        path = self.free_path(page.path.rpartition("/")[0], name, page.id)
        if path != page.path:
            self.update(page.id, path=path, moved_from=page.moved_from or (page.stamp and page.path))
            self.mark_linkers_stale(page.id)
        return path

    def drop(self, page_id: str) -> None:
        self.db.run("DELETE FROM pages WHERE id = ?", page_id)
        self.record_links(page_id, ())
        self.record_personal_links(page_id, ())

    def record_links(self, page_id: str, target_ids: Iterable[str]) -> None:
        self.db.run("DELETE FROM page_links WHERE source_id = ?", page_id)
        self.db.run_many("INSERT INTO page_links VALUES (?, ?)", [(page_id, target) for target in target_ids])

    def record_personal_links(self, page_id: str, targets: Iterable[str]) -> None:
        """By file name, as a person spelled them: unlike generated links, these cannot follow a rename."""
        self.record_links(f"person:{page_id}", set(map(_name_as_target, targets)))

    def is_linked_by_person(self, path: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM page_links WHERE target_id = ?", _name_as_target(path)))

    def hashes(self, page_id: str) -> tuple[Hashes, Hashes | None]:
        """The hashes of the blocks last written, and of those in a write that was begun but not confirmed."""
        ((written, staged),) = self.db.rows("SELECT written, staged FROM pages WHERE id = ?", page_id)
        return json.loads(written), json.loads(staged) if staged else None

    def mark_linkers_stale(self, page_id: str) -> None:
        """For when a page has a new name or is gone: it and all that links to it must be written again."""
        self.db.mark_stale(
            [page_id, *self.db.column("SELECT source_id FROM page_links WHERE target_id = ?", page_id)]
        )
