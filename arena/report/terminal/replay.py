"""One match in a terminal, move by move."""

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from arena.analysis.annotated_moves import AnnotatedMove, annotated_moves
from arena.games.display import display_of
from arena.games.registry import load_game
from arena.referee.record import Record
from arena.report import sentences
from arena.report.terminal.console import plain_console
from arena.report.terminal.drawing import as_text, coloured, draw
from arena.store.database import Database
from arena.text import count


def print_replay(database: Database, record: Record) -> None:
    console = plain_console()
    game = load_game(database.settings.games[record.game])
    names = [database.entries[bot].name for bot in record.players]
    title = (
        f"Match {record.match}: {names[0]} against {names[1]} ({game.name}, round {record.round})"
    )
    console.print(title, style="bold")
    console.print(Text("Deal: ") + coloured(game, record.deal))
    if (legend := display_of(game).legend) and record.hands:
        console.print(legend, style="dim")
    for step in annotated_moves(game, record):
        before, after = step.before, step.after
        if not before.history:
            console.print(f"\nHand {before.hand_number}", style="bold")
            console.print(_indented(draw(before, names)))
        _print_step(step, names, console)
        if after.is_over:
            scores = ", ".join(
                f"{name} {score}" for name, score in zip(names, after.scores, strict=True)
            )
            console.print(f"Hand {after.hand_number} ends: {scores}", style="bold")
    console.print()
    for line in sentences.match_result(record, names):
        console.print(line, style="bold", soft_wrap=True)


def _print_step(step: AnnotatedMove, names: list[str], console: Console) -> None:
    before, after = step.before, step.after
    line = Text(f"{len(after.history):3}. {names[before.player]:{max(map(len, names))}}  ")
    if table := display_of(after.game).draw_in_one_line(after):
        others = " ".join(str(move) for move in before.legal_moves if move != step.move)
        line += Text.assemble((f"{step.move!s:>4}", "bold"), f"  {step.reason.words:11}  ")
        line.append(f"{f'(or {others})' if others else '(forced)':9}  ", "dim")
        console.print(line + as_text(table))
    else:
        console.print(line + coloured(after.game, f"{step.move}  {step.reason.words}"))
        console.print(_indented(draw(after, names)))
    if step.mistake:
        cost, better = count(step.mistake.cost, "point"), step.mistake.better
        console.print(f"     ? mistake: gives away {cost}; {better} was better", style="yellow")


def _indented(drawing: Text) -> Padding:
    return Padding(drawing, (0, 0, 1, 5), expand=False)
