"""An imported lesson is tied to what should bring it up, and names where it came from."""

import pytest

from hardwon.deriver.exchange.importers.ties import forbidden_command
from support import jsonl

IMPORT = ("knowledge", "import", "markdown")
CODE = {
    "pay/basket.ts": "export async function priceBasket(rows) {}\nexport const MAX_ROWS = 9\n",
    "pay/till.ts": "import {\n  type TillState,\n}\npriceBasket()\nfunction closeAll() {}",
    "pay/ledger.py": "class Ledger:\n    def post_entry(self): ...\ndef closeAll(): ...\n",
    "pay/Vault.java": "class Vault {\n  public void openDoor(int code) {\n  }\n}\n",
    "pay/queue.go": "func (q *Queue) DrainAll() error {\n}\n",
    "pay/guide.md": "```\ndef post_entry(): ...\n```\n",
}


def imported(repo, name, text):
    repo.write(name, text)
    repo.cli(*IMPORT, name)
    return sorted((record.about, *record.applies_to) for record in repo.waiting())


@pytest.mark.parametrize(
    ("statement", "command"),
    [
        ("NEVER run `npx jest` directly; use `npm test`.", "npx jest"),
        ("Do not use `git push --force <remote>` here.", "git push --force"),
        ("Use `uv sync`, not `pip install`.", "pip install"),
        ("Never run git stash in a shared clone.", "git stash"),
        ("Don'ts: Run `seed-db`", "seed-db"),
        ("`terraform destroy` is forbidden in staging.", "terraform destroy"),
        ("Never use `any`, and avoid `import x`.", ""),
        ("Don't forget to run `make gen`.", ""),
        ("Never commit without `npm test`.", ""),
        ("The merger does not run `bun install`.", ""),
        ("Never use git for large files.", ""),
    ],
)
def test_the_command_that_a_statement_forbids(statement, command):
    assert forbidden_command(statement) == command


def test_a_name_that_one_file_defines_ties_a_lesson_to_it(repo):
    for name, text in CODE.items():
        repo.write(name, text)
    repo.commit()
    wanted = {
        "`priceBasket` is slow.": ("pay/basket.ts",),
        "Keep MAX_ROWS small.": ("pay/basket.ts",),
        "`Ledger.post_entry` takes cents.": ("pay/ledger.py",),
        "openDoor and DrainAll block.": ("topic:notes", "pay/Vault.java", "pay/queue.go"),
        "`closeAll` is defined twice.": ("topic:notes",),
        "`TillState` is only imported.": ("topic:notes",),
        "`lib/a.sh` calls priceBasket.": ("lib/a.sh",),
    }
    listed = "".join(f"- {statement}\n" for statement in wanted)
    imported(repo, "notes.md", f"{listed}- Only its detail names it.\n\n  See openDoor.")
    wanted["Only its detail names it."] = ("pay/Vault.java",)
    assert {r.statement: (r.about, *r.applies_to) for r in repo.waiting()} == wanted


def test_a_nested_instruction_file_speaks_of_its_folder(repo):
    text = "## Gotchas\n- Large bodies are cut\n- Never run `make seed`\n"
    for folder in ("mail", "post"):
        found = imported(repo, f"{folder}/AGENTS.md", text)
    assert found == [
        ("command:make seed", "mail"),
        ("mail",),
        ("post",),
    ]


@pytest.mark.parametrize("globs", ['"lib/**/*.sh,tests/*.sh"', "lib/**/*.sh, tests/*.sh"])
def test_copilots_scope_is_kept(repo, globs):
    text = f"---\napplyTo: {globs}\n---\n# Pitfalls\n- Never parse ls.\n- Always quote a path.\n"
    assert imported(repo, "sh.instructions.md", text) == [("lib/**/*.sh", "tests/*.sh")] * 2


def test_a_journal_keeps_its_file_and_explanation_and_the_import_counts_the_untied(repo):
    repo.write(
        ".jules/bolt.md",
        "## 2026-01-14 - Slow page\n**Action:** Cache the rows.\n**Learning:** It asks per row.\n"
        "## 2026-01-15 - Slow CI\n**Learning:** It reseeds.\n**Action:** Never run `seed-db`.\n",
    )
    assert "nothing but words to bring them up: 1 of 2" in repo.cli(*IMPORT, ".jules").out
    [record] = (each for each in repo.waiting() if each.about == "topic:slow-page")
    assert record.detail.startswith("It asks per row.\n\n")
    assert "imported from markdown .jules/bolt.md:1" in repo.cli("knowledge", "show", record.id).out


def test_a_lesson_that_is_split_off_is_new(repo):
    imported(repo, "notes.md", "- Pin the compiler.\n  - The runner has no IPv6.\n")
    assert len(imported(repo, "notes.md", "- Pin the compiler.\n- The runner has no IPv6.\n")) == 2


def test_a_story_goes_to_the_skill_whose_lines_keep_their_source(repo):
    rule = "Make the renewal job exit with an error when no certificate arrives."
    repo.write("docs/outage.md", f"# Outage\n\n{rule}\n")
    repo.commit()
    told = repo.cli(*IMPORT, "docs/outage.md", "--dry-run", "--json")
    assert told.json["unsure"] == ["outage.md"]
    assert "hardwon-import" in told.err

    line = {"about": "lib/a.sh", "statement": rule, "source": "docs/outage.md:3"}
    link = {"about": "lib/b.sh", "statement": "Pin it.", "source": "https://example.invalid/wiki"}
    command = "knowledge", "import", "jsonl", repo.write("found.jsonl", jsonl(line, link))
    assert [repo.json(*command)["imported"] for _ in range(2)] == [2, 0]
    promoted = repo.json("knowledge", "promote", "--source", "docs/outage.md", "--reason", "true")
    assert [record["statement"] for record in promoted["records"]] == [rule]
    assert [record.source["name"] for record in repo.waiting()] == [link["source"]]


@pytest.mark.parametrize(
    ("content", "files", "about"),
    [
        ("Prices are cents (pay/basket.ts).", ["package.json", "lib/a.sh"], "pay/basket.ts"),
        ("Round as pay/basket.ts does.", ["lib/a.sh"], "lib/a.sh"),
        ("Prices are cents.", ["package.json", "lib/a.test.ts", "lib/a.sh"], "lib/a.sh"),
    ],
)
def test_the_subject_of_a_record_that_lists_files(repo, content, files, about):
    for name in ("pay/basket.ts", *files):
        repo.write(name, "")
    record = {"type": "convention", "content": content, "files": files}
    repo.write(".mulch/expertise/pay.jsonl", jsonl(record))
    repo.cli("knowledge", "import", "mulch", ".mulch")
    assert [each.about for each in repo.waiting()] == [about]
