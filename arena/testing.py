"""Checks for the authors of bots and of games, made to be called from pytest."""

import copy
import pickle
import warnings
from collections.abc import Callable, Iterable
from os import PathLike, fspath
from random import Random
from typing import Any, overload

from arena.botside.wire import LONGEST_MOVE
from arena.contest.folder_rules import rules_here, with_rules_here
from arena.entries.discovery import BotArgument, Finder
from arena.errors import GameError, IllegalMove, UsageError
from arena.games.combination import CombinationState
from arena.games.interface import CHANCE, Game, State, carry_on, play_through, traits_of
from arena.games.playoff import PlayoffState
from arena.games.position import LONGEST_HAND, FileGame
from arena.games.registry import CombinationName, PlayoffName, named_game, select_games
from arena.games.views import as_given
from arena.sandbox.limits import Limits
from arena.text import one_line
from arena.workspace import WORKING_FOLDER

__all__ = ["check_bot", "check_game", "position"]

Moves = str | Iterable[object]
_VIEWS = (
    *("game", "deal", "player", "legal_moves", "is_over"),
    *("scores", "hand_number", "earlier_scores", "history"),
)
_NONSENSE = "\N{SNOWMAN} no such thing"


@with_rules_here
def check_bot(
    bot: BotArgument,
    *,
    games: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
    move_time: float = Limits.move_time,
    memory: int = Limits.memory,
) -> None:
    """Do what `arena check` does to a path or a name, and raise AssertionError if it fails."""
    __tracebackhide__ = True
    from arena.authoring.check import check_bots  # heavy, and `position` may be used inside a bot

    asked = [fspath(game) for game in ([games] if isinstance(games, str | PathLike) else games)]
    limits = Limits(move_time=move_time, memory=memory)
    _, limits = rules_here(asked, limits, ("game", "move_time", "memory"), lambda line: None)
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
def position(game: str | Game, deal: str, moves: Moves = (), *, hand: int = 1) -> Any: ...
def position(game: str | Game, deal: str, moves: Moves = (), *, hand: int = 1) -> Any:
    """The state after `moves`, such as "2 4 8". Moves past the end of hand 1 go on into hand 2.

    With `hand=2`, moves that end hand 1 give the start of hand 2, not the end of hand 1.

    For a game in one file it is what a bot is given, after the moves in `deal` and then `moves`.
    Those are of one hand, and include the opening and what chance does.
    """
    rules = _rules(game)
    if isinstance(rules, FileGame):
        turn = rules.after(deal, moves)
        if traits_of(rules).secrets and turn.player == CHANCE:
            legal = one_line(", ".join(map(str, turn.legal_moves)))
            raise UsageError(f"Chance is to move, so no bot has a view. Add its move: {legal}")
        return as_given(turn, 0 if turn.is_over else None)
    state = play_through(rules.start(deal), moves)
    return carry_on(state) if hand == 2 else state


def check_game(game: Game | str | PathLike[str], *, matches: int = 20, seed: int = 0) -> None:
    """Do what `arena check-game` does, and raise AssertionError at the first broken rule."""
    __tracebackhide__ = True
    try:
        _, cautions = tried_game(game, matches, seed)
    except GameError as error:
        raise AssertionError(f"{error}\n{error.traceback}".strip()) from None
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)


def tried_game(game: Game | str | PathLike[str], matches: int, seed: int) -> tuple[Game, list[str]]:
    """The game and any warnings, or else a GameError."""
    from arena.games.position import endless_calls_interrupted
    from arena.referee.game_check import check_fully

    with endless_calls_interrupted():
        rules = _rules(game)
    if isinstance(rules, FileGame):
        return rules, check_fully(rules, 10 * matches, seed)
    try:
        _check_plug_in(rules, matches, seed)
    except AssertionError as error:
        raise GameError(str(error)) from None
    return rules, []


def _rules(game: Game | str | PathLike[str]) -> Game:
    return named_game(fspath(game)) if isinstance(game, str | PathLike) else game


