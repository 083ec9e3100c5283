"""The commands about episodes."""

import json
from typing import Annotated, Any

from typer import Argument, Option

from hardwon.cli.commands import options
from hardwon.cli.commands.options import DryRun, EpisodeId, Limit, open_knowledge
from hardwon.cli.console import Line, Styled, console
from hardwon.cli.rendering import derivation_lines
from hardwon.deriver import Derivation, Episode
from hardwon.ledger.event_names import ENVELOPE
from hardwon.ledger.system.errors import HardwonError, InputError
from hardwon.ledger.system.text import plural, shorten

Named = Annotated[
    str | None, Argument(metavar="[EPISODE]", help="By default the current one, or the last.")
]

_EPISODES_SHOWN = 20


def start(
    new: Annotated[bool, Option("--new", help="Start another even if one is open.")] = False,
    label: options.Label = "",
    origin: options.Origin = None,
) -> None:
    """Start an episode and print its id. If one is already open here, print that one's.

    Examples:
        hardwon session start --label "upgrade the parser"
        HARDWON_EPISODE=$(hardwon session start --new --origin script) && export HARDWON_EPISODE
    """
    episode = open_knowledge().start(new=new, label=label, origin=origin)
    console.answer({"episode": episode.id}, [episode.id])


def end(named: Named = None, episode: EpisodeId = None) -> None:
    """Write the episode's candidates, and close it. Safe to repeat.

    Examples:
        hardwon session end
        hardwon session end --json | jq -r '.paths[]'
    """
    found = _find(named or episode)
    if found is None:
        console.warn("no episode is open")
    _report(found.end() if found else Derivation())


def derive(
    episode: EpisodeId = None,
    dry_run: DryRun = False,
    restore: Annotated[
        bool,
        Option("--restore", help="Bring back lost candidates and verdicts, as after `git clean`."),
    ] = False,
    stranded: Annotated[
        bool, Option("--stranded", help="Adopt what a removed worktree left on no branch.")
    ] = False,
) -> None:
    """Write the episode's candidates now, and leave it open.

    Examples:
        hardwon knowledge derive
        hardwon knowledge derive --restore --dry-run
    """
    if restore and stranded:
        raise InputError("--restore and --stranded are separate jobs", "run one, then the other")
    recorder = options.open_recorder(episode)
    _report(recorder.derive(dry_run=dry_run, restore=restore, stranded=stranded))
    if dry_run:
        console.warn("this was a dry run: nothing was written")


def list_(limit: Limit = None) -> None:
    """List the episodes of this clone, newest first.

    Examples:
        hardwon session list
        hardwon session list --json | jq -r '.episodes[] | select(.status == "open") | .id'
    """
    shown = _EPISODES_SHOWN if limit is None and not console.as_json else limit
    found = open_knowledge().episodes(limit=shown and shown + 1)
    episodes = found[: shown or None]
    lines: list[Line] = [
        (
            Styled("id", episode.id),
            f"  {episode.status:9}  {episode.origin:6}  {plural(episode.notes, 'note')}",
            f"  {episode.label}".rstrip(),
        )
        for episode in episodes
    ]
    if len(found) > len(episodes):
        lines.append(Styled("faint", "and more (--limit 0 shows all)"))
    console.answer({"episodes": episodes}, lines or ["no episodes yet"])


def show(named: Named = None, episode: EpisodeId = None) -> None:
    """Show one episode's events.

    Examples:
        hardwon session show
        hardwon session show --json | jq -r '.events[].event'
    """
    found = _find(named or episode)
    if found is None:
        raise HardwonError("there is no current episode", "pick one from: hardwon session list")
    events = found.events()
    lines: list[Line] = [("episode ", Styled("id", found.id)), *map(_event_line, events)]
    console.answer({"episode": found.id, "events": events}, lines)


def _find(episode: str | None) -> Episode | None:
    knowledge = open_knowledge()
    return knowledge.episode(episode) if episode else knowledge.current_episode()


def _report(derivation: Derivation) -> None:
    console.answer(derivation, derivation_lines(derivation))


def _event_line(event: dict[str, Any]) -> Line:
    fields = (
        f"{key}={shorten(json.dumps(value, ensure_ascii=False), 120)}"
        for key, value in event.items()
        if key not in ENVELOPE
    )
    name = Styled("strong", event["event"])
    return Styled("faint", f"{event['at']}  "), name, f"  {' '.join(fields)}".rstrip()
