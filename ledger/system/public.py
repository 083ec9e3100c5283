"""The decorator for the library's public classes, by which every failure is a HardwonError."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from inspect import isfunction, signature
from typing import Any, TypeVar

from hardwon.ledger.system.errors import InputError, StorageError

Class = TypeVar("Class", bound=type)

# Types go by name, because most are imported only when a method needs them.
_TYPES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "str": ("text", lambda value: isinstance(value, str)),
    "bool": ("True or False", lambda value: value in (None, True, False)),
    "int": ("a whole number, 0 or more", lambda value: hasattr(value, "__index__") and value >= 0),
    "float": ("a number, 0 or more", lambda value: isinstance(value, int | float) and value >= 0),
    "Iterable": ("a list", lambda value: _is_collection(value)),
    "Callable": ("a function", callable),
    "Approver": ("a function", callable),
    "Reporter": ("a Reporter", lambda value: hasattr(value, "warn")),
    "Record": ("a Record", lambda value: hasattr(value, "statement")),
    "Selection": ("a Selection", lambda value: hasattr(value, "min_episodes")),
}


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError.caused_by(error) from error


def public(cls: Class) -> Class:
    """Make each public method raise InputError for a wrong argument, and never OSError.

    If the class has a method `_for_the_caller`, every answer passes through it.
    """
    for name, member in vars(cls).items():
        if isinstance(member, classmethod):
            setattr(cls, name, classmethod(_wrap(member.__func__, None)))
        elif isfunction(member) and not name.startswith("_"):
            setattr(cls, name, _wrap(member, getattr(cls, "_for_the_caller", None)))
    return cls


def _wrap(method: Callable[..., Any], finish: Callable[[Any, Any], Any] | None) -> Any:
    @wraps(method)
    def wrapper(self: object, *given: object, **named: object) -> object:
        call = signature(method).bind(self, *given, **named)
        for name, value in call.arguments.items():
            parameter = call.signature.parameters[name]
            is_rest = parameter.kind is parameter.VAR_POSITIONAL
            values = [
                _accept(name, parameter.annotation, v) for v in (value if is_rest else [value])
            ]
            call.arguments[name] = values if is_rest else values[0]
        with storage_errors():
            answer = method(*call.args, **call.kwargs)
            return finish(self, answer) if finish else answer

    return wrapper


def _accept(name: str, annotation: object, value: Any) -> Any:
    """Return `value` as the method wants it: a path as text, and a lone item as a list."""
    types = [each.partition("[")[0] for each in str(annotation).split(" | ")]
    if value is None and "None" in types:
        return None
    if "Sequence" in types:
        items = value if _is_collection(value) else [] if value in (None, "") else [value]
        items = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in items]
        if "[str]" in str(annotation) and not all(isinstance(item, str) for item in items):
            what = "paths" if name == "files" else "texts"
            raise InputError(f"{name} must be a list of {what}", "correct the call")
        return items
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    known = [_TYPES[each] for each in types if each in _TYPES]
    if known and not any(fits(value) for _, fits in known):
        # Only a number is quoted, since anything else may hold a secret.
        shown = value if value is None or isinstance(value, int | float) else type(value).__name__
        raise InputError(f"{name} must be {known[0][0]}, not {shown}", "correct the call")
    if "os.PathLike" in types and "\0" in value:
        raise InputError(f"{name} must be a path, which holds no NUL", "correct the call")
    for field in value.__attrs_attrs__ if "Selection" in types else ():
        _accept(f"{name}.{field.name}", field.type, getattr(value, field.name))
    return value


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
