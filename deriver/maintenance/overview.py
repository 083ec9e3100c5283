"""The whole store at one moment, with the answers that the report draws."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from attrs import evolve, field, frozen

from hardwon.deriver.curation.usage import Outcomes, Usage, count, summarise, usage
from hardwon.deriver.maintenance.advice import DOUBTING_FLAGS, Advice, Case, advise
from hardwon.deriver.maintenance.recheck import Doubt, recheck
from hardwon.deriver.model.record import Addition, Record, Step, paths_of
from hardwon.deriver.recall.answers import flagged
from hardwon.deriver.recall.moves import Moves
from hardwon.deriver.recall.tree import GonePaths
from hardwon.deriver.store import lookup
from hardwon.deriver.store.access import ask
from hardwon.deriver.store.quick import waiting_summary
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system import clock, globs

_Doubts = dict[str, tuple[Doubt, ...]]


@frozen(kw_only=True)
class Claim:
    """The records of one claim, so that a list has one row however often it was seen."""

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


@frozen
class Subject:
    """How often one subject came up. As in the grouper, what was retired or archived is out."""

    about: str
    episodes: int
    records: int
    waiting: int
    lessons: int


@frozen(kw_only=True)
class Overview:
    """The lists from `waiting` on hold ids, the most pressing first."""

    repository: str
    at: str
    records: list[Record]
    histories: dict[str, list[Step]]
    """By digest, oldest first."""
    additions: list[Addition] = field(factory=list)
    claims: list[Claim] = field(factory=list)
    advice: dict[str, list[Advice]] = field(factory=dict)
    """By the id of each claim."""
    usage: Mapping[str, Usage]
    outcomes: Outcomes = field(factory=Outcomes)
    subjects: list[Subject]
    """Most episodes first."""
    waiting: list[str]
    """What needs a decision, which includes lessons that were called wrong or have additions."""
    waiting_days: int
    """How long the oldest candidate has waited."""
    recurring: list[str]
    stale: list[str]
    """The lessons that `recheck` lists, in its order, and those with a flag that casts doubt."""
    unused: list[str]
    """Lessons with no evidence of use, on days when use would have been seen."""
    unseen: list[str] = field(factory=list)
    """Lessons that could not be compared with their code."""


def overview(workspace: Workspace) -> Overview:
    tally = count(workspace)[0]
    used = usage(workspace, tally)
    found, histories, additions, subjects, counted, days = ask(
        workspace,
        lambda db: (
            lookup.records(db),
            lookup.histories(db),
            lookup.additions(db),
            [Subject(*row) for row in lookup.subject_counts(db)],
            lookup.subjects_by_id(db),
            waiting_summary(db)[1],
        ),
    )
    doubted = recheck(workspace)
    doubts = {each.id: each.doubts for each in doubted.lessons}
    records = flagged(workspace, found)
    lessons = [record for record in records if record.status == "lesson"]
    added_to = {addition.lesson for addition in additions}
    undecided = ("contested", "candidate")
    waiting = [r for r in records if r.status in undecided or r.wrong_votes or r.id in added_to]
    waiting.sort(key=lambda r: (r.status != "contested", -r.wrong_votes, -r.frequency))
    recurring = sorted((r for r in lessons if r.recurred), key=lambda record: -record.recurred)
    marked = [r.id for r in lessons if r.id not in doubts and DOUBTING_FLAGS & {*r.flags}]
    idle = {digest: use.observed_days for digest, use in used.items() if not use.uses}
    unused = sorted((r for r in lessons if idle.get(r.digest)), key=lambda r: -idle[r.digest])
    facts = Overview(
        repository=os.path.basename(workspace.repository.root),
        at=clock.stamp(),
        records=records,
        histories=histories,
        additions=additions,
        claims=_claims_of(records, counted),
        usage=used,
        outcomes=summarise(tally.outcomes, records),
        subjects=subjects,
        waiting=[record.id for record in waiting],
        waiting_days=days,
        recurring=[record.id for record in recurring],
        stale=[*doubts, *marked],
        unused=[record.id for record in unused],
        unseen=list(doubted.unseen),
    )
    return evolve(facts, advice=_advice(workspace, facts, doubts))


def _advice(workspace: Workspace, facts: Overview, doubts: _Doubts) -> dict[str, list[Advice]]:
    records, unseen = {record.id: record for record in facts.records}, set(facts.unseen)
    additions = Counter(addition.lesson for addition in facts.additions)
    paths = GonePaths(workspace.repository, Moves(workspace))

    def case(claim: Claim) -> Case:
        record = records[claim.id]
        return Case(
            record=record,
            today=facts.at[:10],
            last_seen=claim.last_seen,
            history=facts.histories.get(record.digest, ()),
            usage=facts.usage.get(record.digest),
            archive_days=workspace.settings.archive_days,
            additions=additions[record.id],
            doubts=doubts.get(record.id, ()),
            was_compared=record.id not in unseen,
            gone_paths=_gone_paths(workspace, paths, record) if "missing" in record.flags else [],
            is_overridden=record.digest in facts.outcomes.always_overridden,
        )

    return {claim.id: advise(case(claim)) for claim in facts.claims}


def _gone_paths(workspace: Workspace, paths: GonePaths, record: Record) -> list[str]:
    """Return what makes a lesson `missing`: its subject, or else the paths in its statement."""
    place = record.moved_to or record.about
    start = place if record.is_file else globs.fixed_part(place) or "."
    is_gone = is_path(place) and not workspace.repository.exists(start)
    return [record.about] if is_gone else paths.all_in(record.statement, place * is_path(place))


def _claims_of(records: Iterable[Record], subjects: Mapping[str, str | None]) -> list[Claim]:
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
