"""Options and output that all commands share."""

import dataclasses
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from vault.inert import printable

VaultOption = Annotated[
    Path | None,
    typer.Option(
        "--vault", metavar="DIR", help="The vault. Default: EVERGREEN_VAULT, else the current folder."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value on stdout.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def print_json(result: Any) -> None:
    print(json.dumps(dataclasses.asdict(result), ensure_ascii=False, default=str), flush=True)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def ask_person(question: str) -> bool:
    """False when there is nobody to ask."""
    return sys.stdin.isatty() and typer.confirm(printable(question), err=True)
