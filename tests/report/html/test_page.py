"""Drives report.html in a real browser."""

import os
import shutil

import pytest
from support import FIRST, RANDOM, Shell

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
BROWSER = os.environ.get("ARENA_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
HOSTILE = "<img src=x onerror=alert(1)>"
pytestmark = [
    pytest.mark.skipif(not BROWSER, reason="no Chromium found: install it, or set ARENA_BROWSER"),
    pytest.mark.xdist_group("browser"),
]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=BROWSER)


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("contest"))
    sh.write(f"bots/{HOSTILE}.py", FIRST)
    sh.write("bots/shouts.py", "def play(state):\n    raise ValueError('</script><!--<script>')")
    sh(
        "run bots greedy random --game playoff-match --game combination-turnover "
        "--rounds 12 --seed 1 --out run"
    )
    return sh


@pytest.fixture
def visit(browser):
    """Opens a file, and afterwards checks that it made no error, no alert and no request."""
    complaints, contexts = [], []

    def open_file(path, fragment="", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on(
            "request",
            lambda request: request.url.startswith(path.as_uri()) or complaints.append(request.url),
        )
        page.goto(path.as_uri() + fragment)
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert complaints == []


def totals_shown(page):
    return [int(text) for text in page.locator("#scores tbody td:last-child").all_inner_texts()]


def totals(match):
    return [sum(hand["scores"][seat] for hand in match["hands"]) for seat in (0, 1)]


def test_the_ranking_sorts(contest, visit):
    page = visit(contest.folder / "run/report.html")
    expect(page.locator("h1")).to_contain_text("greedy")
    table = page.locator("#game-0 .ranking")
    table.get_by_role("button", name="Forfeits").click()
    expect(table.locator("tbody th").first).to_have_text("shouts")
    table.get_by_role("button", name="Bot").press("Enter")
    expect(table.locator("tbody th").first).to_have_text(HOSTILE)


@pytest.mark.parametrize("game", [0, 1])
def test_a_cell_leads_to_a_replay_that_steps_to_the_true_score(contest, visit, game):
    page = visit(contest.folder / "run/report.html")
    page.locator(f"#game-{game} .grid a").first.click()
    page.locator("#pair a").last.click()
    expect(page.locator("#viewer")).to_be_visible()
    match = contest.matches("run")[int(page.url.split("#match-")[1]) - 1]
    moves = [move for hand in match["hands"] for move in hand["moves"]]
    assert totals_shown(page) == [0, 0]
    page.get_by_label("Next move").click()
    expect(page.locator("#caption b")).to_have_text(moves[0])
    assert page.locator("#felt .cause").count() >= 1 == page.locator("#felt .placed").count()
    for _ in moves:
        page.keyboard.press("ArrowRight")
    assert totals_shown(page) == totals(match)
    expect(page.locator("#caption")).to_contain_text("wins")
    page.locator("#slider").fill("0")
    assert totals_shown(page) == [0, 0]
    page.keyboard.press("Escape")
    page.wait_for_url("**#-")
    page.locator(f"#game-{game} .grid a").first.click()
    expect(page.locator("#pair")).to_be_visible()


def test_a_worst_move_has_a_link_of_its_own(contest, visit):
    blunder = contest.report("run")["games"][0]["mistakes"]["bots"][2]["worst_moves"][0]
    fragment = f"#match-{blunder['match']}-{blunder['hand']}-{blunder['move_number']}"
    page = visit(contest.folder / "run/report.html", fragment)
    assert page.locator(f'.bots a[href="{fragment}"]').count() == 1
    expect(page.locator("#caption")).to_contain_text(
        f"{blunder['better']} was {blunder['cost']} points better"
    )


def test_a_forfeit_stays_text(contest, visit):
    page = visit(contest.folder / "run/report.html")
    page.locator("#game-0 .ranking").get_by_role("link", name="shouts").click()
    details = page.locator("details[open]")
    expect(details).to_contain_text("</script><!--<script> (shouts.py, line 2)")
    details.get_by_role("link", name="match").click()
    expect(page.locator("#caption")).to_contain_text("shouts forfeits")


def test_the_tables_read_without_javascript_and_fit_a_phone(contest, visit):
    phone = {"width": 360, "height": 740}
    page = visit(contest.folder / "run/report.html", java_script_enabled=False, viewport=phone)
    expect(page.locator("#game-1 .ranking tbody tr")).to_have_count(4)
    expect(page.locator("#game-1 .grid a")).to_have_count(12)
    assert page.evaluate("document.documentElement.scrollWidth") <= phone["width"]


def test_any_match_makes_a_page_and_a_plugin_shows_its_printed_state(sh, plugin, visit):
    sh("run grabber random --game pebbles --rounds 3")
    page = visit(sh.write("one.html", sh("replay --match 3 --format html").stdout))
    match = sh.matches()[2]
    expect(page.locator("#felt pre")).to_contain_text(f"({match['deal']} left)")
    page.get_by_label("Last position").click()
    assert totals_shown(page) == totals(match)


def test_a_hundred_bots_fit_in_five_megabytes(sh, visit):
    for number in range(100):
        sh.write(f"bots/entry number {number}.py", RANDOM)
    sh("run bots --game playoff --game playoff-match --rounds 1 --out run")
    assert (sh.folder / "run/report.html").stat().st_size < 5_000_000
    page = visit(sh.folder / "run/report.html")
    expect(page.locator("#game-0 .ranking tbody tr")).to_have_count(100)
    page.locator("#game-0 .grid a").last.click()
    expect(page.locator("#pair")).to_contain_text("arena replay --match")
