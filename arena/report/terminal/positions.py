"""Positions, replays and solutions in a terminal. Cards also read without their colours."""

from collections.abc import Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from arena.games.display import Line, display_of
from arena.games.interface import Game, State, carry_on, match_totals, reason_for
from arena.games.registry import load_game
from arena.games.solver import BUDGET, budget_for_a_person, solve
from arena.referee.record import NO_ROUND
from arena.report import sentences
from arena.report.analysis.judge import AnnotatedMove, Judge, annotated_moves
from arena.report.analysis.named_match import WHOLE, NamedMatch, Place, last_state, place_of
from arena.report.terminal.console import plain_console, plain_table
from arena.store.logs import WHOLE_MATCH


def as_text(line: Line) -> Text:
    text = Text.assemble(*line)
    text.rstrip()
    return text


def coloured(game: Game, text: str) -> Text:
    return as_text(display_of(game).styled(text))


def draw(state: State, names: Sequence[str]) -> Text:
    """The table, and each player's cards."""
    return Text("\n").join(map(as_text, display_of(state.game).draw(state, names)))


def key_to(game: Game) -> Table:
    """The rules and the notation, with the marks that only a terminal uses."""
    display = display_of(game)
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    for term, meaning in display.key().items():
        table.add_row(Text(term), Text(meaning))
    if display.legend:
        table.add_row("Marks", Text(display.legend))
    return table


def print_replay(match: NamedMatch, place: Place = WHOLE) -> None:
    console = plain_console()
    game, names, record = load_game(match.game), match.names, match.record
    round_ = "" if record.round == NO_ROUND else f", round {record.round}"
    title = f"Match {record.match}: {names[0]} against {names[1]} ({game.name}{round_})"
    console.print(title, style="bold")
    console.print(Text("Deal: ") + coloured(game, record.deal))
    if record.hands and not place.move:
        console.print(Padding(key_to(game), (1, 0, 0, 0), expand=False))
    for name, remark in match.printed(WHOLE_MATCH, WHOLE_MATCH):
        console.print(f"{name}: {remark}", style="dim", soft_wrap=True)
    for step in annotated_moves(game, record, names, Judge()):
        if not place.holds(step.before):
            continue
        if place.move:
            print_position(step.before, names, console)
        elif not step.before.history:
            console.print(f"\n{display_of(game).opening(step.before, names)}", style="bold")
            if step.judging:
                console.print(step.judging)
            console.print(_indented(draw(step.before, names), below=1))
        _print_step(step, names, console)
        _print_output(match, step.before, console)
    last = last_state(match) if record.hands else None
    if last is not None and place.holds(last):
        if place.move:
            print_position(last, names, console)
        _print_output(match, last, console)
    console.print()
    for line in sentences.match_result(record, names):
        console.print(line, style="bold", soft_wrap=True)


def print_position(state: State, names: list[str], console: Console) -> None:
    console.print("\nHand {}, move {}".format(*place_of(state)), style="bold")
    console.print(draw(state, names))


def _print_output(match: NamedMatch, state: State, console: Console) -> None:
    """Each line bears its bot's name, so that none can pass for one of the replay's own."""
    for name, text in match.printed(*place_of(state)):
        for line in text.split("\n"):
            console.print(Text(f"     {name} | {line}", "cyan"), soft_wrap=True)


def _print_step(step: AnnotatedMove, names: list[str], console: Console) -> None:
    before, after = step.before, step.after
    line = Text(f"{len(after.history):3}. {names[before.player]:{max(map(len, names))}}  ")
    if table := display_of(after.game).draw_in_one_line(after):
        others = " ".join(str(move) for move in before.legal_moves if move != step.move)
        line += Text.assemble((f"{step.move!s:>4}", "bold"), f"  {step.reason.words:15}  ")
        line.append(f"{f'(or {others})' if others else '(forced)':9}  ", "dim")
        if len(line) + len(as_text(table)) <= console.width:
            console.print(line + as_text(table))
        else:
            line.rstrip()
            console.print(line, _indented(as_text(table)))
    else:
        console.print(line + coloured(after.game, str(step.move)))
        if step.reason.words:
            console.print(_indented(coloured(after.game, step.reason.words)))
        console.print(_indented(draw(after, names), below=1))
    if step.mistake:
        console.print(_indented(Text(step.mistake.words, "yellow")))
    for remark in step.remarks:
        console.print(_indented(Text(remark, "bold" if after.is_over else "")))


def _indented(text: Text, below: int = 0) -> Padding:
    return Padding(text, (0, 0, below, 5), expand=False)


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
