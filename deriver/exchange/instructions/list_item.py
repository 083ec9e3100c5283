"""A lesson as one Markdown list item, for files that agents load as instructions."""

import re

from hardwon.deriver.model.record import Record
from hardwon.ledger.identity import DIGEST
from hardwon.ledger.system.text import one_line

ITEM = re.compile(rf"^[-*] ({DIGEST})\s.*(?:\n[ \t]+\S.*)*\n?", re.MULTILINE)
"""An item and its digest, with any indented lines: a formatter may have wrapped it."""

_PIECES = re.compile(
    r"(?P<address>(?:://|www\.)\S*)"  # some parsers let an address swallow a backtick
    r"|(?P<code>(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))"
    r"|`+|(?:(?!://|www\.)[^`])+"
)
# What could open an import, a tag, a code span or a link, or undo the escape of one.
_ACTIVE = re.compile(r"(?<![^\W_])@|<(?! )|`|(?<=\])\(|\\(?![\w ])")


def item(record: Record) -> str:
    """The digest comes first, so a lesson's text never begins a line."""
    places = dict.fromkeys(place for place in (record.about, *record.applies_to) if place != ".")
    scope = ", ".join(f"`{place}`" for place in places)
    text = f"{scope}: {record.statement}" if scope else record.statement
    return f"- {record.digest} {as_text(text)}"


def as_text(text: str) -> str:
    """`text` on one line, with no comment, tag, link or `@path` import. Code spans stay."""
    line = one_line(text).replace("<!--", "&lt;!--").replace("-->", "--&gt;")
    return _PIECES.sub(lambda found: found["code"] or _ACTIVE.sub(r"\\\g<0>", found[0]), line)
