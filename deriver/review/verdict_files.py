"""Writing a verdict: its grounds, its author, and the earlier verdicts that it overrides."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice

from attrs import evolve, field, frozen

from hardwon.deriver.episodes.current import named_episode, possible_episodes
from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.documents.candidate import Covers
from hardwon.deriver.model.documents.render import render_verdict
from hardwon.deriver.model.documents.verdict import Target, Value, Verdict
from hardwon.deriver.model.record import ADDABLE, ADDITIONS, Record, Step
from hardwon.deriver.recall.backtest import Backtest
from hardwon.deriver.recall.flags import Flagger
from hardwon.deriver.review import shown_hashes
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.writing import adding, sole_writer
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import FORMAT
from hardwon.ledger.episodes import new_id
from hardwon.ledger.events import VerdictRecorded
from hardwon.ledger.identity import fingerprint
from hardwon.ledger.input import bar, references
from hardwon.ledger.input.fields import FieldChecker
from hardwon.ledger.system import clock, files
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.git import Git

_TARGETS_PER_FILE = 500
_LATEST_LISTED = 8
"""How many of a field's earlier verdicts are listed, so that a revert leaves the rest in order."""
_ANSWERS_FEEDBACK = {"status", "statement", "detail", "about"}
"""A verdict that sets one of these has decided on the feedback that called the lesson wrong."""
_NEEDS = {
    "test": "; give a file that git does not ignore, or a test's name and PASS",
    "doc": "; git ignores that file, so no teammate has it",
}


@frozen(kw_only=True)
class Refusal:
    """A record that the capture bar kept out. `code` is the class's exit code."""

    id: str
    class_: str
    code: int
    message: str
    hint: str


@frozen(kw_only=True)
class Review:
    """What a verb did. `records` stand as it left them; `unchanged` were already so."""

    verb: str
    records: tuple[Record, ...] = ()
    unchanged: tuple[Record, ...] = ()
    retired: tuple[Record, ...] = ()
    """The lessons that promoted corrections replaced."""
    refused: tuple[Refusal, ...] = ()
    skipped: tuple[str, ...] = ()
    """Classes of the capture bar that could not run."""
    paths: tuple[str, ...] = ()
    dry_run: bool = False
    backtests: tuple[Backtest, ...] = ()
    """One for each record whose pattern was set."""


@frozen
class PlannedTarget:
    """A record that a verdict is about to name, with the verdicts on its claim so far."""

    record: Record
    steps: Sequence[Step]
    paths: Sequence[str]
    """The record's own files."""
    covers: Covers = field(factory=dict)
    drops: Covers = field(factory=dict)
    saw: tuple[str, ...] = ()
    status: str = ""
    rung: str = ""
    result: str = ""


def as_target(db: sqlite3.Connection, record: Record) -> PlannedTarget:
    lookup.require_all_read(db, VERDICTS)  # or the new verdict would contest one it never saw
    return PlannedTarget(record, lookup.history(db, record.digest), lookup.files_of(db, record))


def record_verdict(
    workspace: Workspace, draft: Verdict, planned: Sequence[PlannedTarget], dry_run: bool = False
) -> Review:
    """Write one verdict on all of `planned`, and give the records as they then stand."""
    if dry_run or not planned:
        return Review(verb=draft.verb, records=tuple(p.record for p in planned), dry_run=dry_run)
    if "statement" in draft.set and any(
        each.record.summary and each.record.statement != draft.set["statement"] for each in planned
    ):
        draft = evolve(draft, set={"summary": "", **draft.set})
    verdicts = list(_verdicts(workspace, signed(workspace, draft), planned))
    # A quotation would copy a leak, or a personal detail that only the record was allowed.
    statements = {
        each.record.id: each.record.statement if _is_clean(each.record.statement) else ""
        for each in planned
    }
    written = {verdict.path: render_verdict(verdict, statements) for verdict in verdicts}
    root = workspace.repository.root
    with sole_writer(workspace, workspace.repository.path(VERDICTS)), adding(workspace, verdicts):
        files.publish((f"{root}/{path}", data) for path, data in written.items())
        _note_in_ledger(workspace, written)
    records = access.ask(workspace, lambda db: _as_they_stand(db, statements))
    for record in (record for record in records if record.contested):
        workspace.reporter.warn(
            f"{record.digest[:8]} is still contested on its {', '.join(record.contested)}; "
            f"see both sides with: hardwon knowledge show {record.digest[:8]}"
        )
    return Review(
        verb=draft.verb, records=records, paths=tuple(verdict.path for verdict in verdicts)
    )


def _note_in_ledger(workspace: Workspace, written: Mapping[str, bytes]) -> None:
    """Copy written verdicts to the ledger, from which `derive --restore` brings them back."""
    log = workspace.ledger.verdicts_today()
    try:
        branch = workspace.repository.git.branch()
        here = workspace.repository.worktree_id()
        events = [
            VerdictRecorded(path=path, text=data.decode(), branch=branch, worktree_id=here)
            for path, data in written.items()
        ]
        with log.lock:
            log.append(event.to_line() for event in events)
    except (HardwonError, OSError) as error:
        workspace.reporter.warn(
            f"the verdict stands, but the ledger has no copy to restore, so commit it: {error}"
        )


def _as_they_stand(db: sqlite3.Connection, ids: Iterable[str]) -> tuple[Record, ...]:
    records = lookup.by_ids(db, ids)
    return tuple(lookup.claim_head(db, r.id) if r.status == "sighting" else r for r in records)


