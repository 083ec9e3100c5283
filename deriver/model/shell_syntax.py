"""The shell's grammar, as far as it takes to cut a command line into simple commands.

Nothing is expanded or run, and no text is an error. One pass, with no recursion and no regular
expression, since a hook would pay for compiling it on every command.
"""

from __future__ import annotations

_SPECIAL = frozenset(" \t\r\n'\"\\`$;&|()<>")
_SPECIAL_IN_QUOTES = frozenset('"\\`$')
_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<", ">")
_ENDS_OF_BLOCKS = (["}"], ["done"], ["fi"], ["esac"])
_DEEPEST = _LONGEST_BLOCK = 100
SUBSTITUTED = "$()"
"""Stands in a word for the output of another command."""


class Quoted(str):
    """A word of which some part was in quotes."""


class Command:
    """A simple command: its words without their quotes, and each redirection with its target."""

    def __init__(self, pipeline: list[Command], brackets: tuple[int, ...]) -> None:
        self.words: list[str] = []
        self.redirections: list[tuple[str, str]] = []
        self.documents: list[str] = []
        """The text of its here-documents and here-strings."""
        self.expanded: list[str] = []
        """Those of its here-documents in which the shell runs each `$(…)`."""
        self.pipeline = pipeline
        """The commands that pipes and brackets join it with. They all share this list."""
        self.brackets = brackets
        """Where each bracket round it opens. Each pair starts a shell of its own."""

    def alone(self) -> Command:
        """Return a copy for a pipeline to hold. A cycle would keep every line read in memory."""
        copy = Command([], self.brackets)
        copy.words, copy.documents = self.words, self.documents
        return copy


class _Level:
    """What has been read so far of the line itself, or of a part in brackets or backticks."""

    def __init__(self, closer: str, command: Command, *, is_code: bool = True) -> None:
        self.closer = closer
        self.is_code = is_code
        """Arithmetic and arrays hold words, but no command."""
        self.command = command
        self.pieces: list[str] = []
        self.was_quoted = self.in_quotes = self.awaits_command = False
        self.redirection = ""
        """The operator that the next word belongs to."""


