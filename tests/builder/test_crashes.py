"""Any run can be killed and resumed. EVERGREEN_KILLS=200 makes this the long version."""

import os
import random
import shutil
import signal
import subprocess
from itertools import count

import pytest

from builder.commands.build import build
from builder.commands.check import check
from builder.commands.dream import dream
from builder.commands.forget import forget
from tests.command import COMMAND, EXAMPLE, PROJECT, facts_in
from tests.crashing import disturb, undisturbed_steps
from tests.notes import visible_files

EXPORTS = [*EXAMPLE.glob("*times-aiko*"), *EXAMPLE.glob("*times-ben*")]
SETTINGS = 'language = "en"\ntimezone = "UTC"\n[search]\nlog_vectors = false\n'
BEN = "640928238796903500"  # by id, since a forgotten member has no name
KILLS = int(os.environ.get("EVERGREEN_KILLS", "0"))

JOBS = {
    "build": (["build", *EXPORTS], lambda root: build(EXPORTS, vault=root), 0.6),
    "dream": (["dream"], lambda root: dream(vault=root), 0.2),
    "forget": (
        ["forget", "--member", BEN, "--yes"],
        lambda root: forget(vault=root, member=BEN, yes=True),
        0.2,
    ),
}


@pytest.fixture
def start(tmp_path, request):
    """The vault as the job finds it."""
    root = tmp_path / "start"
    root.mkdir()
    (root / "evergreen.toml").write_text(SETTINGS)
    if request.param != "build":
        build(EXPORTS, vault=root)
    if request.param == "dream":
        build(EXAMPLE.glob("*times-chloe*"), vault=root)
    return root


@pytest.mark.parametrize(("start", "job"), [(job, job) for job in JOBS], indirect=["start"])
def test_a_rerun_after_kills_and_a_full_disk_ends_like_an_undisturbed_run(tmp_path, start, job):
    arguments, rerun, share = JOBS[job]
    reference = shutil.copytree(start, tmp_path / "reference")
    steps = undisturbed_steps([*arguments, "--vault", reference])
    assert facts_in(reference)
    kills = 0
    for seed in count():
        root, rng = shutil.copytree(start, tmp_path / str(seed)), random.Random(seed)
        kills += disturb([*arguments, "--vault", root], steps, rng, ["kill"] * (4 if KILLS else 2))
        if seed % 4 == 0:
            disturb([*arguments, "--vault", root], steps // 4, rng, ["full"])
        rerun(root)
        assert facts_in(root) == facts_in(reference), f"seed {seed}"
        assert visible_files(root).keys() == visible_files(reference).keys(), f"seed {seed}"
        assert check(vault=root).is_clean, f"seed {seed}"
        if kills >= max(KILLS * share, 1):
            print(f"{job}: {kills} kills in {seed + 1} vaults")
            return


def test_ctrl_c_says_how_to_resume(tmp_path):
    command = [*COMMAND, "build", str(EXAMPLE), "--vault", str(tmp_path)]
    with subprocess.Popen(command, cwd=PROJECT, stderr=subprocess.PIPE, encoding="utf-8") as process:
        next(line for line in process.stderr if line.startswith("Curating"))
        process.send_signal(signal.SIGINT)
        assert "run the same command again" in process.stderr.read()
    assert process.returncode == 130
