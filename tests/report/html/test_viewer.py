"""Drives the replay viewer in a real browser."""

import re
from itertools import product

import pytest
from envelopes import DRAWN
from support import FIRST, Shell

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.slow]


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("both games"))
    games = "--game playoff-match --game combination-turnover"
    sh(f"run greedy random {games} --rounds 1 --workers 1 --seed 1 --out run")
    return sh


@pytest.fixture(scope="module")
def matches(contest):
    return {match["game"].split("-")[0]: match for match in contest.matches("run")}


@pytest.fixture(scope="module")
def lone(contest, matches):
    return {
        game: contest.write(
            f"{game}.html", contest(f"replay run --match {match['match']} --format html").stdout
        )
        for game, match in matches.items()
    }


def part(page, name):
    return page.locator(f"[data-part={name}]")


def totals_shown(page):
    return [int(text) for text in page.locator(".scores tbody td:last-child").all_inner_texts()]


def totals(match):
    return [sum(hand["scores"][seat] for hand in match["hands"]) for seat in (0, 1)]


@pytest.mark.parametrize("game", ["playoff", "combination"])
def test_a_replay_steps_to_the_true_score_in_the_terminals_words(
    contest, matches, lone, visit, game
):
    page, match = visit(lone[game]), matches[game]
    moves = [move for hand in match["hands"] for move in hand["moves"]]
    assert totals_shown(page) == [0, 0]
    page.get_by_label("Next move").click()
    expect(page.locator(".caption .move")).to_have_text(moves[0])
    assert page.locator(".felt .cause").count() >= 1 == page.locator(".felt .placed").count()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".caption .move")).to_have_text(moves[1])
    assert part(page, "slider").get_attribute("max") == str(len(moves) + 1)
    page.keyboard.press("End")
    assert totals_shown(page) == totals(match)
    terminal = " ".join(contest(f"replay run --match {match['match']}").stdout.split())
    said = page.locator(".transcript :is(.remarks, .bad, .result), .key dd:nth-of-type(-n+5)")
    sentences = [text for text in said.all_text_contents() if text]
    assert len(sentences) > 7 and all(text in terminal for text in sentences)


def test_board_scores_and_buttons_are_seen_together_and_next_stays_put(report, visit):
    page = visit(report)
    for game, (width, height) in product((0, 1), [(1366, 625), (375, 553), (844, 340)]):
        page.set_viewport_size({"width": width, "height": height})
        page.goto(f"{report.as_uri()}#pair-{game}-1-2")
        page.locator("#list a").first.click()
        expect(page.locator(".viewer")).to_be_visible()
        places, astray = page.evaluate("""() => {
            const next = document.querySelector("[data-part=next]");
            const places = new Set(), astray = [];
            const within = (a, b) => a.top >= b.top && a.bottom <= b.bottom
                && a.left >= b.left && a.right <= b.right;
            const check = (selector, frame) => document.querySelectorAll(selector).forEach(
                (each) => within(each.getBoundingClientRect(), frame) || astray.push(selector));
            const screen = new DOMRect(0, 0, innerWidth, innerHeight);
            for (let moved = true; moved; ) {
                places.add(JSON.stringify(next.getBoundingClientRect()));
                check(".viewer :is(.card, .scores, .caption, .button)", screen);
                const middle = document.querySelector(".middle").getBoundingClientRect();
                check(".middle .card:not(.placed)", middle);
                moved = next.ariaDisabled === "false";
                for (let step = 0; step < 3; step++) next.click();
            }
            return [places.size, astray];
        }""")
        assert (places, astray) == (1, []), width
        page.keyboard.press("Escape")
        expect(page.locator(".viewer")).to_be_hidden()


def test_a_pile_and_the_key_open_to_touch_and_keyboard(report, visit):
    phone = {"viewport": {"width": 375, "height": 553}, "has_touch": True, "is_mobile": True}
    page = visit(report, "#pair-1-1-2", **phone)
    page.locator("#list a").first.tap()
    page.get_by_label("Last position").tap()
    pile = page.locator(".pile:has(i)").first
    for press in (pile.tap, lambda: pile.press("Enter")):
        press()
        expect(page.locator(".open-pile .card")).to_have_count(int(pile.locator("i").inner_text()))
        page.keyboard.press("Escape")
        expect(page.locator(".open-pile")).to_be_hidden()
    part(page, "rules").tap()
    expect(page.locator(".key dt", has_text="turn@a3")).to_be_visible()


