"""Telling a review comment's finding from its thanks, its questions and a bot's trimmings."""

import re

from hardwon.deriver.model.wording.words import bare_words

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


def finding_in(body: str) -> str:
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


def without_trimmings(body: str) -> str:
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
