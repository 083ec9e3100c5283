"""The report in real Chromium. Every test also fails on a request, an error or a dialog."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser import chromium, demo_store
from support import REAL, jsonl, needs_real

MARKUP = (
    "</script><img src=x onerror=alert(1)><b>bold</b> <!-- $data `<i>x</i>` "
    "<style>@import 'x.css'</style>"
)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def engine():
    with chromium.launch() as browser:
        yield browser


@pytest.fixture
def visit(engine):
    contexts, trouble = [], []

    def open_(report, **options):
        url = Path(report).as_uri()
        contexts.append(engine.new_context(**options))
        page = contexts[-1].new_page()
        page.on("request", lambda sent: sent.url.partition("#")[0] == url or trouble.append(sent))
        for event in ("console", "pageerror", "dialog", "popup"):
            page.on(event, lambda what: trouble.append(what))
        page.goto(url)
        page.trouble = trouble
        return page

    yield open_
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture(scope="session")
def made():
    return {}


@pytest.fixture
def demo(made, tmp_path):
    """Made once, but inside a test, where the environment is cleared."""
    if not made:
        made["path"] = report_of(demo_store.build(tmp_path / "demo-shop"))
    return made["path"]


def report_of(repo):
    return repo.json("report")["path"]


def rows(page):
    return page.locator("#results .row")


def fits(page):
    wider = "[document.documentElement, dialog].some((e) => e.scrollWidth > e.clientWidth)"
    return not page.evaluate(wider)


def test_the_overview_answers_its_questions(visit, demo):
    page = visit(demo)
    expect(page.locator(".figure strong")).to_have_text(["10", "14", "3", "2", "2"])
    expect(page.locator(".rung strong")).to_have_text(["1", "1", "2", "4", "2"])
    worst, other = page.locator(".tile").first, page.locator(".tile", has_text="cart.py")
    expect(worst).to_have_accessible_name(re.compile("billing/webhooks.py: 8 episodes.*recurs"))
    areas = [box["width"] * box["height"] for box in (worst.bounding_box(), other.bounding_box())]
    assert areas[0] / areas[1] == pytest.approx(8 / 4, rel=0.02)
    expect(page.locator("#waiting .row").first).to_contain_text("A coupon survives")
    expect(page.locator("#recurring .row").first).to_contain_text("recurred 4×")
    expect(page.locator("#doubted .tag")).to_contain_text(["missing", "changed", "no evidence"])


def test_search(visit, demo):
    page = visit(demo)
    search = page.get_by_role("searchbox")
    search.press_sequentially("RÉLAY  idle")
    expect(rows(page)).to_have_count(1)
    expect(rows(page)).to_contain_text("The relay drops idle connections")
    search.fill("billing/")
    page.get_by_role("combobox", name="status").select_option("lesson")
    expect(rows(page)).to_have_count(2)
    page.reload()
    expect(rows(page)).to_have_count(2)
    search.fill("(.*")
    expect(page.locator("#found")).to_have_text("No record matches")


def test_drilling_down_and_back(visit, demo):
    page = visit(demo)
    page.locator(".tile", has_text="migrations").click()
    expect(rows(page)).to_have_count(6)
    rows(page).first.click()
    steps = page.locator(".history strong")
    expect(steps).to_contain_text(["recorded", "seen again", "promote", "amend", "gate"])
    expect(page.get_by_role("dialog")).to_contain_text("enforced, by .github/workflows/ci.yml")
    page.reload()
    expect(page.locator("#statement")).to_contain_text("Adding an index")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.locator(".chip").click()
    expect(rows(page)).to_have_count(45)
    page.get_by_role("link", name="Overview").click()
    page.locator(".rung", has_text="gated").click()
    expect(rows(page)).to_contain_text(["Round tax"])
    page.go_back()
    bar = page.locator("a.column").last
    label = bar.get_attribute("aria-label")
    bar.click()
    expect(page.locator("#found")).to_have_text(label.rpartition(": ")[2])


def test_by_keyboard_alone(visit, demo):
    page = visit(demo)
    page.keyboard.press("/")
    page.keyboard.type("coupon")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("hardwon knowledge promote")
    page.keyboard.press("Escape")
    expect(rows(page).nth(1)).to_be_focused()
    page.wait_for_url(re.compile("coupon$"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_going_back_returns_the_focus_to_the_map(visit, demo):
    page = visit(demo)
    tile = page.locator(".tile").nth(2)
    tile.press("Enter")
    expect(page.locator("#found")).to_be_focused()
    page.go_back()
    expect(tile).to_be_focused()


def test_markup_stays_text(visit, repo):
    subject = "topic:<u>under</u>"
    lesson = repo.lesson(MARKUP, subject, detail=f"{MARKUP}\n\u202eevil", evidence=["doc:<s>x"])
    repo.knowledge().amend(lesson.id, summary=MARKUP, verified_by=MARKUP, reason=MARKUP)
    repo.observe(MARKUP + " again", subject)
    page = visit(report_of(repo))
    made_up = page.locator("body :is(img, b, i, u, s, style)")
    page.locator(".tile").click()
    rows(page).first.click()
    expect(page.locator("#statement")).to_have_text(MARKUP.replace("`", ""))
    expect(page.locator(".detail")).to_have_text(f"{MARKUP}\n\\u202eevil")
    expect(page.locator(".history")).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    page.get_by_role("searchbox").fill("<img src")
    expect(rows(page)).to_have_count(2)
    expect(made_up).to_have_count(0)


def test_the_policy_stops_what_a_slip_would_let_in(visit, repo):
    page = visit(report_of(repo))
    expect(page.locator("#nothing")).to_contain_text("Nothing is recorded yet")
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'stopped')") == "stopped"
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>x</b>'")
    page.close()
    page.trouble.clear()  # Chromium's own complaints about the two


def test_light_and_dark(visit, demo):
    colour = "getComputedStyle(document.documentElement).backgroundColor"
    light, dark = (visit(demo, color_scheme=scheme) for scheme in ("light", "dark"))
    assert light.evaluate(colour) != dark.evaluate(colour)
    light.locator("#theme").click()
    assert light.evaluate(colour) == dark.evaluate(colour)


def test_a_narrow_screen_never_scrolls_sideways(visit, repo):
    repo.lesson("w" * 900, "deep/" * 30 + "file.py", detail="d" * 900)
    repo.observe("v" * 900, "topic:" + "t" * 100)
    page = visit(report_of(repo), viewport={"width": 320, "height": 640})
    for target in (".tile", "#results .row", "#statement"):
        expect(page.locator(target).first).to_be_visible()
        assert fits(page), target
        page.locator(target).first.click()


def test_dates_far_apart_fit_the_timeline(visit, repo, set_clock):
    repo.observe()
    set_clock("1971-01-01T00:00:00Z")
    repo.observe("an old one")
    set_clock("2026-01-01T00:00:00Z")
    page = visit(report_of(repo))
    expect(page.locator("a.column")).to_have_count(2)
    assert page.locator(".column").count() <= 54


def test_ten_thousand_records_draw_a_page_at_a_time(visit, repo):
    many = (
        {"kind": "defect", "subject": f"topic:part{n % 700}", "statement": f"trouble w{n}x here"}
        for n in range(10_000)
    )
    repo.cli("knowledge", "observe", "--stdin", stdin=jsonl(*many))
    page = visit(report_of(repo))
    page.get_by_role("link", name="Records", exact=True).click()
    expect(page.locator("#found")).to_have_text("10,000 records")
    page.locator("#more").click()
    expect(rows(page)).to_have_count(100)
    assert page.locator("*").count() < 2000
    page.get_by_role("searchbox").fill("w9876x")
    rows(page).click()
    expect(page.locator("#statement")).to_have_text("trouble w9876x here")


@needs_real
def test_every_record_of_a_real_store_opens(visit, repo):
    repo.cli("knowledge", "import", "mulch", REAL / "mulch" / "overstory" / ".mulch")
    page = visit(report_of(repo), viewport={"width": 375, "height": 700})
    expect(page.locator(".switch [aria-pressed=true]")).to_have_text("records")
    assert min(tile.bounding_box()["width"] for tile in page.locator(".tile").all()) >= 88
    too_wide = """data.records.filter((record) => {
        drawDetail(record);
        return dialog.scrollWidth > dialog.clientWidth;
    }).length"""
    assert page.evaluate(too_wide) == 0


def test_a_lesson_shows_its_additions_as_unreviewed(repo, visit):
    lesson = repo.lesson(detail="reviewed advice")
    repo.observe(detail="other advice", applies_to=["docs"])
    page = visit(report_of(repo))
    page.goto(f"{page.url}#record={repo.knowledge().show(lesson.digest)[0].id}")
    expect(page.locator("#detail p.detail")).to_have_text("reviewed advice")
    addition = page.locator("#detail li", has_text="other advice")
    expect(addition).to_contain_text(re.compile("unreviewed.*applies to docs"))
