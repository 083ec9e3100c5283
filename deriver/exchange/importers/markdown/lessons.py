"""A Markdown file's entries: one if it is a note, or else those that `cutting` finds in it."""

import re
from itertools import dropwhile
from pathlib import Path

from attrs import evolve

from hardwon.deriver.exchange.importers.entry import Entry, id_of_text
from hardwon.deriver.exchange.importers.markdown import statements, words
from hardwon.deriver.exchange.importers.markdown.cutting import (
    Piece,
    cut,
    has_parts,
    title_of,
    written_id,
)
from hardwon.deriver.exchange.importers.markdown.fields import (
    HEADING,
    NEARBY_DATES,
    Fields,
    describe,
    labelled_fields,
    part_named,
    shared_fields,
    without_date,
)
from hardwon.deriver.exchange.importers.markdown.outline import Block, Row, Section
from hardwon.deriver.exchange.importers.ties import INSTRUCTIONS
from hardwon.ledger.system.text import shorten

_ONE_LESSON_KEYS = {"problem type", "module", "severity", "symptoms"}
_STORY = re.compile(r"(?i)post[-_ ]?mortem|\b(?:incident|outage|retro(?:spective)?|rca)\b")
_LEADING_DATE = re.compile(r"\W{0,3}\d{4}[-/.]\d\d[-/.]\d\d|.*[(\[]\d{4}-\d\d-\d\d[)\]]\.?$")
_TITLE_WORDS = 3
_FEW = 4
_LONGEST_HEADING = 200
_LONGEST_UNLABELLED = 2500


def entries(
    root: Section, file: Path, fields: Fields, header: str, *, is_memory: bool
) -> list[Entry]:
    """Return a file's lessons. `header` is its front matter as written, and `fields` its values."""
    tops = [child for child in root.children if child.level == 1 and child.body]
    whole = tops[0] if len(tops) == 1 else root
    title = whole.heading
    shared = shared_fields(fields)
    pieces = ["" if fields == shared else header, *cut(_without_title(root, whole))]
    found = [piece for piece in pieces if isinstance(piece, Piece)]
    is_reference = any(map(INSTRUCTIONS.fullmatch, (file.name, title)))
    is_prose = not (found or is_reference or root.children) and any(pieces)
    if is_prose or ((fields or is_memory) and _is_note(whole, fields, found)):
        return _note(root, title_of(whole), file, fields, header)

    is_foreign = words.is_foreign(root.body)
    made = [_entry(piece, file, shared, is_foreign) for piece in found]
    made = [
        evolve(entry, detail=_joined(entry.detail, *texts))
        for entry, texts in zip(made, _loose_texts(pieces), strict=False)
    ]
    is_story = bool(_STORY.search(f"{file.stem} {title}"))
    is_named = not is_story and words.keeps_lessons(title)
    marked = [is_named or _is_marked(piece) for piece in found]
    if is_reference or (is_story and any(marked)):
        # Beside its sections of lessons, such a file holds instructions or events.
        pairs = zip(made, marked, strict=True)
        made = [entry for entry, is_marked in pairs if is_marked or words.binds(entry.statement)]
        return [evolve(entry, is_unsure=is_story) for entry in made]
    idle = sum(not (m or _advises(p, e)) for m, p, e in zip(marked, found, made, strict=True))
    is_list = words.keeps_lessons(file.stem) or idle <= max(_FEW, len(made) / 2)
    return [evolve(e, is_unsure=e.is_unsure or is_story or not is_list) for e in made]


def _without_title(root: Section, whole: Section) -> Section:
    """Remove a collection's own title, which says nothing about any one lesson."""
    blocks, children = root.blocks, root.children
    is_titled = blocks and (blocks[1:] or children) and not blocks[0].is_item
    if is_titled and re.fullmatch(r".{0,120}[^.!?。:*\n]", blocks[0].text):
        blocks = blocks[1:]
    children = [
        evolve(child, heading="") if child is whole and _is_a_title(child) else child
        for child in children
    ]
    return evolve(root, blocks=blocks, children=children)


def _is_a_title(top: Section) -> bool:
    first = next((piece for piece in cut(top) if isinstance(piece, Piece)), None)
    is_lesson = first is not None and not first.above
    is_needed = words.qualifies(top.heading, "", is_foreign=words.is_foreign(top.body))
    return not (is_lesson or (is_needed and not top.children))


def _is_note(whole: Section, fields: Fields, found: list[Piece]) -> bool:
    """Return whether a memory, or a file with front matter, is one lesson and not a collection."""
    if any(map(written_id, whole.walk())):
        return False
    are_parts = all(p.above and part_named(p.above[-1]) in words.PARTS for p in found)
    if len(found) < 2 or are_parts or has_parts(whole) or _ONE_LESSON_KEYS & fields.keys():
        return True
    about = " ".join(text for key in ("title", "description") for text in fields.get(key, ()))
    if len(found) > _FEW or all(isinstance(piece.lesson, Section) for piece in found):
        return False
    # A few items may be the reasons or examples of a rule that stands above them.
    opens_with_prose = bool(whole.blocks) and not whole.blocks[0].is_item
    return words.advises(about) or (opens_with_prose and not words.keeps_lessons(about))


