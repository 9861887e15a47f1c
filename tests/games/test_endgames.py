"""COMBINATION's own search, against the general solver."""

import runpy
import signal
from pathlib import Path
from random import Random

import pytest
from support import COMBINATIONS, needs_core

import arena
from arena.games.interface import play_through
from arena.games.solver import EndgameSolver, Solver


def endgames(name, cards, count):
    game, rng = arena.load_game(name), Random(cards)
    while count:
        state = game.start(game.random_deal(rng))
        while not state.is_over and sum(map(len, state.hands)) > cards:
            state = state.apply(rng.choice(state.legal_moves))
        if len(state.legal_moves) > 1:
            count -= 1
            yield state


@pytest.mark.parametrize("name", COMBINATIONS)
@pytest.mark.parametrize(
    ("cards", "count"),
    [(4, 40), pytest.param(7, 12, marks=pytest.mark.slow)],
)
def test_it_agrees_with_the_general_solver_and_fits_its_budgets(name, cards, count):
    for state in endgames(name, cards, count):
        general = Solver({}, 10**8)
        values = general.values(state, False)
        assert list(EndgameSolver(state.game, 10**8).values(state, False).items()) == [
            *values.items()
        ]
        assert arena.solve(state, budget=general.searched) == values
        if 0 < general.searched <= 200_000:
            with pytest.raises(arena.TooLargeToSolve):
                arena.solve(state, budget=general.searched - 1)


@needs_core
def test_an_endgame_that_only_the_plain_search_fits_is_solved_as_expert_needs():
    game = arena.load_game("combination-turnover")
    state = game.start(
        "3B 1B 6B 7R 9B 8R 4B 9B 7B 9R 8B 2R 1R 5B 8B 5B / 8R 6B 9R 1B 10R 10B 2R 7R 6R 3B 5R 4R / "
        "5R 10R 3R 10B 2B 4B 6R 1R 2B 3R 4R 7B"
    )
    moves = "10B@a3 7B@c2 6R@b2 5R@a4 1B@c3 3R@b4 8R@c1 4R@d3 3B@c3 3R@a2 5R@c3 4B@d3 7R@d1"
    state = play_through(state, f"{moves} 10R@b2 10R@b2 10B@b2 4R@d3 2B@d4")
    with pytest.raises(arena.TooLargeToSolve):
        EndgameSolver(game, 600_000).values(state, False)
    assert arena.solve(state, budget=600_000) == arena.solve(state, budget=10**8)


def test_any_number_is_a_budget():
    [state] = endgames("combination", 7, 1)
    assert arena.solve(state, budget=float("inf")) == arena.solve(state, budget=10**30)
    assert arena.solve(state, budget=1e5) == arena.solve(state)
    with pytest.raises(arena.TooLargeToSolve):
        arena.solve(state, budget=-(10**30))


def test_seconds_end_a_search_of_any_game(capsys, monkeypatch):
    monkeypatch.setattr("arena.games.solver._tables", {})
    playoff = arena.load_game("playoff-difference").start("9 4 6")
    for state in (*endgames("combination", 24, 1), playoff):
        with pytest.raises(arena.TooLargeToSolve, match="the 0 s that the solver had"):
            arena.solve(state, match=True, budget=10**12, seconds=0)
    assert capsys.readouterr().err == ""


def test_a_long_solve_answers_a_signal():
    [state] = endgames("combination", 24, 1)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            arena.solve(state, budget=10**15)
    finally:
        signal.signal(signal.SIGVTALRM, before)


@pytest.mark.slow
def test_a_full_table_keeps_the_entries_with_most_cards():
    source = Path(arena.__file__).with_name("games") / "combination" / "endgame_table.py"
    table, rng = runpy.run_path(source)["Table"](bool), Random(1)  # the compiled one is for C
    keys = [rng.getrandbits(62) for _ in range(1_100_000)]
    for number, key in enumerate(keys):
        table.put(key, 7, 3 if number % 4 else 9, number + 1)
    assert all(table.get(key, 7) == 4 * at + 1 for at, key in enumerate(keys[::4]))
    assert table.get(keys[1], 7) == table.get(keys[0], 8) == 0


def test_a_growing_table_looks_at_the_clock_every_few_thousand_entries():
    source = Path(arena.__file__).with_name("games") / "combination" / "endgame_table.py"
    written, gaps, rng = [0], [], Random(1)

    class Counting(runpy.run_path(source)["Table"]):
        def _write(self, key, word):
            written[0] += 1
            super()._write(key, word)

    table = Counting(lambda: gaps.append(written.pop()) or written.append(0))
    for _ in range(70_000):
        written[0] = 0
        table.put(rng.getrandbits(62), 7, 3, 1)
        gaps.append(written[0])
    assert 1000 < max(gaps) < 5000


def test_the_command_takes_a_budget(sh):
    [state] = endgames("combination", 7, 1)
    position = "solve --game combination", state.deal, "--moves", " ".join(map(str, state.history))
    assert "raise the budget" in sh.refusal(*position, "--budget", 1, status=1)
    assert f"{max(arena.solve(state).values()):+}" in sh(*position).stdout
