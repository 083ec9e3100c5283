"""Every `console` and `python` block of the docs is run, and must print what the page says.

A page's `console` blocks run in order, in one repository. Each `python` block gets a repository of
its own, and a `text` block right after it is its output.
"""

import os
import re
import shutil
import subprocess
import sys

import pytest

from payloads import BEFORE, Client
from support import PAGES, PROJECT, Repo, needs_posix

_OPENING = re.compile(r"```(?:console|py)")
_EXAMPLE = re.compile(r"(?ms)^```(console|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")
_OURS = re.compile(r"\$ (?!grep )")  # `verify` prints its own `$ grep` lines
_RANDOM = re.compile(r"(?<=\d{8}-\d{6}-)[0-9a-f]{8}")

WITH_EXAMPLES = [page for page in PAGES if _OPENING.search(page.read_text("utf-8"))]


def a_branch_with_a_lesson(repo):
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.write("lib/a.sh", "echo farewell\n")
    repo.commit()
    repo.lesson()


def a_branch_with_a_candidate(repo):
    if not shutil.which("jq"):
        pytest.skip("jq is not installed")
    repo.observe("this one is not the branch's to promote", "lib/b.sh")
    repo.commit()
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.observe()


def a_file_of_lessons(repo):
    page = (PROJECT / "docs/importing.md").read_text("utf-8")
    repo.write("LEARNINGS.md", re.search(r"(?s)```markdown\n(.*?)```", page)[1])
    repo.write("lib/deploy.sh", "echo deploy\n")
    repo.commit()
    repo.git("rm", "lib/deploy.sh")
    repo.commit()


def two_teams_with_one_trouble(repo):
    for name in ("billing", "search"):
        team = Repo.create(repo.root.parent / "teams" / name)
        team.observe("Give curl a retry, since the proxy drops calls", "command:curl")


# What a page takes for granted.
STARTS = {
    "importing.md": a_file_of_lessons,
    "pull-requests.md": a_branch_with_a_candidate,
    "recall.md": a_branch_with_a_lesson,
    "review.md": Repo.observe,
    "stores.md": two_teams_with_one_trouble,
}


def run(repo, *command):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        command,
        cwd=repo.root,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=120,
    )
    return done.returncode, _RANDOM.sub("", done.stdout)


def check_console(repo, block):
    lines = block.splitlines()
    _, printed = run(repo, "sh", "-c", "\n".join(line[2:] for line in lines if _OURS.match(line)))
    expected = [_RANDOM.sub("", line) for line in lines if not _OURS.match(line)]
    assert printed.splitlines() == expected


def check_python(repo, block, output):
    code, printed = run(repo, sys.executable, "-W", "error", "-c", block)
    assert code == 0, f"{block}\n{printed}"
    if output:
        assert printed == _RANDOM.sub("", output)
    # A loop over nothing would hide a stale body.
    assert printed or "print(" not in block, block


@needs_posix
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_page_shows_real_output(repo, tmp_path, page):
    text = page.read_text("utf-8")
    examples = _EXAMPLE.findall(text)
    assert len(examples) == len(_OPENING.findall(text)), "a block is indented, or oddly named"
    if page.name in STARTS:
        STARTS[page.name](repo)
    start = shutil.copytree(repo.root, tmp_path / "start")
    for number, (language, block, output) in enumerate(examples):
        if language == "console":
            check_console(repo, block)
        else:
            check_python(Repo(shutil.copytree(start, tmp_path / str(number))), block, output)


@needs_posix
def test_the_readme_opens_with_what_an_agent_really_hears(repo):
    text = (PROJECT / "README.md").read_text("utf-8")
    check_console(repo, _EXAMPLE.search(text)[2])
    command, heard = re.search(r"(?s)about to run `(.*?)`.*?```text\n(.*?)\n```", text).groups()
    claude = Client(repo, "claude")
    denial = claude.send(BEFORE, **claude.call("shell", command))["hookSpecificOutput"]
    assert denial["permissionDecisionReason"] == heard
