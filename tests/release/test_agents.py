"""Agents that a release set up keep working: its hook entries, and its MCP tools."""

import asyncio
import os
import re

from mcp import Client, StdioServerParameters

from payloads import END, EVENTS, PROMPT, START
from payloads import Client as Agent
from release.comparing import broken_calls, lost_keys
from release.scenario import as_intended
from release.versions import TODAY
from support import HARDWON


def hook_entries(stage):
    """The (agent, event) of each entry in the files that `init` wrote, in a session's order."""
    found = stage.repo.git(
        "grep", "-hoE", "hardwon hook [a-z]+ [A-Za-z]+", "--", "*.json", check=False
    )
    entries = set(re.findall(r"hook (\w+) (\w+)", found))
    return sorted(entries, key=lambda e: ("start" not in e[1].lower(), "End" in e[1], e))


def hook_answers(version, stage, entries):
    lines, payloads = ["knowledge list"], {}  # so that the index is ready
    for name, event in entries:
        agent = Agent(stage.repo, name, session=name)
        fields = agent.call("edit", "lib/a.sh") | {"prompt": "mend docs/guide.md"}
        payloads[name + event] = agent.payload(event, **fields)
        lines.append(f"hook {name} {event} < {name}{event}")
    outcomes = as_intended(stage.play(version, "\n".join(lines), payloads))
    return {each.line: each.document for each in outcomes[1:]}


def test_the_hook_entries_of_a_release_are_answered_in_the_same_form(released, old, tmp_path):
    entries = hook_entries(old.stage)
    before = hook_answers(released, old.copy(tmp_path / "before"), entries)
    today = hook_answers(TODAY, old.copy(tmp_path / "today"), entries)
    assert {line.split()[1] for line, answer in before.items() if answer} == set(EVENTS)
    assert lost_keys(before, today) == []


def test_init_removes_the_entries_of_a_release(released, old, tmp_path):
    stage = old.copy(tmp_path / "repo")
    assert hook_entries(stage)
    if released.name == "first":  # the changelog has it take out its own, before the upgrade
        released.process(stage.repo, "init", "--remove")
    else:
        stage.repo.cli("init", "--remove")
    assert hook_entries(stage) == []


def test_a_release_ends_an_episode_that_the_hooks_of_today_wrote(released, repo):
    lesson = repo.lesson()
    agent = Agent(repo, "claude")
    agent.send(START)
    agent.send(PROMPT, prompt="change the greeting")
    assert lesson.statement in agent.uses("edit", "lib/a.sh")
    agent.fails("no such file")
    note = ("--kind", "friction", "--subject", "lib/a.sh", "a.sh needs a tty")
    captured = repo.json("knowledge", "observe", *note, env=agent.shell_env)

    ended = released.process(repo, "session", "end", captured["episode"], "--json")
    assert (ended.json["written"], ended.err) == (1, "")
    [candidate] = repo.waiting()
    assert (candidate.id, candidate.origin) == (captured["id"], "agent")
    agent.send(END)
    assert repo.json("knowledge", "derive", "--episode", captured["episode"])["written"] == 0
    repo.cli("knowledge", "check", "--strict")


def mcp_session(version, stage):
    """Each tool's parameters, and its answer to one call."""
    names = stage.names
    calls = {
        "recall": {"query": "wrong word", "files": ["lib/a.sh"]},
        "preflight": {"task": "a.sh prints the wrong word", "files": ["lib/a.sh"]},
        "show": {"ref": names["@word"]},
        "candidates": {},
        "suggest_key": {"text": "wrong word"},
        "observe": {"kind": "defect", "subject": "lib/b.sh", "statement": "b.sh is slow"},
        "evidence": {"ref": names["@tty"], "receipts": ["commit:HEAD"]},
        "feedback": {"ref": names["@tty"], "verdict": "helpful"},
        "promote": {"ref": names["@waits"], "reason": "true"},
        "reject": {"ref": names["@plain"], "reason": "obvious"},
        "merge": {"ref": names["@copy"], "into": names["@word"]},
        "retire": {"ref": names["@back"], "reason": "redrawn"},
    }
    env = os.environ | version.environment | {"HARDWON_NOW": "2027-01-01T00:00:00Z"}
    program, *arguments = *HARDWON, "mcp"
    server = StdioServerParameters(command=program, args=arguments, cwd=stage.repo.root, env=env)

    async def talk():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, {name: await client.call_tool(name, calls[name]) for name in calls}

    tools, results = asyncio.run(talk())
    assert [result.content for result in results.values() if result.is_error] == []
    answers = {name: result.structured_content for name, result in results.items()}
    return {tool.name: _parameters(tool.input_schema) for tool in tools}, answers


def _parameters(schema):
    return {
        name: {key: value for key, value in shape.items() if key in ("type", "items", "default")}
        | ({} if name in schema.get("required", ()) else {"optional": True})
        for name, shape in schema["properties"].items()
    }


def test_every_mcp_tool_takes_the_same_calls_and_keeps_its_keys(released, old, tmp_path):
    tools, answers = mcp_session(released, old.copy(tmp_path / "before"))
    tools_today, answers_today = mcp_session(TODAY, old.copy(tmp_path / "today"))
    assert answers.keys() == tools.keys()
    assert [
        way for name in tools for way in broken_calls(tools[name], tools_today[name], name)
    ] == []
    assert lost_keys(answers, answers_today) == []
