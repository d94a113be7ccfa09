"""Telling which files are exports, and of what format."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import PurePath

from builder.sources.discord_csv import EXPORTED_NAME, channels_of, read_discord_csv
from builder.sources.discord_json import read_discord_json
from builder.sources.reading import ExportFile, NotAnExportError, Reading
from builder.sources.slack import DAY_FILE, LIST_FILES, Workspace
from vault.errors import InputError

_SLACK_LIST = re.compile(
    r"(?:users|channels|groups|dms|mpims|canvases|lists|\w+_(?:logs|conversations|transcripts))\.json"
)
_UNREAD_FORMATS = {".html": "an HTML", ".htm": "an HTML", ".txt": "a text"}


@dataclass(frozen=True, slots=True)
class Export:
    """What is read, or skipped as unchanged, in one piece: a Discord file or a Slack channel's folder."""

    path: PurePath
    files: Sequence[ExportFile]
    read: Callable[[], Reading]
    # Where problems that are not in one of `files` are reported, if not at `path`.
    root: PurePath | None = None

    @property
    def is_named_like_one(self) -> bool:
        suffixes = (".json", ".csv", *_UNREAD_FORMATS)
        return self.path.suffix.lower() in suffixes and bool(EXPORTED_NAME.match(self.path.stem))


def find_exports(
    files: Sequence[ExportFile], channel_names: Mapping[str, str], timezone: tzinfo
) -> Iterator[Export]:
    """JSON comes before CSV, which says less about the same messages."""
    slack, others = _split_off_slack(files)
    yield from slack
    names = dict(channel_names)
    for file in others:
        if match := EXPORTED_NAME.match(file.path.stem):
            names.setdefault(match["id"], match["names"].split(" - ", 2)[-1])
    for file in _with_suffix(others, ".json"):
        yield Export(file.path, [file], partial(read_discord_json, file, names, timezone))
    tables = _with_suffix(others, ".csv", ".tsv")
    for file, channel in zip(tables, channels_of([file.path for file in tables]), strict=True):
        yield Export(file.path, [file], partial(read_discord_csv, file, channel, timezone))
    for file in others:
        if file.path.suffix.lower() not in (".json", ".csv", ".tsv"):
            yield Export(file.path, [file], partial(_refuse, file.path))


def _with_suffix(files: Sequence[ExportFile], *suffixes: str) -> list[ExportFile]:
    return [file for file in files if file.path.suffix.lower() in suffixes]


def _refuse(path: PurePath) -> Reading:
    if path.suffix.lower() == ".zip":
        raise InputError("a zip inside a zip; unpack the outer one")
    if kind := _UNREAD_FORMATS.get(path.suffix.lower()):
        fix = "in DiscordChatExporter choose the JSON format (-f Json)"
        raise NotAnExportError(f"{kind} export cannot be read; {fix}")
    raise NotAnExportError("not an export; Evergreen reads .json, .csv and .zip files, and folders of them")


def _split_off_slack(files: Sequence[ExportFile]) -> tuple[list[Export], list[ExportFile]]:
    lists: dict[PurePath, dict[str, ExportFile]] = defaultdict(dict)
    for file in files:
        if file.path.name in LIST_FILES:
            lists[file.path.parent][file.path.name] = file
    days: dict[PurePath, list[ExportFile]] = defaultdict(list)
    for file in files:
        if DAY_FILE.fullmatch(file.path.name) and file.path.parent.parent in lists:
            days[file.path.parent.parent].append(file)
    exports = [export for root in days for export in _slack_channels(root, lists[root], days[root])]
    taken = {file.path for root in days for file in days[root]}
    # Beside its lists, Slack leaves others that hold no messages, such as integration_logs.json.
    taken |= {f.path for f in files if f.path.parent in days and _SLACK_LIST.fullmatch(f.path.name)}
    return exports, [file for file in files if file.path not in taken]


def _slack_channels(root: PurePath, lists: dict[str, ExportFile], days: list[ExportFile]) -> Iterator[Export]:
    workspace = Workspace(lists, days)
    folders: dict[PurePath, list[ExportFile]] = defaultdict(list)
    for file in days:
        folders[file.path.parent].append(file)
    for folder, own in folders.items():
        yield Export(folder, [*own, *lists.values()], partial(workspace.read_channel, own), root)
