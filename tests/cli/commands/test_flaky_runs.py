"""`session run` notices a command that both fails and passes on the same content."""

import os
import signal
import sys

import pytest

from support import TOKEN, needs_posix

pytestmark = needs_posix

SCRIPT = 'eval "$ALSO"; exit "$STATUS"'


@pytest.fixture(autouse=True)
def signal_handlers_restored():
    names = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
    before = {name: signal.getsignal(getattr(signal, name)) for name in names}
    yield
    for name, handler in before.items():
        signal.signal(getattr(signal, name), handler)


def run(repo, status, *options, also="", argument="x", **more):
    """The same command each time: only its environment says what it does."""
    command = ("session", "run", *options, "--", "/bin/sh", "-c", SCRIPT, argument)
    more.setdefault("code", status)
    return repo.cli(*command, env={"STATUS": str(status), "ALSO": also}, **more)


@pytest.mark.parametrize("statuses", [(1, 0), (0, 2), (1, 1, 0, 1, 0, 3)])
def test_both_colours_give_one_defect_named_by_the_program(repo, statuses):
    repo.write("new.txt", "untracked")
    for status in statuses:
        run(repo, status, argument="MARKER")
    [found] = repo.waiting()
    assert (found.kind, found.about, found.origin) == ("defect", "command:sh", "script")
    assert found.statement.startswith("`sh` may be flaky")
    assert b"MARKER" not in repo.everything_written()
    assert b"ALSO" not in repo.everything_written()


def test_flipping_on_other_content_repeats_the_claim_under_its_first_label(repo):
    for label in ("unit tests", "other"):
        repo.write("lib/a.sh", label)
        run(repo, 1, "--label", label)
        run(repo, 0, "--label", label)
    first, second = repo.waiting()
    assert (first.about, first.digest) == ("command:unit tests", second.digest)


@pytest.mark.parametrize(
    "edit",
    [
        "echo 2 > lib/a.sh",
        "echo 2 > lib/b.sh",
        "echo 2 > new/file",
        "echo 2 > nested/file",
        "touch other",
        "chmod +x lib/a.sh",
        "rm docs/guide.md",
        "ln -sf lib/b.sh link",
        "git commit -q --allow-empty -m more",
    ],
)
@pytest.mark.parametrize("by", ["a person", "the red run", "the green run"])
def test_an_edit_between_red_and_green_is_ordinary_work(repo, edit, by):
    for path in ("lib/a.sh", "new/file", "nested/file"):
        repo.write(path, "1\n")
    repo.git("init", "-q", "nested")
    os.symlink("lib/a.sh", repo.root / "link")
    run(repo, 1, also=edit * (by == "the red run"))
    if by == "a person":
        repo.process("-c", edit, program=["sh"])
    run(repo, 0, also=edit * (by == "the green run"))
    assert repo.waiting() == []


def test_staging_and_recording_are_no_edits(repo):
    repo.write("new.txt", "1")
    run(repo, 1)
    repo.observe()
    repo.git("add", "-A")
    run(repo, 0)
    assert "command:sh" in [record.about for record in repo.waiting()]


@pytest.mark.parametrize(
    ("also", "code"),
    [
        ("kill -9 $$", 137),
        ("exit 143", 143),
        ("exec no-such-program", 127),
        ("trap 'exit 1' TERM; kill $PPID; while :; do sleep 0.01; done", 1),
    ],
)
def test_a_run_that_was_killed_or_not_found_is_not_red(repo, also, code):
    run(repo, 0)
    env = {"ALSO": also}
    repo.process("session", "run", "--", "/bin/sh", "-c", SCRIPT, "x", env=env, code=code)
    assert repo.waiting() == []


def test_another_folder_or_argument_is_another_command(repo, tmp_path):
    run(repo, 1)
    run(repo, 0, cwd="lib")
    run(repo, 0, argument="y")
    run(other := repo.worktree(tmp_path / "other"), 0)
    assert repo.waiting() == other.waiting() == []


def test_parallel_runs_give_one_candidate(repo):
    command = ("session", "run", "--", "/bin/sh", "-c", SCRIPT)
    runs = [repo.spawn(*command, env=os.environ | {"STATUS": str(n % 2)}) for n in range(4)]
    for each in runs:
        each.communicate()
    assert [each.returncode for each in runs] == [0, 1, 0, 1]
    assert len(repo.waiting()) == 1


def test_the_setting_turns_it_off(repo):
    repo.write(".hardwon/config.toml", "learn_from_commands = false\n")
    run(repo, 1)
    run(repo, 0)
    assert repo.waiting() == []
    assert b"command.ran" not in repo.everything_written()


def test_a_spoilt_history_is_started_afresh(repo):
    run(repo, 1)
    next(repo.root.glob(".git/hardwon/runs/*.json")).write_text('{"colours": 3}')
    run(repo, 0)
    assert repo.waiting() == []
    run(repo, 1)
    assert len(repo.waiting()) == 1


def test_a_program_named_like_a_secret_is_not_stored(repo, tmp_path):
    (program := tmp_path / TOKEN).symlink_to(sys.executable)
    command = ("session", "run", "--", program, "-c", "import os; exit(int(os.environ['S']))")
    repo.cli(*command, env={"S": "1"}, code=1)
    assert "not compared" in repo.cli(*command, env={"S": "0"}).err
    assert TOKEN.encode() not in repo.everything_written()


def test_flaky_commands_are_not_duplicates_of_each_other(repo):
    for label in ("lint", "smoke", "docs"):
        for status in (1, 0):
            run(repo, status, "--label", label, argument=label)
    for record in repo.waiting():
        assert repo.cli("knowledge", "promote", record.id, "--reason", "seen in CI").err == ""
    assert "merge" not in repo.cli("knowledge", "curate").out
