"""Files are split into the lessons that a reader sees, and each statement carries its advice."""

import pytest

from hardwon.deriver.exchange.importers import markdown

TABLE = """\
## Slips

| When | What went wrong | Do instead |
|:--|---|---|
| 2026-02-01 | Compared floats in `lib/sum.py` | Compare money as whole cents |
| | | |
| 2026-02-03 | Piped `a \\| b` blindly | Set pipefail |
"""
COLLECTION = """\
---
description: What we know
globs: web/**/*.{ts,tsx}, *.css
---
## Never mutate props
React misses it.
## The router drops trailing slashes
Links then differ.
"""
LAYOUTS = {
    "bullets explain a claim": (
        "## The clock is frozen in tests\n- It starts at noon\n- Sleeping does nothing\n",
        ["The clock is frozen in tests: It starts at noon; Sleeping does nothing"],
    ),
    "bullets explain a German claim": (
        "## Der Cache wird nie geleert\n- Er wächst\n- Die Platte läuft voll\n",
        ["Der Cache wird nie geleert. Er wächst; Die Platte läuft voll"],
    ),
    "bullets explain a Chinese claim": (
        "## 迁移脚本不能并行运行\n- 表会被锁住\n- 部署超时\n",
        ["迁移脚本不能并行运行: 表会被锁住; 部署超时"],
    ),
    "a symptom under a heading for troubleshooting keeps its steps": (
        "## Troubleshooting\n### Scanner offline\n1. Unplug the hub\n2. Wait a minute\n",
        ["Scanner offline: Unplug the hub; Wait a minute"],
    ),
    "bullets explain a title that is no claim": (
        "## Socket reconnect after sleep\n- The link stays half open\n- Send a ping on wake\n"
        "## Font files\n- The packer skips fonts\n- They go in by hand\n",
        [
            "Socket reconnect after sleep: The link stays half open; Send a ping on wake",
            "Font files: The packer skips fonts; They go in by hand",
        ],
    ),
    "rules under a title stay apart": (
        "## Image build cache\n- Always copy the lock file first\n- Never use a moving tag\n",
        ["Always copy the lock file first", "Never use a moving tag"],
    ),
    "a symptom keeps its steps": (
        "## Printer offline\n**Symptom**: Jobs queue up.\n\n1. Stop the spooler\n2. Empty it\n",
        ["Printer offline: Jobs queue up. Stop the spooler; Empty it"],
    ),
    "fixes of several kinds": (
        "## Slow login\n**Cause**: CPU\n**Fix (CI)**: Skip it.\n**Long-term fix**: Pool it.",
        ["Slow login. Fix: Skip it. Pool it."],
    ),
    "a prohibition in a language that is not known": (
        "## Jangan\n- Simpan sandi di dalam kode\n- Hapus cabang utama\n## Älä\n- Poista\n",
        ["Jangan: Simpan sandi di dalam kode", "Jangan: Hapus cabang utama", "Älä: Poista"],
    ),
    "a prohibition above a rule": (
        "## No usar `rm` aquí\n**Regla**: Mover a la papelera.\n",
        ["No usar `rm` aquí: Mover a la papelera."],
    ),
    "a heading that is the whole rule": (
        "## Never sort in place\n## CI\n- Pin Node\n",
        ["Never sort in place", "Pin Node"],
    ),
    "a status is no fix": (
        "## Slow search\n**Resolution**: done\n\n**Prevention**: An index\n",
        ["Slow search. Fix: An index"],
    ),
    "advice under a label that is not known": (
        "## Slow search\n**State**: open\n\n**Verdict**: An index on the name helps\n",
        ["Slow search: An index on the name helps"],
    ),
    "a labelled bullet": (
        "## Slow login\n- Hashing takes a second\n- Takeaway: Lower the cost factor in tests.\n",
        ["Lower the cost factor in tests."],
    ),
    "a label on every bullet": (
        "## Builds\n- **Lesson**: Pin the linker.\n- **Lesson**: Vendor the fonts.\n",
        ["Pin the linker.", "Vendor the fonts."],
    ),
    "long names of groups": (
        "## Things that are easy to forget\n- A\n- B\n## Working with the database\n- C\n- D\n"
        "## Patterns That Don't Work\n- E\n- F\n## Shell and command line tools\n- G\n- H\n",
        [*"ABCD", "Patterns That Don't Work: E", "Patterns That Don't Work: F", *"GH"],
    ),
    "what not to do": (
        "## Do\n- Pin Node\n## ❌ Don'ts\n- Use `any`\n- Never guess\n"
        "## Things to avoid\n- Globals\n## Do's and Don'ts\n- Seed first\n",
        [
            "Pin Node",
            "❌ Don'ts: Use `any`",
            "Never guess",
            "Things to avoid: Globals",
            "Seed first",
        ],
    ),
    "what not to do, in groups": (
        "## Don't\n### API\n- Use `any`\n## Anti-patterns\n### Globals\n- Pass it in\n",
        ["Don't: API: Use `any`", "Anti-patterns: Globals: Pass it in"],
    ),
    "what not to do, under a label": (
        "## Git\n**Never:**\n- Force a push\n\n**Always:**\n- Sign tags\n",
        ["Never: Force a push", "Sign tags"],
    ),
    "what not to do, in a column": (
        "## Logs\n| Don't | Do |\n|-|-|\n| Use `print` | Use `log` |\n",
        ["Don't: Use `print` — Do: Use `log`"],
    ),
    "mistakes told as deeds": (
        "## Common mistakes\n- Using floats for money\n- Sort order is not stable\n- Use cents\n",
        ["Common mistakes: Using floats for money", "Sort order is not stable", "Use cents"],
    ),
    "sentences nested in a name": (
        "- **Database**\n  - SQLite ignores lengths.\n  - Close the pool.\n"
        "- On Windows:\n  - Keep paths short.\n",
        ["Database: SQLite ignores lengths; Close the pool", "On Windows: Keep paths short"],
    ),
    "a condition stays": (
        "## On Windows\n- Keep paths short.\n",
        ["On Windows: Keep paths short."],
    ),
    "a plain line that forbids": ("## Git\nNever:\n- Force a push\n", ["Never: Force a push"]),
    "a sign that forbids": ("## 🚫 Git\n- Force a push\n", ["🚫 Git: Force a push"]),
    "a title that forbids": ("# Avoid\n- Globals\n", ["Avoid: Globals"]),
    "a long list under a title": (
        "## Mobile browser rendering\n" + "".join(f"- The {item}\n" for item in "ABCDEFG"),
        [f"The {item}" for item in "ABCDEFG"],
    ),
    "only a finding": (
        "## Slow page\n**Context:** Mondays.\n**Learning:** It asks per row.\n",
        ["Slow page: It asks per row."],
    ),
    "only a command": ("## Port in use\n```\nmake stop\n```\n", ["Port in use: `make stop`"]),
    "dated lines": (
        "# Lessons\n2026-01-03: Webhooks arrive twice.\n2026-01-08: Pin Node.\n",
        ["Webhooks arrive twice.", "Pin Node."],
    ),
    "a post-mortem": (
        "## Outage\n### Timeline\n- 10:02 alerts\n### Lessons learned\n- Index concurrently.\n"
        "### Action items\n- [ ] Page the owner\n## See also\n- [Runbook](runbook.md)\n",
        ["Index concurrently."],
    ),
    "a lesson with its links": (
        "## Fonts\nSubset the fonts.\n### References\n- [Guide](guide.md)\n## CI\n- Pin Node\n",
        ["Subset the fonts.", "Pin Node"],
    ),
    "labels on lines of their own": (
        "## Lesson #2 — Flaky login\n**Problem**\nIt fails.\n\n**Solution**\nWait for the page.\n",
        ["Flaky login. Fix: Wait for the page."],
    ),
    "questions and answers": (
        "# FAQ\n**Q: Why no sound?**\nA: The mixer is muted.\n\n**Q: Why slow?**\nA: No cache.\n",
        ["Why no sound? The mixer is muted.", "Why slow? No cache."],
    ),
    "a callout": ("## Runner\n> [!WARNING]\n> Never clean\n> there.\n", ["Never clean there."]),
    "a note whose description is only a title": (
        "---\ndescription: Testing approach\n---\nTests must use a real database.\n",
        ["Tests must use a real database."],
    ),
    "steps after a label": (
        "## No sound\n\n**Fix:**\n\n1. Unmute the mixer.\n2. Replug\n",
        ["No sound. Fix: Unmute the mixer; Replug"],
    ),
    "steps under a subheading": (
        "## No sound\n### Solution\n1. Unmute\n2. Replug\n",
        ["No sound. Fix: Unmute; Replug"],
    ),
    "steps with no label": (
        "# Troubleshooting\n## Black screen\n1. Wait\n2. Replug\n## No sound\n1. Wait\n2. Unmute\n",
        ["Black screen: Wait; Replug", "No sound: Wait; Unmute"],
    ),
    "a command as the fix": (
        "## Port in use\n**Cause**: an old server\n\n**Fix**:\n```sh\nmake stop\n```\n",
        ["Port in use. Fix: `make stop`"],
    ),
    "a table": (
        TABLE,
        ["Compare money as whole cents", "Piped `a | b` blindly: Set pipefail"],
    ),
    "a Spanish table": (
        "Problema | Solución\n---|---\nFalta el índice | Crearlo antes\nDisco lleno | Rotar logs\n",
        ["Falta el índice. Fix: Crearlo antes", "Disco lleno. Fix: Rotar logs"],
    ),
    "a table with unknown heads": (
        "| Vika | Neuvo |\n|-|-|\n| Levy täynnä | Siivoa lokit |\n",
        ["Levy täynnä — Siivoa lokit"],
    ),
    "a table that illustrates": (
        "## Limits are per region\n\n| Region | Limit |\n|-|-|\n| eu | 5 |\n| us | 9 |\n",
        ["Limits are per region"],
    ),
    "front matter on a collection": (
        COLLECTION,
        [
            "Never mutate props. React misses it.",
            "The router drops trailing slashes: Links then differ.",
        ],
    ),
    "front matter on a list": (
        "---\ndescription: Lessons learned\n---\n# Ours\nSo far:\n- Pin Node\n- Pin npm\n",
        ["Pin Node", "Pin npm"],
    ),
    "a note with a remedy": (
        "---\ntitle: Slow boot\n---\n## Solution\nIt was DNS.\n## Prevention\nUse a resolver.\n",
        ["Slow boot. Fix: Use a resolver."],
    ),
    "a title and advice": (
        "## Font cache size\nClear the cache after each build.\n",
        ["Clear the cache after each build."],
    ),
    "advice that leans on its title": (
        "## Font cache size\nKeep it under a gigabyte.\n",
        ["Font cache size: Keep it under a gigabyte."],
    ),
    "advice after a story": (
        "## Uploads fail on Mondays\nWe lost a day. Always renew the token first. Sigh.\n",
        ["Uploads fail on Mondays: We lost a day. Always renew the token first. Sigh."],
    ),
    "a title in an unknown language": (
        "## Kuvan tagin ajautuminen\nLukitse kuva tiivisteellä.\n",
        ["Kuvan tagin ajautuminen: Lukitse kuva tiivisteellä."],
    ),
    "labels in an unknown language": (
        "## Yöajon ongelma\n**Tausta:** Raportti oli tyhja.\n\n**Ohje:** Aja tuonti ensin.\n",
        ["Yöajon ongelma: Raportti oli tyhja. Aja tuonti ensin."],
    ),
    "a journal": (
        "## 2026-03-01 - [Icon buttons]\n**Learning:** They were mute.\n**Action:** Label them.\n",
        ["Icon buttons: Label them."],
    ),
    "French labels": (
        "## 2026-03-01 — Souci\n**Contexte :** Tout a cassé.\n**Règle :** Figer les versions.\n",
        ["Figer les versions."],
    ),
    "Japanese labels": (
        "## 2026/03/01 夜間バッチ\n- 原因：順序\n- 教訓：取り込みの後に実行する\n",
        ["夜間バッチ: 取り込みの後に実行する"],
    ),
    "dated items": (
        "- **2026-03-01**: Pin Node\n- [2026-03-02] Pin npm\n- 2026-03-03 is a holiday\n",
        ["Pin Node", "Pin npm", "2026-03-03 is a holiday"],
    ),
    "a napkin": (
        "1. **[2026-03-01] Globs skip dotfiles**\n   Do instead: pass `--hidden`.\n",
        ["**Globs skip dotfiles** Do instead: pass `--hidden`."],
    ),
    "parts nested in an item": (
        "- **Stale locks**\n  - Cause: a crash\n  - Fix: delete the lock\n",
        ["Stale locks. Fix: delete the lock"],
    ),
    "a list nested in an item": (
        "- Before a release:\n  - bump\n  - tag\n",
        ["Before a release: bump; tag"],
    ),
    "titles in bold": (
        "# Lessons\n**1. Never trust the cache.**\nIt was stale.\n\n"
        "**2. Slow tests**\n- Cause: sleeps\n- Fix: fake the clock\n",
        ["Never trust the cache. It was stale.", "Slow tests. Fix: fake the clock"],
    ),
    "paragraphs of advice": (
        "# Learnings\nAlways pin the compiler.\n\nNever run migrations in parallel.\n",
        ["Always pin the compiler.", "Never run migrations in parallel."],
    ),
    "paragraphs of one lesson": (
        "# Learnings\nAlways pin the compiler.\n\nThis must be done in CI too.\n",
        ["Always pin the compiler."],
    ),
    "paragraphs that open in bold": (
        "## Testing\n**Fake timers leak**: restore them.\n\n**Snapshots rot**: read them.\n",
        ["**Fake timers leak**: restore them.", "**Snapshots rot**: read them."],
    ),
    "several mistakes in a day": (
        "## 2026-03-02\n- **Mistake:** Guessed.\n- **Rule:** Look up the port.\n"
        "- **Mistake:** Hurried.\n- **Rule:** Run the tests first.\n",
        ["Look up the port.", "Run the tests first."],
    ),
    "a story that leads up to a list": (
        "## No network\nThe first run downloads.\n\nWorkarounds:\n- Copy a cache\n- Mirror\n",
        ["No network. Fix: Copy a cache; Mirror"],
    ),
    "a table of gotchas": (
        "# Gotchas\nRead these.\n\n| ID | Gotcha | Tag |\n|-|-|-|\n| G1 | No reload | dev |\n",
        ["No reload"],
    ),
    "a table of errors": (
        "## Errors\n| Message seen | Fix |\n|-|-|\n| access denied | Add the scope |\n",
        ["access denied. Fix: Add the scope"],
    ),
    "a note whose first tip is history": (
        "---\ndescription: Slow boot\n---\n## Prevention\n- A test exists.\n- Use a resolver.\n",
        ["Slow boot. Fix: Use a resolver."],
    ),
    "upkeep": (
        "## Contents\n- [CI](#ci)\n## How to use this file\nAdd a line.\n## Docs\n- TBD\n"
        "## Format\n```\n## [Date] Title\n```\n### [YYYY-MM-DD] Title\n**Rule**: [what]\n"
        "### CI\n- Pin Node\n",
        ["Pin Node"],
    ),
    "lessons that look like upkeep": (
        "## Format\n- None of them sort keys\n## YYYY-MM-DD is the only safe order\nIt sorts.\n",
        ["None of them sort keys", "YYYY-MM-DD is the only safe order: It sorts."],
    ),
    "a form not yet filled in": (
        "# Napkin\nOur notes.\n## Slips\n| Mistake | Fix |\n|-|-|\n## Tools\n- (none yet)\n",
        [],
    ),
    "an instruction file": (
        "# AGENTS.md\n## Layout\n- `web/` the site\n## Style\n- Never use tabs.\n"
        "## Common pitfalls\n### CI\n- The runner has no IPv6.\n## Build\nRun `make`.\n",
        ["Never use tabs.", "The runner has no IPv6."],
    ),
    "an instruction file with no lesson": ("# CLAUDE.md\n## Build\nRun `make`.\n", []),
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="lessons.md"):
        (tmp_path / name).write_bytes(text.encode())
        return list(markdown.read(tmp_path / name))

    return read


