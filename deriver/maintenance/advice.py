"""Why a claim needs a maintainer, and the commands that answer that.

No stored text enters a command, so each is safe to paste.
"""

from collections.abc import Callable, Iterator, Sequence

from attrs import frozen

from hardwon.deriver.curation.usage import Usage
from hardwon.deriver.model.record import Record, Step, adoptable, commands_of, paths_of
from hardwon.ledger.system.text import plural


@frozen
class Remedy:
    when: str
    command: str
    asks: str = ""
    """What the command's last flag needs, where only the maintainer can know it."""


@frozen
class Advice:
    reason: str
    remedies: list[Remedy]


@frozen(kw_only=True)
class Case:
    """What is known of one claim `today`."""

    record: Record
    today: str
    last_seen: str
    history: Sequence[Step]
    usage: Usage | None
    archive_days: int
    additions: int
    subject_is_gone: bool

    def remedy(self, when: str, verb: str, rest: str = "", asks: str = "") -> Remedy:
        command = f"hardwon knowledge {verb} {self.record.digest} {rest}"
        return Remedy(when, command.rstrip(), asks)

    def verdict(self, when: str, verb: str, reason: str) -> Remedy:
        return self.remedy(when, verb, f'--reason "{reason} (report of {self.today})"')


def advise(case: Case) -> list[Advice]:
    """Return the advice on one claim, the most urgent first."""
    status = "contested" if case.record.contested else case.record.status
    return list(_BY_STATUS.get(status, _set_aside)(case))


def _candidate(case: Case) -> Iterator[Advice]:
    seen = f"It was seen {plural(case.record.frequency, 'time')}, last on {case.last_seen}"
    reason = f"{seen}, and is not served until it is reviewed."
    if check := adoptable(case.record):
        reason += f" Promoting it does not adopt its proposed check: {check}"
    yield Advice(reason, _promote_or_reject(case))


def _contested(case: Case) -> Iterator[Advice]:
    fields = case.record.contested
    days = " and ".join(sorted({step.at[:10] for step in case.history if step.disputed}))
    sides = [Remedy("To take a side", "hardwon knowledge review")]
    effect = "so it is not served" if case.record.status == "contested" else "though it is served"
    yield Advice(
        f"Verdicts of {days} disagree on its {', '.join(fields)}, {effect}.",
        _promote_or_reject(case) if tuple(fields) == ("status",) else sides,
    )


def _withheld(case: Case) -> Iterator[Advice]:
    reason = "A verdict on it cannot be read, or its paths were edited, so it is not served."
    yield Advice(reason, [Remedy("To see which file to mend", "hardwon knowledge check")])


def _set_aside(case: Case) -> Iterator[Advice]:
    restore = case.remedy("To take that back", "restore")
    days = [step.at[:10] for step in case.history]
    since = f" Its last verdict was on {max(days)}." if days else ""
    yield Advice(f"It was {case.record.status}, so it is not served.{since}", [restore])


def _sighting(case: Case) -> Iterator[Advice]:
    yield Advice("It counts toward another record.", [case.remedy("To see that one", "show")])


def _lesson(case: Case) -> Iterator[Advice]:
    found = [doubt(case) for flag, doubt in DOUBTS.items() if flag in case.record.flags]
    if case.record.wrong_votes:
        found.append(_challenged(case))
    if case.record.recurred:
        found.append(_recurring(case))
    if case.additions:
        found.append(_added_to(case))
    if case.usage and case.usage.observed_days and not (case.usage.uses or case.usage.served):
        found.append(_unused(case, case.usage.observed_days))
    yield from found or [
        Advice(
            "It has no flag; `knowledge recheck` looks further.",
            [_retire(case, "no longer true")],
        )
    ]


def _failing(case: Case) -> Advice:
    failures = (step for step in case.history if step.result in ("failed", "missing"))
    last = max(failures, key=lambda step: step.at)
    outcome = "failed" if last.result == "failed" else "was not found"
    passed = case.record.verified_on
    before = f"last passed on {passed}" if passed else "has never passed"
    return Advice(
        f"Its check {outcome} on {last.at[:10]}, and {before}.",
        [
            _run_check(case, "Once the code is fixed"),
            _give_check(case, "If the check is wrong"),
            _retire(case, f"its check {outcome} on {last.at[:10]}"),
        ],
    )


