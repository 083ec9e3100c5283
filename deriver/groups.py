"""The grouper: the same trouble, seen in several episodes, as one thing."""

from collections import defaultdict
from collections.abc import Iterable

from attrs import frozen

from hardwon.deriver.record import Record


@frozen(kw_only=True)
class Group:
    """What has been said of one subject, and in which episodes."""

    about: str
    route: str
    candidates: tuple[Record, ...]
    rejected: tuple[Record, ...]
    lessons: tuple[Record, ...]
    episodes: tuple[str, ...]


def group(records: Iterable[Record]) -> list[Group]:
    """The subjects with a waiting or rejected record: most episodes first, then by subject."""
    by_subject = defaultdict(list)
    for record in sorted(records, key=lambda record: record.id):
        by_subject[record.about].append(record)
    groups = [
        Group(
            about=about,
            route=members[-1].route,
            candidates=tuple(record for record in members if record.status == "candidate"),
            rejected=tuple(record for record in members if record.status == "rejected"),
            lessons=tuple(record for record in members if record.status == "lesson"),
            episodes=tuple(sorted({record.episode for record in members})),
        )
        for about, members in by_subject.items()
    ]
    return sorted(groups, key=lambda group: (-len(group.episodes), group.about))
