"""Time and memory to parse, redact and store a large Discord export.

    python -m benchmarks.import_speed SCRATCH_FOLDER REAL_EXPORT... [--messages N]

The export is generated once into the scratch folder, with texts drawn from the real exports.
"""

import argparse
import json
import random
import resource
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from builder.owners import assign_owners
from builder.sources.exports import import_exports
from vault.folder import Vault
from vault.messages import Message

CHANNELS = 50
MEMBERS = 85
START = datetime(2021, 1, 1, tzinfo=UTC)
SPAN = timedelta(days=4 * 365)
DISCORD_EPOCH_MS = 1_420_070_400_000


def real_messages(exports: list[Path]) -> list[Message]:
    with TemporaryDirectory() as folder, Vault.create(folder) as vault:
        import_exports(vault, exports)
        return vault.archive.select("kind = 'speech'")


def record(sample: Message, at: datetime, member: int, channel: int) -> dict[str, object]:
    author = {"id": str(10**17 + member), "name": f"user{member}", "discriminator": "0000"}
    return {
        "id": str((int(at.timestamp() * 1000) - DISCORD_EPOCH_MS) << 22 | channel),
        "type": "Default",
        "timestamp": at.isoformat(timespec="milliseconds"),
        "timestampEdited": None,
        "callEndedTimestamp": None,
        "isPinned": False,
        "content": sample.text,
        "author": author
        | {"nickname": f"Member {member}", "color": None, "isBot": False, "roles": []}
        | {"avatarUrl": f"https://example.org/avatars/{author['id']}.png?size=512"},
        "attachments": [
            {"url": f"https://example.org/{name}", "fileName": name} for name in sample.attachments
        ],
        "embeds": [
            {"title": title, "url": "https://example.org", "fields": []} for title in sample.link_titles
        ],
        "stickers": [],
        "reactions": [],
        "mentions": [],
    }


def generate(folder: Path, samples: list[Message], count: int) -> None:
    folder.mkdir(parents=True)
    chance, each = random.Random(0), count // CHANNELS
    for channel in range(CHANNELS):
        records = [
            record(chance.choice(samples), START + SPAN * n / each, chance.randrange(MEMBERS), channel)
            for n in range(each)
        ]
        document = {
            "guild": {"id": "1", "name": "Benchmark"},
            "channel": {"id": str(1000 + channel), "type": "GuildTextChat", "name": f"channel-{channel}"},
            "exportedAt": (START + SPAN).isoformat(),
            "messages": records,
        }
        (folder / f"{channel}.json").write_text(json.dumps(document, indent=2, ensure_ascii=False), "utf-8")


def measure(label: str, vault: Vault, export: Path) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    report = import_exports(vault, [export])
    assign_owners(vault)
    print(
        f"{label}: {report.added:,} added, {report.known:,} known, {len(report.problems)} problems; "
        f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s CPU, "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("exports", type=Path, nargs="+")
    parser.add_argument("--messages", type=int, default=1_000_000)
    options = parser.parse_args()
    export = options.scratch / f"export-{options.messages}"
    if not export.exists():
        generate(export, real_messages(options.exports), options.messages)
    with TemporaryDirectory(dir=options.scratch) as folder, Vault.create(folder) as vault:
        measure("first import", vault, export)
        measure("nothing new", vault, export)


if __name__ == "__main__":
    main()
