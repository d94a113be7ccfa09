"""Runs the Claude curator with no endpoint: its requests go to files, for any model to answer.

    python -m benchmarks.claude_relay FOLDER EXPORT... [--channel NAME] [--since DAY] [--workers N]

Each request is written to FOLDER/NNN.request.md, and waits for FOLDER/NNN.reply.json: a JSON list of content
blocks, such as [{"type": "tool_use", "name": "write", "input": {...}}]. FOLDER/DONE marks the end. The vault
is FOLDER/vault, and FOLDER/run.json holds what `benchmarks.claude_cost` reads.
"""

import argparse
import itertools
import json
import shutil
import time
from datetime import date
from pathlib import Path

from builder.commands.build import build
from tests.messages_server import MessagesServer, blocks_of

PATIENCE = 3600  # seconds


def readable(request: dict) -> str:
    parts = ["======== SYSTEM", request["system"][0]["text"], "======== TOOLS"]
    parts += [json.dumps(tool, ensure_ascii=False) for tool in request.get("tools", [])]
    for message in request["messages"]:
        parts.append(f"======== {message['role'].upper()}")
        for block in blocks_of(message):
            if block["type"] == "tool_use":
                parts.append(f"[tool_use {block['name']}] {json.dumps(block['input'], ensure_ascii=False)}")
            elif block["type"] == "tool_result":
                parts.append(f"[tool_result]\n{block['content']}")
            else:
                parts.append(block["text"])
    return "\n\n".join(parts) + "\n"


class Relay:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.exchanges: list[dict] = []
        self._numbers = itertools.count(1)

    def __call__(self, request: dict) -> list[dict]:
        stem = self.folder / f"{next(self._numbers):03}"
        stem.with_suffix(".request.md").write_text(readable(request), encoding="utf-8")
        while True:
            try:
                reply = json.loads(stem.with_suffix(".reply.json").read_text(encoding="utf-8"))
            except (FileNotFoundError, json.JSONDecodeError):  # not there yet, or half written
                time.sleep(0.5)
            else:
                self.exchanges.append({"request": request, "reply": reply})
                return reply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("exports", type=Path, nargs="+")
    parser.add_argument("--channel", action="append", default=[])
    parser.add_argument("--since", type=date.fromisoformat)
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--timezone", default="Asia/Tokyo")
    options = parser.parse_args()

    vault, relay = options.folder / "vault", Relay(options.folder)
    shutil.rmtree(vault, ignore_errors=True)  # replies that are already there are used again
    vault.mkdir(parents=True)
    with MessagesServer(relay, thinks=False) as server:
        (vault / "evergreen.toml").write_text(
            f'timezone = "{options.timezone}"\n[claude]\nbase_url = "{server.url}"\n'
            f"timeout = {PATIENCE}\nworkers = {options.workers}\n"
        )
        chosen = {"channel": options.channel, "since": options.since}
        report = build(options.exports, vault=vault, curator="claude", yes=True, **chosen).update
    run = {**vars(options), "exchanges": relay.exchanges, "usages": server.usages}
    (options.folder / "run.json").write_text(
        json.dumps(run, ensure_ascii=False, default=str), encoding="utf-8"
    )
    (options.folder / "DONE").write_text(f"{report}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
