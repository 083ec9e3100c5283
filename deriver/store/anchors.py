"""Which records are tied to a file or a command, and how closely."""

from __future__ import annotations

from hardwon.deriver.model.light import REPOSITORY
from hardwon.deriver.store import OWN_NOTES
from hardwon.deriver.store.quick import BORROWED
from hardwon.ledger.system import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Iterator, Sequence

    from hardwon.deriver.model.shell import Runs

    How = tuple[int, float, str]

# An anchor's key is a path, or one of these, which no path is spelled like.
WIDE = "/"
"""The key of every record that is on no path."""
ROOT, PINS = "/.", "/^"
"""The keys of the records that are about `.`, and of those that are pinned."""
_COMMANDS = "/$"


class Tie:
    ANCHOR, CITED, MENTIONED, COMMAND = range(4)


# How a record is tied to a file: (its rank among ties, its weight in a score, how `why` says it).
ON_THE_FILE = (2, 1.0, "about {file}")
BY_COMMAND = (2, 1.0, "about command:{pattern}")
BY_GLOB = (1, 0.5, "about {pattern}")
BY_FOLDER = (0, 0.25, "about {pattern}/")
INSIDE_IT = (0, 0.5, "about {pattern}")
ANYWHERE = (0, 0.5, "about the repository")
CITES_IT = (0, 0.7, "cites {file}")
NAMES_IT = (0, 0.6, "names {pattern}")


class Entry:
    """What a ranking needs to know of a record. A waiting candidate is not `is_served`."""

    __slots__ = ("is_served", "number", "priority", "source")

    def __init__(self, number: int, source: str, is_served: bool, priority: float) -> None:
        self.number, self.source, self.is_served = number, source, is_served
        self.priority = priority

    @property
    def is_borrowed(self) -> bool:
        return self.source not in (REPOSITORY, OWN_NOTES)


class Hit:
    """One tie between a record and a file or a command."""

    __slots__ = ("entry", "file", "pattern", "rank", "weight", "wording")

    def __init__(self, how: How, file: str, pattern: str, entry: Entry) -> None:
        self.rank, self.weight, self.wording = how
        self.file, self.pattern, self.entry = file, pattern, entry

    @property
    def is_mention(self) -> bool:
        """Whether the record is not about the file, and only has its name in the text."""
        return self.wording == NAMES_IT[2]

    @property
    def is_by_name(self) -> bool:
        """Whether the text only gives an ending of the file's path, which others may share."""
        is_whole_path = "/" in self.pattern and self.pattern == self.file
        return self.is_mention and not is_whole_path

    @property
    def why(self) -> str:
        return self.wording.format(file=self.file, pattern=self.pattern)


def tied_to(
    db: sqlite3.Connection,
    file: str,
    former_names: Sequence[str],
    exists: Callable[[str], bool],
) -> dict[int, Hit]:
    """The closest tie of each record to `file`, by the record's number."""
    hits: dict[int, Hit] = {}
    for name in (*former_names, file):
        ties = _everything(db) if name == "." else _ties(db, name, exists)
        for entry, pattern, how in ties:
            # Where letter case is ignored, a name that changed only in that seems still there.
            if name.lower() != file.lower():
                # A lesson follows its file, but stays with a folder or a name that is still there.
                literal = f"{name}/".startswith(f"{pattern}/")  # as `app/[id]` may be
                if how is NAMES_IT or exists(pattern if literal else globs.fixed_part(pattern)):
                    continue
                how = (how[0], how[1], "about {pattern}, since renamed")
            best = hits.get(entry.number)
            if best is None or how[:2] >= (best.rank, best.weight):
                hits[entry.number] = Hit(how, file, pattern, entry)
    return hits


def tied_to_runs(db: sqlite3.Connection, runs: Runs) -> dict[int, Hit]:
    """Return the ties to the commands that a shell line runs, by the record's number."""
    from hardwon.deriver.model import shell, shell_matching

    words = {word for run in runs.possible for word in (run.name, *run.words)}
    keys = {f"{_COMMANDS}{word.lower()}" for word in words}
    return {
        entry.number: Hit(BY_COMMAND, "", command, entry)
        for key in sorted(keys)
        if key.isprintable()  # as every subject is; SQLite refuses half of a surrogate pair
        for command, _, entry in _anchors(db, "key = ?", key)
        if shell_matching.includes(runs, shell.runs(command))
    }


