"""`session run`, as a real process around real processes."""

import os
import shlex
import signal
import subprocess

import pytest

from support import HARDWON, needs_posix, observe_arguments

pytestmark = needs_posix

OBSERVE = shlex.join([*HARDWON, *observe_arguments()]) + " >/dev/null"


def test_streams_and_status_are_passed_on(repo):
    script = f"{OBSERVE}; cat; echo $HARDWON_EPISODE >&2; exit 7"
    result = repo.process("session", "run", "--", "sh", "-c", script, stdin="hello", code=7)
    [record] = repo.waiting()
    assert result.out == "hello"
    assert result.err.splitlines()[0] == record.episode
    assert record.origin == "script"


def test_json_is_alone_on_stdout_and_the_commands_flags_are_its_own(repo):
    result = repo.process("session", "run", "--json", "--", "echo", "noise")
    assert (result.json["exit_status"], result.err) == (0, "noise\n")
    assert repo.process("session", "run", "echo", "--json").out == "--json\n"


def test_a_missing_command_is_127_and_leaves_no_open_episode(repo):
    assert "cannot run" in repo.process("session", "run", "--", "./nothing", code=127).err
    assert [episode.status for episode in repo.knowledge().episodes()] == ["ended"]


def running(repo):
    script = f"{OBSERVE}; echo $$; exec cat"
    process = repo.spawn(
        *("session", "run", "--", "sh", "-c", script),
        stdin=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)
        ],
    )
    return process, int(process.stdout.readline())


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_reaches_the_command_and_the_episode_is_derived(repo, name):
    process, _ = running(repo)
    process.send_signal(getattr(signal, name))
    assert process.wait(60) == 128 + getattr(signal, name)
    assert len(repo.waiting()) == 1


def test_a_killed_run_is_recovered_and_a_living_one_is_not(repo):
    process, child = running(repo)
    repo.knowledge().start()
    assert repo.files() == []
    process.kill()
    process.wait()
    assert "ended abandoned episode" in repo.cli("session", "start").err
    assert len(repo.waiting()) == 1
    os.kill(child, signal.SIGKILL)
