import json
import shutil

import pytest
from typer.testing import CliRunner

from builder.cli import app
from builder.commands.search import search
from tests.chat import say
from tests.notes import add_note, visible_files


@pytest.fixture
def run(vault):
    add_note(vault, "Donabe rice", "Rice from a donabe is sweeter when it has been soaked.")
    say(vault, "Ben", "\x1b[2JThe autoclave door is jammed again.", "2025-04-01T09:00")
    return lambda *arguments, **options: CliRunner().invoke(
        app, ["search", "--vault", str(vault.root), *arguments], **options
    )


def test_json_has_the_keys_that_scripts_rely_on(run):
    result = json.loads(run("donabe", "--json").stdout)
    assert result["reason"] is None
    assert [(hit["kind"], hit["path"], hit["message_ids"]) for hit in result["hits"]] == [
        ("note", "notes/Donabe rice.md", ["1001"]),
        ("message", "logs/log-2025-03-04.md", ["1001"]),
    ]
    assert all("sweeter" in hit["text"] and 0 < hit["score"] <= 1 for hit in result["hits"])


def test_people_see_who_said_it_and_no_terminal_escapes(run):
    assert "soaked. — Aiko, 2025-03-04" in run("donabe", "--in", "notes").stdout
    shown = run("autoclave", "--member", "Ben", "--since", "2025-04-01").stdout
    assert "> Ben: " in shown
    assert "\x1b" not in shown
    assert run("mortgage interest rates").stdout == "Nothing found: no notes or messages are about this.\n"


def test_each_line_of_stdin_gets_a_line_even_when_refused(run):
    result = run("-", "--in", "logs", "-k", "1", input=f"donabe\n\n{'x' * 4001}\r\nautoclave")
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [len(answer["hits"]) for answer in answers] == [1, 0, 0, 1]
    assert "4,000" in answers[2]["reason"]
    assert result.exit_code == 2


def test_a_copy_without_its_archive_is_searched_and_left_as_it_was(vault, run, tmp_path):
    copy = shutil.copytree(vault.root, tmp_path / "clone", ignore=shutil.ignore_patterns(".evergreen"))
    before = visible_files(copy)
    assert {hit.kind for hit in search("donabe", vault=copy).hits} == {"note", "message"}
    assert visible_files(copy) == before
    assert not (copy / ".evergreen").exists()