def _is_marked(piece: Piece) -> bool:
    """Return whether a lesson stands under a heading such as "Gotchas"."""
    own = piece.lesson.heading if isinstance(piece.lesson, Section) else ""
    return any(map(words.keeps_lessons, (*piece.above, own)))


def _advises(piece: Piece, entry: Entry) -> bool:
    is_labelled = isinstance(piece.lesson, Section) and has_parts(piece.lesson)
    return is_labelled or isinstance(piece.lesson, Row) or words.advises(entry.statement)


def _note(root: Section, heading: str, file: Path, fields: Fields, header: str) -> list[Entry]:
    titles = (text for key in ("title", "description", "summary") for text in fields.get(key, ()))
    title = " ".join(next(filter(str.strip, titles), "").split())
    statement = statements.of_note(title, root) if title else statements.of_section(heading, root)
    fields = (fields or labelled_fields(root.body)) | {HEADING: [title]}
    entry = describe(
        statement,
        _joined(_explained(root, statement), header),
        fields,
        topic=file.stem,
        id=next(iter(fields.get("id", ())), file.stem),
    )
    text = _joined(root.body, header)
    return [evolve(entry, text=text, is_unsure=_may_hold_more(root))] if statement else []


def _loose_texts(pieces: list[Piece | str]) -> list[list[str]]:
    """Return for each lesson the other text before it. The last also gets what follows."""
    texts: list[list[str]] = [[]]
    for piece in pieces:
        if isinstance(piece, str):
            texts[-1].append(piece)
        else:
            texts.append([])
    return [*texts[:-2], [text for each in texts[-2:] for text in each]]


def _entry(piece: Piece, file: Path, shared: Fields, is_foreign: bool) -> Entry:
    above = [shorten(heading, _LONGEST_HEADING) for heading in piece.above]
    topics = [heading for heading in above if not words.forbids(heading)]
    id = story = ""
    match lesson := piece.lesson:
        case Section():
            title, id, story = title_of(lesson), written_id(lesson), lesson.body
            statement, text = statements.of_section(title, lesson), _joined(lesson.heading, story)
            heading = lesson.heading if lesson.heading != statement else ""
            detail = _joined(_explained(lesson, statement), heading)
            fields = labelled_fields(story) | {HEADING: [lesson.heading]}
            dates = [id, lesson.heading]
            # A tool's folder, such as `.jules/`, has a file for each writer and not for each topic.
            if not id and (words.length(title) < _TITLE_WORDS or file.parent.name[:1] == "."):
                topics.append(title)
        case Block():
            statement, text, detail = statements.of_item(lesson), lesson.text, lesson.rest
            fields = labelled_fields(lesson.rest)
            dates = [dated[0][-13:]] if (dated := _LEADING_DATE.match(lesson.lead)) else []
        case Row():
            cells = {head: cell for head, cell in lesson.cells.items() if cell}
            statement = statements.of_row(lesson.cells)
            text = detail = story = "\n".join(f"{head}: {cell}" for head, cell in cells.items())
            fields = {words.plain_words(head): [cell] for head, cell in cells.items()}
            dates = [cell for cell in cells.values() if not without_date(cell)]
    under = " > ".join(h for h in above if not words.says_nothing(h) or h != without_date(h))
    entry = describe(
        _qualified(statement, above, is_foreign),
        _joined(detail, under and f"Under: {under}"),
        shared | fields | {NEARBY_DATES: [*dates, *reversed(above)]},
        topic=next((t for t in reversed(topics) if not words.says_nothing(t)), file.stem),
        id=id or id_of_text(statement),
        story=story,
    )
    is_unsure = isinstance(lesson, Section) and _may_hold_more(lesson)
    return evolve(entry, line=lesson.line, text=text, is_unsure=is_unsure)


def _qualified(statement: str, above: list[str], is_foreign: bool) -> str:
    """Put its headings in front of a statement, from the first that could change its meaning."""
    titles = (statements.bare_title(heading).strip("*_: ") for heading in above)
    kept = dropwhile(lambda t: not words.qualifies(t, statement, is_foreign=is_foreign), titles)
    return ": ".join(filter(None, (*kept, statement)))


def _explained(section: Section, statement: str) -> str:
    """Return a lesson's whole text. Its explanation opens it, since agents are served the start."""
    body = section.body if section.body != statement else ""
    why = statements.explanation(section)
    is_there = why in statement or why in body.partition("\n")[0]
    return body if is_there else _joined(why, body)


def _may_hold_more(section: Section) -> bool:
    is_long = len(section.body) > _LONGEST_UNLABELLED
    return is_long and not any(map(has_parts, section.walk()))


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