def _unbacked(case: Case) -> Advice:
    reason = "A check was run for it, but the verdict that set the check is missing."
    return Advice(reason, [_give_check(case, "To set it again")])


def _missing(case: Case) -> Advice:
    if case.subject_is_gone:
        gone = "subject is gone"
        mend = case.remedy("If it moved", "amend", "--subject", "its path now")
    else:
        gone = "statement names only paths that are gone"
        mend = case.remedy("If they moved", "amend", "--statement", "the new wording")
    return Advice(
        f"Its {gone}. It was last confirmed on {case.record.confirmed_on}.",
        [mend, _retire(case, f"its {gone}")],
    )


def _changed(case: Case) -> Advice:
    holds = case.remedy("If it is still true", "recheck --holds")
    reason = f"What it names no longer exists: {', '.join(case.record.gone)}."
    return Advice(reason, [holds, _retire(case, "what it names is gone")])


def _stale(case: Case) -> Advice:
    passed = case.record.verified_on
    since = passed or case.record.confirmed_on
    lack = "Its check has not been seen to pass" if passed else "Nobody has confirmed it"
    return Advice(f"{lack} since {since}.", [_confirm(case), _retire(case, "out of date")])


def _challenged(case: Case) -> Advice:
    keep = case.verdict("If it still holds", "promote", "checked, and still true")
    return Advice("Feedback called it wrong.", [keep, _retire(case, "feedback was right")])


def _recurring(case: Case) -> Advice:
    record, remedies = case.record, []
    if not record.verified_by:
        remedies.append(_give_check(case, "To give it a check"))
    elif record.rung not in ("gated", "enforced"):
        breaker = "a shell command that makes the mistake"
        remedies.append(case.remedy("To prove that its check can fail", "gate", "--break", breaker))
    if not record.guard and (paths_of(record) or commands_of(record)):
        remedies.append(case.remedy("To hold an agent until it has read it", "amend", "--guard"))
    remedies.append(case.remedy("If it is unclear", "amend", "--statement", "the new wording"))
    reason = (
        f"{plural(record.recurred, 'episode')} had been shown it and ran into it all the same. "
        f"It was last seen on {case.last_seen}."
    )
    if record.rung == "gated":
        reason += " No CI or hook file runs its check yet."
    return Advice(reason, remedies)


def _added_to(case: Case) -> Advice:
    return Advice(
        f"It has {plural(case.additions, 'addition')} that nobody has reviewed.",
        [
            case.remedy("To read what waits now", "show"),
            case.remedy("To serve what that showed", "amend", "--accept-additions"),
            case.remedy("To drop it", "amend", "--drop-additions"),
        ],
    )


def _unused(case: Case, days: int) -> Advice:
    idle = f"no evidence of use in {plural(days, 'observed day')}"
    reason = f"There is {idle} since its promotion on {(case.record.promoted or '')[:10]}."
    if days < case.archive_days:
        reason += f" It is early to judge: curation waits for {case.archive_days}."
    archive = case.verdict("To stop serving it, though it may be true", "archive", idle)
    return Advice(reason, [archive])


def _promote_or_reject(case: Case) -> list[Remedy]:
    return [
        case.verdict("If it is true and worth knowing", "promote", "true and worth knowing"),
        case.verdict("If it is not", "reject", "not worth keeping"),
    ]


def _confirm(case: Case) -> Remedy:
    if case.record.verified_by:
        return _run_check(case, "To see whether it still holds")
    return case.remedy("If it is still true", "evidence", f'"user:still true on {case.today}"')


def _run_check(case: Case, when: str) -> Remedy:
    # A check is somebody's code, so it is shown beside the command that runs it.
    return case.remedy(f"{when}, run its check: {case.record.verified_by}", "verify", "--run")


def _give_check(case: Case, when: str) -> Remedy:
    check = "a shell command that passes while it is true"
    return case.remedy(when, "amend", "--verified-by", check)


def _retire(case: Case, reason: str) -> Remedy:
    return case.verdict("If it is no longer true", "retire", reason)


DOUBTS: dict[str, Callable[[Case], Advice]] = {
    "failing": _failing,
    "unbacked": _unbacked,
    "missing": _missing,
    "changed": _changed,
    "stale": _stale,
}
"""The flags that cast doubt on a lesson."""
_BY_STATUS = {
    "candidate": _candidate,
    "contested": _contested,
    "lesson": _lesson,
    "sighting": _sighting,
    "withheld": _withheld,
}
