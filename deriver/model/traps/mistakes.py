"""Finding the word of a command that a usage error blames, without keeping any argument."""

from __future__ import annotations

import re

from hardwon.deriver.model.shell_syntax import Quoted
from hardwon.deriver.model.traps import names
from hardwon.deriver.model.traps import usage_errors as errors
from hardwon.deriver.model.traps.names import SCRIPT_RUNNERS, TARGET_RUNNERS, subcommand
from hardwon.deriver.model.traps.trap import ZSH, Mistake
from hardwon.ledger.input import bar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.deriver.model.shell import Run

_PROBES = ("--version", "--help", "-version", "-help")
_INSTALLED = ("/usr/", "/bin/", "/sbin/", "/opt/", "node_modules/", ".venv/", "venv/", "./gradlew")
_BUILD_AND_RUN = ("go", "cargo", "dotnet", "swift", *SCRIPT_RUNNERS)
_SOURCES = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl", ".php", ".jar")
_SECRETS = ("password", "passwd", "pass", "passphrase", "token", "secret", "key")
# After any other target, a word may have been meant as its argument.
_PLAIN_TARGETS = ("all", "clean", "build", "test", "check", "lint", "fmt")


def find_mistakes(
    line: str,
    runs: list[Run],
    blamed: list[tuple[str, str, str]],
    runs_for: Callable[[str], list[Run]],
    is_own: Callable[[str], bool],
) -> list[Mistake]:
    """Return the mistakes in a shell line, given what its output `blamed`.

    `runs_for` gives the runs that can show a kind of mistake, and `is_own` says whether this
    repository builds a program.
    """
    found: dict[str, Mistake] = {}
    for kind, token, said in blamed:
        if kind in ZSH:
            is_here = len(runs_for(kind)) == len(runs)
            if is_here and (f"={token}" if kind == errors.EQUALS else token) in line:
                found.setdefault(kind, Mistake(kind, [ZSH[kind][0]]))
            continue
        if f"`{token}" in line:
            continue  # prose in an argument, which the shell took for a command
        speaker = said.removeprefix("Output: ").partition(":")[0].rpartition("/")[2]
        if kind == errors.PROGRAM and (speaker == "sudo" or re.search(r"\bPATH=", line)):
            continue  # it was looked for in other folders than usual
        named = [run for run in runs if run.program == speaker and kind != errors.PROGRAM]
        located = {run: each for run in named or runs if (each := _LOCATORS[kind](run, token))}
        # The error may be of any run that has the token, so all of them must have run here.
        if not located or not located.keys() <= set(runs_for(kind)):
            continue
        run, mistake = located.popitem()  # a wrapper has the words of what it wraps, which is last
        was_passed_on = not named and speaker in run.words  # as by `box exec ls --all`
        if not was_passed_on and _is_worth_keeping(mistake, run, line, is_own):
            found.setdefault(mistake.trigger, mistake)
    return list(found.values())


def is_storable(words: list[str]) -> bool:
    return not any(bar.refusal(name, {"command": " ".join(words)}) for name in bar.EVERY_WRITE)


def _is_worth_keeping(mistake: Mistake, run: Run, line: str, is_own: Callable[[str], bool]) -> bool:
    if any(word in _PROBES for word in run.words) or not _is_in_a_names_place(mistake, run, line):
        return False
    if not (names.is_trigger(mistake.kind, mistake.words) and is_storable(mistake.words)):
        return False
    is_local = "/" in run.typed and not run.typed.startswith(_INSTALLED)
    if is_local or run.program.endswith(_SOURCES) or is_own(run.program):
        return False
    # What follows a script's name goes to that script.
    before = run.words[: max(mistake.at, 0)]
    runs_a_script = (run.program in _BUILD_AND_RUN and {"run", "start"} & set(before)) or (
        run.program in names.INTERPRETERS and any(word.endswith(_SOURCES) for word in before)
    )
    return mistake.kind == errors.SCRIPT or not runs_a_script


def _is_in_a_names_place(mistake: Mistake, run: Run, line: str) -> bool:
    if not names.stands_as_a_program(run, line):
        return False
    if mistake.kind == errors.PROGRAM:
        return not isinstance(run.typed, Quoted)
    word, before = run.words[mistake.at], run.words[: mistake.at]
    if mistake.kind in (errors.SCRIPT, errors.SUBCOMMAND):
        others = names.without_options(before)
        if run.program in TARGET_RUNNERS:
            others = [other for other in others if other not in _PLAIN_TARGETS]
        is_text = isinstance(word, Quoted) and mistake.kind == errors.SUBCOMMAND
        return others == mistake.words[1:-1] and not is_text
    if mistake.kind == errors.OPTION:
        is_text = isinstance(word, Quoted) and "=" not in word
        is_value = any(each[:1] == "-" and each.endswith((*_SECRETS, "=")) for each in before[-1:])
        return not (is_text or is_value or "--" in before)
    return True


def _program(run: Run, token: str) -> Mistake | None:
    return Mistake.in_run(errors.PROGRAM, run, -1, []) if run.typed == token else None


def _option(run: Run, token: str) -> Mistake | None:
    name = token.partition("=")[0]
    spellings = (name, f"-{name}", f"--{name}")
    for at, word in enumerate(run.words):
        flag = word.partition("=")[0]
        if not (flag.startswith("-") and flag in spellings):
            letter = name.removeprefix("-")
            letters = word[1:] if word[1:].isalpha() and len(word) <= 5 else word[1:2]
            is_cluster = word[:1] == "-" and len(letter) == 1
            if name == "-" and word.startswith("--"):  # as BSD's tools say of any long option
                pass
            elif is_cluster and letter in letters:
                flag = f"-{letter}"
            else:
                continue
        return Mistake.in_run(
            errors.OPTION, run, at, [*subcommand(run.program, run.words[:at]), flag]
        )
    return None


def _word(run: Run, token: str) -> Mistake | None:
    if token not in run.words:
        return None
    at = run.words.index(token)
    if run.program == "go" and names.is_group("go", token) and run.words[at + 1 :]:
        at += 1  # `go mod tidyy` prints `go mod: unknown command`
    parents = [] if run.program in TARGET_RUNNERS else subcommand(run.program, run.words[:at])
    kind = errors.SCRIPT if run.program in (*SCRIPT_RUNNERS, *TARGET_RUNNERS) else errors.SUBCOMMAND
    return Mistake.in_run(kind, run, at, [*parents, run.words[at]])


def _field(run: Run, token: str) -> Mistake | None:
    for at, word in enumerate(run.words):
        is_list = word.startswith("--json=") or run.words[at - 1 : at] == ["--json"]
        if is_list and token in word.removeprefix("--json=").split(","):
            words = [*subcommand(run.program, run.words[:at]), "--json", token]
            return Mistake.in_run(errors.FIELD, run, at, words)
    return None


def _module(run: Run, token: str) -> Mistake | None:
    for at, word in enumerate(run.words):
        launcher = "run" if run.program == "uv" else "-m"
        if at and run.words[at - 1] == launcher and word == token:
            return Mistake.in_run(errors.MODULE, run, at, [launcher, token])
    return None


_LOCATORS: dict[str, Callable[[Run, str], Mistake | None]] = {
    errors.PROGRAM: _program,
    errors.OPTION: _option,
    errors.SUBCOMMAND: _word,
    errors.SCRIPT: _word,
    errors.FIELD: _field,
    errors.MODULE: _module,
}
