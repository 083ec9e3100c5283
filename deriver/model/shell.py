"""What a shell command line does: the programs that it runs, where, and on which files.

`shell_syntax` cuts the line into simple commands. This module knows what their words mean.
"""

from __future__ import annotations

import re
from functools import cached_property, reduce
from itertools import dropwhile, islice, takewhile

from hardwon.deriver.model.shell_syntax import SUBSTITUTED, Command, Quoted, Scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator


_STEPS = 50_000
_DEEPEST = 8
_MOST_GUESSES = 100
_LONGEST_FOLDER = 4096
_UNKNOWN_FOLDER = "$OLDPWD"
_BEFORE_A_COMMAND = ("!", "{", "if", "then", "elif", "else", "while", "until", "do")
_NO_COMMAND = ("", "}", "fi", "done", "esac", "for", "case", "select")
_POWERSHELLS = ("pwsh", "powershell", "iex", "invoke-expression")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su", *_POWERSHELLS)
# Any program may run the words that follow it, except these, which only print, search or file them.
_TAKING_TEXT = (
    *("echo", "printf", "grep", "egrep", "rg", "ag", "sed", "awk", "jq", "cat", "head", "tail"),
    *("less", "wc", "diff", "ls", "cd", "mkdir", "rm", "cp", "mv", "tee", "man", "tldr", "which"),
    *("type", "whereis", "pgrep", "git", "gh", "glab", "hardwon", "curl", "write-host"),
    *("write-output", "select-string", "set-content", "add-content", "get-command", "get-help"),
    *("[", "[[", ":", "ack", "logger", "notify-send"),
)
_RUNNING_NOTHING = (
    *("command -v", "command -V", "sudo -l", "python -c", "python3 -c", "bash -n", "node -e"),
    *("docker rm", "podman rm", "npm rm", "pnpm rm"),
)
_NAMING_A_PROGRAM = ("install", "add", "info", "show", "search", "help")
_MOSTLY_SUBCOMMANDS = ("install", "patch", "copy", "move", "del")
_GIT_RUNS = frozenset(("foreach", "bisect", "rebase", "filter-branch"))
_CODE_OPTIONS = ("-c", "--command", "--run", "--exec")
_MESSAGE_OPTIONS = ("-m", "-k", "-p", "--message", "--title", "--body", "--description", "--prompt")
# After a word with one of these endings, what is in quotes is a script's data or a test's name.
_TAKING_PROSE = (".py", ".js", ".mjs", ".ts", ".rb", "test", "jest", "mocha", "rspec", "create")
# Traps name the program that a line is run for, so they need wrappers that are beyond doubt.
_LAUNCHERS = (
    *("sudo", "doas", "env", "time", "timeout", "nice", "stdbuf", "xargs", "exec", "command"),
    *("nohup", "setsid", "rtk", "npx", "bunx", "pnpx", "uvx", "python", "python3"),
)
_LAUNCHING_WORDS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pdm", "pipx"), ("run",)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "bundle"), ("exec", "dlx", "x")),
    "rtk": ("proxy",),
    "mise exec": ("--",),
    "find": ("-exec", "-execdir"),
}
_VALUED = ("-u", "-C", "-I", "-p", "-s", "--python", "--with", "--from", "--package", "--project")
# A `cd` behind one of these moves the shell itself.
_IN_THE_SAME_SHELL = ("eval", "command", "time")
_CHANGING_FOLDER = ("cd", "pushd", "popd", "chdir", "set-location", "push-location")
_FOLDER_OPTIONS = {
    "git": "-C --git-dir --work-tree",
    **dict.fromkeys(("make", "gmake", "rake"), "-C --directory"),
    **dict.fromkeys(("npm", "npx", "pnpm"), "-C --prefix --dir"),
    **dict.fromkeys(("yarn", "bun", "deno"), "--cwd"),
    **dict.fromkeys(("uv", "poetry", "pdm"), "-C --directory --project"),
    **dict.fromkeys(("just", "task", "composer"), "-d --dir --working-dir --working-directory"),
    **dict.fromkeys(("gradle", "gradlew"), "-p --project-dir"),
    **dict.fromkeys(("env", "go", "cargo", "mise"), "-C --chdir --cd --manifest-path"),
    **dict.fromkeys(("terraform", "tofu"), "-chdir"),
    "sudo": "-D --chdir",
}
_GIT_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_FILTERS = ("sed", "gsed", "perl", "ruby", "awk", "gawk", "yq", "clang-format")
_PRINTERS = ("cat", "head", "tail", "sed", "Get-Content")
_POWERSHELL_PIECE = r"""(?xms)
    @(?P<quote>['"])[ \t]*\r?\n (?P<here_string>.*?) (?:^(?P=quote)@|\Z)
  | (?P<comment> <\# .*? (?:\#>|\Z) | (?<![^\s;]) \# [^\n]* )
  | (?P<assignment> (?<![^\n;{(]) [ \t]*+ (?:\[[\w.]++\])? \$[\w:.]++ [ \t]*+ \+?= )
  | '[^']*+'? | "(?:`.|[^"`])*+"? | `\r?. | \$\{[^}]*+\}? | [{},\\]
"""
_POWERSHELL_MARKS = {"{": "(", "}": ")", ",": " "}


