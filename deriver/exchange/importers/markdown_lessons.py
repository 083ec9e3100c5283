"""Where one lesson ends and the next begins in a Markdown file, and which words state it."""

import re
from collections.abc import Iterator
from itertools import takewhile

from attrs import evolve

from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.deriver.exchange.importers.markdown_fields import (
    NEARBY_DATES,
    Fields,
    describe,
    find_date,
    label_of,
    labelled_fields,
    plain_words,
)
from hardwon.deriver.exchange.importers.markdown_outline import Block, Section
from hardwon.ledger.system.text import shorten

_ID = r"[A-Za-z]{1,12}[-_]?\d[\w-]{0,40}"
# Without brackets an id has a leading zero or a date, which `UTF-8` and `SHA-256` lack.
_BARE_ID = r"[A-Z]{1,12}-(?:0|\d{8})[\w-]{0,40}"
_ID_HEADING = re.compile(rf"\[({_ID})\](?![(\[])|({_BARE_ID})")
_SUMMARIES = ("summary", "lesson", "rule", "takeaway", "learning")
_PARTS = {
    *_SUMMARIES,
    *("problem", "symptom", "symptoms", "mistake", "what happened", "context", "details"),
    *("cause", "root cause", "why", "solution", "fix", "prevention", "how to apply"),
    *("suggested action", "suggested fix", "metadata"),
}
_SAYS_NOTHING = re.compile(
    r"(?:project )?(?:lessons?(?: learn(?:ed|t))?|learnings?|notes|memory|gotchas|errors)?[ \d]*"
)
_LEADING_DATE = re.compile(r"\W{0,3}\d{4}[-/.]\d\d[-/.]\d\d|.*[(\[]\d{4}-\d\d-\d\d[)\]]\.?$")
_CLAIM_WORDS = 3
_LONGEST_CONTEXT = 200


def has_ids(root: Section) -> bool:
    return any(_ID_HEADING.match(section.heading) for section in root.walk())


def as_note(root: Section, name: str, fields: Fields, header: str = "") -> Iterator[Entry]:
    """A whole file as one lesson. `header` is its front matter, as written."""
    stem = _stem(name)
    titles = (text for key in ("title", "description", "summary") for text in fields.get(key, ()))
    statement = " ".join(next(filter(str.strip, titles), "").split()) or _statement(root)
    if statement:
        detail = _joined(root.body if root.body != statement else "", header)
        fields = fields or labelled_fields(root.body)
        id = next(iter(fields.get("id", ())), stem)
        yield describe(f"{name}:1", statement, detail, fields, topic=stem, id=id)


def as_collection(root: Section, name: str, header: str = "") -> Iterator[Entry]:
    """A file's bullets and headed entries. Text between them joins the next one's detail."""
    _drop_title(root)
    pieces = [header, *_pieces(root, name, ())]
    if not any(isinstance(piece, Entry) for piece in pieces):
        if any(pieces):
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
    for entry, texts in gathered:
        yield evolve(entry, detail=_joined(entry.detail, *texts))


def _drop_title(root: Section) -> None:
    """The name of a collection says nothing about any one lesson in it."""
    first = root.blocks[0] if root.blocks and (root.blocks[1:] or root.children) else None
    if first and not first.is_item and re.fullmatch(r".{0,120}[^.!?。:\n]", first.text):
        del root.blocks[0]
    tops = [child for child in root.children if child.level == 1]
    if sum(bool(top.body) for top in tops) <= 1:
        for top in tops:
            if not _is_one_lesson(top):
                top.heading = ""


def _pieces(section: Section, name: str, above: tuple[str, ...]) -> Iterator[Entry | str]:
    if _is_one_lesson(section) and (entry := _headed(section, name, above)):
        yield entry
        return
    if not _SAYS_NOTHING.fullmatch(plain_words(section.heading)) or find_date(section.heading):
        # Each lesson below repeats its headings, so a very long one is kept whole only once.
        above = (*above, shorten(section.heading, _LONGEST_CONTEXT))
        if not section.body or above[-1] != section.heading:
            yield section.heading
    for block in section.blocks:
        yield _bullet(block, name, above) if block.is_item else block.text
    for child in section.children:
        yield from _pieces(child, name, above)


