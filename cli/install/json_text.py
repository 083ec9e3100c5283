"""Editing JSON as text, so that every byte but those added or taken out stays as it was saved."""

import json
import re
from typing import Any, NamedTuple

from hardwon.cli.install.draft import Draft
from hardwon.ledger.system.text import stray_character

Place = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")


class _Member(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


class JsonText:
    """`preamble` is what a file of this kind holds when it says nothing."""

    def __init__(self, draft: Draft, preamble: dict[str, Any] | None = None) -> None:
        self._draft = draft
        self._preamble = preamble or {}

    def get(self, place: Place, kind: type) -> Any:
        """Return the object or list at `place`, or an empty one if there is none."""
        value = self._parsed()
        for depth, key in enumerate(place):
            self._expect(value, dict, place[:depth])
            if key not in value:
                return kind()
            value = value[key]
        self._expect(value, kind, place)
        return value

    def add(self, place: Place, value: Any) -> None:
        """Add a member, and any parents that it lacks. A number in `place` means a list's end."""
        if self._says_nothing():
            self._draft.begin(json.dumps(self._preamble, indent=2) + "\n")
        parent, depth = self._parsed(), 0
        while isinstance(parent, dict) and place[depth] in parent:
            parent, depth = parent[place[depth]], depth + 1
        for key in reversed(place[depth + 1 :]):
            value = [value] if isinstance(key, int) else {key: value}
        self._append(place[:depth], place[depth], value)

    def drop(self, place: Place) -> None:
        """Take a member out, and the parents that `add` made for it."""
        parent = place[:-1]
        holder = self._find(parent)
        members = self._members(holder.value)
        at = max(at for at, member in enumerate(members) if member.key == place[-1])
        if at:
            self._splice(members[at - 1].end, members[at].end, "")
        elif len(members) > 1:
            self._splice(members[0].start, members[1].start, "")
        elif parent and _name(parent) not in self._draft.found_empty:
            self.drop(parent)
            return
        else:
            empty = self._draft.found_empty.pop(_name(parent)) if parent else "{}"
            self._splice(holder.value, holder.end, empty)
        if self._says_nothing():
            self._draft.end()

    def _says_nothing(self) -> bool:
        return self._parsed() in ({}, self._preamble)

    def _parsed(self) -> Any:
        try:
            return json.loads(self._draft.text) if self._draft.text.strip() else {}
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            if error.doc.startswith(("//", "/*"), error.pos):
                hint = "take the comments out, run this again, and put them back"
                raise self._draft.unusable(f"has a comment at {where}", hint) from None
            why = stray_character(error.doc, error) or f"{error.msg}, at {where}"
            raise self._draft.unusable(f"is not valid JSON: {why}") from None
        except (ValueError, RecursionError) as error:
            raise self._draft.unusable(f"is not valid JSON: {error}") from None

    def _expect(self, value: Any, kind: type, place: Place) -> None:
        if not isinstance(value, kind):
            wanted = "an object" if kind is dict else "a list"
            raise self._draft.unusable(f"should have {wanted} at {_name(place) or 'its top'}")

    def _append(self, place: Place, key: str | int, value: Any) -> None:
        text, holder = self._draft.text, self._find(place)
        members = self._members(holder.value)
        label = "" if isinstance(key, int) else f"{json.dumps(key)}: "
        step = self._step()
        if members:
            indent = self._indent_at(members[-1].start)
            if step is None or "\n" not in text[holder.value : members[-1].start]:
                added = f", {label}{json.dumps(value)}"
            else:
                added = "," + self._lines(f"\n{label}{_laid_out(value, step)}", indent)
            self._splice(members[-1].end, members[-1].end, added)
            return
        if place:
            self._draft.found_empty[_name(place)] = text[holder.value : holder.end]
        filled = _laid_out({key: value} if label else [value], step)
        self._splice(holder.value, holder.end, self._lines(filled, self._indent_at(holder.value)))

    def _step(self) -> str | None:
        """Return one level of the file's indentation, or None if it is all on a line."""
        members = self._members(self._find(()).value)
        if not members:
            return "  "
        return self._indent_at(members[0].start) if "\n" in self._draft.text.strip() else None

    def _indent_at(self, position: int) -> str:
        text = self._draft.text
        return text[(line := text.rfind("\n", 0, position) + 1) : _past(_INDENT, text, line)]

    def _lines(self, text: str, indent: str) -> str:
        return text.replace("\n", self._draft.newline + indent)

    def _find(self, place: Place) -> _Member:
        start = _past(_BETWEEN, self._draft.text, 0)
        found = _Member("", start, start, len(self._draft.text.rstrip()))
        for key in place:  # of two members with one key, parsers take the last
            found = {member.key: member for member in self._members(found.value)}[key]
        return found

    def _members(self, opening: int) -> list[_Member]:
        text, end = self._draft.text, opening + 1
        members: list[_Member] = []
        while text[start := _past(_BETWEEN, text, end)] not in "]}":
            key, value = len(members), start
            if text[opening] == "{":
                key, end = _DECODER.raw_decode(text, start)
                value = _past(_BETWEEN, text, end)
            _, end = _DECODER.raw_decode(text, value)
            members.append(_Member(key, start, value, end))
        return members

    def _splice(self, start: int, end: int, new: str) -> None:
        self._draft.text = self._draft.text[:start] + new + self._draft.text[end:]


def _laid_out(value: Any, step: str | None) -> str:
    """Return indented JSON, but keep a list of one word on its line, as formatters do."""
    return re.sub(r'\[\n\s*("\w+")\n\s*\]', r"[\1]", json.dumps(value, indent=step))


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


def _name(place: Place) -> str:
    return ".".join(map(str, place))