class Run:
    """One program that a line runs, with the words that it is given.

    `typed` is the program as it was written, and `program` its bare name. `folder` is where it is
    started. Like every path here, that is absolute, under `~`, or relative to where the line
    starts. It has a `$` in it where only the shell could tell.
    """

    def __init__(self, typed: str, words: list[str], command: Command, folder: str) -> None:
        self.typed, self.words, self.command, self.folder = typed, words, command, folder
        file = typed.replace("\\", "/").rpartition("/")[2]
        name = file.partition("@")[0]  # as in `npx prisma@latest`
        self.program = name.removesuffix(".exe").removesuffix(".cmd")
        self.name = self.program.lower()
        """The program as Windows and macOS look for it."""
        self.is_wrapper = self.is_wrapped = False

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words if not word.startswith("-")]

    @cached_property
    def input(self) -> list[str]:
        """The texts that the line spells out for it, in a here-document or through a pipe."""
        texts = [text for command in self.command.pipeline for text in _printed(command)]
        self.command.pipeline.clear()  # a text is read once
        return texts

    def values_of(self, options: Collection[str]) -> list[str]:
        """Return what the options are given, whether as `-C a`, `-Ca` or `--dir=a`."""
        values = []
        for word, following in zip(self.words, [*self.words[1:], "."], strict=False):
            name, equals, value = word.partition("=")
            if word == "--":
                break
            if name in options:
                values.append(value if equals else following)
            elif word[:2] in options:
                values.append(word[2:])
        return values

    def working_folder(self) -> str:
        """Return the folder that the program moves to, as `cd` and `git -C` do, or stays in."""
        if self.name in _CHANGING_FOLDER:
            steps = self.operands[:1] or [_UNKNOWN_FOLDER]
        else:
            steps = self.values_of(_FOLDER_OPTIONS.get(self.program, "").split())
        folder = reduce(joined, steps, self.folder)
        return folder if len(folder) <= _LONGEST_FOLDER else _UNKNOWN_FOLDER

    def files_read(self) -> list[str]:
        """Return the files that it prints. An option's value may be among them."""
        if self.program not in _PRINTERS or self.is_in_place():
            return []
        inputs = [target for operator, target in self.command.redirections if operator == "<"]
        return self.paths([*self.operands, *inputs])

    def globs(self) -> list[str]:
        """Return the paths among its words that the shell would expand."""
        bare = (word for word in self.operands if not isinstance(word, Quoted))
        return self.paths([word for word in bare if any(mark in word for mark in "*?[{")])

    def outputs(self) -> list[str]:
        """Return the words that name the files which its output is redirected to."""
        return [
            target
            for operator, target in self.command.redirections
            if ">" in operator and not (operator == ">&" and (target.isdigit() or target == "-"))
        ]

    def is_in_place(self) -> bool:
        """Return whether it is a filter that is told to change its files, as `sed -i` is."""
        return self.name in _FILTERS and any(map(_in_place, self.words))

    def after_git_options(self) -> list[str]:
        """Return git's words from its command on: `push x` of `git -C app push x`."""
        words = _without_options(self.words, _GIT_VALUED)
        # A variable in the command's place may hold more options.
        return words[1:] if words and words[0].startswith("$") else words

    def paths(self, words: list[str]) -> list[str]:
        return [joined(self.folder, word) for word in words]


