"""A clone may hold anything. Each case is a real process, with its memory and its time capped."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from hardwon.deriver.model.documents import front_matter
from hardwon.ledger.identity import claim_digest
from payloads import Client
from support import PATIENT_HARDWON, jsonl, observe_arguments

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

OUTSIDE = "text from outside"
LESSON = "a.sh prints the wrong word"
RECALL = ("knowledge", "recall", "--file", "lib/a.sh")


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def capped(repo, *arguments, **options):
    result = repo.process(*arguments, preexec_fn=cap, **options)
    assert "a bug in hardwon" not in result.err
    assert OUTSIDE not in result.out + result.err
    return result


def hook(repo, agent="claude", event="PreToolUse", **fields):
    client = Client(repo, agent)
    payload = client.payload(event, **(fields or client.call("read", "lib/a.sh")))
    return capped(repo, "hook", "claude", event, stdin=payload, program=PATIENT_HARDWON).out


@pytest.fixture
def outside(tmp_path):
    """A folder beside the repository, which must be the same afterwards."""
    folder = tmp_path / "outside"
    folder.mkdir()
    record = {"type": "convention", "content": OUTSIDE, "about": ".", "statement": OUTSIDE}
    (folder / "file.jsonl").write_text(jsonl(record))
    (folder / "config.toml").write_text(f'"{OUTSIDE}" = 1')
    before = {path: path.read_bytes() for path in folder.iterdir()}
    yield folder
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def forge(repo, source, **changes):
    """A copy of a record file with other values, under the name that suits them."""
    values = front_matter.split(source.read_text())[0] | changes
    if "statement" in values:
        digest = claim_digest(values["kind"], values["about"], values["statement"])
        values["id"] = changes.get("id", values["id"][:-16] + digest)
    path = source.with_name(f"{values['id'].rpartition('/')[2]}.md")
    path.write_text(f"---\n{json.dumps(values)}\n---\n")
    return path


def forge_lesson(repo, **changes):
    id_ = forge(repo, repo.candidate, **changes).stem
    forge(repo, repo.verdict, id=id_[-16:], targets=[{"id": id_, "digest": id_[-16:]}])
    return id_


@pytest.fixture
def store(repo):
    repo.lesson(LESSON)
    [repo.candidate], [repo.verdict] = repo.files(), repo.files("verdicts")
    return repo


@pytest.mark.parametrize(
    ("link", "command"),
    [
        (".hardwon", RECALL),
        (".hardwon/candidates", observe_arguments("another")),
        (".hardwon/verdicts", ("knowledge", "reject", "--all", "--reason", "no")),
        (".hardwon/usage", ("knowledge", "curate")),
        (".hardwon/config.toml", RECALL),
    ],
)
def test_a_linked_folder_or_settings_file_is_refused(repo, outside, link, command):
    repo.observe()
    shutil.rmtree(repo.root / link, ignore_errors=True)
    (repo.root / link).symlink_to(outside / "config.toml" if "config" in link else outside)
    assert f"{link} is a symbolic link" in capped(repo, *command, code=1).err


def test_hostile_files_are_named_and_the_lesson_is_still_served(store, outside, tmp_path):
    folder, ran = store.candidate.parent, outside / "ran"
    sound = forge(store, store.candidate, statement=OUTSIDE)
    sound.symlink_to(sound.rename(tmp_path / sound.name))
    (folder / "endless.md").symlink_to("/dev/zero")
    os.mkfifo(folder / "pipe.md")
    (folder / "folder.md").mkdir()
    with open(folder / "huge.md", "wb") as file:
        file.truncate(2**32)
    bomb = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
    fronts = {
        "bomb": (f"a0: &a0 x\n{bomb}", "YAML alias"),
        "deep": ("a: " + "[\n" * 10**6 + "]" * 10**6, "nested too deeply"),
        "deep-block": ("- " * 10**6, "nested too deeply"),
        "wide": ("a: [" + "0," * 10**6 + "]", "more than 200,000 values"),
        "code": (f"a: !!python/object/apply:os.mkdir ['{ran}']", "missing key"),
    }
    for name, (front, _) in fronts.items():
        (folder / f"{name}.md").write_text(f"---\n{front}\n---\n")
    causes = {f"{name}.md": cause for name, (_, cause) in fronts.items()}
    causes |= dict.fromkeys([sound.name, "endless.md", "pipe.md", "folder.md"], "not a regular")
    causes["huge.md"] = "larger than the limit"
    # An unreadable verdict withholds the lesson that it names, so these name another claim.
    another = {"targets": [{"id": store.candidate.stem[:-16] + "0" * 16, "digest": "0" * 16}]}
    for source, changes, cause in (
        (store.candidate, {"id": "../../../outside/id"}, "not a record's"),
        (store.candidate, {"about": "../outside/file.jsonl"}, "outside the repository"),
        (store.candidate, {"about": str(outside)}, "outside the repository"),
        (store.candidate, {"about": "a", "applies_to": ["a\\..\\.."]}, "outside the repository"),
        (store.candidate, {"about": "{a,b}" * 10**5}, "path of over"),
        (store.verdict, another | {"id": "../../../outside/verdict"}, "does not match its name"),
        (
            store.verdict,
            another | {"id": "moved", "set": {"about": "../x"}},
            "outside the repository",
        ),
    ):
        causes[forge(store, source, **changes).name] = cause

    assert LESSON in hook(store)
    recalled, checked = capped(store, *RECALL), capped(store, "knowledge", "check", code=1)
    assert LESSON in recalled.out
    for name, cause in causes.items():
        for report in (recalled.err, checked.out):
            assert any(f"/{name}" in line and cause in line for line in report.splitlines()), report


def test_a_file_under_a_name_that_is_never_read_is_reported_by_check(store):
    for name in (b"\x1b[2J.md", b"\xff.md", b"saved by notepad.md.txt", b".gitkeep"):
        store.write(f".hardwon/candidates/{os.fsdecode(name)}", "")
    report = capped(store, "knowledge", "check").out
    assert report.count("is not read") == 3
    assert "\x1b" not in report


def test_outsized_lessons_neither_stall_nor_crowd_out_the_others(store):
    stars = ["*a" * 400 + "b", "**/" * 300 + "b", "{a,b}" * 190, "{" + "a," * 400 + "}"]
    forge_lesson(store, statement="globs", about="docs", applies_to=stars)
    forge_lesson(store, statement="lib/a.sh " * 10**5, severity="error", confidence=1.0)
    forge_lesson(store, statement="markup", detail="<" * 10**6 + "a." * 10**5)
    # First, since on a busy machine the hook would not wait for these to be indexed.
    assert LESSON in capped(store, *RECALL, "--file", "a" * 200).out
    heard = hook(store)
    assert LESSON in heard
    assert len(heard) < 5000


def test_a_subject_that_is_a_link_is_not_followed(store, outside):
    (store.root / "endless").symlink_to("/dev/zero")
    (store.root / "out").symlink_to(outside)
    os.mkfifo(store.root / "pipe")
    for subject in ("endless", "out/file.jsonl", "pipe"):
        store.observe(f"about {subject}", subject)
    capped(store, "knowledge", "promote", "--all", "--reason", "true")
    newer = [path.read_text() for path in store.files("verdicts") if path != store.verdict]
    assert '"is_file"' in store.verdict.read_text()
    assert newer and '"is_file"' not in "".join(newer)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "not a regular file"),
        ("#" * 10**6, "larger than the limit"),
        ("a" + ".a" * 30_000 + " = 1", "nested too deeply"),
        ("record_bytes = 99999999", "record_bytes must be"),
        ("hook_chars = 99999999", "hook_chars must be"),
        ('enforcing_files = ["a\\u0000"]', "enforcing_files"),
        ('generated = ["' + "{a,b}" * 5000 + '"]', "generated"),
    ],
    ids=["pipe", "huge", "dotted key", "memory", "context", "NUL", "glob"],
)
def test_hostile_settings_are_refused(repo, content, cause):
    path = repo.write(".hardwon/config.toml", content or "")
    if content is None:
        path.unlink()
        os.mkfifo(path)
    assert cause in capped(repo, *RECALL, code=2).err


def test_nothing_that_starts_with_a_dash_reaches_git_as_an_option(store, outside):
    option = f"--output={outside}/written"
    capped(store, *observe_arguments(), "--evidence", f"commit:{option}", code=2)
    for revision in (option, f"HEAD..{option}"):
        capped(store, "knowledge", "recall", f"--diff={revision}", code=2)
    id_ = forge_lesson(store, about=option, statement=option, evidence=[f"commit:{option}"])
    target = {"id": id_, "digest": id_[-16:], "rung": "gated", "command": "true"}
    gate = {"verb": "gate", "commit": option, "set": {"verified_by": "true"}, "targets": [target]}
    forge(store, store.verdict, id="gate", **gate)
    store.write(".hardwon/config.toml", f'enforcing_files = ["{option}"]')
    assert capped(store, "knowledge", "show", id_, "--json").json["rung"] == "gated"


def test_reading_runs_no_stored_command_and_no_program_of_the_clone(store, outside):
    command = f"touch {outside}/ran"
    store.knowledge().amend(store.candidate.stem, verified_by=command)
    store.write("git", f"#!/bin/sh\n{command}\n").chmod(0o755)
    # Windows looks in the current folder first, as this PATH does.
    here_first = {"PATH": f".:{os.environ['PATH']}"}
    assert command in capped(store, "knowledge", "verify", env=here_first).out
    assert LESSON in capped(store, *RECALL, "--diff", env=here_first).out


def test_a_hook_waits_on_no_pipe(store):
    (store.root / ".cursor").mkdir()
    os.mkfifo(pipe := store.root / ".cursor/hooks.json")
    assert LESSON in hook(store, "cursor", "postToolUse")
    call = Client(store, "codex").call("shell", "cat lib/a.sh")
    hook(store, "codex", "PostToolUse", **call, tool_response="", transcript_path=str(pipe))


def test_an_import_follows_no_link_inside_its_source(repo, outside):
    folder = repo.write(".mulch/expertise/a.jsonl", jsonl({"type": "guide", "name": "Ours"})).parent
    (folder / "linked.jsonl").symlink_to(outside / "file.jsonl")
    (folder / "endless.jsonl").symlink_to("/dev/zero")
    (folder.parent / "archive").symlink_to(outside)
    os.mkfifo(folder / "pipe.jsonl")
    with open(folder / "one-line.jsonl", "wb") as file:
        file.truncate(2**29)
    summary = capped(repo, "knowledge", "import", "mulch", ".mulch", "--json").json
    assert (summary["imported"], summary["refused"]) == (1, 5)
    assert OUTSIDE.encode() not in repo.everything_written()


@pytest.mark.parametrize("format", ["mulch", "jsonl", "amplifier"])
def test_a_source_that_is_a_link_is_refused(repo, outside, format):
    (repo.root / "in.jsonl").symlink_to(outside / "file.jsonl")
    assert "symbolic link" in capped(repo, "knowledge", "import", format, "in.jsonl", code=2).err


def test_a_source_cannot_make_its_reader_compute(repo):
    entities = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 9}">' for n in range(30))
    repo.write("r.xml", f'<!DOCTYPE t [<!ENTITY a0 "x">{entities}]><testsuite>&a30;</testsuite>')
    capped(repo, "knowledge", "import", "junit", "r.xml", code=2)
    with closing(sqlite3.connect(repo.root / "a.db")) as db:
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n)"
        db.execute(f"CREATE VIEW lessons AS {endless} SELECT count(*) AS title FROM n")
    assert "no table" in capped(repo, "knowledge", "import", "amplifier", "a.db", code=2).err
