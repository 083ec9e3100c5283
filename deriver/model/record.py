"""A record as it stands now, which is what every listing gives, and the table of its fields."""

import shlex

from attrs import field, frozen

from hardwon.deriver.model import shell
from hardwon.deriver.model.light import REPOSITORY
from hardwon.ledger.input.routes import is_path

STATUSES = (
    "candidate",
    "lesson",
    "sighting",
    "rejected",
    "merged",
    "retired",
    "archived",
    "contested",
    "withheld",
)
IN_FORCE = ("lesson", "withheld")
"""With these statuses a guard holds. A withheld lesson's advice waits until a file is mended."""
REVIEWED = (*IN_FORCE, "archived", "retired", "contested")
"""With these statuses, a claim that was ever promoted shows only what its verdicts covered."""
REVIEWABLE = ("candidate", *IN_FORCE, "archived", "contested")
"""With these statuses, a claim can be retired, archived or corrected."""

ADDITIONS = "additions"
"""In a step's `set`, whether it `accepted` or `dropped` them."""


@frozen
class Field:
    """One value that people give. `name` is its key in files and in JSON."""

    name: str
    type: type = str
    recorded: bool = False
    """It passes from a note to its candidate, and from there to the record."""
    hashed: bool = False
    """A verdict lists its hash, so that a later edit is not served."""
    addable: bool = False
    """A repeat can add to it, once a reviewer accepts that."""
    amendable: bool = False
    """A verdict may set it. It is then a register of its own, as `status` is."""
    required: bool = False


FIELDS = (
    # A candidate's name is made from the first two, and its provenance has the route's hash.
    Field("statement", recorded=True, amendable=True, required=True),
    Field("about", recorded=True, amendable=True, required=True),
    Field("route", recorded=True, amendable=True, required=True),
    Field("class", recorded=True, hashed=True, amendable=True, required=True),
    Field("detail", recorded=True, hashed=True, addable=True, amendable=True),
    Field("applies_to", tuple, recorded=True, hashed=True, addable=True, amendable=True),
    Field("severity", recorded=True, hashed=True, addable=True, amendable=True),
    Field("evidence", tuple, recorded=True, hashed=True),
    Field("key", recorded=True, hashed=True),
    Field("tags", tuple, recorded=True, hashed=True),
    Field("source", dict, recorded=True, hashed=True),
    Field("proposed_check", recorded=True, hashed=True),
    Field("summary", amendable=True),
    Field("verified_by", amendable=True),
    Field("guard", bool, amendable=True),
    Field("when_added", amendable=True),
    Field("unless_near", amendable=True),
    Field("pinned", bool, amendable=True),
)
RECORDED = {each.name: each for each in FIELDS if each.recorded}
HASHED = {each.name: each for each in FIELDS if each.hashed}
ADDABLE = {each.name: each for each in FIELDS if each.addable}
AMENDABLE = {each.name: each for each in FIELDS if each.amendable}


def attribute(name: str) -> str:
    return "class_" if name == "class" else name


