"""Puts a bot through a stored match's positions, unconfined, in this process."""

import contextlib
import io
import os
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from arena.botside import loader, private_copy
from arena.botside.clock import turn
from arena.botside.dice import seed_all, watch_for_numpy
from arena.botside.orders import Layout
from arena.botside.params import Param
from arena.botside.wire import STAMP_SIZE
from arena.entries.candidate import Candidate
from arena.entries.discovery import Finder
from arena.entries.snapshot import candidate_of, copy_files
from arena.errors import IllegalMove, UsageError
from arena.games.display import display_of, protocol_line
from arena.games.interface import State, find_move, is_forced, traits_of
from arena.games.registry import load_game
from arena.games.views import as_given
from arena.referee.program_player import end_line, greeting, match_lines
from arena.referee.record import hand_seed
from arena.report.analysis.judge import stored_turns
from arena.report.analysis.named_match import WHOLE, Dice, NamedMatch, Place, last_state, place_of
from arena.store.database import Database
from arena.text import one_line


class Question(NamedTuple):
    state: State
    played: str | None  # None where the bot forfeited


def find_subject(
    argument: str, match: NamedMatch, run: Database | None, finder: Finder, own_seat: int | None
) -> tuple[int, Candidate]:
    """The seat to take, and the code to put in it: the run's own copy, or a newer file.

    A match from a file has no `run`. A team's file says which seat is its own.
    """
    names, labels = match.names, match.labels
    entries = [run.entries[bot] for bot in match.record.players] if run else []
    if run and argument in labels:
        return labels.index(argument), candidate_of(entries[labels.index(argument)], run.folder)
    bot = finder.one(argument)
    seats = [seat for seat, name in enumerate(names) if bot.name in (name, labels[seat])]
    if own_seat is not None and (own_seat in seats or not bot.named):
        seats = [own_seat]
    elif bot.main and run:  # a file under a new name can only mean the one submitted bot
        seats = [seat for seat in seats if not entries[seat].house or bot.named]
        seats = seats or [
            seat for seat in range(len(names)) if entries[seat].path and not bot.named
        ]
    if len({names[seat] for seat in seats}) != 1 or (len(seats) > 1 and len(names) == 2):
        raise UsageError(
            f"Match {match.record.match} was between {' and '.join(labels)}. "
            f"Name one of them, or say whose seat a file takes, "
            f"as in: {shlex.quote(names[0])}=FILE"
        )
    return seats[0], replace(bot, params=match.params[seats[0]])


def questions(match: NamedMatch, seat: int, place: Place) -> list[Question]:
    """The seat's turns, from the match's start to the end of `place`."""
    asked = [
        Question(before, str(after.history[-1]))
        for before, after in stored_turns(load_game(match.game), match.record)
        if before.player == seat and not is_forced(before)
    ]
    last = last_state(match)
    if seat in match.record.faults and last.player == seat and not last.is_over:
        asked.append(Question(last, None))
    own = [place_of(state)[1] for state, _ in asked if state.hand_number == place.hand]
    if place.move and place.move not in own:
        moves = f"Its moves there are {', '.join(map(str, own))}." if own else "It made none there."
        raise UsageError(
            f"Move {place.move} of hand {place.hand} was not {match.names[seat]}'s. {moves}"
        )
    while asked and not place.holds(asked[-1].state):
        asked.pop()
    return asked


def lines_sent(match: NamedMatch, dice: Dice, place: Place, params: Sequence[Param]) -> str:
    """As the seat's program got them, but with the whole of its time at each `go`."""
    game, record, seat = load_game(match.game), match.record, dice.seat
    traits, display = traits_of(game), display_of(game)
    lines = [greeting(params, match.params[seat])]
    last_of = {after.hand_number: after for _, after in stored_turns(game, record)}
    last = last_state(match)
    last_of[last.hand_number] = last
    asked = [state for state, _ in questions(match, seat, place)]
    # Where each hand had a process of its own, one after another makes a match of each.
    for hand, turns in groupby(asked, lambda state: state.hand_number * traits.hands_apart):
        if hand and place.hand not in (None, hand):
            continue
        seed, heard = hand_seed(dice.match_seed, hand) if hand else dice.match_seed, 0
        for number, state in enumerate(turns):
            lines += [] if number else [match_lines(state, game.name, record.deal, seed)]
            earlier = record.hands[: 0 if hand else state.hand_number - 1]
            moves = [*(move for each in earlier for move in each.moves), *state.history]
            lines += [] if traits.secrets else [protocol_line("moves", moves[heard:])]
            turn_lines = vars(type(state)).get("_turn_lines") or display.turn_lines
            lines += [turn_lines(state), f"go\t{round(dice.move_time * 1000)}\n"]
            heard = len(moves)
        if place == WHOLE or (hand and not place.move):
            lines.append(end_line(last_of[hand] if hand else last))
    return "".join(lines)


class DebuggedBot:
    """The bot, loaded and seeded as it was for the match. Its own errors pass through."""

    def __init__(self, bot: Candidate, copy: Layout, dice: Dice) -> None:
        sys.dont_write_bytecode = True  # as in a run
        watch_for_numpy()
        self._bot, self._copy, self._dice, self._hand = bot, copy, dice, 0
        self._load(dice.match_seed)
        turn.seconds = dice.move_time

    def _load(self, seed: int) -> None:
        seed_all(self._dice.load_seed)
        self._play, _, self._match_over = loader.load(
            self._copy, self._bot.target, self._bot.params
        )
        seed_all(seed)

    def catch_up(self, state: State) -> str:
        """An earlier turn, for the sake of its dice and its memory: no output, no breakpoint()."""
        hook, sys.breakpointhook = sys.breakpointhook, lambda *arguments, **keywords: None
        try:
            with (
                contextlib.redirect_stdout(unseen := io.StringIO()),
                contextlib.redirect_stderr(unseen),
            ):
                return self.answer(state)
        finally:
            sys.breakpointhook = hook

    def finish(self, state: State) -> None:
        turn.question = time.process_time_ns().to_bytes(STAMP_SIZE)
        if self._match_over:
            self._match_over(as_given(state, self._dice.seat))

    def answer(self, state: State) -> str:
        if traits_of(state.game).hands_apart and state.hand_number != self._hand:
            # In the match, this hand had a new process.
            seed = hand_seed(self._dice.match_seed, state.hand_number)
            self._load(seed) if self._hand else seed_all(seed)
            self._hand = state.hand_number
        turn.question = time.process_time_ns().to_bytes(STAMP_SIZE)
        move = self._play(as_given(state))
        try:
            return str(find_move(state.legal_moves, move))
        except IllegalMove:
            return f"{one_line(str(move), 60)} (illegal)"


@contextlib.contextmanager
def scratch_folder(bot: Candidate) -> Iterator[Layout]:
    """Work in a private copy of the entry, as in a run. With no sandbox, no file is linked."""
    with tempfile.TemporaryDirectory(prefix="arena-debug-") as scratch:
        main = bot.main.relative_to(bot.home or bot.main.parent) if bot.main else ""
        copy = Layout(os.path.realpath(scratch), str(main), bot.with_siblings, bot.package)
        if bot.main:
            copy_files(bot, Path(copy.home))
        private_copy.settle(copy)
        with contextlib.chdir(private_copy.working_folder(copy)):
            yield copy
