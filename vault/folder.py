"""A vault on disk: finding it, opening it, and the lock for writing to it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from filelock import FileLock

from vault.archive import Archive
from vault.database import Database
from vault.errors import InputError
from vault.files import write_atomically
from vault.ledger import Ledger
from vault.pages import Pages
from vault.settings import SETTINGS_FILE, Settings, commented_settings, load_settings, with_values
from vault.text import JAPANESE, Language

STATE_FOLDER = ".evergreen"
ARCHIVE_FILE = f"{STATE_FOLDER}/archive.sqlite"
INDEX_FOLDER = f"{STATE_FOLDER}/index"

VaultPath = str | os.PathLike[str] | None


def find_root(given: VaultPath) -> Path:
    """The folder named, else EVERGREEN_VAULT, else the current one if it is a vault or empty."""
    if named := given or os.environ.get("EVERGREEN_VAULT"):
        root = Path(named).expanduser().absolute()
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is a file, not a vault's folder")
        return root
    here = Path.cwd()
    if any((here / mark).exists() for mark in (SETTINGS_FILE, STATE_FOLDER, ".obsidian")):
        return here
    if not any(here.iterdir()):
        return here
    raise InputError(
        f"{here} is neither a vault nor empty; name the vault with --vault DIR or EVERGREEN_VAULT"
    )


def has_archive(root: Path) -> bool:
    return (root / ARCHIVE_FILE).exists()


def has_lost_archive(root: Path) -> bool:
    """Whether this is a copy of a built vault, such as a git clone, that came without `.evergreen/`."""
    return not has_archive(root) and has_logs(root)


def has_logs(root: Path) -> bool:
    return any(b"id: log:" in log.read_bytes()[:200] for log in root.glob("logs/log-????-??-??.md"))


def machine_timezone() -> ZoneInfo:
    from tzlocal import get_localzone_name

    return ZoneInfo(get_localzone_name() or "UTC")


class Vault:
    def __init__(self, root: Path, settings: Settings, db: Database) -> None:
        self.root = root
        self.settings = settings
        self.db = db
        self.archive = Archive(db, settings.timezone or machine_timezone())
        self.pages = Pages(db)
        self.notes = Ledger(db, self.pages)
        self._lock = FileLock(self.state_folder / "write.lock", thread_local=False)

    @classmethod
    def open(cls, given: VaultPath) -> Self:
        root = find_root(given)
        if has_lost_archive(root):
            raise InputError(
                f"{root} has no {ARCHIVE_FILE}. Restore it from a backup, or run `evergreen build --adopt`"
            )
        if not has_archive(root):
            raise InputError(
                f"{root} is not a vault yet; make it with `evergreen build EXPORT` or `evergreen sync`"
            )
        return cls(root, load_settings(root), Database(root / ARCHIVE_FILE))

    @classmethod
    def create(cls, given: VaultPath, *, adopt: bool = False) -> Self:
        """Opens the vault, making it first if need be."""
        root = find_root(given)
        if has_archive(root) or (has_lost_archive(root) and not adopt):
            return cls.open(root)
        settings = load_settings(root)
        (root / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        write_atomically(root / STATE_FOLDER / ".gitignore", "*\n")
        return cls(root, settings, Database(root / ARCHIVE_FILE))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    @property
    def state_folder(self) -> Path:
        return self.root / STATE_FOLDER

    @property
    def index_folder(self) -> Path:
        """For what can be rebuilt from the archive and the notes. It may be deleted at any time."""
        return self.state_folder / "index"

    @property
    def language(self) -> Language:
        return self.settings.language or self._main_language()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps other writers out, threads and processes alike. Nests. Never hold it during a model call."""
        with self.db.turn, self._lock:
            yield

    def fix_settings(self) -> None:
        """Writes down the time zone and, once there are messages, the language, so that they stay put."""
        values: dict[str, str] = {}
        if self.settings.timezone is None:
            values["timezone"] = self.archive.timezone.key
        if self.settings.language is None and self.db.value("SELECT 1 FROM messages LIMIT 1"):
            values["language"] = self.language
        if values:
            path = self.root / SETTINGS_FILE
            with self.writing():
                text = path.read_text(encoding="utf-8-sig") if path.exists() else commented_settings()
                write_atomically(path, with_values(text, values))
            self.settings = self.settings.model_copy(
                update={
                    "timezone": self.archive.timezone,
                    "language": values.get("language", self.settings.language),
                }
            )

    def _main_language(self) -> Language:
        step = (self.db.value("SELECT max(seq) FROM messages") or 0) // 5000 + 1
        sample = self.db.column("SELECT text FROM messages WHERE seq % ? = 0 AND left_out IS NULL", step)
        return "ja" if 2 * sum(bool(JAPANESE.search(text)) for text in sample) > len(sample) else "en"