@frozen(kw_only=True)
class Record:
    """The record that stands for a claim also carries the evidence and episodes of the others."""

    id: str
    digest: str
    status: str
    kind: str
    class_: str
    about: str
    route: str
    statement: str
    detail: str = ""
    episode: str
    date: str
    evidence: tuple[str, ...] = ()
    path: str
    """From the repository's root."""
    origin: str
    unresolved: tuple[str, ...] = ()
    """The evidence that counts for nothing."""
    hearsay: tuple[str, ...] = ()
    """The evidence that only agents gave, and that nobody reviewed."""
    severity: str | None = None
    applies_to: tuple[str, ...] = ()
    also_about: tuple[str, ...] = ()
    """The subjects of what was merged into it, or accepted. It is served for those too."""
    cites: tuple[str, ...] = ()
    """The files in its evidence for which it is served: those that a reviewer saw."""
    key: str | None = None
    tags: tuple[str, ...] = ()
    source: dict[str, str] = field(factory=dict)
    allowed: tuple[str, ...] = ()
    summary: str | None = None
    verified_by: str | None = None
    proposed_check: str | None = None
    """The command that its observer offered as `verified_by`. It is never run or served."""
    guard: bool = False
    """Whether it holds an agent's first edit of its file."""
    when_added: str | None = None
    """A regular expression for the line that repeats the mistake. A guard then holds no other."""
    unless_near: str | None = None
    """A regular expression that excuses such a line, if it matches one nearby."""
    pinned: bool = False
    """Whether it opens every brief."""
    frequency: int = 1
    episodes: tuple[str, ...] = ()
    counts_toward: str | None = None
    """For a sighting or a merged record, the record that stands for it."""
    replaces: str | None = None
    """For a correction, the id of the lesson that its promotion retires."""
    superseded_by: str | None = None
    promoted: str | None = None
    contested: tuple[str, ...] = ()
    """The fields on which verdicts disagree."""
    standing: str = "claim"
    confidence: float = 0.5
    weight: float = 0.2
    reckoning: tuple[str, ...] = ()
    """How the confidence came about: each step's value, and why."""
    rung: str = "asserted"
    verified_on: str | None = None
    confirmed_on: str | None = None
    """The last day on which a verdict vouched for it."""
    enforced_by: str | None = None
    wrong_votes: int = 0
    """How often feedback has called the lesson wrong since a reviewer last decided on it."""
    recurred: int = 0
    """In how many episodes it was seen again although the lesson had been shown."""
    recurred_in: tuple[str, ...] = ()
    contents: tuple[str, ...] = ()
    """The checksums of its file that the verdicts of earlier releases hold."""
    is_file: bool = False
    """Whether its subject was a file, and no folder or glob, when the lesson was confirmed."""
    checked_by: str | None = None
    """The last verdict that held it against the code. Promoting an import does not."""
    checked_commit: str | None = None
    """The commit that this verdict saw, unless there was uncommitted work."""
    gone: tuple[str, ...] = ()
    """With the flag `changed`, the identifiers and paths in its words that no longer exist."""
    flags: tuple[str, ...] = ()
    moved_to: str | None = None
    store: str = REPOSITORY
    """Where it comes from: `repository`, `personal`, or the name of a subscribed store."""


@frozen(kw_only=True)
class Result(Record):
    """A record that was found, through `file` if by an anchor. Only `preflight` sets `overlap`."""

    score: float
    why: tuple[str, ...]
    file: str | None
    overlap: float | None = None


def paths_of(record: Record) -> list[str]:
    """The paths and globs that it is about. A repository-wide record has none."""
    return [path for path in (record.about, *record.applies_to) if is_path(path) and path != "."]


def all_paths_of(record: Record) -> list[str]:
    """Return its paths and globs, and those of what was merged into it."""
    return sorted({*paths_of(record), *filter(is_path, record.also_about)} - {"."})


def commands_of(record: Record) -> list[str]:
    """The commands that it is about, also through what was merged into it."""
    subjects = (subject.partition(":") for subject in (record.about, *record.also_about))
    return [name for prefix, _, name in subjects if prefix == "command" and shell.runs(name)]


def adoptable(record: Record) -> str | None:
    """Return the check that a waiting record proposes, unless it is imported or has a check."""
    is_open = record.status == "candidate" and not record.verified_by and not record.source
    return record.proposed_check if is_open else None


def how_to_adopt(record: Record) -> str:
    command = shlex.quote(record.proposed_check or "")
    return f"hardwon knowledge amend {record.digest[:8]} --verified-by {command}"


@frozen(kw_only=True)
class Addition:
    """What one file would add to `lesson`. Nobody has reviewed it, so it is not served."""

    lesson: str
    record: str
    statement: str
    """The words of `record`, which differ from the lesson's if a key or a merge ties them."""
    origin: str
    date: str
    path: str
    detail: str
    applies_to: tuple[str, ...]
    about: str | None
    severity: str | None
    edited: bool
    """Whether the file was changed after its review."""
    hashes: dict[str, str]
    """What a verdict lists to accept or drop it."""
    source: dict[str, str] = field(factory=dict)


@frozen(kw_only=True)
class Step:
    """One verdict on a claim. `set` is what it set; `disputed`, that it is a side in a contest."""

    verdict: str
    verb: str
    record: str
    author: str
    origin: str
    at: str
    episode: str
    reason: str
    evidence: tuple[str, ...]
    set: dict[str, str | bool | tuple[str, ...]]
    into: str | None
    vote: tuple[str, ...]
    """For feedback: helpful or wrong, then what it is counted once for."""
    command: str | None
    result: str | None
    commit: str
    disputed: bool
    path: str
    stands: bool = False
    """Whether something that it set has not been overridden."""