@pytest.mark.parametrize(("text", "statements"), LAYOUTS.values(), ids=LAYOUTS)
def test_statements(read, text, statements):
    entries = read(text)
    assert [entry.statement for entry in entries] == statements
    assert len({entry.id for entry in entries}) == len(entries)


@pytest.mark.parametrize(
    "pointer",
    [
        "- pool.md — about the pool",
        "- `pool.md`: about the pool",
        "- See [the notes](pool.md) on the pool",
        "| File | About |\n|-|-|\n| [pool.md](pool.md) | the pool |",
    ],
)
def test_a_memory_index_points_to_its_notes_in_many_ways(read, pointer):
    read("Close the pool before forking.", "pool.md")
    found = read(f"- API.md is generated\n\n{pointer}\n", "MEMORY.md")
    assert [e.statement for e in found] == ["API.md is generated", "Close the pool before forking."]


def test_a_row_keeps_its_date_mistake_and_file(read):
    first, second = read(TABLE)
    assert (first.place, first.date, first.subject) == ("lessons.md:5", "2026-02-01", "lib/sum.py")
    assert "What went wrong: Compared floats" in first.detail
    assert second.date == "2026-02-03"


def test_a_collections_globs_apply_to_each_lesson(read):
    found = [(entry.subject, entry.applies_to) for entry in read(COLLECTION, "web.mdc")]
    assert found == [("web/**/*.{ts,tsx}", ("*.css",))] * 2


