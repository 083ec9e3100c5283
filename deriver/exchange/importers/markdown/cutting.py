"""Where one lesson ends and the next begins in a Markdown outline.

A section is one lesson if it has an id, if its subheadings or labels are the parts of one, or if
what stands under its heading explains that heading. Otherwise each item or row in it is a lesson.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from attrs import evolve, frozen

from hardwon.deriver.exchange.importers.markdown import words
from hardwon.deriver.exchange.importers.markdown.fields import label_of, part_named
from hardwon.deriver.exchange.importers.markdown.outline import (
    Block,
    Row,
    Section,
    outline,
    table_rows,
)
from hardwon.deriver.exchange.importers.markdown.statements import LONGEST_LIST, bare_title
from hardwon.deriver.exchange.importers.markdown.words import plain_words

# Without brackets an id has a leading zero or a date, which `UTF-8` and `SHA-256` lack.
_ID = re.compile(
    r"\[([A-Za-z]{1,12}[-_]?\d[\w-]{0,40})\](?![(\[])|([A-Z]{1,12}-(?:0|\d{8})[\w-]{0,40})"
)
_SLOT = re.compile(r"\[?(?:YYYY-MM-DD|[\[<](?i:date|(?:short )?title)[\]>])(?! [a-z])")
_BLANK = re.compile(
    r"(?i)[_*(\[]*(?:none|tbd|todo|n/a|(?:none|nothing|no \w+)(?: \w+)? (?:yet|so far))[.)\]_*]*"
    r"|\[[^\]]+\]\(#[^)]*\)|\|[^\n]*\n[-|: ]+(?:\n[| ]+)*"  # a link within the file; an empty table
)
_LINE_AS_HEADING = re.compile(r"(?:\*\*([^*\n]+)\*\*:?|((?i:never|don't|do not|avoid)):)(?:\n|$)")
_LESSON_COLUMNS = {*words.ADVICE, *words.FINDING, "gotcha", "pitfall", "mistake"}
_TITLE_WORDS = 3
_FEW_ITEMS = 6
_LONGEST_BLANK = 300
_BELOW_HEADINGS = 7


@frozen
class Piece:
    """One lesson, and the headings that it stands under."""

    lesson: Section | Block | Row
    above: tuple[str, ...]


def cut(section: Section, above: tuple[str, ...] = ()) -> Iterator[Piece | str]:
    """Yield the lessons in a section, and as plain text what stands between them."""
    if _is_template(section) or words.is_aside(section.heading):
        yield "\n\n".join([section.heading, *(block.text for block in section.blocks)])
        blocks, children = [], section.children
    else:
        section = _with_implied_headings(section)
        if _is_one_lesson(section, above):
            yield Piece(section, above)
            return
        above = (*above, section.heading) if section.heading else above
        blocks, children = _with_implied_items(section), section.children
        if not section.body and section.level > 1:
            yield section.heading
    for block in blocks:
        if block.is_item:
            yield Piece(block, above)
        elif rows := _rows(block, section):
            yield from (Piece(row, above) for row in rows)
        else:
            yield block.text
    for child in children:
        yield from cut(child, above)


def written_id(section: Section) -> str:
    found = _ID.match(section.heading)
    return found[1] or found[2] if found else ""


def title_of(section: Section) -> str:
    """Return a section's heading without its id, date or number."""
    return bare_title(_ID.sub("", section.heading, count=1).strip(" :–—-"))


def has_parts(section: Section) -> bool:
    """Return whether its subheadings or labels are one lesson's parts, such as problem and fix."""
    names = [part_named(child.heading) for child in section.children]
    names = [name for name in names if not words.is_aside(name)] or _labels(section.blocks)
    parts = words.PARTS.intersection(names)
    return len(parts) >= 2 and 3 * len(parts) >= len(names)


def _is_one_lesson(section: Section, above: tuple[str, ...]) -> bool:
    if any(map(written_id, section.walk())):
        return bool(written_id(section))
    if has_parts(section) or (section.level == _BELOW_HEADINGS and not section.heading):
        return True
    if named := [child.heading for child in section.children if not words.is_aside(child.heading)]:
        return section.level > 1 and all(part_named(name) in words.FIX for name in named)
    if not section.blocks:
        return words.is_claim(section.heading) and words.advises(section.heading)
    if not section.heading or any(_rows(block, section) for block in section.blocks):
        return False
    items = [block for block in _with_implied_items(section) if block.is_item]
    if not items:
        return True
    title = title_of(section)
    if section.level == 1 or words.names_a_group(title):
        return False
    is_a_symptom = any(re.search("(?i)troubleshoot", heading) for heading in above)
    return is_a_symptom or words.is_claim(title) or _explain(items, title, section)


