"""What a lesson in Markdown says about itself: its files, date, severity, tags and key."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from hardwon.deriver.exchange.importers.entry import Entry
from hardwon.deriver.exchange.importers.markdown.words import PARTS, plain_words
from hardwon.deriver.model.wording.named_paths import possible_paths
from hardwon.ledger.input.subjects import is_outside, split_position

Fields = dict[str, list[str]]
NEARBY_DATES = "(nearby)"
"""The field for text around a lesson, which dates it if no label does."""
HEADING = "(heading)"

_LABELS = {
    "date": (
        *("date", "logged", "created", "first seen", "modified", "updated"),
        *("datum", "fecha", "дата", "日期", "日付", "날짜", NEARBY_DATES),
    ),
    "heading": (HEADING,),
    "evidence": ("evidence", "where", "location", "source", "datei", "fichier", "archivo", "文件"),
    "severity": ("severity", "priority"),
    "tags": ("tags", "tag", "keywords"),
    "key": ("key", "pattern key"),
    "files": ("files", "file", "related files", "applies to", "applyto", "paths", "globs"),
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
_LABELLED = re.compile(
    r"[ \t]*(?:[-+*][ \t]+)?[*_]{0,2}(\w[\w -]{0,24}?)(?: ?\([^()]{1,30}\))?[*_]{0,2}[:：](.*)"
)
_BOLD_LINE = re.compile(r"\*\*([\w ]{1,25})\*\*(?:\n|$)")
_DATED = re.compile(
    r"[*\[(]{0,3}\d{4}[-/.]\d\d[-/.]\d\d(?:[T ]\d\d:\d\d[\d:Z+]{0,10})?"
    r"(?:[*\])]{1,3}[\s:：|–—-]*(?:\*\*(?= ) )?|\s*[:：|–—-](?:\*\*)?\s*|\s+(?=[^a-z])|$)"
)
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-/.]?)(\d\d)\2(\d\d)(?!\d)")
_EXTENSIONS = (
    "c|cc|cfg|cjs|cpp|cs|css|dart|ex|exs|go|gradle|h|hpp|html|ini|java|js|json|jsx|kt|lock|lua|md"
    "|mjs|mod|php|proto|ps1|py|rb|rs|scala|scss|sh|sql|svelte|swift|tf|toml|ts|tsx|txt|vue|xml"
    "|yaml|yml"
)
_FILE = re.compile(rf"(?:.*\w\.(?:{_EXTENSIONS})|(?:.*/)?(?:Makefile|Dockerfile))")
_ITEM = re.compile(r"(?:\{[^{}]{0,200}\}|[^,;，、])+")
_NOT_CODE = re.compile(r".*\.(?:cfg|ini|json|lock|md|toml|txt|xml|ya?ml)")
_EXAMPLES = re.compile(
    r"(?i)\b(?:such as|like|for (?:example|instance)|e\.g\.?|z\. ?b\.)[\s,:]+(?:(?:in|as|the) )?"
    r"(?:`[^`]+`|\S+)(?:(?:,? (?:or|and)|,) (?:`[^`]+`|\S+/\S+))*"
)
_LONGEST_SEARCHED = 2000


def label_of(line: str) -> tuple[str, str]:
    """Read `**Priority**: high` as ("priority", "high"), and an unlabelled line as ("", "")."""
    if (bold := _BOLD_LINE.match(line)) and plain_words(bold[1]) in PARTS:
        return plain_words(bold[1]), ""
    found = _LABELLED.match(line)
    return (part_named(found[1]), found[2].removeprefix("**").strip()) if found else ("", "")


def part_named(label: str) -> str:
    """Return a label in plain words. Any kind of fix, such as "Permanent fix", is a "fix"."""
    name = plain_words(label)
    kind = re.fullmatch(r"(?:\w+ ){0,2}(fix|solution|workaround)(?: \d)?", name)
    return kind[1] if kind else name


def labelled_fields(text: str) -> Fields:
    """Return the `Label: value` lines outside code. Of two with one label, the first counts."""
    fields: Fields = {}
    in_code = False
    for line in text.split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        label, value = label_of(line)
        if value and not in_code:
            fields.setdefault(label, [value])
    return fields


def front_matter_fields(values: Mapping[str, object]) -> Fields:
    """Return the front matter's values as text, with those under `metadata` among them."""
    nested = values.get("metadata")
    pairs = [*values.items(), *(nested.items() if isinstance(nested, dict) else ())]
    return {
        plain_words(name): [str(item) for item in (value if isinstance(value, list) else [value])]
        for name, value in pairs
        if not isinstance(value, dict)
    }


def shared_fields(front_matter: Fields) -> Fields:
    """Return the fields of a collection's front matter that hold for each lesson in it."""
    shared = (*_LABELS["files"], *_LABELS["tags"])
    return {name: values for name, values in front_matter.items() if name in shared}


