"""A ledger cut at every byte keeps each whole line, and takes new ones."""

import json

from hardwon.deriver.workspace import Workspace
from hardwon.ledger.codec import read_events

NOTES = ("first", "caf\u00e9 is second")


def ended_ledger(repo):
    with repo.knowledge().session() as episode:
        for statement in NOTES:
            episode.observe(kind="defect", subject="topic:cuts", statement=statement)
    log = Workspace(repo.root, repo.warnings).ledger.log(episode.id)
    return log, repo.ledger(episode.id)


def test_a_cut_at_any_byte_costs_only_the_line_that_it_falls_in(repo):
    log, path = ended_ledger(repo)
    whole = path.read_bytes()
    lines = whole.splitlines()
    ends = [at for at, byte in enumerate(whole) if byte == ord("\n")]
    assert len(whole) > 900
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        kept = [json.loads(line) for line, end in zip(lines, ends, strict=True) if end <= size]
        torn = size and size not in ends and size - 1 not in ends
        repo.warnings.messages.clear()

        assert [event.name for event in read_events(log)] == [line["event"] for line in kept]
        places = [message.partition(": ")[0] for message in repo.warnings.messages]
        assert places == ([f"{log.path}:{len(kept) + 1}"] if torn else [])
        assert log.is_open() == (len(kept) < len(lines))

        log.append([{"event": "later"}])
        *before, added = (line for _, line in log.numbered_lines())
        assert (before, added["event"]) == (kept, "later")


def test_commands_carry_on_from_a_cut_in_each_line(repo):
    log, path = ended_ledger(repo)
    whole = path.read_bytes()
    ends = [at for at, byte in enumerate(whole) if byte == ord("\n")]
    for size in (0, *(end + step for end in ends for step in (-20, 0, 1))):
        path.write_bytes(whole[:size])
        for file in repo.files():
            file.unlink()
        repo.cli("session", "list")
        repo.cli("knowledge", "derive", "--restore", "--episode", log.episode)
        repo.knowledge().episode(log.episode).observe(kind="drift", subject="lib", statement="new")
        repo.cli("session", "end", log.episode)
        kept = [note for note, end in zip(NOTES, ends[1:], strict=False) if end <= size]
        assert sorted(record.statement for record in repo.waiting()) == sorted([*kept, "new"])
