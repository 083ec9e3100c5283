"""Comparing the code that each lesson speaks of, as it was when last checked and as it is now."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import accumulate, chain

from attrs import frozen

from hardwon.deriver.model.documents import VERDICTS
from hardwon.deriver.model.drift import TOKEN, CodeIndex, Lines, is_code, lines_of, names_in
from hardwon.deriver.model.record import Record, paths_of
from hardwon.deriver.model.wording.named_paths import is_said_to_exist, path_like
from hardwon.deriver.recall import flags
from hardwon.deriver.recall.moves import Moves
from hardwon.deriver.store.packing import read_cache, write_cache
from hardwon.deriver.workspace import Workspace
from hardwon.ledger import STORE, VERSION
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git

_LARGEST = 1024 * 1024
_DATA = (".jsonl", ".lock", "-lock.json", "-lock.yaml", ".map", ".svg")
_TIME_TO_COMMIT = timedelta(days=2)
_MOSTLY = 0.5

Spoken = tuple[str, dict[str, str], Lines]
"""A commit, the lesson's names and paths that it has, each with a file, and the lesson's lines."""


@frozen
class Drift:
    """What has gone since `commit` of the code that a lesson speaks of."""

    commit: str
    names: dict[str, str]
    """The identifiers and paths that are gone, each with the file that it was in."""
    lines: dict[str, str]
    """The lines that are gone, each with the file that it was in."""
    share: float


def drifts(workspace: Workspace, lessons: Sequence[Record]) -> dict[str, Drift | None]:
    """Compare all the lessons, and leave the result for hooks. None means that history is lacking.

    A lesson is left out if it was checked against work that is still not committed.
    """
    repository, stamp = workspace.repository, flags.drift_stamp(workspace.repository)
    commits, spoken = {each.id: "" for each in lessons}, {}
    try:
        commits = baselines(workspace, lessons)
        if seen := [each for each in lessons if commits.get(each.id)]:
            spoken = _spoken_of(workspace, seen, commits)
    except HardwonError as error:  # as in a partial clone
        workspace.reporter.warn(f"the lessons were not compared with the code: {error}")
    lines: set[str] = set()
    tokens: set[str] = set()
    for path in filter(_is_source, Git(repository.root).unignored()) if spoken else ():
        with suppress(OSError, ValueError):  # deleted, a link or a submodule
            text = _text(files.read_plain_file(f"{repository.root}/{path}", 16 * _LARGEST))
            lines.update(lines_of(text))
            tokens.update(TOKEN.findall(text) if is_code(path) else ())
    moves = Moves(workspace)

    def exists(name: str, path: str) -> bool:
        if name != path:
            return name in tokens
        return repository.exists(path) or bool(moves.present_name(path))

    found: dict[str, Drift | None] = dict.fromkeys(commits)
    marks: flags.Marks = {}
    for lesson in (each for each in lessons if each.id in spoken):
        commit, names, then = spoken[lesson.id]
        gone = {name: path for name, path in names.items() if not exists(name, path)}
        lost = {line: path for line, (path, _) in then.items() if line not in lines}
        share = sum(then[line][1] for line in lost)
        found[lesson.id] = Drift(commit, gone, lost, share)
        if gone or share >= _MOSTLY:
            marks[flags.mark_key(lesson)] = gone, {} if gone else lost
    write_cache(flags.marks_path(repository), {"stamp": stamp, "gone": marks})
    return found


def baselines(workspace: Workspace, lessons: Sequence[Record]) -> dict[str, str]:
    """Find the commit at which each lesson was last checked. It is empty if this clone lacks it."""
    git = Git(workspace.repository.root)
    if not git.head():
        return {}
    cut, days = workspace.repository.shallow_commits(), git.days_of_commits()
    adding = {each.path: each.commit for each in git.changes_in(VERDICTS) if not each.deleted}
    mainline = git.days_of_commits("--first-parent")
    additions = {}
    for source in {each.source.get("path", "") for each in lessons if not each.checked_by} - {""}:
        with suppress(HardwonError):  # a partial clone goes by the date
            additions[source] = [*git.additions_to(source)]

    def when_written(lesson: Record) -> str:
        signs = [lesson.statement[:40], f'"{lesson.source.get("id")}"']
        history = additions.get(lesson.source.get("path", ""), ())
        first = next((c for c, text in history if signs[1] in text or signs[0] in text), "")
        latest = str(date.fromisoformat(lesson.date[:10]) + _TIME_TO_COMMIT)
        if first and days[first] <= latest:
            return "" if first in cut else first
        named = filter(days.__contains__, (ref.removeprefix("commit:") for ref in lesson.evidence))
        before = (commit for commit, day in mainline.items() if day <= lesson.date[:10])
        return next(named, "") or next(before, "" if cut else first or [*mainline][-1])

    found = {}
    for lesson in lessons:
        if lesson.checked_commit in days:
            found[lesson.id] = str(lesson.checked_commit)
        elif not lesson.checked_by:
            found[lesson.id] = when_written(lesson)
        # The work was not committed yet, or was squashed since, so the verdict came in with it.
        elif commit := adding.get(f"{VERDICTS}/{lesson.checked_by}.md"):
            found[lesson.id] = "" if commit in cut else commit
    return found


def _spoken_of(
    workspace: Workspace, lessons: Sequence[Record], commits: dict[str, str]
) -> dict[str, Spoken]:
    """Find what each lesson spoke of at its commit. That never changes, so it is cached."""
    path = f"{workspace.repository.local_state}/spoken-of"
    git = Git(workspace.repository.root)
    history = [*git.days_of_commits()]
    work = git.days_of_commits("--full-history", paths=[":!.*"])
    latest: Iterator[str] = accumulate(history, lambda newer, each: each if each in work else newer)
    next_work = dict(zip(history, latest, strict=True))
    known: dict[str, Spoken] = read_cache(path)
    keys, due = {}, defaultdict(list)
    for lesson in lessons:
        # A tool may commit an entry just before the work that it describes. That commit is the
        # one to compare with if it has more of what the lesson names.
        commit = commits[lesson.id]
        choices = sorted({commit, commit if lesson.checked_by else next_work[commit]})
        keys[lesson.id] = f"{VERSION} {choices} {lesson.about} {_words(lesson)}"
        for choice in choices if keys[lesson.id] not in known else ():
            due[choice].append(lesson)
    if due:
        sources = {each.source.get("path", "") for each in lessons}
        index = CodeIndex(map(_words, chain(*due.values())), sources)
        for commit in _visit(workspace, [each for each in history[::-1] if each in due], index):
            for lesson in due[commit]:
                key, own = keys[lesson.id], [lesson.about, *paths_of(lesson)]
                names = _names(lesson, own, index)
                if key not in known or len(names) > len(known[key][1]):
                    known[key] = commit, names, index.spoken_of(_words(lesson), own)
        write_cache(path, {key: known[key] for key in keys.values()})
    return {id_: known[key] for id_, key in keys.items()}


def _visit(workspace: Workspace, commits: Sequence[str], index: CodeIndex) -> Iterator[str]:
    """Take the index to each commit in turn, reading only the files that differ from the last."""
    git = Git(workspace.repository.root)
    steps = dict(zip(commits, git.steps_through(commits), strict=True))
    blobs = [b for step in steps.values() for path, b in step.items() if b and _is_source(path)]
    small = {blob for blob, size in git.sizes(set(blobs)).items() if size <= _LARGEST}
    contents = git.contents([blob for blob in blobs if blob in small])
    for commit in workspace.reporter.track(commits, "Reading the history"):
        for path in filter(_is_source, step := steps[commit]):
            index.put(path, _text(next(contents)) if step[path] in small else None)
        yield commit


def _names(lesson: Record, own: Sequence[str], index: CodeIndex) -> dict[str, str]:
    text = _words(lesson)
    names = {name: path for name in names_in(text) if (path := index.home_of(name, own))}
    paths = [lesson.about, *(path for path in path_like(text) if is_said_to_exist(path, text))]
    return names | {path: path for path in paths if path in index.files}


def _words(lesson: Record) -> str:
    # An import's detail may be only its source's `name: value` bookkeeping.
    is_bookkeeping = lesson.source and re.match(r"[a-z_]+: ", lesson.detail)
    return lesson.statement if is_bookkeeping else f"{lesson.statement}\n{lesson.detail}"


def _is_source(path: str) -> bool:
    return not (path.startswith(f"{STORE}/") or path.endswith(_DATA))


def _text(data: bytes) -> str:
    is_report = b"<title>hardwon report</title>" in data[:1024]  # which repeats every lesson
    return "" if is_report or b"\0" in data else data.decode("utf-8-sig", "replace")
