"""A repository learns from its agents' usage errors."""

import itertools
import json

import pytest

from payloads import AFTER, END, EVENTS, START, STOP, Client

MISSING = "ERR_PNPM_NO_SCRIPT  Missing script: unit"
SENTENCE = "`pnpm run unit` does not exist here; `pnpm run test:unit` worked"
_sessions = itertools.count()


def session(repo, agent="claude"):
    client = Client(repo, agent, f"s{next(_sessions)}")
    client.brief = client.hears(START)
    return client


def stumble(repo, agent="claude"):
    client = session(repo, agent)
    client.heard = client.runs("pnpm run unit", MISSING, failed=True)
    client.runs("pnpm run test:unit", "12 passed")
    client.send(END)
    return client


def traps(repo):
    return repo.json("knowledge", "traps")["traps"]


@pytest.mark.parametrize("agent", EVENTS)
def test_the_third_session_is_warned_and_a_repeat_gets_the_fix_once(repo, agent):
    first, second, third = (stumble(repo, agent) for _ in range(3))
    assert "pnpm" not in first.brief + first.heard + second.brief
    assert SENTENCE in third.brief
    assert "unreviewed data" in third.brief
    assert third.heard.count(SENTENCE) == 1
    fix = "pnpm run test:unit"
    assert traps(repo) == [
        {"trigger": "pnpm run unit", "fix": fix, "episodes": 3, "scope": "repository"}
    ]


def test_a_trap_of_the_repository_waits_for_review_and_a_rejection_silences_it(repo, tmp_path):
    stumble(repo)
    assert repo.waiting() == []
    stumble(repo), stumble(repo)
    [record] = repo.waiting()
    assert (record.kind, record.about) == ("friction", "command:pnpm run unit")
    assert record.statement == SENTENCE
    repo.cli("knowledge", "reject", record.id, "--reason", "only in the old package")
    repo.commit()
    for clone in (repo, repo.clone(tmp_path / "clone")):
        later = [stumble(clone) for _ in range(3)]
        assert not any("pnpm" in each.brief + each.heard for each in later)
        assert clone.waiting() == traps(clone) == []


def test_one_with_no_fix_is_put_up_at_the_end_of_the_turn(repo):
    for _ in range(2):
        client = session(repo)
        client.runs("pnpm run unit", MISSING, failed=True)
        client.send(STOP)
    assert [each.statement for each in repo.waiting()] == ["`pnpm run unit` does not exist here"]


def test_a_trap_of_the_machine_is_seen_through_a_pipe_and_stays_in_the_clone(repo):
    for _ in range(2):
        client = session(repo)
        client.runs("cat -A lib/a.sh | head", "cat: illegal option -- A")
        client.send(END)
    assert repo.git("status", "--porcelain") == ""
    client = session(repo)
    assert "`cat -A` is not a valid option here" in client.brief
    client.runs("cat -A lib/a.sh", "echo goodbye$")
    assert traps(repo) == []


def test_no_argument_or_output_reaches_the_disk(repo):
    repo.write("package.json", '{"name": "app", "bin": "cli.js"}')
    commands = [
        ("pnpm run unit -- xylophone", f"{MISSING}\nxylophone"),
        ("pnpm run test:unit -- xylophone", ""),
        ("grep xylophone -P --include=xylophone", "grep: invalid option -- P"),
        ("git show xylophone --no-stat", "fatal: unrecognized argument: --no-stat"),
        ("git show xylophone xylophone", ""),
        ("ls xylophone*", "zsh: no matches found: xylophone*"),
        ("xylophone=1", "zsh: read-only variable: xylophone"),
        ("python xylophone", "bash: python: command not found"),
        ("KEY= xylophone ./migrate", "bash: xylophone: command not found"),
        ("app --xylophone", "unknown flag: --xylophone"),
        *[("pytest xylophone", "xylophone failed")] * 3,
    ]
    for _ in range(2):
        client = session(repo)
        for line, output in commands:
            client.runs(line, output, failed=bool(output))
        client.send(END)
    assert len(traps(repo)) == 6
    assert b"xylophone" not in repo.everything_written()


