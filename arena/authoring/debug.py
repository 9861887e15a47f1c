"""Puts a bot through a stored match's positions, unconfined, in this process."""

import contextlib
import os
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arena.analysis.annotated_moves import stored_turns
from arena.botside import loader, private_copy, seeding
from arena.botside.clock import turn
from arena.botside.orders import Layout
from arena.botside.wire import STAMP_SIZE
from arena.entries.candidate import Candidate
from arena.entries.discovery import Finder
from arena.entries.snapshot import copy_files
from arena.errors import IllegalMove, UsageError
from arena.games.interface import State, carry_on, find_move
from arena.games.registry import load_game
from arena.pairing.seeds import load_seed, match_seeds
from arena.referee.record import Record
from arena.store.database import Database
from arena.text import one_line, readable_name


class Question(NamedTuple):
    state: State
    played: str | None  # None where the bot forfeited


def find_subject(
    argument: str, database: Database, record: Record, finder: Finder
) -> tuple[int, Candidate]:
    """The seat to take, and the code to put in it: the run's own copy, or a newer file."""
    entries = [database.entries[bot] for bot in record.players]
    names = [entry.name for entry in entries]
    if readable_name(argument) in names:
        argument = readable_name(argument)
        entry = entries[names.index(argument)]
        main = entry.main_file(database.folder).absolute() if entry.path else None
        home = entry.home(database.folder).absolute() if entry.with_siblings else None
        return names.index(argument), Candidate(
            argument, argument, main, home, entry.target, package=entry.package
        )
    bot = finder.one(argument)
    seats = [seat for seat in (0, 1) if names[seat] == bot.name]
    if bot.main:  # a file under a new name can only mean the one submitted bot
        seats = [seat for seat in seats if not entries[seat].house or bot.named]
        seats = seats or [seat for seat in (0, 1) if entries[seat].path and not bot.named]
    if len(seats) != 1:
        raise UsageError(
            f"Match {record.match} was between {names[0]} and {names[1]}. Name one of them, or say "
            f"whose seat a file takes, as in: --debug {shlex.quote(names[0])}=FILE"
        )
    return seats[0], bot


def questions(database: Database, record: Record, seat: int) -> list[Question]:
    game = load_game(database.settings.games[record.game])
    turns = list(stored_turns(game, record))
    asked = [
        Question(before, str(after.history[-1])) for before, after in turns if before.player == seat
    ]
    last = carry_on(turns[-1][1] if turns else game.start(record.deal))
    if seat in record.faults and last.player == seat and not last.is_over:
        asked.append(Question(last, None))
    return asked


class Subject:
    """The bot, loaded and seeded as it was for the match. Its own errors pass through."""

    def __init__(
        self, bot: Candidate, copy: Layout, database: Database, record: Record, seat: int
    ) -> None:
        settings = database.settings
        names = [database.entries[player].name for player in record.players]
        sys.dont_write_bytecode = True  # as in a run
        seeding.watch_for_numpy()
        seeding.seed_all(load_seed(settings.seed, names[seat]))
        self._play = loader.load(copy, bot.target).play
        turn.seconds = settings.limits.move_time
        game = settings.games[record.game]
        seeding.seed_all(match_seeds(settings.seed, game, record.round, *names)[seat])

    def answer(self, state: State) -> str:
        turn.question = time.process_time_ns().to_bytes(STAMP_SIZE)
        move = self._play(state)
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
        with contextlib.chdir(scratch):
            private_copy.settle(copy)
            yield copy
