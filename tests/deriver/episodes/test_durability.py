"""Acknowledged means durable: real processes, racing, killed and out of space."""

import errno
import os

import pytest

from fuzz.mutations import sampled
from payloads import Client
from support import jsonl, needs_posix, observe_arguments

WRITER = """
import sys
from hardwon.deriver import Knowledge, Reporter
Reporter.warn = lambda *_: None
knowledge = Knowledge.open(".")
print("ready", flush=True)
sys.stdin.readline()
for number in range(int(sys.argv[2])):
    statement = f"writer {sys.argv[1]} saw {number}"
    captured = knowledge.observe(kind="defect", subject="lib/a.sh", statement=statement)
    print(captured.id, flush=True)
"""
LOCK_HOLDER = """
import sys
from hardwon.deriver.workspace import Workspace
log = Workspace(".").ledger.log(sys.argv[1])
with log.lock, open(log.path, "ab", buffering=0) as file:
    file.write(b'{"format":1,"event":"observation.recorded","stat')
    print("holding", flush=True)
    sys.stdin.readline()
"""


def start_writers(repo, count, each):
    writers = [repo.python(WRITER, number, each) for number in range(count)]
    for writer in writers:
        assert writer.stdout.readline() == "ready\n"
    for writer in writers:
        writer.stdin.close()
    return writers


def acknowledged_by(writers):
    ids = [line.strip() for writer in writers for line in writer.stdout]
    assert [writer.wait() for writer in writers] == [0] * len(writers)
    return ids


@pytest.mark.parametrize("count", sampled([4, 16], 1))
def test_many_writers_lose_nothing_while_readers_run(repo, count):
    episode = repo.knowledge().start()
    writers = start_writers(repo, count, 25)
    while any(writer.poll() is None for writer in writers):
        episode.derive()
        repo.waiting()
    ids = acknowledged_by(writers)
    episode.end()
    assert len(ids) == count * 25
    assert sorted(record.id for record in repo.waiting()) == sorted(ids)
    assert repo.warnings.messages == []


def test_observe_racing_end_loses_nothing(repo):
    episode = repo.knowledge().start()
    writers = start_writers(repo, 3, 40)
    ids = []
    for _ in range(12):
        ids.append(writers[0].stdout.readline().strip())
        episode.end()
        episode = repo.knowledge().start()
    ids += acknowledged_by(writers)
    episode.end()
    assert len(ids) == 120
    assert sorted(record.id for record in repo.waiting()) == sorted(ids)


def test_a_writer_killed_with_the_lock_held_costs_only_its_own_line(repo):
    repo.write(".hardwon/config.toml", "lock_seconds = 0")
    episode = repo.knowledge().start()
    before = repo.observe("before")
    holder = repo.python(LOCK_HOLDER, episode.id)
    assert holder.stdout.readline() == "holding\n"
    assert "NOT recorded: another process" in repo.cli(*observe_arguments(), code=1).err
    holder.kill()
    holder.wait()
    after = repo.cli(*observe_arguments("after"), "--json")
    assert f"{episode.id}.jsonl:3" in after.err
    assert f"{episode.id}.jsonl:3" in repo.cli("session", "end").err
    assert {record.id for record in repo.waiting()} == {before.id, after.json["id"]}


def file_size_limit(size):
    import resource

    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        # Python would cache its bytecode cut short, and every later run would fail on it.
        "env": {"PYTHONDONTWRITEBYTECODE": "1"},
    }


@needs_posix
def test_a_batch_that_does_not_fit_is_not_recorded_at_all(repo):
    episode = repo.knowledge().start()
    kept = repo.observe("kept")
    before = repo.ledger(episode.id).read_bytes()
    batch = jsonl(*({"kind": "drift", "subject": "lib", "statement": f"n{n}"} for n in range(9)))
    command = ("knowledge", "observe", "--stdin")
    failed = repo.process(*command, stdin=batch, code=1, **file_size_limit(len(before) + 400))
    assert "NOT recorded: File too large" in failed.err
    assert repo.ledger(episode.id).read_bytes() == before
    for _ in range(2):
        repo.cli(*command, stdin=batch)
    assert episode.end().written == 10
    assert kept.id in {record.id for record in repo.waiting()}


@needs_posix
def test_an_agents_episode_that_cannot_begin_leaves_nothing_behind(repo):
    payload = Client(repo, "claude").payload("SessionStart")
    repo.process("hook", stdin=payload, **file_size_limit(100))
    assert "File too large" in repo.cli("doctor").out
    assert repo.knowledge().episodes() == []
    assert list(repo.root.glob(".git/hardwon/open/*")) == []


@pytest.mark.parametrize("call", ["write", "fsync"])
def test_a_full_disk_at_the_end_is_finished_by_ending_again(repo, monkeypatch, call):
    repo.knowledge().start()
    captured = repo.observe()

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as disk:
        disk.setattr(os, call, full)
        assert "NOT recorded: No space left" in repo.cli(*observe_arguments("lost"), code=1).err
        assert "No space left" in repo.cli("session", "end", code=1).err
    repo.cli("session", "end")
    assert repo.git("status", "--porcelain", "-uall") == f"?? .hardwon/candidates/{captured.id}.md"


def test_a_note_whose_own_episode_cannot_be_derived_is_taken_back(repo):
    obstacle = repo.write(".hardwon/candidates", "")
    assert "NOT recorded" in repo.cli(*observe_arguments(), code=1).err
    obstacle.unlink()
    assert repo.knowledge().episodes() == []
