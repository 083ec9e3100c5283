"""From a source's entries to candidates: through the bar, the ledger and the rule table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from pathlib import Path

from attrs import evolve, frozen

from hardwon.deriver.episodes import boundaries
from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.deriver.exchange.importers.fitting import Fitted, Fitter
from hardwon.deriver.exchange.importers.holdings import Holdings
from hardwon.deriver.exchange.importers.ties import Ties
from hardwon.deriver.model.ladder import confidence_from
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.events import Event, NoteImported
from hardwon.ledger.input import bar
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.input.vocabulary import choice
from hardwon.ledger.system.errors import HardwonError, InputError, RefusedError
from hardwon.ledger.system.repository import Repository

_MALFORMED = "malformed"
_TIED = ("markdown", "mulch", "amplifier")  # the other formats say what each record is about
# Only the reader that is asked for is loaded.
# format: (the module beside this one that has its `read(path)`, what the path names)
FORMATS = {
    "mulch": ("mulch", "a .mulch folder"),
    "markdown": ("markdown", "a Markdown file, or a folder of them"),
    "amplifier": ("amplifier", "claude-amplifier's amplifier.db, or its JSON export"),
    "github-reviews": ("github_reviews", "the JSON of: gh api repos/OWNER/REPO/pulls/comments"),
    "junit": ("junit", "a JUnit XML report"),
    "jsonl": ("jsonl", "a file written by: hardwon knowledge export jsonl"),
}


@frozen
class Refusal:
    """A record that was left out. `class_` is the capture bar's, or `malformed`."""

    place: str
    class_: str
    message: str


@frozen(kw_only=True)
class Imported:
    """The counts of an import. `episode` is None if nothing was written."""

    imported: int
    known: int
    refused: int
    refusals: tuple[Refusal, ...]
    episode: str | None
    dry_run: bool
    words_only: int = 0
    """How many of the new lessons are tied to no file and no command."""
    unsure: tuple[str, ...] = ()
    """The files that may not be lists of lessons."""

    @property
    def is_unreadable(self) -> bool:
        """Return whether no record came through, and some were malformed."""
        is_malformed = any(refusal.class_ == _MALFORMED for refusal in self.refusals)
        return is_malformed and not (self.imported or self.known)


def import_notes(
    workspace: Workspace,
    format: str,
    path: Path,
    *,
    dry_run: bool = False,
    allow: Iterable[str] = (),
    include_bots: bool = False,
) -> Imported:
    format = choice("format", format, FORMATS)
    allowed = bar.parse_allowed(allow)
    path = Path(workspace.locate(path))
    root, limit = Path(workspace.repository.root), workspace.settings.batch_records
    entries = read_source(format, path, limit, root=root, include_bots=include_bots)
    if not entries:
        is_empty = path.is_file() and not path.stat().st_size  # as a failed download leaves it
        workspace.reporter.warn(f"{path} {'is empty' if is_empty else 'holds nothing to import'}")
    source = {"tool": format, "repository": _home(path)} | _whereabouts(workspace, path)
    readable = [entry for entry in entries if isinstance(entry, Entry)]
    ties = Ties(workspace, readable) if format in _TIED else None
    sound, refusals = _checked(workspace, Fitter(workspace, source, allowed, ties), entries)
    unsure = dict.fromkeys(each.entry.file or path.name for each in sound if each.entry.is_unsure)
    for name in unsure:
        workspace.reporter.warn(
            f"unsure of {name}: it does not read as a list of lessons, so some may be missed or cut"
            " wrongly; ask your agent to read it with the hardwon-import skill"
        )
    episode = None
    if dry_run:
        imported, claims = _unknown(workspace, sound)
    else:
        with sole_importer(workspace):
            imported, claims = _unknown(workspace, sound)
            if claims:
                episode = write_episode(workspace, f"import {format}", _notes(claims, sound))
    return Imported(
        imported=imported,
        known=len(sound) - imported,
        refused=len(refusals),
        refusals=tuple(refusals),
        episode=episode,
        dry_run=dry_run,
        words_only=sum(all(map(_has_only_words, claim)) for claim in claims),
        unsure=tuple(unsure),
    )


def _has_only_words(fitted: Fitted) -> bool:
    note = fitted.notes[0]
    cites_a_file = any(reference.startswith("file:") for reference in note.evidence)
    is_about_one = is_path(note.subject) or note.subject.startswith("command:")
    return not (is_about_one or note.applies_to or cites_a_file)


def _home(path: Path) -> str:
    """Return the name of the repository that holds a source, or else of its folder."""
    folder = path.resolve() if path.is_dir() else path.resolve().parent
    try:
        return Path(Repository.find(folder).root).name
    except HardwonError:
        return folder.name


