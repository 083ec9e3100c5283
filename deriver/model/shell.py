"""The programs that a shell command line runs, each with its words."""

from __future__ import annotations

from hardwon.deriver.model.shell_syntax import Quoted, Scanner

_STEPS = 50_000
_DEEPEST = 8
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


class Run:
    """One program, by its name without a folder, and the words that it is given."""

    __slots__ = ("is_wrapped", "is_wrapper", "program", "typed", "words")

    def __init__(self, program: str, words: list[str], typed: str = "") -> None:
        self.program, self.words = program, words
        self.typed = typed
        """The program as it was written, with its folder."""
        self.is_wrapper = self.is_wrapped = False

    def is_case_of(self, general: Run) -> bool:
        """Whether it is that program, with those words in order, and any others between."""
        rest = iter(self.words)
        return (
            self.program == general.program
            and not self._only_quotes(general.words[:1])
            and all(any(_fits(word, wanted) for word in rest) for wanted in general.words)
        )

    def _only_quotes(self, subcommand: list[str]) -> bool:
        """As `git commit -m 'push'` does."""
        words = self.words
        if not subcommand or subcommand[0] not in words[1:] or words[0].startswith("-"):
            return False
        is_value = (
            at and isinstance(word, Quoted) and words[at - 1].startswith("-")
            for at, word in enumerate(words)
            if word == subcommand[0]
        )
        return all(is_value)


class Runs(list[Run]):
    """Unless it `is_whole`, the line was too long or too deeply wrapped to read it all."""

    is_whole = True


def runs(line: str) -> Runs:
    """A wrapper comes before what it wraps: `sudo make all` runs `sudo`, and then `make`."""
    found, scanner = Runs(), Scanner(_STEPS)
    for words in scanner.commands(line):
        _add(found, words, scanner, depth=0)
    found.is_whole &= scanner.steps > 0
    return found


def _add(found: Runs, words: list[str], scanner: Scanner, depth: int) -> None:
    # As a closure it would be a cycle, which keeps every line of a long replay in memory.
    if not (run := _run_of(words)):
        return
    if depth > _DEEPEST:
        found.is_whole = False
        return
    found.append(run)
    run.is_wrapped = depth > 0
    for inner in _wrapped(run, scanner):
        run.is_wrapper = True
        _add(found, inner, scanner, depth + 1)


def includes(line: list[Run], pattern: list[Run]) -> bool:
    """Whether a line runs all that another, more general one does."""
    return all(any(run.is_case_of(general) for run in line) for general in pattern)


def _fits(word: str, wanted: str) -> bool:
    return word == wanted or (wanted.startswith("-") and word.startswith(f"{wanted}="))


def _run_of(words: list[str]) -> Run | None:
    for at, word in enumerate(words):
        name, equals, _ = word.partition("=")
        if word in _BEFORE_A_COMMAND or (equals and name.removesuffix("+").isidentifier()):
            continue
        file = word.replace("\\", "/").rpartition("/")[2]
        name = file.partition("@")[0]  # as in `npx prisma@latest`
        program = name.removesuffix(".exe").removesuffix(".cmd")
        return None if program in _NO_COMMAND else Run(program, words[at + 1 :], word)
    return None


def _wrapped(run: Run, scanner: Scanner) -> list[list[str]]:
    """The commands that a program is told to run."""
    program, words = run.program, run.words
    if program == "eval":
        return scanner.commands(" ".join(words))
    if program == "find":
        starts = (at for at, word in enumerate(words) if word in ("-exec", "-execdir"))
        return [words[at + 1 :] for at in [*starts][:1]]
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
            return [rest[rest.index("--") + 1 :]]
        return [rest[1:] if program == "timeout" else rest]  # after its duration
    return []


def _split_options(words: list[str], valued: list[str]) -> tuple[list[str], list[str]]:
    """The options that `words` start with, and what comes after them."""
    at, options = 0, []
    while at < len(words) and words[at].startswith("-"):
        options.append(words[at])
        at += 2 if words[at] in valued else 1
    return options, words[at:]
