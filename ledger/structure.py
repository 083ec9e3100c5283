"""Typed records to and from JSON values. What came off a disk may hold anything."""

import math
import re
from collections.abc import Callable
from datetime import date
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import attrs
import cattrs
from cattrs.errors import StructureHandlerNotFoundError
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn_from_attrs, override
from cattrs.v import format_exception

Shape = TypeVar("Shape")

_SURROGATE = re.compile("[\ud800-\udfff]")
_SCALARS = frozenset((str, int, float, bool, type(None)))


def structure(value: object, shape: type[Shape]) -> Shape:
    """Build a `shape`, ignoring unknown keys. Raises ValueError, naming the keys at fault."""
    try:
        return _converter.structure(value, shape)
    except (StructureHandlerNotFoundError, NameError) as error:
        raise ValueError(f"a field's type is not supported: {error}") from None
    except (cattrs.BaseValidationError, TypeError, KeyError, AttributeError) as error:
        faults = cattrs.transform_error(error, format_exception=_fault)
        message = "; ".join(faults[:3]).replace("$.class_", "$.class").replace(" @ $.", ": ")
        raise ValueError(message) from None


def plain(value: Any) -> Any:
    """Return `value` as JSON values, with every field. `class_` is written `class`."""
    return _full.unstructure(value)


def sparse(value: Any) -> Any:
    """Return `value` as it is stored: without the fields that have their default."""
    return _stored.unstructure(value)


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


def _is_choice_of_scalars(shape: Any) -> bool:
    kinds = set(get_args(shape)) if get_origin(shape) in (Union, UnionType) else set()
    return kinds <= _SCALARS and len(kinds - {type(None)}) > 1


def _scalar(value: object, shape: Any) -> object:
    """Check a value against a union such as `int | str`, which cattrs has no rule for."""
    for kind in get_args(shape):
        if type(value) is kind or (kind is float and type(value) is int):
            return None if value is None else _converter.structure(value, kind)
    raise ValueError


def _renamed(shape: type[Any]) -> dict[str, Any]:
    names = (field.name for field in attrs.fields(shape))
    return {name: override(rename=name.rstrip("_")) for name in names if name.endswith("_")}


def _writer(*, omit_defaults: bool) -> cattrs.Converter:
    """Values go by their own class, not by their field's, so that a wrong one is not coerced."""
    writer = cattrs.Converter()

    def record_hook(shape: type[Any]) -> Callable[[Any], dict[str, Any]]:
        keys = {field.name: field.name.rstrip("_") for field in attrs.fields(shape)}
        overrides: dict[str, Any] = {
            name: override(rename=key, unstruct_hook=convert, omit=False)
            for name, key in keys.items()
        }
        hook = make_dict_unstructure_fn_from_attrs(
            list(attrs.fields(shape)), shape, writer, {}, omit_defaults, **overrides
        )

        def in_field_order(value: Any) -> dict[str, Any]:
            found = hook(value)  # in which the fields with a default come last
            return {key: found[key] for key in keys.values() if key in found}

        return in_field_order if omit_defaults else hook

    def convert(value: Any) -> Any:
        return value if type(value) in _SCALARS else writer.unstructure(value)

    writer.register_unstructure_hook_factory(attrs.has, record_hook)
    writer.register_unstructure_hook(date, lambda day: day.isoformat())
    for kind in (list, tuple):
        writer.register_unstructure_hook(kind, lambda items: list(map(convert, items)))
    for unordered in (set, frozenset):
        writer.register_unstructure_hook(unordered, lambda v: sorted(map(convert, v), key=repr))
    return writer


_full, _stored = _writer(omit_defaults=False), _writer(omit_defaults=True)
_converter = cattrs.Converter()
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook(str | bool | tuple[str, ...], _field_value)
_converter.register_structure_hook(date, lambda text, shape: shape.fromisoformat(text))
_converter.register_structure_hook(bool, _flag)
_converter.register_structure_hook(int, _number)
_converter.register_structure_hook(float, _number)
_converter.register_structure_hook_func(lambda shape: shape == tuple[str, ...], _texts)
_converter.register_structure_hook_func(_is_choice_of_scalars, _scalar)
_converter.register_structure_hook_factory(
    attrs.has, lambda shape: make_dict_structure_fn(shape, _converter, **_renamed(shape))
)
