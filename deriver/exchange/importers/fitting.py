"""Fitting an entry to a note's limits. What does not fit its field is kept in the detail."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from functools import cache, cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from hardwon.deriver.exchange.importers.entry import Entry, imported_from
from hardwon.deriver.exchange.importers.ties import Ties
from hardwon.deriver.model.wording.named_paths import is_said_to_exist, mentioned_files
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.events import NoteImported
from hardwon.ledger.identity import claim_digest
from hardwon.ledger.input import bar
from hardwon.ledger.input.fields import FieldChecker
from hardwon.ledger.input.private import without_private
from hardwon.ledger.input.references import parse_reference
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.input.subjects import (
    exists,
    is_outside,
    parse_path,
    parse_subject,
    split_position,
)
from hardwon.ledger.input.vocabulary import CLASS_OF_KIND, CLASSES, choice
from hardwon.ledger.system import clock, globs
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import shorten

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LATEST = clock.parse("9999-12-31T23:59:58")
_SENTENCE_END = re.compile(r"[.!?](?= )|[\u3002\uff01\uff1f]")
_BREAKS = ("\n\n", "\n", " ")
_SMALLEST_PIECE = 4  # bytes; any character fits
_NOT_A_HASH = re.compile(r"commit:(?![0-9a-fA-F]{7,64}$)")
_HANDWRITTEN = ("markdown", "mulch")  # the other formats say exactly which file is meant
# Files that change along with any work. A lesson that is about one names it, or has these words.
_TOOL_DATA = re.compile(
    r"(?:^|/)\.(?:mulch|seeds|beads)/|(?:^|/)\.(?:hardwon|taskmaster)/.*\.json$"
    r"|(?:^|/)\.[^/]+/.*(?:\.jsonl|\.db|(?:state|cache)\.json)$"  # what any tool keeps hidden
)
_ANY_HIDDEN_DATA = re.compile(rf"{_TOOL_DATA.pattern}|(?:^|/)\.[^/]+/.*\.json$")
_BOOKKEEPING = {
    r"[^/]*(?:\.lockb?|\.lockfile|[.-]lock\.(?:json|ya?ml))|go\.sum": r"\block ?files?\b",
    r"(?:changelog|changes|history|news)(?:\.(?:md|rst|txt))?": r"\bchange ?log|release notes",
}
_NOT_CODE = re.compile(r"(?i)(?:\.md|/|\.json|[._](?:test|spec)\.\w+)$")
_PLACEHOLDER = re.compile(r"(?:^|/)(?:foo|bar|baz|example|path/to|(?:some|your|my)[-_]\w+)[/.]")
_DECLARES = (
    r"(?im)^\W*(?:(?:related )?files?|appl(?:y|ies.)to|paths|globs|evidence)\W*?:(?:.|\n\s*- )*?"
)
_HISTORY_SECONDS = 10


@frozen(kw_only=True)
class Fitted:
    """An entry as the notes of one claim: the first is its candidate, and the rest are addenda."""

    entry: Entry
    digest: str
    notes: tuple[NoteImported, ...]
    says: frozenset[str]
    """The lines of its detail, without the bookkeeping."""


class Fitter:
    def __init__(
        self,
        workspace: Workspace,
        source: dict[str, str],
        allowed: tuple[str, ...],
        ties: Ties | None = None,
    ) -> None:
        self._settings = workspace.settings
        self._source = source
        self._allowed = allowed
        self._at = clock.stamp()
        here = workspace.repository
        root = Repository(here.root, here.root, here.git_dir)
        self._subjects = SubjectCheck(root) if source["tool"] in _HANDWRITTEN else None
        self._ties = ties
        self._root = root
        checker = FieldChecker(root, workspace.settings)
        parsers: dict[str, Callable[[str], str]] = {
            "subject": lambda text: parse_subject(text, root),
            "applies_to": lambda text: parse_path(text, root),
            "evidence": lambda text: _lasting(parse_reference(text, root)),
            "severity": lambda text: checker.clean({"severity": text}, classes=())["severity"],
            "key": lambda text: checker.clean({"key": text}, classes=())["key"],
            "date": lambda text: clock.stamp(clock.parse(text)),
        }
        self._parsers = {name: cache(_or_none(parse)) for name, parse in parsers.items()}

    def fit(self, entry: Entry) -> Fitted:
        """Turn an entry into notes. Raise RefusedError or InputError if it cannot be stored."""
        texts = {name: _storable(value) for name, value in asdict(entry, recurse=False).items()}
        entry = Entry(**texts)
        # Whole and as given: a cut or a change of case could hide a secret.
        given = {name: value for name, value in texts.items() if name not in ("place", "text")}
        bar.require_clean(given, ["credential"])
        statement = _headline(entry.statement, self._settings.statement_chars)
        if not statement:
            raise InputError("it has no text")
        if self._subjects:
            entry = self._subjects.checked(entry)
        source = self._source_of(entry)
        if self._ties:
            entry = self._ties.tied(entry, imported_from(source) if "path" in source else "")
        valid, misfits = self._sorted_out(entry)
        whole = "" if entry.statement in (statement, entry.detail) else entry.statement
        run = f"Run: {entry.run}" if entry.run else ""
        text = "\n\n".join(filter(None, (whole, entry.detail, run)))
        remarks = "\n".join((*entry.remarks, *misfits))
        kind = choice("kind", entry.kind, CLASS_OF_KIND)
        note = NoteImported(
            at=self._at,
            kind=kind,
            class_=choice("class", entry.class_ or CLASS_OF_KIND[kind], CLASSES),
            subject="".join(valid["subject"]) or self._topic_of(entry),
            statement=statement,
            severity="".join(valid["severity"]),
            key="".join(valid["key"]),
            recorded="".join(valid["date"]),
            tags=tuple(dict.fromkeys(filter(None, entry.tags))),
            source=source,
            confidence=entry.confidence if 0 <= (entry.confidence or 0) <= 1 else None,
            allowed=self._allowed,
        )
        stored = {"statement": statement, "detail": [text, remarks], "tags": note.tags}
        bar.require_clean(stored | valid | {"source": note.source}, allow=self._allowed)
        pieces = list(_pieces(text, self._settings.detail_bytes))
        return Fitted(
            entry=entry,
            digest=claim_digest(note.kind, note.subject, statement),
            notes=tuple(self._spread(note, self._with_remarks(pieces, remarks), valid)),
            says=frozenset(lines_of(pieces)),
        )

    def _source_of(self, entry: Entry) -> dict[str, str]:
        source = self._source
        if entry.document:
            path, _ = split_position(entry.document)
            is_here = not is_outside(path) and self._root.exists(path)
            where = {"path": posixpath.normpath(path)} if is_here else {"name": entry.document}
            source = {"tool": source["tool"], "repository": Path(self._root.root).name} | where
        own = {name: getattr(entry, name) for name in ("tool", "repository", "file", "line", "id")}
        return source | {name: str(value) for name, value in own.items() if value}

    def _sorted_out(self, entry: Entry) -> tuple[dict[str, list[str]], list[str]]:
        """Return each field's valid values, and a remark for each value that is not valid."""
        valid, misfits = {}, []
        for name, parse in self._parsers.items():
            value = getattr(entry, name)
            parsed = {t: parse(t) for t in ([value] if isinstance(value, str) else value) if t}
            valid[name] = list(dict.fromkeys(filter(None, parsed.values())))
            label = name.replace("_", " ").capitalize()
            misfits += [f"{label} in the source: {t}" for t, sound in parsed.items() if not sound]
        return valid, misfits

    def _topic_of(self, entry: Entry) -> str:
        return self._parsers["subject"](f"topic:{entry.topic}") or f"topic:{self._source['tool']}"

    def _with_remarks(self, pieces: list[str], remarks: str) -> list[str]:
        limit = self._settings.detail_bytes
        ending = "\n\n".join([*pieces[-1:], remarks]).strip()
        if len(ending.encode()) <= limit:
            return [*pieces[:-1], ending]
        return [*pieces, *_pieces(remarks, limit)]

    def _spread(
        self, note: NoteImported, details: list[str], valid: dict[str, list[str]]
    ) -> Iterator[NoteImported]:
        most = max(self._settings.references, 1)
        references, anchors = (
            [tuple(valid[name][at : at + most]) for at in range(0, len(valid[name]), most)]
            for name in ("evidence", "applies_to")
        )
        shares = zip_longest(details, references, anchors)
        for number, (detail, evidence, paths) in enumerate(shares):
            if number:
                # Addenda are read in the order of their times.
                later = min(clock.parse(note.recorded or note.at), _LATEST) + timedelta(seconds=1)
                note = evolve(note, recorded=clock.stamp(later))
            yield evolve(note, detail=detail or "", evidence=evidence or (), applies_to=paths or ())


