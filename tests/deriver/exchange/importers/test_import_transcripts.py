"""`knowledge import transcripts`, over made-up transcripts in a throwaway home."""

import json
import tracemalloc
from pathlib import Path

import pytest

from claude_home import Transcript
from hardwon.deriver.exchange.importers.past_commands import has_transcripts
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.settings import SETTINGS_FILE
from payloads import Client
from support import Repo, jsonl

MARKER = "zq9planted"
MISSING = 'npm error Missing script: "unit"'
UNIT = {"trigger": "npm run unit", "fix": "npm run test:unit", "episodes": 2, "scope": "repository"}


def claude(folder, session, day="2026-12-01", **more):
    transcript = Transcript(folder, session, day, **more)
    transcript.shell(f"npm run unit -- {MARKER}", content=f"{MISSING}\n{MARKER}", is_error=True)
    return transcript.shell(f"npm run test:unit -- {MARKER}", content=MARKER)


def codex(folder, session, forms=("item", "output"), **of_item):
    payloads = []
    for call, (line, output, code) in enumerate(
        [("npm run unit", MISSING, 1), ("ls", "", 0), ("ls", "", 0), ("npm run test:unit", "", 0)]
    ):
        named, arguments = {"call_id": f"c{call}"}, json.dumps({"cmd": f"{line} -- {MARKER}"})
        payloads.append(
            {"type": "function_call", "name": "exec_command", "arguments": arguments} | named
        )
        item = {"type": "CommandExecution", "id": f"c{call}", "exit_code": code} | of_item
        item |= {"command": ["bash", "-lc", f"{line} -- {MARKER}"], "aggregated_output": output}
        text = f"Process exited with code {code}\nOutput:\n{output}"
        ends = {
            "item": {"type": "item_completed", "item": item},
            "output": {"type": "function_call_output", "output": text} | named,
        }
        payloads += [ends[form] for form in forms]
    path = Path.home() / f".codex/sessions/2026/12/02/rollout-x-{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    meta = {"type": "session_meta", "payload": {"id": session, "cwd": str(folder)}}
    path.write_text(
        jsonl(meta, *({"timestamp": "2026-12-02T10:00:00Z", "payload": p} for p in payloads))
    )
    return path


def run(repo, *arguments):
    return repo.json("knowledge", "import", "transcripts", *arguments)


def traps(repo):
    return repo.json("knowledge", "traps")["traps"]


@pytest.mark.parametrize("forms", [["item"], ["output"], ["item", "output"]])
def test_two_sessions_make_a_trap_and_one_candidate_with_no_argument_or_output(repo, forms):
    claude(repo.root, "s1")
    codex(repo.root, "s2", forms)
    planned = run(repo, "--dry-run")
    assert (traps(repo), repo.files()) == ([], [])
    done = run(repo)
    assert planned == done | {"episode": None, "dry_run": True}
    assert [done[key] for key in ("sessions", "commands", "imported", "candidates")] == [2, 6, 1, 1]
    assert traps(repo) == [UNIT]
    assert [record.about for record in repo.waiting()] == ["command:npm run unit"]
    written = repo.everything_written()
    assert MARKER.encode() not in written
    assert run(repo) == done | {"imported": 0, "known": 1, "candidates": 0, "episode": None}
    assert repo.everything_written() == written


def test_only_this_repository_and_its_worktrees_count(repo, tmp_path):
    for number, other in enumerate([f"{repo.root}-other", repo.root / "nested"]):
        claude(Repo.create(other, commit=False).root, f"claude{number}")
        codex(other, f"codex{number}")
    assert not has_transcripts(Repository.find(repo.root))
    assert run(repo)["sessions"] == run(repo, Path.home())["sessions"] == 0
    claude(repo.worktree(tmp_path / "tree").root, "s1")
    assert has_transcripts(Repository.find(repo.root))
    codex(repo.root / "lib", "in a folder that may have other scripts")
    run(repo, Path.home())
    assert traps(repo) == [UNIT | {"episodes": 1, "scope": "repository"}]
    codex(repo.root, "s2")
    run(repo, Path.home())
    assert traps(repo) == [UNIT]


def test_a_session_counts_once_with_its_hooks_subagent_and_fork(repo):
    Client(repo, "claude", "s1").runs("npm run unit", MISSING, failed=True)
    claude(repo.root, "s1", agent="a")
    parent, call = Transcript(repo.root, "s1"), "toolu_01AbCdEfGhIjKlMnOp"
    asked = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": "npm run unit"}}
    parent.line("assistant", [asked]).answer(call, MISSING, is_error=True).fork("s2")
    run(repo)
    assert traps(repo) == [UNIT | {"episodes": 1}]


@pytest.mark.parametrize("by", ["hand", "working"])
def test_only_a_later_transcript_brings_a_forgotten_trap_back(repo, by):
    claude(repo.root, "s1")
    run(repo)
    if by == "hand":
        repo.cli("knowledge", "traps", "--forget", "npm run unit")
    else:
        Client(repo, "gemini", "now").runs("npm run unit", "ok")
    claude(repo.root, "s2")
    assert (run(repo)["imported"], traps(repo)) == (0, [])
    claude(repo.root, "s3", "2026-12-26")
    run(repo)
    assert traps(repo) == [UNIT | {"episodes": 1}]


