"""The largest field, from made-up matches and a made-up ranking."""

from dataclasses import replace
from random import Random

import pytest
from support import GAMES

import arena
from arena.entries.entry import Entry
from arena.referee.record import Hand, Record
from arena.report.analysis.ranking import Skills, Standing
from arena.report.analysis.summary import GameSummary, summarise
from arena.report.analysis.tally import tally_run
from arena.report.html.page import report_page
from arena.sandbox.limits import Fault
from arena.store.database import Database, Writer, create_database
from arena.store.settings import Lineup, Settings

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")


def random_hands(name):
    game, rng, hands = arena.load_game(name), Random(1), []
    state = game.start(game.random_deal(rng))
    while len(hands) < 2:
        state = state.second_hand() if hands else state
        while not state.is_over:
            state = state.apply(rng.choice(state.legal_moves))
        hands.append(Hand("\t".join(map(str, state.history)), state.scores))
    return state.deal, hands


def made_up_page(folder, names, games, pairs):
    """The bots rank in the order of their names, and the last one forfeits every match."""
    entries, bots = [Entry(name, name, "f" * 64) for name in names], len(names)
    create_database(folder, Settings(games, 1, 1), entries, {"started": "", "versions": {}})
    with Database(folder) as database:
        empty = summarise(database)
    records = []
    for index, game in enumerate(games):
        deal, hands = random_hands(game)
        for pair in pairs:
            faults = {pair.index(bots - 1): Fault("exception", "oops")} if bots - 1 in pair else {}
            played = [] if faults else hands
            records.append(Record(len(records) + 1, index, 1, deal, pair, played, faults))
    with Writer(folder) as writer:
        writer.set_lineup(Lineup([list(range(bots))] * len(games), [], {}), len(records), entries)
        writer.add(records)
    ranking = [
        Standing(
            *(rank, name, False, 40 - rank / 70, 1.0, 999.0 - rank, 900.0 - rank, 1100.0 - rank),
            *(max(rank - 9, 1), min(rank + 9, bots), 500.0, 0.5, 1400, 200, 1400),
            *(int(rank == bots), 3000, *((0.6, False, 9) if rank < bots else (None,) * 3)),
            *(12.5, 10.0, 15.0),
        )
        for rank, name in enumerate(names, 1)
    ]
    with Database(folder) as database:
        parts = [
            GameSummary(tally.name, tally, Skills([], [], {}, list), ranking, None, None, None)
            for tally in tally_run(database)
        ]
        summary = replace(
            empty, games=parts, overall=ranking, matches=len(records), planned=len(records)
        )
        (folder / "report.html").write_text(report_page(database, summary), encoding="utf-8")
    return folder / "report.html"


@pytest.mark.slow
def test_any_of_two_thousand_bots_is_found_in_seven_games_within_five_megabytes(tmp_path, visit):
    names = [f"équipe {number:04} {'x' * 50}" for number in range(1, 2001)]
    pairs = [(bot, (bot + step) % 2000) for bot in range(2000) for step in (1, 700)]
    path = made_up_page(tmp_path, names, GAMES, pairs)
    assert path.stat().st_size < 5_000_000
    page = visit(path, "#bot-6-1")
    page.get_by_role("link", name="against équipe 0701").click()
    expect(page.locator("#list")).to_contain_text("Widest win for")
    page.keyboard.press("Escape")
    game = page.locator("#game-6 .ranking-box")
    game.locator("input").fill("Equipe 2000")
    expect(game.locator("tbody .rank")).to_have_text(["2000"])
    game.locator(".forfeits a").click()
    expect(page.locator("#list")).to_contain_text("could rank anywhere from 1991 to 2000")
    expect(page.locator("#list")).to_contain_text("First forfeit (exception)")


@pytest.mark.slow
def test_in_a_class_of_a_hundred_the_last_have_a_loss_to_watch_too(tmp_path, visit):
    pairs = [(bot, other) for bot in range(100) for other in range(bot)]
    pairs = [pair[:: 1 if sum(pair) % 2 else -1] for pair in pairs]
    path = made_up_page(tmp_path, [f"bot {n}" for n in range(100)], ["combination"], pairs)
    assert path.stat().st_size < 5_000_000
    page = visit(path)
    assert (
        page.evaluate("new Set(Object.values(replays).flatMap(each => each.players)).size") == 100
    )
    page.goto(path.as_uri() + "#pair-0-1-99")
    expect(page.locator("#list")).to_contain_text("arena replay --match")