class Scanner:
    """A reader that gives up after `steps` in all, about one for each character of code."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def commands(self, text: str, *, is_document: bool = False) -> list[Command]:
        """Return the simple commands of `text`, each substitution before the one that uses it."""
        self._text, self._at = text, 0
        self._levels = [_Level("", Command([], ()), is_code=not is_document)]
        self._levels[0].in_quotes = is_document
        self._document = self._levels[0] if is_document else None
        self._documents: list[tuple[Command, str, bool]] = []
        self._found: list[Command] = []
        while self._at < len(text) and self.steps > 0:
            self.steps -= 1
            self._step(self._levels[-1], text[self._at])
        for level in reversed(self._levels):
            if level.in_quotes:  # a quote that never closes makes no word
                level.pieces.clear()
            self._end_command(level)
        return self._found

    def _step(self, level: _Level, char: str) -> None:
        if char == "#" and not level.pieces and level.is_code:
            self._at = self._next("\n", self._at)
        elif char not in (_SPECIAL_IN_QUOTES if level.in_quotes else _SPECIAL):
            level.pieces.append(char)
            self._at += 1
        elif self._takes('"'):
            level.pieces.append("")
            level.was_quoted = True
            level.in_quotes = not level.in_quotes or level is self._document
        elif self._takes("\\"):
            self._escape(level)
        elif not level.in_quotes and self._takes(level.closer):
            self._end_command(self._levels.pop())
        elif self._takes("$(", "`", "<(", ">("):
            level.pieces.append(SUBSTITUTED)
            self._open("`" if char == "`" else ")", is_code=not self._sees("("))
        elif not level.in_quotes and (opener := self._takes("'", "$'")):
            self._single_quotes(level, escapes=opener == "$'")
        elif self._takes("$"):
            level.pieces.append("$")
        else:
            self._operator(level, char)

    def _operator(self, level: _Level, char: str) -> None:
        if redirection := self._takes(*_REDIRECTIONS):
            if "".join(level.pieces).isdigit():  # the 2 of 2>&1
                level.pieces.clear()
            self._end_word(level)
            level.redirection = redirection if level.is_code else ""
            return
        self._at += 1
        if char in " \t\r":
            self._end_word(level)
        elif char == "(":
            is_data = level.pieces[-1:] == ["="] or self._sees("(")
            self._end_command(level)
            self._open(")", is_code=level.is_code and not is_data)
        else:
            if char == ")":  # which nothing opened, so it ends a pattern of `case`
                level.pieces.clear()
            self._end_command(level)
            if char == "|" and not self._takes("|"):
                level.awaits_command = True
                if self._found and self._found[-1].words in _ENDS_OF_BLOCKS:
                    level.command.pipeline += map(Command.alone, self._found[-_LONGEST_BLOCK:])
            elif not (level.awaits_command or level.closer):
                level.command.pipeline = []
            if char == "\n":
                self._read_documents()

    def _escape(self, level: _Level) -> None:
        if self._takes("\n", "\r\n"):
            return
        char = self._text[self._at : self._at + 1]
        self._at += 1
        # Before a letter it stays, as in a Windows path.
        special = _SPECIAL_IN_QUOTES if level.in_quotes else _SPECIAL
        level.pieces.append(char if char in special else f"\\{char}")

    def _single_quotes(self, level: _Level, *, escapes: bool) -> None:
        start = self._at
        if escapes:
            while self._at < len(self._text) and self.steps > 0 and not self._sees("'"):
                self.steps -= 1
                self._at += 2 if self._sees("\\") else 1
        end = self._next("'", self._at)
        level.pieces.append(self._text[start:end])
        level.was_quoted, level.in_quotes, self._at = True, end == len(self._text), end + 1

    def _read_documents(self) -> None:
        """Move past the bodies of the here-documents that the last line announced."""
        for command, last_line, is_literal in self._documents:
            first = end = self._at
            while self._at < len(self._text) and self.steps > 0:
                self.steps -= 1
                start, self._at = self._at, self._next("\n", self._at) + 1
                if self._text[start : self._at].lstrip("\t").rstrip("\r\n") == last_line:
                    break
                end = self._at
            command.documents.append(body := self._text[first:end])
            if not is_literal and ("$(" in body or "`" in body):
                command.expanded.append(body)
        self._documents.clear()

    def _open(self, closer: str, *, is_code: bool) -> None:
        outer = self._levels[-1].command
        first = Command(outer.pipeline, (*outer.brackets, self._at))
        self._levels.append(_Level(closer, first, is_code=is_code))
        if len(self._levels) > _DEEPEST:
            self.steps = 0

    def _end_word(self, level: _Level) -> None:
        word = "".join(level.pieces)
        if level.pieces:
            if level.redirection in ("<<", "<<-"):
                is_literal = level.was_quoted or word.startswith("\\")
                self._documents.append((level.command, word.removeprefix("\\"), is_literal))
            elif level.redirection == "<<<":
                level.command.documents.append(word)
            if level.redirection:
                level.command.redirections.append((level.redirection, word))
            else:
                level.command.words.append(Quoted(word) if level.was_quoted else word)
            level.pieces, level.was_quoted, level.redirection = [], False, ""

    def _end_command(self, level: _Level) -> None:
        self._end_word(level)
        if level.is_code and (level.command.words or level.command.redirections):
            self._found.append(level.command)
            level.command.pipeline.append(level.command.alone())
            level.command = Command(level.command.pipeline, level.command.brackets)
            level.awaits_command = False
        level.redirection = ""

    def _sees(self, token: str) -> bool:
        return self._text.startswith(token, self._at)

    def _takes(self, *tokens: str) -> str:
        """Move past the first of `tokens` that comes next, and return it."""
        for token in tokens:
            if self._text.startswith(token, self._at):
                self._at += len(token)
                return token
        return ""

    def _next(self, char: str, start: int) -> int:
        found = self._text.find(char, start)
        return found if found >= 0 else len(self._text)
