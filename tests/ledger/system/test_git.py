"""Git's answers depend on the repository alone, and asking for them fetches nothing."""

import os
from pathlib import Path

import pytest

from hardwon.ledger.system import git as git_module
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.git import Git
from support import needs_posix

RECORD = ".hardwon/candidates/é.md"
PERSONAL = """\
color.ui=always color.diff=always color.grep=always color.status=always submodule.recurse=true
log.showSignature=true log.follow=true log.showRoot=false log.diffMerges=off log.decorate=full
log.abbrevCommit=true format.pretty=fuller grep.patternType=perl grep.extendedRegexp=true
grep.fullName=true grep.column=true grep.lineNumber=true diff.relative=true diff.noprefix=true
diff.renames=copies diff.renameLimit=1 diff.orderFile=HOME/order diff.external=false
diff.hidden.textconv=true diff.autoRefreshIndex=false diff.ignoreSubmodules=all core.abbrev=4
core.quotePath=false core.bigFileThreshold=1 core.attributesFile=HOME/attributes
core.fsmonitor=HOME/monitor status.showUntrackedFiles=no status.branch=true status.short=true
status.showStash=true status.renames=copies i18n.logOutputEncoding=UTF-16 protocol.allow=never
clone.defaultRemoteName=mine log.date=from-a-newer-git"""
VARIABLES = {"GIT_LITERAL_PATHSPECS": "1", "GIT_EXTERNAL_DIFF": "false", "GIT_CONFIG": os.devnull}


def text_of(name, last=""):
    return "".join(f"{name} line {number}\n" for number in range(20)) + last


def rename_with_edits(repo):
    for name in ("one", "two"):
        repo.write(f"{name}.md", text_of(name))
    repo.commit()
    for name in ("one", "two"):
        (repo.root / f"{name}.md").unlink()
        repo.write(f"{name}-moved.md", text_of(name, "needle\n"))
    repo.commit()


def sign_head(repo):
    header, _, message = repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN SSH SIGNATURE-----\n x\n -----END SSH SIGNATURE-----"
    signed = repo.write(".git/signed", f"{header}\n{signature}\n\n{message}\n")
    repo.git("update-ref", "HEAD", repo.git("hash-object", "-t", "commit", "-w", str(signed)))


def answers(git, copy):
    git.copy_at(git.head(), str(copy))
    return {
        "copy": sorted(os.listdir(copy)),
        "changed": git.changed("HEAD"),
        "range": git.changed("HEAD~1..HEAD"),
        "renames": git.renames("HEAD", 30),
        "generated": git.generated(["one-moved.md", "lib/b.sh"]),
        "grep": list(git.grep(["NEEDLE"], 30)),
        "uncommitted": git.uncommitted_records(),
        "tracked": git.tracked("*.md"),
        "ever held": git.ever_held("needle|goodbye", "*.md", "*.sh"),
        "followed": git.ever_held("line", "one-moved.md"),
        "history": git.records_in_history(),
        "set aside": list(git.set_aside()),
        "files": git.unignored(),
        "ignored": git.ignored(),
        "rule": git.ignore_rule("a.private"),
        "name": git.user_name(),
    }


@needs_posix
def test_no_personal_setting_changes_an_answer(repo, tmp_path, monkeypatch):
    home = Path.home()
    (home / "ignore").write_text("*.private\n")
    repo.git("config", "--global", "core.excludesFile", str(home / "ignore"))
    repo.write(".gitattributes", "*.md diff=hidden\nlib/b.sh linguist-generated\n")
    rename_with_edits(repo)
    sign_head(repo)
    repo.write(RECORD, "stashed\n")
    repo.git("stash", "-u")
    for name in ("a.private", "lib/a.sh", "docs/guide.md", ".hardwon/candidates/new.md"):
        repo.write(name, "changed\n")
    git = Git(str(repo.root))
    clean = answers(git, tmp_path / "first")
    assert all(clean.values())
    assert (clean["name"], clean["ignored"], clean["history"]) == (
        "tester",
        ["a.private"],
        {RECORD},
    )

    (home / "order").write_text("two*\nlib/*\n")
    (home / "attributes").write_text("* -diff linguist-generated\n")
    (home / "monitor").write_text(f"#!/bin/sh\ntouch {home}/monitored\n")
    (home / "monitor").chmod(0o755)
    for setting in PERSONAL.replace("HOME", str(home)).split():
        repo.git("config", *setting.split("="))
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    os.utime(repo.root / "lib/b.sh", (1, 1))
    assert answers(git, tmp_path / "second") == clean
    assert not (home / "monitored").exists()


@pytest.mark.parametrize("older_git", [False, True])
def test_a_partial_clone_is_never_made_to_fetch(repo, tmp_path, monkeypatch, older_git):
    if older_git:
        monkeypatch.delitem(git_module._VARIABLES, "GIT_NO_LAZY_FETCH")
    record = repo.write(RECORD, "needle\n")
    rename_with_edits(repo)
    record.unlink()
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none", "-c", "protocol.file.allow=always")
    packs = sorted(clone.root.glob(".git/objects/pack/*"))
    git = Git(str(clone.root))

    assert git.records_in_history() == {RECORD}
    assert git.commits(["1" * 40]) == {}
    for question in (lambda: git.renames("HEAD", 30), lambda: git.ever_held("needle", "*.md")):
        with pytest.raises(HardwonError, match="partial clone"):
            question()
    with pytest.raises(HardwonError):
        list(git.contents([repo.git("rev-parse", "HEAD~2:one.md")]))
    assert sorted(clone.root.glob(".git/objects/pack/*")) == packs


def test_a_copy_that_would_lack_files_is_refused(repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    git = Git(str(repo.clone(tmp_path / "clone", "--filter=blob:none", "--sparse").root))
    with pytest.raises(HardwonError, match="partial clone"):
        git.copy_at(git.head(), str(tmp_path / "copy"))
