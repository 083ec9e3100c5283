"""The lessons that a reviewer is offered to merge a claim into."""

import sqlite3
from itertools import islice

from hardwon.deriver.model.record import Record
from hardwon.deriver.model.wording.opposites import opposed
from hardwon.deriver.model.wording.words import distinctive, jaccard
from hardwon.deriver.store import lookup

_ALIKE = 0.2
_MOST = 5


def similar_lessons(db: sqlite3.Connection, record: Record) -> list[Record]:
    """Lessons in like words, and those on the same subject, closest first. Never an opposite."""
    words = distinctive(record.statement)

    def likeness(lesson: Record) -> float:
        same_subject = _ALIKE if lesson.about == record.about else 0
        return jaccard(words, distinctive(lesson.statement)) + same_subject

    lessons = lookup.records(db, "status = 'lesson' AND digest != ?", record.digest)
    closest = sorted(
        (each for each in lessons if likeness(each) >= _ALIKE), key=likeness, reverse=True
    )
    agreeing = (each for each in closest if not opposed(record.statement, each.statement))
    return list(islice(agreeing, _MOST))
