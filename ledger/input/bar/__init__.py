"""The capture bar's text rules: what must not be written down, highest harm first."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from hardwon.ledger.input.bar.chatter import find_chatter
from hardwon.ledger.input.bar.credentials import find_credential
from hardwon.ledger.input.bar.personal import find_personal
from hardwon.ledger.system.errors import BAR_CLASSES, InputError, RefusedError

# class: (what finds it, the fields that it reads or None for all, what to do about it)
_RULES = {
    "credential": (
        find_credential,
        None,
        "say where the secret is kept (such as $API_KEY), not what it is; rotate it if it is real",
    ),
    "personal": (find_personal, None, "name the role, not the person, or add --allow personal"),
    "chatter": (
        find_chatter,
        ("statement", "question", "answer"),
        "word it for a reader who was not there, or add --allow chatter",
    ),
}

OVERRIDABLE = tuple(name for name in BAR_CLASSES if name != "credential")
EVERY_WRITE = ("credential", "personal")
TEXT_CLASSES = tuple(_RULES)


def parse_allowed(names: Iterable[str]) -> tuple[str, ...]:
    """Return the classes that a writer overrides."""
    allowed = sorted({name.strip().lower() for name in names})
    if "credential" in allowed:
        raise InputError("credential cannot be allowed", "take the secret out of the text")
    if not set(allowed) <= set(OVERRIDABLE):
        raise InputError(
            "--allow names no class of the bar", f"use one of: {', '.join(OVERRIDABLE)}"
        )
    return tuple(allowed)


def refusal(name: str, fields: Mapping[str, object]) -> RefusedError | None:
    """Return why one class refuses `fields`, if it does. No part of a value is in the answer."""
    find, only, hint = _RULES[name]
    for field, value in fields.items():
        if only is None or field in only:
            for text in _texts(value):
                if pattern := find(text):
                    return RefusedError(name, f"refused as {name}: {pattern} in {field}", hint)
    return None


def require_clean(
    fields: Mapping[str, object], classes: Iterable[str] = EVERY_WRITE, allow: Collection[str] = ()
) -> None:
    for name in classes:
        if name not in allow and (refused := refusal(name, fields)):
            raise refused


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        if value:
            yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