def lines_of(texts: Iterable[str]) -> set[str]:
    return {" ".join(line.split()) for text in texts for line in text.split("\n")} - {""}


def _lasting(reference: str) -> str:
    """Refuse a commit's name, such as HEAD, which meant another when the source was written."""
    if _NOT_A_HASH.match(reference):
        raise ValueError(reference)
    return reference


def _or_none(parse: Callable[[str], str]) -> Callable[[str], str | None]:
    def attempt(text: str) -> str | None:
        try:
            return parse(text)
        except (InputError, ValueError):
            return None

    return attempt


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", without_private(value)).replace("\r\n", "\n").strip()
    return tuple(map(_storable, value)) if isinstance(value, tuple) else value


def _headline(text: str, limit: int) -> str:
    """Return `text` as one line, or as many of its sentences as fit in `limit`."""
    if len(text) <= limit and len(text.splitlines()) == 1:
        return text
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    end = max((found.end() for found in _SENTENCE_END.finditer(line, 0, limit)), default=0)
    return line[:end] if end > limit / 2 else shorten(line, limit)


def _pieces(text: str, limit: int) -> Iterator[str]:
    """Yield `text` in parts of at most `limit` bytes, cut between paragraphs, lines or words."""
    seen: set[str] = set()
    start = 0
    while start < len(text):
        piece = _cut(text, start, limit)
        # A record shows equal details once, so a part that repeats is told apart.
        label = f"(part {len(seen) + 1})\n" if piece.strip() in seen else ""
        piece = _cut(text, start, limit - len(label)) if label else piece
        start += len(piece)
        if piece := label + piece.strip():
            seen.add(piece)
            yield piece


