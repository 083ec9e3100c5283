"""The `hardwon` command."""

import sys


def main() -> None:
    from hardwon.cli.app import run

    sys.exit(run(sys.argv[1:]))
