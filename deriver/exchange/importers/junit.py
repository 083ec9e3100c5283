"""JUnit XML reports. A failing test is a defect, worded the same way each time that it fails."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path, PurePosixPath
from xml.parsers import expat

from attrs import Factory, define
from blake3 import blake3

from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.deriver.exchange.importers.source_files import read_each, read_text
from hardwon.ledger.input.private import without_private
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.files import text_of
from hardwon.ledger.system.git import Git
from hardwon.ledger.system.text import shorten

_FILE_BYTES = 128 * 1024 * 1024
_DEEPEST = 100
_INHERITED = ("name", "file", "timestamp")
_LONGEST_REASON = 300
_HINT = "give a JUnit XML report, such as the one from: pytest --junitxml=report.xml"
_COLOUR = re.compile(r"(?:#x1B|\x1b|\ufffd)\[[\d;]{0,20}m")
_HOME = re.compile(r"(?<![\w.])(?:/home|/Users|[A-Z]:\\{1,2}Users)[/\\]{1,2}[^/\\\s'\"]+")
_REST = r"[^\s'\"),\]]*"
_UNIT = r"(?:[nuµm]?s|secs?|(?:milli)?seconds?|min(?:ute)?s?)"
_VARYING = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?<![\w.])(?:/private)?/(?:tmp|var/tmp|var/folders)/{_REST}", "<tmp>"),
        (rf"(?:~|\b[A-Z]:)[\\/]+(?:AppData[\\/]+Local[\\/]+|Windows[\\/]+)?Temp\b{_REST}", "<tmp>"),
        # pytest shortens a long value in the middle, which leaves half a path or address.
        (rf"(?<![^\s'\"(]){_REST}?pytest-\d+{_REST}", "<tmp>"),
        (r"\b0x[0-9a-fA-F]{6,}|\b0x[0-9a-f]*\.\.\.[0-9a-f]*", "<address>"),
        (r"(?<=\.\.\.)[ at0]{0,5}x?[0-9a-f]{6,}(?=>)|(?<=\w@)[0-9a-f]{6,8}\b", "<address>"),
        (r"(?<=id=')\d{9,}", "<address>"),
        (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", "<uuid>"),
        (r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?", "<time>"),
        (r"\b\d{1,2}:\d\d:\d\d(?:\.\d+)?\b|\b1\d{9}(?:\d{3}|\.\d+)?\b", "<time>"),
        (rf"(?<![\w.])(?:\d+[hm])*\d+(?:\.\d+)? ?{_UNIT}\b", "<duration>"),
        (r"(localhost|\b\d{1,3}(?:\.\d{1,3}){3}|\[::1\]):\d+", r"\1:<port>"),
        (r"(\.[A-Za-z]{1,5})(?::\d+){1,2}\b|(\.[A-Za-z]{1,5})\(\d+,\d+\)", r"\1\2"),
        (r"(?i)\b(line|pid|port)[ =:]+\d+", r"\1 <n>"),
    )
)
_SOURCE_FILE = re.compile(r"[^\s:]+\.(?:[cm]?[jt]sx?|py|rb|php|go|rs|exs|bats|sh)")
_PYTHON_MODULE = re.compile(r"((?:[\w-]+\.)*(?:test_\w+|\w+_test|tests?))(?:\.[A-Z]\w*)*")
_CLASS = re.compile(r"((?:\w+\.)*[A-Z]\w*)(?:\$.*)?")
_CLASS_SUFFIXES = (".java", ".kt", ".groovy", ".scala", ".php", ".cs")
_FRAME = re.compile(r"^\s*at (?:[^(\n]*\()?(?:file://)?(.{1,500}?):\d+:\d+\)?$", re.MULTILINE)
_DOTNET_FRAME = re.compile(r"\) in (.{1,500}?):line \d")
_GO_TEST = re.compile(r"((?:Test|Example|Fuzz)\w*)(?:/.*)?")
_GO_MARK = re.compile(r"^[ \t]*(?:=== RUN|--- FAIL|\w+_test\.go:\d)", re.MULTILINE)
# As Go, PHPUnit and Rust open their output.
_ONLY_NAMES_THE_TEST = re.compile(
    r"\s*(?:(?:===|---) [A-Z]|[\w\\]+::test\w*(?:$| with data set)|thread .* panicked at \S+:$)"
)
_PLACEHOLDERS = {"", "failed", "failure", "error", "collection failure", "test failure"}
OUTSIDE = re.compile(r"/|\.\./|\w:")
JAVASCRIPT_TEST = re.compile(r"[._-](?:test|spec)\.[cm]?[jt]sx?$|(?:^|/)__tests__/")
_GO_FUNCTION = re.compile(r"^func (\w+)\(", re.MULTILINE)
_TITLE = re.compile(r"""\b(?:describe|it|test)(?:\.\w+)?\(\s*['"`](.{1,300}?)['"`]\s*,""")


@define
class _Problem:
    message: str
    type: str
    chunks: list[str] = Factory(list)


@define
class _Case:
    line: int
    attributes: dict[str, str]
    suite: dict[str, str]
    problems: list[_Problem] = Factory(list)

    @property
    def group(self) -> str:
        return self.attributes.get("classname", "").strip()

    @property
    def name(self) -> str:
        return self.attributes.get("name", "").strip()

    @property
    def output(self) -> str:
        return _COLOUR.sub("", "".join(self.problems[0].chunks))

    @property
    def go_function(self) -> str:
        found = _GO_TEST.fullmatch(self.name)
        return found[1] if found and _GO_MARK.search(self.output) else ""


class _Report:
    """The failing cases of a report. It is read as a stream, so what passed costs little."""

    def __init__(self, text: str) -> None:
        self.failing: list[_Case] = []
        self.passed_in_go: set[tuple[str, str]] = set()
        self.fingerprint = blake3()
        self._open: list[tuple[str, dict[str, str]]] = []
        self._case: _Case | None = None
        self._problem: _Problem | None = None
        document = text.lstrip()
        self._lines_above = text.count("\n", 0, len(text) - len(document))
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = self._refuse_doctype
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text
        try:
            self._parser.Parse(document, True)
        except expat.ExpatError as error:
            line, reason = error.lineno + self._lines_above, expat.ErrorString(error.code)
            raise InputError(f"line {line} is not valid XML: {reason}", _HINT) from None

    def _refuse_doctype(self, *_: object) -> None:
        # Entities can only be declared there, so none is ever expanded or fetched.
        raise InputError("it has a DOCTYPE, which a test report may not", _HINT)

    def _start(self, qualified: str, attributes: dict[str, str]) -> None:
        tag = qualified.rpartition(":")[2]
        if not self._open and tag not in ("testsuites", "testsuite"):
            raise InputError("its root element is not testsuites or testsuite", _HINT)
        if len(self._open) > _DEEPEST:
            raise InputError("its elements are nested too deeply", _HINT)
        # Of values, not bytes: a report is the same run however it was saved.
        self.fingerprint.update(repr((tag, sorted(attributes.items()))).encode())
        if tag == "testcase":
            suite = {key: value for _, outer in self._open for key, value in outer.items()}
            self._case = _Case(
                self._parser.CurrentLineNumber + self._lines_above, attributes, suite
            )
        elif tag in ("failure", "error") and self._case and self._open[-1][0] == "testcase":
            if not self._case.problems:
                self.failing.append(self._case)
            message = without_private(attributes.get("message", ""))
            self._problem = _Problem(message, attributes.get("type", ""))
            self._case.problems.append(self._problem)
        inherited = {key: attributes[key] for key in _INHERITED if key in attributes}
        self._open.append((tag, inherited))

    def _end(self, _: str) -> None:
        tag, _inherited = self._open.pop()
        if tag in ("failure", "error") and self._problem:
            self._problem.chunks = [without_private("".join(self._problem.chunks))]
            self._problem = None
        elif tag in ("testcase", "skipped") and (case := self._case):
            if tag == "testcase" and not case.problems and _GO_TEST.fullmatch(case.name):
                self.passed_in_go.add((case.group, case.name))
            if not case.problems:
                self._case = None

    def _text(self, text: str) -> None:
        if self._problem:
            self._problem.chunks.append(text)


class Tree:
    """The work tree's files. Each search returns those that fit best, which may be several."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def named(self, path: str, test: str) -> list[str]:
        """Find `path`, which may start in a subfolder, or be absolute on another machine."""
        parts = PurePosixPath(path).parts
        files = self._by_name.get(parts[-1], []) if parts else []
        if not OUTSIDE.match(path):
            files = [file for file in files if f"/{file}".endswith(f"/{path}")]
        elif fitting := [file for file in files if _shared_end(file, path) > 1 or "/" not in file]:
            files = _best(fitting, lambda file: _shared_end(file, path))
        else:
            return []
        if len(files) > 1:
            files = _best(files, lambda file: test in self._text(file))
        return [path] if path in files else files

    def declaring(self, function: str, package: str) -> list[str]:
        """Find the files of a Go package that declare a test function."""
        files = self._go_tests.get(function, [])
        return _best(files, lambda file: _shared_end(file.rpartition("/")[0], package))

    def titling(self, name: str, suite: str) -> list[str]:
        """Find the JavaScript files with a test. `name` is its groups' titles and its own."""
        words = name.split(" ")
        titles = self._javascript_tests
        in_suite = set(titles.get(suite, ()))
        for start in range(len(words)):
            files = titles.get(" ".join(words[start:]), [])
            if files := [file for file in files if not start or file in in_suite]:
                return files
        return []

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in sorted(set(Git(str(self._root)).unignored())):
            files[file.rpartition("/")[2]].append(file)
        return files

    @cached_property
    def _go_tests(self) -> dict[str, list[str]]:
        return self._declared(_GO_FUNCTION, lambda file: file.endswith("_test.go"))

    @cached_property
    def _javascript_tests(self) -> dict[str, list[str]]:
        return self._declared(_TITLE, JAVASCRIPT_TEST.search)

    def _declared(
        self, declaration: re.Pattern[str], has_tests: Callable[[str], object]
    ) -> dict[str, list[str]]:
        declared = defaultdict(list)
        for file in filter(has_tests, chain.from_iterable(self._by_name.values())):
            for name in set(declaration.findall(self._text(file))):
                declared[name].append(file)
        return declared

    def _text(self, file: str) -> str:
        return text_of(str(self._root / file))


def read(path: Path, *, root: Path) -> Iterator[Entry | Unreadable]:
    """Yield the failing tests of a report, or a folder of reports. `root` is the work tree."""
    return read_each(path, (".xml",), partial(_read_report, Tree(root)))


def _read_report(tree: Tree, file: Path, name: str) -> Iterator[Entry | Unreadable]:
    report = _Report(read_text(file, _FILE_BYTES))
    run = report.fingerprint.hexdigest()[:16]
    # pytest lists a test twice when it fails and then its teardown does too.
    tests: dict[tuple[str | None, ...], _Case] = {}
    for case in _lasting(report):
        if not case.name:
            yield Unreadable(f"{name}:{case.line}", "a failing testcase has no name")
            continue
        identity = (
            case.suite.get("name"),
            *map(case.attributes.get, ("file", "classname", "name")),
        )
        if tests.setdefault(identity, case) is not case:
            tests[identity].problems += case.problems
    for case in tests.values():
        yield _entry(case, _test_file(case, tree), f"{name}:{case.line}", run)


def _lasting(report: _Report) -> list[_Case]:
    """Return the failures, less Go tests that passed on a retry or only have a failing subtest."""
    cases = [
        case
        for case in report.failing
        if not (case.go_function and (case.group, case.name) in report.passed_in_go)
    ]
    # What a parent printed may be only a log, so it goes with its deepest failing subtest.
    heirs = {
        (case.group, case.name[: slash.start()]): case
        for case in sorted(cases, key=lambda case: case.name.count("/"))
        if case.go_function
        for slash in re.finditer("/", case.name[:_LONGEST_REASON])
    }
    for case in cases:
        if (heir := heirs.get((case.group, case.name))) and _reason(case.problems[0]):
            heir.problems += case.problems
    return [case for case in cases if (case.group, case.name) not in heirs]


def _entry(case: _Case, file: str, place: str, run: str) -> Entry:
    group, name = case.group, case.name
    test = _steady(name if name.startswith(group) else f"{group}.{name}")
    uncollected = case.problems[0].message == "collection failure"
    outcome = "cannot be collected" if uncollected else "fails"
    reason = _steady(next(filter(None, map(_reason, case.problems)), ""))
    # jest-junit repeats the test's name as its class.
    topic = group if group not in ("", name) else case.suite.get("name", "")
    texts = (text for problem in case.problems for text in _full_text(problem))
    day = re.match(r"\d{4}-\d\d-\d\d", case.suite.get("timestamp", ""))
    return Entry(
        place=place,
        id=test,
        subject=file or f"topic:{_steady(topic) or 'tests'}",
        statement=f"{test} {outcome}: {reason}" if reason else f"{test} {outcome}",
        detail=_HOME.sub("~", _COLOUR.sub("", "\n\n".join(dict.fromkeys(texts)))),
        kind="defect",
        # Not `test:`, which says that a test was seen to pass.
        evidence=(f"file:{file}",) if file else (),
        date=day[0] if day else "",
        run=run,
    )


def _full_text(problem: _Problem) -> Iterator[str]:
    text = "".join(problem.chunks).strip()
    return filter(None, ("" if problem.message in text else problem.message, text))


def _reason(problem: _Problem) -> str:
    """Return the message's first line or, if that is a placeholder, the output's telling line."""
    message = _COLOUR.sub("", problem.message).strip()
    if message.lower() not in _PLACEHOLDERS:
        return message.partition("\n")[0]
    lines = _COLOUR.sub("", "".join(problem.chunks)).split("\n")
    raised = [line[1:] for line in lines if line.startswith("E   ")]
    told = (line for line in lines if line.strip() and not _ONLY_NAMES_THE_TEST.match(line))
    return raised[-1] if raised else next(told, problem.type)


def _steady(text: str) -> str:
    """Return `text` without what differs from one run to the next."""
    text = _HOME.sub("~", " ".join(text[: 4 * _LONGEST_REASON].split()))
    for pattern, replacement in _VARYING:
        text = pattern.sub(replacement, text)
    return shorten(text, _LONGEST_REASON)


def _test_file(case: _Case, tree: Tree) -> str:
    """Return the path of a test's file, or "" if no file fits or several do."""
    stated = [path.replace("\\", "/").removeprefix("./") for path in _stated_paths(case) if path]
    function = re.split(r"[\[(]", case.name)[0]
    searches = (tree.named(path, function) for path in chain(stated, _likely_paths(case)))
    in_go = tree.declaring(case.go_function, case.group) if case.go_function else []
    files = next(filter(None, chain([in_go], searches)), None)
    if not files and case.group == case.name:
        files = tree.titling(case.name[:_LONGEST_REASON], case.suite.get("name", ""))
    if files:
        return files[0] if len(files) == 1 else ""
    # The file may be on another branch. An absolute path is the runner's, and of no use here.
    return next((path for path in stated if not OUTSIDE.match(path)), "")


def _stated_paths(case: _Case) -> Iterator[str]:
    group = (case.group or case.name)[:_LONGEST_REASON]
    yield from (case.attributes.get("file", ""), case.suite.get("file", ""))
    yield from filter(_SOURCE_FILE.fullmatch, (group, case.suite.get("name", "")[:_LONGEST_REASON]))
    # A Java package looks the same, so something else has to say that this is Python.
    is_python = case.suite.get("name") == "pytest" or ".py" in case.output
    if is_python and (module := _PYTHON_MODULE.fullmatch(group)):
        yield module[1].replace(".", "/") + ".py"


def _likely_paths(case: _Case) -> Iterator[str]:
    """Yield where the test's class would be, and the test files in a .NET or JavaScript stack."""
    for name in (case.group, case.suite.get("name", "")):
        if found := _CLASS.fullmatch(name[:_LONGEST_REASON]):
            yield from (found[1].replace(".", "/") + suffix for suffix in _CLASS_SUFFIXES)
    output = case.output.replace("\\", "/")
    own = f"/{case.group.rpartition('.')[2]}."
    yield from (frame for frame in _DOTNET_FRAME.findall(output) if own in frame)
    frames = _FRAME.findall(output)
    yield from (f for f in frames if JAVASCRIPT_TEST.search(f) and "node_modules/" not in f)


def _best(files: Sequence[str], score: Callable[[str], int]) -> list[str]:
    scores = {file: score(file) for file in files}
    highest = max(scores.values(), default=0)
    return [file for file in files if scores[file] == highest]


def _shared_end(one: str, other: str) -> int:
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return [*(a == b for a, b in pairs), False].index(False)