def _check_plug_in(rules: Game, matches: int, seed: int) -> None:
    for name in ("name", "random_deal", "start"):
        _require(hasattr(rules, name), f"the game has no {name}")
    _require(isinstance(rules.name, str) and rules.name, "the game's name must be text")
    _refuses(lambda: rules.start(_NONSENSE), ValueError, "start() of an impossible deal")
    rng = Random(seed)
    for _ in range(matches):
        deal_seed = rng.getrandbits(64)
        deal = rules.random_deal(Random(deal_seed))
        _require(isinstance(deal, str) and deal.isprintable(), "a deal must be one line of text")
        _require(deal == rules.random_deal(Random(deal_seed)), "random_deal must use only its rng")
        try:
            _check_match(rules, deal, rng)
        except AssertionError as error:
            raise AssertionError(f"{rules.name}, on the deal {deal!r}: {error}") from None


def _check_match(game: Game, deal: str, rng: Random) -> None:
    state = game.start(deal)
    for name in (*_VIEWS, "apply", "second_hand"):
        _require(hasattr(state, name), f"a state has no {name}")
    _require(state == game.start(deal), "two starts of one deal must be equal")
    earlier: tuple[int, ...] = (0, 0)
    seen: dict[State, tuple[object, ...]] = {}
    for hand in (1, 2):
        _require(state.history == (), "a hand must start with an empty history")
        while True:
            _require(state.game.name == game.name, "state.game must be the rule set")
            _require(state.deal == deal, "state.deal must be the deal's text")
            _require(state.hand_number == hand, f"hand_number must be {hand} in hand {hand}")
            _require(
                state.earlier_scores == earlier, f"earlier_scores must be {earlier} in hand {hand}"
            )
            _check_state(state)
            if state.is_over:
                break
            _require(len(state.history) < LONGEST_HAND, f"a hand ran past {LONGEST_HAND} moves")
            state = rng.choice(_check_moves(state, seen))
        if hand == 1:
            earlier, state = state.scores, state.second_hand()


def _check_state(state: State) -> None:
    legal, scores = state.legal_moves, state.scores
    _require(isinstance(legal, tuple), "legal_moves must be a tuple")
    _require(state.is_over == (not legal), "legal_moves must be empty exactly when is_over")
    _require(state.is_over or state.player in (0, 1), "player must be 0 or 1")
    _require(isinstance(scores, tuple) and len(scores) == 2, "scores must be a tuple of two")
    _require(all(isinstance(score, int | float) for score in scores), "scores must be numbers")
    _require(" object at 0x" not in str(state), "str(state) must draw the table")
    texts = [str(move) for move in legal]
    _require(len(set(texts)) == len(texts), "two legal moves have the same text")
    for text in texts:
        short = 0 < len(text.encode()) <= LONGEST_MOVE
        _require(
            short and text.isprintable() and text == text.strip(), f"{text!r} is not one short line"
        )
    try:
        copies = copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state))
        alike = all(other == state and hash(other) == hash(state) for other in copies)
        hash(legal)
    except (TypeError, AttributeError, pickle.PicklingError) as error:
        raise AssertionError(
            f"states must hash, copy and pickle, and moves hash: {error}"
        ) from None
    _require(alike, "a copied or unpickled state must equal the original, and hash alike")
    _require(
        all(_views(other) == _views(state) for other in copies), "a copy differs from its state"
    )
    for name in _VIEWS:
        value = getattr(state, name)
        _refuses(lambda: setattr(state, name, value), AttributeError, f"setting state.{name}")  # noqa: B023
    _refuses(lambda: state.apply(_NONSENSE), IllegalMove, "apply() of an illegal move")


def _check_moves(state: State, seen: dict[State, tuple[object, ...]]) -> list[State]:
    """Returns the states that follow."""
    before, children = _views(state), []
    for move in state.legal_moves:
        child, by_text = state.apply(move), state.apply(str(move))
        _require(
            child == by_text and _views(child) == _views(by_text),
            f"apply({str(move)!r}) differs from the move",
        )
        _require(child.history == (*state.history, move), "history must gain each move")
        future = (child.scores, child.legal_moves, child.is_over or child.player)
        _require(seen.setdefault(child, future) == future, "equal states must have equal futures")
        children.append(child)
    _require(_views(state) == before, "apply must not change the state")
    return children


def _views(state: State) -> tuple[object, ...]:
    return (str(state), *(getattr(state, name) for name in _VIEWS[1:]))


def _refuses(action: Callable[[], Any], expected: type[Exception], what: str) -> None:
    try:
        action()
    except expected:
        return
    except Exception as error:
        raise AssertionError(f"{what} must raise {expected.__name__}, not {error!r}") from error
    raise AssertionError(f"{what} must raise {expected.__name__}")


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)
