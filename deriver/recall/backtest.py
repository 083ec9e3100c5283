"""The lines that lessons' patterns match: in a change, and in the repository and its history."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from hardwon.deriver.model.diffs import FileDiff
from hardwon.deriver.model.record import Record
from hardwon.deriver.recall import diffs
from hardwon.deriver.store import guards
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.git import Git

_COMMITS, _SECONDS = 500, 2


@frozen(kw_only=True)
class MatchedLine:
    """A line that repeats the mistake of the lesson `digest`. Only a past one has a `commit`."""

    digest: str
    statement: str
    file: str
    line: int
    text: str
    commit: str | None


@frozen(kw_only=True)
class Backtest:
    """A pattern would have held `held` of the last `commits`, for the lines in `past`."""

    digest: str
    today: tuple[MatchedLine, ...]
    commits: int
    held: int
    past: tuple[MatchedLine, ...]


def lines_in(workspace: Workspace, revision: str) -> tuple[MatchedLine, ...]:
    """Return the lines added since `revision` that repeat any lesson's mistake."""
    watching = [guard for guard in guards.load(workspace)[0] if guard.scope]
    change = diffs.since(workspace, revision) if watching else []
    lines: list[MatchedLine] = []
    for guard, _, found in diffs.judged(workspace, watching, [("", change)], _SECONDS):
        if found is None:
            workspace.warn_once(f"the pattern of {guard.lesson.digest[:8]} is invalid or too slow")
        lines += (_line(guard.lesson, "", *each) for each in found or ())
    return tuple(sorted(set(lines), key=lambda each: (each.file, each.line, each.digest)))


def backtest(workspace: Workspace, lesson: Record) -> Backtest:
    """Try a pattern on today's files and the latest commits. One that is too slow is refused."""
    from hardwon.deriver.store import guard_files  # which loads the fold, as no recall should

    git = Git(root := workspace.repository.root)
    guard = guards.Guard(*guard_files.as_cached(lesson))

    def matched(changes: Iterator[tuple[str, Sequence[FileDiff]]]) -> Iterator[MatchedLine]:
        for _, commit, found in diffs.judged(workspace, [guard], changes, _SECONDS):
            if found is None:
                raise InputError(
                    f"the pattern takes over {_SECONDS} seconds on one file or commit",
                    "simplify it: a repeat inside a repeat, as in (a+)+, is the usual cause",
                )
            yield from (_line(lesson, commit, *each) for each in found)

    files = filter(diffs.scope_of(workspace, guard), git.unignored())
    today = tuple(matched(("", [diff]) for diff in diffs.as_new(root, files)))
    # A shallow clone's oldest commit seems to add every line.
    is_shallow = git.run("rev-parse", "--is-shallow-repository").strip() == "true"
    limits = (f"-{_COMMITS}", "--no-merges", f"--min-parents={is_shallow:d}")
    commits = git.run("rev-list", *limits, "HEAD", "--", fine=(0, 128)).split()
    try:
        past = tuple(matched(diffs.of_commits(git, commits)))
    except InputError:
        raise
    except HardwonError as error:
        workspace.reporter.warn(f"the pattern was tried on no commit: {error.message}")
        commits, past = [], ()
    held = len({line.commit for line in past})
    return Backtest(digest=lesson.digest, today=today, commits=len(commits), held=held, past=past)


def _line(lesson: Record, commit: str, file: str, line: int, text: str) -> MatchedLine:
    named = {"digest": lesson.digest, "statement": lesson.statement}
    return MatchedLine(**named, file=file, line=line, text=text, commit=commit or None)