class Runs(list[Run]):
    """What a line is sure to run, each wrapper first: `sudo make all` runs `sudo`, then `make`."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._variables: dict[str, list[str]] = {"PWD": ["."]}
        self.is_whole = True
        """False if the line was too long or too deeply wrapped to read."""

    @cached_property
    def possible(self) -> list[Run]:
        """These runs, and what each would run if it were a wrapper, as any program may be."""
        scripts, texts = Runs(Scanner(_STEPS)), Runs(Scanner(_STEPS))
        scripts.extend(self)
        guesses = []
        for run in scripts:  # which grows
            is_code = "ssh" in (run.name, *run.words) or any(w in _CODE_OPTIONS for w in run.words)
            for guess in islice(_guesses(run, is_code=is_code), _MOST_GUESSES):
                guesses.append(guess)
                if run.is_wrapper and run.name != "ssh":  # what it wraps has the same words
                    continue
                if " " in guess.typed:
                    # What may be prose counts only where it starts with the command.
                    (scripts if is_code else texts).read(guess.typed, run.folder)
                elif script := _script(guess):
                    scripts.read(script, run.folder)
        self.is_whole &= scripts.is_whole
        return [*scripts, *guesses, *texts]

    def spellings(self, path: str) -> list[str]:
        """Return a path with each value that the line gives to the last variable in it."""
        start, sign, rest = path.rpartition("$")
        name = "".join(takewhile(lambda char: char.isalnum() or char == "_", rest.lstrip("{")))
        end = rest.removeprefix(f"{{{name}}}" if rest.startswith("{") else name)
        values = self._variables.get(name, [])[:_MOST_GUESSES] if sign else []
        folder, _, prefix = start.rpartition("/")
        return [joined(folder, prefix + value + end) for value in values] or [path]

    def read(self, script: str, folder: str, depth: int = 0, *, is_document: bool = False) -> str:
        """Add the runs of a script, and return the folder that its shell ends in."""
        if depth > _DEEPEST:
            self.is_whole = False
            return folder
        folders: dict[tuple[int, ...], str] = {(): folder}
        for command in self._scanner.commands(script, is_document=is_document):
            self._variables.update(_assigned(command.words))
            shell = command.brackets
            while shell not in folders:
                shell = shell[:-1]
            for document in command.expanded:
                self.read(document, folders[shell], depth + 1, is_document=True)
            if run := _run_of(command.words, command, folders[shell]):
                folders[command.brackets] = self._add(run, depth)
        self.is_whole &= self._scanner.steps > 0
        return folders[()]

    def _add(self, run: Run, depth: int) -> str:
        if depth > _DEEPEST:
            self.is_whole = False
            return run.folder
        self.append(run)
        count, folder = len(self), run.working_folder()
        if script := _script(run):
            folder = self.read(script, folder, depth + 1)
        elif inner := _run_of(_launched(run), run.command, folder):
            folder = self._add(inner, depth + 1)
        run.is_wrapped, run.is_wrapper = depth > 0, len(self) > count
        return folder if run.name in (*_CHANGING_FOLDER, *_IN_THE_SAME_SHELL) else run.folder


def runs(line: str, *, is_powershell: bool = False) -> Runs:
    found = Runs(Scanner(_STEPS))
    found.read(_from_powershell(line) if is_powershell else line, ".")
    return found


def _run_of(words: list[str], command: Command, folder: str) -> Run | None:
    for at, word in enumerate(words):
        name, equals, _ = word.partition("=")
        if word in _BEFORE_A_COMMAND or (equals and name.removesuffix("+").isidentifier()):
            continue
        run = Run(word, words[at + 1 :], command, folder)
        if run.program not in _NO_COMMAND:
            return run
        break
    # `> file` and `done > file` write it as the command that does nothing would.
    bare = Run(":", [], command, folder)
    return bare if words is command.words and bare.outputs() else None


def _assigned(words: list[str]) -> dict[str, list[str]]:
    """Return the values that `a=b` or `for a in b c` gives to a variable."""
    if words[:1] == ["for"] and words[2:3] == ["in"]:
        return {words[1]: words[3:]}
    name, equals, value = words[-1].partition("=") if words else ("", "", "")
    return {name: [value]} if equals and (len(words) == 1 or words[0] == "export") else {}


def _guesses(run: Run, *, is_code: bool) -> Iterator[Run]:
    """Yield a run for each word at which a wrapped command could start."""
    if _runs_nothing(run) or any(word in _NAMING_A_PROGRAM for word in run.words[:1]):
        return
    before, is_prose = "", run.name.endswith(_TAKING_PROSE)
    for at, word in enumerate(run.words):
        start = word.partition("=")[2] if word.startswith("-") else word  # as in `--run='a b'`
        is_message = " " in word and (
            before in _MESSAGE_OPTIONS
            or word.startswith(_MESSAGE_OPTIONS)
            or (is_prose and not is_code)
        )
        is_subcommand = word in _MOSTLY_SUBCOMMANDS and run.words[at - 1] != "--"
        if start and not (is_message or is_subcommand):
            yield (guess := Run(start, run.words[at + 1 :], run.command, run.folder))
            if word in _TAKING_TEXT and _runs_nothing(guess) and not before.startswith("-"):
                return
        is_prose |= word.endswith(_TAKING_PROSE) and " " not in word and before[:1] != "-"
        before = "" if word == "--" else word


def _runs_nothing(run: Run) -> bool:
    if run.name == "git":
        return _GIT_RUNS.isdisjoint(run.after_git_options()[:3])
    return run.name in _TAKING_TEXT or _opening(run) in _RUNNING_NOTHING


def _opening(run: Run) -> str:
    return " ".join([run.name, *run.words[:1]])


def _launched(run: Run) -> list[str]:
    """Return the words of the command that a well-known wrapper runs."""
    marks = _LAUNCHING_WORDS.get(run.name) or _LAUNCHING_WORDS.get(_opening(run), ())
    start = next((at + 1 for at, word in enumerate(run.words) if word in marks), 0)
    if not (start or run.name in _LAUNCHERS or run.name in _SHELLS) or _runs_nothing(run):
        return []
    rest = _without_options(run.words[start:], ("-W", "-X") if "python" in run.name else _VALUED)
    return [] if not rest or " " in rest[0] or "-" in run.words[:1] else rest


def _script(run: Run) -> str:
    """Return the code that a shell is given as a word, in a here-document or through a pipe."""
    if run.name == "sudo" and not _launched(run):  # as `sudo -i` starts a shell
        return "\n".join(run.input)
    if run.name not in (*_SHELLS, "ssh", "eval", "source", ".") or _runs_nothing(run):
        return ""
    rest = _without_options(run.words, ("-o", "-O", "-eo", "-euo", "-euxo", "-ExecutionPolicy"))
    options = run.words[: len(run.words) - len(rest)]
    has_c = run.name != "ssh" and any("c" in each and each[1] != "-" for each in options)
    code = [" ".join(rest)] if run.name in ("eval", *_POWERSHELLS) else rest[:1] if has_c else []
    is_login = run.name in ("ssh", "su") and "-c" not in run.words
    if rest[:1] in ([], [SUBSTITUTED], ["/dev/stdin"]) or "-s" in options or is_login:
        code = run.input
    script = "\n".join(code)
    return _from_powershell(script) if run.name in _POWERSHELLS else script


def _printed(command: Command) -> list[str]:
    """Return the text that a command spells out for the next one in a pipe."""
    words = [*dropwhile(_BEFORE_A_COMMAND.__contains__, command.words)]
    if words[:1] in (["echo"], ["printf"]):
        words = _without_options(words[1:], ())
        return [text.replace("\\n", "\n") for text in (" ".join(words), *words[1:])]
    return command.documents or [word for word in words[:1] if " " in word]


def _without_options(words: list[str], valued: Collection[str]) -> list[str]:
    """Return `words` from the first that is no option, no option's value and no number."""
    at = 0
    while at < len(words) and (words[at].startswith("-") or words[at].rstrip("smh").isdigit()):
        at += 2 if words[at] in valued else 1
    return words[at:]


