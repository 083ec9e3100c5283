"""What a file of lessons holds for its own upkeep: contents, templates and empty slots."""

import re

from hardwon.deriver.exchange.importers.markdown.outline import Block, Section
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


def drop_scaffolding(section: Section) -> bool:
    """Whether there was any. Entries are often added below a template, so subsections stay."""
    count = len(section.blocks) + len(section.children)
    name = plain_words(section.heading)
    is_template = name in ("format", "template") and any(map(_has_slot, section.blocks))
    is_upkeep = is_template or _ABOUT_THE_FILE.fullmatch(name)
    section.blocks = [] if is_upkeep else [b for b in section.blocks if not _says_nothing(b)]
    section.children = [c for c in section.children if not _TEMPLATE.match(c.heading)]
    below = [drop_scaffolding(child) for child in section.children]
    return any(below) or count > len(section.blocks) + len(section.children)


def _has_slot(block: Block) -> bool:
    return _SLOT.search(block.text) is not None


def _says_nothing(block: Block) -> bool:
    if all(map(_LINK_WITHIN.fullmatch, block.text.split("\n"))):
        return True
    return len(block.text) <= _LONGEST and bool(
        (_EMPTY.fullmatch(block.lead) and not block.rest)
        or _TABLE_WITHOUT_ROWS.fullmatch(block.text)
    )
