"""Finding a lesson's words in text that was cut into records at other places."""

import re
from collections.abc import Iterable

from hardwon.ledger.system.text import canonical

_WORD = re.compile(r"[^\W_]+|[<=]")
_DATE = r"\d{4}[-/.]\d\d[-/.]\d\d"
# Where a reader may cut a text, or join two with a label of its own.
_SEAM = re.compile(rf"{_DATE}|\bFix:|[.!?:;](?=[\s*]|$)|[\n|()\[\]—→\u3002\uff1a]|\s[-–>]\s|\*\*")
_LIST_MARK = re.compile(r"^[ \t]*(?:\d+[.)]|[-+*] \[[xX]\]) ", re.MULTILINE)
_TITLE = re.compile(r".{1,120}(?<![.!?:])\n\n")
_CUT = "…"
_OWN_WORDS = re.compile(r"^(?:Under: .*|\w+: )", re.MULTILINE)


class Passages:
    """The words of some texts in order, whatever their marks, and where their clauses begin."""

    def __init__(self, texts: Iterable[str]) -> None:
        clauses = [f" {clause}" for text in texts for clause in _clauses(text)]
        self._words = "".join(clauses) + " "
        self._seams, at = {0}, 0
        for clause in clauses:
            at += len(clause)
            self._seams.add(at)

    def hold(self, statement: str, detail: str) -> bool:
        """Each clause of the statement must be whole, so that a dropped "never" is a change."""
        clauses = _clauses(statement)
        # A file's own title was not kept, so the advice after it has to do.
        found = _TITLE.match(detail)
        if found and (title := _clauses(found[0])) == clauses[: len(title)] != clauses:
            clauses, detail = clauses[len(title) :], detail[found.end() :]
        cut = {c for text in statement.split(_CUT)[:-1] for c in _clauses(text)[-1:]}
        return (
            bool(clauses)
            and all(self._has_whole(clause, is_cut=clause in cut) for clause in clauses)
            and all(f" {clause} " in self._words for clause in _clauses(_OWN_WORDS.sub("", detail)))
        )

    def _has_whole(self, clause: str, *, is_cut: bool) -> bool:
        at = -1
        while (at := self._words.find(f" {clause}", at + 1)) >= 0:
            if at in self._seams and (is_cut or at + len(clause) + 1 in self._seams):
                return True
        return False


def _clauses(text: str) -> list[str]:
    parts = _SEAM.split(canonical(_LIST_MARK.sub("", text)))
    return list(filter(None, (" ".join(_WORD.findall(part.casefold())) for part in parts)))
