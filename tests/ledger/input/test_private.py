"""What is marked private is written nowhere, whichever way it comes in."""

import json
from xml.sax.saxutils import escape, quoteattr

import pytest

from claude_home import MemoryFolder
from hardwon.ledger.input.private import without_private
from payloads import END, START, Client
from support import TOKEN, jsonl, observe_arguments

HIDDEN = ["<private>xylophone</private>", "<PRIVATE>xylophone"]
LONG = "Pin the port. <private>Ask.\n\nThe xylophone team.\n\nSays xylophone.</private> Then retry."


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("a <private>x</private> b <private>y</private> c", "a b c"),
        ("a<private>x\ny</private>b", "ab"),
        ("a <private>x <private>y</private> z</private> b", "a b"),
        ("a <private>x <private>y</private> z", "a "),
        ('a <Private why="nda">x</PRIVATE > b', "a b"),
        ("a `<private>`x`</private>` b", "a `` b"),
        ("logs show `<private>` for it <private>x", "logs show `<private>` for it "),
        ("`<private>` or a <privateKey>", "`<private>` or a <privateKey>"),
        ("a </private> b <private>x", "a </private> b "),
        ("ssh -i <private key> fails on 0644", "ssh -i <private key> fails on 0644"),
        ("<private ip> or `<private>` a <private>x</private>b", "<private ip> or `<private>` a b"),
        ("a <private note>x</private> b <private why=nda>y", "a b "),
    ],
)
def test_what_is_removed(typed, kept):
    assert without_private(typed) == kept


@pytest.mark.parametrize("hidden", HIDDEN)
def test_no_typed_field_keeps_it(repo, hidden):
    def run(*words, **options):
        return repo.cli("knowledge", *words, **options)

    repo.cli("session", "start", "--label", f"work {hidden}")
    fields = [f"--detail=slow {hidden}", f"--key=slow {hidden}", f"--applies-to=lib {hidden}"]
    fields += [f"--evidence=user:yes {hidden}", f"--evidence={hidden}"]
    said = repo.cli(*observe_arguments(f"a.sh hangs {hidden}", f"topic:ci {hidden}"), *fields)
    assert "private text was left out of the statement" in said.err
    note = {"kind": "drift", "subject": "lib", "statement": f"old {hidden}", "detail": hidden}
    run("observe", "--stdin", stdin=jsonl(note))
    run("decide", "--subject=lib", f"--because=small {hidden}", f"use sh {hidden}")
    run("answer", "--subject=lib", f"--question=which? {hidden}", f"dash {hidden}")
    repo.cli("session", "end")
    [ref] = [record.id for record in repo.waiting() if record.statement == "a.sh hangs"]
    reason = f"--reason=true {hidden}"
    run("promote", ref, reason)
    run("amend", ref, *(f"--{name}=new {hidden}" for name in ("statement", "detail", "summary")))
    run("evidence", ref, f"doc:manual {hidden}", reason)
    run("feedback", ref, "wrong", reason)
    run("retire", ref, reason)
    run("reject", "--all", reason)
    assert repo.knowledge().show(ref)[0].statement == "new"
    assert b"xylophone" not in repo.everything_written()


def test_the_bar_judges_what_is_left(repo):
    typed = observe_arguments(f"a.sh needs a login <private>{TOKEN} ann@example.com</private>")
    repo.cli("knowledge", "screen", *typed[2:])
    repo.cli(*typed)
    assert [record.statement for record in repo.waiting()] == ["a.sh needs a login"]
    assert "all of the statement is private" in repo.cli(*observe_arguments(HIDDEN[0]), code=2).err
    leaky = observe_arguments(f"{TOKEN} <private>ann@example.com</private>")[2:]
    classes = repo.json("knowledge", "screen", *leaky, code=3)["classes"]
    assert [each["class"] for each in classes if each["result"] == "refused"] == ["credential"]


def test_a_command_is_refused_and_never_shortened(repo):
    ref, command = repo.lesson().id, f"test -d lib/{HIDDEN[0]}"
    for words in (("amend", ref, "--verified-by"), ("gate", ref, "--break")):
        assert "private part" in repo.cli("knowledge", *words, command, code=2).err
    repo.cli(*observe_arguments(), "--verified-by", command, code=2)
    assert b"xylophone" not in repo.everything_written()


@pytest.mark.parametrize("text", [LONG, LONG.partition("</")[0]])
@pytest.mark.parametrize(
    "format", ["markdown", "mulch", "amplifier", "github-reviews", "junit", "jsonl"]
)
def test_no_import_keeps_it(repo, format, text):
    failure = f"<failure message={quoteattr(text)}>{escape(text)}</failure>"
    name, content = {
        "markdown": ("LEARNINGS.md", "- " + text.replace("\n\n", "\n- ")),
        "mulch": (".mulch/expertise/a.jsonl", jsonl({"type": "convention", "content": text})),
        "amplifier": ("a.json", json.dumps({"lessons": [{"title": text, "description": text}]})),
        "github-reviews": ("a.json", json.dumps([{"id": 1, "path": "lib/a.sh", "body": text}])),
        "junit": ("a.xml", f'<testsuite><testcase name="t">{failure}</testcase></testsuite>'),
        "jsonl": ("a.jsonl", jsonl({"kind": "defect", "about": "lib", "statement": text})),
    }[format]
    repo.write(name, content)
    repo.cli("knowledge", "import", format, name.partition("/")[0])
    assert b"Pin the port" in repo.everything_written()
    assert b"xylophone" not in repo.everything_written()


def test_a_memory_is_curated_without_it(repo):
    folder = MemoryFolder(repo.root)
    folder.add("port", f"Pin the port {HIDDEN[0]}")
    repo.cli("knowledge", "curate", "--nominate", "port", "--apply", "elevate")
    written = repo.everything_written() + (repo.root / "AGENTS.md").read_bytes()
    assert b"Pin the port" in written
    assert b"xylophone" not in written


def test_a_hook_keeps_none_of_a_prompt_or_a_command(repo):
    repo.lesson()
    agent = Client(repo, "claude")
    agent.send(START)
    agent.send("UserPromptSubmit", prompt=f"why does a.sh print the wrong word {HIDDEN[0]}")
    agent.runs(f"npm run unit '{HIDDEN[0]}'", 'npm error Missing script: "unit"', failed=True)
    agent.runs(f"npm run test:unit '{HIDDEN[0]}'")
    agent.runs("# <private>\nxylophone\n# </private>", "xylophone: command not found", failed=True)
    agent.runs("npm run unit", 'npm error Missing script: "unit"', failed=True)
    agent.send(END)
    assert b"npm run unit" in repo.everything_written()
    assert b"xylophone" not in repo.everything_written()
