"""Whether a `test:` reference says that its test passed, in a person's words or a runner's."""

import re

_QUOTED_NAME = r"""(?<!\w)(['"`]).{0,300}?\1(?!\w)"""
# Lower-case words are common in the names of tests, so they count only last, or after a number.
_PASSED = (
    r"(?<![^\s:=(\[])(?:PASS(?:ED)?|OK)(?![^\s:,;)\]])"
    r"|(?i: [(\[]?(?:pass(?:e[sd]|ing)?|ok)[)\].!]?$|\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b)"
)
_DID_NOT = (
    r"\b(?:FAIL(?:ED)?|ERROR)\b"
    r"|(?i:(?<![\w.])(?:[1-9]\d* (?:tests? )?(?:fail|error)|0 (?:tests? )?pass))"
    r"|(?i:(?:not|n't|\b(?:never|yet|longer|to|should|will|would|must|may|might|could|expected))"
    r" (?:pass(?:e[sd]|ing)?|ok)[)\].!]?$)"
)


def says_passed(value: str) -> bool:
    """A result alone is not enough: something must say which test it is of."""
    words = re.sub(_QUOTED_NAME, "name", value)
    return " " in words and bool(re.search(_PASSED, words)) and not re.search(_DID_NOT, words)
