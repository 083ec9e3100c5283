"""A lesson's paths as globs that every agent reads alike."""

import re
from collections.abc import Iterator

from hardwon.deriver.model.record import Record, paths_of
from hardwon.ledger.system import globs
from hardwon.ledger.system.text import inert

# Agents share no way to escape these in a glob or in front matter, so `?` stands for each.
_AWKWARD = re.compile(r"""[,"'\\{}()#:|<>`]|^[!&%@ -]|(?<=--)-| $""")
_ONLY_FILES = re.compile(r"\*\*$|\*[^/]*\.\w+$")


def scope(record: Record) -> list[str]:
    """Empty for a lesson that applies everywhere."""
    # Only a file has content to be confirmed with, so the records show that it is no glob.
    file = record.about if record.contents else None
    found = (glob for path in paths_of(record) for glob in _globs(path, is_file=path == file))
    return list(dict.fromkeys(found))


def _globs(path: str, *, is_file: bool) -> Iterator[str]:
    for reading in _readings(path, is_file):
        visible = "".join(letter if inert(letter) == letter else "?" for letter in reading)
        glob = _AWKWARD.sub("?", visible)
        yield glob
        # Only the work tree could tell a file from a folder, and it differs between checkouts.
        if not _ONLY_FILES.search(glob):
            yield f"{glob}/**"


def _readings(path: str, is_file: bool) -> Iterator[str]:
    if not globs.is_glob(path):
        yield path
        return
    if not (is_file and globs.may_be_literal(path)):
        for glob in globs.alternatives(path):
            yield glob if "/" in glob else f"**/{glob}"
    if globs.may_be_literal(path):
        yield re.sub(r"[\[\]]", "?", path)
