"""What every public method is wrapped in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import chain, repeat
from typing import Any, TypeVar

from hardwon.deriver.arguments import checked
from hardwon.ledger.system.errors import StorageError

Class = TypeVar("Class", bound=type)

# What these are given becomes an event, whose fields are checked with messages of their own.
_MAKE_EVENTS = ("observe", "decide", "answer", "session")


@contextmanager
def storage_errors() -> Iterator[None]:
    """Make every failure that leaves the library a HardwonError."""
    try:
        yield
    except OSError as error:
        raise StorageError.caused_by(error) from error


def guarded(cls: Class) -> Class:
    """Run each public method in `storage_errors`, once its arguments have been checked."""
    for name, member in vars(cls).items():
        if isinstance(member, classmethod):
            setattr(cls, name, classmethod(_guard(member.__func__)))
        elif callable(member) and not (name.startswith("_") or hasattr(member, "__wrapped__")):
            setattr(cls, name, _guard(member))
    return cls


def _guard(method: Callable[..., Any]) -> Callable[..., Any]:
    def check(name: str, value: object) -> object:
        if method.__name__ in _MAKE_EVENTS and name != "allow":
            return value
        return checked(name, method.__annotations__.get(name), value)

    @wraps(method)
    def wrapper(*given: object, **named: object) -> object:
        arguments = list(map(check, _positional_names(method), given))
        options = {name: check(name, value) for name, value in named.items()}
        with storage_errors():
            return method(*arguments, **options)

    return wrapper


def _positional_names(method: Callable[..., Any]) -> "chain[str]":
    """Without end: the name of `*refs`, or no name, stands for all that follow the others."""
    code = method.__code__
    has_rest = code.co_flags & 0x04  # inspect.CO_VARARGS, without the time to import it
    rest = code.co_varnames[code.co_argcount + code.co_kwonlyargcount] if has_rest else ""
    return chain(code.co_varnames[: code.co_argcount], repeat(rest))
