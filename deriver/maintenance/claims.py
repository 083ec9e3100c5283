"""Records gathered into claims, so that a list has one row however often something was seen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from attrs import frozen

from hardwon.deriver.model.record import Record, paths_of
from hardwon.ledger.identity import digest_of
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system import globs


@frozen(kw_only=True)
class Claim:
    id: str
    """The record that stands for it."""
    records: list[str]
    """The ids of all its records, oldest first."""
    first_seen: str
    last_seen: str
    subject: str | None
    """The subject that it counts toward. What was retired or archived has none."""
    paths: list[str]
    """The files, folders and globs that it covers, with braces written out."""


def claims_of(records: Iterable[Record], subjects: Mapping[str, str | None]) -> list[Claim]:
    """`subjects` has, by id, the subject that each record counts toward."""
    gathered = defaultdict(list)
    for record in sorted(records, key=lambda record: (record.date, record.id)):
        head = record.counts_toward if record.status == "sighting" else None
        gathered[digest_of(head or record.id)].append(record)
    return [_claim(members, subjects) for members in gathered.values()]


def _claim(members: list[Record], subjects: Mapping[str, str | None]) -> Claim:
    head = min(members, key=lambda r: (r.status == "sighting", r.status == "rejected"))
    others = filter(is_path, (*head.also_about, head.moved_to or "."))
    paths = {*paths_of(head), *others} - {"."}
    return Claim(
        id=head.id,
        records=[record.id for record in members],
        first_seen=members[0].date[:10],
        last_seen=members[-1].date[:10],
        subject=subjects[head.id],
        paths=sorted(paths.union(*map(globs.alternatives, paths))),
    )
