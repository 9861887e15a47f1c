"""OpenSpiel's games, each as the module that a game in one file would be.

All that is known of a game comes from its own description, so no game is named here.
"""

import contextlib
import os
import re
import sys
from collections.abc import Mapping
from functools import cache, cached_property
from types import ModuleType
from typing import Any

from arena.errors import ArenaError, UsageError, suggest
from arena.games.board import Part
from arena.games.display import as_written
from arena.games.interface import CHANCE
from arena.games.position import LONGEST_HAND, MOST_SEATS, Position
from arena.games.registry import OPENSPIEL, base_name, options_in
from arena.text import one_line

try:
    import pyspiel
except ImportError:
    raise UsageError(
        "OpenSpiel's games are an extra. In Arena's folder, type: pip install '.[openspiel]'"
    ) from None

_Type = pyspiel.GameType
_AT_ONCE, _ENDED = int(pyspiel.PlayerId.SIMULTANEOUS), int(pyspiel.PlayerId.TERMINAL)
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_LONGEST_TRIAL = 30  # seconds
_LARGEST_TRIAL = 4 << 30  # bytes
_RULES = """\
# {title}

This is OpenSpiel's game `{spelling}`, for {seats} players.
Its rules are linked from <https://openspiel.readthedocs.io/en/latest/games.html>.
A move is the number of one of its actions. {told}
Its scores are from {least:g} to {most:g} a hand, and more is always better, even where the
game's own points are penalties.
A hand that reaches {cap:,} moves stops there, with the points that have been scored so far.
"""
_TOLD = {
    False: "A Python bot finds a `pyspiel.State` of its own in `state.spiel`.",
    True: "A bot is told what OpenSpiel lets its seat know, as `text` and as a `tensor`.",
}


class Rules:
    """What the positions of one game share."""

    def __init__(self, game: Any) -> None:
        kind = game.get_type()
        self.seats: int = game.num_players()
        self.pays_on_the_way = kind.reward_model == _Type.RewardModel.REWARDS
        self.has_secrets = (
            kind.information != _Type.Information.PERFECT_INFORMATION
            or kind.dynamics != _Type.Dynamics.SEQUENTIAL
        )
        # An information state remembers all that the seat has seen. An observation may not.
        sources = ["information_state"] * self.has_secrets + ["observation"]
        self.text, self.tensor = (
            next(
                (f"{each}_{form}" for each in sources if getattr(kind, f"provides_{each}_{form}")),
                "",
            )
            for form in ("string", "tensor")
        )
        self.has_observation = kind.provides_observation_string
        self.text_must_hide = (
            kind.information == _Type.Information.IMPERFECT_INFORMATION
            and kind.provides_information_state_string
        )


class SpielPosition(Position):
    """Moves that are made at once are taken seat by seat, and reach OpenSpiel only together."""

    def __init__(self, rules: Rules, state: Any, left: int, chosen: tuple[int, ...] = ()) -> None:
        player = state.current_player() if left else _ENDED
        self._is_at_once = player == _AT_ONCE
        while self._is_at_once and not state.legal_actions(player := len(chosen)):
            chosen += (pyspiel.INVALID_ACTION,)  # as OpenSpiel asks, for a seat with no move
            if len(chosen) == rules.seats:
                self.__init__(rules, _after_all(state, chosen), left)  # type: ignore[misc]
                return
        self._rules, self._state, self._left, self._chosen = rules, state, left, chosen
        self.player: int = player
        self.legal_moves = () if player == _ENDED else tuple(state.legal_actions(player))

    def apply(self, move: int) -> "SpielPosition":
        rules, state, chosen = self._rules, self._state, self._chosen
        if not self._is_at_once:
            state = state.child(move)
        elif len(chosen := (*chosen, move)) == rules.seats:
            state, chosen = _after_all(state, chosen), ()
        return type(self)(rules, state, self._left - 1, chosen)

    @property
    def chances(self) -> tuple[float, ...]:
        chances: dict[int, float] = dict(self._state.chance_outcomes())
        return tuple([chances[move] for move in self.legal_moves])

    @property
    def scores(self) -> tuple[float, ...]:
        if not (self._rules.pays_on_the_way or self._state.is_terminal()):
            return (0,) * self._rules.seats
        return tuple([int(each) if each.is_integer() else each for each in self._state.returns()])

    def move_name(self, move: int) -> str:
        return str(self._state.action_to_string(self.player, move))

    def _tensor(self, seat: int) -> list[float]:
        return getattr(self._state, self._rules.tensor)(seat) if self._rules.tensor else []

    def __str__(self) -> str:
        # A few states have a picture beside their usual text, which is a code such as FEN.
        picture = getattr(self._state, "debug_string", self._state.to_string)()
        return _COLOURS.sub("", picture).strip("\n")


