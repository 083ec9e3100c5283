"""The one line that states a lesson in Markdown: its advice, and what that needs to make sense."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from hardwon.deriver.exchange.importers.markdown import words
from hardwon.deriver.exchange.importers.markdown.fields import label_of, without_date
from hardwon.deriver.exchange.importers.markdown.outline import Block, Section, outline
from hardwon.deriver.exchange.importers.markdown.words import plain_words

Parts = dict[str, str]
"""What each label or subheading of a lesson says, on one line."""

_LONGEST_PART = 300
_FEWEST_WORDS = 3
_LOOKAHEAD = 20
_FILING_COLUMNS = {"id", "tag", "tags", "status", "source", "severity", "priority", "category"}
_ONE_LINE_OF_CODE = re.compile(r"(?:```|~~~).*\n([^`\n]{1,120})\n(?:```|~~~)")
_BOLD_LABEL = re.compile(r"(?:[-+*] )?\*\*[^*\n]{1,25}(?:\*\*[:：]|[:：]\*\*)")
_NUMBER_OR_BRACKETS = re.compile(
    r"^\d{1,3}(?:[.)] |(?:\.\d+)+ (?=[A-Z]))|^Lesson #?\d+ ?[-–—.:] |^\[([^\]]*)\]$"
)
_ONLY_A_STATUS = re.compile(r"(?:resolved|fixed|done|pending|none|n a|tbd|todo)?")


def of_section(section: Section, title: str) -> str:
    """Return the statement of a section. `title` is its heading, without an id."""
    title = _NUMBER_OR_BRACKETS.sub(r"\1", without_date(title))
    if title_label := label_of(title)[0]:
        is_counter = title_label.rstrip(" 0123456789") in words.PARTS
        title = label_of(title)[1] if is_counter else title
    return from_parts(title, parts_of(section)) or _from_prose(title, section)


def of_item(block: Block) -> str:
    """Return an item's first paragraph, with the advice or the list that is nested in it."""
    lead = without_date(block.lead) or " ".join(block.rest.split())
    label, value = label_of(lead)
    if value and label in (*words.RULE, *words.FINDING):
        return value
    if not block.lead or not block.rest:
        return lead
    nested = outline(block.rest)
    title = re.sub(r"^\*\*([^*]+)\*\*$", r"\1", lead)
    if lead.rstrip("*").endswith(":") and not parts_of(nested):
        return _completed(lead, nested.blocks)
    if statement := _with_advice(title, nested):
        return statement
    return (_is_slight(title) and _then(title, _completed("", nested.blocks))) or title


def of_note(title: str, section: Section) -> str:
    """Return the statement of a note whose front matter has a `title`, which may not advise."""
    return _with_advice(title, section) or _from_prose(title, section)


def of_row(cells: dict[str, str]) -> str:
    """Return the statement of a table's row. `cells` are keyed by their columns' heads."""
    kept = {
        head: text
        for head, text in cells.items()
        if plain_words(head) not in _FILING_COLUMNS and re.search(r"[^\W\d]", without_date(text))
    }
    said = {plain_words(head): text for head, text in kept.items()}
    if any(map(words.forbids, kept)) and not _first(said, words.RULE):
        return " — ".join(f"{head}: {text}" for head, text in kept.items())
    others = (text for head, text in said.items() if head not in words.PARTS)
    about = "" if _first(said, words.PROBLEM) else next(others, "")
    return from_parts(about, said) or " — ".join(filter(None, (said or cells).values()))


def _with_advice(title: str, section: Section) -> str:
    """Return `title` if it advises, or else with the labelled advice, or "" if there is none."""
    if words.advises(title):
        return title
    parts = parts_of(section)
    # "Solution" often tells what was done, and "Prevention" what to do.
    advising = {name: text for name, text in parts.items() if words.advises(text)}
    parts = advising if _first(advising, words.ADVICE) else parts
    return _then(title, _first(parts, (*words.RULE, *words.ACTION))) or _fixed(title, parts)


def from_parts(title: str, parts: Parts) -> str:
    """Return the statement of a lesson whose parts are labelled, or "" if none can give it."""
    summary, finding = _first(parts, words.SUMMARY), _first(parts, words.FINDING)
    if words.advises(summary):
        return summary
    problem = _first(parts, words.PROBLEM)
    telling_title = title if len(title.split()) > 1 or not title.isascii() else ""
    about = summary or telling_title or problem or title
    if rule := _first(parts, words.RULE):
        is_terse = _is_slight(rule) and len(about.split()) > 1
        return rule if words.stands_alone(rule) and not is_terse else _then(about, rule)
    if action := _first(parts, words.ACTION):
        return _then(about or finding, action)
    return _fixed(about or finding, parts) or summary or _then(title, finding)


def parts_of(section: Section) -> Parts:
    parts: Parts = {}
    for each in section.walk():
        for label, text in _labelled(each):
            if label in words.PARTS and not _ONLY_A_STATUS.fullmatch(plain_words(text)):
                parts.setdefault(label, _brief(text))
    return parts


