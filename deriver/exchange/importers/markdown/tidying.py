"""Tidying an outline before it is split: dropping a file's upkeep, and marking its lessons."""

import re
from itertools import pairwise

from attrs import evolve

from hardwon.deriver.exchange.importers.markdown import words
from hardwon.deriver.exchange.importers.markdown.fields import find_date, label_of, without_date
from hardwon.deriver.exchange.importers.markdown.ids import written_id
from hardwon.deriver.exchange.importers.markdown.outline import Block, Section, outline
from hardwon.deriver.exchange.importers.markdown.words import plain_words

_ABOUT_THE_FILE = re.compile(
    r"curation rules|(?:about|how to (?:use|update|maintain)) this (?:file|doc|document|log)"
    r"|(?:entry|lesson) (?:format|template)|(?:format|template) for (?:new )?(?:entries|lessons)"
)
_SLOT = re.compile(r"YYYY-MM-DD|[\[<](?i:date|(?:short )?title)[\]>]")
_TEMPLATE = re.compile(rf"\[?(?:{_SLOT.pattern})(?! [a-z])")
_EMPTY = re.compile(
    r"(?i)[_*(\[]*(?:none|tbd|todo|n/a|(?:none|nothing|no \w+)(?: \w+)? (?:yet|so far))[.)\]_*]*"
    r"|[_*]*\((?:none|nothing|empty|no \w+ yet|(?:add|accumulate) [^()]*here|to be \w+ed)\b"
    r"[^()]*\)[_*]*"
)
_LINK_WITHIN = re.compile(r"\s*(?:[-+*]|\d+[.)]) +\[[^\]]+\]\(#[^)]*\)")
_TABLE_WITHOUT_ROWS = re.compile(r"[^\n]*\|[^\n]*\n[-|: ]+(?:\n[| ]+)*")
_LONGEST = 300
_BOLD_LINE = re.compile(r"\*\*([^*\n]*[^*\n:：])\*\*(?:\n|$)")
_BOLD_OPENING = re.compile(r"\*\*([^*]+)\*\*")
_CONDITION = re.compile(r"(?i)(?:when|if|unless|before|after|while|during|on|in|for|with) ")
_GROUP_WORDS = 3
_ITEM_LEVEL = 7  # below every heading


def drop_scaffolding(section: Section) -> bool:
    """Remove contents, templates and empty slots, and return whether there were any."""
    count = len(section.blocks) + len(section.children)
    name = plain_words(section.heading)
    is_template = name in ("format", "template") and any(map(_has_slot, section.blocks))
    is_upkeep = is_template or _ABOUT_THE_FILE.fullmatch(name)
    # Entries are often added below a template, so its subsections stay.
    section.blocks = [] if is_upkeep else [b for b in section.blocks if not _is_filler(b)]
    section.children = [c for c in section.children if not _TEMPLATE.match(c.heading)]
    below = [drop_scaffolding(child) for child in section.children]
    return any(below) or count > len(section.blocks) + len(section.children)


def _has_slot(block: Block) -> bool:
    return _SLOT.search(block.text) is not None


def _is_filler(block: Block) -> bool:
    if all(map(_LINK_WITHIN.fullmatch, block.text.split("\n"))):
        return True
    return len(block.text) <= _LONGEST and bool(
        (_EMPTY.fullmatch(block.lead) and not block.rest)
        or _TABLE_WITHOUT_ROWS.fullmatch(block.text)
    )


def mark_runs(section: Section) -> None:
    """Turn each lesson that has neither heading nor bullet into a subsection or an item."""
    if written_id(section) or words.is_claim(without_date(section.heading)):
        return
    for child in section.children:
        mark_runs(child)
    blocks = section.blocks = [each for block in section.blocks for each in _dated_lines(block)]
    if starts := _bold_titles(section) or _repeated_parts(blocks):
        runs = (blocks[start:end] for start, end in pairwise([*starts, len(blocks)]))
        section.children[:0] = [_subsection(run, section.level + 1) for run in runs]
        section.blocks = blocks[: starts[0]]
    elif starts := _paragraphs(section):
        runs = (blocks[start:end] for start, end in pairwise([*starts, len(blocks)]))
        section.blocks = [*blocks[: starts[0]], *map(_item, runs)]