class OpenPosition(SpielPosition):
    _fields = "text", "tensor"  # what a program is sent

    @cached_property
    def spiel(self) -> Any:
        """A copy, which the bot may change."""
        return self._state.clone()

    @property
    def text(self) -> str:
        return str(self._state)

    @property
    def tensor(self) -> list[float]:
        return self._tensor(self.player)


class SecretPosition(SpielPosition):
    def view(self, seat: int) -> dict[str, object]:
        return {"text": self._text(seat) or "", "tensor": self._tensor(seat)}

    def _text(self, seat: int) -> str | None:
        """None where OpenSpiel gives the whole state in place of what the seat may know."""
        text: str = getattr(self._state, self._rules.text)(seat) if self._rules.text else ""
        must_hide = self._rules.text_must_hide and self.legal_moves  # a hand's end may show all
        return None if must_hide and text == str(self._state) else text

    def board(self, seat: int | None) -> Part:
        if seat is None:
            return as_written(str(self))
        if self.player == CHANCE:  # when many games have no view to give
            return as_written("Chance is to move.")
        if (text := self._text(seat)) is None:
            return as_written("Nothing is shown here, since it could give away a secret.")
        texts = [self._state.observation_string(seat)] if self._rules.has_observation else []
        texts += [text] if self._rules.text else []
        if texts[1:] and texts[0].strip() in texts[1]:
            del texts[0]
        return as_written(_COLOURS.sub("", "\n\n".join(each.strip("\n") for each in texts)))


def _after_all(state: Any, moves: tuple[int, ...]) -> Any:
    after = state.clone()
    after.apply_actions(moves)
    return after


def module_for(name: str) -> ModuleType:
    """Raises UsageError, with the reason, for a game that Arena cannot hold a contest on."""
    game = _load(name)
    kind, rules = game.get_type(), Rules(game)
    if reason := _why_not(kind, rules.seats):
        raise UsageError(f"Arena cannot play {name}: {reason}.")
    position = SecretPosition if rules.has_secrets else OpenPosition
    is_won_or_lost = (
        rules.seats == 2
        and kind.utility == _Type.Utility.ZERO_SUM
        and (game.min_utility(), game.max_utility()) == (-1, 1)
    )
    module = ModuleType(__name__)
    vars(module).update(
        __doc__=_RULES.format(
            title=kind.long_name,
            spelling=str(game).removesuffix("()"),
            seats=rules.seats,
            told=_TOLD[rules.has_secrets],
            least=game.min_utility(),
            most=game.max_utility(),
            cap=LONGEST_HAND,
        ),
        start=lambda **_: position(rules, game.new_initial_state(), LONGEST_HAND),
        RANK_BY="wins" if is_won_or_lost else "score",
        # An option can bring chance to a game that is described as having none.
        HAS_CHANCE=kind.chance_mode != _Type.ChanceMode.DETERMINISTIC
        or game.new_initial_state().is_chance_node(),
    )
    return module


def names() -> list[str]:
    """Of those that can be played with no option."""
    kinds = [kind for kind in _kinds().values() if kind.default_loadable and not _why_not(kind, 2)]
    standard_error = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # a warning of one game is for those who choose it
        os.dup2(nowhere.fileno(), 2)
    try:
        games = {name: _load(name) for name in sorted(OPENSPIEL + k.short_name for k in kinds)}
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
    return [name for name, game in games.items() if game.num_players() > 1]


