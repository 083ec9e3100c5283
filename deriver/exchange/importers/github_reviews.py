"""Pull request review comments, as `gh api` prints them. A thread is one entry."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import frozen

from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.deriver.exchange.importers.source_files import read_text
from hardwon.deriver.model.wording.words import bare_words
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

# The rest tell a comment's finding from its thanks, its questions and a bot's trimmings.
_FENCED = re.compile(r"```[^\n]*\n?(.*?)(?:```|\Z)", re.DOTALL)
_QUOTED = re.compile(r"^[ \t]*>.*", re.MULTILINE)
_CODE = re.compile(r"`[^`\n]*`")
_SENTENCE_BREAK = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)\s+|(?<=[\u3002\uff01\uff1f])|\n\n"
)
_NO_WORDS = re.compile(r"@someone|:[\w+-]{1,40}:|\b[0-9a-f]{7,40}\b|https?://\S+")
_PLEASANTRIES = (
    "ack(?:nowledged)?|agreed?|approved|got it|indeed|makes sense|ok|okay|right|sure|yeah|yep|yes",
    "addressed|applied|changed|corrected|done|fixed|removed|resolved|updated|will (?:do|fix)",
    "cool|lgtm|looks good(?: to me)?|perfect|sgtm|sounds good|you re right|1",
    "(?:good|great|nice) (?:catch|point|call|idea|find)|great|nice|ditto|same(?: as above)?",
    "thanks?(?: you)?(?: a lot)?|thx|ty|for (?:the review|catching|the catch|fixing)",
    "ah|all|and|here|it|nit|now|oh|oops|that|this|hm+|wdyt|(?:just )?curious|not sure",
    "sorry|my bad|cc|ptal|fyi|question|above|below|much appreciated",
    "in(?: the| a)?(?: latest| last| next| follow ?up| separate)?(?: commit| pr)?",
    "see(?: my| the)?(?: other| previous)?(?: comments?)?|too|also|as well|to (?:me|this)|til|wow",
    "(?:just )?(?:asking|wondering)|out of curiosity|ignore (?:me|this)|never ?mind|nvm|i misread",
    "(?:just |only )?(?:one|a|a few|some|two)(?: small| minor| tiny)? (?:nits?|comments?)",
    "for (?:explaining|clarifying|the explanation)|will address",
)
_FILLER = f"(?:(?:{'|'.join(_PLEASANTRIES)}) )"
_ACKNOWLEDGEMENT = re.compile(f"{_FILLER}*+")
_THANKS = re.compile(
    rf"{_FILLER}{{0,3}}(?:(?:many )?thanks|thank you|(?:i )?(?:really )?(?:love|appreciate)"
    r"|i (?:really )?like|(?:good|great|nice) (?:work|job|catch|one|cleanup|refactor)|well done"
    r"|(?:this |that )?(?:is|s|looks) (?:great|good|nice|neat)"
    r"|much (?:better|cleaner|nicer)|awesome|praise) (?!to )"
)
_ABOUT_THE_WRITER = re.compile(
    rf"{_FILLER}{{0,3}}(?:i (?:ll|will) (?:fix|change|update|do|look|address)"
    r"|i (?:don t|do not) (?:understand|follow|know)|(?:i )?(?:m |am )?not "
    r"(?:sure i|familiar|sure about th\w+(?: one)?(?= $))"
    r"|notes? (?:to|for) (?:the )?(?:reviewers?|self)) "
)
_CLAUSE_BREAK = re.compile(r"[,:;] | [-\u2013\u2014] ")
_SHORTEST_CLAIM = 4
_ADVICE = re.compile(r"\b(?:but|however|though|please|should|must|needs?|never|always|instead)\b")
_QUESTION_MARK = re.compile(r"[?\uff1f]\W*\Z")
_QUESTION = re.compile(
    rf"{_FILLER}{{0,3}}(?:why (?:an?|the|this)|(?:why|what|how) (?:is|are|do|does|did|not|about)"
    r"|(?:can|could|should|would|do|does|is|are) (?:we|you|there)|is (?:this|that|it)|any reason"
    r"|i (?:m |am |was )?(?:just )?(?:wonder|wondering|curious)) "
)
_FOLD = re.compile(r"(<details\b[^<>]*>|</details>)")
_TRIMMINGS = re.compile(
    r"<!--.*?(?:-->|\Z)|!\[[^\]\n]{0,100}\]\([^)\n]{0,500}\)"
    r"|</?su[bp]>|\A_[^\n]*_$|^Useful\? React with[^\n]*",
    re.DOTALL | re.MULTILINE,
)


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
    body = _without_trimmings(body) if is_bot else body
    return _Comment(
        place=place,
        id=item["id"],
        parent=item.get("in_reply_to_id"),
        body=body,
        finding=_finding_in(body),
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


def _finding_in(body: str) -> str:
    """Return what a comment claims, on one line, or "" if it only thanks, agrees or asks."""
    prose = _QUOTED.sub("", _FENCED.sub("", body))
    sentences = _sentences(prose)
    if not all(_is_courtesy(each) or _is_question(each) for each in sentences):
        return " ".join(" ".join(each for each in sentences if not _is_courtesy(each)).split())
    # Code under a question is what is asked about, unless it is offered as the change.
    if "```suggestion" in body or (_FENCED.search(body) and all(map(_is_courtesy, sentences))):
        code = " ".join(" ".join(_FENCED.findall(body)).split())
        return f"Suggested change: {code or 'remove these lines'}"
    return ""


def _without_trimmings(body: str) -> str:
    """Return a bot's comment without its badges, folded sections and hidden notes."""
    return re.sub(r"\*\*\s*([^*\n]+)\*\*", r"\1", _TRIMMINGS.sub("", _in_sight(body))).strip()


def _in_sight(body: str) -> str:
    """Return the text outside `<details>` sections, which may be nested."""
    depth, shown = 0, []
    for piece in _FOLD.split(body):
        if _FOLD.fullmatch(piece):
            depth = max(depth - 1, 0) if piece == "</details>" else depth + 1
        elif not depth:
            shown.append(piece)
    return "".join(shown)


def _sentences(prose: str) -> list[str]:
    # Punctuation in code ends no sentence.
    masked = _CODE.sub(lambda code: "x" * len(code[0]), prose)
    ends = [found.end() for found in _SENTENCE_BREAK.finditer(masked)]
    return [prose[start:end] for start, end in zip([0, *ends], [*ends, len(prose)], strict=True)]


def _words(sentence: str) -> str:
    words = bare_words(_NO_WORDS.sub(" ", sentence.lower()), also=r"\w+")  # keeps `a_name` whole
    return "".join(f"{word} " for word in words)


def _is_courtesy(sentence: str) -> bool:
    """Return whether a sentence is only polite, and does not go on to a finding."""
    words = _words(sentence)
    clauses = map(_words, _CLAUSE_BREAK.split(sentence)[1:])
    goes_on = any(c.count(" ") >= _SHORTEST_CLAIM and not _is_small_talk(c) for c in clauses)
    return _is_small_talk(words) and not goes_on


def _is_small_talk(words: str) -> bool:
    opens_so = _THANKS.match(words) or _ABOUT_THE_WRITER.match(words)
    return bool(_ACKNOWLEDGEMENT.fullmatch(words) or (opens_so and not _ADVICE.search(words)))


def _is_question(sentence: str) -> bool:
    ending = _CODE.sub("code", sentence).strip()[-20:]
    return bool(_QUESTION_MARK.search(ending) or _QUESTION.match(_words(sentence)))
