"""One match in a terminal, move by move."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from arena.games.display import display_of
from arena.games.interface import State
from arena.games.registry import load_game
from arena.referee.record import NO_ROUND
from arena.report import sentences
from arena.report.analysis.annotated_moves import AnnotatedMove, annotated_moves
from arena.report.analysis.judge import Judge
from arena.report.analysis.named_match import NamedMatch
from arena.report.analysis.place import WHOLE, Place, last_state, place_of
from arena.report.terminal.console import plain_console
from arena.report.terminal.drawing import as_text, coloured, draw, key_to
from arena.store.prints import WHOLE_MATCH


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