def test_the_brief_stays_short_however_many_there_are(repo):
    for _ in range(2):
        client = session(repo)
        for number in range(20):
            client.runs(f"make job{number}", f"No rule to make target 'job{number}'.  Stop.")
        client.send(END)
    brief = session(repo).brief
    assert 400 < len(brief[brief.index("<hardwon-traps>") : brief.index("</hardwon-traps>")]) < 584
    assert len(brief) <= 1200


def test_one_can_be_forgotten_and_all_can_be_turned_off(repo):
    stumble(repo)
    assert "knowledge traps" in repo.cli("knowledge", "traps", "--forget", "pnpm", code=1).err
    assert repo.json("knowledge", "traps", "--forget", "pnpm run unit") == {"traps": []}
    stumble(repo)
    repo.write(".hardwon/config.toml", "learn_from_commands = false")
    later = [stumble(repo) for _ in range(3)]
    assert not any("pnpm" in each.brief + each.heard for each in later)
    repo.write(".hardwon/config.toml", "")
    assert traps(repo)[0]["episodes"] == 1


def test_a_stored_argument_or_harmful_fix_is_not_served_and_goes_with_the_next_write(repo):
    stored = [
        {"trigger": "make test", "kind": "script", "fix": "make deploy"},
        {"trigger": "kubectl delete --dryrun", "kind": "option", "fix": "kubectl delete"},
        {"trigger": "db -pXylophone9", "kind": "option"},
        {"trigger": "db xylophone frob", "kind": "subcommand"},
        {"trigger": "go mod", "kind": "subcommand"},
    ]
    stored = [trap | {"sessions": ["a", "b"]} for trap in stored]
    repo.write(".git/hardwon/traps.json", json.dumps({"traps": stored, "open": []}))
    assert [line for line in stumble(repo).brief.splitlines() if line.startswith("- `")] == [
        "- `make test` does not exist here",
        "- `kubectl delete --dryrun` is not a valid option here",
    ]
    assert b"ylophone" not in repo.everything_written()


def test_a_missing_script_counts_only_at_this_repositorys_root(repo, tmp_path):
    repo.write("web/package.json", "{}")
    repo.commit()
    other = repo.clone(repo.root / "an other").root
    codex = session(repo, "codex")
    call = codex.call("shell", "pnpm run unit") | {"tool_response": MISSING, "tool_use_id": "c1"}

    def fails_in(folder):
        item = {"type": "CommandExecution", "id": "c1", "exit_code": 1, "cwd": folder.as_uri()}
        (tmp_path / "rollout").write_text(json.dumps({"payload": {"item": item}}))
        codex.send(AFTER, **call, transcript_path=str(tmp_path / "rollout"))

    for folder in (other, repo.root / "web", tmp_path):
        fails_in(folder)
        codex.runs(f"cd '{folder}' && pnpm run unit", MISSING, failed=True)
        codex.send(AFTER, **call | {"tool_input": call["tool_input"] | {"workdir": str(folder)}})
    assert traps(repo) == []
    fails_in(repo.root)
    session(repo).runs(f"cd {repo.root} && pnpm run unit", MISSING, failed=True)
    assert traps(repo)[0]["episodes"] == 2


def test_a_spoilt_file_only_costs_what_was_learned(repo):
    stumble(repo)
    repo.write(".git/hardwon/traps.json", '{"traps": [{"tri')
    stumble(repo)
    assert traps(repo)[0]["episodes"] == 1


def test_a_known_trap_does_not_count_toward_the_reminder(repo):
    stumble(repo), stumble(repo)
    client = session(repo)
    heard = [client.fails(MISSING, "pnpm run unit") for _ in range(9)]
    assert "knowledge observe" not in "".join(heard)


@pytest.mark.parametrize("agent", EVENTS)
def test_the_reminder_names_a_command_that_failed_and_then_worked(repo, agent):
    client = session(repo, agent)
    line = "cd app && make test ARGS=x | tail"
    assert [client.runs(line, "2 broke", failed=True) for _ in range(3)] == [""] * 3
    assert client.runs("make lint") == ""
    heard = client.runs(line)
    assert "`make test` failed 3 times and then worked" in heard
    assert "observe --kind workaround --subject 'command:make test'" in heard
    assert client.runs(line) == ""
