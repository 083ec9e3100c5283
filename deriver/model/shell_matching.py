"""Whether a shell line runs the command that a lesson is about."""

from __future__ import annotations

from itertools import pairwise, takewhile

from hardwon.deriver.model.shell_syntax import Quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.deriver.model.shell import Run, Runs

_LONG_WITH_ONE_DASH = ("find", "go", "terraform", "tofu", "java", "openssl", "xcodebuild", "ffmpeg")
_MOST_IN_A_GROUP = 3
_SYNONYMS = {
    "rm": {"-R": "-r", "--recursive": "-r", "-Recurse": "-r", "--force": "-f", "-Force": "-f"},
    "git": {"--force": "-f"},
}


def includes(line: Runs, pattern: Runs) -> bool:
    """Return whether a line may run everything that another, more general line does."""
    return all(any(is_case_of(run, general) for run in line.possible) for general in pattern)


def telling_word(general: Run) -> str:
    """Return a word that each case of a command has, since its program may have many lessons."""
    return [*_in_order(general), general.name][0].lower()


def is_case_of(run: Run, general: Run) -> bool:
    """Return whether it runs that program with those words in order, and those options anywhere."""
    if run.name != general.name or (_asks_for_help(run) and not _asks_for_help(general)):
        return False
    if run.name == "git" and general.after_git_options()[:1] not in (
        [],
        run.after_git_options()[:1],
    ):
        return False
    wanted = _in_order(general)
    if wanted and run.words[:1] == ["help"] != wanted[:1]:
        return False
    # A subcommand is no option's value in quotes, as in `terraform plan -out 'destroy'`.
    if wanted and wanted[0] == general.words[0] and wanted[0] not in _unquoted(run):
        return False
    rest, given = iter(run.words), {part for word in run.words for part in _spellings(word, run)}
    return all(word in rest for word in wanted) and all(
        word in given or given.issuperset(_flags(word, general)) for word in general.words
    )


def _in_order(general: Run) -> list[str]:
    """Return the words whose order counts: those that are no option, and follow none."""
    pairs = pairwise(["", *general.words])
    return [word for before, word in pairs if not (before.startswith("-") or word.startswith("-"))]


def _unquoted(run: Run) -> list[str]:
    """Return its words without the options' values that are in quotes."""
    if not run.words or run.words[0].startswith("-"):
        return run.words
    pairs = pairwise(["", *run.words])
    return [word for before, word in pairs if not (isinstance(word, Quoted) and before[:1] == "-")]


def _spellings(word: str, run: Run) -> list[str]:
    return [word, *word.split("=", 1), *_flags(word, run)] if word.startswith("-") else [word]


def _flags(word: str, run: Run) -> list[str]:
    """Return the options that a word stands for: `-r` and `-f` for `-rf`."""
    synonyms, letters = _SYNONYMS.get(run.name, {}), word[1:]
    if word in synonyms or not (word.startswith("-") and letters.isalnum()):
        return [synonyms.get(word, word)]
    is_of_a_cmdlet = "-" in run.name and len(letters) > _MOST_IN_A_GROUP  # `Remove-Item -Force`
    if run.name in _LONG_WITH_ONE_DASH or is_of_a_cmdlet:
        return [word.lower()]
    return [synonyms.get(f"-{letter}", f"-{letter}") for letter in letters]


def _asks_for_help(run: Run) -> bool:
    if run.name == "git" and run.after_git_options()[1:] == ["-h"]:  # elsewhere it may be a host
        return True
    return "--help" in takewhile(lambda word: word != "--", _unquoted(run))
