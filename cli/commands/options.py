"""What commands share, so that an option has one name and one meaning."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hardwon.cli.console import console
from hardwon.deriver import Episode, Knowledge
from hardwon.ledger.input.routes import ROUTES
from hardwon.ledger.input.vocabulary import ORIGINS, SEVERITIES, choice
from hardwon.ledger.system.errors import InputError


def either(choices: Iterable[str]) -> str:
    """List choices for a help text, as in "a, b or c"."""
    *others, last = choices
    return f"{', '.join(others)} or {last}."


def output_path(*names: str, metavar: str = "PATH", help: str) -> Any:
    """Declare an option that names a file to write. It refuses `-`, which would mean stdout."""

    def checked(path: Path | None) -> Path | None:
        if str(path) == "-":
            hint = "name a file; `export` prints without --output"
            raise InputError(f"{names[0]} takes a path, and not -", hint)
        return path and Path(os.path.expanduser(path))  # a shell leaves `--output=~/x` alone

    return Option(*names, metavar=metavar, callback=checked, help=help)


Format = Annotated[
    str,
    Option(
        "--format", metavar="FORMAT", help="text, or github for annotations and a step summary."
    ),
]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would be done, and do nothing.")]
EpisodeId = Annotated[
    str | None, Option("--episode", metavar="ID", help="This episode, not the current one.")
]
Limit = Annotated[int | None, Option(min=0, metavar="N", help="Show at most N; 0 shows all.")]
Label = Annotated[str, Option(metavar="TEXT", help="What the episode is for.")]
Origin = Annotated[str | None, Option(metavar="WHO", help=either(ORIGINS))]
Detail = Annotated[str | None, Option(metavar="TEXT", help="The longer story, or the fix.")]
Severity = Annotated[str | None, Option(metavar="LEVEL", help=either(SEVERITIES))]
AppliesTo = Annotated[
    list[str] | None, Option(metavar="GLOB", help="Other files that it is true of. Repeatable.")
]
Evidence = Annotated[
    list[str] | None,
    Option(
        metavar="TYPE:VALUE",
        help="file:, issue: or claim:, or a receipt: test:, commit:, doc:, user:, review:. "
        "Repeatable.",
    ),
]
Allow = Annotated[
    list[str] | None,
    Option(
        metavar="CLASS", help="Override a class of the capture bar; never credential. Repeatable."
    ),
]
Ref = Annotated[str, Argument(metavar="REF", help="An id, or the start of an id or digest.")]
Refs = Annotated[
    list[str],
    Argument(metavar="REF...", help="Ids, or the starts of ids or digests."),
]
Reason = Annotated[str, Option(metavar="WHY", help="For whoever reads it later.")]


Filters = dict[str, Any]
"""The filters that were typed, under the names of `Selection`'s fields."""
Command = Callable[..., None]

_FILTERS = {
    "about": ("PATH", "Only this subject, or what is under this folder."),
    "route": ("ROUTE", f"Only {either(ROUTES)}"),
    "kind": ("KIND", "Only this kind."),
    "min_episodes": ("N", "Only subjects seen in N episodes or more."),
    "tag": ("TAG", "Only records with this tag."),
    "source": ("TOOL|PATH", "Only imports from this tool, such as mulch, or this file."),
    "older_than": ("AGE", "Only records at least this old: days, or 90d, 6m or 1y."),
    "flag": ("FLAG", "Only records with this flag, such as missing or stale."),
    "episode": ("ID", "Only this episode's candidates."),
}


def gathering(group: str, options: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Offer `options` in place of a command's parameter `group`, which gets those that were typed.

    Each option is given by its name and its annotation.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**given: Any) -> None:
            typed = {name: value for name in options if (value := given.pop(name)) is not None}
            command(**{group: typed}, **given)

        own = signature(command).parameters
        parameters, at = list(own.values()), list(own).index(group)
        parameters[at : at + 1] = (
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in options.items()
        )
        vars(gathered)["__signature__"] = Signature(parameters)
        return gathered

    return decorate


def with_filters(*, but: Collection[str] = ()) -> Callable[[Command], Command]:
    """Replace a command's parameter `filters` with one option for each filter not in `but`."""
    return gathering("filters", {name: _filter(name) for name in _FILTERS if name not in but})


def _filter(name: str) -> Any:
    metavar, text = _FILTERS[name]
    type_, least = (int, 0) if metavar == "N" else (str, None)
    option = Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, min=least)
    return Annotated[type_ | None, option]


def is_for_github(format_: str) -> bool:
    return choice("format", format_, ("text", "github")) == "github"


def open_knowledge() -> Knowledge:
    if console.personal:
        return Knowledge.personal(reporter=console)
    return Knowledge.open(".", reporter=console)


def open_recorder(episode: str | None) -> Knowledge | Episode:
    knowledge = open_knowledge()
    return knowledge.episode(episode) if episode else knowledge
