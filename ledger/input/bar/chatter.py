"""Chatter: wording that is true only inside the conversation in which it was written."""

import re

from hardwon.ledger.input.bar.rule import Rule, first_match, text_after, text_before


def find_chatter(text: str) -> str | None:
    """Return the usual form of the conversational phrase that `text` holds, if any."""
    return first_match(RULES, text)


def _is_unquoted(match: re.Match[str]) -> bool:
    """Return whether the phrase is outside quotes. A lesson may quote one to discuss it."""
    opening = text_before(match, 1)
    return not (opening and opening in "\"'`" and text_after(match, 4).lstrip(".")[:1] == opening)


def _phrase(name: str, triggers: tuple[str, ...], pattern: str) -> Rule:
    spaced = pattern.replace(" ", r"\s{1,4}")
    return Rule(name, triggers, rf"(?i)\b(?:{spaced})\b", _is_unquoted)


# What follows "session" or "chat" when it is the thing meant, not the first half of "session
# cookie". Nouns cannot be listed; the words that go on with a sentence can.
_NOUN_ENDS = (
    r"(?=\s{0,4}(?:$|[,;:!?)\"`\n\u2014]|\.(?!\w))| [(-]|'s (?:work|changes|task|goal)| (?:i|we|you"
    r"|it|they|the|a|an|my|our|all|and|but|so|that|to|in|on|for|with|about|because|when|while|after"
    r"|before|is|was|has|had|will|only|just|already|earlier|today|now|found|took|broke|went|made"
    r"|(?!scoped|based|related|keyed|backed|signed)[a-z]{2,20}ed)\b)"
)
_SESSION_PART = (
    r"(?:cookie|store|id|token|key|object|state|manager|middleware|handler|file|dir|directory|type"
    r"|scoped?|data|table|class|cache|pool|factory|model|log|config|storage|variable|hook)s?\b"
)
_SAID = "(?:discussed|mentioned|said|noted|agreed|explained|suggested|described|asked|requested)"
_BEFORE = "(?:above|earlier|before|previously|just now)"
# "As discussed in RFC 9110" points at something that a later reader can open.
_NO_SOURCE = r"(?! (?:in|at|on|under|by) (?!(?:this|our|the) (?:chat|call|conversation|session)))"
# `user:` is also a key in Compose and CI files, with which a lesson may start.
_A_SETTING = r""": (?:["']?[\d$]|(?:root|nobody|must|needs)\b)"""

RULES = (
    _phrase(
        "as discussed above",
        (
            "discussed",
            "mentioned",
            "agreed",
            "noted",
            "said",
            "explained",
            "described",
            "stated",
        ),
        rf"as (?:{_SAID}|stated) {_BEFORE}"
        rf"|as (?:previously|just|already) (?:discussed|mentioned|agreed)"
        rf"{_NO_SOURCE}|as discussed{_NO_SOURCE}"
        rf"|(?<!\bI\s)(?:discussed|mentioned) (?:above|earlier){_NO_SOURCE}",
    ),
    _phrase(
        "as I mentioned earlier",
        ("as i ", "as we", "as you", "like i ", "like we ", "like you ", "as i'"),
        rf"(?:as|like) (?:I|we|you)(?:'ve)?"
        rf"(?: (?:have|just|already|previously)){{0,2}} {_SAID}{_NO_SOURCE}",
    ),
    _phrase(
        "we just discussed",
        (
            "discussed",
            "talked about",
            "i mentioned",
            "you mentioned",
            "i said",
            "you said",
        ),
        r"we just (?:discussed|talked about)"
        rf"|(?:I|you|we) (?:discussed|mentioned|said|talked about) {_BEFORE}",
    ),
    _phrase(
        "this session",
        ("this session",),
        rf"this session{_NOUN_ENDS}|(?:in|during|throughout) this session(?= (?!{_SESSION_PART}))",
    ),
    _phrase(
        "in this conversation",
        ("conversation", " chat"),
        rf"(?:this|our(?: (?:last|earlier|previous|current))?) "
        rf"(?:conversation|chat(?: session)?){_NOUN_ENDS}"
        rf"|earlier in the (?:conversation|chat){_NOUN_ENDS}",
    ),
    _phrase(
        "the user just asked",
        ("user just", "you just"),
        # After "if" or "what" it describes any user of a program.
        r"(?<!if\s)(?<!when\s)(?<!what\s)(?:the user|you) just "
        r"(?:asked|said|told|mentioned|requested)",
    ),
    _phrase(
        "the user asked me to",
        (" me", " us to", " i ", "asked to", "told to", "instructed to", "as the user"),
        r"(?:(?:the )?(?:user|human)|you)(?: (?:is|has|have|had|just|then|also|explicitly)){0,2} "
        r"(?:(?:ask(?:ed|ing)|told|instructed|reminded|requested|wants|wanted|would like) "
        r"(?:me(?![./-]\w)(?: to)?|us to)|(?:asked|requested|said) (?:that )?I(?= ))"
        r"|I(?: was|'ve been| have been) (?:asked|told|instructed) to"
        r"|as the user (?:asked|requested)(?=\s{0,4}(?:$|[,.;]))",
    ),
    Rule(
        "a speaker's turn",
        ("assistant", "user", "human", "claude:", "ai:"),
        r"(?im)^[ >*#\[-]{0,6}(?:"
        rf"(?:assistant|human|user(?!{_A_SETTING}))[*\]]{{0,2}}:\*{{0,2}}\s"
        r"|(?:assistant|claude|ai)[*\]:]{1,4} ?(?:I[ ']|let me ))",
    ),
    _phrase(
        "my previous message",
        (
            "my previous",
            "my last",
            "my earlier",
            "your previous",
            "your last",
            "your earlier",
        ),
        rf"(?:my|your) (?:previous|last|earlier) (?:message|reply|response|answer){_NOUN_ENDS}",
    ),
    _phrase(
        "per your request",
        ("per your",),
        rf"per your (?:request|instructions?){_NOUN_ENDS}",
    ),
)
