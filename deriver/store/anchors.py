"""Which records are tied to a file, and how closely."""

from __future__ import annotations

from hardwon.deriver.store.quick import NOT_BORROWED, OWN
from hardwon.ledger.system import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Iterator, Sequence

WIDE = "/"
"""What repository-wide records are filed under. No path is spelled so."""
ROOT, PINS = "/.", "/^"
"""Those of them that are about `.` are filed again, and so is any record that is pinned."""
GUARDS = "/!"
"""What a guard's keys start with, when it is filed a second time."""
COMMANDS = "/$"
"""What the keys of commands start with."""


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


class Hit:
    __slots__ = ("file", "pattern", "priority", "rank", "weight", "wording")

    def __init__(
        self, how: tuple[int, float, str], file: str, pattern: str, priority: float
    ) -> None:
        self.rank, self.weight, self.wording = how
        self.file, self.pattern, self.priority = file, pattern, priority

    @property
    def is_by_name(self) -> bool:
        """Whether the text only gives an ending of the file's path, which others may share."""
        is_whole_path = "/" in self.pattern and self.pattern == self.file
        return self.wording == NAMES_IT[2] and not is_whole_path

    @property
    def why(self) -> str:
        return self.wording.format(file=self.file, pattern=self.pattern)


def tied_to(
    db: sqlite3.Connection,
    file: str,
    former_names: Sequence[str],
    exists: Callable[[str], bool],
    shelf: str = "",
) -> dict[int, Hit]:
    """The closest tie of each record to `file`, by the record's number."""
    hits: dict[int, Hit] = {}
    for name in (*former_names, file):
        ties = _everything(db) if name == "." and not shelf else _ties(db, name, exists, shelf)
        for number, pattern, priority, how in ties:
            # Where letter case is ignored, a name that changed only in that seems still there.
            if name.lower() != file.lower():
                # A lesson follows its file, but stays with a folder or a name that is still there.
                literal = f"{name}/".startswith(f"{pattern}/")  # as `app/[id]` may be
                if how is NAMES_IT or exists(pattern if literal else globs.fixed_part(pattern)):
                    continue
                how = (how[0], how[1], "about {pattern}, since renamed")
            if number not in hits or how[:2] >= (hits[number].rank, hits[number].weight):
                hits[number] = Hit(how, file, pattern, priority)
    return hits


def priority_of(db: sqlite3.Connection, number: int) -> float:
    row = db.execute("SELECT priority FROM anchors WHERE number = ?", (number,)).fetchone()
    return float(row[0])


def on_shelf(db: sqlite3.Connection, key: str, most: int, among: range) -> list[int]:
    """Up to `most` of the numbers under `key`, the most trusted first."""
    some = "SELECT number, priority FROM anchors WHERE key = ? AND number BETWEEN ? AND ? LIMIT ?"
    bounds = among[0], among[-1]
    rows = db.execute(
        f"SELECT number FROM ({some}) ORDER BY priority DESC, number", (key, *bounds, most)
    )
    return [number for (number,) in rows]


def count_on(db: sqlite3.Connection, key: str, unless: str = "") -> int:
    """How many lessons are filed under `key`, and not under `unless`."""
    counting = """SELECT count(*) FROM anchors AS a WHERE key = ? AND number BETWEEN 1 AND ?
                  AND NOT EXISTS (SELECT 1 FROM anchors WHERE key = ? AND number = a.number)"""
    return int(db.execute(counting, (key, OWN - 1, unless or None)).fetchone()[0])


def patterns(db: sqlite3.Connection, shelf: str, most: int) -> list[str]:
    """The paths of all that is on a shelf, or with none, of `most` lessons. No other store's."""
    distinct = f"SELECT DISTINCT pattern FROM anchors WHERE {NOT_BORROWED.format('+number')} AND"
    if shelf:
        rows = db.execute(f"{distinct} key BETWEEN ? AND ?", (shelf, f"{shelf}\U0010ffff"))
    else:
        rows = db.execute(f"{distinct} +number > 0 AND tie < ? LIMIT ?", (Tie.MENTIONED, most))
    return [pattern for (pattern,) in rows]


def _everything(db: sqlite3.Connection) -> Iterator[tuple[int, str, float, tuple[int, float, str]]]:
    """The root is the folder that holds every record, also those that are on no path."""
    anchored = f"""SELECT number, pattern, tie, priority FROM anchors WHERE tie IN (?, ?)
                   AND key NOT GLOB '{GUARDS}*' AND key NOT GLOB '{COMMANDS}{GUARDS}*'"""
    for number, pattern, tie, priority in db.execute(anchored, (Tie.ANCHOR, Tie.COMMAND)):
        yield number, pattern, priority, INSIDE_IT if pattern and tie == Tie.ANCHOR else ANYWHERE


def _ties(
    db: sqlite3.Connection, file: str, exists: Callable[[str], bool], shelf: str
) -> Iterator[tuple[int, str, float, tuple[int, float, str]]]:
    names = file.split("/")
    keys = [f":{names[-1]}", *("/".join(names[:count]) for count in range(len(names) + 1))]
    inside = "SELECT number, pattern, priority FROM anchors WHERE key > ? AND key < ? AND tie = ?"
    below = (f"{shelf}{file}/", f"{shelf}{file}0")  # for a folder; "0" is the character after "/"
    for number, pattern, priority in db.execute(inside, (*below, Tie.ANCHOR)):
        yield number, pattern, priority, INSIDE_IT
    covered: dict[str, bool] = {}
    for key in keys:
        rows = db.execute(
            "SELECT number, pattern, tie, priority FROM anchors WHERE key = ?", (shelf + key,)
        )
        for number, pattern, tie, priority in rows:
            if tie == Tie.MENTIONED:
                if f"/{file}".endswith(f"/{pattern}"):
                    yield number, pattern, priority, NAMES_IT
            elif pattern == file:
                yield number, pattern, priority, ON_THE_FILE if tie == Tie.ANCHOR else CITES_IT
            elif tie == Tie.ANCHOR:
                if pattern not in covered:
                    covered[pattern] = globs.covers(pattern, file, exists)
                if covered[pattern]:
                    yield (
                        number,
                        pattern,
                        priority,
                        BY_GLOB if globs.is_glob(pattern) else BY_FOLDER,
                    )
