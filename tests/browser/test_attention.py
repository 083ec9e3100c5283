"""What the page says of doubts, decisions and outcomes."""

import subprocess

from selenium.webdriver import Keys

from browser.test_page import ROWS, report_of
from payloads import END, START, STOP, Client
from support import Repo


def test_a_doubt_has_its_reasons_and_the_lines_then_and_now(page, repo):
    repo.write("lib/a.sh", "spawn_run --label '<b>x</b>' --quiet\n")
    repo.commit()
    repo.lesson("`spawn_run` hides its errors")
    repo.lesson("the guide is long", "docs/guide.md")
    repo.write("lib/a.sh", "start_run --label '<b>x</b>' --quiet\n")
    page.open(report_of(repo)).find(".figure", "In doubt").click()
    page.count(ROWS, 1)
    page.find(ROWS, "spawn_run no longer exists; it was in lib/a.sh").click()
    page.find(".remedy", "recheck --holds")
    lines = [f"{name} --label '<b>x</b>' --quiet" for name in ("spawn_run", "start_run")]
    assert page.texts(".comparison dd") == ["lib/a.sh", *lines]


def test_a_rewording_starts_from_the_present_words_and_stays_one_argument(page, repo):
    statement = "run lib/a.sh, it's \\' ’; $(echo no) `echo no` \"so\" !x"
    lesson = repo.lesson(statement, "topic:release")
    repo.git("rm", "-q", "lib/a.sh")
    repo.commit()
    page.open(report_of(repo), f"#record={lesson.id}").find(".reason", "are gone: lib/a.sh.")
    box, copy = page.find(".remedy textarea"), page.find(".remedy button")
    assert (box.get_property("value"), copy.is_enabled()) == (statement, False)
    box.send_keys(Keys.CONTROL, Keys.END)
    box.send_keys(Keys.ENTER, "twice")
    assert copy.is_enabled()
    script = "hardwon() { printf '%s\\n' \"$@\"; }; " + page.texts(".remedy pre")[0]
    words = subprocess.check_output(["sh", "-c", script], encoding="utf-8").splitlines()
    assert words == ["knowledge", "amend", lesson.digest, "--statement", f"{statement} twice"]


def test_a_shallow_clone_says_that_it_could_not_look(page, repo, tmp_path):
    repo.lesson("the script says `goodbye` too soon")
    repo.commit()
    repo.write("lib/a.sh", "echo hello\n")
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    page.open(report_of(Repo(tmp_path / "shallow"))).find(".figure", "1 not compared")
    assert "No doubt" not in page.find("#stale").text
    page.find("#stale .all", "1 not compared").click()
    page.find(ROWS).click()
    assert "No doubt" not in page.find("dialog", "git fetch --unshallow").text


def test_lessons_that_need_a_decision_wait_for_review(page, repo):
    repo.lesson()
    repo.observe(detail="other advice")
    repo.cli("knowledge", "feedback", repo.lesson("b.sh needs bash", "lib/b.sh").id, "wrong")
    page.open(report_of(repo)).find(".figure", "Waiting").click()
    page.count(ROWS, 2)
    wrong, added_to = page.texts(ROWS)
    assert "called wrong 1×" in wrong
    assert "1 addition" in added_to


def test_a_correction_is_beside_the_old_text(page, repo):
    old = repo.lesson("b.sh needs bash", "lib/b.sh")
    words = "b.sh runs in any shell now"
    new = repo.observe(words, "lib/b.sh", replaces=old.id)
    report = report_of(repo)
    page.open(report).find("#waiting .row", "correction")
    for record in (old, new):
        page.open(report, f"#record={record.id}").find(".correction")
        assert page.texts(".correction dd") == [old.statement, words]
    repo.cli("knowledge", "promote", new.digest, "--reason", "true")
    page.open(report_of(repo), f"#record={new.id}").find("dl", f"Replaces{old.statement}")
    assert page.texts(".correction") == []


def test_a_subject_whose_check_fails_is_not_green(page, repo):
    repo.knowledge().amend(repo.lesson().id, verified_by="grep -q goodbye lib/a.sh")
    repo.knowledge().verify(run=True)
    page.open(report_of(repo)).find(".tile.good")
    repo.write("lib/a.sh", "echo hello\n")
    repo.knowledge().verify(run=True)
    page.open(report_of(repo)).find(".tile.hurt", "check fails")


def test_outcomes_by_month_and_by_lesson(page, repo, set_clock):
    lesson = repo.lesson()
    repo.knowledge().amend(lesson.id, guard=True)
    page.open(report_of(repo)).find("#outcomes", "Nothing was counted")
    for day in ("2026-12-26", "2027-02-01"):
        set_clock(f"{day}T12:00:00Z")
        agent = Client(repo, "claude", day)
        agent.send(START)
        agent.uses("read", "lib/a.sh")
        assert [agent.is_held("edit", "lib/a.sh") for _ in range(2)] == [True, False]
        agent.send(STOP)
        agent.send(END)
    page.open(report_of(repo))
    rows = ["2026-1210100", "2027-0210100", "all time20200", f"{lesson.statement}20200"]
    assert page.texts("#outcomes tbody tr") == rows
    page.find("#outcomes .all", "1 always overridden").click()
    page.find(ROWS, "given 2×, held 2×").click()
    page.find(".remedy", "--no-guard")
