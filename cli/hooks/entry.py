"""The hook's way in and out. It always exits 0, since a failing hook can block an agent."""

from __future__ import annotations

import _thread
import errno
import json
import os
import sys
import time
from contextlib import suppress

from hardwon.cli.hooks.payload import Payload, moment_of, repository_at
from hardwon.deriver.agents import twins
from hardwon.deriver.agents.hook import Hook
from hardwon.deriver.agents.moments import Responder
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.episodes import LedgerFiles
from hardwon.ledger.system.clients import CLIENTS
from hardwon.ledger.system.errors import HardwonError, InputError, Reporter
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.settings import Settings
from hardwon.ledger.system.user_setup import FLAG, for_the_user, has_hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.ledger.system.clients import Client, Json

DEADLINE_SECONDS = 2.0
GUARDS_SECONDS = 20.0
"""How long a call waits for its guards. A client gives up after 30, and lets the call through."""
_STACK_BYTES = 16 * 1024 * 1024
"""Some systems give a thread too little to parse deeply nested input."""
_LARGEST_PAYLOAD = 256 * 1024 * 1024
_CHUNK = 256 * 1024
_BOM = b"\xef\xbb\xbf"
_NO_SETTINGS = (
    "hardwon: its settings cannot be read, so guards hold but no other lessons are served. "
    "See: hardwon doctor"
)
_UNREAD = (
    "hardwon held this call, since it was too large or too slow to read, and may be guarded. "
    "Make it smaller. If that does not help, a person can set HARDWON_DISABLE=1."
)
_FAILING_DISK = (
    "hardwon held this call, since the disk failed before it could find the guards. "
    "Try again. If that does not help, a person can set HARDWON_DISABLE=1."
)


class _TooLargeError(HardwonError):
    """The payload is past the limit, and the rest of it was not read."""


class _MissedDeadlineError(HardwonError):
    """The work is still going on, and will end with the process."""


class _Silent(Reporter):
    def warn(self, message: str) -> None:
        """`doctor` finds these things for itself."""


def run(arguments: list[str]) -> None:
    """Answer the payload on stdin. `arguments` name the agent and the event, if it does not."""
    if os.environ.get("HARDWON_DISABLE", "") not in ("", "0"):
        return
    _Call([word for word in arguments if not word.startswith("-")], FLAG in arguments).run()


class _Call:
    """A client's call of the hook. It keeps what it has found out, to answer even if cut short."""

    def __init__(self, words: list[str], for_user: bool) -> None:
        self._for_user = for_user
        self._named = next((word for word in words if word in CLIENTS), "")
        self._event = next((word for word in words if word not in CLIENTS), "")
        self._folder = "."
        self._responder: Responder | None = None
        self._client = CLIENTS[self._named or "claude"]
        self._arrived = time.time()

    def run(self) -> None:
        error = self._attempt(lambda: _within_deadline(self._work, self._waits_for_guards))
        late = isinstance(error, _MissedDeadlineError)
        if (responder := self._responder) is None:
            if (why := _reason_to_hold(error)) and self._waits_for_guards():
                self._attempt(lambda: _say(self._client.denial(self._event, why, why)))
            return
        if error:
            self._attempt(lambda: responder.cut_short(late=late))
        self._attempt(lambda: self._answer(responder.hook))
        self._attempt(lambda: responder.hand_over(late=late))

    def _waits_for_guards(self) -> bool:
        if self._responder:
            return self._responder.is_checking_guards
        return moment_of(self._event) == "before_tool"

    def _work(self) -> None:
        if (fields := _read_payload()) is None:
            return
        payload = Payload(fields, self._event)
        payload.arrived = self._arrived
        self._folder, self._event = payload.cwd, payload.event
        if not payload.moment:
            return
        client = self._client = payload.sender(self._named)
        try:
            self._respond(payload, client)
        finally:
            if payload.roots and payload.moment in ("pause", "compaction", "end"):
                self._in_the_other_roots(payload)

    def _respond(self, payload: Payload, client: Client) -> None:
        home = _home_of(payload, client)
        if self._is_held_by_the_project(payload, client, home):
            return
        folder = _folder_for(payload.cwd, home)
        is_elsewhere = folder is None and payload.action == "shell"
        self._respond_in(folder or home, payload, client, guards_only=is_elsewhere)

    def _is_held_by_the_project(self, payload: Payload, client: Client, home: str) -> bool:
        """Apply the project's guards too, if the agent's shell has left its repository."""
        folder = os.environ.get("CLAUDE_PROJECT_DIR", home)  # which four clients set
        project = repository_at(folder) if folder != home and not payload.roots else None
        if not project or ((here := repository_at(home)) and here.common_dir == project.common_dir):
            return False
        self._respond_in(folder, payload, client, guards_only=True)
        if self._responder and not self._responder.hook.denial:
            self._responder.hand_over(late=False)
            self._responder = None
        return self._responder is not None

    def _respond_in(
        self, folder: str, payload: Payload, client: Client, *, guards_only: bool
    ) -> None:
        self._folder = folder
        root = Repository.find(self._folder).root
        own = for_the_user(client) if self._for_user else client
        if self._named not in ("", client.name) and has_hooks(own, root):
            return
        notes = []
        try:
            workspace = self._open(self._folder)
        except (HardwonError, OSError) as error:
            _log(self._folder, "reading the settings", error)
            workspace = self._open(self._folder, Settings())
            guards_only, notes = True, [_NO_SETTINGS] * (payload.moment == "start")
        hook = Hook(workspace, client, payload)
        if not self._for_user:
            twins.announce(hook)
        elif twins.gives_way(hook):
            return
        hook.texts += notes
        self._responder = Responder(hook, guards_only=guards_only)
        self._responder.run()

    def _open(self, folder: str, settings: Settings | None = None) -> Workspace:
        user = self._for_user
        return Workspace(folder, _Silent(), hurried=True, settings=settings, for_user=user)

    def _in_the_other_roots(self, payload: Payload) -> None:
        """Respond in each other root of an editor's workspace where the session has an episode."""
        done = repository_at(self._folder)
        for other in filter(None, map(repository_at, payload.roots)):
            if not (done and done.root == other.root) and _has_an_episode(other, payload.session):
                Responder(Hook(self._open(other.root), self._client, payload)).run()

    def _answer(self, hook: Hook) -> None:
        if hook.denial:
            _say(self._client.denial(self._event, hook.denial, hook.notice))
        elif hook.texts and hook.is_heard:
            text = "\n".join(hook.texts)
            if hook.workspace.is_guest:  # or its advice would lead to the clone's own store
                text = text.replace("hardwon knowledge ", "hardwon --personal knowledge ")
            _say(self._client.context(self._event, text))
        elif hook.notice:  # any other key could make the model go on
            _say({"systemMessage": hook.notice})

    def _attempt(self, step: Callable[[], None]) -> BaseException | None:
        try:
            step()
        except (Exception, KeyboardInterrupt) as error:
            when = f"{self._named or 'an agent'}, {self._event[:40] or 'an event'}"
            _log(self._folder, when, error)
            return error
        return None


