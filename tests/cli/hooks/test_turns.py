"""The line for the person at the end of a turn."""

import pytest

from payloads import START, STOP, Client
from support import observe_arguments


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_a_turn_is_summed_up_once_and_only_to_the_person(repo, name):
    repo.knowledge().amend(repo.lesson().id, guard=True)
    repo.lesson("b.sh is run by cron", "lib/b.sh")
    agent = Client(repo, name)
    agent.send(START)
    assert agent.send(STOP) == {}
    agent.uses("read", "lib/b.sh")
    assert agent.is_held("edit", "lib/a.sh")
    repo.cli(*observe_arguments("the guide is out of date", "docs"), env=agent.shell_env)
    line = (
        "hardwon gave 2 lessons, held 1 call, recorded 1 note. To review: hardwon knowledge review"
    )
    assert agent.send(STOP) == ({} if name in ("copilot", "cursor") else {"systemMessage": line})
    assert agent.send(STOP) == {}