@pytest.mark.parametrize("name", ["rule.mdc", "rule.md"])
@pytest.mark.parametrize(
    "globs", [" *.sql,*.py", " [*.sql, *.py]", "\n  - *.sql\n  - *.py", ' ["*.sql", "*.py"]']
)
def test_globs_need_no_quotes(read, name, globs):
    (rule,) = read(f"---\ndescription: Name every column\nglobs:{globs}\n---\nStars rot.\n", name)
    assert (rule.subject, rule.applies_to) == ("*.sql", ("*.py",))


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        (
            "## Never sort in web/list.js\nIt was slow on `data/big.csv` in `a/b.js`.",
            ["web/list.js", "a/b.js"],
        ),
        ("## Slow\n**Problem:** `a/old.py` hung.\n**Rule:** Time out in `a/new.py`.", ["a/new.py"]),
        ("## Slow\n**Problem:** `a/old.py` hung.\n**Rule:** Set a time limit.", ["a/old.py"]),
        ("## Slow\n**Problem:** `a/in.json` hung.\n**Rule:** Set a time limit.", []),
        ("## Slow\n**Where:** a/conf.yml\n**Rule:** Set a time limit.", ["a/conf.yml"]),
        ("- Keys look like `x/a.md` or `x/b.md`, says `lib/keys.py`.", ["lib/keys.py"]),
        ("- Name tests by module (e.g. `tests/test_a.py`).", []),
        ("- Namen klein schreiben, z. B. `docs/a.md`.", []),
    ],
)
def test_proposed_paths(read, text, paths):
    (entry,) = read(text)
    proposed = (entry.subject, *entry.applies_to)
    assert [path for path in proposed if not path.startswith("topic:")] == paths


@pytest.mark.parametrize(
    ("text", "is_imported"),
    [
        ("# Lessons\n- The runner has no IPv6.\n", True),
        ("# Lessons\n## CI\n- The runner has no IPv6.\n", True),
        ("# Project\n- The runner has no IPv6.\n", False),
        ("# Lessons\n# Layout\n- The runner has no IPv6.\n", False),
    ],
)
def test_an_instruction_files_title_may_name_it_for_lessons(read, text, is_imported):
    found = [entry.statement for entry in read(text, ".cursorrules")]
    assert found == ["The runner has no IPv6."] * is_imported
