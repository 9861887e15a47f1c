"""The ranking in a terminal. A narrow one loses figures, and never the names."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.ratings.sequential import UNDECIDED
from arena.report import repeating, sentences
from arena.report.analysis.ranking import Standing
from arena.report.analysis.summary import Summary
from arena.report.analysis.tally import GameTally
from arena.report.columns import Column, columns
from arena.report.terminal.console import plain_console, plain_table
from arena.store.folder import REPORT, resume_command
from arena.store.settings import POINTS
from arena.text import printable

_CLOSE, _HOUSE = "≈", "*"
_ROOM_FOR_NAMES, _STAGES_SHOWN = 14, 4
_COLUMNS = "rank name score score_error mu elo elo_error share wins draws losses forfeits"
_LEAST_NEEDED_FIRST = "time draws losses wins forfeits elo_error elo share mu"


def print_report(summary: Summary, folder: Path, console: Console | None = None) -> None:
    console, has_times = console or plain_console(), False
    for title, ranking in sentences.rankings(summary):
        extent = f"  {sentences.extent(summary)}" if len(summary.games) == 1 else ""
        console.print(Text.assemble((title, "bold"), (extent, "dim")))
        game = summary.game_of(ranking)
        for stage in game.bracket[-_STAGES_SHOWN:] if game and game.bracket else []:
            for number, tie in enumerate(stage.ties):
                label = "" if number else stage.stage
                console.print(
                    Text.assemble((f"{label:16}", "dim"), sentences.tie_result(tie, title))
                )
        times = _time_used(summary, game.tally) if game else {}
        console.print(table := _table(ranking, times, summary.by, console.width))
        has_times |= table.columns[-1].header == "Time"
        for remark in sentences.notes(ranking, summary):
            console.print(remark, style="dim")
        console.print()
    rows = [row for _, ranking in sentences.rankings(summary) for row in ranking]
    legend = [f"{_HOUSE} house bot"] * any(row.house for row in rows)
    legend += [f"{_CLOSE} not clear of the next"] * any(row.clear_of_next is False for row in rows)
    legend += ["Elo is from the pair's mean"] * bool(summary.duel and not summary.anchor)
    legend += ["Forf. forfeits, among the losses"] * any(row.forfeits for row in rows)
    if legend:
        console.print("   ".join(legend), style="dim")
    limit = summary.settings.limits.move_time
    if has_times:
        console.print(
            f"Time is a typical move, as a share of the {limit:g} s allowed.", style="dim"
        )
    for line in sentences.forfeit_lines(summary):
        console.print(line, style="yellow", soft_wrap=True)
    _print_footer(summary, folder, console)
    if summary.duel:
        console.print(
            f"\n{sentences.duel_verdict(summary.duel, summary)}", style="bold", soft_wrap=True
        )
        if summary.complete and summary.duel.verdict == UNDECIDED:
            way_on = f"To go on: arena duel --reuse {shlex.quote(str(folder))}"
            console.print(printable(way_on), soft_wrap=True)


def print_head_to_head(summary: Summary, bot: str | None) -> None:
    """One bot's record against each rival; or with none named, a grid of as many as fit."""
    console = plain_console()
    for game in summary.games:
        pairs = game.tally.pairs
        places = {summary.entries[each].name: at for at, each in enumerate(game.tally.entrants)}
        names = [row.bot for row in game.ranking]
        if bot is None:
            shown = names[: max((console.width - _ROOM_FOR_NAMES - 6) // 6, 2)]
            table = plain_table("#", "Bot", *map(str, range(1, len(shown) + 1)), left=[1])
            for number, name in enumerate(shown, 1):
                met = [pairs.results(places[name], places[other]) for other in shown]
                shares = (f"{each.share:.0%}" if each.matches else "" for each in met)
                table.add_row(str(number), name, *shares)
            note = (
                "Each figure is the share of the points that the row's bot took from the column's."
            )
            note += " For a bot that does not fit, use --bot NAME." * (shown != names)
        elif bot in places:
            table = plain_table("Against", "Won", "Drawn", "Lost", "Points")
            for other in names:
                if (results := pairs.results(places[bot], places[other])).matches:
                    table.add_row(other, *(f"{each:,}" for each in results), f"{results.share:.0%}")
            note = f"These are the results of {bot}."
        else:
            continue
        console.print(f"\nHead to head in {game.name}", style="bold")
        console.print(table)
        console.print(note, style="dim")


def _time_used(summary: Summary, tally: GameTally) -> dict[str, str]:
    """Each bot's typical move, as a share of the limit. Not for a bot that never moved."""
    limit = 1e6 * summary.settings.limits.move_time
    return {
        summary.entries[bot].name: f"{time / limit:.0%}"
        for place, bot in enumerate(tally.entrants)
        if (time := tally.bot(place).typical_time) is not None
    }


def _print_footer(summary: Summary, folder: Path, console: Console) -> None:
    lines = [("Seed", str(summary.settings.seed))]
    lines += [("Set", each) for each in repeating.params_set(summary)]
    if len(summary.games) > 1:
        lines.insert(0, ("Played", sentences.extent(summary)))
    if summary.sandbox != "full":
        lines.append(("Sandbox", sentences.confinement(summary)))
    lines.append(("Results", str(folder)))
    if (folder / REPORT).exists():
        lines.append(("Report", str(folder / REPORT)))
    for label, value in lines:
        console.print(Text.assemble((f"{label:9}", "bold"), printable(value)), soft_wrap=True)
    if not summary.complete:
        parts = "This ranking is partial.", sentences.unranked(summary), "To go on:"
        message = " ".join([*filter(None, parts), printable(resume_command(folder))])
        console.print(message, style="bold yellow", soft_wrap=True)


def _table(ranking: Sequence[Standing], times: Mapping[str, str], by: str, width: int) -> Table:
    time = Column("time", "Time", lambda row: times.get(row.bot, ""))
    shown = columns(_COLUMNS, by) + [time] * bool(times)
    rows = [_cells(row, shown) for row in ranking]
    headings = {column.key: column.short or column.heading for column in shown}
    widths = {key: max(len(headings[key]), *(row[key].cell_len for row in rows)) for key in rows[0]}
    widths["name"] = min(widths["name"], _ROOM_FOR_NAMES)  # a longer one folds
    for key in sorted(_LEAST_NEEDED_FIRST.split(), key=lambda key: key == "share" and by == POINTS):
        if sum(widths.values()) + 2 * (len(widths) - 1) > width:
            widths.pop(key, None)
    table = plain_table(*(headings[key] for key in widths), left=[1])
    for row, cells in zip(ranking, rows, strict=True):
        table.add_row(*map(cells.get, widths), style="bold" if row.rank == 1 else None)
    return table


def _cells(row: Standing, shown: Sequence[Column]) -> dict[str, Text]:
    styles = dict.fromkeys(("score_error", "elo_error", "time"), "dim")
    styles["forfeits"] = "red" if row.forfeits else "dim"
    cells = {column.key: Text(column.write(row), styles.get(column.key, "")) for column in shown}
    cells["rank"].append(_CLOSE if row.clear_of_next is False else " ")
    cells["name"].append(f" {_HOUSE}" * row.house, "dim")
    return cells
