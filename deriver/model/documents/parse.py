"""From a record file's bytes to the record, or to the reason why it cannot be trusted."""

import re
from typing import Any

from attrs import frozen

from hardwon.deriver.model.documents import USAGE, VERDICTS, front_matter
from hardwon.deriver.model.documents.candidate import Addendum, Candidate
from hardwon.deriver.model.documents.verdict import UNREADABLE, VERBS, Target, Verdict
from hardwon.deriver.model.ladder import FEEDBACK_STEPS, RUNGS
from hardwon.deriver.model.record import AMENDABLE
from hardwon.ledger import FORMAT
from hardwon.ledger.episodes import EPISODE_ID
from hardwon.ledger.identity import DIGEST, claim_digest, digest_of
from hardwon.ledger.input.subjects import is_outside
from hardwon.ledger.structure import structure
from hardwon.ledger.system import clock, globs

_RECORD_ID = re.compile(f"{EPISODE_ID}-{DIGEST}")
_DAY = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_USE = re.compile(f"{DIGEST} [0-9a-z-]+ {_DAY.pattern}")
_ANY_DIGEST = re.compile(f"(?<![0-9a-f]){DIGEST}(?![0-9a-f])")
_CONFLICT = re.compile(r"^<{7}( |\r?$)", re.MULTILINE)

OUTCOMES = ("briefed", "served", "opened", "held", "released", "uses")
LARGEST_SEARCHED = 64_000_000
"""The most bytes of an unreadable verdict that are searched for the claims that it names."""


@frozen(kw_only=True)
class UsageFile:
    """The days that were observed, and the outcomes on them. A team's counts are their union.

    Each is `DIGEST OCCASION DAY`, where an occasion stands for an episode and names nobody.
    Earlier releases wrote `days` and `uses`, which did not tell served from opened.
    """

    format: int
    id: str
    observed: tuple[str, ...] = ()
    briefed: tuple[str, ...] = ()
    served: tuple[str, ...] = ()
    opened: tuple[str, ...] = ()
    held: tuple[str, ...] = ()
    released: tuple[str, ...] = ()
    days: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return f"{USAGE}/{self.id}.md"


class NewerFormatError(ValueError):
    """The file is sound, for all that this release can tell, but a later one wrote it."""


def parse(path: str, data: bytes) -> Candidate | Addendum | Verdict:
    """Parse the record file at `path`, from the root. Raises ValueError with what is wrong."""
    values = _values(data)
    read = (
        _verdict if path.startswith(VERDICTS) else _addendum if "adds_to" in values else _candidate
    )
    document: Candidate | Addendum | Verdict = read(values)
    if document.path != path:
        raise ValueError("its content does not match its name")
    return document


def stand_in(path: str, data: bytes) -> Verdict:
    """Return a stand-in for an unreadable verdict, which targets each digest in its bytes."""
    text = data.replace(b"\0", b"").decode("ascii", "replace")  # an editor may have saved UTF-16
    digests = dict.fromkeys(_ANY_DIGEST.findall(text))
    return Verdict(
        format=FORMAT,
        id=path.removeprefix(f"{VERDICTS}/").removesuffix(".md"),
        verb=UNREADABLE,
        author="",
        origin="",
        at="",
        targets=tuple(Target(id="", digest=digest) for digest in digests),
    )


def parse_usage(path: str, data: bytes) -> UsageFile:
    usage = structure(_values(data), UsageFile)
    if usage.path != path:
        raise ValueError("its content does not match its name")
    rows = [row for kind in OUTCOMES for row in getattr(usage, kind)]
    days = (*usage.observed, *usage.days)
    if not all(map(_USE.fullmatch, rows)) or not all(map(_DAY.fullmatch, days)):
        raise ValueError("it holds a day or a use that is malformed")
    _require_times(*days, *{row[-10:] for row in rows})
    return usage


