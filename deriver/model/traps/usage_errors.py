"""The table of usage errors: how programs say that a call was wrong, and what they blame."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PROGRAM, OPTION, SUBCOMMAND = "program", "option", "subcommand"
SCRIPT, FIELD, MODULE = "script", "field", "module"
GLOB, EQUALS, VARIABLE = "glob", "equals", "variable"

_ZSH = r"(?:zsh|\(eval\)):(?:\d+:)? "
_MOST_LINES, _LONGEST_LINE = 20, 300

# The kind, words that its line holds, and a pattern in which % is the token that is blamed.
# The words spare a command that worked from compiling any pattern.
_ROWS = (
    (PROGRAM, "command not found", r"command not found: %"),
    (PROGRAM, "command not found", r"%: command not found"),
    (PROGRAM, ": not found", r"sh: (?:\d+: )?%: not found"),
    (PROGRAM, "unknown command: ", r"fish: unknown command: %"),
    (PROGRAM, "is not recognized as", r"% is not recognized as (?:an internal|the name|a name)"),
    (PROGRAM, "no such file", r"\b(?:env|xargs): %: no such file"),
    (OPTION, " option", r"(?:illegal|invalid|unknown|unrecognized) option -- %"),
    (OPTION, "unknown shorthand", r"unknown shorthand flag: %"),
    (OPTION, "unknown", r"unknown (?:option|flag|switch|argument|primary|predicate)s?:? %"),
    (OPTION, "unknown primary", r"%: unknown primary or operator"),
    (OPTION, "unrecognized", r"unrecognized (?:option|flag|argument)s?:? %"),
    (OPTION, " option", r"(?:no such|invalid|illegal|bad) option:? %"),
    (OPTION, " option", r"%: invalid option"),
    (OPTION, "is unknown", r"option %: is unknown"),
    (OPTION, "unexpected argument", r"unexpected argument (?=.?-)%"),
    (OPTION, "wasn't expected", r"found argument (?=.?-)% which wasn't expected"),
    (OPTION, "not defined", r"flag provided but not defined: %"),
    (OPTION, "unsupported option", r'unsupported option name \("%'),
    (SCRIPT, "missing script", r"missing script:? %"),
    (SCRIPT, "script not found", r"script not found:? %"),
    (SCRIPT, "a script named", r"couldn't find a script named %"),
    # `make[1]:` is a make that a recipe started, often in another folder.
    (SCRIPT, "no rule to make", r"(?<!\]: \*\*\* )no rule to make target %\.? +stop"),
    (SCRIPT, "recipe", r"does not contain recipe %"),
    (SCRIPT, "no task", r"no task % found"),
    (SCRIPT, "task ", r"task (?:not found: %|% (?:not found|does not exist))"),
    (SCRIPT, "to build task", r"don't know how to build task %"),
    (SCRIPT, 'command "', r"command % (?:not found|is not defined)"),
    (SUBCOMMAND, "command", r"(?:unknown|unrecognized|no such) (?:sub)?command:? %"),
    (SUBCOMMAND, "unknown command", r"\bgo (?:\w+ )?%: unknown command"),
    (SUBCOMMAND, "is not a ", r"% is not a \w+ command"),
    (SUBCOMMAND, "invalid choice", r"argument (?!-)\S{1,200}: invalid choice: %"),
    (SUBCOMMAND, "can't be assumed", r"can't be assumed due to unexpected token %"),
    (FIELD, "unknown json field", r"unknown json field: %"),
    (MODULE, "no module named", r"python[\w.]{0,9}: no module named %"),
    (MODULE, "failed to spawn", r"error: failed to spawn: %"),
    (GLOB, "no matches found", _ZSH + r"no matches found: %"),
    (EQUALS, " not found", _ZSH + r"(?==)% not found"),
    (VARIABLE, "read-only variable", _ZSH + r"read-only variable: %"),
)
_TOKEN = r"""(?<![^\s:'"`‘“])['"`‘“]?([^\s'"`‘’“”]{1,200}?)['"`’”]?(?=\)?[.,;:]?(?:\s|$))"""


def blamed(output: str) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, blamed token and line of each usage error, even one quoted from a log."""
    lowered = output.lower()
    for kind, words, pattern in _ROWS:
        if words in lowered:
            lines = [line for line in output.splitlines() if words in line.lower()]
            for line in lines[:_MOST_LINES]:
                line = re.sub("\x1b\\[[0-9;]*m", "", line).strip()[:_LONGEST_LINE]
                if found := re.search(pattern.replace("%", _TOKEN), line, re.IGNORECASE):
                    yield kind, found[found.lastindex or 0], line
