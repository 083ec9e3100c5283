"""The terminal review: a card for each claim, and a key for each decision."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import typer
from attrs import define, frozen

from hardwon.cli.commands.candidates import group_heading
from hardwon.cli.commands.records import detail_lines, record_line, step_line
from hardwon.cli.console import Line, Styled, console
from hardwon.deriver.groups import Group
from hardwon.deriver.knowledge import Knowledge
from hardwon.deriver.record import Record, Step
from hardwon.ledger.errors import HardwonError, RefusedError
from hardwon.ledger.text import one_line, plural

_KEYS = "p promote  r reject  m merge  e edit  s skip  u undo  q quit  ? more"
_CONTEST_KEYS = "1-9 take that side  s skip  u undo  q quit"
_HELP = """p  promote          P  promote though the capture bar objects
r  reject           x  reject, and mute later repeats
w  reject, saying why                R  reject the rest of this group
m  merge into a similar lesson       1-9  merge into that one
e  edit the statement                d  show the whole detail
s  skip             S  skip the rest of this group
u  undo             q  quit; every decision is already saved"""
_DETAIL_LINES = 8
_OVERRIDABLE = ("personal", "chatter", "duplicate", "derivable")


@frozen
class Card:
    """One claim. `group` is None for a contested one."""

    ref: str
    group: Group | None


@define
class Decision:
    """What was done at a card, and how to take it back."""

    position: int
    outcome: str
    count: int = 1
    undo: Callable[[], object] = lambda: None


class Desk:
    def __init__(self, knowledge: Knowledge, contested: list[Record], groups: list[Group]) -> None:
        self._knowledge = knowledge
        self._cards = [Card(record.digest, None) for record in contested]
        for group in groups:
            times = Counter(record.digest for record in group.candidates)
            self._cards += [Card(digest, group) for digest, _ in times.most_common()]
        self._position = 0
        self._decisions: list[Decision] = []
        self._record: Record
        self._similar: list[Record] = []
        self._sides: list[Step] = []
        self._sides_offered: dict[str, list[Step]] = {}

    def run(self) -> None:
        try:
            while self._position < len(self._cards) or self._wants_to_undo_the_last():
                if self._deal() and not self._take_keys():
                    break
        except EOFError:
            pass
        finally:
            console.write(["", self._summary()])

    # Showing

    def _deal(self) -> bool:
        """Show the next card, unless an earlier decision has dealt with it."""
        card = self._cards[self._position]
        self._record, history = self._knowledge.show(card.ref)
        if card.group is None:
            disputed = [step for step in history if step.disputed]
            self._sides, self._similar = self._sides_offered.setdefault(card.ref, disputed), []
        elif self._record.status == "candidate":
            self._sides, self._similar = [], self._knowledge.similar_lessons(self._record)
        else:
            self._position += 1
            return False
        console.write(self._card_lines(card))
        return True

    def _card_lines(self, card: Card) -> Iterator[Line]:
        record = self._record
        yield ""
        yield Styled("faint", f"--- {self._position + 1} of {len(self._cards)} ---")
        contest = (Styled("bad", "contested"), f"  about {record.about}")
        yield group_heading(card.group) if card.group else contest
        seen = f"  {record.kind}  seen {record.frequency}x  {record.date}  by {record.origin}"
        yield Styled("id", record.digest[:8]), Styled("faint", seen)
        width = shutil.get_terminal_size().columns - 2
        wrapped = textwrap.wrap(one_line(record.statement), max(width, 20))
        yield from (Styled("strong", line) for line in wrapped)
        detail = list(detail_lines(record))
        yield from detail[:_DETAIL_LINES]
        if len(detail) > _DETAIL_LINES:
            yield Styled("faint", f"  +{plural(len(detail) - _DETAIL_LINES, 'line')} (d shows all)")
        if self._similar:
            yield Styled("faint", "similar lessons")
        choices = [*map(record_line, self._similar), *map(step_line, self._sides)]
        yield from ((Styled("note", f"  {n} "), *line) for n, line in enumerate(choices, 1))
        yield Styled("note", _CONTEST_KEYS if self._sides else _KEYS)

    def _summary(self) -> str:
        counts: Counter[str] = Counter()
        for decision in self._decisions:
            counts[decision.outcome] += decision.count
        if not self._cards:
            return "nothing waits for review"
        done = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
        saved = "; commit .hardwon to share it" if set(counts) - {"skipped"} else ""
        return f"{done or 'nothing decided'}{saved}"

    # Deciding

    def _take_keys(self) -> bool:
        """Read keys until one changes the card. False means quit."""
        before = (self._position, len(self._decisions))
        while (self._position, len(self._decisions)) == before:
            key = typer.getchar()
            if key == "q":
                return False
            try:
                self._actions().get(key, lambda: None)()
            except HardwonError as error:
                hint = "P promotes it anyway" if error.name in _OVERRIDABLE else error.hint
                console.write([Styled("bad", error.message), Styled("faint", hint)])
        return True

    def _actions(self) -> dict[str, Callable[[], None]]:
        actions: dict[str, Callable[[], None]] = {
            "s": lambda: self._decided("skipped"),
            " ": lambda: self._decided("skipped"),
            "u": self._undo,
            "d": lambda: console.write(detail_lines(self._record)),
        }
        if self._sides:
            return actions | {
                str(n): partial(self._settle, s) for n, s in enumerate(self._sides, 1)
            }
        actions |= {str(n): partial(self._merge, into) for n, into in enumerate(self._similar, 1)}
        return actions | {
            "p": self._promote,
            "P": lambda: self._promote(allow=_OVERRIDABLE),
            "r": self._reject,
            "x": lambda: self._reject(mute=True),
            "w": lambda: self._reject(reason=_ask("why: ")),
            "R": lambda: self._reject(cards=self._rest_of_group()),
            "S": lambda: self._decided("skipped", self._rest_of_group()),
            "m": self._choose_and_merge,
            "e": self._edit,
            "?": lambda: console.write(_HELP.splitlines()),
        }

    def _promote(self, allow: tuple[str, ...] = ()) -> None:
        ref, reason = self._record.digest, "kept in review"
        refused = self._knowledge.promote(ref, reason=reason, dry_run=bool(allow)).refused
        if allow:
            # Only the classes that object are overridden, since the verdict records which.
            waived: list[str] = []
            while refused and refused[0].class_ in allow:
                waived.append(refused[0].class_)
                refused = self._knowledge.promote(ref, allow=waived, dry_run=True).refused
            refused = self._knowledge.promote(ref, reason=reason, allow=waived).refused
        if refused:
            raise RefusedError(refused[0].class_, refused[0].message, refused[0].hint)
        self._decided("promoted", undo=lambda: self._knowledge.restore(ref, reason="undone"))

    def _reject(
        self, reason: str = "not kept in review", mute: bool = False, cards: int = 1
    ) -> None:
        refs = [card.ref for card in self._cards[self._position :][:cards]]
        waiting = [ref for ref in refs if self._knowledge.show(ref)[0].status == "candidate"]
        ids = [r.id for r in self._knowledge.reject(*waiting, reason=reason, mute=mute).records]
        self._decided("rejected", cards, lambda: self._knowledge.restore(*ids, reason="undone"))

    def _choose_and_merge(self) -> None:
        if len(self._similar) == 1:
            self._merge(self._similar[0])
        elif typed := _ask("merge into (a number above, or a REF): "):
            numbered = {str(number): lesson for number, lesson in enumerate(self._similar, 1)}
            self._merge(numbered.get(typed) or self._knowledge.show(typed)[0])

    def _merge(self, into: Record) -> None:
        [merged] = self._knowledge.merge(self._record.digest, into=into.id).records
        self._decided("merged", undo=lambda: self._knowledge.restore(merged.id, reason="undone"))

    def _edit(self) -> None:
        record = self._record
        typed = _ask("statement: ", record.statement)
        if typed and self._knowledge.amend(record.id, statement=typed).records:
            undo = partial(self._knowledge.amend, record.id, statement=record.statement)
            self._decisions.append(Decision(self._position, "edited", undo=undo))

    def _settle(self, side: Step) -> None:
        """Undoing this only offers the sides again: a contest cannot be written back."""
        [record] = self._knowledge.settle(self._record.digest, verdict=side.verdict).records
        if record.status == "contested":  # on another field as well
            del self._sides_offered[record.digest]
            self._decisions.append(Decision(self._position, "settled"))
        else:
            self._decided("settled")

    def _decided(
        self, outcome: str, cards: int = 1, undo: Callable[[], object] = lambda: None
    ) -> None:
        self._decisions.append(Decision(self._position, outcome, cards, undo))
        self._position += cards
        console.write([Styled("good", outcome if cards == 1 else f"{outcome} {cards}")])

    def _undo(self) -> None:
        if self._decisions:
            self._decisions[-1].undo()
            decision = self._decisions.pop()
            self._position = decision.position
            console.write([Styled("good", f"undone: {decision.outcome}")])

    def _wants_to_undo_the_last(self) -> bool:
        if self._decisions:
            console.write(
                ["", Styled("note", "That was the last. u undoes it; any other key ends.")]
            )
            if typer.getchar() == "u":
                self._undo()
        return self._position < len(self._cards)

    def _rest_of_group(self) -> int:
        group = self._cards[self._position].group
        return sum(card.group is group for card in self._cards[self._position :])


def _ask(prompt: str, text: str = "") -> str:
    """A line from the user, with `text` there to edit where the platform has readline."""
    with suppress(ImportError, AttributeError):
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(one_line(text)))
    return input(prompt).strip()
