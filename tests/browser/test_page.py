"""The report in real browsers."""

import re
import shlex

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from browser.browsers import eventually, launch
from support import REAL, jsonl, needs_real

MARKUP = (
    "</script><img src=x onerror=alert(1)><b>bold</b> <!-- $data `<i>x</i>` "
    "<style>@import 'x.css'</style>"
)
ROWS = "#results .row"


def report_of(repo):
    return repo.json("report")["path"]


def search(page, words):
    box = page.find("#search")
    box.send_keys(Keys.CONTROL, "a")
    box.send_keys(words)


def close(page):
    page.press(Keys.ESCAPE)
    eventually(lambda: "record=" not in page.driver.current_url)


def test_the_overview_answers_its_questions(page, demo):
    page.open(demo)
    assert page.texts(".figure strong") == ["10", "6", "3", "2", "2"]
    assert page.texts(".rung strong") == ["1", "1", "2", "4", "2"]
    worst, other = page.find(".tile"), page.find(".tile", "cart.py")
    assert re.match("billing/webhooks.py: 8 episodes.*recurs", worst.accessible_name)
    areas = [box["width"] * box["height"] for box in (worst.rect, other.rect)]
    assert areas[0] / areas[1] == pytest.approx(8 / 4, rel=0.02)
    assert "A coupon survives" in page.texts("#waiting .row")[0]
    assert "recurred 4×" in page.texts("#recurring .row")[0]
    assert set(page.texts("#stale .tag")) == {"missing", "changed"}
    page.find("#stale .why", "is gone: mail/send.py. It was last confirmed on 2026-07-14.")
    page.find("#stale .why", "ANALYZER no longer exists")


def test_search(page, demo):
    search(page.open(demo), "RÉLAY  idle")
    page.count(ROWS, 1)
    page.find(ROWS, "The relay drops idle connections")
    search(page, "db/")
    Select(page.find("select[name=status]")).select_by_visible_text("lesson")
    page.count(ROWS, 1)
    page.driver.refresh()
    page.count(ROWS, 1)
    search(page, "(.*")
    page.find("#found", "No claim matches")


def test_a_path_finds_what_recall_gives(page, repo):
    globs = ["lib", "lib/*.sh", "**/*.{md,txt}", "*.sh", "lib/[a-b].?h", "lib/[!a].sh", "docs/**"]
    for at, glob in enumerate([*globs, "*a" * 30 + "b"]):
        repo.lesson(f"trouble w{at}x", f"topic:t{at}", applies_to=[glob])
    page.open(report_of(repo))
    for path in ("lib/a.sh", "./lib/b.sh", "lib/deep/new.sh", "docs/guide.md", "a" * 60 + ".txt"):
        results = repo.knowledge().recall(files=[path], limit=20).results
        recalled = {result.statement for result in results}
        search(page, path)
        assert recalled
        assert set(page.texts("#results .statement")) == recalled, path


def test_search_takes_what_people_paste(page, repo):
    own = repo.lesson("it prints too soon", "lib/a.sh").statement
    folder = repo.lesson("soon too many scripts", "lib").statement
    mention = repo.lesson("never call lib/a.sh from /watch", "topic:calls").statement
    repo.write(
        "more.jsonl", jsonl({"type": "convention", "id": "mx-4f9a1c", "content": "use tabs"})
    )
    repo.cli("knowledge", "import", "mulch", "more.jsonl")
    of_the_file = [own, folder, mention]
    queries = {
        "lib/a.sh:42": of_the_file,
        "./lib/a.sh:42:7": of_the_file,
        "lib/a.sh#L4-L9": of_the_file,
        f"{repo.root}/lib/a.sh": of_the_file,
        "C:\\lib\\elsewhere\\lib\\a.sh:3": of_the_file,
        "/lib/elsewhere/lib/new.sh": [folder],
        "/watch": [mention],
        '"too soon"': [own],
        "“soon too” scripts": [folder],
        "mx-4f9a1c": ["use tabs"],
    }
    page.open(report_of(repo))
    for query, statements in queries.items():
        search(page, query)
        assert page.texts("#results .statement") == statements, query


def test_a_link_by_short_id_opens_and_an_unknown_one_says_so(page, repo):
    lesson, _ = repo.lesson(), repo.lesson("b.sh needs bash", "lib/b.sh")
    report = report_of(repo)
    page.open(report, f"#record={lesson.digest[:8]}").find("#statement", lesson.statement)
    page.open(report, f"#record={lesson.id[:6]}").find("#statement", "2 claims have an id")
    page.find("dialog a", lesson.statement).click()
    page.find("#statement", lesson.statement)
    page.open(report, "#record=<b>0000</b>").find("#statement", "No record has this id")
    page.find("dialog code", "<b>0000</b>")
    close(page)
    page.find("#overview")


