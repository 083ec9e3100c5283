"""Keeping users' text as text."""

import re

# Controls, line separators, and the marks that reorder or hide text. The ranges are spelled out
# because record files must not depend on a Python release's Unicode tables.
_ACTIVE = (
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff"
    "\U000e0000-\U000e007f]"
)


def canonical(text: str) -> str:
    """Return `text` in NFC."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


def inert(text: str) -> str:
    """Return `text` with whatever a terminal would obey written as an escape. Line breaks stay."""
    if text.isprintable():
        return text
    return re.sub(_ACTIVE, lambda found: _escape(ord(found[0])), text)


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def shorten(text: str, limit: int) -> str:
    """Return `text` in at most `limit` characters, cut between words where it can be."""
    if len(text) <= limit:
        return text
    kept = text[: max(limit - 1, 0)]
    whole_words = kept.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit * 0.7 else kept).rstrip() + "…"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def stray_character(text: str, error: Exception) -> str:
    """Name the code fence or look-alike character on which a JSON or TOML parser failed, if any.

    Editors and chat windows put in no-break spaces and curly quotes, which pass for plain ones.
    """
    from unicodedata import category, name

    if "\0" in text:  # as every other byte of UTF-16 is
        return "it is not saved as UTF-8"
    places = re.findall(r"line (\d+),? column (\d+)", str(error))
    number, column = map(int, places[-1]) if places else (text.count("\n") + 1, 0)
    line = text.split("\n", number)[number - 1] if text else ""
    if line.lstrip().startswith("```"):
        return f"delete the Markdown code fence at line {number}"
    if "\r" in line.rstrip():
        return "its lines end in CR alone, so save it with LF"
    if line[column - 1 : column].isascii() and line.count('"') % 2:
        column = line.rfind("”") + 1  # which leaves a string open, so the parser fails further on
    found = line[column - 1 : column]
    if found.isascii() or category(found).startswith(("L", "N")):
        return ""
    where = f"line {number}, column {column}" if "\n" in text else f"column {column}"
    return (
        f"retype or delete the {name(found, 'character').lower()} (U+{ord(found):04X}) at {where}"
    )


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
