"""From a usage error to the mistake in the command: its trigger, which holds no argument."""

from __future__ import annotations

from hardwon.deriver.model.traps import usage_errors as errors
from hardwon.deriver.model.traps.fixes import Mistake
from hardwon.deriver.model.traps.names import (
    SCRIPT_RUNNERS,
    TARGET_RUNNERS,
    is_plain,
    subcommand,
)
from hardwon.deriver.model.traps.trap import ZSH
from hardwon.ledger.input import bar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from hardwon.deriver.model.shell import Run

_PROBES = ("--version", "--help", "-version", "-help")
_INSTALLED = ("/usr/", "/bin/", "/sbin/", "/opt/", "node_modules/", ".venv/", "venv/", "./gradlew")
_INTERPRETERS = ("node", "bun", "deno", "tsx", "ts-node", "ruby", "perl", "php", "java")
_BUILD_AND_RUN = ("go", "cargo", "dotnet", "swift", *SCRIPT_RUNNERS)
_SOURCES = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl", ".php", ".jar")


def find_mistakes(
    blamed: Iterable[tuple[str, str, str]],
    line: str,
    runs: list[Run],
    is_own: Callable[[str], bool],
) -> list[Mistake]:
    """`is_own` says whether a program is the one that this repository builds."""
    found: dict[str, Mistake] = {}
    for kind, token, said in blamed:
        if kind in ZSH:
            if (f"={token}" if kind == errors.EQUALS else token) in line:
                found.setdefault(kind, Mistake(kind, [ZSH[kind][0]]))
            continue
        if f"`{token}" in line:
            continue  # prose in an argument, which the shell took for a command
        speaker = said.removeprefix("Output: ").partition(":")[0].rpartition("/")[2]
        named = [run for run in runs if run.program == speaker and kind != errors.PROGRAM]
        # A wrapper has the words of what it wraps, so the innermost comes first.
        for run in reversed(named or runs):
            if mistake := _LOCATORS[kind](run, token):
                if _is_worth_keeping(mistake, run, is_own):
                    found.setdefault(mistake.trigger, mistake)
                break
    return list(found.values())


def is_storable(words: list[str]) -> bool:
    clean = not any(bar.refusal(name, {"command": " ".join(words)}) for name in bar.EVERY_WRITE)
    return all(map(is_plain, words)) and clean


def _is_worth_keeping(mistake: Mistake, run: Run, is_own: Callable[[str], bool]) -> bool:
    if any(word in _PROBES for word in run.words) or not is_storable(mistake.words):
        return False
    is_local = "/" in run.typed and not run.typed.startswith(_INSTALLED)
    if is_local or run.program.endswith(_SOURCES) or is_own(run.program):
        return False
    # What follows a script's name goes to that script.
    before = run.words[: max(mistake.at, 0)]
    runs_a_script = (run.program in _BUILD_AND_RUN and {"run", "start", "--"} & set(before)) or (
        run.program in _INTERPRETERS and any(word.endswith(_SOURCES) for word in before)
    )
    return mistake.kind == errors.SCRIPT or not runs_a_script


def _program(run: Run, token: str) -> Mistake | None:
    return Mistake.in_run(errors.PROGRAM, run, -1, []) if run.typed == token else None


def _option(run: Run, token: str) -> Mistake | None:
    name = token.partition("=")[0]
    spellings = (name, f"-{name}", f"--{name}")
    for at, word in enumerate(run.words):
        flag = word.partition("=")[0]
        if not (flag.startswith("-") and flag in spellings):
            letter = name.removeprefix("-")
            is_cluster = word[:1] == "-" and word[1:].isalnum() and len(letter) == 1
            if name == "-" and word.startswith("--"):  # as BSD's tools say of any long option
                pass
            elif is_cluster and letter in word[1:]:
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
    parents = [] if run.program in TARGET_RUNNERS else subcommand(run.program, run.words[:at])
    if not parents and at == 1 and is_plain(run.words[0]) and not run.words[0].startswith("-"):
        parents = [] if run.program in TARGET_RUNNERS else run.words[:1]  # only a command has one
    is_script = run.program in (*SCRIPT_RUNNERS, *TARGET_RUNNERS)
    if is_script and "." in token:
        return None  # a file
    return Mistake.in_run(
        errors.SCRIPT if is_script else errors.SUBCOMMAND, run, at, [*parents, token]
    )


def _field(run: Run, token: str) -> Mistake | None:
    for at, word in enumerate(run.words):
        if token in word.removeprefix("--json=").split(","):
            words = [*subcommand(run.program, run.words[:at]), "--json", token]
            return Mistake.in_run(errors.FIELD, run, at, words)
    return None


def _module(run: Run, token: str) -> Mistake | None:
    for at, word in enumerate(run.words):
        if at and run.words[at - 1] == "-m" and word == token:
            return Mistake.in_run(errors.MODULE, run, at, ["-m", token])
    return None


_LOCATORS: dict[str, Callable[[Run, str], Mistake | None]] = {
    errors.PROGRAM: _program,
    errors.OPTION: _option,
    errors.SUBCOMMAND: _word,
    errors.SCRIPT: _word,
    errors.FIELD: _field,
    errors.MODULE: _module,
}
