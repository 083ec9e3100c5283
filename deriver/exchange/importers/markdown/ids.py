"""The id of a lesson in Markdown.

A second import knows a lesson by its id, so these rules stay as they are when the wording of
statements improves.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from blake3 import blake3

from hardwon.deriver.exchange.importers.markdown.fields import label_of
from hardwon.deriver.exchange.importers.markdown.outline import Block, Section
from hardwon.deriver.exchange.importers.markdown.words import plain_words
from hardwon.ledger.system.text import canonical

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
_TITLE_WORDS = 3


def written_id(section: Section) -> str:
    found = _ID_HEADING.match(section.heading)
    return found[1] or found[2] if found else ""


def has_ids(root: Section) -> bool:
    return any(map(written_id, root.walk()))


def title_of(section: Section) -> str:
    """Return a section's heading without its id. For a whole file, that is its first heading."""
    top = section.children[0] if not section.level and section.children else section
    return _ID_HEADING.sub("", top.heading, count=1).strip(" :–—-")


def id_of_text(text: str) -> str:
    """Return an id made from the text, since a position changes when a line is added above."""
    return blake3(canonical(text).encode()).hexdigest()[:12]


def id_of_item(block: Block) -> str:
    return id_of_text(block.lead or " ".join(block.rest.split()))


def id_of_section(section: Section) -> str:
    """Return the id in a section's heading, or else one made from its first item or opening."""
    if written := written_id(section):
        return written
    items = [block for block in section.blocks if block.is_item]
    if items and _is_list(section):
        return id_of_item(items[0])
    return id_of_text(_opening(section))


def _is_list(section: Section) -> bool:
    names = [plain_words(child.heading) for child in section.children]
    names = names or [label_of(block.text)[0] for block in section.blocks]
    parts = _PARTS.intersection(names)
    if len(parts) >= 2 and 3 * len(parts) >= len(names):
        return False
    is_explained = section.level > 1 and len(section.heading.split()) > _TITLE_WORDS
    return not is_explained or all(block.is_item for block in section.blocks)


def _opening(section: Section) -> str:
    summaries = (text for label in _SUMMARIES for text in _summaries(section, label))
    if summary := next(filter(None, summaries), ""):
        return summary
    title = title_of(section)
    words = [word for word in plain_words(title).split() if not word.isdigit()]
    if len(words) >= _TITLE_WORDS or re.search("[\u3040-\u9fff]{8}", title):
        return title
    leads = (block.lead for each in section.walk() for block in each.blocks if block.lead)
    prose = (lead for lead in leads if not re.match(r"\*\*[^*]+(\*\*:|:\*\*)", lead))
    return next(prose, "") or title or " ".join(section.body.split())


def _summaries(section: Section, label: str) -> Iterator[str]:
    """Yield the text under each heading, and after each label, that reads `label`."""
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
