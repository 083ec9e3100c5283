"""The shell examples of docs/scripts.md, run as they are printed.

The examples under one heading share a repository. A `text` block is the stdout of the one before.
"""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from support import HARDWON, PROJECT, needs_posix

pytestmark = needs_posix

PAGE = (PROJECT / "docs" / "scripts.md").read_text(encoding="utf-8")
EXAMPLE = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
SECTIONS = {
    section.partition("\n")[0]: [found.groups() for found in EXAMPLE.finditer(section)]
    for section in PAGE.split("\n## ")[1:]
}
TRAP = "Wrap a script with `trap`"
RUNNER = "Carry candidates off a CI runner"


@pytest.fixture
def run(tmp_path):
    """Runs an example with `sh -e`, with the hardwon under test on PATH."""
    programs, artifacts = tmp_path / "bin", tmp_path / "artifacts"
    programs.mkdir()
    artifacts.mkdir()
    (programs / "hardwon").write_text(f'#!/bin/sh\nexec {shlex.join(HARDWON)} "$@"\n')
    (programs / "hardwon").chmod(0o755)
    added = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "ARTIFACTS": str(artifacts)}

    def run_example(repo, script, output=None, code=0):
        done = subprocess.run(
            ["sh", "-ec", script],
            cwd=repo.root,
            env=os.environ | added,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == code, f"{script}\n{done.stderr}"
        assert output is None or done.stdout == output, f"{script}\n{done.stderr}"

    return run_example


def test_no_example_is_missed():
    assert sum(map(len, SECTIONS.values())) == PAGE.count("```sh")
    outputs = [output for examples in SECTIONS.values() for _, output in examples if output]
    assert len(outputs) == PAGE.count("```text")


@pytest.mark.parametrize("heading", [name for name in SECTIONS if name not in (TRAP, RUNNER)])
def test_examples_print_what_the_page_says(repo, run, heading):
    examples = SECTIONS[heading]
    if any(re.search(r"\bjq ", script) for script, _ in examples) and not shutil.which("jq"):
        pytest.skip("needs jq")
    for script, output in examples:
        run(repo, script, output)


@pytest.mark.parametrize(("ending", "code"), [("", 0), ("exit 7", 7), ("kill -TERM $$", 143)])
def test_the_trap_derives_and_keeps_the_exit_status(repo, run, ending, code):
    [(script, _)] = SECTIONS[TRAP]
    run(repo, script + ending, code=code)
    assert len(repo.files()) == 1
    assert [episode.status for episode in repo.knowledge().episodes()] == ["ended"]


def test_candidates_outlive_the_runner(repo, run, tmp_path):
    on_the_runner, at_home = SECTIONS[RUNNER]
    runner = repo.clone(tmp_path / "runner")
    run(runner, *on_the_runner)
    shutil.rmtree(runner.root)
    run(repo, *at_home)
    assert repo.git("status", "--porcelain") == ""
