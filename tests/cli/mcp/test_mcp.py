"""The MCP server, driven through the SDK's client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from hardwon.cli.mcp.server import build
from payloads import START
from payloads import Client as Agent
from support import TOKEN

TOOLS = {"observe", "recall", "preflight", "show", "candidates", "suggest_key"}
TOOLS |= {"evidence", "feedback"}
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


def test_recall_does_not_cut_a_detail_before_its_fix(repo):
    repo.lesson(detail=(detail := "It is slow. " * 40 + "Fix: use the pool."))
    _, [found] = talk(build(str(repo.root)), ("recall", {"files": ["lib/a.sh"]}))
    assert found.structured_content["results"][0]["detail"] == detail


def test_arguments_as_models_really_send_them(repo):
    calls = (
        ("observe", NOTE | {"detail": None, "severity": None}),
        ("observe", {"kind": "defect", "statement": TOKEN}),
        ("recall", {"file": "lib/a.sh"}),
    )
    _, [nulls, incomplete, misnamed] = talk(build(str(repo.root)), *calls)
    assert nulls.structured_content["id"] == repo.waiting()[0].id
    assert "NOT recorded: subject: Field required" in incomplete.content[0].text
    assert TOKEN[-8:] not in incomplete.content[0].text
    assert "it takes: query, files, limit" in misnamed.structured_content["notes"][0]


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


def test_evidence_counts_once_and_stops_at_the_agents_ceiling(repo):
    server = build(str(repo.root))
    _, [observed] = talk(server, ("observe", NOTE))
    ref = observed.structured_content["id"]
    given = (["test:gone.py"], "doc:manual", ["doc:manual"], ["commit:HEAD", "user:yes"])
    _, results = talk(server, *(("evidence", {"ref": ref, "receipts": each}) for each in given))
    shifts = [result.structured_content for result in results]
    assert [(s["before"], s["after"], s["record"]["standing"], s["recorded"]) for s in shifts] == [
        (0.5, 0.5, "claim", True),
        (0.5, 0.7, "evidence", True),
        (0.7, 0.7, "evidence", False),
        (0.7, 0.7, "confirmed", True),
    ]
    assert "does not resolve" in shifts[0]["notes"][0]


def test_feedback_counts_once_and_is_signed_as_an_agents(repo):
    lesson = repo.lesson()
    calls = [
        ("feedback", {"ref": lesson.id, "verdict": v}) for v in ("helpful", "helpful", "wrong")
    ]
    shifts = [result.structured_content for result in talk(build(str(repo.root)), *calls)[1]]
    assert [(s["after"], s["recorded"]) for s in shifts] == [
        (0.55, True),
        (0.55, False),
        (0.45, True),
    ]
    _, history = repo.knowledge().show(lesson.id)
    assert [step.origin for step in history if step.verb == "feedback"] == ["agent", "agent"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        *(("evidence", {"receipts": bad}) for bad in ([], None, [7], {}, "x", [f"doc:{TOKEN}"])),
        ("feedback", {"verdict": "great"}),
        ("feedback", {"verdict": TOKEN}),
        ("feedback", {"verdict": "wrong", "reason": TOKEN}),
        ("feedback", {"verdict": "wrong", "ref": "ffff"}),
    ],
)
def test_bad_evidence_or_feedback_is_not_recorded(repo, tool, arguments):
    call = (tool, {"ref": repo.lesson().id} | arguments)
    verdicts = repo.files("verdicts")
    _, [result] = talk(build(str(repo.root)), call)
    assert "NOT recorded" in result.content[0].text
    assert "a bug" not in result.content[0].text
    assert TOKEN[4:12] not in result.content[0].text
    assert repo.files("verdicts") == verdicts


@pytest.mark.parametrize("tool", ["recall", "preflight"])
def test_files_of_the_wrong_type_are_explained(repo, tool):
    calls = [(tool, {"files": files}) for files in (None, "lib/a.sh", 7, [7])]
    _, results = talk(build(str(repo.root)), *calls)
    assert [bool(result.is_error) for result in results] == [False, False, True, True]
    assert all("list of paths" in result.content[0].text for result in results[2:])


def test_preflight_gives_only_the_lessons_that_it_notes_as_shown(repo):
    repo.lessons([("lib/a.sh", f"lesson {n}") for n in range(8)])
    _, [result] = talk(build(str(repo.root)), ("preflight", {"files": ["lib/a.sh"]}))
    [log] = repo.root.glob(".git/hardwon/reads/*.jsonl")
    noted = [lesson["id"] for lesson in json.loads(log.read_text())["lessons"]]
    assert [match["id"] for match in result.structured_content["matches"]] == noted


def test_a_proposed_check_is_stored_but_neither_shown_nor_adopted(repo):
    repo.write(".hardwon/config.toml", "agents_may_review = true\n")
    ref = repo.observe(verified_by="test -f lib/a.sh").id
    _, results = talk(
        build(str(repo.root)),
        ("observe", NOTE | {"verified_by": "test -f lib/b.sh"}),
        ("candidates", {}),
        ("show", {"ref": ref}),
        ("promote", {"ref": ref, "reason": "true"}),
    )
    assert not any(result.is_error or "test -f" in result.content[0].text for result in results)
    assert [record.proposed_check for record in repo.waiting()] == ["test -f lib/b.sh"]
    assert [lesson.verified_by for lesson in repo.knowledge().records()] == [None]


def test_private_text_is_left_out(repo):
    note = NOTE | {"statement": "b.sh is slow <private>xylophone", "detail": "<private>xylophone"}
    talk(build(str(repo.root)), ("observe", note))
    assert [record.statement for record in repo.waiting()] == ["b.sh is slow"]
    assert b"xylophone" not in repo.everything_written()
