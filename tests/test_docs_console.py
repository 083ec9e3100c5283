"""Every `console` block of the docs is run, and must print what the page says."""

import os
import re
import subprocess
import sys

import pytest

from support import PROJECT, needs_posix

PAGES = [
    page
    for page in [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
    if "```console" in page.read_text()
]
_OURS = re.compile(r"\$ (?!grep )")  # `verify` prints its own `$ grep` lines
_RANDOM = re.compile(r"(?<=\d{8}-\d{6}-)[0-9a-f]{8}")


@needs_posix
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_page_shows_real_output(repo, page):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    for block in re.findall(r"(?s)```console\n(.*?)```", page.read_text()):
        lines = block.splitlines()
        script = "\n".join(line[2:] for line in lines if _OURS.match(line))
        done = subprocess.run(
            ["sh", "-c", script],
            cwd=repo.root,
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        expected = [_RANDOM.sub("", line) for line in lines if not _OURS.match(line)]
        assert _RANDOM.sub("", done.stdout).splitlines() == expected