def _cut(text: str, start: int, limit: int) -> str:
    limit = max(limit, _SMALLEST_PIECE)
    piece = text[start : start + limit].encode()[:limit].decode(errors="ignore")
    if start + len(piece) == len(text):
        return piece
    ends = (piece.rfind(mark) for mark in _BREAKS)
    return piece[: next((end for end in ends if end > len(piece) / 2), None)]


class SubjectCheck:
    """Checks the paths that a note names against the tree, before one becomes its subject."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def checked(self, entry: Entry) -> Entry:
        """Return `entry` with the paths that it is really about. The others become remarks."""
        proposed = list(filter(is_path, filter(None, (entry.subject, *entry.applies_to))))
        # A list with a tool's data in it is just the files that changed, so it may have more data.
        data = _ANY_HIDDEN_DATA if any(map(_TOOL_DATA.search, proposed)) else _TOOL_DATA
        found = {
            path: "" if _is_bookkeeping(path, entry.statement, data) else self._meant(path, entry)
            for path in proposed
        }
        anchors = tuple(filter(None, (found.get(path, path) for path in entry.applies_to)))
        dropped = (f"Path in the source: {path}" for path, meant in found.items() if not meant)
        subject = found.get(entry.subject, entry.subject)
        if not subject or entry.subject in entry.applies_to:  # only the first of a list
            # A list of several may be the files of a commit, without the one that is spoken of.
            named = mentioned_files(entry.statement) if anchors[1:] else ()
            paths = filter(None, (subject, *anchors, *filter(self._repository.exists, named)))
            subject = min(paths, key=lambda path: _remoteness(path, entry.statement), default="")
        remarks = (*entry.remarks, *dropped)
        return evolve(entry, subject=subject, applies_to=anchors, remarks=remarks)

    def _meant(self, path: str, entry: Entry) -> str:
        """Return the path as the tree has or had it, or "" if the lesson is not about it."""
        if is_outside(path) or globs.is_glob(path) or exists(path, self._repository):
            return path
        if path in self._former:
            return path
        declared = _is_declared(path, entry)
        named = self._by_name.get(posixpath.basename(path), ())
        matches = [file for file in named if file.endswith(f"/{path}")]
        if len(matches) == 1 and not (declared and "/" in path):
            return matches[0]
        return path if declared or self._could_be_ours(path, entry.statement) else ""

    def _could_be_ours(self, path: str, statement: str) -> bool:
        folder, slash, _ = path.partition("/")
        in_our_folder = bool(slash) and self._repository.exists(folder)
        return in_our_folder and is_said_to_exist(path, statement) and not _PLACEHOLDER.search(path)

    @cached_property
    def _former(self) -> set[str]:
        try:
            return {old for old, _ in self._repository.git.renames("HEAD", _HISTORY_SECONDS)}
        except HardwonError:  # no commit yet, or too long a history
            return set()

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in self._repository.git.tracked(".", ":!.hardwon"):
            files[posixpath.basename(file)].append(file)
        return files


def _remoteness(path: str, statement: str) -> tuple[bool, bool]:
    """Rank a path. Docs, data and tests are often listed only because they changed too."""
    name = posixpath.basename(path)
    return not ("." in name and name in statement), bool(_NOT_CODE.search(path))


def _is_bookkeeping(path: str, statement: str, data: re.Pattern[str]) -> bool:
    if posixpath.basename(path).lower() in statement.lower():
        return False
    return data.search(path) is not None or any(
        re.fullmatch(f"(?i)(?:.*/)?(?:{files})", path) and not re.search(f"(?i){words}", statement)
        for files, words in _BOOKKEEPING.items()
    )


def _is_declared(path: str, entry: Entry) -> bool:
    """Return whether a field of the source gives the path, and not only a sentence."""
    if path not in entry.statement and path not in entry.detail:
        return True
    # A list of files that is kept whole has the subject in it too.
    is_listed = entry.subject in entry.applies_to and path in entry.applies_to
    return is_listed or re.search(_DECLARES + re.escape(path), entry.detail) is not None
