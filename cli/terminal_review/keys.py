"""Going through cards: what each key decides, and how that is taken back."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import typer
from attrs import define, evolve

from hardwon.cli.console import Styled, console
from hardwon.cli.rendering import detail_lines
from hardwon.cli.terminal_review.cards import HELP, Card, card_lines, ref_of, whole_text_lines
from hardwon.deriver import Knowledge, Record, Review
from hardwon.deriver.model.record import RECORDED, adoptable, attribute
from hardwon.ledger.input.bar import OVERRIDABLE
from hardwon.ledger.system.errors import HardwonError, RefusedError
from hardwon.ledger.system.text import one_line

_NOT_KEPT = "not kept in review"
_SHOWN = (*map(attribute, RECORDED), "replaces")


@define
class Decision:
    """What was done at a card, and how to take it back, if it can be."""

    position: int
    outcome: str
    count: int = 1
    undo: Callable[[], object] | None = None


class CardReview:
    def __init__(self, knowledge: Knowledge, cards: list[Card]) -> None:
        self._knowledge = knowledge
        self._cards = cards
        self._position = 0
        self._card: Card
        """The one at that position, as it stands now."""
        self._decisions: list[Decision] = []
        self._contests: dict[str, Card] = {}
        """By digest, so that the sides can be offered again once one has won."""
        self._settled: set[str] = set()

    def run(self) -> bool:
        """Return whether the last card was reached. Quitting raises EOFError, as Ctrl-D does."""
        while self._position < len(self._cards) or self._wants_to_undo_the_last():
            if self._show_next() and not self._take_keys():
                return False
        return True

    def _show_next(self) -> bool:
        """Show the next card, unless an earlier decision has dealt with it."""
        card = self._cards[self._position]
        record, history = self._knowledge.show(ref_of(card.record))
        if card.group and record.status != "candidate":
            record, history = self._knowledge.show(card.record.id)
        if record.contested:
            sides = [step for step in history if step.disputed]
            self._card = Card(record, sides=sides, on_status="status" in record.contested)
            self._contests[record.digest] = self._card
        elif record.digest in self._settled:
            self._card = evolve(self._contests[record.digest], record=record)
        elif record.status == "candidate" and card.group:
            old = self._knowledge.replaced(record)
            similar = [
                r for r in self._knowledge.similar_lessons(record) if r.id != record.replaces
            ]
            repeats = self._knowledge.repeats(record.id)
            self._card = Card(record, card.group, similar, repeats=repeats, replaced=old)
        elif card.additions and (additions := self._knowledge.additions(record.id)):
            self._card = Card(record, additions=additions)
        elif record.wrong_votes and not card.group:
            self._card = Card(record, challenges=[s for s in history if s.vote[:1] == ("wrong",)])
        else:
            self._position += 1
            return False
        place = Styled("faint", f"--- {self._position + 1} of {len(self._cards)} ---")
        console.write(["", place, *card_lines(self._card, shutil.get_terminal_size().columns)])
        return True

    def counts(self) -> Counter[str]:
        counts = Counter({"settled": len(self._settled)} if self._settled else {})
        for decision in self._decisions:
            if decision.outcome != "settled":
                counts[decision.outcome] += decision.count
        return counts

    def _take_keys(self) -> bool:
        """Read keys until one changes the card. False means back to the topics."""
        before = (self._position, len(self._decisions))
        while (self._position, len(self._decisions)) == before:
            key = typer.getchar()
            if key == "q":
                raise EOFError
            if key == "t":
                return False
            if self._card_has_changed():
                console.write([Styled("note", "it changed while you read it; look again")])
                break
            try:
                self._actions().get(key, lambda: None)()
            except HardwonError as error:
                console.write([Styled("bad", error.message), Styled("faint", error.hint)])
        return True

    def _card_has_changed(self) -> bool:
        """Return whether the record changed after it was shown, as when an agent adds to it."""
        shown = self._card.record
        now, _ = self._knowledge.show(shown.id)
        if self._card.additions and self._card.additions != self._knowledge.additions(shown.id):
            return True
        return any(getattr(now, name) != getattr(shown, name) for name in _SHOWN)

    def _actions(self) -> dict[str, Callable[[], None]]:
        actions: dict[str, Callable[[], None]] = {
            "s": lambda: self._decided("skipped"),
            " ": lambda: self._decided("skipped"),
            "u": self._undo,
            "d": lambda: console.write(detail_lines(self._card.record)),
        }
        if self._card.sides:
            return actions | self._contest_actions()
        if self._card.additions:
            return actions | {"a": self._accept_additions, "r": self._drop_additions}
        if self._card.challenges:
            return actions | {"k": self._keep, "r": self._retire}
        similar = self._card.similar
        actions |= {str(n): partial(self._merge, into) for n, into in enumerate(similar, 1)}
        return actions | {
            "p": self._promote,
            "P": lambda: self._promote(allow=OVERRIDABLE),
            "r": self._reject,
            "x": lambda: self._reject(mute=True),
            "w": self._reject_saying_why,
            "R": lambda: self._reject(cards=self._rest_of_group()),
            "S": lambda: self._decided("skipped", self._rest_of_group()),
            "m": actions["1"] if len(similar) == 1 else self._choose_and_merge,
            "M": self._choose_and_merge,
            "e": self._edit,
            "?": lambda: console.write(HELP.splitlines()),
        }

    def _contest_actions(self) -> dict[str, Callable[[], None]]:
        digest = self._card.record.digest
        ways: dict[str, Callable[[], object]] = {
            str(number): partial(self._knowledge.settle, digest, verdict=side.verdict)
            for number, side in enumerate(self._card.sides, 1)
        }
        if self._card.on_status:  # in a circle of merges, taking a side settles nothing
            ways["p"] = self._write_promotion
            ways["P"] = partial(self._write_promotion, OVERRIDABLE)
            ways["r"] = partial(self._knowledge.reject, digest, reason=_NOT_KEPT)
        return {key: partial(self._settle, way) for key, way in ways.items()}

    def _promote(self, allow: tuple[str, ...] = ()) -> None:
        retired = [record.id for record in self._write_promotion(allow).retired]
        self._decided("promoted", undo=partial(self._undo_promotion, self._card.record, retired))

    def _undo_promotion(self, record: Record, retired: list[str]) -> None:
        if adoptable(record):
            self._knowledge.amend(record.id, verified_by="", reason="undone")
        self._knowledge.restore(*retired, record.digest, reason="undone")

    def _write_promotion(self, allow: tuple[str, ...] = ()) -> Review:
        ref, reason, check = self._card.record.id, "kept in review", adoptable(self._card.record)
        promote = partial(self._knowledge.promote, ref, reason=reason, shown_check=check)
        # Only the classes that object are overridden, since the verdict records which.
        waived: list[str] = []
        while (review := promote(allow=waived)).refused and review.refused[0].class_ in allow:
            waived.append(review.refused[0].class_)
        if review.refused:
            first = review.refused[0]
            hint = "P promotes it anyway" if first.class_ in OVERRIDABLE else first.hint
            raise RefusedError(first.class_, first.message, hint)
        return review

    def _keep(self) -> None:
        self._knowledge.promote(self._card.record.id, reason="kept in review")
        self._decided("kept")

    def _retire(self) -> None:
        ref = self._card.record.id
        self._knowledge.retire(ref, reason="called wrong, and not kept in review")
        self._decided("retired", undo=partial(self._knowledge.restore, ref, reason="undone"))

    def _accept_additions(self) -> None:
        self._knowledge.amend(self._card.record.id, accept_additions=True)
        self._decided("accepted")

    def _drop_additions(self) -> None:
        self._knowledge.amend(self._card.record.id, drop_additions=True)
        self._decided("dropped")

    def _reject_saying_why(self) -> None:
        if reason := ask("why: "):
            self._reject(reason)

    def _reject(self, reason: str = _NOT_KEPT, mute: bool = False, cards: int = 1) -> None:
        ahead = self._cards[self._position :][:cards]
        records = [self._knowledge.show(card.record.id)[0] for card in ahead]
        waiting = [record.digest for record in records if record.status == "candidate"]
        ids = [r.id for r in self._knowledge.reject(*waiting, reason=reason, mute=mute).records]
        self._decided("rejected", cards, lambda: self._knowledge.restore(*ids, reason="undone"))

    def _choose_and_merge(self) -> None:
        if typed := ask("merge into (a number above, or a REF): "):
            numbered = {str(n): lesson for n, lesson in enumerate(self._card.similar, 1)}
            self._merge(numbered.get(typed) or self._knowledge.show(typed)[0])

    def _merge(self, into: Record) -> None:
        console.write([Styled("faint", f"into this {into.status}:"), *whole_text_lines(into)])
        console.write(detail_lines(evolve(into, evidence=())))
        if not confirm("merge, keeping only these words?"):
            return
        [merged] = self._knowledge.merge(self._card.record.id, into=into.id).records
        self._decided("merged", undo=lambda: self._knowledge.restore(merged.id, reason="undone"))

    def _edit(self) -> None:
        record = self._card.record
        typed = ask("statement: ", record.statement)
        if typed and self._knowledge.amend(record.id, statement=typed).records:
            undo = partial(
                self._knowledge.amend, record.id, statement=record.statement, allow=record.allowed
            )
            self._decisions.append(Decision(self._position, "edited", undo=undo))

    def _settle(self, write: Callable[[], object]) -> None:
        """Settle a contest. Undo only offers the sides again, as a contest cannot be restored."""
        write()
        record, _ = self._knowledge.show(self._card.record.id)
        if record.contested:  # on another field as well
            self._decisions.append(Decision(self._position, "settled"))
        else:
            self._settled.add(record.digest)
            self._decided("settled")

    def _decided(
        self, outcome: str, cards: int = 1, undo: Callable[[], object] | None = None
    ) -> None:
        self._decisions.append(Decision(self._position, outcome, cards, undo))
        self._position += cards
        console.write([Styled("good", outcome if cards == 1 else f"{outcome} {cards}")])

    def _undo(self) -> None:
        if self._decisions:
            if self._decisions[-1].outcome in ("accepted", "dropped", "kept"):
                console.write([Styled("note", "that stands; `amend` can change the lesson")])
                return
            if undo := self._decisions[-1].undo:
                undo()
            decision = self._decisions.pop()
            self._position = decision.position
            stands = decision.outcome == "settled"
            said = "that stands until you choose again" if stands else f"undone: {decision.outcome}"
            console.write([Styled("good", said)])

    def _wants_to_undo_the_last(self) -> bool:
        if self._decisions:
            console.write(
                ["", Styled("note", "That was the last. u undoes it; any other key goes on.")]
            )
            if typer.getchar() == "u":
                self._undo()
        return self._position < len(self._cards)

    def _rest_of_group(self) -> int:
        group = self._cards[self._position].group
        return sum(card.group is group for card in self._cards[self._position :])


def ask(prompt: str, text: str = "") -> str:
    """Read a line from the user, with `text` there to edit where the platform has readline."""
    if sys.platform != "win32":
        with suppress(ImportError, AttributeError):
            import readline

            readline.set_startup_hook(lambda: readline.insert_text(one_line(text)))
    return input(prompt).strip()


def confirm(question: str) -> bool:
    console.write([Styled("note", f"{question}  y yes  any other key no")])
    if typer.getchar() in ("y", "Y"):
        return True
    console.write([Styled("faint", "nothing was changed")])
    return False
