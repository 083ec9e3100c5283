"""Keeping guards, checks and pins at work through a merge, a replacement or an amendment."""

from collections.abc import Iterable, Sequence

from hardwon.deriver.model import shell
from hardwon.deriver.model.documents.verdict import Value
from hardwon.deriver.model.record import IN_FORCE, Record, all_paths_of, commands_of, paths_of
from hardwon.deriver.model.shell_matching import includes
from hardwon.deriver.workspace import Workspace
from hardwon.ledger.system import globs
from hardwon.ledger.system.errors import HardwonError

_NOT_ENDED = (*IN_FORCE, "candidate", "contested")


def has_a_duty(record: Record) -> bool:
    return record.guard or record.pinned or bool(record.verified_by or record.when_added)


def inheritance(
    verb: str, ending: Sequence[Record], heir: Record, most_paths: int
) -> dict[str, Value]:
    """Return the fields that `heir` needs to take over the guards, checks and pins of `ending`."""
    givers = [r for r in ending if r.status in _NOT_ENDED and has_a_duty(r)]
    for giver in givers:
        if giver.status in IN_FORCE and heir.status not in IN_FORCE:
            duty = "guard" if giver.guard else "check" if giver.verified_by else "pin"
            duty = "pattern" if giver.when_added else duty
            raise HardwonError(
                f"{_short(giver)} has a {duty}, which would stop: {_short(heir)} is not a lesson",
                f"make it one first: hardwon knowledge promote {_short(heir)} --reason WHY",
            )
    guards = [giver for giver in givers if giver.guard or giver.when_added]
    pattern = _pattern(guards, heir)
    if verb != "merge":  # which brings the subjects with it
        _require_commands([guard for guard in guards if not guard.when_added], heir)
    return _guard(guards, heir, most_paths) | pattern | _check(givers, heir) | _pin(givers, heir)


def _pattern(guards: list[Record], heir: Record) -> dict[str, Value]:
    """Hand on a pattern, unless that would replace another or narrow a guard on whole files."""
    first, *others = [*guards, heir] if heir.guard or heir.when_added or not guards else guards
    for other in others:
        if (other.when_added, other.unless_near) != (first.when_added, first.unless_near):
            raise HardwonError(
                f"{_short(first)} and {_short(other)} watch different lines, and a lesson has "
                "only one pattern",
                "give both the same one first, with amend --when-added and --unless-near",
            )
    if heir.when_added or not first.when_added:
        return {}
    return {"when_added": first.when_added, "unless_near": first.unless_near or ""}


def _require_commands(guards: list[Record], heir: Record) -> None:
    own = [shell.runs(command) for command in commands_of(heir)]
    for guard in guards:
        for command in commands_of(guard):
            if not any(includes(shell.runs(command), pattern) for pattern in own):
                raise HardwonError(
                    f"{_short(guard)} is a guard on command:{command}, which {_short(heir)} "
                    "would not hold",
                    f"give {_short(heir)} that subject with amend --subject, use merge, or end the "
                    f"guard: hardwon knowledge amend {_short(guard)} --no-guard",
                )


def _guard(guards: list[Record], heir: Record, most_paths: int) -> dict[str, Value]:
    held = dict.fromkeys(
        path
        for guard in guards
        for path in all_paths_of(guard)
        if not any(_holds(own, path) for own in paths_of(heir))
    )
    paths = (*heir.applies_to, *held)
    if held and (not paths_of(heir) or len(paths) > most_paths):
        why = f"it would have over {most_paths}" if paths_of(heir) else "it would leave the brief"
        raise HardwonError(
            f"{_short(guards[0])} is a guard, and {_short(heir)} cannot take its paths: {why}",
            f"give {_short(heir)} a scope with amend --applies-to, or end the guard: "
            f"hardwon knowledge amend {_short(guards[0])} --no-guard",
        )
    takes_guard = any(each.guard for each in guards) and not heir.guard
    changes: dict[str, Value] = {"guard": True} if takes_guard else {}
    return changes | ({"applies_to": paths} if held else {})


def _check(givers: list[Record], heir: Record) -> dict[str, Value]:
    command = heir.verified_by
    for giver in givers:
        if giver.verified_by in (None, command):
            continue
        if command or "failing" in giver.flags:
            why = "a lesson has only one" if command else "it is failing"
            raise HardwonError(
                f"{_short(heir)} cannot take the check of {_short(giver)}: {why}",
                f"give {_short(heir)} the check that it needs with amend --verified-by, and clear "
                f'the other: hardwon knowledge amend {_short(giver)} --verified-by ""',
            )
        command = giver.verified_by
    return {"verified_by": command} if command and not heir.verified_by else {}


def _pin(givers: list[Record], heir: Record) -> dict[str, Value]:
    return {"pinned": True} if any(giver.pinned for giver in givers) and not heir.pinned else {}


def _holds(own: str, path: str) -> bool:
    return own == path or (not globs.is_glob(path) and globs.covers(own, path))


def _short(record: Record) -> str:
    return record.digest[:8]


def warn_of_idle_guards(workspace: Workspace, records: Iterable[Record]) -> None:
    for record in records:
        if record.guard and not (all_paths_of(record) or commands_of(record)):
            workspace.reporter.warn(
                f"the guard on {record.digest[:8]} will never hold anything, since it is about no "
                "file or command; give it one with amend --applies-to PATH, "
                'or amend --subject "command:PROGRAM WORD"'
            )
