"""What a shell command line does: the programs that it runs, where, and on which files.

`shell_syntax` cuts the line into simple commands. This module knows what their words mean.
"""

from __future__ import annotations

from functools import reduce

from hardwon.deriver.model.shell_syntax import Command, Quoted, Scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_STEPS = 50_000
_DEEPEST = 8
_LONGEST_FOLDER = 4096
_UNKNOWN_FOLDER = "$OLDPWD"
_BEFORE_A_COMMAND = ("!", "{", "if", "then", "elif", "else", "while", "until", "do")
_NO_COMMAND = ("", "}", "fi", "done", "esac", "for", "case", "select", "function")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_UV_OPTIONS = (
    "-p --python -w --with --with-requirements --with-editable --from --project --directory "
    "--package --extra --group --env-file --index"
)
_NPM_OPTIONS = "-p --package -w --workspace --prefix"
_PNPM_OPTIONS = "-C --dir -F --filter --package"

# What runs the command that follows it, with those of its options that take a value.
_WRAPPERS = {
    "sudo": "-u --user -g --group -C -D --chdir -h -p -R -T -U",
    "doas": "-u -C",
    "env": "-u --unset -C --chdir",
    "time": "-f --format -o --output",
    "timeout": "-s --signal -k --kill-after",
    "nice": "-n --adjustment",
    "stdbuf": "-i -o -e",
    "watch": "-n --interval",
    "xargs": "-a -d -E -I -L -n -P -s --max-args --max-procs",
    "exec": "-a",
    **dict.fromkeys(
        ("command", "nohup", "setsid", "rtk proxy", "rtk", "bundle exec", "mise exec"), ""
    ),
    **dict.fromkeys(("npx", "bunx", "npm exec", "bun x"), _NPM_OPTIONS),
    **dict.fromkeys(("pnpx", "pnpm exec", "pnpm dlx"), _PNPM_OPTIONS),
    **dict.fromkeys(("yarn exec", "yarn dlx"), "--cwd -p --package"),
    **dict.fromkeys(("uvx", "uv run"), _UV_OPTIONS),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "pipx run"), "-C --spec"),
    **dict.fromkeys(("python", "python3"), "-W -X"),
    **dict.fromkeys(_SHELLS, "-o -O -eo -euo -euxo"),
}
# With one of these options, a wrapper runs no program.
_RUNS_NOTHING = {
    "command": ("-v", "-V"),
    "sudo": ("-l", "-e"),
    **dict.fromkeys(("python", "python3"), ("-c", "-")),
    **dict.fromkeys(_SHELLS, ("-n", "-s")),
}
# A `cd` behind one of these moves the shell itself.
_IN_THE_SAME_SHELL = ("eval", "command", "time")
_CHANGING_FOLDER = ("cd", "pushd", "popd", "chdir", "Set-Location")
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
_PRINTERS = ("cat", "head", "tail", "sed", "Get-Content")


class Run:
    """One program that a line runs, with the words that it is given.

    `typed` is the program as it was written, and `program` its bare name. `folder` is where it is
    started. Like every path here, that is absolute, under `~`, or relative to where the line
    starts. It has a `$` in it where only the shell could tell.
    """

    def __init__(
        self, typed: str, words: list[str], redirections: list[tuple[str, str]], folder: str
    ) -> None:
        self.typed, self.words, self.redirections, self.folder = typed, words, redirections, folder
        file = typed.replace("\\", "/").rpartition("/")[2]
        name = file.partition("@")[0]  # as in `npx prisma@latest`
        self.program = name.removesuffix(".exe").removesuffix(".cmd")
        self.is_wrapper = self.is_wrapped = False

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words if not word.startswith("-")]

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
        if self.program in _CHANGING_FOLDER:
            steps = self.operands[:1] or [_UNKNOWN_FOLDER]
        else:
            steps = self.values_of(_FOLDER_OPTIONS.get(self.program, "").split())
        folder = reduce(_joined, steps, self.folder)
        return folder if len(folder) <= _LONGEST_FOLDER else _UNKNOWN_FOLDER

    def files_read(self) -> list[str]:
        """Return the files that it prints. An option's value may be among them."""
        if self.program not in _PRINTERS or self._writes_its_operands():
            return []
        inputs = [target for operator, target in self.redirections if operator == "<"]
        return self._paths([*self.operands, *inputs])

    def files_written(self) -> list[str]:
        """Return the files that it edits, or that its output is redirected to."""
        outputs = [
            target
            for operator, target in self.redirections
            if ">" in operator and not (operator == ">&" and (target.isdigit() or target == "-"))
        ]
        return self._paths([*outputs, *(self.operands if self._writes_its_operands() else ())])

    def is_case_of(self, general: Run) -> bool:
        """Return whether it runs that program with those words in order, and any others between."""
        rest = iter(self.words)
        return (
            self.program == general.program
            and not self._only_quotes(general.words[:1])
            and all(any(_fits(word, wanted) for word in rest) for wanted in general.words)
        )

    def _only_quotes(self, subcommand: list[str]) -> bool:
        """Return whether the subcommand is only an option's value, as in `git commit -m 'push'`."""
        words = self.words
        if not subcommand or subcommand[0] not in words[1:] or words[0].startswith("-"):
            return False
        is_value = (
            at and isinstance(word, Quoted) and words[at - 1].startswith("-")
            for at, word in enumerate(words)
            if word == subcommand[0]
        )
        return all(is_value)

    def _writes_its_operands(self) -> bool:
        return self.program == "tee" or (self.program == "sed" and any(map(_in_place, self.words)))

    def _paths(self, words: list[str]) -> list[str]:
        return [_joined(self.folder, word) for word in words]