def test_on_a_phone_the_bars_can_be_read_and_close_stays_in_view(page, demo):
    page.open(demo).find("a.column")
    page.resize(375, 640)
    page.find("#timeline", "by month")
    bars = page.driver.find_elements("css selector", "a.column")
    assert min(min(bar.size.values()) for bar in bars) >= 44
    day, count = bars[0].text.split()
    assert day == "2026-07-01"
    bars[0].click()
    page.find("#found", f"{count} claims")
    page.find(ROWS).click()
    scrolled = "(arguments[0].scrollTop = 10000, arguments[0].scrollTop)"
    button = page.find("dialog header button")
    assert page.run(scrolled, page.find("dialog")) > 100
    assert 0 <= page.run("arguments[0].getBoundingClientRect().top", button) < 100


def test_drilling_down_and_back(page, demo):
    page.open(demo).find(".tile", "migrations").click()
    page.count(ROWS, 2)
    assert page.texts(".facts")[0].endswith("2026-07-17")
    page.find(ROWS).click()
    page.find("dialog", "enforced, by .github/workflows/ci.yml")
    assert {"recorded", "seen again", "promote", "gate"} < set(page.texts(".history strong"))
    page.driver.refresh()
    page.find("#statement", "Adding an index")
    page.driver.back()
    page.count("dialog", 0)
    page.find(".chip").click()
    page.count(ROWS, 16)
    page.find("#to-overview").click()
    page.find(".rung", "gated").click()
    page.find(ROWS, "Round tax")
    page.driver.back()
    bar = page.find("a.column")
    label = bar.accessible_name
    bar.click()
    page.find("#found", label.rpartition(": ")[2])


def test_a_tile_lists_what_it_counts(page, repo):
    repo.lesson()
    repo.knowledge().retire(repo.lesson("it once needed bash").id, reason="fixed")
    page.open(report_of(repo)).find(".tile", "1 claim").click()
    page.count(ROWS, 1)


@pytest.mark.parametrize("onward", [False, True])
def test_back_after_closing_a_record_leaves_the_list(page, repo, onward):
    old, new = repo.lesson(), repo.lesson("b.sh needs bash", "lib/b.sh")
    repo.knowledge().retire(old.id, reason="replaced", by=new.id)
    page.open(report_of(repo)).find("#to-records").click()
    page.find(ROWS, old.statement).click()
    page.find("#statement", old.statement)
    if onward:
        page.find("dialog a", new.statement).click()
        page.find("#statement", new.statement)
    close(page)
    page.count(ROWS, 2)
    page.driver.back()
    page.find("#overview")
    assert page.texts("dialog") == []


def test_closing_a_linked_record_stays_on_the_page(page, repo):
    lesson = repo.lesson()
    page.open(report_of(repo), f"#record={lesson.id}").find("#statement")
    close(page)
    page.find("#overview")


def test_a_copied_command_runs_with_what_was_typed(page, repo):
    lesson = repo.lesson()
    repo.git("rm", "-q", "lib/a.sh")
    repo.write("lib/it's $new.sh", "echo new\n")
    page.open(report_of(repo), f"#record={lesson.id}")
    copy = page.find(".remedy button")
    assert not copy.is_enabled()
    page.find(".remedy input").send_keys("lib/it's $new.sh")
    copy.click()
    page.find(".remedy button", "Copied")
    close(page)
    box = page.find("#search")
    box.send_keys(Keys.CONTROL, "v")
    repo.cli(*shlex.split(eventually(lambda: box.get_property("value")))[1:])
    assert repo.knowledge().show(lesson.id)[0].about == "lib/it's $new.sh"


def test_an_import_names_its_source(page, repo):
    repo.write("notes.md", "- Always run the formatter before you commit a change\n")
    repo.cli("knowledge", "import", "markdown", "notes.md")
    page.open(report_of(repo)).find("#waiting .row", "imported from markdown").click()
    page.find(".history", "recorded (imported from markdown)")
    page.find("dl", "notes.md")


def test_by_keyboard_alone(page, demo):
    page.open(demo).press("/")
    for keys in ("shop/", Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.UP, Keys.ENTER):
        page.press(keys)
    page.find("dialog", "hardwon knowledge promote")
    close(page)
    page.focused(page.find("#results li:nth-child(2) .row"))
    page.press(Keys.ENTER)
    page.find("dialog")


def test_going_back_returns_the_focus_to_the_map(page, demo):
    tile = page.open(demo).find(".tile:nth-child(3)")
    tile.send_keys(Keys.ENTER)
    page.focused(page.find("#found"))
    page.driver.back()
    page.focused(tile)


