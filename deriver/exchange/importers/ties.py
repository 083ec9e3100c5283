"""Tying a lesson to the command, file or folder that should bring it up."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from attrs import evolve

from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.deriver.model.wording.words import COMMON
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system.errors import HardwonError

INSTRUCTIONS = re.compile(
    r"(?i:(?:claude|agents?|gemini)(?:\.local)?\.md|copilot-instructions\.md|\.cursorrules)"
)
_PROGRAM = (
    r"(?:git|gh|npm|npx|pnpm|yarn|bunx?|node|pip3?|uv|poetry|python3?|pytest|cargo|go|make|mvn"
    r"|gradle|dotnet|bundle|rails|composer|docker|kubectl|helm|terraform|brew|apt|sudo|rm|curl)"
)
_FORBIDDING = re.compile(
    r"(?i:(?:\b(?:never|(?:do|must|should) not|don['’]?ts?|avoid|instead of|rather than"
    r"|nie(?:mals)?|jamais|nunca)|, not)[*:]*(?: ever| just)?"
    r"(?: (?P<runs>run|running|execute)| (?:use|using|call|invoke))?(?: bare| plain| raw)?) "
    rf"(?:[`'\"](?P<quoted>[^`'\"]+)[`'\"]|(?P<bare>{_PROGRAM} [a-z]+(?: --?\w[\w-]*)*))"
    r"|`(?P<first>[^`]+)` (?:is (?:forbidden|banned|not allowed)|(?:must|should) n(?:ot|ever) be)"
)
_COMMAND = re.compile(r"[a-z][\w-]*(?: [\w./:=@~-]+)*(?=$| [<$\[])")
_WORD = re.compile(r"`?[\w/-]+[`.(]?")
# In mixed case, with an underscore, called, or a capitalised word in backticks.
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|\w{4}\($|^`[A-Z]\w{3,}[`.]$")
_DEFINITION = re.compile(
    r"\s*(?:[a-z()]+ )*?(?:def|class|function|func(?: \([^()]*\))?|fn|fun|interface|struct|enum"
    r"|trait|module|type(?= \w+[ <](?!as |}))) (?:self\.)?(\w+)"
    r"|(?:export |pub )?(?:const|let|var|val|static) (\w+)|(\w+)(?:: [^=]+)? = "
    r"|\s*(?!return |new |await |else )(?:[\w<>\[\]*]+ )*(\w+)\([^()\"'`]*\)[^=;(){]*\{\s*$"
)
_PROSE = (".md", ".mdx", ".mdc", ".markdown", ".rst", ".txt", ".json", ".jsonl", ".toml", ".lock")
_LONGEST_READ = 4000
_LONGEST_LINE = 300
_MOST_PATTERNS = 200
_MOST_FILES = 3
_SECONDS = 30


class Ties:
    def __init__(self, workspace: Workspace, entries: Iterable[Entry]) -> None:
        """`entries` are all that will be tied, so that one search of the tree serves them."""
        self._workspace, self._entries = workspace, entries

    def tied(self, entry: Entry, file: str) -> Entry:
        """Return `entry` with its ties. `file` is the repository's file that it is written in."""
        subject, paths = entry.subject, entry.applies_to
        if not (subject and is_path(subject)):
            paths = paths or self._defined(entry.statement, _MOST_FILES)
            paths = paths or self._defined(entry.detail, 1)
            if folder := _folder_ruled_by(file):
                subject = folder
            elif len(paths) == 1 and not entry.applies_to:
                subject, paths = paths[0], ()
        if command := forbidden_command(entry.statement):
            paths = (subject, *paths) if subject and is_path(subject) else paths
            subject = f"command:{command}"
        return evolve(entry, subject=subject, applies_to=paths)

    def _defined(self, text: str, most: int) -> tuple[str, ...]:
        """Return the files that alone define a name in `text`, unless there are too many."""
        found = (self._definitions.get(name, ()) for name in _identifiers(text))
        files = tuple(dict.fromkeys(file for each in found if len(each) == 1 for file in each))
        return files if len(files) <= most else ()

    @cached_property
    def _definitions(self) -> dict[str, set[str]]:
        texts = (text for entry in self._entries for text in (entry.statement, entry.detail))
        names = {name for text in texts for name in _identifiers(text)}
        git = self._workspace.repository.git
        files = defaultdict(set)
        try:
            for place, line in git.grep(names if len(names) <= _MOST_PATTERNS else [""], _SECONDS):
                file = place.rpartition(":")[0]
                is_code = len(line) <= _LONGEST_LINE and not file.lower().endswith(_PROSE)
                if is_code and (found := _DEFINITION.match(line)):
                    files["".join(found.groups(""))].add(file)
        except HardwonError as error:
            self._workspace.reporter.warn(f"no lesson was tied to a file by a name in it: {error}")
        return files


def _folder_ruled_by(file: str) -> str:
    """Return the folder of a nested instruction file. One in `.claude/` is for the whole tree."""
    folder, name = posixpath.split(file)
    return folder if INSTRUCTIONS.fullmatch(name) and not folder.startswith(".") else ""


def forbidden_command(statement: str) -> str:
    """Return the command that a statement says not to run, or ""."""
    for found in _FORBIDDING.finditer(statement[:_LONGEST_READ]):
        if found["bare"] and found["bare"].split()[1] in (*COMMON, "directly"):
            continue
        command = _COMMAND.match(found["quoted"] or found["bare"] or found["first"])
        # What is not said to be run may be code, unless it has a known program or an option.
        if command and (found["runs"] or re.match(rf"{_PROGRAM}(?: |$)|.* -", command[0])):
            return command[0]
    return ""


def _identifiers(text: str) -> list[str]:
    words = filter(_IDENTIFIER.search, _WORD.findall(text[:_LONGEST_READ]))
    return [name for word in words if (name := word.strip("`.(")).isidentifier()]
