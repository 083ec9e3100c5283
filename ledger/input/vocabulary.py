"""The closed sets of words that users choose from."""

from collections.abc import Collection

from hardwon.ledger.input import bar
from hardwon.ledger.system.errors import InputError

CLASS_OF_KIND = {
    **dict.fromkeys(("friction", "workaround", "defect", "drift", "repetition"), "lesson"),
    "decision": "convention",
    "fact": "fact",
}
KINDS = tuple(kind for kind, class_ in CLASS_OF_KIND.items() if class_ == "lesson")
"""Those that `observe` takes. The others come from `decide` and `answer`."""
CLASSES = tuple(dict.fromkeys(CLASS_OF_KIND.values()))
SEVERITIES = ("info", "warning", "error")
ORIGINS = ("person", "script", "agent")
POINTERS = ("file", "issue", "claim")
RECEIPTS = ("test", "commit", "doc", "user", "review")


def choice(name: str, value: str, choices: Collection[str]) -> str:
    """Return `value` as one of `choices`, in any letter case."""
    chosen = value.strip().lower()
    if chosen not in choices:
        bar.require_clean({name: value})
        raise InputError(f"unknown {name} {value[:60]!r}", f"use one of: {', '.join(choices)}")
    return chosen
