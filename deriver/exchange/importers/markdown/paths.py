"""The files that a lesson in Markdown names.

One of them becomes its subject, and so part of its digest. That is why this does not use the
general finder in `model/wording/named_paths.py`, which finds more and is free to improve.
"""

import re
from collections.abc import Iterator

_EXTENSIONS = (
    "c|cc|cfg|cjs|cpp|cs|css|dart|ex|exs|go|gradle|h|hpp|html|ini|java|js|json|jsx|kt|lock|lua|md"
    "|mjs|mod|php|proto|ps1|py|rb|rs|scala|scss|sh|sql|svelte|swift|tf|toml|ts|tsx|txt|vue|xml"
    "|yaml|yml"
)
_FILE = re.compile(rf"(?:.*\w\.(?:{_EXTENSIONS})|(?:.*/)?(?:Makefile|Dockerfile))")
_PATH = re.compile(r"[\w.*@][\w.*@+/\[\]()-]{0,250}")
_NOT_OURS = re.compile(r"\.\./|@|[\w.-]+\.(?:com|org|net|io|dev)/|[A-Z][a-z]+\.js$")
_MADE_UP = re.compile(r"(?:.*/)?(?:path/to/|(?:foo|bar|baz|xxx|your[-_]\w+)[./])")
_NOT_CODE = re.compile(r".*\.(?:cfg|ini|json|lock|md|toml|txt|xml|ya?ml)")
_EXAMPLES = re.compile(
    r"(?i)(?:\b(?:such as|like|for (?:example|instance)|e\.g\.?|z\. ?b\.|zum beispiel|par exemple"
    r"|por e[jx]emplo|например)(?!\w)|\bexample:|例如|比如|例えば)[\s,:：，*]*(?:(?:in|as|the) )?"
    r"(?:`[^`]+`|\S+)(?:(?:,? (?:or|and)|,) (?:`[^`]+`|\S+/\S+))*"
)
_LONGEST_SEARCHED = 2000


def named_in(text: str) -> list[str]:
    """Return the files named, but not as examples. A name with no folder needs backticks."""
    found = []
    for word in re.findall(r"`[^`\s]+`|[^\s`]+", _EXAMPLES.sub(" ", text[:_LONGEST_SEARCHED])):
        path = _path(word.lstrip("`(\"'").rstrip("`)\"'.,;:!?"))
        if _FILE.fullmatch(path) and ("/" in path or word.startswith("`")):
            found.append(path)
    return [path for path in dict.fromkeys(found) if not _MADE_UP.match(path)]


def code_named_in(story: str) -> list[str]:
    """Return the source files that a story names. Its data files are not what it is about."""
    prose = re.sub(r"(?s)```.*?(?:```|$)", "", story)
    return [path for path in named_in(prose) if not _NOT_CODE.fullmatch(path)]


def listed_in(value: str, marks: str) -> Iterator[str]:
    """Yield the paths in a list. A name with no known extension needs one of `marks`."""
    spelt_out = re.sub(
        r"(?<![^\s,])([^\s,{]*)\{([\w.,-]{1,100})\}([^\s,]*)",
        lambda glob: ",".join(glob[1] + choice + glob[3] for choice in glob[2].split(",")),
        value,
    )
    for item in re.split("[,;，、]", spelt_out):
        path = _path(item.strip(" \t`#\"'").partition(" (")[0].strip("`"))
        if path.lower() != "n/a" and (_FILE.fullmatch(path) or set(marks) & set(path)):
            yield path


def _path(text: str) -> str:
    path = re.sub(r":\d[\d:-]{0,20}$", "", text).replace("\\", "/").removeprefix("./")
    is_path = _PATH.fullmatch(path) and not _NOT_OURS.match(path) and "](" not in path
    return path if is_path else ""
