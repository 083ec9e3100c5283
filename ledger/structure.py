"""Typed records from plain JSON values that came off a disk, so may hold anything."""

import math
import re
from collections.abc import Callable
from typing import Any, TypeVar

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, override
from cattrs.v import format_exception

from hardwon.ledger.events import EVENTS, Event, Note
from hardwon.ledger.input.subjects import is_outside
from hardwon.ledger.log import EpisodeLog

Shape = TypeVar("Shape")

_SURROGATE = re.compile("[\ud800-\udfff]")
_EVENTS = {event.name: event for event in EVENTS}


def structure(value: object, shape: type[Shape]) -> Shape:
    """Build a `shape`, ignoring unknown keys. Raises ValueError, naming the keys at fault."""
    try:
        return _converter.structure(value, shape)
    except (cattrs.BaseValidationError, TypeError, KeyError, AttributeError) as error:
        faults = cattrs.transform_error(error, format_exception=_fault)
        message = "; ".join(faults[:3]).replace("$.class_", "$.class").replace(" @ $.", ": ")
        raise ValueError(message) from None


def read_events(log: EpisodeLog) -> list[Event]:
    """An episode's events, passing over those that this release does not know."""
    events = []
    for number, line in log.numbered_lines():
        if shape := _EVENTS.get(line["event"]):
            try:
                event = structure(line, shape)
                # git would refuse such a path, and the episode could then never end.
                if isinstance(event, Note) and is_outside(event.subject):
                    raise ValueError("its subject is outside the repository")
                events.append(event)
            except ValueError as error:
                log.report_damage(number, str(error))
    return events


def _fault(error: BaseException, shape: type | None) -> str:
    return "missing key" if isinstance(error, KeyError) else format_exception(error, shape)


# By default cattrs coerces: a list would pass for text, and text for a list of letters.
def _text(value: object, _: object = None) -> str:
    if not isinstance(value, str) or (not value.isascii() and _SURROGATE.search(value)):
        raise ValueError
    return value


def _texts(value: object, _: object) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise ValueError
    return tuple(map(_text, value))


def _field_value(value: object, _: object) -> str | bool | tuple[str, ...]:
    if isinstance(value, bool):
        return value
    return _texts(value, _) if isinstance(value, list) else _text(value)


def _flag(value: object, _: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError
    return value


def _number(value: object, shape: type[Any]) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | shape) or not math.isfinite(value):
        raise ValueError
    return value


def _record_hook(shape: type[Any]) -> Callable[..., Any]:
    renamed: dict[str, Any] = {
        field.name: override(rename=field.name.rstrip("_"))
        for field in attrs.fields(shape)
        if field.name.endswith("_")
    }
    return make_dict_structure_fn(shape, _converter, **renamed)


_converter = cattrs.Converter()
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook(str | bool | tuple[str, ...], _field_value)
_converter.register_structure_hook(bool, _flag)
_converter.register_structure_hook(int, _number)
_converter.register_structure_hook(float, _number)
_converter.register_structure_hook_func(lambda shape: shape == tuple[str, ...], _texts)
_converter.register_structure_hook_factory(attrs.has, _record_hook)
