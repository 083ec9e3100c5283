"""Pull request review comments, as `gh api` prints them. A thread is one entry."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import frozen

from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.deriver.exchange.importers.review_wording import finding_in, without_trimmings
from hardwon.deriver.exchange.importers.source_files import read_text
from hardwon.ledger.input.private import without_private
from hardwon.ledger.system.errors import InputError
from hardwon.ledger.system.text import stray_character

_FILE_BYTES = 256 * 1024 * 1024
_MOST_DAMAGE = 200
_HINT = 'save it with: gh api --paginate "repos/OWNER/REPO/pulls/comments?per_page=100" > FILE'
_TYPES: dict[str, type] = {
    **dict.fromkeys(("body", "path", "html_url", "pull_request_url", "created_at"), str),
    **dict.fromkeys(("id", "in_reply_to_id", "line", "original_line"), int),
    "user": dict,
}
_PULL = re.compile(r"/([\w.-]+/[\w.-]+)/pulls?/(\d+)")
_CODE_OR_MENTION = re.compile(
    r"(```.*?(?:```|\Z)|`[^`\n]*`)|(?<![\w/.@-])@[A-Za-z0-9][\w-]*+(?![/(]|\.\w)", re.DOTALL
)
_CUT_SHORT = "the file is cut short"
_HALF_A_TOKEN = re.compile(r"[\w.+\\-]{0,12}\s*")


@frozen
class _Comment:
    place: str
    id: int
    parent: int | None
    body: str
    finding: str
    is_bot: bool
    path: str
    line: int | None
    url: str
    pull: str
    created: str


def read(path: Path, *, include_bots: bool = False) -> Iterator[Entry | Unreadable]:
    """Yield the threads that open with a finding, oldest first."""
    try:
        text = read_text(path, _FILE_BYTES)
        found = [
            item if isinstance(item, Unreadable) else _comment(*item)
            for item in _items(text, path.name)
        ]
    except InputError as error:
        raise error.within(path.name) from None
    # Pages overlap when a comment is written during the download.
    comments = {item.id: item for item in found if isinstance(item, _Comment)}
    damage = [item for item in found if isinstance(item, Unreadable)]
    damage.sort(key=lambda item: not item.message.startswith(_CUT_SHORT))
    if damage and not comments:
        if damage[0].message.startswith(_CUT_SHORT):
            raise InputError(f"{damage[0].message} ({path.name})", _HINT)
        raise InputError(
            f"no review comment was found ({damage[0].place}: {damage[0].message})", _HINT
        )
    yield from damage
    for first, thread in _threads(comments).items():
        said = [each for each in thread if (include_bots or not each.is_bot) and each.finding]
        if said and said[0].parent is None:
            yield _entry(first, said)


def _items(text: str, name: str) -> Iterator[tuple[str, object] | Unreadable]:
    """Yield the comments in a row of JSON values: objects, arrays, or arrays of pages."""
    decode = json.JSONDecoder().raw_decode
    next_value, next_line = re.compile(r"[^\s\ufeff]"), re.compile(r"\n(?=[\[{])")
    position, line, counted, damaged = 0, 1, 0, 0
    while start := next_value.search(text, position):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, position = decode(text, counted)
        except (ValueError, RecursionError) as error:
            damaged += 1
            if damaged > _MOST_DAMAGE:
                raise InputError(f"more than {_MOST_DAMAGE} lines are not JSON", _HINT) from None
            stop = getattr(error, "lineno", line)
            if text[counted] in "[{" and _is_at_the_end(error):
                yield Unreadable(f"{name}:{line}", f"{_CUT_SHORT} in line {stop}")
                return
            cause = f"not JSON, or cut short, by line {stop}"
            yield Unreadable(f"{name}:{line}", stray_character(text, error) or cause)
            resumed = next_line.search(text, counted)
            position = resumed.end() if resumed else len(text)
            continue
        if isinstance(value, list):
            items = (
                item for page in value for item in (page if isinstance(page, list) else [page])
            )
            for number, item in enumerate(items, 1):
                yield f"{name}:{line} (item {number})", item
        else:
            yield f"{name}:{line}", value


def _is_at_the_end(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and bool(
        error.msg.startswith("Unterminated") or _HALF_A_TOKEN.fullmatch(error.doc, error.pos)
    )


def _comment(place: str, item: Any) -> _Comment | Unreadable:
    if not isinstance(item, dict) or any(item.get(key) is None for key in ("id", "body", "path")):
        return Unreadable(place, "a review comment has an id, a body and a path")
    for key, expected in _TYPES.items():
        if item.get(key) is not None and type(item[key]) is not expected:
            return Unreadable(place, f"its {key} has the wrong type")
    user = item.get("user") or {}
    body = without_private(item["body"]).replace("\r\n", "\n").strip()
    body = _CODE_OR_MENTION.sub(lambda found: found[1] or "@someone", body)
    is_bot = user.get("type") == "Bot" or str(user.get("login")).endswith("[bot]")
    body = without_trimmings(body) if is_bot else body
    return _Comment(
        place=place,
        id=item["id"],
        parent=item.get("in_reply_to_id"),
        body=body,
        finding=finding_in(body),
        is_bot=is_bot,
        path=item["path"],
        line=item.get("line") or item.get("original_line"),
        url=item.get("html_url") or "",
        pull=item.get("pull_request_url") or "",
        created=item.get("created_at") or "",
    )


def _threads(comments: dict[int, _Comment]) -> dict[int, list[_Comment]]:
    """Group comments by the id of their thread's first, which may be missing from the file."""
    first_of: dict[int, int] = {}
    threads: dict[int, list[_Comment]] = {}
    # Ids grow with time, so a comment is met before its replies.
    for id, comment in sorted(comments.items()):
        first_of[id] = first_of.get(comment.parent, comment.parent) if comment.parent else id
        threads.setdefault(first_of[id], []).append(comment)
    return threads


def _entry(first: int, thread: list[_Comment]) -> Entry:
    opening, *replies = thread
    parts = [
        opening.body if opening.body != opening.finding else "",
        *(f"Reply: {reply.body}" for reply in replies),
    ]
    pull = _PULL.search(f"{opening.pull[:500]} {opening.url[:500]}")
    link = opening.url or opening.pull
    position = f":{opening.line}" if opening.line else ""
    pointers = (link and f"issue:{link}", opening.path and f"file:{opening.path}{position}")
    return Entry(
        place=opening.place,
        id=str(first),
        subject=opening.path or "topic:review",
        statement=opening.finding,
        detail="\n\n".join(filter(None, parts)),
        # Pointers, never a `review:` receipt: anyone can write a comment.
        evidence=tuple(filter(None, pointers)),
        date=opening.created,
        repository=pull[1] if pull else "",
        run=f"{pull[1]}#{pull[2]}" if pull else "",
    )
