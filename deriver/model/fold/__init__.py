"""The fold: a pure function from a set of files to the state of every record.

`claims` sorts the files, `registers` weighs the verdicts, and `statuses` gives each record a
status. `coverage` says what was reviewed, and `content` makes a text and scope of that and offers
the rest. `trust` says how sure a record is, and `assembly` puts the answers together.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from attrs import Factory, define

from hardwon.deriver.model.documents.candidate import candidate_path
from hardwon.deriver.model.fold.assembly import assemble, history_of, loose_ends
from hardwon.deriver.model.fold.claims import Claim, Document, Member, VerdictStep, gather
from hardwon.deriver.model.fold.content import as_reviewed, first, offered
from hardwon.deriver.model.fold.coverage import Coverage, coverage_of
from hardwon.deriver.model.fold.registers import settle
from hardwon.deriver.model.fold.statuses import Status, statuses_of
from hardwon.deriver.model.fold.trust import Thresholds
from hardwon.deriver.model.record import IN_FORCE, REVIEWED, Addition, Record, Step
from hardwon.ledger.identity import digest_of

_USUAL = Thresholds()


@define
class State:
    """`histories` is by digest. A remark is a digest, a kind of problem, a file and a message."""

    records: list[Record] = Factory(list)
    histories: dict[str, list[Step]] = Factory(dict)
    additions: list[Addition] = Factory(list)
    remarks: list[tuple[str, str, str, str]] = Factory(list)


def fold(documents: Iterable[Document | VerdictStep], thresholds: Thresholds = _USUAL) -> State:
    claims = gather(documents)
    ends = settle(claims)
    statuses = statuses_of(claims, ends)

    followers: dict[str, list[Member]] = defaultdict(list)
    merged_into: dict[str, list[Claim]] = defaultdict(list)
    for digest, claim in claims.items():
        if digest in ends and claim.records:
            merged_into[digest_of(ends[digest])].append(claim)
        for filed in claim.records:
            if head := statuses[filed.id].head:
                followers[head].append((claim, filed))

    state, repeats = State(), _waiting_repeats(claims, statuses)
    for digest, claim in claims.items():
        waiting = repeats.get(digest, 0)
        for filed in claim.records:
            here = statuses[filed.id]
            others = sorted(followers.get(filed.id, ()), key=lambda member: member[1].id)
            members = [(claim, filed), *others]
            merged = merged_into.get(digest, []) if others else []
            coverage = coverage_of(claim, merged, claims) if here.status in REVIEWED else None
            subjects = [_subject(other) for other in merged]
            reviewed = (coverage, as_reviewed(claim, coverage, claims)) if coverage else None
            record = assemble(members, here, reviewed, subjects, waiting, thresholds)
            state.records.append(record)
            if filed.status != "candidate":
                message = "its status was edited, and only a verdict can change one"
                state.remarks.append((digest, "edited", filed.path, message))
            if coverage:
                _note_the_unreviewed(state, record, members, coverage)
        if claim.steps or claim.addenda:
            state.histories[digest] = history_of(claim)
            state.remarks += [(digest, "dangling", *end) for end in loose_ends(claim, claims)]
    contested = (record for record in state.records if record.contested)
    state.remarks += [(r.digest, "contested", r.path, ", ".join(r.contested)) for r in contested]
    return state


def _waiting_repeats(claims: dict[str, Claim], statuses: dict[str, Status]) -> dict[str, int]:
    """Count, for each claim that waits, the waiting records that share its key or its digest."""
    mistakes: dict[str, str] = {}
    times = Counter[str]()
    for digest, claim in claims.items():
        if ids := [each.id for each in claim.records if statuses[each.id].status == "candidate"]:
            key = first(part.key for id_ in ids for part in claim.parts_of(id_))
            mistakes[digest] = f"key:{key}" if key else digest
            times[mistakes[digest]] += len(ids)
    return {digest: times[mistake] for digest, mistake in mistakes.items()}


def _subject(claim: Claim) -> str:
    return str(claim.outcome.fields.get("about", claim.records[0].about))


def _note_the_unreviewed(
    state: State, record: Record, members: list[Member], coverage: Coverage
) -> None:
    for name, fields in coverage.edited.items():
        message = f"its {' and '.join(fields)} changed after it was reviewed"
        state.remarks.append((record.digest, "edited", candidate_path(name), message))
    if record.wrong_votes:
        state.remarks.append((record.digest, "challenged", record.path, "feedback called it wrong"))
    if record.status in IN_FORCE:
        state.additions += offered(record, members, coverage)
