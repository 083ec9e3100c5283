"""The `hardwon` command."""

import gc
import sys


def main() -> None:
    # Records hold no cycles, and looking for them makes a large store's cost grow faster than it.
    gc.set_threshold(1_000_000)
    from hardwon.cli.app import run

    sys.exit(run(sys.argv[1:]))
