"""What one hook has to say, and what it leaves for a later one to say."""

from __future__ import annotations

import os
from _thread import allocate_lock
from zlib import crc32

from hardwon.ledger.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.ledger.log import EpisodeLog, Line
    from hardwon.ledger.system.repository import Repository

_SECONDS_FOR_AN_APPEND = 1


class Outbox:
    """A hook may be cut short at any point, and still says all that the ledger counts as said."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.denial = ""
        self._closed = False
        self._lock = allocate_lock()

    def tell(self, log: EpisodeLog, event: Line, text: str, *, deny: bool = False) -> None:
        """Note `event` and put `text` in the answer: both, or neither."""
        with self._lock:
            if self._closed:
                raise TimeoutError
            log.append([event])
            if deny:
                self.denial = text
            else:
                self.texts.append(text)

    def close(self) -> None:
        self._closed = True
        if self._lock.acquire(timeout=_SECONDS_FOR_AN_APPEND):
            self._lock.release()


class Memo:
    """A fact about one reader, for its later hooks. It is a file, since that needs no lock."""

    def __init__(self, repository: Repository, session: str, reader: str, fact: str) -> None:
        self._path = os.path.join(_memos(repository), f"{_mark(session)}-{_mark(reader)}-{fact}")

    def __bool__(self) -> bool:
        return os.path.exists(self._path)

    def set(self) -> None:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        open(self._path, "wb").close()

    def clear(self) -> None:
        if self:
            files.remove(self._path)


def clear_memos(repository: Repository, session: str) -> None:
    folder = _memos(repository)
    for name in files.names_in(folder) if os.path.isdir(folder) else ():
        if name.startswith(_mark(session)):
            files.remove(os.path.join(folder, name))


def _memos(repository: Repository) -> str:
    return os.path.join(repository.local_state, "memos")


def _mark(name: str) -> str:
    return f"{crc32(ascii(name).encode()):08x}"
