"""A solved position in a terminal."""

from arena.games.abilities import reason_for
from arena.games.interface import State, carry_on, match_totals
from arena.games.solver import BUDGET, budget_for_a_person, solve
from arena.report.terminal.console import plain_console, plain_table
from arena.report.terminal.drawing import draw


def print_solution(state: State, *, match: bool, budget: int | None) -> None:
    budget = budget or budget_for_a_person(state, BUDGET)
    values = solve(state, match=match, budget=budget)
    console, scope = plain_console(), "match" if match else "hand"
    console.print(draw(state, ["Player 0", "Player 1"]))
    if not values:
        console.print("\nThe hand is over: player 0 has {}, player 1 has {}.".format(*state.scores))
        return
    console.print(
        f"\nPlayer {state.player} to move. A value is that player's lead at the end of the {scope}."
    )
    table = plain_table("Move", "Value", "", "Why it is legal", left=(0, 2, 3))
    for move, value in sorted(values.items(), key=lambda item: -item[1]):
        why = reason_for(state, move).words
        table.add_row(
            str(move), f"{value:+}" if value else "0", "best" * (value == max(values.values())), why
        )
    console.print(table)

    line = []
    while values:
        line.append(best := max(values, key=values.__getitem__))
        state = state.apply(best)
        if match and carry_on(state) is not state:
            line.append("/")
            state = state.second_hand()
        values = solve(state, match=match, budget=budget)
    first, second = match_totals(state) if match else state.scores
    console.print(f"\nBest line: {' '.join(map(str, line))}")
    console.print(f"It ends with {first} for player 0 and {second} for player 1.")
