"""Where a review opens: the cards by topic, each topic to be promoted, skipped or entered."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

import typer
from attrs import frozen

from hardwon.cli.console import Elastic, Line, Styled, console
from hardwon.cli.rendering import claim_line
from hardwon.cli.terminal_review.cards import Card, ref_of, whole_text_lines
from hardwon.cli.terminal_review.keys import CardReview, Decision, ask, confirm
from hardwon.deriver import Knowledge, Record
from hardwon.deriver.model.record import ADDABLE
from hardwon.ledger.input.routes import is_path
from hardwon.ledger.system import globs
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.text import plural, shorten

_FOLDER_DEPTH = 2
_LONGEST_NAME = 28
_SUBJECTS_NAMED = 3
_KEYS = "enter go in  {}s skip  l list  g go to  a all cards  u undo  q quit"
_CLAIMS_SHOWN = 3
_ROWS_FOR_THE_REST = 11
_FEWEST_TOPICS = 5


@frozen
class Topic:
    name: str
    cards: Sequence[Card]

    @property
    def can_be_promoted(self) -> bool:
        """Say whether one key may promote it all. A card that changes a lesson needs its own."""
        return all(card.group and not card.record.replaces for card in self.cards)


def by_topic(cards: Sequence[Card]) -> list[Topic]:
    """Group the cards: what bears on lessons, topics by recurrence and size, then additions."""
    named: dict[str, list[Card]] = {}
    # A tag such as `author:ann` says where a record is from, and not what it is about.
    tags = Counter(tag for card in cards for tag in card.record.tags if ":" not in tag)
    for card in cards:
        if card.group and not card.record.replaces:
            named.setdefault(_topic_of(card.record, tags), []).append(card)
    topics = [
        Topic("contested claims", [card for card in cards if card.record.contested]),
        Topic(
            "lessons called wrong", [c for c in cards if c.record.wrong_votes and not c.additions]
        ),
        Topic("corrections", [card for card in cards if card.group and card.record.replaces]),
        *sorted((Topic(*each) for each in named.items()), key=_weight, reverse=True),
        Topic("additions to lessons", [card for card in cards if card.additions]),
    ]
    return [topic for topic in topics if topic.cards]


def overview_lines(topics: Sequence[Topic], start: int, rows: int) -> Iterator[Line]:
    """Yield the topics from the one at `start`, as many as there are `rows` for."""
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
    """Name a record's topic: its own, or else its commonest tag, folder or subject prefix."""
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


