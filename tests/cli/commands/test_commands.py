"""What every command promises: help, errors, streams and the grouper's text."""

import json
import os

import pytest

from hardwon.cli.app import COMMANDS
from hardwon.ledger import VERSION
from support import REAL, Repo, jsonl, needs_posix, needs_real, observe_arguments

EVERY_COMMAND = [
    [name] if group == "hardwon" else [group, name]
    for group, table in COMMANDS.items()
    for name in table
]


def many_subjects(repo, count):
    lines = ({"kind": "drift", "subject": f"topic:{n:03}", "statement": "x"} for n in range(count))
    repo.cli("knowledge", "observe", "--stdin", stdin=jsonl(*lines))


@pytest.mark.parametrize("command", EVERY_COMMAND, ids=" ".join)
def test_every_command_has_json_and_an_example(repo, command):
    text = repo.cli(*command, "--help").out
    assert "--json" in text
    assert f"hardwon {' '.join(command)}" in text.partition("Examples:")[2]


def test_version_and_another_folder(repo, tmp_path):
    assert repo.cli("--version").out == f"hardwon {VERSION}\n"
    outside = Repo(tmp_path)
    assert "git init" in outside.cli("knowledge", "candidates", code=1).err
    captured = outside.json("-C", "repo", "-C", "lib", *observe_arguments(subject="a.sh"))
    assert captured["about"] == "lib/a.sh"


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["observe"], "hardwon knowledge observe"),
        (["knowledge", "candidats"], "hardwon knowledge candidates"),
        (["session", "start", "--nwe"], "hardwon session start --help"),
        (["knowledge", "candidates", "--route", "x"], "platform"),
    ],
)
def test_a_usage_error_has_a_hint_as_text_and_as_json(repo, arguments, hint):
    assert hint in repo.cli(*arguments, code=2).err.partition("\nhint: ")[2]
    result = repo.cli(*arguments, "--json", code=2)
    error = json.loads(result.err)["error"]
    assert (result.out, error["code"]) == ("", 2)
    assert hint in error["hint"]


def test_completion_offers_commands(repo):
    asked = {"_HARDWON_COMPLETE": "complete_bash", "COMP_CWORD": "2"}
    result = repo.process(env=asked | {"COMP_WORDS": "hardwon knowledge ob"})
    assert result.out.split() == ["observe"]


def test_groups_as_text(repo):
    many_subjects(repo, 22)
    digest = [repo.observe(), repo.observe()][0].digest
    lines = repo.cli("knowledge", "candidates").out.splitlines()
    assert lines[:3] == [
        "about lib/a.sh  route project  awaiting 2  rejected 0  episodes 2",
        f"  {digest[:8]}  defect  a.sh prints the wrong word  (x2)",
        "about topic:000  route project  awaiting 1  rejected 0  episodes 1",
    ]
    assert lines[-1] == "+3 more (--limit 0 shows all)"
    assert len(repo.json("knowledge", "candidates")["groups"]) == 23
    assert len(repo.json("knowledge", "candidates", "--limit", 2)["groups"]) == 2
    assert repo.cli("knowledge", "candidates", "--count").out == "24\n"


@pytest.mark.parametrize(
    ("option", "subjects"),
    [
        (["--about", "lib/"], ["lib/a.sh"]),
        (["--about", "."], ["docs/guide.md", "lib/a.sh", "library"]),
        (["--about", "command:make"], ["command:make"]),
        (["--route", "Documentation"], ["docs/guide.md"]),
        (["--kind", "friction"], ["command:make"]),
    ],
)
def test_filters_pick_groups_and_change_nothing(repo, option, subjects):
    for subject in ("lib/a.sh", "library", "docs/guide.md"):
        repo.observe(subject=subject)
    repo.observe(subject="command:make", kind="friction")
    state = [*repo.files(), *repo.root.glob(".git/hardwon/ledger/*/*")]
    before = [path.read_bytes() for path in state], repo.git("status", "--porcelain", "-uall")
    groups = repo.json("knowledge", "candidates", *option)["groups"]
    assert [group["about"] for group in groups] == subjects
    assert ([p.read_bytes() for p in state], repo.git("status", "--porcelain", "-uall")) == before


def test_stored_text_stays_text(repo):
    repo.observe("\x1b]0;x\x07[bold]loud[/bold] \x9b2J\u202e\u2028about fake")
    for command in (("knowledge", "candidates"), ("session", "show")):
        text = repo.cli(*command).out
        assert "[bold]loud[/bold]" in text
        assert not set(text) & set("\x1b\x07\x9b\u202e\u2028")


@needs_posix
@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals_that_want_it(repo, env, coloured):
    repo.observe()
    screen, terminal = os.openpty()
    repo.spawn("knowledge", "candidates", stdout=terminal, env=os.environ | env).communicate()
    assert (b"\x1b[" in os.read(screen, 4096)) is coloured


def test_long_work_shows_progress_only_on_a_terminal(repo, monkeypatch, capsys):
    from hardwon.cli import console

    monkeypatch.setattr(console, "_QUIET_SECONDS", -1)
    monkeypatch.setenv("TERM", "xterm")
    assert list(console.console.track(range(5), "Sorting")) == [0, 1, 2, 3, 4]
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert list(console.console.track(range(5), "Sorting")) == [0, 1, 2, 3, 4]
    assert "Sorting" in capsys.readouterr().err


@needs_posix
def test_a_closed_pipe_ends_quietly(repo):
    many_subjects(repo, 3)
    process = repo.spawn("knowledge", "candidates", "--json")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_the_demo_shows_one_group_and_ends_with_one_lesson(tmp_path):
    text = Repo(tmp_path).process("demo").out
    assert "$ git merge" in text
    assert text.count("\nabout ") == 1
    assert "about lib/a.sh  route project  awaiting 2  rejected 0  episodes 2" in text
    assert "lesson  lib/a.sh  a.sh prints the wrong word  (x2)" in text
    assert "python  ->  python3  2 episodes, machine" in text


@needs_real
def test_real_episodes_give_the_known_groups(repo):
    for path in sorted((REAL / "episodes").iterdir()):
        repo.cli("session", "start")
        repo.cli("knowledge", "observe", "--stdin", stdin=path.read_bytes())
        repo.cli("session", "end")
    groups = repo.json("knowledge", "candidates")["groups"]
    assert (len(repo.files()), len(groups)) == (95, 26)
    assert (groups[0]["about"], len(groups[0]["episodes"])) == ("topic:agents", 11)
