"""`knowledge review`."""

import sys

from hardwon.cli.commands import options
from hardwon.cli.console import console
from hardwon.cli.terminal_review.cards import stack
from hardwon.cli.terminal_review.overview import Overview
from hardwon.ledger.system.errors import InputError


def review(
    about: options.About = None,
    route: options.Route = None,
    kind: options.KindFilter = None,
    min_episodes: options.MinEpisodes = None,
    tag: options.Tag = None,
    source: options.Source = None,
    older_than: options.OlderThan = None,
    flag: options.Flag = None,
    as_json: options.Json = False,
) -> None:
    """Go through the queue in a terminal, one key for each decision.

    It opens with the topics, each of which can be promoted whole, skipped or entered.
    Contested claims come first, then the most recurrent, then what repeats would add to lessons.
    Each decision is saved as it is made.

    Examples:
        hardwon knowledge review --about lib
    """
    if console.as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            "review is interactive, and needs a terminal",
            "see `hardwon knowledge candidates`, then use "
            "`promote REF --reason WHY`, `reject REF --reason WHY` or `merge REF --into REF`",
        )
    knowledge = options.open_knowledge()
    groups = knowledge.groups(
        about=about,
        route=route,
        kind=kind,
        min_episodes=min_episodes or 1,
        tag=tag,
        source=source,
        older_than=older_than,
        flag=flag,
    )
    Overview(knowledge, stack(groups)).run()
