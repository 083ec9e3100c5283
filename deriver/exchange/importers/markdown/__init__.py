"""Lessons kept in Markdown: lists, headed entries, one note a file, and an agent's memory.

This module picks the files, `outline` parses one, `cutting` finds its lessons, `statements` words
them, `fields` reads their labels, and `lessons` puts these together.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from attrs import evolve

from hardwon.deriver.exchange.claude.memory_format import INDEX, is_named_for_the_user, split_note
from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.deriver.exchange.importers.markdown.fields import Fields, front_matter_fields
from hardwon.deriver.exchange.importers.markdown.lessons import entries
from hardwon.deriver.exchange.importers.markdown.outline import outline
from hardwon.deriver.exchange.importers.markdown.words import plain_words
from hardwon.deriver.exchange.importers.source_files import read_each, read_files, read_text
from hardwon.deriver.model.documents import front_matter
from hardwon.ledger.input.private import unclosed_line, without_private
from hardwon.ledger.system.errors import InputError

_FILE_BYTES = 16 * 1024 * 1024
_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
_NOT_LESSONS = {"readme", "changelog", "license", "licence", "contributing", "code_of_conduct"}
_POINTER = re.compile(
    r"^ {0,8}(?:[-+*|] +)?(?:See )?[*`]{0,2}"
    r"(?:\[[^\]\n]{0,300}\]\((?:\./)?(?P<link>[^/\\:)\n]{1,250}\.md)\)|(?P<name>[\w-]{1,250}\.md)).*",
    re.MULTILINE,
)
# Under a title, only a key that notes use tells front matter from text between two rules.
_FRONT_MATTER = re.compile(
    r"\s*(?=---[ \t]*\n(?:[ \t]*\n|#.*\n){0,5}[\w\"'-]+:)"
    r"|\s*+.+\n\s*+(?=---[ \t]*\n\s*(?:title|name|description|type|date|module):)"
)
# Cursor writes globs without quotes, and to YAML a `*` starts an alias.
_BARE_GLOBS = re.compile(
    r"(?m)^((?:globs|paths|applyTo):[ \t]*|[ \t]*- )\[?(\*[^\n'\"]*?)\]?[ \t]*$"
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_HINT = "give a Markdown file of lessons, or a folder of them; see docs/importing.md"


def read(path: Path) -> Iterator[Entry | Unreadable]:
    """Yield the lessons in a Markdown file, or in those under a folder."""
    indexed = cache(_indexed_notes)

    def read_file(file: Path, name: str) -> Iterator[Entry | Unreadable]:
        if file == path or file.stem.lower() not in _NOT_LESSONS:
            yield from _lessons(file, name, is_memory=file.name in indexed(file.parent))

    if path.name == INDEX and path.is_file():  # an index stands for its notes
        notes = [path.with_name(name) for name in indexed(path.parent)]
        return read_files(path.parent, [path, *notes], read_file)
    return read_each(path, _SUFFIXES, read_file)


def _read_markdown(file: Path) -> str:
    # Pasted text brings no-break spaces and colour codes, which would hide a heading or a bullet.
    return _COLOUR.sub("", read_text(file, _FILE_BYTES).replace("\xa0", " "))


def _indexed_notes(folder: Path) -> list[str]:
    """Return the names of the files that a folder's memory index points to."""
    try:
        text = without_private(_read_markdown(folder / INDEX), keep_lines=True)
    except InputError:
        return []
    names = dict.fromkeys(_target(line, folder) for line in _POINTER.finditer(text))
    return [name for name in names if name not in ("", INDEX) and Path(name).name == name]


def _target(pointer: re.Match[str], folder: Path) -> str:
    """Return the note that an index line points to. A bare name counts only if it is there."""
    if pointer["link"]:
        return unquote(pointer["link"])
    return pointer["name"] if (folder / pointer["name"]).is_file() else ""


def _lessons(file: Path, name: str, *, is_memory: bool) -> Iterator[Entry | Unreadable]:
    text = _read_markdown(file)
    if line := unclosed_line(text):
        yield Unreadable(f"{name}:{line}", "a private tag is never closed, so it hides the rest")
    text = without_private(text, keep_lines=True)  # now, since one tag may span many lessons
    if re.match(r'\s*(?:<\?xml|<!DOCTYPE|(?:\[\s*)?\{\s*")', text, re.IGNORECASE):
        raise InputError("it is JSON, XML or HTML, not Markdown", _HINT)
    fields, header, body = _split(text, is_lax=is_memory or file.suffix.lower() == ".mdc")
    if _is_about_the_user(file, fields, is_memory):
        return
    first_line = text.count("\n") - body.count("\n") + 1
    if file.name == INDEX:
        # An index line repeats its note, which may be one about the user.
        body = _POINTER.sub(lambda line: "" if _target(line, file.parent) else line[0], body)
        fields, header = {}, ""
    for entry in entries(outline(body, first_line), file, fields, header, is_memory=is_memory):
        yield evolve(entry, place=f"{name}:{entry.line}")


def _split(text: str, *, is_lax: bool) -> tuple[Fields, str, str]:
    """Return the front matter's values, the front matter as written, and the body."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, "", text
    # Blank lines in the title's place keep the line numbers in an error true.
    padded = "\n" * text.count("\n", 0, found.end()) + text[found.end() :]
    head, fence, rest = padded.partition("---")
    written_values, closing, rest = rest.partition("\n---")
    padded = head + fence + _BARE_GLOBS.sub(r"\1'\2'", written_values) + closing + rest
    try:
        values, body = split_note(padded) if is_lax else front_matter.split(padded)
    except ValueError as error:
        raise InputError(str(error), "correct it; quote a value that holds a colon") from None
    written = padded[: len(padded) - len(body)].strip().split("\n")[1:-1]
    header = "\n".join(line.rstrip() for line in written if line.strip())
    return front_matter_fields(values), header, body


def _is_about_the_user(file: Path, fields: Fields, is_memory: bool) -> bool:
    if "type" in fields:
        return "user" in map(plain_words, fields["type"])
    return is_memory and is_named_for_the_user(file.name)