def command_key(command: str) -> str:
    from hardwon.deriver.model import shell, shell_matching

    return f"{_COMMANDS}{shell_matching.telling_word(shell.runs(command)[0])}"


def entry_at(db: sqlite3.Connection, number: int) -> Entry:
    return next(_anchors(db, "number = ? LIMIT 1", number))[2]


def pins(db: sqlite3.Connection, most: int) -> list[Entry]:
    """Return up to `most` pinned lessons, the most trusted first."""
    order = f"priority DESC, source != '{REPOSITORY}', number"
    return [
        each
        for *_, each in _anchors(db, f"key = ? AND is_served ORDER BY {order} LIMIT ?", PINS, most)
    ]


def repository_wide(db: sqlite3.Connection, few: int) -> Iterator[Entry]:
    """Yield the lessons on no path if they are few, or else those about `.` if they are.

    Each kind of source is few or many by itself, so a large store cannot silence this repository.
    """
    for origin in (f"source = '{REPOSITORY}'", BORROWED, f"source = '{OWN_NOTES}'"):
        for key in (WIDE, ROOT):
            rows = _anchors(db, f"key = ? AND {origin} AND is_served = 1 LIMIT ?", key, few + 1)
            if len(found := [entry for *_, entry in rows]) <= few:
                yield from sorted(found, key=lambda entry: (-entry.priority, entry.number))
                break


def count_on(db: sqlite3.Connection, *keys: str) -> int:
    """Count the reviewed lessons that are filed under any of `keys`."""
    counting = f"""SELECT count(DISTINCT number) FROM anchors
                  WHERE key IN ({", ".join("?" * len(keys))}) AND is_served AND source != ?"""
    return int(db.execute(counting, (*keys, OWN_NOTES)).fetchone()[0])


def patterns(db: sqlite3.Connection, most: int) -> list[str]:
    """Return up to `most` lessons' paths. Other stores' need never have existed here."""
    query = f"""SELECT DISTINCT pattern FROM anchors
                WHERE NOT {BORROWED} AND is_served AND tie < ? LIMIT ?"""
    rows = db.execute(query, (Tie.MENTIONED, most))
    return [pattern for (pattern,) in rows]


def _anchors(
    db: sqlite3.Connection, where: str, *values: object
) -> Iterator[tuple[str, int, Entry]]:
    query = f"SELECT pattern, tie, number, source, is_served, priority FROM anchors WHERE {where}"
    return ((row[0], row[1], Entry(*row[2:])) for row in db.execute(query, values))


def _everything(db: sqlite3.Connection) -> Iterator[tuple[Entry, str, How]]:
    """The root is the folder that holds every record, also those that are on no path."""
    for pattern, tie, entry in _anchors(db, "tie IN (?, ?)", Tie.ANCHOR, Tie.COMMAND):
        yield entry, pattern, INSIDE_IT if pattern and tie == Tie.ANCHOR else ANYWHERE


def _ties(
    db: sqlite3.Connection, file: str, exists: Callable[[str], bool]
) -> Iterator[tuple[Entry, str, How]]:
    names = file.split("/")
    keys = [f":{names[-1]}", *("/".join(names[:count]) for count in range(len(names) + 1))]
    below = (f"{file}/", f"{file}0")  # "0" is the character after "/"
    for pattern, _, entry in _anchors(db, "key > ? AND key < ? AND tie = ?", *below, Tie.ANCHOR):
        yield entry, pattern, INSIDE_IT
    covered: dict[str, bool] = {}
    for key in keys:
        for pattern, tie, entry in _anchors(db, "key = ?", key):
            if tie == Tie.MENTIONED:
                if f"/{file}".endswith(f"/{pattern}"):
                    yield entry, pattern, NAMES_IT
            elif pattern == file:
                yield entry, pattern, ON_THE_FILE if tie == Tie.ANCHOR else CITES_IT
            elif tie == Tie.ANCHOR:
                if pattern not in covered:
                    covered[pattern] = globs.covers(pattern, file, exists)
                if covered[pattern]:
                    yield entry, pattern, BY_GLOB if globs.is_glob(pattern) else BY_FOLDER
