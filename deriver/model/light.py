"""The light form of a record: its attributes without its class.

Importing attrs would double the time of a hook, so the code that finds and frames lessons works on
either form. To the type checker both are the record, so a misspelt field is still caught.
"""

from __future__ import annotations

from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from hardwon.deriver.model.record import Record, Result

    Shape = TypeVar("Shape", bound=Record)

REPOSITORY, PERSONAL = "repository", "personal"
"""The two values of a record's `store` that are no subscription's name."""


def light(values: dict[str, Any]) -> Result:
    """A ranking adds what makes it a `Result`."""
    return SimpleNamespace(**values)  # type: ignore[return-value]


def altered(record: Shape, **changes: Any) -> Shape:
    """A copy, in the same form."""
    if isinstance(record, SimpleNamespace):
        return type(record)(**vars(record) | changes)
    from attrs import evolve

    return evolve(record, **changes)


def in_full(record: Record, shape: type[Shape]) -> Shape:
    """For an answer that is served, and so leaves out a check that nobody adopted."""
    return shape(**vars(altered(record, proposed_check=None)))
