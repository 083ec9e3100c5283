"""Why a claim needs a maintainer, and the commands that answer that.

No stored text enters a command here, so each is safe to paste. The page quotes what it adds.
"""

from collections.abc import Iterator, Sequence

from attrs import frozen

from hardwon.deriver.curation.usage import Usage
from hardwon.deriver.maintenance.recheck import ChangedLine, Doubt
from hardwon.deriver.model.record import Record, Step, adoptable, commands_of, paths_of
from hardwon.ledger.system.text import plural

DOUBTING_FLAGS = {"failing", "unbacked", "missing", "stale"}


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
    lines: Sequence[ChangedLine] = ()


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
    doubts: Sequence[Doubt]
    was_compared: bool
    gone_paths: Sequence[str]
    is_overridden: bool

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
    if case.record.replaces:
        reason += " Promoting it retires the lesson that it corrects."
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
    flags, use = case.record.flags, case.usage
    reasons = {
        _failing: "failing" in flags,
        _missing: "missing" in flags,
        _doubted: _untold(case),
        _unbacked: "unbacked" in flags,
        _stale: "stale" in flags,
        _recurring: case.record.recurred,
        _added_to: case.additions,
        _overridden: case.is_overridden,
        _not_compared: not case.was_compared,
        _unused: use and use.observed_days and not (use.uses or use.served),
    }
    yield from [advice(case) for advice, applies in reasons.items() if applies] or [
        Advice("No doubt was found, which does not prove it.", [_retire(case, "no longer true")])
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
    if case.record.about in case.gone_paths:
        gone = "subject is gone"
        mend = case.remedy("If it moved", "amend", "--subject", "its path now")
    else:
        gone, mend = "statement names only paths that are gone", _reword(case, "If they moved")
    paths = ", ".join(f"`{path}`" for path in case.gone_paths)
    return Advice(
        f"Its {gone}: {paths}. It was last confirmed on {case.record.confirmed_on}.",
        [mend, _retire(case, f"its {gone}")],
    )


def _untold(case: Case) -> list[Doubt]:
    """Return the doubts that the advice on a failing check or a missing path does not tell."""
    told = tuple(f"`{path}` no longer" for path in case.gone_paths)
    return [d for d in case.doubts if d.kind != "failing" and not d.text.startswith(told)]


def _doubted(case: Case) -> Advice:
    doubts, remedies = _untold(case), []
    if case.record.wrong_votes:
        remedies.append(case.verdict("If it still holds", "promote", "checked, and still true"))
    elif any(doubt.kind in ("gone", "changed") for doubt in doubts):
        remedies.append(case.remedy("If it is still true", "recheck --holds"))
    return Advice(
        " ".join(f"{doubt.text[0].upper()}{doubt.text[1:]}." for doubt in doubts),
        [*remedies, _reword(case, "If it is partly true"), _retire(case, "no longer true")],
        [line for doubt in doubts for line in doubt.lines],
    )


def _not_compared(_: Case) -> Advice:
    reason = "It could not be compared with the code: history is lacking, or work is uncommitted."
    return Advice(reason, [Remedy("If the clone is shallow", "git fetch --unshallow")])


def _overridden(case: Case) -> Advice:
    reason = "Each time that its guard held a call, the same call then went through."
    return Advice(reason, [case.remedy("To serve it without holding", "amend", "--no-guard")])


def _stale(case: Case) -> Advice:
    passed = case.record.verified_on
    since = passed or case.record.confirmed_on
    lack = "Its check has not been seen to pass" if passed else "Nobody has confirmed it"
    return Advice(f"{lack} since {since}.", [_confirm(case), _retire(case, "out of date")])


def _recurring(case: Case) -> Advice:
    record, remedies = case.record, []
    if not record.verified_by:
        remedies.append(_give_check(case, "To give it a check"))
    elif record.rung not in ("gated", "enforced"):
        breaker = "a shell command that makes the mistake"
        remedies.append(case.remedy("To prove that its check can fail", "gate", "--break", breaker))
    if not record.guard and (paths_of(record) or commands_of(record)):
        remedies.append(case.remedy("To hold an agent until it has read it", "amend", "--guard"))
    remedies.append(_reword(case, "If it is unclear"))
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


def _unused(case: Case) -> Advice:
    days = case.usage.observed_days if case.usage else 0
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


def _reword(case: Case, when: str) -> Remedy:
    return case.remedy(when, "amend", "--statement", "the new wording")


def _retire(case: Case, reason: str) -> Remedy:
    return case.verdict("If it is no longer true", "retire", reason)


_BY_STATUS = {
    "candidate": _candidate,
    "contested": _contested,
    "lesson": _lesson,
    "sighting": _sighting,
    "withheld": _withheld,
}
