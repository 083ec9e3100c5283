"""Reading a log's lines as events, and checking a program's own events before they are written."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs

from hardwon.ledger import event_names
from hardwon.ledger.event_names import ENVELOPE
from hardwon.ledger.events import EVENTS, Event, Note, UnknownEvent
from hardwon.ledger.input import bar
from hardwon.ledger.input.json_lines import LINE_BYTES
from hardwon.ledger.input.private import has_private
from hardwon.ledger.input.subjects import is_outside
from hardwon.ledger.log import EpisodeLog, Line
from hardwon.ledger.structure import plain, structure
from hardwon.ledger.system import clock
from hardwon.ledger.system.errors import InputError

Classes = Mapping[str, type[Event]]

_CLASS_HINT = 'subclass Event under @attrs.frozen(kw_only=True), and set name = "deploy.finished"'
_VALUE_HINT = "give each field a value of its type: text, numbers, attrs classes, tuples and dicts"


def read_events(log: EpisodeLog) -> list[Event]:
    """Return the events of a log that the deriver works from."""
    events = events_in(log, {shape.name: shape for shape in EVENTS})
    return [event for event in events if not isinstance(event, UnknownEvent)]


def events_in(log: EpisodeLog, classes: Classes) -> Iterator[Event]:
    """Yield every event. One that has no class, or does not fit its class, is an UnknownEvent."""
    for number, line in log.numbered_lines():
        try:
            event = structure(line, classes[line["event"]]) if line["event"] in classes else None
            # git would refuse such a path, and the episode could then never end.
            if isinstance(event, Note) and is_outside(event.subject):
                raise ValueError("its subject is outside the repository")
        except ValueError as error:
            log.report_damage(number, str(error))
            event = None
        if event is None:
            fields = {key: value for key, value in line.items() if key not in ENVELOPE}
            event = UnknownEvent(
                name=line["event"], fields=fields, episode=log.episode, at=line["at"]
            )
        yield event


def classes_by_name(own: Iterable[type[Event]]) -> Classes:
    """Return the built-in classes together with a program's own. Raises InputError."""
    from hardwon.ledger.hook_events import HOOK_EVENTS

    classes = {shape.name: shape for shape in (*EVENTS, *HOOK_EVENTS)}
    for shape in own:
        if shape not in classes.values():
            _check_class(shape)
            if (first := classes.setdefault(shape.name, shape)) is not shape:
                raise InputError(
                    f"{first.__name__} and {shape.__name__} are both named {shape.name}",
                    "give each class a name of its own",
                )
    return classes


def _check_class(shape: Any) -> None:
    if not (isinstance(shape, type) and issubclass(shape, Event)):
        given = shape.__name__ if isinstance(shape, type) else f"a {type(shape).__name__} object"
        raise InputError(f"{given} is not a subclass of Event", _CLASS_HINT)
    title, name = shape.__name__, getattr(shape, "name", None)
    if "__attrs_attrs__" not in vars(shape):
        raise InputError(f"{title} is not an attrs class", _CLASS_HINT)
    own = [field for field in attrs.fields(shape) if field not in attrs.fields(Event)]
    keys = [field.name.rstrip("_") for field in own]
    if taken := [key for key in keys if key in (*ENVELOPE, "name")]:
        raise InputError(
            f"{title} has a field called {taken[0]}, which the ledger uses itself",
            "rename the field; the event's own name is set with no annotation",
        )
    if not isinstance(name, str) or not re.fullmatch(r"[\w.:/-]{1,100}", name):
        raise InputError(f"{title} needs a name of letters, digits and . : / _ -", _CLASS_HINT)
    # Hooks find built-in events by how their names start.
    if name.startswith(event_names.ALL):
        raise InputError(
            f"{title} cannot be named {name}, which is or starts with a built-in event's name",
            "choose a name of your own, such as deploy.finished",
        )


def checked_line(event: Event) -> Line:
    """Return the line for a program's own event, if it is safe to keep and will read back whole."""
    shape = type(event)
    if shape.__module__.startswith("hardwon."):
        raise InputError(
            f"{shape.__name__} is not an event of your own",
            "append a subclass of Event; to record a note, use an episode of Knowledge",
        )
    _check_class(shape)
    try:
        text = json.dumps(plain(event), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{shape.__name__} cannot be stored: {error}", _VALUE_HINT) from None
    if len(text) > LINE_BYTES:
        raise InputError(
            f"an event is limited to {LINE_BYTES:,} bytes", "store the data in a file, and name it"
        )
    fields: Line = json.loads(text)
    # Screened before the types are checked, since that error may quote a key.
    texts = {key: list(_texts(key, value)) for key, value in fields.items()}
    bar.require_clean(texts | {"the name": [shape.name]}, ["credential"])
    if any(has_private(each) for found in texts.values() for each in found):
        raise InputError("an event cannot have a private part", "leave the <private> text out")
    try:
        if plain(structure(fields, shape)) != plain(event):
            raise ValueError("a value is not of its field's type")
        at = clock.stamp(clock.parse(fields["at"]) if event.at else None)
    except ValueError as error:
        raise InputError(f"{shape.__name__} cannot be stored: {error}", _VALUE_HINT) from None
    own = {key: value for key, value in fields.items() if key not in ENVELOPE}
    return {"event": shape.name, "at": at, **own}


def _texts(key: str, value: object) -> Iterator[str]:
    """Yield each text alone and with its neighbours: `password` and its value are a secret."""
    if isinstance(value, str):
        yield from (value, f"{key}: {value}")
    elif isinstance(value, dict):
        for inner, item in value.items():
            yield from (inner, *_texts(inner, item))
    elif isinstance(value, list):
        yield " ".join(item for item in value if isinstance(item, str))
        for item in value:
            yield from _texts(key, item)
