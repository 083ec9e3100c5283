"""A Markdown text as a tree of sections. Text is cut from its lines, so it stays as written."""

import re
from collections.abc import Iterator
from textwrap import dedent

from attrs import Factory, define, frozen
from markdown_it import MarkdownIt
from markdown_it.token import Token

# Without `code`, an indented list is still a list. A `reference` would leave no token behind.
_PARSER = MarkdownIt("commonmark").disable(["inline", "code", "reference"])
_TABLE_PARSER = MarkdownIt("zero").enable("table").disable("inline")
_PASTED_BULLET = re.compile(r"^( {0,8})[•◦▪][ \t]", re.MULTILINE)
_DATED_LINE = re.compile(r"^(?=\d{4}-\d\d-\d\d ?[:–—-] )", re.MULTILINE)
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_CALLOUT = re.compile(r"(?i)> ?(?:\[!\w+\]|\*\*(?:note|tip|important|warning|caution):?\*\*:?)")
_MARKER = re.compile(r"^\s*(?:[-+*]|\d+[.)])")


@frozen
class Block:
    """A list item with all that is nested in it, a paragraph, or anything else."""

    line: int
    text: str
    is_item: bool = False
    lead: str = ""
    """Its opening paragraph, on one line."""
    rest: str = ""
    """What an item holds after that paragraph."""


@frozen
class Row:
    line: int
    cells: dict[str, str]
    """By the heads of their columns."""


@define
class Section:
    level: int
    line: int
    heading: str = ""
    blocks: list[Block] = Factory(list)
    children: list["Section"] = Factory(list)
    body: str = ""
    """Everything under the heading, its subsections included."""

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()


def outline(text: str, first_line: int = 1) -> Section:
    """Parse `text`, and return the section of level 0, which holds all of it."""
    lines = text.split("\n")
    tokens = _PARSER.parse(_with_plain_bullets(text))
    root = Section(0, first_line)
    unfinished = [(root, 0)]

    def finish(level: int, end: int) -> None:
        while unfinished and unfinished[-1][0].level >= level:
            section, start = unfinished.pop()
            section.body = _trimmed(lines[start:end])

    for index, token in enumerate(tokens):
        is_item = token.type == "list_item_open"
        if not token.map or token.level != int(is_item) or _is_layout(token):
            continue
        start, end = token.map
        following = tokens[index + 1 : index + 3]
        if _is_heading(token, following):
            section = Section(int(token.tag[1]), first_line + start, following[0].content)
            finish(section.level, start)
            unfinished[-1][0].children.append(section)
            unfinished.append((section, end))
        elif is_item:
            unfinished[-1][0].blocks += _item(first_line + start, lines[start:end], following)
        else:
            is_prose = token.type in ("paragraph_open", "heading_open")
            lead = " ".join(following[0].content.split()) if is_prose else ""
            written = _trimmed(lines[start:end])
            block = Block(first_line + start, written, lead=lead or _called_out(written))
            unfinished[-1][0].blocks.append(block)
    finish(0, len(lines))
    return root


def table_rows(block: Block) -> list[Row]:
    """Return the rows of a table that are not empty. Any other block has none."""
    if block.is_item or "|" not in block.lead:
        return []
    tokens = _TABLE_PARSER.parse(block.text)
    if tokens[0].type != "table_open" or tokens[-1].type != "table_close":
        return []
    found: list[tuple[int, list[str]]] = []
    for token in tokens:
        if token.type == "tr_open" and token.map:
            found.append((block.line + token.map[0], []))
        elif token.type == "inline":
            found[-1][1].append(re.sub(r"\s*<br ?/?>\s*", " ", token.content))
    (_, heads), *rows = found
    heads = [head or str(number) for number, head in enumerate(heads, 1)]
    return [Row(line, dict(zip(heads, cells, strict=True))) for line, cells in rows if any(cells)]


def _with_plain_bullets(text: str) -> str:
    """Give Markdown's bullets and margin to a log of dated lines, and to a pasted list."""
    text = _PASTED_BULLET.sub(r"\1- ", _DATED_LINE.sub("- ", text))
    margin = min(re.findall(r"(?m)^([ \t]*)(?:[-+*]|\d+[.)]) ", text), key=len, default="")
    return (
        text.replace(f"\n{margin}", "\n").removeprefix(margin)
        if len(margin.expandtabs()) > 3
        else text
    )


def _is_layout(token: Token) -> bool:
    html = token.content.strip() if token.type == "html_block" else ""
    is_comment = html.startswith("<!--") and html.endswith("-->")
    return is_comment or token.type in ("hr", "bullet_list_open", "ordered_list_open")


def _is_heading(token: Token, following: list[Token]) -> bool:
    if token.type != "heading_open":
        return False
    # People type `---` right under a paragraph to end an entry, not to underline a heading.
    return token.markup != "-" or not re.search(r"[\n:]|[.!。]$", following[0].content)


def _called_out(text: str) -> str:
    """Return the text of a callout, which is the writer's own, or "" for any other block."""
    found = _CALLOUT.match(text)
    return " ".join(text[found.end() :].replace("\n>", "\n").split()) if found else ""


def _item(line: int, lines: list[str], following: list[Token]) -> list[Block]:
    lead, rest = "", [_MARKER.sub("", lines[0]), *lines[1:]]
    if following[0].type == "paragraph_open" and following[0].map:
        lead = _CHECKBOX.sub("", " ".join(following[1].content.split()))
        start, end = following[0].map
        rest = rest[end - start + (not rest[0].strip()) :]
    block = Block(line, _trimmed(lines), is_item=True, lead=lead, rest=_trimmed(rest))
    return [block] if block.lead or block.rest else []


def _trimmed(lines: list[str]) -> str:
    """Join lines, without the blank ones around them and the rules after them."""
    end = len(lines)
    while end and lines[end - 1].strip() in ("", "---", "***", "___"):
        end -= 1
    return dedent("\n".join(line.rstrip() for line in lines[:end])).strip("\n")
