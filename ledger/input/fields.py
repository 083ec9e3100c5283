"""Checking and tidying what a user typed, field by field, before any of it is written."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

from hardwon.ledger.input import bar
from hardwon.ledger.input.private import without_private
from hardwon.ledger.input.references import parse_reference
from hardwon.ledger.input.subjects import parse_path, parse_subject
from hardwon.ledger.input.vocabulary import KINDS, SEVERITIES, choice
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.settings import Settings

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PLACEHOLDER = re.compile(r"""["'“”‘’]?(…|\.\.\.)["'“”‘’]?""")
_LONGEST_KEY = 100
_COMMANDS = ("verified_by", "proposed_check", "break")
_HINTS = {
    "kind": f"add --kind and one of: {', '.join(KINDS)}",
    "subject": "add --subject and a path, or a name such as topic:testing or command:make",
}


class FieldChecker:
    """One table of checks for every command that writes, so that a field has one meaning."""

    def __init__(
        self,
        repository: Repository,
        settings: Settings,
        warn: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._settings = settings
        self._warn = warn
        subject = cache(lambda text: parse_subject(text, repository))
        path = cache(lambda text: parse_path(text, repository))
        reference = cache(lambda text: parse_reference(text, repository))
        self._checks: dict[str, Callable[[str, Any], Any]] = {
            "kind": lambda name, value: choice(name, _text(name, value), KINDS),
            "severity": lambda name, value: choice(name, _text(name, value), SEVERITIES),
            "subject": lambda name, value: subject(_text(name, value)),
            "evidence": lambda name, value: self._list(name, value, reference),
            "applies_to": lambda name, value: self._list(name, value, path),
            "key": _key,
            "detail": self._paragraphs,
            "because": self._paragraphs,
            "reason": self._paragraphs,
        }

    def clean(
        self,
        typed: Mapping[str, object],
        *,
        required: Collection[str] = (),
        classes: Collection[str] = bar.EVERY_WRITE,
        allow: Collection[str] = (),
    ) -> dict[str, Any]:
        """Return the fields that were given, as they are stored.

        A field with no check of its own must be a single line.
        """
        given = {
            name: os.fspath(value) if isinstance(value, os.PathLike) else value
            for name, value in typed.items()
            if not _is_blank(value)
        }
        for name, value in given.items():
            self._refuse_oversize(name, value)
        public = {name: self._public(name, value) for name, value in given.items()}
        given = {name: value for name, value in public.items() if not _is_blank(value)}
        # Screened before anything else is said, since another error would quote the value.
        bar.require_clean(given, ["credential"])
        for name in required:
            if name in public.keys() - given.keys():
                raise InputError(f"all of the {name} is private", "leave some outside <private>")
            if name not in given:
                raise InputError(
                    f"the {name} is missing or empty", _HINTS.get(name, f"give a {name}")
                )
        cleaned = {
            name: self._checks.get(name, self.line)(name, value) for name, value in given.items()
        }
        tidied = {name: value for name, value in cleaned.items() if value != given[name]}
        bar.require_clean(tidied, ["credential"])
        # The rest judge what is stored: an absolute path may hold a user's e-mail address.
        bar.require_clean(cleaned, [name for name in classes if name != "credential"], allow)
        return cleaned

    def line(self, name: str, value: object) -> str:
        text = _text(name, value)
        if "\n" in text or "\r" in text:
            raise InputError(f"the {name} must be one line", "put the other lines in the detail")
        if len(text) > self._settings.statement_chars:
            raise InputError(
                f"the {name} is over the limit of {self._settings.statement_chars:,} characters",
                "shorten it, and put the rest in the detail",
            )
        return text

    def _public(self, name: str, value: Any) -> Any:
        if not isinstance(value, str):
            items = [(item, self._public(name, item)) for item in value]
            return [kept for item, kept in items if kept.strip() or kept == item]
        kept = without_private(value)
        if kept != value:
            if name in _COMMANDS:  # what is left of it would do something else
                raise InputError(
                    "a command cannot have a private part", "read that part from a variable"
                )
            self._warn(f"private text was left out of the {name.replace('_', '-')}")
        return kept

    def _paragraphs(self, name: str, value: object) -> str:
        text = _text(name, value).replace("\r\n", "\n")
        if len(text.encode()) > self._settings.detail_bytes:
            raise self._too_long(name)
        return text

    def _list(self, name: str, value: object, parse: Callable[[str], str]) -> tuple[str, ...]:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(dict.fromkeys(parse(_text(name, item)) for item in items))

    def _refuse_oversize(self, name: str, value: object) -> None:
        """Refuse what is far past a limit before any time is spent on screening it."""
        items = value if isinstance(value, list | tuple) else [value]
        if len(items) > self._settings.references:
            raise InputError(
                f"{name} has more than the limit of {self._settings.references} entries",
                "keep the ones that matter most",
            )
        if not all(isinstance(item, str) for item in items):
            raise InputError(f"the {name} must be text", "put the value in quotes")
        longest = 2 * max(self._settings.detail_bytes, self._settings.statement_chars)
        if any(len(str(item)) > longest for item in items):
            raise self._too_long(name)

    def _too_long(self, name: str) -> InputError:
        return InputError(
            f"the {name} is over the limit: {self._settings.statement_chars:,} characters for a "
            f"line, {self._settings.detail_bytes:,} bytes for a detail",
            "shorten it, and point to the whole with --evidence file:PATH",
        )


def _is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], (), [""], ("",))


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"the {name} must be one piece of text", "put the value in quotes")
    if _UNSTORABLE.search(value):
        raise InputError(f"the {name} holds a NUL or bytes that are not UTF-8", "pass UTF-8 text")
    if _PLACEHOLDER.fullmatch(value.strip()):
        field = name.replace("_", "-")
        wanted = "the command itself" if name in _COMMANDS else "your own words"
        raise InputError(f"the {field} is only a placeholder", f"replace the dots with {wanted}")
    return value.strip()


def _key(name: str, value: object) -> str:
    key = "-".join(_text(name, value).lower().split())
    if len(key) > _LONGEST_KEY or not re.fullmatch(r"[\w.:/-]+", key):
        raise InputError(
            f"a key is up to {_LONGEST_KEY} letters, digits and any of . : / _ -",
            "write it like: --key stale-lock-file",
        )
    return key
