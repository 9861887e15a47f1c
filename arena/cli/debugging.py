"""`arena replay --debug` asks a bot again at each position, and `--input` gives it the lines."""

import bdb
import os
import traceback
from dataclasses import replace

import typer
from rich.console import Console

import arena
from arena.authoring.debug import (
    DebuggedBot,
    Question,
    find_subject,
    lines_sent,
    questions,
    scratch_folder,
)
from arena.botside.loader import COMPILED, NotABot
from arena.botside.params import Param
from arena.cli.streams import say
from arena.entries.discovery import Finder
from arena.entries.languages import is_program, recipe_of
from arena.errors import ArenaError, UsageError
from arena.report.analysis.named_match import (
    WHOLE,
    Dice,
    NamedMatch,
    Place,
    dice_of,
    last_state,
    place_of,
)
from arena.report.terminal.console import plain_console
from arena.report.terminal.positions import print_position
from arena.runs.params import read_sets, with_params
from arena.sandbox.limits import Limits
from arena.store.database import Database
from arena.text import count, printable
from arena.workspace import WORKING_FOLDER

_OURS = (os.path.dirname(arena.__file__) + os.sep, *COMPILED)


def debug_match(
    argument: str,
    match: NamedMatch,
    run: Database | None,
    own_dice: Dice | None,
    sets: list[str],
    place: Place,
) -> None:
    console, names = plain_console(), match.names
    _check_has_positions(match)
    with Finder(WORKING_FOLDER.bots, say) as finder:
        seat, bot = find_subject(argument, match, run, finder, own_dice.seat if own_dice else None)
        if bot.main and is_program(bot.main):
            raise UsageError(
                f"--debug runs a Python bot in this process, and {bot.name} is not one. "
                "Use --input in its place, for the lines to give it under a debugger."
            )
        wanted = read_sets(sets)
        if match.names[seat] in wanted and match.names[seat] != bot.name:  # a file in its seat
            bot = replace(bot, name=match.names[seat])
        [bot] = with_params([bot], wanted, Limits(), WORKING_FOLDER, say)
        say(f"{bot.name} runs unconfined here, in this process, with all your rights.")
        dice = _dice(match, run, own_dice, seat)
        asked = questions(match, seat, place)
        with scratch_folder(bot) as copy:
            try:
                subject = DebuggedBot(bot, copy, dice)
                outcome = _ask(subject, asked, place, names, console)
                if place == WHOLE:
                    subject.finish(last_state(match))
            except NotABot as error:
                raise ArenaError(f"{bot.name} does not load: {error}.") from None
            except (Exception, SystemExit) as error:
                if _left_the_debugger(error):
                    return
                raise _shown(error) from None
    console.print(f"\n{outcome}", style="bold")


def program_input(
    argument: str, match: NamedMatch, run: Database | None, own_dice: Dice | None, place: Place
) -> str:
    _check_has_positions(match)
    params: list[Param] = []
    if not run and argument in match.labels:  # whose files are not at hand
        is_own = own_dice and match.names[own_dice.seat] == argument
        seat = own_dice.seat if own_dice and is_own else match.labels.index(argument)
    else:
        with Finder(WORKING_FOLDER.bots, say) as finder:
            seat, bot = find_subject(
                argument, match, run, finder, own_dice.seat if own_dice else None
            )
            if bot.main and is_program(bot.main):
                params = recipe_of(bot.main, bot.home or bot.main.parent).params
    return lines_sent(match, _dice(match, run, own_dice, seat), place, params)


def _check_has_positions(match: NamedMatch) -> None:
    if not (record := match.record).hands:
        culprit = match.names[next(iter(record.faults))]
        raise ArenaError(
            f"Match {record.match} has no positions: {culprit} failed to load, or failed its "
            "trials, before it began. 'arena check' on its file shows where."
        )


def _dice(match: NamedMatch, run: Database | None, own_dice: Dice | None, seat: int) -> Dice:
    dice = dice_of(run, match.record, seat) if run else own_dice
    if dice is None or dice.seat != seat:
        say("This file holds no seeds for that seat, so the dice will differ from the match's.")
        return Dice(seat, 0, 0, Limits.move_time)
    return dice


def _ask(
    subject: DebuggedBot, asked: list[Question], place: Place, names: list[str], console: Console
) -> str:
    """Shows each answer within `place`, and returns how they compare."""
    differences, shown = [], 0
    for state, played in asked:
        where = "hand {}, move {}".format(*place_of(state))
        if not place.holds(state):
            if subject.catch_up(state) != played:
                console.print(f"On the way, it chose another move at {where}.", style="dim")
            continue
        shown += 1
        print_position(state, names, console)
        if (move := subject.answer(state)) == played:
            console.print(f"It plays {move}, as in the match.")
        else:
            then = f"played {played}" if played else "forfeited"
            console.print(f"DIFFERS: it plays {move}; in the match it {then}.", style="yellow")
            differences.append(where)
    if differences:
        return f"{len(differences)} of {count(shown, 'move')} differ, first at {differences[0]}."
    if shown == 1:
        return "That move is the same as in the match."
    if shown:
        return f"All {count(shown, 'move')} are the same as in the match."
    return f"The match ended before this bot's first turn{' in that hand' * bool(place.hand)}."


def _left_the_debugger(error: BaseException) -> bool:
    """From Python 3.14, pdb quits by calling sys.exit."""
    *_, (raiser, _) = traceback.walk_tb(error.__traceback__)
    return isinstance(error, bdb.BdbQuit) or raiser.f_globals.get("__name__") == "pdb"


def _shown(error: BaseException) -> typer.Exit:
    """Print the bot's traceback, without our frames."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_OURS)]
    print(printable("".join(report.format()), keep="\n"), end="")
    return typer.Exit(1)