def signed(workspace: Workspace, draft: Verdict) -> Verdict:
    """Return a draft with its author, origin, time and episode filled in."""
    author = workspace.repository.git.user_name()
    episodes = [log for log in possible_episodes(workspace) if log.is_open()]
    started = episodes[0].start() if len(episodes) == 1 else {}
    if started.get("origin") != "person" and not (workspace.callers or named_episode(None)):
        started = {}  # a script's or an agent's, at work in another terminal
    return evolve(
        draft,
        author=author if author and author.isprintable() and _is_clean(author) else "unknown",
        origin="agent" if workspace.callers else started.get("origin", "person"),
        at=clock.stamp(),
        episode=started.get("episode", ""),
    )


def _is_clean(text: str) -> bool:
    return not any(bar.refusal(name, {"text": text}) for name in bar.EVERY_WRITE)


def _verdicts(
    workspace: Workspace, draft: Verdict, planned: Sequence[PlannedTarget]
) -> Iterator[Verdict]:
    flagger, git = Flagger(workspace), workspace.repository.git
    for changes, group in groupby(planned, lambda each: _paired(draft.set, each.record)):
        while some := list(islice(group, _TARGETS_PER_FILE)):
            verdict = evolve(draft, set=changes)
            targets = tuple(_target(workspace, verdict, each, flagger) for each in some)
            if verdict.holds or any(map(verdict.confirms, targets)):
                commit = verdict.commit or git.head()
                verdict = evolve(verdict, commit=commit, dirty=_may_be_dirty(git))
            yield evolve(verdict, id=f"{new_id()}-{verdict.verb}", targets=targets)


def _paired(changes: dict[str, Value], record: Record) -> dict[str, Value]:
    """Set a guard and its pattern together, since the pair decides how the guard is written."""
    if record.when_added and changes.get("guard"):
        return {"when_added": record.when_added} | changes
    return {"guard": True} | changes if record.guard and "when_added" in changes else changes


def _may_be_dirty(git: Git) -> bool:
    try:
        return bool(git.uncommitted_work())
    except HardwonError:  # a damaged index must not stop a review
        return True


def _target(
    workspace: Workspace, verdict: Verdict, each: PlannedTarget, flagger: Flagger
) -> Target:
    record, covers = each.record, each.covers
    if verdict.verb in ("promote", "merge"):
        covers = shown_hashes.as_shown(workspace, record, each.steps, each.paths)
    elif each.status == "lesson":
        covers = shown_hashes.nothing_new(record)
    target = Target(
        id=record.id,
        digest=record.digest,
        saw=each.saw,
        status=each.status,
        rung=each.rung,
        result=each.result,
        command=(record.verified_by or "") if each.rung else "",
        covers=covers,
        drops=each.drops,
    )
    registers = set(verdict.registers(target))
    if any(covers.values()) or registers.intersection(ADDABLE):
        registers.add(ADDITIONS)
    after = {name for register in registers for name in _overridden(register, each.steps)}
    if registers & _ANSWERS_FEEDBACK:
        after |= {step.verdict for step in each.steps if step.vote[:1] == ("wrong",)}
    if verdict.holds and record.checked_by:  # so that it is the later, whatever the clocks say
        after.add(record.checked_by)
    subject = str(verdict.set.get("about", record.about))
    statement = str(verdict.set.get("statement", record.statement))
    return evolve(
        target,
        after=tuple(sorted(after)),
        summarises=fingerprint(statement) if "summary" in verdict.set else "",
        is_file=verdict.confirms(target) and flagger.is_file(subject),
    )


def _overridden(register: str, history: Sequence[Step]) -> list[str]:
    """List the verdicts to override: all on a status or additions, the latest on a field."""
    steps = [step for step in history if register in step.set]
    if register not in ("status", ADDITIONS):
        steps = [step for step in steps if step.stands] + steps[-_LATEST_LISTED:]
    return [step.verdict for step in steps]


def blank(verb: str) -> Verdict:
    return Verdict(format=FORMAT, id="", verb=verb, author="", origin="", at="", targets=())


def with_grounds(
    workspace: Workspace,
    verb: str,
    reason: str | None,
    allow: Sequence[str],
    evidence: Sequence[str] = (),
    *,
    needs_reason: bool = False,
) -> Verdict:
    """Return a draft with its reason and evidence checked, and its references resolved."""
    allowed = bar.parse_allowed(allow)
    checker = FieldChecker(workspace.repository, workspace.settings, workspace.warn_once)
    typed = checker.clean({"reason": reason, "evidence": evidence}, allow=allowed)
    draft = evolve(blank(verb), allowed=allowed, **typed)
    if needs_reason and not draft.reason:
        raise InputError("a reason is needed, for whoever meets this again", "add --reason WHY")
    if not draft.evidence:
        return draft
    resolved = references.resolve(draft.evidence, workspace.repository)
    unresolved = tuple(item for item in draft.evidence if item not in resolved)
    for item in unresolved:
        needs = _NEEDS.get(item.partition(":")[0], "")
        workspace.reporter.warn(f"{item} does not resolve, so it counts for nothing{needs}")
    named = tuple(dict.fromkeys(resolved.get(item, item) for item in draft.evidence))
    return evolve(draft, evidence=named, unresolved=unresolved)