def _explain(items: list[Block], title: str, section: Section) -> bool:
    """Return whether a section's items say one thing together, about a title that is no claim."""
    advice = [label for label in _labels(section.blocks) if label in words.ADVICE]
    leads = [item.lead for item in items]
    if len(items) > _FEW_ITEMS or len(advice) > 1:
        return False
    if advice or not words.PARTS.isdisjoint(_labels(section.blocks[:1])):
        return True
    is_long = sum(map(len, leads)) > LONGEST_LIST
    if is_long or all(lead.startswith("**") or words.binds(lead) for lead in leads):
        return False
    is_steps = items[0].text[0].isdigit() and words.length(title) > 1
    is_particular = words.length(title) >= _TITLE_WORDS and not words.forbids(title)
    return is_steps or is_particular or not all(map(words.stands_alone, leads))


def _is_template(section: Section) -> bool:
    is_named_so = plain_words(section.heading) in ("format", "template")
    texts = (block.text for block in section.blocks)
    return bool(_SLOT.match(section.heading) or (is_named_so and any(map(_SLOT.search, texts))))


def _is_blank(block: Block) -> bool:
    text = block.lead if block.is_item and not block.rest else block.text
    return len(text) <= _LONGEST_BLANK and _BLANK.fullmatch(text) is not None


def _with_implied_headings(section: Section) -> Section:
    """Start a subsection at each line in bold, or wherever the first label comes round again."""
    blocks = [block for block in section.blocks if not _is_blank(block)]
    if section.level == _BELOW_HEADINGS or written_id(section) or words.is_claim(title_of(section)):
        return evolve(section, blocks=blocks)
    labels = _labels(blocks)
    first = next((at for at, label in enumerate(labels) if label in words.PARTS), len(blocks))
    starts = [at for at, block in enumerate(blocks) if _line_as_heading(block)]
    if not starts or first < starts[0]:
        again = [at for at in range(first, len(blocks)) if labels[at] == labels[first]]
        starts = again if len(again) > 1 and labels[first] not in words.ADVICE else []
    runs = [_subsection(blocks[start:end]) for start, end in pairwise([*starts, len(blocks)])]
    own = blocks[: starts[0]] if starts else blocks
    return evolve(section, blocks=own, children=[*runs, *section.children])


def _line_as_heading(block: Block) -> str:
    found = _LINE_AS_HEADING.match(block.text)
    heading = (found[1] or found[2]).strip(": ") if found else ""
    is_part = part_named(heading) in words.PARTS or label_of(heading)[0] in words.ADVICE
    return "" if is_part else heading


def _subsection(run: list[Block]) -> Section:
    first, heading = run[0], _line_as_heading(run[0])
    if heading:
        run = outline(first.text.partition("\n")[2], first.line + 1).blocks + run[1:]
    return Section(_BELOW_HEADINGS, first.line, heading, run, body=_text(run))


def _with_implied_items(section: Section) -> list[Block]:
    """Read paragraphs as a list if most open in bold, or give advice under a general heading."""
    blocks, is_general = section.blocks, words.names_a_group(section.heading)
    prose = [at for at, block in enumerate(blocks) if block.lead]
    starts = [
        at
        for at in prose
        if re.match(r"\*\*[^*]+ [^*]+\*\*", lead := blocks[at].lead)
        or (is_general and words.advises(lead) and words.stands_alone(lead))
    ]
    if len(starts) <= max(1, len(prose) / 2) or any(block.is_item for block in blocks):
        return blocks
    runs = (blocks[start:end] for start, end in pairwise([*starts, len(blocks)]))
    items = (evolve(run[0], is_item=True, rest=_text(run[1:])) for run in runs)
    return [*blocks[: starts[0]], *items]


def _rows(block: Block, section: Section) -> list[Row]:
    """Return a table's rows, unless it only illustrates the lesson that it stands in."""
    rows = table_rows(block)
    if not rows or words.is_claim(section.heading):
        return []
    has_lessons = any(plain_words(name) in _LESSON_COLUMNS for name in rows[0].cells)
    return rows if has_lessons or len(section.blocks) == 1 else []


def _labels(blocks: list[Block]) -> list[str]:
    return [label_of(block.text)[0] for block in blocks]


def _text(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks)