def _reason_to_hold(error: BaseException | None) -> str:
    """Say why a call is held whose hook failed before it reached a repository, if it is."""
    if isinstance(error, _MissedDeadlineError | _TooLargeError):
        return _UNREAD
    return _FAILING_DISK if isinstance(error, OSError) and error.errno == errno.EIO else ""


def _within_deadline(work: Callable[[], None], is_needed: Callable[[], bool]) -> None:
    """Wait for `work` until the deadline, and beyond it while guards need it.

    It has a thread, since Windows has no alarm signal. Importing `threading` takes about 1 ms.
    """
    raised: list[BaseException] = []
    working = _thread.allocate_lock()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            raised.append(error)
        working.release()

    working.acquire()
    _thread.stack_size(_STACK_BYTES)
    _thread.start_new_thread(run, ())
    latest = time.monotonic() + GUARDS_SECONDS
    is_done = working.acquire(timeout=DEADLINE_SECONDS)
    while not is_done and is_needed() and time.monotonic() < latest:
        is_done = working.acquire(timeout=0.05)
    if not is_done and working.locked():
        raise _MissedDeadlineError(f"it missed its deadline of {DEADLINE_SECONDS:g} seconds")
    if raised:
        raise raised[0]


def _folder_for(cwd: str, home: str) -> str | None:
    """Return the folder of the session's repository that stands for a tool's, if one does.

    No other repository hears the session end, so an episode that began there would stay open.
    """
    own = repository_at(home) if home != cwd else None
    if own is None:
        return cwd
    other = repository_at(cwd)
    if other is None or other.common_dir != own.common_dir:
        return None
    same = os.path.join(own.root, os.path.relpath(other.cwd, other.root))  # as in another worktree
    return same if os.path.isdir(same) else own.root


def _home_of(payload: Payload, client: Client) -> str:
    """Return the session's folder. Codex does not name it, but starts the hook in it."""
    here = repository_at(".") if client.name == "codex" and payload.action else None
    if here and (has_hooks(client, here.root) or _has_an_episode(here, payload.session)):
        return here.cwd
    return payload.home


def _has_an_episode(repository: Repository, session: str) -> bool:
    return LedgerFiles(repository, patience=0, reporter=_Silent()).bound_to(session) is not None


def _read_payload() -> dict[str, object] | None:
    """Return the payload as soon as it is whole, since a client may leave stdin open."""
    # Unbuffered: Python cannot end while a thread waits inside a buffer.
    stdin = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    data = bytearray()
    while chunk := stdin.read(min(_CHUNK, _LARGEST_PAYLOAD - len(data))):
        data += chunk
        if chunk.rstrip().endswith(b"}") and (payload := _parsed(data)) is not None:
            return payload
    if not data and "CURSOR_VERSION" in os.environ:
        return None  # on Windows, Cursor's payload does not reach Claude's entries
    if len(data) >= _LARGEST_PAYLOAD:
        raise _TooLargeError("the payload is over 256 MiB")
    if (payload := _parsed(data)) is None:
        raise InputError("the payload is not a JSON object")
    return payload


def _parsed(data: bytearray) -> dict[str, object] | None:
    try:
        payload = json.loads(data.removeprefix(_BOM))  # which takes a second one, as Cursor sends
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


def _say(answer: Json) -> None:
    try:
        print(json.dumps(answer), flush=True)
    except OSError:
        sys.stdout.close()  # or Python flushes again as it ends, and exits with 120
        raise


def _log(folder: str, when: str, error: BaseException) -> None:
    from hardwon.deriver.agents.failures import cause_of, log_failure

    with suppress(Exception):
        log_failure(Repository.find(folder), f"{when}: {cause_of(error)}")
