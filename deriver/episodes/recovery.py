"""Finding the verdicts that git never got, and the files that a lesson has lost."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from attrs import evolve, frozen

from hardwon.deriver.model.documents import CANDIDATES, VERDICTS
from hardwon.deriver.model.documents.candidate import candidate_path, digest_in, id_in
from hardwon.deriver.model.documents.parse import parse
from hardwon.deriver.model.documents.render import render_verdict
from hardwon.deriver.model.documents.verdict import Verdict
from hardwon.deriver.model.fold.claims import VerdictStep, gather, overridden_by, standing
from hardwon.deriver.store import survey
from hardwon.deriver.store.record_files import read
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE
from hardwon.ledger.codec import read_events
from hardwon.ledger.events import VerdictRecorded
from hardwon.ledger.identity import digest_of
from hardwon.ledger.system import files
from hardwon.ledger.system.git import Change

_PURGED = f"{STORE}/purged"
_MARK_DIGITS = 3  # of the digest: too few to confirm a guess at the purged text


@frozen
class Lost:
    """A verdict that the ledger has and git has not, with the branch that it was made on."""

    verdict: Verdict
    data: bytes
    branch: str
    is_here: bool
    """Whether it belongs to the branch that is checked out."""
    is_stranded: bool
    """Whether its worktree or its branch is gone."""


def lost_verdicts(workspace: Workspace) -> list[Lost]:
    """Return the lost verdicts of this and of removed worktrees, unless decided again since."""
    repository, git = workspace.repository, workspace.repository.git
    living = repository.living_worktrees()
    others = living - {repository.worktree_id()}
    events = [event for event in _recorded(workspace) if event.worktree_id not in others]
    gone = {event.path for event in events} - set(survey.record_paths(repository))
    if not gone or survey.are_records_left_out(repository):
        return []
    tracked = git.tracked(VERDICTS)
    # One that git once held was reverted, reset or stashed, or is another branch's.
    undone = (gone & git.records_ever_committed()) - tracked
    if gone == undone:
        return []
    branch, head = git.branch(), git.head()
    tips = git.commits({event.branch for event in events})
    lost: list[Lost] = []
    later: list[Verdict] = []
    for event in (event for event in events if event.path not in undone):
        is_gone, is_tracked = event.path in gone, event.path in tracked
        # A purge in another clone may have rewritten a tracked one, so git's copy counts.
        data = event.text.encode()
        if is_gone and is_tracked:
            [data] = git.contents([f":{event.path}"])
        if not (verdict := _parsed(workspace, event.path, data)):
            continue
        is_here = not is_gone or is_tracked or event.branch == branch
        if not is_here and head and tips.get(event.branch) == event.branch:  # HEAD was detached
            is_here = git.is_ancestor(event.branch, head)
        if is_gone and (is_tracked or not _is_decided_again(verdict, later)):
            is_stranded = event.worktree_id not in living or event.branch not in tips
            lost.append(Lost(verdict, data, event.branch, is_here, is_stranded))
        if is_here:
            later.append(verdict)
    return lost


def _recorded(workspace: Workspace) -> Iterator[VerdictRecorded]:
    """Yield the ledger's copies of verdicts, newest first."""
    for log in workspace.ledger.verdicts():
        for event in reversed(read_events(log)):
            if isinstance(event, VerdictRecorded) and survey.is_record_path(event.path):
                yield event


def _parsed(workspace: Workspace, path: str, data: bytes) -> Verdict | None:
    try:
        found = parse(path, data)
    except ValueError as error:
        workspace.warn_once(f"the copy of {path} cannot be restored: {error}")
        return None
    return found if isinstance(found, Verdict) else None


def _is_decided_again(verdict: Verdict, later: Iterable[Verdict]) -> bool:
    """Return whether later verdicts set all that this one set, so that it is not needed."""
    again = {
        (target.digest, register)
        for other in later
        for target in other.targets
        if verdict.id not in target.after
        for register in other.registers(target)
    }
    its = {(each.digest, name) for each in verdict.targets for name in verdict.registers(each)}
    return bool(its) and its <= again


def restorable(lost: Iterable[Lost], present: Collection[str]) -> dict[str, bytes]:
    """Return the files to write, given the `present` ones. An absent claim may have been purged."""
    claims = {digest_in(path) for path in present if path.startswith(CANDIDATES)}
    found = {}
    for each in lost:
        if (rest := each.verdict.limited_to(claims.__contains__)).targets:
            bare = evolve(rest, reason="")
            found[rest.path] = each.data if rest == each.verdict else render_verdict(bare, {})
    return found


