"""Where one lesson ends and the next begins in a Markdown file."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from attrs import evolve, frozen

from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.deriver.exchange.importers.markdown import ids, statements, words
from hardwon.deriver.exchange.importers.markdown.fields import (
    HEADING,
    NEARBY_DATES,
    Fields,
    describe,
    find_date,
    label_of,
    labelled_fields,
    shared_fields,
    without_date,
)
from hardwon.deriver.exchange.importers.markdown.outline import Block, Row, Section, table_rows
from hardwon.deriver.exchange.importers.markdown.tidying import (
    drop_scaffolding,
    mark_runs,
    nested_group,
)
from hardwon.deriver.exchange.importers.markdown.words import plain_words
from hardwon.ledger.system.text import shorten

_LEADING_DATE = re.compile(r"\W{0,3}\d{4}[-/.]\d\d[-/.]\d\d|.*[(\[]\d{4}-\d\d-\d\d[)\]]\.?$")
_INSTRUCTIONS = re.compile(
    r"(?i:(?:claude|agents?|gemini)(?:\.local)?\.md|copilot-instructions\.md|\.cursorrules)"
)
_INTRODUCES_STEPS = re.compile(r"(?i).{0,80}\b(?:fix|solve|resolve|try|steps)\b.{0,40}:\**")
_LESSON_COLUMNS = {*words.ADVICE, *words.FINDING, "gotcha", "pitfall", "mistake"}
_TITLE_WORDS = 3
_FEW_BLOCKS = 6
_LONGEST_CONTEXT = 200


@frozen
class _Place:
    """Where in a collection a lesson stands."""

    name: str
    fields: Fields
    """What the file's front matter says of every lesson."""
    is_reference: bool
    """In an instruction file, outside its sections of lessons."""
    is_troubleshooting: bool
    above: tuple[str, ...] = ()


def as_note(root: Section, name: str, fields: Fields, header: str = "") -> Iterator[Entry]:
    """Read a whole file as one lesson. `header` is its front matter, as written."""
    stem = _stem(name)
    titles = (text for key in ("title", "description", "summary") for text in fields.get(key, ()))
    title = " ".join(next(filter(str.strip, titles), "").split())
    if statement := (
        statements.of_note(title, root)
        if title
        else statements.of_section(root, ids.title_of(root))
    ):
        detail = _joined(root.body if root.body != statement else "", header)
        fields = (fields or labelled_fields(root.body)) | {HEADING: [title]}
        id = next(iter(fields.get("id", ())), stem)
        yield describe(f"{name}:1", statement, detail, fields, topic=stem, id=id)


def as_collection(root: Section, name: str, fields: Fields, header: str = "") -> Iterator[Entry]:
    """Read each bullet, row and headed entry as a lesson. Other text joins the next's detail."""
    titles = (name.rpartition("/")[2], ids.title_of(root))
    place = _Place(
        name,
        shared_fields(fields),
        is_reference=any(map(_INSTRUCTIONS.fullmatch, titles)),
        is_troubleshooting=any(map(_is_troubleshooting, titles)),
    )
    is_blank_form = drop_scaffolding(root) and bool(root.children)
    mark_runs(root)
    if any(map(words.keeps_lessons, _drop_titles(root))):
        place = evolve(place, is_reference=False)
    pieces = [header, *_pieces(root, place)]
    if not any(isinstance(piece, Entry) for piece in pieces):
        if any(pieces) and not place.is_reference and not is_blank_form:
            yield from as_note(root, name, {}, header)
        return
    gathered: list[tuple[Entry, list[str]]] = []
    loose: list[str] = []
    for piece in pieces:
        if isinstance(piece, Entry):
            gathered.append((piece, loose))
            loose = []
        else:
            loose.append(piece)
    gathered[-1][1].extend(loose)
    taken: set[str] = set()
    for entry, texts in gathered:
        # Two remedies may open with the same step.
        is_twin = entry.id in taken and re.fullmatch("[0-9a-f]{12}", entry.id)
        id = ids.id_of_text(entry.statement) if is_twin else entry.id
        taken.add(id)
        yield evolve(entry, id=id, detail=_joined(entry.detail, *texts))


def holds_several(root: Section) -> bool:
    """Return whether a file's headings are those of lessons, and not of one note's parts."""
    while len(root.children) == 1:
        root = root.children[0]
    if _are_parts([plain_words(child.heading) for child in root.children]):
        return False
    return 2 * sum(map(_reads_as_a_lesson, root.children)) > len(root.children)


