"""What differs between two states of a store, claim by claim."""

from collections.abc import Iterable, Iterator

from attrs import frozen

from hardwon.deriver.model.record import IN_FORCE, Record, all_paths_of, attribute, paths_of

ORDER = (
    *("store", "guard", "pattern", "pin", "check", "contested", "withheld", "promoted", "reworded"),
    *("doubted", "rechecked", "retired", "archived", "merged", "rejected", "removed", "added"),
    "repeated",
)
"""The kinds of change as they are listed: those that act on agents or run in CI come first."""
_STANDING = (*IN_FORCE, "contested", "retired", "archived", "merged", "candidate", "rejected")
_ENTERING = {"lesson": "promoted", "candidate": "added", "sighting": "repeated"}
_BESIDE_THE_HEADING = (
    *("summary", "applies_to", "also_about", "cites", "detail", "severity", "key", "tags"),
    "evidence",
)
"""The fields besides subject and statement that decide what an agent is told, and where."""


@frozen(kw_only=True)
class Change:
    """`change` is one of `ORDER`. `notes` say the rest in words, such as a check's command."""

    change: str
    digest: str
    about: str
    statement: str
    path: str
    notes: tuple[str, ...] = ()


def compare(before: Iterable[Record], after: Iterable[Record]) -> list[Change]:
    old, new = _by_claim(before), _by_claim(after)
    found = [
        Change(
            change=change,
            digest=digest,
            about=head.about,
            statement=head.statement,
            path=head.path,
            notes=tuple(notes),
        )
        for digest in sorted(old.keys() | new.keys())
        for head in [(new.get(digest) or old[digest])[0]]
        for change, notes in _of_claim(old.get(digest, []), new.get(digest, []))
    ]
    return sorted(found, key=lambda each: (ORDER.index(each.change), each.about, each.statement))


def _by_claim(records: Iterable[Record]) -> dict[str, list[Record]]:
    """Group records by their claim, with the one that stands for it first."""
    claims: dict[str, list[Record]] = {}
    for record in sorted(records, key=lambda r: (*_STANDING, "sighting").index(r.status)):
        claims.setdefault(record.digest, []).append(record)
    return claims


def _of_claim(old: list[Record], new: list[Record]) -> Iterator[tuple[str, list[str]]]:
    was, now = (next((r for r in side if r.status in IN_FORCE), None) for side in (old, new))
    yield from _changed_effects(was, now)
    if now and now.wrong_votes > (was.wrong_votes if was else 0):
        yield "doubted", []
    if not new:
        yield "removed", []
    elif not old or old[0].status != new[0].status:
        yield _ENTERING.get(new[0].status, new[0].status), _notes_on_entering(new[0], old)
    else:
        if now and now.contested and not old[0].contested:
            yield "contested", [f"on its {', '.join(now.contested)}"]
        if was and now and (notes := list(_rewordings(was, now))):
            yield "reworded", notes
        elif was and now and was.checked_by != now.checked_by:
            yield "rechecked", []
        known = {record.id for record in old}
        # A repeat with a lower id comes to stand for the lesson, and is a repeat all the same.
        arrived = {record.status for record in new if record.id not in known}
        if "candidate" in arrived:
            yield "added", []
        elif arrived:
            yield "repeated", []


def _changed_effects(was: Record | None, now: Record | None) -> Iterator[tuple[str, list[str]]]:
    """Yield each change to a lesson's guard, pattern, pin or check."""
    held, holds = (_held_by(lesson) for lesson in (was, now))
    if held != holds:
        yield "guard", [f"holds {holds}" if holds else f"no longer holds {held}"]
    watched, watches = (watched_by(lesson) for lesson in (was, now))
    if watched != watches:
        yield "pattern", [f"watches {watches}" if watches else f"no longer watches {watched}"]
    if (is_pinned := bool(now and now.pinned)) != bool(was and was.pinned):
        yield "pin", ["is in every brief" if is_pinned else "is no longer pinned"]
    ran, runs = (lesson.verified_by if lesson else None for lesson in (was, now))
    if ran != runs:
        yield "check", [f"verified_by: {runs}" if runs else f"no longer verified by: {ran}"]


def _held_by(lesson: Record | None) -> str:
    if not (lesson and lesson.guard):
        return ""
    subjects = ", ".join(dict.fromkeys([lesson.about, *paths_of(lesson), *lesson.also_about]))
    return "the lines that its pattern matches" if lesson.when_added else subjects


def watched_by(lesson: Record | None) -> str:
    if not (lesson and lesson.when_added):
        return ""
    excuse = f", unless near {lesson.unless_near}" if lesson.unless_near else ""
    return f"{', '.join(all_paths_of(lesson))} for added lines with {lesson.when_added}{excuse}"


def the_rest_of(lesson: Record) -> list[str]:
    """Return all that an agent can be told of a lesson besides its subject and statement."""
    told = {name: _in_words(lesson, name) for name in _BESIDE_THE_HEADING}
    return [f"{name.replace('_', ' ')}: {value}" for name, value in told.items() if value]


def _notes_on_entering(record: Record, old: list[Record]) -> list[str]:
    if record.status == "lesson":
        return the_rest_of(record)
    heir = record.superseded_by or (record.status == "merged" and record.counts_toward)
    notes = [f"in favour of {heir[-16:-8]}"] if heir else []
    if record.replaces and record.status == "candidate":
        notes.append(f"would replace {record.replaces[-16:-8]}")
    return notes + [f"was {old[0].status}" for _ in old[:1] if record.status == "candidate"]


def _rewordings(was: Record, now: Record) -> Iterator[str]:
    for name in ("statement", "about", "class", *_BESIDE_THE_HEADING):
        before, after = (_in_words(lesson, name) for lesson in (was, now))
        if before != after:
            is_in_heading = name in ("statement", "about")
            yield f"{name} was: {before}" if is_in_heading else f"{name} is now: {after or 'empty'}"


def _in_words(lesson: Record, name: str) -> str:
    value = getattr(lesson, attribute(name))
    if name == "evidence":  # no agent gets what only agents gave
        value = tuple(reference for reference in value if reference not in lesson.hearsay)
    return ", ".join(value) if isinstance(value, tuple) else value or ""
