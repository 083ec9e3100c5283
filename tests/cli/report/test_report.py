"""`hardwon report`, up to the page's text. What the page does is in tests/browser."""

import json
import re
import tomllib
import webbrowser
from pathlib import Path

import pytest

from support import PROJECT


def data_of(path):
    page = Path(path).read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def test_it_changes_no_tracked_file_and_is_not_use(repo, set_clock):
    lesson = repo.lesson()
    repo.commit()
    set_clock("2026-12-27T09:00:00Z")
    episode = repo.knowledge().start()
    before = episode.events()
    answer = repo.json("report")
    assert Path(answer["path"]) == repo.root / ".git/hardwon/report.html"
    assert (answer["records"], answer["unused"], answer["opened"]) == (1, 1, False)
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert episode.events() == before
    assert repo.knowledge().usage()[lesson.digest].uses == 0


def test_an_addition_is_kept_apart_from_its_lesson(repo):
    repo.lesson(detail="reviewed advice")
    repo.observe(detail="other advice")
    data = data_of(repo.json("report")["path"])
    [lesson] = [record for record in data["records"] if record["status"] == "lesson"]
    [addition] = data["additions"]
    assert (lesson["detail"], addition["detail"]) == ("reviewed advice", "other advice")
    assert addition["lesson"] == lesson["id"]


def test_output_is_read_from_the_current_folder_and_repeats_exactly(repo):
    repo.lesson()
    target = repo.root / "lib/site/page.html"
    said = repo.cli("report", "--output", "site/page.html", cwd="lib").out
    assert said == f"wrote a report of 1 record to {target}\n"
    assert Path(repo.process("report", "--json").json["path"]).read_bytes() == target.read_bytes()
    assert str(repo.root) not in target.read_text(encoding="utf-8")
    assert "hint:" in repo.cli("report", "--output", "lib", code=1).err


@pytest.mark.parametrize("works", [True, False])
def test_open(repo, monkeypatch, works):
    asked = []
    monkeypatch.setattr(webbrowser, "open", lambda url: asked.append(url) or works)
    result = repo.cli("report", "--open", "--json")
    assert (asked, result.json["opened"]) == ([Path(result.json["path"]).as_uri()], works)
    assert ("no browser" in result.err) != works


def test_the_overview_ranks_what_needs_attention(repo, set_clock):
    edited, gone = repo.lesson(), repo.lesson("b.sh needs bash", "lib/b.sh")
    retired = repo.lesson("no longer so", "topic:past")
    repo.knowledge().retire(retired.id, reason="fixed")
    once = repo.observe("the guide is out of date", "docs/guide.md")
    twice = [repo.observe("b.sh is slow", "lib/b.sh").id for _ in range(2)]
    repo.write("lib/a.sh", "echo hello\n")
    (repo.root / "lib/b.sh").unlink()
    set_clock("2026-12-28T12:00:00Z")
    with repo.knowledge().session():
        repo.knowledge().show(edited.id, as_use=True)
    overview = repo.knowledge().overview()
    assert [(s.about, s.episodes, s.waiting, s.lessons) for s in overview.subjects] == [
        ("lib/b.sh", 3, 2, 1),
        ("docs/guide.md", 1, 1, 0),
        ("lib/a.sh", 1, 0, 1),
    ]
    assert (overview.waiting, overview.waiting_days) == ([*sorted(twice), once.id], 3)
    assert (overview.stale, overview.unused) == ([gone.id, edited.id], [gone.id])
    assert [step.verb for step in overview.histories[retired.digest]] == ["promote", "retire"]


def test_a_published_report_does_not_keep_a_gone_name_alive(repo):
    lesson = repo.lesson("the script says `goodbye` too soon")
    repo.write("lib/a.sh", "echo hello\n")
    repo.cli("report", "--output", "public/knowledge.html")
    [doubted] = repo.knowledge().recheck().lessons
    assert (doubted.id, doubted.doubts[0].kind) == (lesson.id, "gone")


def test_a_changed_line_that_held_a_secret_is_left_out(repo):
    token = "ghp_" + "a1B2c3" * 6
    repo.write("lib/a.sh", f"send_mail --to everyone\nsend_mail --auth {token}\n")
    repo.commit()
    repo.lesson("`send_mail` is slow")
    repo.write("lib/a.sh", "echo hello\n")
    page = Path(repo.json("report")["path"]).read_text(encoding="utf-8")
    assert "send_mail --to everyone" in page
    assert token not in page + repo.cli("knowledge", "recheck").out


def test_history_that_cannot_be_read_leaves_a_report_that_says_so(repo):
    lesson = repo.lesson("the script says `goodbye` too soon")
    blob = repo.git("rev-parse", "HEAD:lib/a.sh").strip()
    repo.write("lib/a.sh", "echo hello\n")
    repo.commit()
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    result = repo.cli("report", "--json")
    assert "not compared" in result.err
    assert data_of(result.json["path"])["lists"]["unseen"] == [lesson.id]


def test_stored_text_cannot_leave_the_data(repo):
    statement = "</script><!-- <script> $script ${data} é"
    repo.observe(statement, detail="one\u202etwo")
    path = repo.json("report")["path"]
    [record] = data_of(path)["records"]
    assert (record["statement"], record["detail"]) == (statement, "one\\u202etwo")
    page = Path(path).read_text(encoding="utf-8")
    assert (page.count("<script"), page.count("<!--")) == (2, 0)
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|unsafe-|innerHTML", page)


def test_purge_takes_the_saved_report_with_it(repo):
    leak = repo.observe("the hidden passphrase of the vault")
    repo.cli("report")
    repo.knowledge().purge(leak.id)
    assert b"passphrase" not in repo.everything_written()


def test_every_asset_is_package_data():
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["setuptools"]
    patterns = ["*.py", "__pycache__", *settings["package-data"]["hardwon.cli.report"]]
    assert "hardwon.cli.report" in settings["packages"]
    for path in (PROJECT / "cli" / "report").iterdir():
        assert any(map(path.match, patterns)), path.name


@pytest.mark.parametrize("command", [["report"], ["knowledge", "export", "jsonl"]])
def test_a_tilde_in_the_output_means_the_home_folder(repo, command):
    repo.lesson()
    repo.cli(*command, "--output=~/saved")
    assert (Path.home() / "saved").is_file()
    assert not (repo.root / "~").exists()
