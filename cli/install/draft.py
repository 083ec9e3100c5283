"""A settings file as it is, and as it is going to be."""

import codecs
import os

from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.user_setup import LARGEST_SETTINGS

WHOLE_FILE = ""


def real_path(repository: Repository, name: str) -> str | None:
    """Resolve the links by which agents share files. Return None if out of the work tree."""
    path = os.path.realpath(os.path.join(repository.root, name))
    within = path.startswith(os.path.join(repository.root, ""))
    return path if within and ".git" not in path[len(repository.root) :].split(os.sep) else None


class Draft:
    def __init__(self, name: str, path: str, found_empty: dict[str, str]) -> None:
        self.name = name
        self.path = path
        self.found_empty = found_empty
        """The text of each place that was there but empty before hardwon filled it."""
        self.notes: list[str] = []
        try:
            self.before = (
                files.read_plain_file(path, LARGEST_SETTINGS) if os.path.lexists(path) else None
            )
        except ValueError as error:
            raise self.unusable(f"cannot be read: {error}") from None
        self.exists = self.before is not None
        # Bytes that are not UTF-8 are carried along, and are an error only where a parser says so.
        self.text = (self.before or b"").decode("utf-8-sig", "surrogateescape")
        self.newline = "\r\n" if "\r\n" in self.text else "\n"

    @property
    def after(self) -> bytes | None:
        mark = codecs.BOM_UTF8 if (self.before or b"").startswith(codecs.BOM_UTF8) else b""
        return mark + self.text.encode("utf-8", "surrogateescape") if self.exists else None

    def begin(self, text: str) -> None:
        """Replace a file that is absent, or that says nothing."""
        self.found_empty.clear()
        if self.exists:
            self.found_empty[WHOLE_FILE] = self.text
        self.exists = True
        self.text = text.replace("\n", self.newline)

    def end(self) -> None:
        """Undo `begin`."""
        self.exists = WHOLE_FILE in self.found_empty
        self.text = self.found_empty.pop(WHOLE_FILE, "")

    def unusable(self, why: str, hint: str = "") -> HardwonError:
        return HardwonError(f"{self.name} {why}", hint or "correct it, then run this again")
