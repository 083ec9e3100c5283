"""JSON Lines as people and scripts hand them in."""

import json
from collections.abc import Iterator
from typing import IO, Any

from hardwon.ledger.input import bar
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import stray_character

LINE_BYTES = 1024 * 1024
_HINT = "give UTF-8 text with one JSON object on each line, and nothing else"
_SHAPE_HINT = f"{_HINT}; jq -c . puts an object on one line, and jq -c '.[]' unwraps an array"


def numbered_lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yield the lines that are not blank. An endless line is refused before it fills memory."""
    for number, raw in enumerate(iter(lambda: stream.readline(LINE_BYTES + 1), b""), 1):
        if len(raw) > LINE_BYTES:
            raise InputError(f"line {number} is over the limit of {LINE_BYTES:,} bytes", _HINT)
        if raw.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, raw


def parse_object(raw: bytes) -> dict[str, Any]:
    """Return one line's object, its keys in lower case and with `_` for `-`."""
    try:
        value = json.loads(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("the text is not UTF-8", _HINT) from None
    except json.JSONDecodeError as error:
        raise InputError(f"not JSON: {why_not_json(error)}", _SHAPE_HINT) from None
    except (ValueError, RecursionError):
        raise InputError("the JSON is nested too deeply, or has too long a number", _HINT) from None
    if not isinstance(value, dict):
        raise InputError("not a JSON object", _SHAPE_HINT)
    fields = {key.strip().lower().replace("-", "_"): item for key, item in value.items()}
    # Screened as typed: an error may quote a key, and in lower case a secret goes unnoticed.
    bar.require_clean({"a key": [key for key in value if key not in fields]})
    if len(fields) < len(value):
        raise InputError("one key is given in two spellings", "keep one of them")
    return fields


def why_not_json(error: json.JSONDecodeError) -> str:
    """Return what is wrong with one line, in words that never quote it."""
    line = error.doc.strip()
    causes = {
        "it is a Markdown code fence, so delete it": line.startswith(("```", "~~~")),
        "it is a comment, so delete it": line.startswith(("#", "//", "/*")),
        "its lines end in CR alone, so save it with LF": "\r" in line,
        "it opens an array, so put one record on each line instead": line == "[",
        "it ends in a comma": line.endswith(("},", ",}")),
    }
    known = next((cause for cause, applies in causes.items() if applies), "")
    stray = stray_character(error.doc.rstrip("\r\n"), error)
    return known or stray or f"{error.msg}, column {error.colno}"
