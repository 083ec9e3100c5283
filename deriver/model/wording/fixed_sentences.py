"""The sentences that hardwon itself writes about a command, which are alike whatever it is."""

import re

_ABOUT = re.compile(r"`(.+?)` (?:may be flaky|does not exist here)")


def of_different_commands(statement: str, another: str) -> bool:
    one, other = _ABOUT.match(statement), _ABOUT.match(another)
    return bool(one and other and one[1] != other[1])
