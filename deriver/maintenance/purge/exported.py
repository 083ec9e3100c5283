"""Taking a claim out of the files that `export` and `report` wrote."""

import json
import re
from collections.abc import Callable, Iterable

from hardwon.deriver.exchange.exports import outputs, templates
from hardwon.ledger import STORE
from hardwon.ledger.system.git import Git

_PAGE_DETAIL = re.compile(r"^  - Detail: .*\n?(?:    +\S.*\n?)*", re.MULTILINE)
# The fields in which a lesson can have text from another claim, and what each is when it is empty.
_TEXTS = {"detail": "", "verified_by": None, "when_added": None, "unless_near": None}
_LISTS = ("applies_to", "also_about", "cites", "evidence", "unresolved")


def without_claim(text: str, digest: str) -> str:
    """Return an export without a claim, or "" to delete it. Others' files stay whole."""
    if digest not in text:
        return text
    kind = outputs.kind_of(text)
    if kind in (outputs.REPORT, outputs.CURATION):
        return ""  # its counts, lists and histories all draw on the claim
    if kind in (None, outputs.JSONL):  # a user may have added lines to an export
        return "".join(line for line in text.splitlines(True) if not _exports(line, digest))
    rest = templates.without_lesson(text, digest)
    return rest if kind == templates.PAGE or rest == text else ""


def without_quotations(text: str, leaks: Callable[[str], bool]) -> str:
    """Return an export without the values in which another lesson quotes the claim."""
    if text.startswith('{"format": '):
        return "".join(_line_without(line, leaks) for line in text.splitlines(True))
    if templates.written_as(text):
        return _PAGE_DETAIL.sub(lambda found: "" if leaks(found[0]) else found[0], text)
    return text


def in_history(git: Git, digest: str, known: Iterable[str]) -> set[str]:
    """Return the exports and instruction files that held a claim in any commit.

    Reading every version of every file is too slow, so it goes by the usual endings and by `known`.
    """
    usual = ("*.md", "*.mdc", "*.jsonl", "*.ndjson", "*.json", "*.html", "*.htm")
    names = (*usual, *(f":(literal){path}" for path in known), f":!{STORE}")
    return git.ever_held(f'^[-*] {digest} |"digest": ?"{digest}"', *names)


def _exports(line: str, digest: str) -> bool:
    record = outputs.exported_record(line) if digest in line else None
    return record is not None and record["digest"] == digest


def _line_without(line: str, leaks: Callable[[str], bool]) -> str:
    if not (leaks(line) and (record := outputs.exported_record(line))):
        return line
    rest = record | {name: empty for name, empty in _TEXTS.items() if leaks(str(record.get(name)))}
    for name in record.keys() & _LISTS:
        rest[name] = [item for item in record[name] if not leaks(item)]
    return line if rest == record else json.dumps(rest) + "\n"
