"""Putting notes and candidates to all five classes of the capture bar."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import IO, Any

from attrs import asdict, frozen

from hardwon.deriver.episodes.notes import NoteMaker, Typed
from hardwon.deriver.model.record import Record
from hardwon.deriver.review.redundancy import Duplicates, derivable, outside_its_source
from hardwon.deriver.store import access
from hardwon.deriver.store.lookup import lesson_statements
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.input import bar
from hardwon.ledger.input.private import without_private
from hardwon.ledger.system.errors import BAR_CLASSES, HardwonError, RefusedError


@frozen(kw_only=True)
class Finding:
    """What one class made of a text. `result` is pass, refused, allowed or skipped."""

    class_: str
    result: str
    message: str = ""
    hint: str = ""


@frozen(kw_only=True)
class Screening:
    """`outcome` is `record`, `refuse`, or `merge` where the lesson `into` already says it."""

    outcome: str
    into: str | None
    classes: tuple[Finding, ...]

    @property
    def refusal(self) -> Finding | None:
        """The refusal of highest harm, if there is one."""
        return next((finding for finding in self.classes if finding.result == "refused"), None)

    @property
    def skipped(self) -> list[str]:
        return [finding.class_ for finding in self.classes if finding.result == "skipped"]


_PASSED = {name: Finding(class_=name, result="pass") for name in BAR_CLASSES}
# A store of lessons moves in whole: what it kept apart is for `curate` to merge.
_LESSON_STORES = ("mulch", "markdown", "amplifier")


class Screener:
    """Screens many texts, searching the tracked files once for all of `statements`."""

    def __init__(
        self,
        workspace: Workspace,
        lessons: Sequence[tuple[str, str]],
        statements: Sequence[str],
        allow: Collection[str],
    ) -> None:
        self._allow = allow
        self.duplicates = Duplicates(workspace, lessons, statements)
        self._root = workspace.repository.root
        self._places: dict[str, dict[str, str]] = {}
        self._not_found = _PASSED["derivable"]
        try:
            if "derivable" in allow:
                self._not_found = Finding(class_="derivable", result="allowed")
            else:
                self._places = derivable(workspace, statements)
        except HardwonError as error:
            self._not_found = Finding(class_="derivable", result="skipped", message=error.message)
            workspace.reporter.warn(f"the derivable check was skipped: {error}")

    def screen(
        self, fields: Mapping[str, Any], ref: str, record: Record | None = None
    ) -> Screening:
        """Screen `fields`, which must have a `statement`. Hints call the record `ref`."""
        refusals = {name: bar.refusal(name, fields) for name in bar.TEXT_CLASSES}
        allowed = record.allowed if record else ()
        moving_in = record.episode if record and record.source.get("tool") in _LESSON_STORES else ""
        replaced = fields.get("replaces")
        repeated = self.duplicates.find(fields["statement"], outside=moving_in, but=replaced)
        if repeated:
            refusals["duplicate"] = RefusedError(
                "duplicate",
                f"refused as duplicate: {repeated[1]:.0%} word overlap with lesson {repeated[0]}",
                f"hardwon knowledge merge {ref} --into {repeated[0]} (or add --allow duplicate)",
            )
        # A correction shares its words with the old lesson's source and exported copies.
        places = {} if replaced else self._places.get(fields["statement"], {})
        if files := outside_its_source(self._root, record, places) if record else list(places):
            refusals["derivable"] = RefusedError(
                "derivable",
                f"refused as derivable: {places[files[0]]} already says it",
                "keep what the files do not say, or add --allow derivable",
            )
        findings = _PASSED | {"derivable": self._not_found}
        for name, refused in refusals.items():
            if refused:
                waived = name != "credential" and (name in self._allow or name in allowed)
                findings[name] = Finding(
                    class_=name,
                    result="allowed" if waived else "refused",
                    message=refused.message,
                    hint=refused.hint,
                )
        worst = next((name for name, each in findings.items() if each.result == "refused"), None)
        merges = repeated and worst not in bar.TEXT_CLASSES
        return Screening(
            outcome="merge" if merges else "refuse" if worst else "record",
            into=repeated[0] if repeated and merges else None,
            classes=tuple(findings.values()),
        )


def screen_observations(
    workspace: Workspace, observations: Iterable[Typed] | IO[bytes], allow: Sequence[str]
) -> list[Screening]:
    maker = NoteMaker(workspace, classes=())
    entries = maker.each(observations, lambda typed: _checked(maker, typed))
    statements = [fields["statement"] for fields in entries]
    lessons = access.ask(workspace, lesson_statements)
    screener = Screener(workspace, lessons, statements, bar.parse_allowed(allow))
    return [screener.screen(fields, "REF") for fields in entries]


def _checked(maker: NoteMaker, typed: Typed) -> dict[str, Any]:
    """Return an observation's fields. A secret raises no error, since it is to be reported."""
    try:
        return asdict(maker.one(typed))
    except RefusedError:
        fields = {name: _public(value) for name, value in typed.items() if maker.takes(name)}
        others = [name for name in typed if name not in fields]
        return fields | {"statement": str(fields.get("statement")), "a key": others}


def _public(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_public, value))
    return without_private(value) if isinstance(value, str) else value