def test_markup_stays_text(page, repo):
    subject = "topic:<u>under</u>"
    lesson = repo.lesson(MARKUP, subject, detail=f"{MARKUP}\n\u202eevil", evidence=["doc:<s>x"])
    repo.knowledge().amend(lesson.id, summary=MARKUP, verified_by=MARKUP, reason=MARKUP)
    repo.observe(MARKUP + " again", subject)
    page.open(report_of(repo)).find(".tile").click()
    page.find(ROWS).click()
    page.find(".history", MARKUP)
    assert page.texts("#statement") == [MARKUP.replace("`", "")]
    assert page.texts(".detail") == [f"{MARKUP}\n\\u202eevil"]
    close(page)
    search(page, "<img src")
    page.count(ROWS, 2)
    assert page.run("document.querySelectorAll('body :is(img, b, i, u, s, style)').length") == 0


@pytest.mark.usefixtures("tab")
def test_the_policy_stops_what_a_slip_would_let_in(name, repo):
    # In a browser of its own, as its errors can arrive late and would fail the next test.
    with launch(name) as page:
        page.open(report_of(repo)).find("#nothing", "Nothing is recorded yet")
        assert page.run("fetch('data:,x').then(() => 'fetched', () => 'stopped')") == "stopped"
        with pytest.raises(Exception, match=r"TrustedHTML|blocked by CSP"):
            page.run("document.body.innerHTML = '<b>x</b>'")


def test_light_and_dark(page, name, demo):
    colour = "getComputedStyle(document.documentElement).backgroundColor"
    with launch(name, dark=True) as other:
        dark = other.open(demo).run(colour)
    assert page.open(demo).run(colour) != dark
    page.find("#theme").click()
    assert page.run(colour) == dark


def test_a_narrow_screen_never_scrolls_sideways(page, repo):
    repo.lesson("w" * 900, "deep/" * 30 + "file.py", detail="d" * 900)
    repo.observe("v" * 900, "topic:" + "t" * 100)
    page.open(report_of(repo), size=(320, 640))
    wider = (
        "[...document.querySelectorAll('html, dialog')].some((e) => e.scrollWidth > e.clientWidth)"
    )
    for target in (".tile", ROWS, "#statement"):
        element = page.find(target)
        assert not page.run(wider), target
        element.click()


def test_dates_far_apart_fit_the_timeline(page, repo, set_clock):
    repo.observe()
    set_clock("1971-01-01T00:00:00Z")
    repo.observe("an old one")
    set_clock("2026-01-01T00:00:00Z")
    page.open(report_of(repo)).count("a.column", 2)
    assert len(page.texts(".column")) <= 54


def test_ten_thousand_claims_draw_a_page_at_a_time(page, repo):
    many = (
        {"kind": "defect", "subject": f"topic:part{n % 700}", "statement": f"trouble w{n}x here"}
        for n in range(10_000)
    )
    repo.cli("knowledge", "observe", "--stdin", stdin=jsonl(*many))
    page.open(report_of(repo)).find("#to-records").click()
    page.find("#found", "10,000 claims")
    page.find("#more").click()
    page.count(ROWS, 100)
    assert page.run("document.querySelectorAll('*').length") < 2000
    search(page, "w9876x")
    page.find(ROWS).click()
    page.find("#statement", "trouble w9876x here")


@needs_real
def test_every_record_of_a_real_store_opens(page, repo):
    repo.cli("knowledge", "import", "mulch", REAL / "mulch" / "overstory" / ".mulch")
    page.open(report_of(repo), size=(375, 700)).find(".switch [aria-pressed=true]", "claims")
    assert min(page.run("[...document.querySelectorAll('.tile')].map((e) => e.offsetWidth)")) >= 88
    too_wide = """JSON.parse(document.getElementById("data").textContent).records.filter((each) => {
        drawDetail(each);
        const dialog = document.querySelector("dialog");
        return dialog.scrollWidth > dialog.clientWidth;
    }).length"""
    assert page.run(too_wide) == 0


def test_a_lesson_shows_its_additions_as_unreviewed(page, repo):
    lesson = repo.lesson(detail="reviewed advice")
    repeat = repo.observe(detail="other advice", applies_to=["docs"])
    for record in (repeat, lesson):
        page.open(report_of(repo), f"#record={record.id}").find(".remedy", "--accept-additions")
        addition = page.find("#detail li", "other advice")
        assert re.search("unreviewed.*applies to docs", addition.text, re.DOTALL)
    assert page.texts("#detail p.detail") == ["reviewed advice"]
