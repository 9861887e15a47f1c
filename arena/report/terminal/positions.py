"""Positions, replays and solutions in a terminal. Cards also read without their colours."""

from collections.abc import Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from arena.games.display import Line, display_of, is_hidden, points, scores_seen
from arena.games.interface import (
    CHANCE,
    Game,
    State,
    carry_on,
    is_forced,
    match_totals,
    reason_for,
    traits_of,
)
from arena.games.registry import load_game
from arena.games.solver import BUDGET, budget_for_a_person, solve
from arena.referee.record import NO_ROUND
from arena.report import sentences
from arena.report.analysis.judge import AnnotatedMove, Judge, annotated_moves
from arena.report.analysis.named_match import (
    WHOLE,
    NamedMatch,
    Place,
    last_state,
    place_of,
    why_no_boards,
)
from arena.report.terminal.console import plain_console, plain_table
from arena.report.terminal.drawing import drawn, in_one_line
from arena.store.logs import WHOLE_MATCH
from arena.text import printable

_CHANCE = "(chance)"


def as_text(line: Line) -> Text:
    text = Text.assemble(*line)
    text.rstrip()
    return text


def coloured(game: Game, text: str) -> Text:
    return as_text(display_of(game).styled(text))


def draw(
    state: State, names: Sequence[str], viewer: int | None = None, before: State | None = None
) -> Text:
    """As that player may see it, or else an onlooker. What has changed since `before` is marked."""
    display = display_of(state.game)
    board, earlier = display.board(state, viewer), display.board(before, viewer) if before else []
    marks = display.marks(state, board, earlier)
    return drawn(board, marks, names, scores_seen(state, viewer) or ())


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


def print_replay(match: NamedMatch, place: Place = WHOLE, viewer: int | None = None) -> None:
    console, names, record = plain_console(), match.labels, match.record
    round_ = "" if record.round == NO_ROUND else f", round {record.round}"
    players = (" against " if len(names) == 2 else ", ").join(names)
    console.print(f"Match {record.match}: {players} ({match.game}{round_})", style="bold")
    if viewer is not None:
        match = match._replace(prints={viewer: match.prints.get(viewer, [])})
    if reason := why_no_boards(match):
        console.print(reason, soft_wrap=True)
        _print_moves_alone(match, place, console)
    else:
        _print_boards(match, place, viewer, console)
    console.print()
    for line in sentences.match_result(record, names):
        console.print(line, style="bold", soft_wrap=True)


def _print_moves_alone(match: NamedMatch, place: Place, console: Console) -> None:
    for number, hand in enumerate(match.record.hands, 1):
        if place.hand in (None, number):
            moves = hand.moves[place.move - 1 : place.move] if place.move else hand.moves
            scores = zip(match.labels, map(points, hand.scores), strict=True)
            console.print(f"\nHand {number}: {printable(', '.join(moves))}")
            console.print(f"It ends: {', '.join(map(' '.join, scores))}.", style="bold")


def _print_boards(match: NamedMatch, place: Place, viewer: int | None, console: Console) -> None:
    game, names, record = load_game(match.game), match.labels, match.record
    if viewer is None:
        console.print(Text("Deal: ") + coloured(game, record.deal))
    else:
        console.print(f"As {names[viewer]} saw it.")
    if record.hands and not place.move:
        console.print(Padding(key_to(game), (1, 0, 0, 0), expand=False))
    for name, remark in match.printed(WHOLE_MATCH, WHOLE_MATCH):
        console.print(f"{name}: {remark}", style="dim", soft_wrap=True)
    for step in annotated_moves(game, record, names, Judge().review):
        if not place.holds(step.before):
            continue
        if place.move:
            print_position(step.before, names, console, viewer)
        elif not step.before.history:
            console.print(f"\n{display_of(game).opening(step.before, names)}", style="bold")
            if step.judging:
                console.print(step.judging)
            if not is_forced(step.before):
                console.print(_indented(draw(step.before, names, viewer), below=1))
        _print_step(step, names, viewer, console)
        _print_output(match, step.before, console)
        if step.after.is_over and step.after.hand_number < len(names):
            _print_output(match, step.after, console)
    last = last_state(match) if record.hands else None
    if last is not None and place.holds(last):
        if place.move:
            print_position(last, names, console, viewer)
        _print_output(match, last, console)


def print_position(
    state: State, names: list[str], console: Console, viewer: int | None = None
) -> None:
    console.print("\nHand {}, move {}".format(*place_of(state)), style="bold")
    console.print(draw(state, names, viewer))


def _print_output(match: NamedMatch, state: State, console: Console) -> None:
    """Each line bears its bot's name, so that none can pass for one of the replay's own."""
    for name, text in match.printed(*place_of(state), max(state.player, 0)):
        for line in text.split("\n"):
            console.print(Text(f"     {name} | {line}", "cyan"), soft_wrap=True)


def _print_step(
    step: AnnotatedMove, names: list[str], viewer: int | None, console: Console
) -> None:
    before, after, display = step.before, step.after, display_of(step.after.game)
    who = _CHANCE if before.player == CHANCE else names[before.player]
    width = max(len(_CHANCE) * traits_of(after.game).chance, *map(len, names))
    # A gap in the numbers would tell a player how many moves were hidden.
    is_blind = viewer is not None and traits_of(after.game).secrets
    line = Text(f"{'' if is_blind else f'{len(after.history)}.':>4} {who:{width}}  ")
    if display.fits_one_line:
        table = in_one_line(display.board(after)[0])
        others = " ".join(str(move) for move in before.legal_moves if move != step.move)
        line += Text.assemble((f"{step.move!s:>4}", "bold"), f"  {step.reason.words:15}  ")
        line.append(f"{f'(or {others})' if others else '(forced)':9}  ", "dim")
        if len(line) + len(table) <= console.width:
            console.print(line + table)
        else:
            line.rstrip()
            console.print(line, _indented(table))
    else:
        if not is_hidden(before, viewer):
            is_opening = is_forced(before) and before.player != CHANCE
            move = f"{display.name_of(before, step.move)}{' (the opening, at random)' * is_opening}"
            console.print(line + coloured(after.game, move))
        if step.reason.words:
            console.print(_indented(coloured(after.game, step.reason.words)))
        # A whole deal, or all that a player did not see, comes to one board.
        if not (is_forced(after) or (is_hidden(after, viewer) and not after.is_over)):
            earlier = None if is_forced(before) else before
            console.print(_indented(draw(after, names, viewer, earlier), below=1))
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
        name, why = display_of(state.game).spelled(state, move), reason_for(state, move).words
        table.add_row(
            name, f"{value:+}" if value else "0", "best" * (value == max(values.values())), why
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