def test_autoplay_runs_to_the_end_and_pauses(matches, lone, visit):
    page = visit(lone["playoff"], locale="en")  # a window of its own, for the clock
    page.clock.install()
    page.keyboard.press(" ")
    expect(part(page, "play")).to_have_text("Pause")
    part(page, "play").click()
    paused_at = part(page, "slider").input_value()
    page.clock.run_for(60_000)
    expect(part(page, "slider")).to_have_value(paused_at)
    part(page, "play").click()
    page.clock.run_for(200_000)
    assert totals_shown(page) == totals(matches["playoff"])
    expect(part(page, "play")).to_have_text("Play")


def test_every_mistake_is_marked_and_can_be_jumped_to(contest, matches, lone, visit):
    text = contest(f"replay run --match {matches['playoff']['match']}").stdout
    mistakes = re.findall("Mistake: .* better.", text)
    page = visit(lone["playoff"])
    expect(page.locator(".marks i")).to_have_count(len(mistakes))
    for words in [*mistakes, mistakes[0]]:
        part(page, "mistake").click()
        expect(page.locator(".caption .bad")).to_have_text(words)


def test_the_copied_link_leads_to_the_position_even_over_plain_http(lone, visit):
    page = visit(lone["combination"], permissions=["clipboard-read", "clipboard-write"])
    page.evaluate("window.clipboard = navigator.clipboard")
    for position in ("30", "40"):
        part(page, "slider").fill(position)
        part(page, "copy").click()
        expect(part(page, "copy")).to_have_text("Copied")
        expect(page).to_have_url(copied := page.evaluate("clipboard.readText()"))
        page.evaluate("Object.defineProperty(navigator, 'clipboard', {})")
    page.goto("about:blank")
    page.goto(copied)
    expect(part(page, "slider")).to_have_value("40")


def test_a_lone_replay_survives_escape_and_any_replay_prints(lone, report, visit):
    page = visit(lone["combination"])
    part(page, "slider").fill("5")
    page.keyboard.press("Escape")
    expect(part(page, "slider")).to_have_value("5")
    for printed in (page, visit(report, "#pair-1-1-2")):
        if printed is not page:
            printed.locator("#list a").first.click()
        printed.emulate_media(media="print")
        for selector in (".layout .card", ".key dd", ".transcript .result"):
            expect(printed.locator(selector).first).to_be_visible()
        assert len(re.findall(rb"/Type /Page\b", printed.pdf())) in (2, 3, 4)


def test_a_plugin_shows_its_printed_state_and_its_own_rules(sh, plugin, visit):
    sh("run grabber random --game pebbles --rounds 3")
    page = visit(sh.write("one.html", sh("replay --match 3 --format html").stdout))
    match = sh.matches()[2]
    expect(page.locator(".felt pre")).to_contain_text(f"({match['deal']} left)")
    expect(page.locator(".key")).to_contain_text("Take one to three pebbles")
    page.get_by_label("Last position").click()
    assert totals_shown(page) == totals(match)


def test_a_replay_of_three_seats_shows_all_or_one_players_view(sh, visit):
    sh.write("game.py", DRAWN)
    sh.write("first.py", FIRST)
    sh("run first.py random --game game.py --rounds 1 --out run")
    page = visit(
        sh.write("one.html", sh("replay run --match 1 --game game.py --format html").stdout)
    )
    page.get_by_label("Next move").click()
    expect(page.locator(".caption")).to_contain_text("Chance gives")
    page.get_by_label("Last position").click()
    expect(page.locator(".scores tbody td:last-child")).to_have_text(["0.6"] * 3)
    expect(page.locator(".card:not(.back)")).to_have_count(3)
    page.get_by_label("Whose view to show").select_option("0")
    expect(page.locator(".card.back")).to_have_count(2)
    assert "word" not in part(page, "transcript").text_content()
    page = visit(sh.write("bare.html", sh("report run --format html").stdout), "#match-1")
    expect(page.locator(".caption")).to_contain_text("--game game.py")
    expect(page.locator(".felt pre")).to_contain_text("say0")


def test_a_deal_is_one_step_and_a_board_of_text_shows_each_players_seat(sh, visit):
    pytest.importorskip("pyspiel")
    sh("run a=random b=random --game openspiel:kuhn_poker --rounds 1 --out run")
    replay = sh.write("one.html", sh("replay run --match 1 --format html").stdout)
    page = visit(replay, "#match-1-2")
    expect(page.locator(".badge:not(.turn)")).to_have_text(["seat 1", "seat 0"])
    for button, move in (
        ("Next move", 2),
        ("Next move", 3),
        *[("Previous move", n) for n in (2, 0)],
    ):
        page.get_by_label(button).click()
        expect(part(page, "about")).to_contain_text(f"Hand 2, move {move} ")