def _values(data: bytes) -> dict[str, Any]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    try:
        values, _ = front_matter.split(text)
    except ValueError:
        if marker := _CONFLICT.search(text):
            line = text.count("\n", 0, marker.start()) + 1
            raise ValueError(f"line {line}: it holds git's conflict markers") from None
        raise
    if isinstance(values.get("format"), int) and values["format"] > FORMAT:
        raise NewerFormatError(f"it has format {values['format']}, from a newer hardwon")
    return values


def _candidate(values: dict[str, Any]) -> Candidate:
    candidate = structure(values, Candidate)
    _require_ids(candidate.id, *filter(None, [candidate.provenance.replaces]))
    _require_inside(candidate.about, *candidate.applies_to)
    _require_times(candidate.date, candidate.at or candidate.date)
    digest = claim_digest(candidate.kind, candidate.about, candidate.statement)
    if digest != digest_of(candidate.id):
        raise ValueError("its kind, subject or statement no longer matches its name")
    return candidate


def _addendum(values: dict[str, Any]) -> Addendum:
    addendum = structure(values, Addendum)
    _require_ids(addendum.adds_to, *filter(None, [addendum.provenance.replaces]))
    _require_inside(*addendum.applies_to)
    _require_times(addendum.at)
    return addendum


def _verdict(values: dict[str, Any]) -> Verdict:
    if isinstance(verb := values.get("verb"), str) and verb not in VERBS:
        raise NewerFormatError(f"it has the unknown verb {verb[:30]!r}")
    if isinstance(values.get("set"), dict):
        if values["set"].get("guard_lines") is True:
            values["set"]["guard"] = True
        values["set"] = {name: value for name, value in values["set"].items() if name in AMENDABLE}
    verdict = structure(values, Verdict)
    _require_times(verdict.at)
    _require_ids(*filter(None, (verdict.into, verdict.by)))
    if verdict.id.rpartition("-")[2] in set(VERBS) - {verdict.verb}:
        raise ValueError("its verb does not match its name")
    if verdict.verb == "merge" and not verdict.into:
        raise ValueError("it merges into nothing")
    for name, value in verdict.set.items():
        if not isinstance(value, AMENDABLE[name].type):
            raise ValueError(f"it sets {name} to the wrong type of value")
        if name in ("about", "applies_to") and not isinstance(value, bool):
            _require_inside(*([value] if isinstance(value, str) else value))
    if verdict.feedback not in (FEEDBACK_STEPS if verdict.verb == "feedback" else [""]):
        raise ValueError("its feedback does not suit the verb")
    _require_sound_targets(verdict)
    return verdict


def _require_sound_targets(verdict: Verdict) -> None:
    for target in verdict.targets:
        covered = (name.partition(".")[0] for name in (*target.covers, *target.drops))
        _require_ids(target.id, *target.saw, *covered)
        if target.digest != digest_of(target.id):
            raise ValueError("a target's digest does not match its id")
        if target.status not in (("lesson", "candidate") if verdict.verb == "restore" else ("",)):
            raise ValueError("a target's status does not suit the verb")
        if target.rung not in ("", *RUNGS[:-1]):
            raise ValueError("a target's rung is not one that a verdict can give")
        if target.rung in RUNGS[2:] and not target.command:
            raise ValueError(f"it gives the rung {target.rung} with no command")


def _require_ids(*ids: str) -> None:
    if not all(map(_RECORD_ID.fullmatch, ids)):
        raise ValueError("it holds an id that is not a record's")


def _require_inside(*subjects: str) -> None:
    if max(map(len, subjects), default=0) > globs.LONGEST:
        raise ValueError(f"it names a path of over {globs.LONGEST:,} characters")
    if any(map(is_outside, subjects)):
        raise ValueError("it names a path outside the repository")


def _require_times(*texts: str) -> None:
    try:
        for text in texts:
            clock.parse(text)
    except ValueError:
        raise ValueError("it holds a date that is not ISO 8601") from None
