"""Checking a caller's arguments against a method's annotations.

The annotations are read as text, since what they name is imported only when a method needs it.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from hardwon.ledger.system.errors import InputError


def _is_a(value: object, name: str) -> bool:
    return any(kind.__name__ == name for kind in type(value).__mro__)


def _is_text(value: object) -> bool:
    return isinstance(os.fspath(value) if isinstance(value, os.PathLike) else value, str)


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


# By how an annotation starts: what to ask for, and the test.
_KINDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "str | os.PathLike": ("a path", lambda value: _is_text(value) and "\0" not in str(value)),
    "str": ("text", _is_text),
    "bool": ("True or False", lambda value: value in (None, True, False)),
    "int | str": ("a number or text", lambda value: type(value) in (int, str)),
    "int": ("a whole number, 0 or more", lambda value: hasattr(value, "__index__") and value >= 0),
    "float": ("a number, 0 or more", lambda value: isinstance(value, int | float) and value >= 0),
    "Iterable[": ("a list or a binary stream", _is_collection),
    "Callable[": ("a function", callable),
    "Approver": ("a function", callable),
    "Reporter": ("a Reporter", lambda value: hasattr(value, "warn")),
    "Record": ("a Record", lambda value: _is_a(value, "Record")),
    "Selection": ("a Selection", lambda value: _is_a(value, "Selection")),
}
# These take more than their annotations say. A missing reason has an error of its own.
_WIDER = {"reason": "str | None", "label": "str | None", "budget": "float | None"}


def checked(name: str, annotation: object, value: Any) -> Any:
    """`value` as its method wants it: a path as text, and a lone item or a generator as a list.

    Raises InputError.
    """
    annotation = _WIDER.get(name, str(annotation))
    if value is None and annotation.endswith("| None"):
        return None
    if annotation.startswith("Sequence[str]"):
        return _texts(name, value)
    kind = next(filter(annotation.startswith, _KINDS), None)
    if kind is None:
        return value
    wanted, fits = _KINDS[kind]
    if not fits(value):
        # Only a number is quoted, since anything else may hold a secret.
        given = value if value is None or isinstance(value, int | float) else type(value).__name__
        raise InputError(f"{name} must be {wanted}, not {given}", "correct the call")
    if kind == "Selection":
        for field in value.__attrs_attrs__:
            checked(f"{name}.{field.name}", field.type, getattr(value, field.name))
    return os.fspath(value) if kind == "str" else value


def _texts(name: str, value: Any) -> list[str]:
    if value is None or value == "":
        return []
    items = list(value) if _is_collection(value) else [value]
    if not all(map(_is_text, items)):
        what = "paths" if name == "files" else "texts"
        raise InputError(f"{name} must be a list of {what}", "correct the call")
    return list(map(os.fspath, items))
