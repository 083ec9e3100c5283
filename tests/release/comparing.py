"""What an answer of today has lost against a release's. Gaining is always allowed."""

_TYPES = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "text",
    list: "list",
    dict: "object",
}


def lost_keys(old, new):
    """The keys at any depth that are gone, or whose value has another type."""
    lost = set(_keys(old)) - set(_keys(new))
    return sorted(key for key in lost if ".contents[]" not in key)  # new verdicts add none


def _keys(value, path=""):
    yield path
    if value is not None:
        yield f"{path}: {_TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, f"{path}[]")


def changed_values(old, new, path=""):
    """Where `new` does not say what `old` says."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key in new:
                yield from changed_values(old[key], new[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for at, pair in enumerate(zip(old, new, strict=True)):
            yield from changed_values(*pair, f"{path}[{at}]")
    elif old != new:
        yield f"{path} was {old!r}, and is {new!r}"


def broken_calls(old, new, path):
    """For two tables of parameters: how a call that worked could now fail."""
    yield from changed_values(old, new, path)
    for name in new.keys() - old.keys():
        if not new[name].get("optional"):
            yield f"{path}.{name} is new, and required"