def missing_from_lessons(
    workspace: Workspace,
    also: Iterable[Verdict] = (),
    reader: Callable[[Workspace, str], object] = read,
) -> dict[str, str]:
    """Return each absent file that a lesson is made of, with the verdict that accepted it."""
    present = set(survey.record_paths(workspace.repository))
    on_disk = (reader(workspace, path) for path in present if path.startswith(VERDICTS))
    claims = gather([*(each for each in on_disk if isinstance(each, Verdict)), *also])
    deciding = {digest: standing(claim.on("status")) for digest, claim in claims.items()}
    lessons = {d for d, steps in deciding.items() if any(s.status == "lesson" for s in steps)}
    missing: dict[str, str] = {}
    for digest, claim in claims.items():
        if digest in lessons or any(digest_of(s.verdict.into) in lessons for s in deciding[digest]):
            for step in _accepting(claim.steps):
                names = [name for name, hashes in step.target.covers.items() if hashes]
                paths = set(map(candidate_path, (step.target.id, *names))) - present
                missing |= dict.fromkeys(paths, step.verdict.path)
    return missing


def _accepting(steps: list[VerdictStep]) -> Iterator[VerdictStep]:
    """Yield the steps that accepted a lesson's files, from its latest promotion on."""
    afresh = (s for s in steps if s.verdict.verb == "promote" and any(s.target.covers.values()))
    overridden = overridden_by(afresh)
    for step in steps:
        accepts = step.status in ("lesson", "merged") or step.target.covers
        if accepts and step.verdict.id not in overridden:
            yield step


def from_history(
    workspace: Workspace, missing: dict[str, str]
) -> tuple[dict[str, bytes], set[str]]:
    """Return the `missing` files that git has, and separately those that may have been purged.

    A purge takes with it every verdict that it can see. So a deletion was no purge if it is a
    revert, or left the verdict standing.
    """
    git = workspace.repository.git
    if not missing or not git.head():
        return {}, set()

    @cache
    def spared_by(commit: str) -> Collection[str]:
        if git.is_revert(commit):
            return set(missing.values())
        return {path for path, _, _ in git.files_at(commit, VERDICTS)}

    here = _newest(git.changes_in(CANDIDATES, "HEAD"), missing)
    purged = {
        path
        for path, change in here.items()
        if change.deleted and missing[path] not in spared_by(change.commit)
    }
    elsewhere = missing.keys() - here.keys()  # as after a cherry-pick, or a rebase that dropped it
    if elsewhere:
        here |= _newest(git.changes_in(CANDIDATES, "--all", "--reflog"), elsewhere)
    blobs = {path: change.blob for path, change in sorted(here.items()) if path not in purged}
    return dict(zip(blobs, git.contents(list(blobs.values())), strict=True)), purged


def _newest(changes: Iterable[Change], paths: Collection[str]) -> dict[str, Change]:
    return {change.path: change for change in reversed(list(changes)) if change.path in paths}


def mark_purged(workspace: Workspace, ids: Iterable[str]) -> None:
    """Tell other clones, whose history and ledger still hold these records, not to restore them."""
    folder = workspace.repository.path(_PURGED)
    files.publish((f"{folder}/{_mark(id_)}", b"") for id_ in ids)


def purge_test(workspace: Workspace, history: Iterable[str] = ()) -> Callable[[str], bool]:
    """Return a function that tells whether an untracked file belongs to a purged claim."""
    git = workspace.repository.git
    marks = set(files.names_in(workspace.repository.path(_PURGED)))
    marks |= {id_in(path) for path in history if path.startswith(_PURGED)}  # on other branches
    if not marks:
        return lambda _: False
    tracked = git.tracked(CANDIDATES)
    removed = git.records_ever_committed() - tracked
    claims = {digest_in(path) for path in removed if _mark(id_in(path)) in marks}
    return lambda path: (
        path not in tracked and (digest_in(path) in claims or _mark(id_in(path)) in marks)
    )


def _mark(id_: str) -> str:
    episode, _, digest = id_.rpartition("-")
    return f"{episode}-{digest[:_MARK_DIGITS]}"