def nested_group(item: Block, parent: Section) -> Section | None:
    """Return an item as a section, if it only names a group of lessons, as "Database" does."""
    name = item.lead.strip("*_: ")
    if (
        not item.rest
        or parent.level == _ITEM_LEVEL
        or _CONDITION.match(name)
        or words.is_claim(name)
    ):
        return None
    group = Section(
        _ITEM_LEVEL, item.line, name, outline(item.rest, item.line + 1).blocks, body=item.rest
    )
    is_group = all(map(_is_a_sentence, group.blocks)) and (
        _is_general(group) or (_is_short(group) and len(group.blocks) > 1)
    )
    is_advice = words.advises(name) and not words.forbids(name)
    return group if name and is_group and not is_advice else None


def _is_a_sentence(block: Block) -> bool:
    """Return whether a block is a bullet that stands alone, and not a step or labelled part."""
    is_bullet = block.is_item and not block.text[0].isdigit()
    is_part = label_of(block.text)[0] in words.PARTS
    is_whole = len(block.lead.split()) > _GROUP_WORDS and words.stands_alone(block.lead)
    return is_bullet and is_whole and not is_part


def _dated_lines(block: Block) -> list[Block]:
    """Split a paragraph into items if each of its lines starts with a date."""
    lines = block.text.split("\n")
    is_log = len(lines) > 1 and all(find_date(line[:13]) and line[:1] != "|" for line in lines)
    if block.is_item or not block.lead or not is_log:
        return [block]
    return [Block(at, line, is_item=True, lead=line) for at, line in enumerate(lines, block.line)]


def _bold_titles(section: Section) -> list[int]:
    starts = [at for at, block in enumerate(section.blocks) if _title(block)]
    is_group = _is_general(section) or (starts[:1] == [0] and _is_short(section))
    return starts if is_group and len(starts) > 1 else []


def _repeated_parts(blocks: list[Block]) -> list[int]:
    """Return where each lesson starts in a run of labels such as Mistake, Rule, Mistake, Rule."""
    labels = [label_of(block.text)[0] for block in blocks]
    first = next((label for label in labels if label in words.PARTS), None)
    starts = [at for at, label in enumerate(labels) if label == first]
    runs = (blocks[start:end] for start, end in pairwise([*starts, len(blocks)]))
    is_repeated = len(starts) > 1 and first not in words.ADVICE
    return starts if is_repeated and all(map(_has_advice, runs)) else []


def _paragraphs(section: Section) -> list[int]:
    """Return where each paragraph starts, if all open in bold or most advise under "Lessons"."""
    blocks = section.blocks
    starts = [at for at, block in enumerate(blocks) if block.lead and block.lead[0] != "|"]
    leads = [blocks[at].lead for at in starts]
    if len(starts) < 2 or section.children or any(block.is_item for block in blocks):
        return []
    if any(label_of(lead)[0] in words.PARTS for lead in leads):
        return []
    openings = [_BOLD_OPENING.match(lead) for lead in leads]
    if all(bold and len(bold[1].split()) > 1 for bold in openings):
        return starts if _is_general(section) or _is_short(section) else []
    is_advice = 2 * sum(map(words.advises, leads)) > len(leads)
    is_list = is_advice and all(map(words.stands_alone, leads))
    return starts if is_list and section.heading and _is_general(section) else []


def _is_general(section: Section) -> bool:
    return words.keeps_lessons(section.heading) or words.says_nothing(section.heading)


def _is_short(section: Section) -> bool:
    is_part = plain_words(section.heading) in words.PARTS
    return not is_part and len(section.heading.split()) <= _GROUP_WORDS


def _title(block: Block) -> str:
    bold = _BOLD_LINE.match(block.text)
    return bold[1] if bold and plain_words(bold[1]) not in words.PARTS else ""


def _has_advice(run: list[Block]) -> bool:
    return any(label_of(line)[0] in words.ADVICE for b in run for line in b.text.split("\n"))


def _subsection(run: list[Block], level: int) -> Section:
    first, *rest = run
    title = _title(first)
    opening = outline(first.text.partition("\n")[2], first.line + 1).blocks if title else [first]
    blocks = opening + rest
    return Section(
        max(level, 2), first.line, title, blocks, body=_text(blocks), is_lesson=not title
    )


def _item(run: list[Block]) -> Block:
    return evolve(run[0], is_item=True, rest=_text(run[1:]))


def _text(blocks: list[Block]) -> str:
    return "\n\n".join(block.text for block in blocks)