@pytest.mark.parametrize(("worked", "left"), [("2026-11-30", 1), ("2026-12-02", 0)])
def test_the_later_of_a_mistake_and_a_success_wins(repo, worked, left):
    claude(repo.root, "s1")
    run(repo)
    Transcript(repo.root, "s2", worked).shell("npm run unit")
    run(repo)
    assert len(traps(repo)) == left


def test_a_command_that_never_ran_or_ended_clears_nothing(repo):
    transcript = claude(repo.root, "s1")
    transcript.shell("npm run unit", content="<tool_use_error>bad</tool_use_error>")
    transcript.answer(transcript.ask("Bash", command="npm run unit", run_in_background=True))
    run(repo)
    assert len(traps(repo)) == 1


def test_damage_is_passed_over_and_named(repo):
    odd = jsonl([], {"message": {"content": [1, {"type": "tool_use", "name": "Bash", "input": 2}]}})
    Transcript(repo.root).raw(b'{"cut\n\xff\xfe\xfd\n' + odd.encode())
    claude(repo.root, "s1", day="The other day").raw(b'{"still being')
    result = repo.cli("knowledge", "import", "transcripts")
    assert "3 damaged lines" in result.err
    assert "1 trap imported" in result.out


def test_lines_that_end_in_a_bare_cr_are_not_passed_over_in_silence(repo):
    repo.write("t.jsonl", "{}\r{}\r")
    assert "1 damaged line" in repo.cli("knowledge", "import", "transcripts", "t.jsonl", code=2).err


def test_what_stops_an_import_is_said(repo):
    assert "does not exist" in repo.cli("knowledge", "import", "transcripts", "no", code=2).err
    assert "a .mulch folder" in repo.cli("knowledge", "import", "mulch", code=2).err
    repo.write(SETTINGS_FILE, "learn_from_commands = false\n")
    assert "learn_from_commands" in repo.cli("knowledge", "import", "transcripts", code=1).err


def test_a_command_with_a_private_part_teaches_nothing(repo):
    call, command = "toolu_01AbCdEfGhIjKlMnOp", "# <private>\nnpm run unit\n# </private>"
    asked = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
    Transcript(repo.root, "s1").line("assistant", [asked]).answer(call, MISSING, is_error=True)
    assert (run(repo)["commands"], traps(repo)) == (1, [])


@pytest.mark.parametrize("forms", [["item"], ["item", "output"], ["output", "item"]])
def test_a_codex_command_ran_in_the_folder_that_its_item_names(repo, tmp_path, forms):
    codex(repo.root, "s1", forms, cwd=Repo.create(tmp_path / "other", commit=False).root.as_uri())
    codex(repo.root, "s2", forms, cwd=f"file://elsewhere{repo.root}")
    assert run(repo)["commands"] == 0
    codex(repo.root, "s3", forms, cwd=(repo.root / "a b").as_uri())
    assert run(repo)["commands"] == 4


def test_an_archived_codex_session_counts_once_with_its_fork(repo):
    parent = codex(repo.root, "s1")
    meta = {"type": "session_meta", "payload": {"id": "s2", "cwd": str(repo.root)}}
    later = parent.read_text().replace("T10:", "T11:")
    archive = Path.home() / ".codex/archived_sessions"
    archive.mkdir()
    parent.rename(archive / parent.name)
    assert run(repo)["sessions"] == 1
    parent.write_text(jsonl(meta) + later)
    assert (run(repo)["commands"], traps(repo)) == (4, [UNIT | {"episodes": 1}])


def test_a_compressed_transcript_is_named_until_it_is_unpacked(repo):
    path = codex(repo.root, "s1")
    packed = path.rename(f"{path}.zst")
    assert "1 compressed transcript" in repo.cli("knowledge", "import", "transcripts").err
    assert "zstd -d" in repo.cli("knowledge", "import", "transcripts", packed, code=2).err
    codex(repo.root, "s1")
    assert not repo.cli("knowledge", "import", "transcripts").err


def test_powershell_teaches_and_a_monitor_that_only_started_clears_nothing(repo):
    transcript = Transcript(repo.root)
    transcript.answer(transcript.ask("PowerShell", command="npm run unit"), MISSING, is_error=True)
    transcript.answer(transcript.ask("Monitor", command="npm run unit"), "Monitor started")
    run(repo)
    assert [trap["trigger"] for trap in traps(repo)] == ["npm run unit"]


def test_the_commands_are_not_held_in_memory(repo):
    transcript = claude(repo.root, "s1")
    run(repo)  # loads the modules
    for _ in range(100):
        transcript.shell(f"echo '{'x' * 100_000}'")
    tracemalloc.start()
    try:
        assert run(repo)["commands"] == 102
        assert tracemalloc.get_traced_memory()[1] < 7_000_000
    finally:
        tracemalloc.stop()
