import re

import pytest
from attrs import evolve

from hardwon.deriver.exchange.importers import markdown
from hardwon.deriver.exchange.importers.entry import Entry, Unreadable
from hardwon.ledger.system.errors import InputError
from support import REAL, needs_posix, needs_real

BULLETS = """\
# Lessons

## Testing

- Run `tests/db.py` alone,
  because it drops the café table.
  - It takes the lock too.

  ```
  - not a bullet
  ```
- [x] 2026-03-04: Node.js needs `e.replace` guarded

## Releases

1. Tag after `setup.cfg` and lib/a.sh:12 agree
"""
HEADED = """\
## [ERR-20260410-001] build

**Logged**: 2026-04-11T08:00:00+08:00
**Priority**: high

### Summary
The café build needs
a clean tree.

### Error
```
## [ERR-20260410-009] only an example
```

### Metadata
- Related Files: `lib/a.sh` (the caller), lib\\b.sh, N/A
- Tags: build, git
- Pattern-Key: build.clean_tree
---
## [LRN-20260412-002] Quote every path in scripts
Spaces split it.
---
"""
NOTE = """\
---
title: Déjà vu in the cache
date: 2026-07-24
module: lib/a.sh
problem_type: logic_error
severity: low
tags: [cache, keys]
---

## Problem
- One
- Two
"""
SAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: f"\n\n{text}\n\n",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "no last newline": str.rstrip,
    "heading on top": lambda text: "# What the team found\n\n" + text,
    "title on top": lambda text: "Exported notes, spring\n\n" + text,
}
STORES = {"Kinema": 8, "OpenAI-Account-Tracker": 6, "TaroViz": 6, "compound-engineering-plugin": 11}


@pytest.fixture
def read(tmp_path):
    def read(text, name="lessons.md"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return list(markdown.read(tmp_path / name))

    return read


def test_a_bullet_keeps_what_is_nested_in_it(read):
    first, second, third = read(BULLETS)
    assert first.statement == "Run `tests/db.py` alone, because it drops the café table."
    assert first.detail == "- It takes the lock too.\n\n```\n- not a bullet\n```\n\nUnder: Testing"
    assert (first.place, first.subject) == ("lessons.md:5", "tests/db.py")
    assert (second.subject, second.date) == ("topic:testing", "2026-03-04")
    assert (third.subject, third.applies_to) == ("topic:releases", ("setup.cfg", "lib/a.sh"))


def test_headed_entries(read):
    first, second = read(HEADED)
    assert evolve(first, detail="", text="") == Entry(
        place="lessons.md:1",
        line=1,
        id="ERR-20260410-001",
        subject="lib/a.sh",
        statement="The café build needs a clean tree.",
        topic="lessons",
        kind="defect",
        applies_to=("lib/b.sh",),
        tags=("build", "git"),
        severity="error",
        key="build.clean_tree",
        date="2026-04-11",
    )
    assert "only an example" in first.detail
    assert (second.statement, second.date) == (
        "Quote every path in scripts. Spaces split it.",
        "2026-04-12",
    )


def test_a_note_is_one_entry(read):
    (note,) = read(NOTE)
    assert (note.statement, note.subject, note.kind) == (
        "Déjà vu in the cache",
        "lib/a.sh",
        "defect",
    )
    assert (note.date, note.severity, note.tags) == ("2026-07-24", "info", ("cache", "keys"))


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        ("", []),
        ("# Lessons\n", []),
        ("• One thing\n• Another\n", ["One thing", "Another"]),
        ("    - One thing\n    - Another\n", ["One thing", "Another"]),
        ("- One\n-\n<!--\n- Hidden\n-->\n", ["One"]),
        ("---\n- One\n---\n- Two\n", ["One", "Two"]),
        ("---\ntitle: Tips\n---\n- One\n- Two\n", ["One", "Two"]),
        ("## UTF-8: files\n- One\n- Two\n", ["One", "Two"]),
        (
            "## Pin the compiler\nIt drifts.\n## Cache\nKeys lie.\n",
            ["Pin the compiler. It drifts.", "Cache: Keys lie."],
        ),
        (
            "## 2026-01-02\n- **Mistake**: guessed\n- **Rule**: measure\n  it first\n",
            ["guessed: measure it first"],
        ),
        (
            "# Locks go stale fast\n## Problem\n- One\n## Fix\n- Two\n",
            ["Locks go stale fast. Fix: Two"],
        ),
        ("Always pin the compiler.\n", ["Always pin the compiler."]),
        ("Always pin the compiler\n", ["Always pin the compiler"]),
    ],
)
def test_layouts(read, text, statements):
    assert [entry.statement for entry in read(text)] == statements


def test_text_between_lessons_is_kept(read):
    first, last = read("# Lessons\n\nMostly about CI.\n\n- One\n- Two\n\n[ci]: docs/ci.md\n")
    assert (first.detail, last.detail) == ("Mostly about CI.", "[ci]: docs/ci.md")


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("text", [BULLETS, HEADED, NOTE], ids=["bullets", "headed", "note"])
def test_the_same_entries_however_it_was_saved(read, text, save):
    expected = [evolve(entry, place="", line=0) for entry in read(text)]
    assert [evolve(entry, place="", line=0) for entry in read(save(text))] == expected


