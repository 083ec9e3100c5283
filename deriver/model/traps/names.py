"""Telling names from arguments, by their shape and their place, so that no argument is kept."""

from __future__ import annotations

import re

from hardwon.deriver.model.traps import usage_errors as errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.model.shell import Run

SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "deno", "composer", "mise")
TARGET_RUNNERS = ("make", "gmake", "just", "task", "rake", "gradle", "gradlew")
INTERPRETERS = ("node", "bun", "deno", "tsx", "ts-node", "ruby", "perl", "php", "java")

# Nothing in a word tells a subcommand from an argument, so only these programs are taken to have
# one. Beside each are those of its subcommands that have subcommands of their own.
_SUBCOMMANDS = {
    "git": "remote stash worktree submodule maintenance notes bisect lfs sparse-checkout",
    "gh": "pr issue run repo release workflow auth label gist search cache secret",
    "go": "mod tool work",
    "uv": "pip tool python run",
    "kubectl": "config rollout auth",
    **dict.fromkeys(("docker", "podman"), "compose image container volume network buildx"),
    **dict.fromkeys(SCRIPT_RUNNERS, "run run-script task"),
    **dict.fromkeys(TARGET_RUNNERS, ""),
    **dict.fromkeys(
        """cargo rustup helm terraform tofu pip pip3 poetry pdm conda brew apt apt-get gem
        bundle rails mvn dotnet swift flutter dart mix golangci-lint ruff biome pre-commit jj hg
        docker-compose systemctl aws gcloud az""".split(),  # noqa: SIM905
        "",
    ),
}
# These only prepare for a line's real work, or look at files or output.
_INCIDENTAL = frozenset(
    """cd echo printf export set source . sleep true false test [ mkdir rm cp mv chmod touch ls cat
    head tail less wc sort uniq tee cut tr grep rg sed awk find file stat which type""".split()  # noqa: SIM905
)
_WELL_KNOWN = {*_SUBCOMMANDS, *INTERPRETERS, "python", "python3", "pytest", "timeout", "jq", "rg"}
_TAKING_NO_VALUE = ("-s", "--silent", "-q", "--quiet", "-k", "--no-pager")
_TAKING_A_VALUE = ("-C", "-F", "--filter", "--prefix", "--cwd", "--dir")
# For any other program, `-pWORD` may be `-p` and its value.
_WITH_ONE_DASH = ("find", "go", "gofmt", "terraform", "tofu", "ffmpeg", "openssl", "xcodebuild")
_NUMBERED = r"[a-z]{1,3}\d{1,2}[a-z]?|(?:python|sqlite|base|oauth|http|sha)\d{1,3}(?:sum)?"
_RANDOM = r"[a-z]{17}|[b-df-hj-np-tv-xz]{7}|^[a-f]{8,}$"
_LONGEST_WORD = 32


def is_name(word: str) -> bool:
    """Return whether a word looks like `test:e2e` or `mergedAt`, and not like a key or an id."""
    unversioned = re.sub(r"(?:[.-]\d\d?){1,2}$|\+\+$", "", word)
    parts = re.split(r"[-_:.]|(?<=[a-z])(?=[A-Z][a-z])", unversioned)
    numbered = [part for part in parts if not part.isalpha()]
    return (
        len(word) <= _LONGEST_WORD
        and word.isascii()
        and word[:1].islower()
        and all(part.islower() or part.istitle() for part in parts)
        and not any(re.search(_RANDOM, part.lower()) for part in parts)
        and len(numbered) <= 1
        and all(re.fullmatch(_NUMBERED, part) for part in numbered)
    )


def is_trigger(kind: str, words: list[str]) -> bool:
    """Return whether each word has the shape of a name, and stands where its program takes one."""
    program, *rest = words
    if not (is_name(program) and program.islower()):
        return False
    if kind == errors.PROGRAM or not rest:
        return kind == errors.PROGRAM and not rest
    *parents, token = rest
    if kind in (errors.FIELD, errors.MODULE):
        parents = [word for word in parents if word not in ("--json", "-m")]
    if subcommand(program, parents) != parents:
        return False
    if kind == errors.OPTION:
        return _is_flag(program, token)
    if kind in (errors.SCRIPT, errors.SUBCOMMAND):
        is_in_place = len(parents) <= 1 and all(is_group(program, each) for each in parents)
        # Go has all of its groups, and blames one for a mistake in the word after it.
        if not is_in_place or "." in token or (program == "go" and is_group(program, token)):
            return False
    return is_name(token) and (token.islower() or kind != errors.SUBCOMMAND)


def _is_flag(program: str, flag: str) -> bool:
    if len(flag) == 2:
        return flag[0] == "-" and flag.isascii() and flag[1].isalnum()
    is_long = flag.startswith("--") or (flag.startswith("-") and program in _WITH_ONE_DASH)
    return is_long and is_name(flag[1:].removeprefix("-"))


def stands_as_a_program(run: Run, line: str) -> bool:
    """Return false for a value's end that the shell ran, as in `KEY= word` or `KEY=a&word`."""
    if run.program in _WELL_KNOWN:
        return True
    value = r"""=(?:"[^"]{0,200}"|'[^']{0,200}'|[^\s;&|"']){0,200}(?:[ \t]|\\\n)+"""
    stray = rf"""(?:{value}|[^\s&|][;&|]|\$\(|`)["']?{re.escape(run.typed)}(?![\w-])"""
    return not re.search(stray, line)


def is_group(program: str, word: str) -> bool:
    return word in _SUBCOMMANDS.get(program, "").split()


def without_options(words: list[str]) -> list[str]:
    """Drop the options, except those whose value may be the next word."""
    kept, rest = [], iter(words)
    for word in rest:
        is_whole = word.startswith("-") and (word.partition("=")[2] or word[2:].isdigit())
        if word in _TAKING_A_VALUE:
            kept += [] if next(rest, None) else [word]
        elif not (is_whole or word in _TAKING_NO_VALUE):
            kept.append(word)
    return kept


def subcommand(program: str, words: list[str]) -> list[str]:
    if program not in _SUBCOMMANDS:
        return []
    found = []
    for word in without_options(words)[:2]:
        if not is_name(word) or "." in word:
            break
        found.append(word)
        if not is_group(program, word):
            break
    return found


def main_command(line: str, runs: list[Run]) -> str:
    """Return what a line is run for, such as `make test` in `cd app && make test | tail`."""
    for run in runs:
        if run.is_wrapper or run.program in _INCIDENTAL:
            continue
        if is_trigger(errors.PROGRAM, [run.program]) and stands_as_a_program(run, line):
            return " ".join([run.program, *subcommand(run.program, run.words)])
    return ""
