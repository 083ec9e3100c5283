"""What Windows and macOS do differently, imitated on whichever system runs the tests."""

import errno
import io
import os
import shutil
import subprocess
import sys

import pytest

from hardwon.cli import app
from hardwon.cli.commands import session
from hardwon.deriver.agents import background
from hardwon.deriver.exchange.claude import home
from hardwon.deriver.verification import running
from hardwon.ledger.system import files
from hardwon.ledger.system.errors import HardwonError
from hardwon.ledger.system.locks import is_held
from hardwon.ledger.system.repository import Repository
from hardwon.ledger.system.text import canonical
from support import needs_posix, observe_arguments


@pytest.fixture
def windows(monkeypatch):
    """Makes a module, and no other, believe that it is on Windows."""
    return lambda module: monkeypatch.setattr(module, "sys", _WindowsSys())


class _WindowsSys:
    platform = "win32"

    def __getattr__(self, name):
        return getattr(sys, name)


@pytest.fixture
def ignoring_case(monkeypatch):
    def lexists(path):
        folder, name = os.path.split(os.path.normpath(path))
        there = files.names_in(folder)
        return not name or canonical(name).lower() in (canonical(each).lower() for each in there)

    monkeypatch.setattr(os.path, "lexists", lexists)


def in_use(monkeypatch, name, times):
    real, refusals = getattr(os, name), iter(range(times))

    def change(*paths):
        if os.path.exists(paths[-1]) and next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        real(*paths)

    monkeypatch.setattr(os, name, change)


def test_a_file_in_use_is_replaced_and_deleted_once_it_is_closed(tmp_path, monkeypatch, windows):
    windows(files)
    (path := tmp_path / "traps.json").write_bytes(b"old")
    in_use(monkeypatch, "replace", 3)
    files.publish([(str(path), b"new")])
    assert path.read_bytes() == b"new"
    in_use(monkeypatch, "unlink", 3)
    files.remove(str(path))
    assert not path.exists()


def test_a_read_only_file_is_an_error_that_leaves_nothing(tmp_path, monkeypatch, windows):
    def unlink(path, real=os.unlink):
        if not os.stat(path).st_mode & 0o200:
            raise PermissionError(errno.EACCES, "Access is denied")
        real(path)

    windows(files)
    monkeypatch.setattr(files, "_PAUSE", 0)
    (path := tmp_path / "AGENTS.md").write_bytes(b"old")
    path.chmod(0o444)
    in_use(monkeypatch, "replace", 1000)
    monkeypatch.setattr(os, "unlink", unlink)
    with pytest.raises(PermissionError):
        files.publish([(str(path), b"new")])
    assert list(tmp_path.iterdir()) == [path]


def test_an_ended_episode_leaves_no_marker_where_open_files_cannot_be_deleted(repo, monkeypatch):

    def unlink(path, real=os.unlink):
        if is_held(path):
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        real(path)

    monkeypatch.setattr(os, "unlink", unlink)
    repo.observe()
    with repo.knowledge().session():
        pass
    assert list((repo.root / ".git/hardwon/open").iterdir()) == []


def test_a_path_in_another_letter_case_means_the_file_on_the_disk(repo, ignoring_case):
    repo.write("docs/cafe\u0301.md", "")
    assert repo.lesson(subject="LIB/A.sh").about == "lib/a.sh"
    assert repo.observe(subject="Docs/CAFÉ.md").about == "docs/café.md"
    assert repo.observe(subject="Lib/New.sh").about == "lib/New.sh"
    assert len(repo.knowledge().recall(files=["Lib/a.SH"]).results) == 1


def test_a_lesson_follows_a_rename_that_changes_only_letter_case(repo, ignoring_case):
    lesson = repo.lesson()
    repo.git("mv", "lib/a.sh", "lib/A.sh")
    repo.commit()
    [found] = repo.knowledge().recall(files=["lib/A.sh"]).results
    assert found.id == lesson.id


def test_sessions_are_found_whichever_way_the_drive_is_written():
    (folder := home.config_folder() / "projects" / "c--work-app").mkdir(parents=True)
    assert home.project_folders([r"C:\work\app"]) == [folder]


def test_finders_file_among_the_worktrees_is_no_worktree(repo):
    repo.write(".git/worktrees/.DS_Store", b"\0")
    repo.cli("doctor")


def test_a_checkout_with_crlf_holds_the_same_lessons(repo, tmp_path):
    lesson = repo.lesson(detail="First line.\n\nSecond line.")
    repo.knowledge().amend(lesson.id, guard=True)
    repo.knowledge().elevate(lesson.id)
    repo.commit()
    clone = repo.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    assert b"\r\n" in clone.files()[0].read_bytes()
    assert clone.json("knowledge", "list") == repo.json("knowledge", "list")
    assert clone.knowledge().check() == clone.knowledge().refresh_elevated() == []


def test_piped_output_is_utf_8_with_lf(repo, monkeypatch, windows):
    repo.lesson("a.sh prints → for 日本語")
    windows(sys.modules["hardwon.cli.console"])
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n"))
    monkeypatch.chdir(repo.root)
    assert app.run(["knowledge", "export", "markdown"]) == 0
    written = sys.stdout.buffer.getvalue()
    assert "→ for 日本語".encode() in written
    assert b"\r" not in written


def test_a_reader_that_stops_early_is_no_error(repo, monkeypatch, windows, tmp_path):
    class ClosedPipe(io.FileIO):
        def write(self, data):
            if not os.path.samestat(os.fstat(self.fileno()), os.stat(os.devnull)):
                raise OSError(errno.EINVAL, "Invalid argument")
            return len(data)

    windows(sys.modules["hardwon.cli.console"])
    monkeypatch.chdir(repo.root)
    with io.TextIOWrapper(ClosedPipe(tmp_path / "pipe", "w")) as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert app.run(list(observe_arguments())) == 0


@needs_posix
def test_checks_are_run_by_gits_shell_or_not_at_all(repo, tmp_path, monkeypatch, windows):
    windows(running)
    monkeypatch.setenv("GIT_EXEC_PATH", str(tmp_path / "Git/mingw64/libexec/git-core"))
    with pytest.raises(HardwonError, match="POSIX shell"):
        running.Shell(60).run("true", str(repo.root))
    (tmp_path / "Git/bin").mkdir(parents=True)
    (tmp_path / "Git/bin/sh.exe").symlink_to(shutil.which("sh"))
    assert running.Shell(60).run('test "${0##*/}" = sh.exe', str(repo.root)) == "passed"


@needs_posix
def test_a_wrapped_command_may_be_a_cmd_file(repo, monkeypatch, windows):
    windows(session)
    (script := repo.write("tools/packer.cmd", "#!/bin/sh\nexit 7\n")).chmod(0o755)
    monkeypatch.setattr(shutil, "which", {"packer": str(script)}.get)
    monkeypatch.setattr(session.signal, "signal", lambda *_: None)
    repo.cli("session", "run", "--", "packer", code=7)


def test_background_work_leaves_the_agents_console(repo, monkeypatch, windows):
    windows(background)
    repository = Repository.find(repo.root)
    monkeypatch.setattr(subprocess, "Popen", lambda _, **options: options)
    assert background.hand_over(repository, "index")["creationflags"] == 0x08000000
