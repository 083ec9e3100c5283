"""Hardwon's entries among the hooks of an agent's settings."""

import re
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from attrs import field, frozen

from hardwon.cli.install.draft import Draft
from hardwon.cli.install.json_text import JsonText, Place

# Anything more around the call is somebody's own work, such as `uv run hardwon hook …`.
_AS_WRITTEN = re.compile(r"hardwon hook \w+ \w+( 2>/dev/null)?( \|\| true)?")


@frozen
class Hooks:
    what: ClassVar[str] = "hooks"
    name: str
    agent: str
    events: dict[str, str] = field(eq=False)
    """Each event, with the tools that it is limited to."""
    handler: Callable[[str], dict[str, Any]]
    grouped: bool = True
    """Whether handlers stand in groups under a matcher. If not, the file states a version."""

    def add(self, draft: Draft) -> None:
        document = self._document(draft)
        for event in document.get(("hooks",), dict).keys() - self.events.keys():
            self._drop(document, event)
        for event in self.events:
            entry = self._entry(event)
            if entry in document.get(("hooks", event), list):
                continue
            self._drop(document, event)
            if not any(self._calls(document, event)):
                document.add(("hooks", event, -1), entry)

    def remove(self, draft: Draft) -> None:
        document = self._document(draft)
        for event in document.get(("hooks",), dict):
            self._drop(document, event)
            if any(self._calls(document, event)):
                draft.notes.append(f"{draft.name}: left the {event} hook, which was edited by hand")

    def are_in(self, draft: Draft) -> bool:
        return f"hardwon hook {self.agent} " in draft.text

    def _document(self, draft: Draft) -> JsonText:
        return JsonText(draft, None if self.grouped else {"version": 1})

    def _entry(self, event: str) -> dict[str, Any]:
        handler = self.handler(f"hardwon hook {self.agent} {event}")
        matcher = {"matcher": self.events[event]} if self.events[event] else {}
        return matcher | ({"hooks": [handler]} if self.grouped else handler)

    def _drop(self, document: JsonText, event: str) -> None:
        # Last first, so that the places still to come stay right.
        for place, command in reversed(list(self._calls(document, event))):
            if _AS_WRITTEN.fullmatch(command):
                document.drop(place)

    def _calls(self, document: JsonText, event: str) -> Iterator[tuple[Place, str]]:
        """The handlers of an event that call hardwon: what to drop, and the command."""
        entries = document.get(("hooks",), dict).get(event)
        for at, entry in enumerate(entries if isinstance(entries, list) else ()):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            handlers = group if isinstance(group, list) else [entry]
            for within, handler in enumerate(handlers):
                fields = handler if isinstance(handler, dict) else {}
                command = str(fields.get("command") or fields.get("bash"))
                if f"hardwon hook {self.agent} " in command:
                    place = ("hooks", event, at)
                    yield (*place, "hooks", within) if len(handlers) > 1 else place, command
