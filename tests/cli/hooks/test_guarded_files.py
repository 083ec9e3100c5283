"""A guard's file, however it is written and whatever it is called."""

import os

import pytest

from payloads import Client

WRITES = """
sed -i s/a/b/ lib/a.sh
echo x >> "lib/a.sh"
cd lib && date | sudo tee -a ./a.sh
cp /tmp/a.sh lib
mv lib/a.sh /tmp
(cd /tmp && ls) && rm lib/a.sh
git mv lib src
rm -rf lib/
rm lib/*.sh
rm -r .
rm lib/{a,z}.sh
op run -- truncate -s 0 $PWD/lib/a.sh
cd "$(git rev-parse --show-toplevel)" && rm lib/a.sh
for f in lib/*.sh; do sed -i s/a/b/ "$f"; done
file=lib/a.sh; echo > ${file}
find . -name '*.sh' -exec sed -i s/a/b/ {} +
grep -rl a lib | xargs perl -pi -e s/a/b/
apply_patch <<E⏎*** Begin Patch⏎*** Update File: lib/a.sh⏎E
"""
OTHERS = """
cat lib/a.sh > /tmp/copy
sed s/a/b/ lib/*.sh 2>&1
cp lib/a.sh /tmp/a.sh
cp notes.txt lib
rm *.sh lib/*.txt
sed -i s/a.sh/b.sh/ notes.txt
find . -name '*.pyc' -delete
cd /tmp && rm -rf lib
cd $TMP && rm -rf *
f=/tmp/x; rm -rf $f/lib
f=$(mktemp -d); echo > $f/lib/a.sh
echo 'rm lib/a.sh'
git rm --cached lib/a.sh
git checkout -b lib
python -m pip install .
kubectl patch deployment lib
"""


def guard(repo, subject="lib/a.sh"):
    repo.knowledge().amend(repo.lesson("it is generated", subject).id, guard=True)


@pytest.mark.parametrize("subject", ["lib/a.sh", "**/a.sh"])
def test_a_shell_write_is_held_and_a_read_is_not(repo, subject):
    guard(repo, subject)
    writes, others = (text.strip().split("\n") for text in (WRITES, OTHERS))
    held = [
        line
        for session, line in enumerate(writes + others)
        if Client(repo, "claude", f"s{session}").is_held("shell", line.replace("⏎", "\n"))
    ]
    assert held == writes


def test_a_link_leads_to_the_guard_both_ways(repo):
    repo.write("AGENTS.md", "rules")
    os.symlink("AGENTS.md", repo.root / "CLAUDE.md")
    os.symlink("lib", repo.root / "alias")
    guard(repo, "CLAUDE.md")
    guard(repo, "lib/*.sh")
    client = Client(repo, "claude")
    assert client.is_held("edit", "AGENTS.md")
    assert client.is_held("shell", "echo > alias/new.sh")


def test_the_file_is_guarded_in_another_worktree(repo, tmp_path):
    guard(repo)
    other = repo.worktree(tmp_path / "beside")
    assert Client(repo, "claude").is_held("edit", other.root / "lib/a.sh")
    assert Client(repo, "claude", "s2").is_held("shell", f"cd {other.root} && rm lib/a.sh")


def test_a_rename_that_is_only_staged_is_followed(repo):
    guard(repo)
    repo.commit()
    repo.git("mv", "lib/a.sh", "lib/c.sh")
    repo.write("lib/c.sh", "changed since")
    assert "it is generated" in Client(repo, "claude").denial("edit", "lib/c.sh")


def test_git_is_asked_only_once_about_a_path_that_was_never_there(repo, monkeypatch):
    guard(repo, "secrets/*.pem")
    repo.commit()
    repo.knowledge().recall(files=["lib/b.sh"])
    client = Client(repo, "claude")
    assert not client.is_held("edit", "lib/b.sh")
    monkeypatch.setattr("hardwon.ledger.system.git.Git.run", None)
    assert not client.is_held("edit", "lib/a.sh")
    assert client.is_held("edit", "secrets/new.pem")


def test_a_shallow_clone_holds_the_first_file_that_may_be_the_renamed_one(repo, tmp_path):
    guard(repo)
    repo.commit()
    repo.git("mv", "lib/a.sh", "lib/c.sh")
    repo.commit()
    repo.git("clone", "-q", "--depth", "1", repo.root.as_uri(), str(tmp_path / "shallow"))
    client = Client(type(repo)(tmp_path / "shallow"), "claude")
    assert not client.is_held("edit", "notes.txt")
    assert "it is generated" in client.denial("edit", "lib/c.sh")
    assert not client.is_held("edit", "lib/other.sh")


def test_a_file_that_was_moved_without_git_is_held(repo):
    guard(repo)
    repo.write("lib/other.sh", "something else")
    repo.commit()
    os.rename(repo.root / "lib/a.sh", repo.root / "lib/c.sh")
    assert not Client(repo, "claude").is_held("edit", "lib/other.sh")
    assert "it is generated" in Client(repo, "claude").denial("edit", "lib/c.sh")


@pytest.mark.parametrize("is_a_repository", [False, True])
def test_the_projects_guards_hold_wherever_the_shell_stands(
    repo, tmp_path, monkeypatch, is_a_repository
):
    guard(repo)
    guard(repo, "command:helm uninstall")
    away = tmp_path / "away"
    type(repo).create(away) if is_a_repository else away.mkdir()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    client = Client(repo, "claude")
    lines = ["rm lib/a.sh", f"rm {repo.root}/lib/a.sh", *["helm uninstall a"] * 2]
    held = [client.is_held("shell", line, cwd=str(away)) for line in lines]
    assert held == [False, True, True, False]


def test_commands_that_differ_only_outside_their_words_are_each_held(repo):
    guard(repo, "command:helm uninstall")
    client = Client(repo, "claude")
    for shape in ("ssh {} 'helm uninstall a'", "A={} helm uninstall a", "r={}; helm uninstall $r"):
        lines = [shape.format(name) for name in ("scratch", "scratch", "billing")]
        assert [client.is_held("shell", line) for line in lines] == [True, False, True]


def test_a_powershell_tools_line_is_read_as_powershell(repo):
    guard(repo)
    line = r"cd .\lib\; 'x' | Out-File -FilePath A.txt; Remove-Item .\a.sh -Force"
    assert Client(repo, "claude").is_held("shell", line, tool_name="PowerShell")


@pytest.mark.parametrize("line", ["cat x/*.py lib/*.sh", "cd lib && head ?.{sh,py}", "wc */a*"])
def test_a_glob_in_a_command_brings_its_files_lessons(repo, line):
    repo.lesson("it is generated")
    assert "it is generated" in Client(repo, "claude").runs(line)