def _reads_as_a_lesson(section: Section) -> bool:
    if words.is_claim(section.heading) or find_date(section.heading) or _has_parts(section):
        return True
    is_part = plain_words(section.heading) in words.PARTS
    return not is_part and any(words.advises(block.lead) for block in section.blocks[:1])


def _drop_titles(root: Section) -> list[str]:
    """Remove a collection's own titles, and return those that had text under them."""
    first = root.blocks[0] if root.blocks and (root.blocks[1:] or root.children) else None
    if first and not first.is_item and re.fullmatch(r".{0,120}[^.!?。:\n]", first.text):
        del root.blocks[0]
    tops = [child for child in root.children if child.level == 1]
    dropped = []
    if sum(bool(top.body) for top in tops) <= 1:
        for top in tops:
            if not _is_one_lesson(top):
                dropped += [top.heading] if top.body else []
                top.heading = ""
    return dropped


def _pieces(section: Section, place: _Place) -> Iterator[Entry | str]:
    if words.keeps_lessons(section.heading):
        place = evolve(place, is_reference=False)
    if _is_aside(section):
        yield from _wanted([_joined(section.heading, section.body)], place)
        return
    is_one = _is_one_lesson(section) or (place.is_troubleshooting and _is_remedy(section))
    if is_one and (entry := _headed(section, place)):
        yield from _wanted([entry], place)
        return
    if _is_troubleshooting(section.heading):
        place = evolve(place, is_troubleshooting=True)
    if not words.says_nothing(section.heading) or find_date(section.heading):
        # Each lesson below repeats its headings, so a very long one is kept whole only once.
        place = evolve(place, above=(*place.above, shorten(section.heading, _LONGEST_CONTEXT)))
        if not section.body or place.above[-1] != section.heading:
            yield from _wanted([section.heading], place)
    yield from _in_blocks(section, place)
    for child in section.children:
        yield from _pieces(child, place)


def _in_blocks(section: Section, place: _Place) -> Iterator[Entry | str]:
    groups = [nested_group(block, section) for block in section.blocks]
    # A day's log tells what was done, and then lists what was learned.
    is_log = find_date(section.heading) and any(
        g and words.keeps_lessons(g.heading) for g in groups
    )
    heading = section.heading
    for block, group in zip(section.blocks, groups, strict=True):
        if group:
            yield from _pieces(group, place)
        elif block.is_item and (not is_log or words.advises(block.lead)):
            yield from _wanted([_bullet(block, place, heading)], place)
        else:
            rows = [_row(row, place) for row in _lesson_rows(section, block)]
            yield from _wanted(rows or [block.text], place)
            is_label = block.lead.endswith((":", "**")) and len(block.lead.split()) <= _TITLE_WORDS
            heading = block.lead if is_label else heading


def _is_aside(section: Section) -> bool:
    has_a_rule = any(words.binds(block.lead) for block in section.blocks)
    return words.is_aside(section.heading) and not section.children and not has_a_rule


def _wanted(pieces: Sequence[Entry | str], place: _Place) -> Iterator[Entry | str]:
    """Yield the pieces to keep: in an instruction file's reference sections, only the rules."""
    for piece in pieces:
        if not place.is_reference or (isinstance(piece, Entry) and words.binds(piece.statement)):
            yield piece


def _is_one_lesson(section: Section) -> bool:
    if section.is_lesson or ids.written_id(section):
        return True
    if ids.has_ids(section):
        return False
    if not all(map(_is_aside, section.children)):
        names = [plain_words(child.heading) for child in section.children]
        return _are_parts(names) or (section.level > 1 and set(names) <= set(words.FIX))
    if _has_parts(section):
        return True
    if any(_lesson_rows(section, block) for block in section.blocks):
        return False
    prose = [block for block in section.blocks if not block.is_item]
    if not section.heading or not section.blocks:
        return False
    if len(prose) == len(section.blocks):
        return True
    if section.level == 1 or words.keeps_lessons(section.heading):
        return False
    if _explains_its_heading(section) or any(_INTRODUCES_STEPS.fullmatch(b.lead) for b in prose):
        return True
    # Under a long heading, prose and a list explain it; under a short one, the list is it.
    is_long = len(section.heading.split()) > _TITLE_WORDS
    return (bool(prose) and is_long) or _leads_up_to_its_list(section.blocks)