def _whereabouts(workspace: Workspace, path: Path) -> dict[str, str]:
    """Return a source's path in this repository, or only its name if it lies outside."""
    path, root = path.resolve(), Path(workspace.repository.root).resolve()
    if path.name == "MEMORY.md" and path.parent != root:
        path = path.parent  # an index stands for the notes beside it
    if path.is_relative_to(root):
        return {"path": path.relative_to(root).as_posix()}
    return {"name": path.name}


def _checked(
    workspace: Workspace, fitter: Fitter, entries: list[Entry | Unreadable]
) -> tuple[list[Fitted], list[Refusal]]:
    sound, refusals = [], []
    for number, entry in enumerate(workspace.reporter.track(entries, "Checking"), 1):
        try:
            if isinstance(entry, Unreadable):
                raise InputError(entry.message)
            sound.append(fitter.fit(entry))
        except (InputError, RefusedError) as error:
            # A file's name can be the very thing that was refused.
            unsafe = any(bar.refusal(name, {"place": entry.place}) for name in bar.EVERY_WRITE)
            class_ = error.name if isinstance(error, RefusedError) else _MALFORMED
            refusals.append(
                Refusal(f"record {number}" if unsafe else entry.place, class_, str(error))
            )
    return sound, refusals


def _unknown(workspace: Workspace, sound: list[Fitted]) -> tuple[int, list[list[Fitted]]]:
    """Return how many entries say something new, and the entries to write, grouped by claim."""
    holdings = Holdings(workspace)
    claims: dict[str, list[Fitted]] = defaultdict(list)
    imported = 0
    for fitted in workspace.reporter.track(sound, "Comparing"):
        new = not holdings.has(fitted)
        holdings.add(fitted)
        imported += new
        # A repeat within the source may still bring evidence, anchors or tags.
        if new or fitted.digest in claims:
            claims[fitted.digest].append(fitted)
    return imported, list(claims.values())


def _notes(claims: list[list[Fitted]], sound: list[Fitted]) -> Iterator[NoteImported]:
    saying: dict[str, set[str]] = defaultdict(set)
    for fitted in sound:
        saying[_gist(fitted)].add(fitted.entry.id)
    for claim in claims:
        first, *rest = (note for fitted in claim for note in fitted.notes)
        # An addendum has no place for tags or a confidence, so the candidate takes the claim's.
        tags = dict.fromkeys(tag for note in (first, *rest) for tag in note.tags)
        own = (note.confidence for note in (first, *rest) if note.confidence is not None)
        confidence = max(own, default=confidence_from(len(saying[_gist(claim[0])])))
        yield evolve(first, tags=tuple(tags), confidence=confidence)
        yield from rest


def _gist(fitted: Fitted) -> str:
    """Return the key or wording by which records count as saying the same, about any file."""
    return fitted.notes[0].key or " ".join(fitted.notes[0].statement.casefold().split())


@contextmanager
def sole_importer(workspace: Workspace) -> Iterator[None]:
    """Lock out other imports, so that two at once do not both add the same record."""
    with workspace.ledger.lock("import"):
        with workspace.ledger.lock("start"):
            boundaries.recover(workspace)  # finishes an import that was killed
        yield


def write_episode(workspace: Workspace, label: str, notes: Iterable[Event]) -> str:
    events: list[Event] = [boundaries.opening_event(workspace, "single", label), *notes]
    log = workspace.ledger.begin(event.to_line() for event in events)
    try:
        boundaries.end(workspace, log, events=events)
    finally:
        workspace.ledger.release(log.episode)
    return log.episode


def read_source(
    format: str, path: Path, limit: int, *, root: Path = Path(), include_bots: bool = False
) -> list[Entry | Unreadable]:
    """Return a source's records, or refuse it if it has more than `limit`."""
    module, source = FORMATS[format]
    options: dict[str, dict[str, object]] = {
        "junit": {"root": root},
        "github-reviews": {"include_bots": include_bots},
    }
    if include_bots and format != "github-reviews":
        raise InputError("--include-bots is only for github-reviews", "leave it out")
    if not path.exists():
        raise InputError(f"{path} does not exist", f"give the path of {source}")
    # In a clone a link can lead anywhere. /dev/stdin is one too, but to what the caller pipes in.
    if path.is_symlink() and not path.is_fifo():
        raise InputError(f"{path} is a symbolic link", "if you trust where it leads, name that")
    reader = import_module(f"hardwon.deriver.exchange.importers.{module}")
    # A reader that can count without parsing spares the wait for a refusal.
    if not hasattr(reader, "count") or reader.count(path) <= limit:
        entries = list(islice(reader.read(path, **options.get(format, {})), limit + 1))
        if len(entries) <= limit:
            return entries
    raise InputError(f"an import is limited to {limit:,} records", "split it into parts")