class Overview:
    def __init__(self, knowledge: Knowledge, cards: list[Card]) -> None:
        self._knowledge = knowledge
        self._cards = cards
        self._topics = by_topic(cards)
        self._position = 0
        self._decisions: list[Decision] = []
        self._visits: list[CardReview] = []

    def run(self) -> None:
        if not self._cards:
            console.write(["nothing waits for review"])
            return
        try:
            self._list_topics()
            while self._position < len(self._topics) or self._wants_to_undo_the_last():
                self._take_a_key(self._topics[self._position])
        except EOFError:
            pass
        finally:
            console.write(["", self._summary()])

    def _list_topics(self) -> None:
        rows = max(shutil.get_terminal_size().lines - _ROWS_FOR_THE_REST, _FEWEST_TOPICS)
        console.write(["", *overview_lines(self._topics, self._position, rows)])

    def _take_a_key(self, topic: Topic) -> None:
        waiting = self._waiting(topic)
        may_promote = waiting and topic.can_be_promoted
        place = f"--- topic {self._position + 1} of {len(self._topics)} ---"
        count = len(waiting) if topic.can_be_promoted else len(topic.cards)
        records = waiting if topic.can_be_promoted else [card.record for card in topic.cards]
        console.write(
            [
                "",
                Styled("faint", place),
                (Styled("strong", topic.name), f"  {count} waiting"),
                *map(claim_line, records[:_CLAIMS_SHOWN]),
                Styled("note", _KEYS.format("p promote all  " if may_promote else "")),
            ]
        )
        actions: dict[str, Callable[[], None]] = {
            **dict.fromkeys("\r\n", lambda: self._enter(topic.cards, self._position + 1)),
            **dict.fromkeys("s ", lambda: self._decided("skipped", count)),
            "a": lambda: self._enter(self._cards, len(self._topics)),
            "l": lambda: console.write(line for r in records for line in whole_text_lines(r)),
            "t": lambda: console.write(overview_lines(self._topics, 0, len(self._topics))),
            "g": self._go_to,
            "u": self._undo,
        }
        if may_promote:
            actions["p"] = lambda: self._promote(topic, waiting)
        while (key := typer.getchar()) not in actions:
            if key == "q":
                raise EOFError
        try:
            actions[key]()
        except HardwonError as error:
            console.write([Styled("bad", error.message), Styled("faint", error.hint)])

    def _waiting(self, topic: Topic) -> list[Record]:
        """Return the topic's records that still wait, without any recorded since the start."""
        now = {record.id: record for record in self._knowledge.records("candidate")}
        return [now[c.record.id] for c in topic.cards if c.group and c.record.id in now]

    def _enter(self, cards: Sequence[Card], afterwards: int) -> None:
        visit = CardReview(self._knowledge, list(cards))
        self._visits.append(visit)
        if visit.run():
            self._position = afterwards
        if self._position == len(self._topics):
            raise EOFError  # the last card has offered its own undo
        self._list_topics()

    def _promote(self, topic: Topic, shown: list[Record]) -> None:
        if not confirm(f"promote {plural(len(shown), 'claim')} in {topic.name}?"):
            return
        if list(map(_content, self._waiting(topic))) != list(map(_content, shown)):
            console.write([Styled("note", "it changed while you read it; look again")])
            return
        # Of those that share a key, the rest become sightings of the first.
        refs = {record.key or record.id: ref_of(record) for record in reversed(shown)}
        reason = "kept in review, with its whole topic"
        review = self._knowledge.promote(*sorted(refs.values()), reason=reason)
        position, digests = self._position, [record.digest for record in review.records]
        if digests:
            self._decided(
                "promoted", len(digests), lambda: self._knowledge.restore(*digests, reason="undone")
            )
        if review.refused:
            self._position = position
            why = ", ".join(sorted({refusal.class_ for refusal in review.refused}))
            console.write([Styled("bad", f"{len(review.refused)} refused as {why}; go in to see")])

    def _go_to(self) -> None:
        places = {topic.name: place for place, topic in enumerate(self._topics)}
        places |= {str(place + 1): place for place in range(len(self._topics))}
        if (typed := ask("topic (a number or a name): ")) in places:
            self._position = places[typed]
        elif typed:
            console.write([Styled("bad", "there is no such topic; t lists all")])

    def _decided(self, outcome: str, count: int, undo: Callable[[], object] | None = None) -> None:
        self._decisions.append(Decision(self._position, outcome, count, undo))
        self._position += 1
        console.write([Styled("good", f"{outcome} {count}")])

    def _undo(self) -> None:
        if self._decisions:
            if undo := self._decisions[-1].undo:
                undo()
            decision = self._decisions.pop()
            self._position = decision.position
            console.write([Styled("good", f"undone: {decision.outcome} {decision.count}")])

    def _wants_to_undo_the_last(self) -> bool:
        console.write(["", Styled("note", "That was the last. u undoes it; any other key ends.")])
        if typer.getchar() == "u":
            self._undo()
        return self._position < len(self._topics)

    def _summary(self) -> str:
        counts = sum((visit.counts() for visit in self._visits), Counter[str]())
        for decision in self._decisions:
            counts += Counter({decision.outcome: decision.count})
        done = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
        saved = "; commit .hardwon to share it" if set(counts) - {"skipped"} else ""
        return f"{done or 'nothing decided'}{saved}"


def _content(record: Record) -> list[object]:
    return [getattr(record, name) for name in ("id", "statement", *ADDABLE)]