def _is_one_lesson(section: Section) -> bool:
    if _ID_HEADING.match(section.heading):
        return True
    if has_ids(section):
        return False
    subheadings = [plain_words(child.heading) for child in section.children]
    if subheadings:
        return _are_parts(subheadings)
    if _are_parts([label_of(block.text)[0] for block in section.blocks]):
        return True
    if not section.heading or all(block.is_item for block in section.blocks):
        return False
    if any(block.is_item for block in section.blocks):
        # Under a long heading, prose and a list explain it; under a short one, the list is it.
        return section.level > 1 and len(section.heading.split()) > _CLAIM_WORDS
    return True


def _are_parts(names: list[str]) -> bool:
    """Whether these name the parts of one lesson, such as its problem and its fix."""
    parts = _PARTS.intersection(names)
    return len(parts) >= 2 and 3 * len(parts) >= len(names)


def _headed(section: Section, name: str, above: tuple[str, ...]) -> Entry | None:
    statement = _statement(section)
    if not statement:
        return None
    found = _ID_HEADING.match(section.heading)
    id = found[1] or found[2] if found else ""
    heading = section.heading if section.heading != statement else ""
    body = section.body if section.body != statement else ""
    fields = _with_dates(labelled_fields(section.body), id, section.heading, *reversed(above))
    is_topic = not id and not _is_claim(section.heading)
    topic = _topic(name, (*above, section.heading) if is_topic else above)
    detail = _joined(_context(above), heading, body)
    return describe(f"{name}:{section.line}", statement, detail, fields, topic=topic, id=id)


def _bullet(block: Block, name: str, above: tuple[str, ...]) -> Entry:
    statement = block.lead or " ".join(block.rest.split())
    dated = _LEADING_DATE.match(statement)
    own_date = dated[0][-13:] if dated else ""
    fields = _with_dates(labelled_fields(block.rest), own_date, *reversed(above))
    detail = _joined(block.rest, _context(above))
    return describe(f"{name}:{block.line}", statement, detail, fields, topic=_topic(name, above))


def _summaries(section: Section, label: str) -> Iterator[str]:
    """What stands under a heading, or after a label, of that name."""
    for each in section.walk():
        if plain_words(each.heading) == label and each.blocks:
            yield each.blocks[0].lead
        for block in each.blocks:
            lines = block.text.partition("\n\n")[0].split("\n") if block.lead else []
            labels = [label_of(line)[0] for line in lines]
            if label in labels:
                start = labels.index(label)
                wrapped = takewhile(lambda line: not label_of(line)[0], lines[start + 1 :])
                yield " ".join(" ".join([label_of(lines[start])[1], *wrapped]).split())


def _statement(section: Section) -> str:
    """The summary; else a heading that makes a claim; else the first words of the text."""
    summaries = (text for label in _SUMMARIES for text in _summaries(section, label))
    if summary := next(filter(None, summaries), ""):
        return summary
    blocks = (block for each in section.walk() for block in each.blocks if block.lead)
    top = section.children[0] if not section.level and section.children else section
    title = _ID_HEADING.sub("", top.heading, count=1).strip(" :–—-")
    if _is_claim(title):
        return title
    prose = (block.lead for block in blocks if not re.match(r"\*\*[^*]+(\*\*:|:\*\*)", block.lead))
    return next(prose, "") or title or " ".join(section.body.split())


def _is_claim(heading: str) -> bool:
    words = [word for word in plain_words(heading).split() if not word.isdigit()]
    is_unspaced_script = re.search("[\u3040-\u9fff]{8}", heading) is not None
    return len(words) >= _CLAIM_WORDS or is_unspaced_script


def _with_dates(fields: Fields, *texts: str) -> Fields:
    return fields | {NEARBY_DATES: list(texts)}


def _topic(name: str, headings: tuple[str, ...]) -> str:
    telling = (
        text for text in reversed(headings) if not _SAYS_NOTHING.fullmatch(plain_words(text))
    )
    return next(telling, _stem(name))


def _context(headings: tuple[str, ...]) -> str:
    return f"Under: {' > '.join(headings)}" if headings else ""


def _stem(name: str) -> str:
    return name.rpartition("/")[2].rsplit(".", 1)[0]


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
