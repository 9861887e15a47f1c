"""Drives the report's tables, lists and addresses in a real browser."""

import re

import pytest
from report.analysis.made_up import dice, store

from arena.report.analysis.summary import summarise
from arena.report.html.page import report_page
from arena.store.database import Database

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")


def test_a_ranking_explains_each_column_and_when_sorted_names_the_neighbour_it_means(report, visit):
    page = visit(report)
    expect(page.locator("h1")).to_contain_text(page.locator("#overall bdi").first.inner_text())
    table = page.locator("#game-1 .ranking")
    ranked = table.locator("bdi").all_inner_texts()
    expect(table.locator(".close-call").first).to_have_css("border-bottom-style", "dashed")
    table.get_by_role("button", name="Forfeits").click()
    expect(table.locator("tbody th").first).to_have_text("shouts")
    table.get_by_role("button", name="Bot").press("Enter")
    expect(table.locator("tbody th").first).to_have_text("<img src=x onerror=alert(1)>")
    expect(table.locator(".close-call").first).not_to_have_css("border-bottom-style", "dashed")
    leader = table.locator("tr", has=page.locator("bdi", has_text=ranked[0]))
    expect(leader.locator(".above small")).to_have_text(ranked[1])
    table.get_by_role("button", name="#").click()
    expect(leader.locator(".above small")).to_be_hidden()
    titles = table.locator("thead button, thead .interval").evaluate_all(
        "cells => cells.map(cell => cell.firstChild.textContent)"
    )
    assert {*titles, "house"} <= set(page.locator("#reading dt").all_inner_texts())
    expect(page.locator("#idle")).to_contain_text("absent entered no game")


@pytest.mark.slow
def test_each_side_of_a_pair_is_offered_its_widest_win(contest, report, visit):
    widest = {}
    for match in contest.matches("run"):
        if match["game"] == "playoff-match" and not match["faults"]:
            totals = [sum(hand["scores"][seat] for hand in match["hands"]) for seat in (0, 1)]
            (low, loser), (high, winner) = sorted(zip(totals, match["players"], strict=True))
            if high - low > widest.get((winner, loser), (0,))[0]:
                widest[winner, loser] = high - low, match["match"]
    ranks = {name: row["rank"] for name, row in contest.ranking("run").items()}
    assert any(ranks[winner] > ranks[loser] for winner, loser in widest)
    page = visit(report)
    for (winner, loser), (_, number) in widest.items():
        page.goto(f"{report.as_uri()}#pair-0-{ranks[loser]}-{ranks[winner]}")
        link = page.get_by_role("link", name=f"Widest win for {winner}")
        expect(link).to_have_attribute("href", f"#match-{number}")


@pytest.mark.slow
def test_closing_goes_back_to_the_list_and_leaves_no_dead_step(report, visit):
    page = visit(report, "#reading")
    page.get_by_role("navigation").get_by_role("link", name="playoff-match").click()
    for close in (lambda: page.keyboard.press("Escape"), page.go_back):
        page.locator("#game-0 .grid a").first.click()
        scrolled = page.evaluate("scrollY")
        page.locator("#list a").first.click()
        page.get_by_label("Next move").click()
        expect(page).to_have_url(re.compile(r"#match-\d+-1-1$"))
        close()
        expect(page).to_have_url(re.compile("#pair-0-1-2$"))
        expect(page.locator("#replay")).to_be_hidden()
        expect(page.locator("#list a").first).to_be_focused()
        page.locator("#list").get_by_label("Close").click()
        expect(page).to_have_url(re.compile("#game-0$"))
        assert page.evaluate("scrollY") == scrolled
    page.go_back()
    expect(page).to_have_url(re.compile("#reading$"))


def test_an_address_opens_a_worst_move_or_says_why_a_match_is_absent(contest, report, visit):
    bots = contest.report("run")["games"][0]["mistakes"]["bots"]
    blunder = next(bot for bot in bots if bot["bot"] == "random")["worst_moves"][0]
    fragment = f"#match-{blunder['match']}-{blunder['hand']}-{blunder['move_number']}"
    page = visit(report, fragment)
    assert page.locator(f'.bots a[href="{fragment}"]').count() == 1
    expect(page.locator(".caption")).to_contain_text(
        f"{blunder['better']} was {blunder['cost']} points better"
    )
    page.keyboard.press("Escape")
    expect(page).to_have_url(report.as_uri())
    last = len(contest.matches("run"))
    page.goto(f"{report.as_uri()}#match-{last + 1}")
    expect(page.locator("#list")).to_contain_text(f"no match {last + 1}. Its matches go from 1 to")
    page.goto(f"{report.as_uri()}#match-{last}")
    expect(page.locator("#list")).to_contain_text(f"arena replay --match {last}")


