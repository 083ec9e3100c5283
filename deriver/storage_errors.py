"""What every public method is wrapped in."""

from collections.abc import Callable
from functools import wraps
from itertools import chain, repeat
from typing import Any, TypeVar, cast

from hardwon.deriver.arguments import checked
from hardwon.ledger.system.errors import StorageError

Method = TypeVar("Method", bound=Callable[..., Any])


class storage_errors:  # noqa: N801
    """Make every failure that leaves the library a HardwonError.

    As a decorator it also checks the arguments, before the method can touch anything.
    """

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OSError):
            raise StorageError.caused_by(error) from error

    def __call__(self, method: Method) -> Method:
        def check(name: str, value: object) -> object:
            return checked(name, method.__annotations__.get(name), value)

        @wraps(method)
        def wrapper(*given: object, **named: object) -> object:
            arguments = list(map(check, _positional_names(method), given))
            options = {name: check(name, value) for name, value in named.items()}
            with self:
                return method(*arguments, **options)

        return cast("Method", wrapper)


def _positional_names(method: Callable[..., Any]) -> "chain[str]":
    """Without end: the name of `*refs`, or no name, stands for all that follow the others."""
    code = method.__code__
    has_rest = code.co_flags & 0x04  # inspect.CO_VARARGS, without the time to import it
    rest = code.co_varnames[code.co_argcount + code.co_kwonlyargcount] if has_rest else ""
    return chain(code.co_varnames[: code.co_argcount], repeat(rest))