@cache
def _kinds() -> dict[str, Any]:
    return {kind.short_name: kind for kind in pyspiel.registered_games()}


@cache
def _load(name: str) -> Any:
    return pyspiel.load_game(_described(name).short_name, _parameters(name))


def _why_not(kind: Any, seats: int) -> str:
    if kind.dynamics == _Type.Dynamics.MEAN_FIELD:
        return "it is a game for a whole population, and not for players at a table"
    if min(seats, kind.max_num_players) < 2:
        return "it is a game for one player"
    if kind.utility == _Type.Utility.IDENTICAL:
        return "it is co-operative, so all the players get the same score"
    if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
        return "it draws its own luck, so the hands of a match could not be given the same"
    return f"it has {seats} players, and a table has at most {MOST_SEATS}" * (seats > MOST_SEATS)


def _described(name: str) -> Any:
    kinds, short = _kinds(), base_name(name).removeprefix(OPENSPIEL)
    if short not in kinds:
        hint = suggest(short, kinds) or " 'arena games --all' lists them."
        raise UsageError(f"OpenSpiel has no game named '{one_line(short, 60)}'.{hint}")
    if not kinds[short].default_loadable:
        raise UsageError(f"Arena cannot play {name}: it is made from another game, or from a file.")
    return kinds[short]


def _parameters(name: str) -> dict[str, object]:
    """Each has the type of its default, since OpenSpiel takes no 7 for 7.0."""
    defaults: Mapping[str, object] = _described(name).parameter_specification
    parameters = {}
    for key, value in options_in(name).items():
        if key == "opening":
            continue
        if key not in defaults:
            raise UsageError(
                f"{base_name(name)} has no option '{key}'.{suggest(key, defaults)} "
                f"Its options are: {', '.join([*defaults, 'opening'])}."
            )
        if "file" in key:
            raise UsageError(
                f"The option {key} names a file, which no bot could read. Leave it out."
            )
        kind = type(defaults[key])
        if (kind, type(value)) in ((float, int), (str, int), (str, float)):
            value = kind(value)  # type: ignore[call-arg]
        if type(value) is not kind:
            wanted = {bool: "true or false", int: "a whole number", float: "a number"}
            raise UsageError(f"The option {key} takes {wanted.get(kind, 'a word')}, not {value}.")
        parameters[key] = value
    return parameters


def try_options(name: str) -> None:
    """In another process, since OpenSpiel meets some wrong values by crashing."""
    import subprocess

    if not _parameters(name):
        return
    command = [sys.executable, "-P", "-m", __name__, name]
    try:
        done = subprocess.run(command, input=b"", capture_output=True, timeout=_LONGEST_TRIAL)
    except subprocess.TimeoutExpired:
        cause = f"one hand at random did not end in {_LONGEST_TRIAL} s"
    else:
        if not done.returncode:
            return
        said = (done.stdout or done.stderr).decode(errors="replace").strip()
        cause = said or "OpenSpiel crashed"
    raise UsageError(
        f"{name} cannot be played: {one_line(cause, 300).rstrip('.')}. Change its options."
    )


def _play_a_hand(name: str) -> None:
    from random import Random

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_LARGEST_TRIAL, _LARGEST_TRIAL))
    rng = Random(0)
    with contextlib.suppress(ArenaError):  # which the caller will meet for itself
        position = module_for(name).start()
        if not position.legal_moves:
            raise ValueError("it is over before it starts")
        while position.legal_moves:
            if position.player != CHANCE:
                position._tensor(position.player)
            position = position.apply(rng.choice(position.legal_moves))
        str(position), position.scores


if __name__ == "__main__":
    try:
        _play_a_hand(sys.argv[1])
    except Exception as error:
        print(re.sub(r"^\S+:\d+:? ", "", str(error)))  # without the place in OpenSpiel's source
        sys.exit(1)
