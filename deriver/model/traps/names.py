"""Naming a command by its program and subcommand, so that no argument is ever kept."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.model.shell import Run

SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "deno", "composer", "mise")
TARGET_RUNNERS = ("make", "gmake", "just", "task", "rake", "gradle", "gradlew")

# Nothing in a word tells a subcommand from an argument, so only these programs are taken to have
# one. Beside each are those of its subcommands that have subcommands of their own.
_SUBCOMMANDS = {
    "git": "remote stash worktree submodule maintenance notes bisect lfs sparse-checkout",
    "gh": "pr issue run repo release workflow auth label gist search cache secret",
    "go": "mod tool work",
    "uv": "pip tool python",
    **dict.fromkeys(("docker", "podman"), "compose image container volume network buildx"),
    **dict.fromkeys(SCRIPT_RUNNERS, "run run-script task"),
    **dict.fromkeys(TARGET_RUNNERS, ""),
    **dict.fromkeys(
        """cargo rustup kubectl helm terraform tofu pip pip3 poetry pdm conda brew apt apt-get gem
        bundle rails mvn dotnet swift flutter dart mix golangci-lint ruff biome pre-commit jj hg
        docker-compose systemctl aws gcloud az""".split(),  # noqa: SIM905
        "",
    ),
}
_INCIDENTAL = frozenset(
    """cd echo printf export set source . sleep true false test [ mkdir rm cp mv chmod touch ls cat
    head tail less wc sort uniq tee cut tr grep rg sed awk find file stat which type""".split()  # noqa: SIM905
)
_LONGEST_WORD = 32
_PUNCTUATION = str.maketrans("", "", "-_:.+")


def is_plain(word: str) -> bool:
    """Short, with no path or value in it, and nothing that a shell or a prompt would act on."""
    letters = word.translate(_PUNCTUATION)
    return len(word) <= _LONGEST_WORD and letters.isascii() and letters.isalnum()


def is_incidental(program: str) -> bool:
    """Whether it only prepares for a line's real work, or looks at files or output."""
    return program in _INCIDENTAL


def subcommand(program: str, words: list[str]) -> list[str]:
    if program not in _SUBCOMMANDS:
        return []
    groups, found = _SUBCOMMANDS[program].split(), []
    for at, word in enumerate(words):
        before = words[at - 1] if at else ""
        may_be_a_value = before.startswith("-") and "=" not in before
        if word.startswith("-") or "=" in word or may_be_a_value:
            if may_be_a_value and is_plain(word) and before not in ("-C", "-F", "--filter"):
                break  # if it was the subcommand after all, the next word is an argument
            continue
        if not is_plain(word) or "." in word:
            break
        found.append(word)
        if len(found) == 2 or word not in groups:
            break
    return found


def main_command(runs: list[Run]) -> str:
    """What a line is run for, such as `make test` in `cd app && make test | tail`."""
    for run in runs:
        if not (run.is_wrapper or is_incidental(run.program)) and is_plain(run.program):
            return " ".join([run.program, *subcommand(run.program, run.words)])
    return ""
