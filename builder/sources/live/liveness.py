"""What `status` says about Discord. Nothing here imports discord.py."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from filelock import FileLock, Timeout

from vault.errors import EvergreenError
from vault.folder import STATE_FOLDER, Vault

ChannelState = Literal["read", "unreadable", "excluded", "private"]
ChannelReport = dict[str, list[dict[str, str]]]

# The system releases a lock when its process dies, so unlike a pid file it cannot go stale.
_WATCH_LOCK = f"{STATE_FOLDER}/watch.lock"


@contextmanager
def sole_watcher(vault: Vault) -> Iterator[None]:
    lock = FileLock(vault.root / _WATCH_LOCK)
    try:
        lock.acquire(timeout=1)  # `watcher_alive` holds it for an instant
    except Timeout:
        raise EvergreenError(f"another `evergreen watch` is already running on {vault.root}") from None
    try:
        yield
    finally:
        lock.release()


def watcher_alive(vault: Vault) -> bool:
    path = vault.root / _WATCH_LOCK
    if not path.exists():
        return False
    try:
        with FileLock(path, timeout=0.05):
            return False
    except Timeout:
        return True


def channel_report(vault: Vault) -> ChannelReport:
    """The last reading's channels by state, each as {"id", "name", "reason"}. Empty if there was none."""
    rows = vault.db.rows("SELECT state, channel_id, label, reason FROM discord_channels ORDER BY label")
    report: ChannelReport = {state: [] for state in get_args(ChannelState)} if rows else {}
    for state, channel_id, label, reason in rows:
        report[state].append({"id": channel_id, "name": label, "reason": reason})
    return report


def describe_channels(report: ChannelReport) -> list[str]:
    """A line of counts, then a line for each channel that was left unread without the operator's say."""
    counts = ", ".join(f"{len(channels):,} {state}" for state, channels in report.items())
    unread = [*report.get("unreadable", []), *report.get("private", [])]
    return [f"Channels and threads: {counts or 'none'}.", *(f"  #{c['name']}: {c['reason']}" for c in unread)]
