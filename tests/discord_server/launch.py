"""`python -m tests.discord_server.launch PORT ARGUMENTS…` is `evergreen ARGUMENTS…`, aimed at loopback."""

import sys

from builder.cli import main
from tests.discord_server.server import aim_at

if __name__ == "__main__":
    aim_at(int(sys.argv.pop(1)))
    main()
