"""Records as plain JSON values. The way back, which needs the slower cattrs, is `structure`."""

from typing import Any

import attrs

_SCALARS = (str, int, float, type(None))
_SEQUENCES = (tuple, list)


def plain(value: Any) -> Any:
    """`value` with every field. `class_` is written `class`."""
    return _convert(value, keep_defaults=True)


def sparse(value: Any) -> Any:
    """`value` without the fields that have their default, as it is stored."""
    return _convert(value, keep_defaults=False)


def _convert(value: Any, keep_defaults: bool) -> Any:
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, _SEQUENCES):
        return [_convert(item, keep_defaults) for item in value]
    if isinstance(value, dict):
        return {key: _convert(item, keep_defaults) for key, item in value.items()}
    converted = {}
    for field in attrs.fields(type(value)):
        item = getattr(value, field.name)
        if keep_defaults or not (item == field.default or item == {}):
            converted[field.name.rstrip("_")] = _convert(item, keep_defaults)
    return converted
