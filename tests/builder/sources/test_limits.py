"""Input past the design's limits is refused by a process that may not hold it."""

import subprocess
import sys
import zipfile

import pytest

from tests.command import PROJECT
from tests.exports import discord_export, record

MEMORY_CAP = 300 * 2**20
IMPORT_UNDER_CAP = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_CAP}, {MEMORY_CAP}))
from builder.cli import main
main()
"""


def export_around(folder, filling):
    """A zipped export whose one message has these chunks as the value of `content`."""
    head, _, tail = discord_export(folder / "a.json", [record(1, "HERE")]).read_bytes().partition(b'"HERE"')
    with (
        zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.json", "w") as entry,
    ):
        entry.writelines([head, *filling, tail])
    return folder / "a.zip"


def huge_message(folder):
    return export_around(folder, [b'"', *[b"a" * 2**20] * 400, b'"'])


def deep_nesting(folder):
    return export_around(folder, [b"[" * 10**6, b"]" * 10**6])


def zip_bomb(folder):
    with zipfile.ZipFile(folder / "bomb.zip", "w") as archive:
        archive.writestr("a.json", "{}")
        archive.getinfo("a.json").file_size = 25 * 2**30
    return folder / "bomb.zip"


@pytest.mark.parametrize(
    ("make", "limit"), [(huge_message, "100 KB"), (deep_nesting, "64"), (zip_bomb, "20 GB")]
)
def test_it_is_refused_with_the_limit_named(tmp_path, make, limit):
    command = [sys.executable, "-c", IMPORT_UNDER_CAP, "build", make(tmp_path), "--vault", tmp_path / "vault"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=PROJECT)
    assert run.returncode == 2
    (line,) = run.stderr.splitlines()
    assert limit in line
