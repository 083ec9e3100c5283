"""The lessons that are most likely to be wrong, each with the reasons."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from attrs import asdict, evolve, frozen

from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.deriver.exchange.importers.pipeline import read_source
from hardwon.deriver.model.drift import TOKEN, is_telling, lines_of
from hardwon.deriver.model.record import Record
from hardwon.deriver.model.wording.words import jaccard
from hardwon.deriver.recall.answers import flagged
from hardwon.deriver.review.redundancy import Duplicates
from hardwon.deriver.store import access, lookup
from hardwon.deriver.store.trap_file import read_traps
from hardwon.deriver.verification.drift import Drift, drifts
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.identity import digest_of
from hardwon.ledger.input.bar.credentials import find_credential
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.text import plural

# What was seen to happen outweighs what is inferred, and wording alone says least.
# `changed` weighs its share, from 0 to 1.
_WEIGHTS = {"failing": 2, "wrong": 2, "works": 2, "gone": 0.5, "opposed": 0.1, "left": 0.25}
_KEPT_UP = ("mulch", "markdown")
"""The sources that people go on editing, unlike a test report or a download."""
_LINES_SHOWN, _LIKE = 3, 1 / 3


@frozen
class ChangedLine:
    """A line that is gone. `now` is the new line of its file that is most like it, if any is."""

    path: str
    then: str
    now: str | None


@frozen
class Doubt:
    """`kind` is `failing`, `wrong`, `works`, `gone`, `changed`, `opposed` or `left`."""

    kind: str
    text: str
    lines: tuple[ChangedLine, ...] = ()


@frozen(kw_only=True)
class Doubted(Record):
    """A lesson with its doubts. `since` is the commit with which its code was compared."""

    doubts: tuple[Doubt, ...]
    since: str | None


@frozen(kw_only=True)
class Recheck:
    """`unseen` is the lessons whose code was not compared, since this clone lacks the history."""

    lessons: tuple[Doubted, ...]
    omitted: int
    unseen: tuple[str, ...]


def recheck(workspace: Workspace, limit: int = 0) -> Recheck:
    """Return the lessons that have a doubt, worst first: `limit` of them, or with 0 all."""
    if limit < 0:
        raise InputError("the limit is negative", "give 0 for all")
    lessons = access.ask(workspace, lambda db: lookup.records(db, "lesson"))
    compared, others, ranked = drifts(workspace, lessons), _other_doubts(workspace, lessons), []
    for lesson in flagged(workspace, lessons):
        drift = compared.get(lesson.id) or Drift("", {}, {}, 0)
        if doubts := [*others(lesson), *_of_code(drift)]:
            weight = sum(_WEIGHTS.get(kind, 0) for kind in {doubt.kind for doubt in doubts})
            ranked.append((weight + drift.share, lesson, doubts, drift))
    shown = sorted(ranked, key=lambda entry: -entry[0])[: limit or None]
    quoted = _changed_lines(workspace, [drift for *_, drift in shown])
    return Recheck(
        lessons=tuple(
            Doubted(
                **asdict(lesson, recurse=False),
                doubts=tuple(evolve(d, lines=lines) if d.kind == "changed" else d for d in doubts),
                since=drift.commit or None,
            )
            for (_, lesson, doubts, drift), lines in zip(shown, quoted, strict=True)
        ),
        omitted=len(ranked) - len(shown),
        unseen=tuple(id_ for id_, drift in compared.items() if drift is None),
    )


def _of_code(drift: Drift) -> Iterator[Doubt]:
    for name, path in drift.names.items():
        yield Doubt("gone", f"`{name}` no longer exists" + f"; it was in {path}" * (name != path))
    if drift.lines:
        yield Doubt(
            "changed", f"{max(drift.share, 0.01):.0%} of the code that it speaks of has changed"
        )


def _changed_lines(workspace: Workspace, found: list[Drift]) -> Iterator[tuple[ChangedLine, ...]]:
    """Yield the first few lost lines of each lesson, with what stands in their place."""
    root, words = workspace.repository.root, cache(lambda line: frozenset(TOKEN.findall(line)))
    quoted = [
        [(each.commit, *lost) for lost in islice(each.lines.items(), _LINES_SHOWN)]
        for each in found
    ]
    places = [*{(commit, path) for commit, _, path in chain(*quoted) if path.isprintable()}]
    added: dict[tuple[str, str], list[str]] = {}
    for place, then in zip(places, Git(root).contents([*map(":".join, places)]), strict=True):
        now = files.bytes_of(f"{root}/{place[1]}")
        old, new = (set(lines_of(data.decode(errors="replace"))) for data in (then, now))
        added[place] = sorted(filter(is_telling, new - old))

    def changed(commit: str, line: str, path: str) -> ChangedLine:
        likeness = {new: jaccard(words(line), words(new)) for new in added.get((commit, path), ())}
        close = (new for new, share in likeness.items() if share >= _LIKE)
        return ChangedLine(path, line, max(close, key=likeness.__getitem__, default=None))

    for lines in quoted:
        # A line may have been removed because it held a secret, and agents and reports get these.
        pairs = (changed(*each) for each in lines)
        yield tuple(p for p in pairs if not any(map(find_credential, (p.then, p.now or ""))))


def _other_doubts(workspace: Workspace, lessons: list[Record]) -> Callable[..., Iterator[Doubt]]:
    """Return what finds a lesson's doubts that come from anything but its code."""
    traps, entries = read_traps(workspace), cache(partial(_entries, workspace))
    ages = {each.id: (each.date, each.promoted or "", each.episode) for each in lessons}
    says = {each.id: each.statement for each in lessons}
    alike = Duplicates(workspace, [*says.items()], [*says.values()])

    def doubts(lesson: Record) -> Iterator[Doubt]:
        if "failing" in lesson.flags:
            yield Doubt("failing", f"its check fails: {lesson.verified_by}")
        if lesson.wrong_votes:
            yield Doubt("wrong", f"feedback called it wrong {plural(lesson.wrong_votes, 'time')}")
        trigger = lesson.about.removeprefix("command:")
        is_trap = (lesson.key or "").startswith("trap:") and trigger not in traps.known
        if is_trap and (day := traps.day_forgotten(trigger)) >= lesson.date[:10]:
            yield Doubt("works", f"`{trigger}` worked here on {day}, or its trap was forgotten")
        newer = alike.contradicted(lesson.statement, lambda id_: ages[id_] > ages[lesson.id])
        if newer and alike.contradicted(says[newer]):  # so neither is a template
            yield Doubt("opposed", f"the newer lesson {digest_of(newer)[:8]} may contradict it")
        tool, path, id_ = (lesson.source.get(name, "") for name in ("tool", "path", "id"))
        if tool in _KEPT_UP and path and (ids := entries(tool, path)) and id_ not in ids:
            yield Doubt("left", f"its entry is no longer in {path}, from which it was imported")

    return doubts


def _entries(workspace: Workspace, tool: str, path: str) -> set[str]:
    """Return the ids in a source. One that was removed whole says nothing of any entry."""
    try:
        place = Path(workspace.repository.path(path))
        entries = read_source(tool, place, workspace.settings.batch_records)
    except (HardwonError, OSError) as error:
        if workspace.repository.exists(path):
            workspace.reporter.warn(f"{path} was not compared with its lessons: {error}")
        return set()
    return {entry.id for entry in entries if isinstance(entry, Entry)}
