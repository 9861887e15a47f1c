"""Tests of a bot."""

import warnings
from collections.abc import Iterable
from typing import overload

from arena.contest.folder_rules import rules_here, with_rules_here
from arena.entries.discovery import BotArgument, Finder
from arena.games.combination import CombinationState
from arena.games.interface import Game, State, carry_on, play_through
from arena.games.playoff import PlayoffState
from arena.games.registry import CombinationName, PlayoffName, load_game, select_games
from arena.sandbox.limits import Limits
from arena.workspace import WORKING_FOLDER

Moves = str | Iterable[object]


@with_rules_here
def check_bot(
    bot: BotArgument,
    *,
    games: str | Iterable[str] = (),
    move_time: float = Limits.move_time,
    memory: int = Limits.memory,
) -> None:
    """Do what `arena check` does to a path or a name, and raise AssertionError if it fails."""
    __tracebackhide__ = True
    from arena.authoring.check import check_bots  # heavy, and `position` may be used inside a bot

    asked = [games] if isinstance(games, str) else list(games)
    limits = Limits(move_time=move_time, memory=memory)
    _, limits = rules_here(asked, limits, ("move_time", "memory"), lambda line: None)
    with Finder(WORKING_FOLDER.bots, warnings.warn) as finder:
        [verdict] = check_bots(
            [finder.one(bot)], asked and select_games(asked), limits, WORKING_FOLDER, warnings.warn
        )
    if verdict.faults:
        raise AssertionError("\n".join([f"{verdict.bot.name} failed its check", *verdict.lines()]))
    for warning in verdict.warnings:
        warnings.warn(f"{verdict.bot.name}: {warning}", stacklevel=2)


@overload
def position(game: PlayoffName, deal: str, moves: Moves = (), *, hand: int = 1) -> PlayoffState: ...
@overload
def position(
    game: CombinationName, deal: str, moves: Moves = (), *, hand: int = 1
) -> CombinationState: ...
@overload
def position(game: str | Game, deal: str, moves: Moves = (), *, hand: int = 1) -> State: ...
def position(game: str | Game, deal: str, moves: Moves = (), *, hand: int = 1) -> State:
    """The state after `moves`, such as "2 4 8". Moves past the end of hand 1 go on into hand 2.

    With `hand=2`, moves that end hand 1 give the start of hand 2, not the end of hand 1.
    """
    rules = load_game(game) if isinstance(game, str) else game
    state = play_through(rules.start(deal), moves)
    return carry_on(state) if hand == 2 else state