def _labelled(section: Section) -> Iterator[tuple[str, str]]:
    blocks = section.blocks
    if plain_words(section.heading) == "prevention":
        # These are separate tips and not steps, and some only tell what was done.
        tips = [block for block in blocks if block.is_item and words.advises(block.lead)]
        if tips:
            yield "prevention", tips[0].lead
    if blocks and section.heading and not _BOLD_LABEL.match(blocks[0].text):
        opening = "" if blocks[0].is_item or not blocks[0].lead else blocks[0].lead
        yield plain_words(section.heading), _completed(opening, blocks[bool(opening) :])
    for at, block in enumerate(blocks):
        lines = block.text.partition("\n\n")[0].split("\n") if block.lead else []
        for number, line in enumerate(lines):
            label, value = label_of(line)
            if label in words.PARTS:
                wrapped = list(takewhile(_continues, lines[number + 1 : number + _LOOKAHEAD]))
                text = " ".join(" ".join([value, *wrapped]).split())
                below = (
                    outline(block.rest).blocks
                    if block.is_item
                    else blocks[at + 1 : at + _LOOKAHEAD]
                )
                yield label, _completed(text, below)


def _continues(line: str) -> bool:
    return not label_of(line)[0] and not re.match(r"\s*(?:[-+*] |\d+[.)] |```|~~~)", line)


def _completed(text: str, below: Sequence[Block]) -> str:
    """Complete a text that is empty or ends in a colon with the steps or command below it."""
    if text and not text.rstrip("*").endswith((":", "：")):
        return text
    steps = (block.lead.rstrip(".:。") for block in takewhile(lambda b: b.is_item, below))
    rest = "; ".join(_fitting(filter(None, steps)))
    if below and not rest:
        code = _ONE_LINE_OF_CODE.fullmatch(below[0].text)
        is_prose = not text and not label_of(below[0].text)[0]
        rest = f"`{code[1].strip()}`" if code else below[0].lead if is_prose else ""
    return f"{text} {rest}".strip() if rest else re.sub(r"(?<=\.) \w+:$|[:：]$", "", text)


def _from_prose(title: str, section: Section) -> str:
    """Return a heading that advises, or else join it with the advice in the text below it."""
    is_claim = words.is_claim(title)
    if is_claim and words.advises(title):
        return title
    paragraphs = list(_paragraphs(section))
    advice = next(filter(words.advises, paragraphs), "")
    if is_claim:
        said = words.sentences(advice)
        return _then(title, next(filter(words.advises, said), "")) or title
    text = advice or next(iter(paragraphs), "")
    if not text:
        rest = _under_other_labels(section) or _completed("", section.blocks)
        return _then(title, rest) or title or " ".join(section.body.split())
    is_whole = words.advises(words.sentences(text)[0]) or _is_slight(title)
    return text if is_whole and words.stands_alone(text) else _then(title, _brief(text))


def _paragraphs(section: Section) -> Iterator[str]:
    for each in section.walk():
        for at, block in enumerate(each.blocks):
            is_prose = block.lead and not block.is_item and not block.lead.startswith("|")
            if is_prose and not _BOLD_LABEL.match(block.lead):
                yield _completed(block.lead, each.blocks[at + 1 : at + _LOOKAHEAD]) or block.lead


def _under_other_labels(section: Section) -> str:
    """Return what follows labels that are not known, except a short status or date."""
    leads = (block.lead for each in section.walk() for block in each.blocks)
    labelled = (lead for lead in leads if _BOLD_LABEL.match(lead))
    values = (value.strip() for lead in labelled for value in _BOLD_LABEL.split(lead))
    return " ".join(_fitting(value for value in values if not _is_slight(value)))


def _is_slight(text: str) -> bool:
    return text.isascii() and len(text.split()) < _FEWEST_WORDS


def _first(parts: Parts, labels: Iterable[str]) -> str:
    return next((parts[label] for label in labels if label in parts), "")


def _fixed(problem: str, parts: Parts) -> str:
    fix = _first(parts, words.FIX)
    return _then(problem, f"Fix: {fix}") if fix and problem else fix


def _then(opening: str, advice: str) -> str:
    """Join an opening and its advice into one line. Without advice, return ""."""
    if not opening or not advice or plain_words(opening) in plain_words(advice):
        return advice
    mark = "." if re.search("[:：]", opening + advice) or words.advises(opening) else ":"
    return f"{opening}{'' if opening[-1] in '.!?:。！？：' else mark} {advice}"


def _brief(text: str) -> str:
    """Cut a long paragraph to its first sentences, or to those from its advice on."""
    if len(text) <= _LONGEST_PART:
        return text
    said = words.sentences(text)
    opening = _fitting(said)
    start = next((at for at, each in enumerate(said) if words.advises(each)), 0)
    return " ".join(opening if start < len(opening) else [said[0], *_fitting(said[start:])])


def _fitting(texts: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for text in texts:
        if kept and sum(map(len, kept)) + len(text) > _LONGEST_PART:
            break
        kept.append(text)
    return kept
