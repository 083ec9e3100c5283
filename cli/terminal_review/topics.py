"""The topics of a review: which one a card is under, and how they are drawn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from attrs import frozen

from hardwon.cli.console import Elastic, Line, Styled
from hardwon.cli.terminal_review.cards import Card
from hardwon.deriver.model.record import Record
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system import globs
from hardwon.ledger.system.text import plural, shorten

_FOLDER_DEPTH = 2
_LONGEST_NAME = 28
_SUBJECTS_NAMED = 3


@frozen
class Topic:
    name: str
    cards: Sequence[Card]

    @property
    def can_be_promoted(self) -> bool:
        """Contests and additions need a decision each."""
        return all(card.group for card in self.cards)


def by_topic(cards: Sequence[Card]) -> list[Topic]:
    """Contests first and additions last. Between them, the most recurrent, then the largest."""
    named: dict[str, list[Card]] = {}
    # A tag such as `author:ann` says where a record is from, and not what it is about.
    tags = Counter(tag for card in cards for tag in card.record.tags if ":" not in tag)
    for card in cards:
        if card.group:
            named.setdefault(_topic_of(card.record, tags), []).append(card)
    topics = [
        Topic("contested claims", [c for c in cards if not (c.group or c.additions)]),
        *sorted((Topic(*each) for each in named.items()), key=_weight, reverse=True),
        Topic("additions to lessons", [card for card in cards if card.additions]),
    ]
    return [topic for topic in topics if topic.cards]


def overview_lines(topics: Sequence[Topic], start: int, rows: int) -> Iterator[Line]:
    """The topics from the one at `start`, as many as there are `rows` for."""
    claims = plural(sum(len(topic.cards) for topic in topics[start:]), "claim")
    yield Styled("strong", f"{claims} in {plural(len(topics) - start, 'topic')}")
    shown = topics[start : start + rows]
    width = min(max(len(topic.name) for topic in shown), _LONGEST_NAME)
    for number, topic in enumerate(shown, start + 1):
        subjects = list(dict.fromkeys(card.record.about for card in topic.cards))
        missing = sum("missing" in card.record.flags for card in topic.cards)
        yield (
            Styled("note", f"{number:3}"),
            f"  {shorten(topic.name, width):{width}}  {len(topic.cards):4}",
            Styled("bad", f"  {missing} missing" if missing else ""),
            Elastic(f"  {', '.join(subjects[:_SUBJECTS_NAMED])}", "faint"),
        )
    if more := len(topics) - start - len(shown):
        yield Styled("faint", f"  +{plural(more, 'topic')} (t lists all)")


def _weight(topic: Topic) -> tuple[int, int]:
    return max(len(card.group.episodes) for card in topic.cards if card.group), len(topic.cards)


def _topic_of(record: Record, tags: Counter[str]) -> str:
    """Its own topic, or else its commonest tag, its folder, or the sort of its subject."""
    prefix, _, name = record.about.partition(":")
    if prefix == "topic":
        return name
    if own := [tag for tag in record.tags if tag in tags]:
        return max(own, key=tags.__getitem__)
    if not is_path(record.about):
        return f"{prefix}:"
    path = PurePosixPath(record.about)
    folder = path.parent if path.suffix or globs.is_glob(path.name) else path
    return f"{'/'.join(folder.parts[:_FOLDER_DEPTH]) or '.'}/"
