"""Every change is worked out before the first is made, so one bad file changes nothing."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from attrs import frozen

from hardwon.cli.install.draft import Draft, real_path
from hardwon.cli.install.parts import Part, PrettierIgnore, parts_for, uses_prettier
from hardwon.ledger.system import files, user_folders
from hardwon.ledger.system.clients import CLIENTS, Client
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.user_setup import for_the_user


@frozen
class Change:
    path: str
    action: str
    """create, update or delete."""
    parts: list[str]


class Plan:
    """The changes to a repository's agent settings or, with no repository, to the user's own."""

    def __init__(self, repository: Repository | None) -> None:
        self._repository = repository
        self.root = repository.root if repository else os.path.expanduser("~")
        self.clients = {n: c if repository else for_the_user(c) for n, c in CLIENTS.items()}
        self._drafts: dict[str, Draft] = {}
        self._parts: dict[str, list[str]] = {}
        self._vacated: list[Draft] = []
        # Without this, `{}` could not be told from no file. Another clone does without it.
        state = repository.local_state if repository else user_folders.data()
        self._memo = os.path.join(state, "found-empty.json")
        self._found_empty = _read_memo(self._memo)

    def install(self, names: Sequence[str]) -> None:
        parts = self._parts_of(names)
        if self._repository and uses_prettier(self._repository) and self._path(PrettierIgnore.name):
            parts.append(PrettierIgnore())
        for part in parts:
            self._edit(self._draft(part.name), part.what, part.add)

    def remove(self, names: Sequence[str]) -> None:
        """Take out these agents' parts, or with no names, all that can be reached."""
        staying = [n for n, c in self.clients.items() if names and n not in names and self._has(c)]
        shared = {(self._path(part.name), part.what) for part in self._parts_of(staying)}
        parts = self._parts_of(names or self.clients)
        if self._repository and not staying and self._path(PrettierIgnore.name):
            parts.append(PrettierIgnore())
        for part in parts:
            path = self._path(part.name)
            if (path, part.what) in shared or not (path or names):
                continue
            draft = self._draft(part.name)
            self._vacated.append(draft)
            if "hardwon" in draft.text:  # otherwise it need not even be valid
                self._edit(draft, part.what, part.remove)

    def installed(self) -> list[str]:
        return [name for name, client in self.clients.items() if self._has(client)]

    def changes(self) -> list[Change]:
        return [Change(d.name, _action(d), self._parts[d.path]) for d in self._changed()]

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for draft in self._drafts.values() for note in draft.notes))

    def apply(self) -> None:
        """Write each file whole and on its own, so that running again finishes a run cut short."""
        if not self._vacated:  # the memo must outlast what it describes
            self._write_memo()
        for draft in self._changed():
            if draft.after is None:
                files.remove(draft.path)
            else:
                files.publish([(draft.path, draft.after)])
        for draft in self._vacated:
            self._tidy(draft)
        if self._vacated:
            self._write_memo()

    def _parts_of(self, names: Iterable[str]) -> list[Part]:
        return [part for name in names for part in parts_for(self.clients[name])]

    def _changed(self) -> list[Draft]:
        return [draft for draft in self._drafts.values() if draft.after != draft.before]

    def _has(self, client: Client) -> bool:
        name = client.hooks_file
        return bool(self._path(name)) and f"hardwon hook {client.name} " in self._draft(name).text

    def _path(self, name: str) -> str | None:
        return real_path(self._repository, name) if self._repository else os.path.realpath(name)

    def _draft(self, name: str) -> Draft:
        path = self._path(name)
        if path is None:
            raise HardwonError(
                f"{name} leads out of the repository's work tree, through a symbolic link",
                "replace the link with a real file or folder, or name other agents with --agent",
            )
        if path not in self._drafts:
            self._drafts[path] = Draft(name, path, self._found_empty.setdefault(name, {}))
        return self._drafts[path]

    def _edit(self, draft: Draft, what: str, change: Callable[[Draft], None]) -> None:
        before = draft.after
        change(draft)
        if draft.after != before:
            self._parts.setdefault(draft.path, []).append(what)

    def _tidy(self, draft: Draft) -> None:
        folder, name = os.path.split(draft.path)
        with contextlib.suppress(OSError):
            files.remove(os.path.join(folder, f".{name}{files.UNFINISHED}"))
        # A folder that a variable names must stay: Codex does not start without its CODEX_HOME.
        kept = {Path(each).absolute() for each in (self.root, *os.environ.values())}
        for parent in takewhile(lambda p: p not in kept, Path(self.root, draft.name).parents):
            with contextlib.suppress(OSError):  # it holds something else, or is a link, or is gone
                parent.rmdir()

    def _write_memo(self) -> None:
        memo = {name: places for name, places in self._found_empty.items() if places}
        with contextlib.suppress(OSError):  # a read-only .git costs only an exact way back
            if memo:
                files.publish([(self._memo, json.dumps(memo).encode())])
            else:
                files.remove(self._memo)


def _action(draft: Draft) -> str:
    return "create" if draft.before is None else "update" if draft.exists else "delete"


def _read_memo(path: str) -> dict[str, dict[str, str]]:
    try:
        with open(path, "rb") as file:
            return {name: dict(places) for name, places in json.load(file).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
