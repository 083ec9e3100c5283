"""The lines that a change adds, as git gives them."""

import os

import pytest

from hardwon.deriver.recall import diffs
from hardwon.deriver.workspace import Workspace
from support import Repo


def added(repo, revision):
    found = diffs.since(Workspace(str(repo.root)), revision)
    return {each.path: {n: each.lines[n] for n in each.added} for each in found if each.added}


def test_a_diff_has_committed_uncommitted_and_new_lines_but_no_record(repo):
    start = repo.git("rev-parse", "HEAD")
    repo.write("lib/a.sh", "echo goodbye\n++ b\n@@ -1 +9 @@\ndiff --git a b")
    repo.git("mv", "docs/guide.md", "docs/manual.md")
    repo.commit()
    repo.write("lib/b.sh", "echo first\r\necho b\n")
    repo.write("lib/new.sh", "\ufeffone\ftwo\n")
    repo.write("logo.png", b"\0png")
    repo.observe()
    committed = {"lib/a.sh": {2: "++ b", 3: "@@ -1 +9 @@", 4: "diff --git a b"}}
    later = {"lib/b.sh": {1: "echo first"}, "lib/new.sh": {1: "one\ftwo"}}
    assert added(repo, f"{start}..HEAD") == committed
    assert added(repo, "HEAD") == later
    assert added(repo, start) == committed | later


@pytest.mark.parametrize("name", ["a b.sh", "é.sh", *['q"é.sh'] * (os.name == "posix")])
@pytest.mark.parametrize("quoting", ["true", "false"])
def test_a_file_keeps_its_name_whatever_git_is_set_to_print(repo, name, quoting):
    repo.git("config", "core.quotePath", quoting)
    repo.git("config", "diff.mnemonicPrefix", "true")
    repo.write(name, "x\n")
    repo.git("add", "-A")
    assert added(repo, "HEAD") == {name: {1: "x"}}


def test_every_line_is_new_before_the_first_commit(tmp_path):
    repo = Repo.create(tmp_path / "new", commit=False)
    repo.write("a.py", "x\n")
    assert added(repo, "HEAD") == {"a.py": {1: "x"}}
