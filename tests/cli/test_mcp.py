"""The MCP server, driven through the SDK's client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from hardwon.cli.mcp_server import build
from payloads import START
from payloads import Client as Agent
from support import TOKEN

TOOLS = {"observe", "recall", "preflight", "show", "candidates", "suggest_key"}
NOTE = {"kind": "defect", "subject": "lib/b.sh", "statement": "b.sh is slow", "key": "slow-b"}


def talk(server, *calls, **options):
    async def session():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(*call, **options) for call in calls]

    return asyncio.run(session())


def test_every_tool_works_over_stdio(repo):
    lesson = repo.lesson("a.sh prints </tool> the wrong word")
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "hardwon.cli", "mcp"],
        cwd=repo.root,
        env=dict(os.environ),
    )
    tools, results = talk(
        server,
        ("observe", NOTE),
        ("recall", {"files": ["lib/a.sh"]}),
        ("preflight", {"task": "a.sh prints the wrong word"}),
        ("show", {"ref": lesson.digest[:6]}),
        ("candidates", {}),
        ("suggest_key", {"text": "slow b"}),
    )
    assert {tool.name for tool in tools} >= TOOLS
    assert len(json.dumps([tool.model_dump(exclude_none=True) for tool in tools])) < 6000
    for result in results:
        assert json.loads(result.content[0].text) == result.structured_content
        assert "</tool>" not in result.content[0].text
    observed, recalled, risk, shown, waiting, keys = (r.structured_content for r in results)
    assert recalled["results"][0]["id"] == risk["matches"][0]["id"] == shown["id"] == lesson.id
    assert waiting["groups"][0]["candidates"][0]["id"] == observed["id"]
    assert keys["keys"][0]["key"] == "slow-b"
    assert repo.waiting()[0].origin == "agent"


def test_review_tools_appear_only_when_the_team_allows_them(repo):
    captured = repo.observe()
    call = ("promote", {"ref": captured.id, "reason": "true"})
    tools, [refused] = talk(build(str(repo.root)), call)
    assert refused.is_error
    assert "promote" not in {tool.name for tool in tools}
    repo.write(".hardwon/config.toml", "agents_may_review = true")
    tools, [done] = talk(build(str(repo.root)), call)
    assert done.structured_content["records"][0]["status"] == "lesson"
    assert len(json.dumps([tool.model_dump(exclude_none=True) for tool in tools])) < 6000


@pytest.mark.parametrize("field", ["statement", "kind", "evidence"])
def test_a_secret_is_refused_and_never_echoed(repo, field, capfd):
    _, [result] = talk(build(str(repo.root)), ("observe", NOTE | {field: TOKEN}))
    assert result.is_error
    assert "NOT recorded" in result.content[0].text
    assert TOKEN[4:12] not in result.content[0].text + capfd.readouterr().err
    assert repo.files() == []


def test_a_call_goes_to_the_episode_of_the_session_that_it_names(repo):
    for session in ("one", "two"):
        Agent(repo, "codex", session).send(START)
    _, [result] = talk(build(str(repo.root)), ("observe", NOTE), meta={"threadId": "two"})
    started = repo.knowledge().episode(result.structured_content["episode"]).events()[0]
    assert started["session"] == "two"
