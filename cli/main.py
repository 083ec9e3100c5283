"""The `hardwon` command."""

import gc
import os
import sys

from hardwon.cli import INTERRUPTED


def main() -> None:
    # Records hold no cycles, and looking for them makes a large store's cost grow faster than it.
    gc.set_threshold(1_000_000)
    arguments = sys.argv[1:]
    # A hook runs at every tool call, so it is dispatched before Typer is imported.
    is_hook = arguments[:1] == ["hook"] and not _is_a_person_asking(arguments)
    try:
        if is_hook:
            from hardwon.cli.hooks import entry

            entry.run(arguments[1:])
            os._exit(0)  # the answer is flushed, and work that missed the deadline must stop here
        from hardwon.cli import app

        code = app.run(arguments)
    except KeyboardInterrupt:  # during the imports, which are most of a short run
        code = INTERRUPTED
    gc.freeze()  # or Python searches every object for cycles on its way out
    sys.exit(code)


def _is_a_person_asking(arguments: list[str]) -> bool:
    return "--help" in arguments or "-h" in arguments or bool(sys.stdin and sys.stdin.isatty())
