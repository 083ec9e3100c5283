"""The one line that states a lesson in Markdown: its title, and then its advice.

The advice is what a label such as `Rule:` or `Fix:` marks, or else the paragraph that sounds like
advice, or else the list. The title is left out only where the advice is clear without it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from hardwon.deriver.exchange.importers.markdown import words
from hardwon.deriver.exchange.importers.markdown.fields import label_of, part_named, without_date
from hardwon.deriver.exchange.importers.markdown.outline import Block, Section, outline
from hardwon.deriver.exchange.importers.markdown.words import plain_words

Parts = dict[str, str]
"""What each label or subheading of a lesson says, on one line."""

LONGEST_LIST = 600
_LONGEST_PART = 300
_FEWEST_WORDS = 3
_LOOKAHEAD = 20
_FILING_COLUMNS = {"id", "tag", "tags", "status", "source", "severity", "priority", "category"}
_ONE_LINE_OF_CODE = re.compile(r"(?:```|~~~).*\n([^`\n]{1,120})\n(?:```|~~~)")
_BOLD_LABEL = re.compile(r"(?:[-+*] )?\*\*[^*\n]{1,25}(?:\*\*[:：]|[:：]\*\*)")
_NUMBER_OR_BRACKETS = re.compile(
    r"^\d{1,3}(?:[.)] |(?:\.\d+)+ (?=[A-Z]))|^(?:Lesson|Problem|Issue|Gotcha|Q) ?#?\d* ?[-–—.:] "
    r"|^\[([^\]]*)\]$"
)
_ONLY_A_STATUS = re.compile(r"(?:resolved|fixed|done|pending|none|n a|tbd|todo)?")


def bare_title(heading: str) -> str:
    """Return a heading without its date and number."""
    return _NUMBER_OR_BRACKETS.sub(r"\1", without_date(heading))


def of_section(title: str, section: Section) -> str:
    return _from_parts(title, parts_of(section)) or _from_text(title, section)


def of_note(title: str, section: Section) -> str:
    """Return the statement of a note, whose `title` was written to stand for it."""
    if words.advises(title):
        return title
    # "Solution" often tells what was done, and "Prevention" what to do.
    parts = {name: text for name, text in parts_of(section).items() if name in words.ADVICE}
    advising = {name: text for name, text in parts.items() if words.advises(text)}
    return _from_parts(title, advising or parts) or _from_text(title, section)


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
    is_unfinished = title.endswith(":") or words.length(title) < _FEWEST_WORDS
    return of_note(title, nested) if is_unfinished or parts_of(nested) else title


def of_row(cells: dict[str, str]) -> str:
    """Return the statement of a table's row. `cells` are keyed by their columns' heads."""
    kept = {
        head: text
        for head, text in cells.items()
        if plain_words(head) not in _FILING_COLUMNS and re.search(r"[^\W\d]", without_date(text))
    }
    said = {plain_words(head): text for head, text in kept.items()}
    if any(map(words.forbids, kept)):
        return " — ".join(f"{head}: {text}" for head, text in kept.items())
    others = (text for head, text in said.items() if head not in words.PARTS)
    about = "" if _first(said, words.PROBLEM) else next(others, "")
    return _from_parts(about, said) or " — ".join(filter(None, (said or cells).values()))


def explanation(section: Section) -> str:
    """Return the part of a lesson that says why it holds, if a label marks one."""
    return _first(parts_of(section), (*words.FINDING, *words.REASON, *words.PROBLEM))


def parts_of(section: Section) -> Parts:
    said: dict[str, list[str]] = {}
    for each in section.walk():
        for label, text in _labelled(each):
            if label in words.PARTS and not _ONLY_A_STATUS.fullmatch(plain_words(text)):
                said.setdefault(label, []).append(_brief(text))
    return {label: " ".join(_fitting(texts, LONGEST_LIST)) for label, texts in said.items()}


def _labelled(section: Section) -> Iterator[tuple[str, str]]:
    blocks = section.blocks
    # What is listed under "Prevention" is no row of steps, and may only tell what was done.
    tips = [block.lead for block in blocks if block.is_item and words.advises(block.lead)]
    if tips and plain_words(section.heading) == "prevention":
        yield "prevention", tips[0]
    elif blocks and section.heading and not _BOLD_LABEL.match(blocks[0].text):
        yield part_named(section.heading), _completed("", blocks)
    for at, block in enumerate(blocks):
        lines = block.text.partition("\n\n")[0].split("\n") if block.lead else []
        below = outline(block.rest).blocks if block.rest else blocks[at + 1 : at + _LOOKAHEAD]
        for number, line in enumerate(lines):
            label, value = label_of(line)
            if label in words.PARTS:
                wrapped = takewhile(_continues, lines[number + 1 : number + _LOOKAHEAD])
                text = " ".join(" ".join([value, *wrapped]).split())
                yield label, _completed(text, below[:_LOOKAHEAD])


def _continues(line: str) -> bool:
    return not label_of(line)[0] and not re.match(r"\s*(?:[-+*] |\d+[.)] |```|~~~)", line)


def _completed(text: str, below: Sequence[Block]) -> str:
    """Complete a text that is empty or ends in a colon with the steps or command below it."""
    if text and not text.rstrip("*").endswith((":", "：")):
        return text
    rest = _steps(takewhile(lambda block: block.is_item, below))
    if below and not rest:
        if code := _ONE_LINE_OF_CODE.fullmatch(below[0].text):
            rest = f"`{code[1].strip()}`"
        elif not text and below[0].lead and not label_of(below[0].text)[0]:
            rest = _completed(below[0].lead, below[1:_LOOKAHEAD])
    return f"{text} {rest}".strip() if rest else re.sub(r"(?<=\.) \w+:$|[:：]$", "", text)


def _steps(blocks: Iterable[Block]) -> str:
    steps = (block.lead.rstrip(".:。") for block in blocks if block.is_item and block.lead)
    return "; ".join(_fitting(steps, LONGEST_LIST))


def _from_parts(title: str, parts: Parts) -> str:
    """Return the statement of a lesson whose parts are labelled, or "" if none can give it."""
    summary = _first(parts, words.SUMMARY)
    if words.advises(summary):
        return summary
    is_telling = words.length(title) > 1
    about = summary or (title if is_telling else "") or _first(parts, words.PROBLEM) or title
    if rule := _first(parts, words.RULE):
        return _under(title, rule) if _is_clear(rule) else _then(about, rule)
    if action := _first(parts, words.ACTION):
        return _then(about, action)
    if fix := _first(parts, words.FIX):
        return _then(about, f"Fix: {fix}")
    finding = _first(parts, words.FINDING)
    return summary or (finding and _then(title, finding))


def _from_text(title: str, section: Section) -> str:
    """Return the statement of a lesson in which no label marks the advice."""
    blocks = [block for each in section.walk() for block in each.blocks]
    paragraphs = [
        _completed(_BOLD_LABEL.sub("", block.lead).strip(), blocks[at + 1 : at + _LOOKAHEAD])
        for at, block in enumerate(blocks)
        if block.lead and not block.is_item and not block.lead.startswith("|")
    ]
    said = [text for text in paragraphs if words.length(text) > 1]
    advice = next(filter(words.advises, said), "")
    text, steps = _brief(advice or " ".join(_fitting(said, _LONGEST_PART))), _steps(section.blocks)
    if steps.partition(";")[0] not in text:
        return _then(title, _then(text, steps))
    if advice:
        return _under(title, text)
    code = _completed("", [block for block in blocks if not block.lead])
    return _then(title, text or code) or " ".join(section.body.split())


def _under(title: str, advice: str) -> str:
    """Return advice alone if it is clear without its title, and otherwise both."""
    is_needed = words.is_claim(title) or words.qualifies(
        title, advice, is_foreign=words.is_foreign(f"{title} {advice}")
    )
    return advice if _is_clear(advice) and not is_needed else _then(title, advice)


def _is_clear(advice: str) -> bool:
    return words.stands_alone(advice) and words.length(advice) >= _FEWEST_WORDS


def _first(parts: Parts, labels: Iterable[str]) -> str:
    return next((parts[label] for label in labels if label in parts), "")


def _then(opening: str, advice: str) -> str:
    """Join an opening and its advice into one line. Either may be empty."""
    if not opening or not advice or plain_words(opening) in plain_words(advice):
        return advice or opening
    mark = "." if re.search("[:：]", opening + advice) or words.advises(opening) else ":"
    return f"{opening}{'' if opening[-1] in '.!?:。！？：' else mark} {advice}"


def _brief(text: str) -> str:
    """Cut a long paragraph to its first sentences, or to those from its advice on."""
    if len(text) <= _LONGEST_PART:
        return text
    said = words.sentences(text)
    opening = _fitting(said, _LONGEST_PART)
    start = next((at for at, each in enumerate(said) if words.advises(each)), 0)
    later = [said[0], *_fitting(said[start:], _LONGEST_PART)]
    return " ".join(opening if start < len(opening) else later)


def _fitting(texts: Iterable[str], room: int) -> list[str]:
    kept: list[str] = []
    for text in texts:
        if kept and sum(map(len, kept)) + len(text) > room:
            break
        kept.append(text)
    return kept