def _in_place(word: str) -> bool:
    letters, has_i, _ = word.partition("i")
    is_short = letters == "-" or (letters[:1] == "-" and letters[1:].isalnum())
    is_short &= not word.startswith(("-I", "-M"))  # whose value follows, as in `ruby -Ilib`
    return word.startswith(("--in-place", "--inplace")) or (is_short and bool(has_i))


def joined(folder: str, path: str) -> str:
    first, slash, rest = path.partition("/")
    if first in ("$HOME", "${HOME}"):
        return f"~{slash}{rest}"
    is_absolute = path.startswith(("/", "~", "\\")) or path[1:2] == ":"
    return path if is_absolute else f"{folder}/{path}"


def _from_powershell(line: str) -> str:
    """Respell a PowerShell line, so that the POSIX scanner finds the same commands in it."""
    return re.sub(_POWERSHELL_PIECE, _respelled, line)


def _respelled(piece: re.Match[str]) -> str:
    if piece["quote"]:
        return "'{}'".format(piece["here_string"].replace("'", "'\\''"))
    if piece["comment"] or piece["assignment"]:
        return " "
    # A backslash only parts folders, and the backtick does the escaping.
    return _POWERSHELL_MARKS.get(piece[0]) or piece[0].replace("\\", "/").replace("`", "\\")
