"""What a lesson in Markdown says about itself: its files, date, severity, tags and key."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from blake3 import blake3

from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.ledger.system.text import canonical

Fields = dict[str, list[str]]
NEARBY_DATES = "(nearby)"
"""The field for text around a lesson, which dates it if no label does."""

_LABELS = {
    "date": ("date", "logged", "created", "first seen", "modified", "updated", NEARBY_DATES),
    "severity": ("severity", "priority"),
    "tags": ("tags", "tag", "keywords"),
    "key": ("key", "pattern key"),
    "files": ("files", "file", "related files", "applies to", "paths", "globs"),
    "parts": ("module", "related components"),
    "topic": ("topic", "area", "category", "module", "component"),
    "type": ("type", "problem type"),
}
_SEVERITIES = {
    **dict.fromkeys(("error", "critical", "blocker", "high", "p0", "p1"), "error"),
    **dict.fromkeys(("warning", "medium", "moderate", "p2"), "warning"),
    **dict.fromkeys(("info", "low", "minor", "p3"), "info"),
}
_KINDS = {
    **dict.fromkeys(("err", "error", "bug", "defect", "failure", "failures", "issue"), "defect"),
    "workaround": "workaround",
    **dict.fromkeys(("decision", "convention"), "decision"),
    **dict.fromkeys(("project", "reference"), "fact"),
}
_EXTENSIONS = (
    "c|cc|cfg|cjs|cpp|cs|css|dart|ex|exs|go|gradle|h|hpp|html|ini|java|js|json|jsx|kt|lock|lua|md"
    "|mjs|mod|php|proto|ps1|py|rb|rs|scala|scss|sh|sql|svelte|swift|tf|toml|ts|tsx|txt|vue|xml"
    "|yaml|yml"
)
_FILE = re.compile(rf"(?:.*\w\.(?:{_EXTENSIONS})|(?:.*/)?(?:Makefile|Dockerfile))")
_PATH = re.compile(r"[\w.*@][\w.*@+/\[\]()-]{0,250}")
_NOT_OURS = re.compile(r"\.\./|@|[\w.-]+\.(?:com|org|net|io|dev)/|[A-Z][a-z]+\.js$")
_LABELLED = re.compile(r"[ \t]*(?:[-+*][ \t]+)?[*_]{0,2}(\w[\w -]{0,24}?)[*_]{0,2}[:：](.*)")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/.]?)(\d\d)\2(\d\d)(?!\d)")
_LONGEST_SEARCHED = 2000


def label_of(line: str) -> tuple[str, str]:
    """`**Priority**: high` as ("priority", "high"); two empty strings for any other line."""
    found = _LABELLED.match(line)
    return (plain_words(found[1]), found[2].removeprefix("**").strip()) if found else ("", "")


def labelled_fields(text: str) -> Fields:
    """The `Label: value` lines outside code. The first of a name counts."""
    fields: Fields = {}
    in_code = False
    for line in text.split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        label, value = label_of(line)
        if value and not in_code:
            fields.setdefault(label, [value])
    return fields


def front_matter_fields(values: Mapping[str, object]) -> Fields:
    """Front matter's values as text, with those under `metadata` beside the rest."""
    nested = values.get("metadata")
    pairs = [*values.items(), *(nested.items() if isinstance(nested, dict) else ())]
    return {
        plain_words(name): [str(item) for item in (value if isinstance(value, list) else [value])]
        for name, value in pairs
        if not isinstance(value, dict)
    }


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", canonical(text).lower()))


def find_date(text: str) -> str:
    """The first date written year first. Any other order is ambiguous."""
    for year, _, month, day in _DATE.findall(text[:_LONGEST_SEARCHED]):
        try:
            return date(int(year), int(month), int(day)).isoformat()
        except ValueError:
            continue
    return ""


def describe(
    place: str, statement: str, detail: str, fields: Fields, *, topic: str, id: str = ""
) -> Entry:
    """The entry for one lesson. `topic` is its subject if it names no file and no topic."""
    declared = list(_files_declared(fields))
    named = list(dict.fromkeys(_files_named(statement)))
    topics = (_slug(name) for name in (*_values(fields, "topic"), topic, "lessons"))
    # Of several files in one sentence, none is clearly the subject.
    clear = declared or (named if len(named) == 1 else [])
    subject = clear[0] if clear else f"topic:{next(filter(None, topics))}"
    last_words = (plain_words(name).rpartition(" ")[2] for name in _values(fields, "type"))
    kinds = (_KINDS.get(word) for word in (*last_words, plain_words(id).partition(" ")[0]))
    severity = plain_words(next(_values(fields, "severity"), "")).partition(" ")[0]
    return Entry(
        place=place,
        # Not the position, which changes whenever a line is added above.
        id=id or blake3(canonical(statement).encode()).hexdigest()[:12],
        subject=subject,
        statement=statement,
        detail=detail,
        kind=next(filter(None, kinds), "friction"),
        applies_to=tuple(path for path in dict.fromkeys(declared + named) if path != subject),
        tags=tuple(dict.fromkeys(_listed(fields, "tags"))),
        severity=_SEVERITIES.get(severity, ""),
        key=_key(next(_values(fields, "key"), "")),
        date=next(filter(None, map(find_date, (*_values(fields, "date"), id))), ""),
    )


def _values(fields: Fields, meaning: str) -> Iterator[str]:
    return (value for label in _LABELS[meaning] for value in fields.get(label, ()))


def _listed(fields: Fields, meaning: str) -> Iterator[str]:
    items = (item for value in _values(fields, meaning) for item in re.split("[,;，、]", value))
    return filter(None, (item.strip(" \t`#\"'") for item in items))


def _files_declared(fields: Fields) -> Iterator[str]:
    # A part of a project may be `billing.invoices`, so there a dot does not make a path.
    for meaning, marks in (("files", "./*"), ("parts", "/")):
        for item in _listed(fields, meaning):
            path = _path(item.partition(" (")[0].strip("`"))
            if path.lower() != "n/a" and (_FILE.fullmatch(path) or set(marks) & set(path)):
                yield path


def _files_named(statement: str) -> Iterator[str]:
    """A bare name counts only in backticks, since in prose `Node.js` is no file."""
    for word in re.findall(r"`[^`\s]+`|[^\s`]+", statement[:_LONGEST_SEARCHED]):
        path = _path(word.lstrip("`(\"'").rstrip("`)\"'.,;:!?"))
        if _FILE.fullmatch(path) and ("/" in path or word.startswith("`")):
            yield path


def _path(text: str) -> str:
    path = re.sub(r":\d[\d:-]{0,20}$", "", text).replace("\\", "/").removeprefix("./")
    is_path = _PATH.fullmatch(path) and not _NOT_OURS.match(path) and "](" not in path
    return path if is_path else ""


def _slug(name: str) -> str:
    words = plain_words(_DATE.sub("", name[:_LONGEST_SEARCHED])).split()
    return "-".join(words[:6])[:80]


def _key(text: str) -> str:
    key = text.strip("`").lower()
    return key if re.fullmatch(r"[\w.:/-]{1,100}", key) else ""