def _explains_its_heading(section: Section) -> bool:
    labels = [label_of(block.text)[0] for block in section.blocks]
    advice = [label for label in labels if label in words.ADVICE]
    if len(advice) > len(set(advice)):
        return False
    title = without_date(section.heading)
    return words.is_claim(title) or (bool(advice) and bool(title) and len(labels) <= _FEW_BLOCKS)


def _leads_up_to_its_list(blocks: list[Block]) -> bool:
    """Return whether the blocks open with paragraphs, the last of which introduces a list."""
    prose = list(takewhile(lambda block: not block.is_item, blocks))
    return len(prose) > 1 and prose[-1].lead.rstrip("*").endswith(":")


def _is_troubleshooting(heading: str) -> bool:
    return re.search(r"(?i)troubleshoot|fehlerbehebung|dépannage|故障", heading) is not None


def _is_remedy(section: Section) -> bool:
    """Return whether a section is a symptom with numbered steps."""
    is_symptom = section.level > 1 and not words.keeps_lessons(section.heading)
    has_steps = any(block.is_item and block.text[0].isdigit() for block in section.blocks)
    return is_symptom and has_steps and not section.children


def _has_parts(section: Section) -> bool:
    return _are_parts([label_of(block.text)[0] for block in section.blocks])


def _are_parts(names: list[str]) -> bool:
    """Return whether `names` are the parts of one lesson, such as its problem and its fix."""
    parts = words.PARTS.intersection(names)
    return len(parts) >= 2 and 3 * len(parts) >= len(names)


def _lesson_rows(section: Section, block: Block) -> list[Row]:
    """Return a table's rows, unless it only illustrates the lesson that it stands in."""
    rows = table_rows(block)
    if not rows or words.is_claim(section.heading):
        return []
    has_lessons = any(plain_words(name) in _LESSON_COLUMNS for name in rows[0].cells)
    return rows if has_lessons or len(section.blocks) == 1 else []


def _headed(section: Section, place: _Place) -> Entry | None:
    statement = statements.of_section(section, ids.title_of(section))
    if not statement:
        return None
    id, above = ids.written_id(section), place.above
    heading = section.heading if section.heading != statement else ""
    body = section.body if section.body != statement else ""
    fields = labelled_fields(section.body) | {HEADING: [section.heading]}
    is_topic = not id and len(without_date(section.heading).split()) < _TITLE_WORDS
    return describe(
        f"{place.name}:{section.line}",
        statement,
        _joined(_context(above), heading, body),
        _in_place(fields, place, id, section.heading),
        topic=_topic(place.name, (*above, section.heading) if is_topic else above),
        id=ids.id_of_section(section),
        story=section.body,
    )


def _bullet(block: Block, place: _Place, heading: str) -> Entry:
    statement = statements.of_item(block)
    # "Don't" reaches into its subsections. Those of "Anti-patterns" often give the remedy.
    for warning in (heading, *filter(words.denies, reversed(place.above))):
        if words.reverses(warning, statement):
            statement = f"{warning.strip('*_: ')}: {statement}"
            break
    dated = _LEADING_DATE.match(block.lead)
    fields = _in_place(labelled_fields(block.rest), place, dated[0][-13:] if dated else "")
    return describe(
        f"{place.name}:{block.line}",
        statement,
        _joined(block.rest, _context(place.above)),
        fields,
        topic=_topic(place.name, place.above),
        id=ids.id_of_item(block),
    )


def _row(row: Row, place: _Place) -> Entry:
    cells = {plain_words(name): text for name, text in row.cells.items() if text}
    dates = [text for text in cells.values() if not without_date(text)]
    statement = statements.of_row(row.cells)
    written = "\n".join(f"{name}: {text}" for name, text in row.cells.items() if text)
    return describe(
        f"{place.name}:{row.line}",
        statement,
        _joined(written, _context(place.above)),
        _in_place({name: [text] for name, text in cells.items()}, place, *dates),
        topic=_topic(place.name, place.above),
        id=ids.id_of_text(statement),
        story=written,
    )


def _in_place(fields: Fields, place: _Place, *dates: str) -> Fields:
    return place.fields | fields | {NEARBY_DATES: [*dates, *reversed(place.above)]}


def _topic(name: str, headings: tuple[str, ...]) -> str:
    telling = (h for h in reversed(headings) if not (words.says_nothing(h) or words.forbids(h)))
    return next(telling, _stem(name))


def _context(headings: tuple[str, ...]) -> str:
    return f"Under: {' > '.join(headings)}" if headings else ""


def _stem(name: str) -> str:
    return name.rpartition("/")[2].rsplit(".", 1)[0]


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