def test_a_count_of_forfeits_leads_to_their_cause_which_stays_text(report, visit):
    page = visit(report)
    page.locator("#overall .forfeits a").click()
    page.locator("#list").get_by_role("link", name="forfeited").first.click()
    details = page.locator("details[open]")
    expect(details.get_by_role("heading", name="Forfeits")).to_be_in_viewport()
    expect(details).to_contain_text("</script><!--<script> (shouts.py, line 2)")
    details.get_by_role("link", name="match").click()
    expect(page.locator(".caption")).to_contain_text("shouts forfeits")


@pytest.mark.slow
def test_the_overall_table_leads_to_each_game_and_the_way_between_stays_in_view(report, visit):
    page = visit(report)
    expect(page.get_by_role("heading", name="Overall ranking")).to_be_in_viewport()
    page.locator("#overall").get_by_role("link", name="greedy").click()
    page.get_by_role("link", name="playoff-difference: number 1").click()
    place = page.locator("#game-1 details[open] .place")
    expect(place).to_contain_text("greedy is number 1 of 4")
    expect(place).to_be_in_viewport()
    expect(page.locator("nav [aria-current=true]")).to_have_text("playoff-difference")
    expect(page.locator("nav")).to_be_in_viewport()


@pytest.mark.slow
def test_a_phone_shows_the_plain_columns_and_keeps_names_by_their_figures(report, visit):
    page = visit(
        report, "#game-1", java_script_enabled=False, viewport={"width": 375, "height": 553}
    )
    table = page.locator("#game-1 .ranking")
    expect(table.locator("tbody tr")).to_have_count(4)
    expect(page.locator("#game-1 .grid a")).to_have_count(12)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for title in ("Could rank", "Above next", "Points"):
        expect(table.locator("thead th", has_text=title)).to_be_in_viewport(ratio=0.99)
    table.evaluate("table => table.parentNode.scrollLeft = 9999")
    expect(table.locator("tbody .interval").first).to_be_in_viewport(ratio=0.9)
    expect(table.locator("tbody th").first).to_be_in_viewport(ratio=0.99)


@pytest.mark.slow
def test_past_the_solvers_budget_a_worst_move_is_still_marked(contest, sh, visit, monkeypatch):
    monkeypatch.setattr("arena.report.html.page._MOST_POSITIONS", 0)
    with Database(contest.folder / "run") as database:
        page = visit(sh.write("quick.html", report_page(database, summarise(database))))
    page.locator("#game-0 .ranking").get_by_role("link", name="random").click()
    page.locator("details[open]").get_by_role("link", name="Match").first.click()
    expect(page.locator(".caption")).to_contain_text("Mistake:")
    assert page.locator(".moves .bad").count() == page.locator(".marks i").count() > 0


@pytest.mark.slow
def test_a_knockout_is_drawn_and_each_tie_leads_to_its_matches(sh, visit):
    bots = {name: dice(seed=seed) for seed, name in enumerate(["a", "b", "<c>", "d", "e"])}
    store(sh, "run", bots, 4, pairing="knockout")
    page = visit(sh.write("cup.html", sh("report run --format html").stdout))
    stages = page.locator(".bracket .stage")
    expect(stages.locator("h4")).to_have_text(["Quarter-finals", "Semi-finals", "Final"])
    expect(stages.first.get_by_text("has a bye")).to_have_count(3)
    expect(stages.first.locator("bdi", has_text="<c>")).to_have_count(1)
    winner = stages.last.locator(".strong bdi").inner_text()
    expect(page.locator("h1")).to_have_text(f"{winner} wins the knockout")
    stages.last.get_by_role("link", name=f"{winner} beats").click()
    expect(page.locator("#list h2")).to_contain_text(winner)