class Runs(list[Run]):
    """A line's runs. `is_whole` is false if it was too long or too deeply wrapped to read."""

    is_whole = True


def runs(line: str) -> Runs:
    """Return what a line runs, each wrapper first: `sudo make all` runs `sudo`, then `make`."""
    found, scanner = Runs(), Scanner(_STEPS)
    _add(found, scanner.commands(line), scanner, folder=".", depth=0)
    found.is_whole &= scanner.steps > 0
    return found


def includes(line: list[Run], pattern: list[Run]) -> bool:
    """Return whether a line runs everything that another, more general line does."""
    return all(any(run.is_case_of(general) for run in line) for general in pattern)


def _add(found: Runs, commands: list[Command], scanner: Scanner, folder: str, depth: int) -> str:
    """Add the runs of `commands` to `found`, and return the folder that their shell ends in."""
    # As a closure it would be a cycle, which keeps every line of a long replay in memory.
    for command in commands:
        if not (run := _run_of(command, folder)):
            continue
        if depth > _DEEPEST:
            found.is_whole = False
            break
        found.append(run)
        inner = _wrapped(run, scanner)
        run.is_wrapped, run.is_wrapper = depth > 0, bool(inner)
        if run.program in _CHANGING_FOLDER:
            folder = run.working_folder()
        elif inner:
            last = _add(found, inner, scanner, run.working_folder(), depth + 1)
            folder = last if run.program in _IN_THE_SAME_SHELL else folder
    return folder


def _run_of(command: Command, folder: str) -> Run | None:
    for at, word in enumerate(command.words):
        name, equals, _ = word.partition("=")
        if word in _BEFORE_A_COMMAND or (equals and name.removesuffix("+").isidentifier()):
            continue
        run = Run(word, command.words[at + 1 :], command.redirections, folder)
        if run.program not in _NO_COMMAND:
            return run
        break
    # `> file` and `done > file` write it as the command that does nothing would.
    bare = Run(":", [], command.redirections, folder)
    return bare if bare.files_written() else None


def _wrapped(run: Run, scanner: Scanner) -> list[Command]:
    """Return the commands that a program is told to run."""
    program, words = run.program, run.words
    if program == "eval":
        return scanner.commands(" ".join(words))
    if program == "find":
        starts = (at for at, word in enumerate(words) if word in ("-exec", "-execdir"))
        return [Command(words[at + 1 :]) for at in [*starts][:1]]
    for name, valued in _WRAPPERS.items():
        wrapper, _, subcommand = name.partition(" ")
        if wrapper != program:
            continue
        options, rest = _split_options(words, valued.split())
        if subcommand:
            if rest[:1] != [subcommand]:
                continue
            options, rest = _split_options(rest[1:], valued.split())
        if not rest or any(option in _RUNS_NOTHING.get(name, ()) for option in options):
            return []
        if program in _SHELLS and any("c" in o and not o.startswith("--") for o in options):
            return scanner.commands(rest[0])
        if program == "mise" and "--" in rest:  # after the tools to use
            return [Command(rest[rest.index("--") + 1 :])]
        return [Command(rest[1:] if program == "timeout" else rest)]  # after its duration
    return []


def _split_options(words: list[str], valued: list[str]) -> tuple[list[str], list[str]]:
    """Return the options that `words` start with, and what comes after them."""
    at, options = 0, []
    while at < len(words) and words[at].startswith("-"):
        options.append(words[at])
        at += 2 if words[at] in valued else 1
    return options, words[at:]


def _fits(word: str, wanted: str) -> bool:
    return word == wanted or (wanted.startswith("-") and word.startswith(f"{wanted}="))


def _in_place(word: str) -> bool:
    letters, has_i, _ = word.partition("i")
    is_short = letters == "-" or (letters[:1] == "-" and letters[1:].isalpha())
    return word.startswith("--in-place") or (is_short and bool(has_i))


def _joined(folder: str, path: str) -> str:
    first, slash, rest = path.partition("/")
    if first in ("$HOME", "${HOME}"):
        return f"~{slash}{rest}"
    is_absolute = path.startswith(("/", "~", "\\")) or path[1:2] == ":"
    return path if is_absolute else f"{folder}/{path}"
