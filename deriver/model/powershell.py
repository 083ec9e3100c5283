"""PowerShell, respelled so that the reader of POSIX shell lines finds the same commands in it."""

from __future__ import annotations

import re

_PIECE = r"""(?xms)
    @(?P<quote>['"])[ \t]*\r?\n (?P<here_string>.*?) (?:^(?P=quote)@|\Z)
  | (?P<comment> <\# .*? (?:\#>|\Z) | (?<![^\s;]) \# [^\n]* )
  | (?P<assignment> (?<![^\n;{(]) [ \t]*+ (?:\[[\w.]++\])? \$[\w:.]++ [ \t]*+ \+?= )
  | '[^']*+'? | "(?:`.|[^"`])*+"? | `\r?. | \$\{[^}]*+\}? | [{},\\]
"""
_MARKS = {"{": "(", "}": ")", ",": " "}


def as_posix(line: str) -> str:
    return re.sub(_PIECE, _respelled, line)


def _respelled(piece: re.Match[str]) -> str:
    if piece["quote"]:
        return "'{}'".format(piece["here_string"].replace("'", "'\\''"))
    if piece["comment"] or piece["assignment"]:
        return " "
    # A backslash only parts folders, and the backtick does the escaping.
    return _MARKS.get(piece[0]) or piece[0].replace("\\", "/").replace("`", "\\")
