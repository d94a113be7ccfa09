"""Every release opens what format 1 stored. The fixture is never regenerated."""

import json
import shutil

import pytest

from builder.commands.build import build
from builder.commands.check import check
from builder.commands.search import search
from builder.commands.status import status
from tests.command import EXAMPLE, PROJECT, facts_in

FIXTURE = PROJECT / "tests" / "fixtures" / "format-1"


@pytest.fixture
def old_vault(tmp_path):
    return shutil.copytree(FIXTURE / "vault", tmp_path / "vault")


def test_it_opens_whole(old_vault):
    stored = json.loads((FIXTURE / "counts.json").read_text())
    assert {key: getattr(status(vault=old_vault), key) for key in stored} == stored
    assert check(vault=old_vault).is_clean
    assert "donabe" in search("donabe", vault=old_vault, scope="logs").hits[0].text.lower()


def test_its_progress_edits_and_tombstones_still_hold(old_vault):
    before = facts_in(old_vault)
    report = build(EXAMPLE.glob("*times-aiko [[]*"), vault=old_vault)
    assert (report.imported.added, report.update.curated) == (0, 0)
    assert report.imported.left_out["forgotten"] > 0
    assert facts_in(old_vault) == before
    assert any(text.startswith("In my own words:") for text, _, _ in before)
    assert not (old_vault / "notes" / "brms.md").exists()