def without_date(text: str) -> str:
    """Return `text` without a date in front of it, or in brackets behind it."""
    dated = _DATED.match(text)
    if dated and find_date(dated[0]):
        rest = text[dated.end() :]
        # The bold that opened before the date may close after the title.
        return f"**{rest}" if rest and dated[0].count("**") == 1 else rest
    return re.sub(r" [(\[]\d{4}-\d\d-\d\d[)\]]$", "", text)


def find_date(text: str) -> str:
    """Return the first date that is written year first. Any other order is ambiguous."""
    for year, _, month, day in _DATE.findall(text[:_LONGEST_SEARCHED]):
        try:
            return date(int(year), int(month), int(day)).isoformat()
        except ValueError:
            continue
    return ""


def describe(
    statement: str, detail: str, fields: Fields, *, topic: str, id: str, story: str = ""
) -> Entry:
    """Make the entry for a lesson. `topic` is its subject if it names no file and no topic."""
    file, files = _files(fields, statement, story)
    topic = next(filter(None, map(_slug, (*_values(fields, "topic"), topic, "lessons"))))
    last_words = (plain_words(name).rpartition(" ")[2] for name in _values(fields, "type"))
    kinds = (_KINDS.get(word) for word in (*last_words, plain_words(id).partition(" ")[0]))
    severity = plain_words(next(_values(fields, "severity"), "")).partition(" ")[0]
    return Entry(
        place="",
        line=1,
        id=id,
        subject=file or f"topic:{topic}",
        topic=topic,
        statement=statement,
        detail=detail,
        kind=next(filter(None, kinds), "friction"),
        applies_to=tuple(path for path in files if path != file),
        tags=tuple(dict.fromkeys(_listed(fields, "tags"))),
        severity=_SEVERITIES.get(severity, ""),
        key=_key(next(_values(fields, "key"), "")),
        date=next(
            filter(None, map(find_date, (*_values(fields, "date"), "" if id.isalnum() else id))), ""
        ),
    )


def _values(fields: Fields, meaning: str) -> Iterator[str]:
    return (value for label in _LABELS[meaning] for value in fields.get(label, ()))


def _listed(fields: Fields, meaning: str) -> Iterator[str]:
    """Yield a field's items. A comma inside a glob's braces parts none."""
    items = (item for value in _values(fields, meaning) for item in _ITEM.findall(value))
    return filter(None, (item.strip(" \t`#\"'") for item in items))


def _files(fields: Fields, statement: str, story: str) -> tuple[str, list[str]]:
    """Return the file that a lesson is clearly about, or "", and all that it applies to."""
    # A part of a project may be `billing.invoices`, so there a dot does not make a path.
    declared = [*_paths_in(fields, "files", "./*"), *_paths_in(fields, "parts", "/")]
    titled, cited = (_files_in(" ".join(_values(fields, m))) for m in ("heading", "evidence"))
    named = list(dict.fromkeys(titled + _files_in(statement))) or cited
    if not declared and not named:
        # The data files and the code in a story are not what it is about.
        told = _files_in(re.sub(r"(?s)```.*?(?:```|$)", "", story))
        told = [path for path in told if not _NOT_CODE.fullmatch(path)]
        named = told if len(told) == 1 else []
    # Of several files in one sentence, none is clearly the subject.
    clear = declared or next((each for each in (titled, named) if len(each) == 1), [""])
    return clear[0], list(dict.fromkeys(declared + named))


def _slug(name: str) -> str:
    words = plain_words(_DATE.sub("", name[:_LONGEST_SEARCHED])).split()
    return "-".join(words[:6])[:80]


def _key(text: str) -> str:
    key = text.strip("`").lower()
    return key if re.fullmatch(r"[\w.:/-]{1,100}", key) else ""


def _files_in(text: str) -> list[str]:
    """Return the files named, but not as examples. A name with no folder needs backticks."""
    words = possible_paths(_EXAMPLES.sub(" ", text[:_LONGEST_SEARCHED]))
    paths = (word for word in words if "/" in word or f"`{word}" in text)
    return [_tidy(path) for path in paths if _FILE.fullmatch(path) and not is_outside(path)]


def _paths_in(fields: Fields, meaning: str, marks: str) -> Iterator[str]:
    """Yield the paths in a list. A name with no known extension needs one of `marks`."""
    for item in _listed(fields, meaning):
        path = _tidy(split_position(item.partition(" (")[0].strip("`"))[0])
        is_marked = _FILE.fullmatch(path) or not set(marks).isdisjoint(path)
        if is_marked and " " not in path and path.lower() != "n/a":
            yield path


def _tidy(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")
