"""The light form of a record: its attributes without its class.

Importing attrs would double the time of a hook, so the code that finds and frames lessons works on
either form. To the type checker both are the record, so a misspelt field is still caught.
"""

from __future__ import annotations

from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Shape = TypeVar("Shape")

REPOSITORY, PERSONAL = "repository", "personal"
"""The two values of a record's `store` that are no subscription's name."""


def light(values: dict[str, Any]) -> Any:
    """Make the light form from a record's fields. The caller annotates it as a record."""
    return SimpleNamespace(**values)


def altered(record: Shape, **changes: Any) -> Shape:
    """Copy a record with some changes, in the same form."""
    if isinstance(record, SimpleNamespace):
        return type(record)(**vars(record) | changes)
    from attrs import evolve

    return evolve(record, **changes)  # type: ignore[misc]


def in_full(record: object, shape: type[Shape]) -> Shape:
    """Make the attrs form of a record that is served. A check that nobody adopted is left out."""
    return shape(**vars(altered(record, proposed_check=None)))