@pytest.mark.parametrize("given", [".", "MEMORY.md"])
def test_memory_leaves_out_the_user_and_the_index(tmp_path, given):
    files = {
        "uv.md": "---\ndescription: Use uv\nmetadata:\n  type: feedback\n---\n**Why:** the lock\n",
        "bare.md": "Deploys need the VPN.\n- Even staging\n- Even at home\n",
        "me.md": "---\ndescription: Private\nmetadata:\n  type: user\n---\nPrivate\n",
        "old.md": "\ufeff# Me\r\n\r\n---\r\ntype: User\r\n---\r\nPrivate\r\n",
        "user_role.md": "Private.\n",
        "colon.md": "---\ndescription: Use uv: never pip\ntype: feedback\n---\n",
        "mine.md": "---\ndescription: Private: very\nmetadata:\n  type: user\n---\n",
    }
    index = "".join(f"- [Private]({name}) — a hook\n" for name in files)
    for name, text in (files | {"MEMORY.md": f"# Memory\n{index}- Tags are signed\n"}).items():
        (tmp_path / name).write_bytes(text.encode())
    entries = list(markdown.read(tmp_path / given))
    statements = sorted(entry.statement for entry in entries)
    assert statements == [
        "Deploys need the VPN. Even staging; Even at home",
        "Tags are signed",
        "Use uv",
        "Use uv: never pip",
    ]
    assert "Private" not in repr(entries)


@needs_posix
def test_a_folder_is_walked_without_links_and_past_bad_files(tmp_path):
    for name in ("s/a.md", "s/README.md", "s/.git/x.md", "s/node_modules/x.md", "out/x.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"- From {name}\n")
    (tmp_path / "s/folder").symlink_to(tmp_path / "out")
    (tmp_path / "s/link.md").symlink_to(tmp_path / "out/x.md")
    (tmp_path / "s/0.md").write_text("---\ntitle: hidden: words\n---\n")
    bad, good, link = markdown.read(tmp_path / "s")
    assert bad == Unreadable("0.md", "line 2: the front matter is not valid YAML")
    assert good.statement == "From s/a.md"
    assert "symbolic link" in link.message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"- one\n- caf\xe9\n", "line 2 is not UTF-8"),
        ("- one".encode("utf-16-le"), "NUL"),
        ('[{"id": 1}]', "not Markdown"),
        (b"-" * (16 * 1024 * 1024 + 1), "larger than the limit"),
    ],
    ids=["latin-1", "utf-16", "json", "oversize"],
)
def test_what_is_not_markdown_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@needs_real
@pytest.mark.parametrize(("store", "count"), STORES.items())
def test_real_stores_lose_no_text(store, count):
    folder = REAL / "markdown" / store
    assert [type(entry) for entry in markdown.read(folder)] == [Entry] * count
    kept = {file: list(markdown.read(file)) for file in folder.rglob("*.md")}
    assert sum(map(len, kept.values())) == count
    for file, entries in kept.items():
        text = " ".join(" ".join(f"{each.statement} {each.detail}" for each in entries).split())
        for line in re.sub(r"\A# .*", "", file.read_text("utf-8")).splitlines():
            assert " ".join(line.lstrip("#- ").split()) in text


@needs_real
@pytest.mark.parametrize(("store", "count"), STORES.items())
def test_real_stores_are_imported_once(repo, store, count):
    command = "knowledge", "import", "markdown", REAL / "markdown" / store
    assert repo.json(*command)["imported"] == len(repo.waiting()) == count
    assert repo.json(*command)["known"] == count


@pytest.mark.parametrize(("ending", "refused"), [("", ["notes.md:2"]), ("</private>", [])])
def test_a_private_tag_that_hides_the_rest_is_reported(repo, ending, refused):
    repo.write("notes.md", f"- Never deploy on a Friday.\n<private>\n- Never tell Acme.{ending}")
    done = repo.json("knowledge", "import", "markdown", "notes.md")
    assert (done["imported"], [each["place"] for each in done["refusals"]]) == (1, refused)
    assert b"Acme" not in repo.everything_written()


@pytest.mark.parametrize(
    ("note", "count"),
    [
        ("# Pitfalls\n## No toolbar\n**Rule**: Never float it.\n## Stalls\n**Fix**: Flush.\n", 2),
        ("---\ndescription: What bit us\n---\n- Keys ignore the locale\n- Redis drops us\n", 2),
        ("Use a real database.\n\n**Why:** mocks lie.\n\n**How to apply:**\n- Start\n- Test\n", 1),
    ],
)
def test_a_memory_may_hold_many_lessons(read, tmp_path, note, count):
    (tmp_path / "note.md").write_text(note)
    assert [entry.file for entry in read("- [Note](note.md)\n", "MEMORY.md")] == ["note.md"] * count


@pytest.mark.parametrize(
    ("text", "count", "is_unsure"),
    [
        ("# Post-mortem\n## Events\n1. It rang\n2. We woke\n## Lessons\n- Logs rotate\n", 1, True),
        (
            "# Payments\n## Owners\n- Red\n- Blue\n## Routes\n- /pay\n- /status\n- /health\n",
            5,
            True,
        ),
        (
            "# Gotchas\n## Owners\n- Red\n- Blue\n## Routes\n- /pay\n- /status\n- /health\n",
            5,
            False,
        ),
        ("The queue was slow that day.\n\n" * 100, 1, True),
        (BULLETS, 3, False),
    ],
    ids=["story", "wiki page", "named for lessons", "long prose", "list"],
)
def test_the_reader_knows_when_a_file_is_no_list(read, text, count, is_unsure):
    assert [entry.is_unsure for entry in read(text, "page.md")] == [is_unsure] * count
