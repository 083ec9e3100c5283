"""The `hardwon` command."""

import gc
import sys


def main() -> None:
    # Records hold no cycles, and looking for them makes a large store's cost grow faster than it.
    gc.set_threshold(1_000_000)
    arguments = sys.argv[1:]
    # A hook runs at every tool call, so it is dispatched before Typer is imported.
    if arguments[:1] == ["hook"] and not _is_a_person_asking(arguments):
        from hardwon.cli.hooks.entry import run as run_hook

        run_hook(arguments[1:])
        code = 0
    else:
        from hardwon.cli.app import run

        code = run(arguments)
    gc.freeze()  # or Python searches every object for cycles on its way out
    sys.exit(code)


def _is_a_person_asking(arguments: list[str]) -> bool:
    return "--help" in arguments or "-h" in arguments or bool(sys.stdin and sys.stdin.isatty())
