"""Hardwon's entries among the hooks of an agent's settings."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from attrs import frozen

from hardwon.cli.install.draft import Draft
from hardwon.cli.install.json_text import JsonText, Place
from hardwon.ledger.system.clients import Client

# Anything else around the call is somebody's own work, such as `uv run hardwon hook …`.
_ONCE_WRITTEN = re.compile(r"hardwon hook \w+ \w+( 2>/dev/null)?( \|\| true)?")


@frozen
class Hooks:
    what: ClassVar[str] = "hooks"
    name: str
    client: Client

    def add(self, draft: Draft) -> None:
        document = self._document(draft)
        for event in document.get(("hooks",), dict).keys() - self.client.events.keys():
            self._drop(document, event)
        for event in self.client.events:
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

    def _document(self, draft: Draft) -> JsonText:
        return JsonText(draft, None if self.client.grouped else {"version": 1})

    def _handler(self, event: str) -> dict[str, Any]:
        return self.client.handler(f"hardwon hook {self.client.name} {event}")

    def _entry(self, event: str) -> dict[str, Any]:
        handler = self._handler(event)
        matcher = {"matcher": tools} if (tools := self.client.events[event]) else {}
        return matcher | ({"hooks": [handler]} if self.client.grouped else handler)

    def _drop(self, document: JsonText, event: str) -> None:
        # Last first, so that the places still to come stay right.
        for place, command in reversed(list(self._calls(document, event))):
            if command in self._handler(event).values() or _ONCE_WRITTEN.fullmatch(command):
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
                if f"hardwon hook {self.client.name} " in command:
                    place = ("hooks", event, at)
                    yield (*place, "hooks", within) if len(handlers) > 1 else place, command
