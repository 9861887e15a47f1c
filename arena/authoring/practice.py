"""`arena play`: a person at the terminal against a confined bot, under a run's referee."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from rich.columns import Columns
from rich.text import Text

from arena.entries import snapshot
from arena.entries.discovery import Finder, Warn
from arena.entries.entry import enters
from arena.entries.house_bots import why_it_cannot_play
from arena.errors import ArenaError, IllegalMove, TooLargeToSolve, UsageError
from arena.games.display import commentary, display_of, is_hidden, points
from arena.games.interface import (
    CHANCE,
    Game,
    Reason,
    State,
    carry_on,
    is_forced,
    is_in_one_file,
    traits_of,
    turns,
)
from arena.games.position import NEXT_HAND
from arena.games.registry import import_target
from arena.games.solver import budget_for_a_person, solve
from arena.games.views import as_given
from arena.referee.config import referee_config
from arena.referee.match import Match
from arena.referee.players import Bot, Player
from arena.referee.record import Fixture, Record
from arena.referee.referee import Referee
from arena.report.analysis.named_match import told_apart
from arena.report.terminal.console import plain_console
from arena.report.terminal.positions import coloured, draw, key_to
from arena.sandbox.backend import SandboxLost
from arena.sandbox.limits import Fault, Limits, partial_sandbox
from arena.workspace import Workspace

_HINT_BUDGET = 30_000  # positions: all of PLAY-OFF, and no long wait in another game
_MOST_LISTED = 400  # moves
_COMMANDS = "Type a move, or hint, undo, rules or quit."
_NO_REASON = Reason((), "")


class Quit(Exception):
    """The person has left the match."""


class Undo(Exception):
    """The person takes back a move. The match is to go on from the `kept` moves."""

    def __init__(self, kept: Sequence[str]) -> None:
        self.kept = list(kept)


class Scene(NamedTuple):
    """One piece of news for a person: a position to draw, a move to tell of, or both."""

    state: State | None
    remarks: Sequence[str] = ()
    step: tuple[State, State] | None = None  # before the move, and after it
    reason: Reason = _NO_REASON


def scenes(
    start: State, moves: Sequence[str], seen: int | None, names: Sequence[str], viewer: int
) -> Iterator[Scene]:
    """All that this player may know of the moves after the first `seen`, or from the start.

    Where there are secrets, that is what a bot gets: its own turns, and the end of each hand. Even
    the number of moves between those may be a secret.
    """
    is_blind, opening = traits_of(start.game).secrets, display_of(start.game).opening
    state = carry_on(start)
    if seen is None:
        yield Scene(None if is_blind else state, [opening(state, names)])
    for number, (before, after, reason, remarks) in enumerate(
        commentary(turns(start, moves), names)
    ):
        state = carry_on(after)
        if number < (seen or 0):
            continue
        if not is_blind:
            yield Scene(after, remarks, (before, after), reason)
        elif not is_hidden(before, viewer):
            yield Scene(None, (), (before, after))
        if is_blind and after.is_over:
            yield Scene(after, remarks)
        if state is not after:
            yield Scene(None if is_blind else state, [opening(state, names)])
    if is_blind and not state.is_over and not is_hidden(state, viewer):
        yield Scene(state)


def a_persons_deal(game: Game, first: str, rng: Random) -> str:
    """A person remembers the last hand, so where that would tell, each hand has its own luck."""
    traits = traits_of(game)
    later = [game.random_deal(rng) for _ in range(1, traits.seats * traits.hands_apart)]
    return NEXT_HAND.join([first, *later])


def seated(game: Game, seat: int, person: str, bot: str) -> list[str]:
    """The players' names, with the bot in every place but one."""
    names = told_apart([bot] * (traits_of(game).seats - 1))
    return [*names[:seat], person, *names[seat:]]


def verdict(totals: Sequence[float], names: Sequence[str], seat: int) -> str:
    rounded = [round(total, 9) for total in totals]
    first = [place for place, total in enumerate(rounded) if total == max(rounded)]
    outcome = "You win" if first == [seat] else "A draw" if seat in first else "You lose"
    if len(first) == 1 and first != [seat]:
        outcome = f"{names[first[0]]} wins"
    places = sorted(range(len(names)), key=lambda place: place != seat)
    return f"{outcome}: {', '.join(f'{names[at]} {points(totals[at])}' for at in places)}."


class HumanPlayer(Player):
    def __init__(self, start: State, seat: int, opponent: str) -> None:
        self._start, self._seat, self._opponent = start, seat, opponent
        self._names = seated(start.game, seat, "You", opponent)
        self._in_sentences = seated(start.game, seat, "you", opponent)
        self._display, self._traits = display_of(start.game), traits_of(start.game)
        self._my_turns: list[int] = []  # how many moves had been made before each of the person's
        self._moves_shown: int | None = None
        self._show = plain_console().print

    def greet(self) -> None:
        hands = "two" if self._traits.seats == 2 else self._traits.seats
        deals = ", each with its own luck" if self._traits.hands_apart else " on one deal"
        title = f"You against {self._opponent}: {self._start.game.name}, {hands} hands{deals}."
        self._show(title, style="bold")
        self._show_rules()
        self._catch_up([])

    def begin(self, game: str, deal: str, seed: int, place: int) -> None:
        """After an undo too, where the person needs no telling."""

    def choose(self, state: State, moves: Sequence[str]) -> str:
        self._catch_up(moves)
        self._show()
        self._show(draw(state, self._names, self._seat))
        self._show("Legal moves (or type rules):", style="dim")
        legal = state.legal_moves
        self._show(
            Columns([Text("  ") + _with_reason(state, move) for move in legal[:_MOST_LISTED]])
        )
        if len(legal) > _MOST_LISTED:
            self._show(f"  and {len(legal) - _MOST_LISTED:,} more, up to {legal[-1]}")
        while (move := self._ask(state, moves)) is None:
            pass
        self._my_turns.append(len(moves))
        self._catch_up([*moves, move])
        return move

    def show_result(self, record: Record) -> None:
        self._catch_up(record.all_moves())
        if record.faults:
            place, fault = next(iter(record.faults.items()))
            ending = "You win." if record.winner == self._seat else "That ends the match."
            forfeit = f"{self._names[place]} forfeits ({fault.reason}: {fault.detail})."
            self._show(f"{forfeit} {ending}", style="bold")
        else:
            self._show(
                f"\n{verdict(record.totals(), self._in_sentences, self._seat)}", style="bold"
            )

    def _ask(self, state: State, moves: Sequence[str]) -> str | None:
        """A legal move's text, or None if the person typed anything else."""
        try:
            typed = input("Your move: ").strip()
        except EOFError:
            self._show()
            typed = "quit"
        except UnicodeError:
            typed = ""
        match typed.lower():
            case "quit" | "q" | "exit":
                self._show("Match abandoned.")
                raise Quit
            case "undo" if self._traits.hands_apart:
                learnt = "a secret" if self._traits.secrets else "the luck that is coming"
                self._show(f"There is no undo in this game, since you would know {learnt}.")
            case "undo" if self._my_turns:
                self._moves_shown = self._my_turns.pop()
                self._show("Took back your last move.")
                raise Undo(moves[: self._moves_shown])
            case "undo":
                self._show("There is nothing to undo yet.")
            case "hint":
                self._show(_hint(state))
            case "rules" | "help" | "?":
                self._show_rules()
            case "":
                self._show(_COMMANDS)
            case _:
                try:
                    return str(self._display.find(state, typed))
                except IllegalMove as error:
                    self._show(f"{error}. Try again.", style="yellow")
        return None

    def _show_rules(self) -> None:
        self._show(key_to(self._start.game))
        self._show(_COMMANDS)

    def _catch_up(self, moves: Sequence[str]) -> None:
        """Tell of the moves that the person has not yet seen."""
        news = scenes(self._start, moves, self._moves_shown, self._in_sentences, self._seat)
        for state, remarks, step, _ in news:
            is_end = state is not None and state.is_over
            if step:
                self._show(Text(self._mover(step[0])) + _with_reason(step[0], step[1].history[-1]))
            if state and is_end and is_in_one_file(state.game):
                self._show(draw(state, self._names, self._seat))
            for remark in remarks:
                is_start = not (step or is_end)
                self._show("\n" * is_start + remark, style="bold" if is_start or is_end else "")
        self._moves_shown = len(moves)

    def _mover(self, state: State) -> str:
        if state.player == CHANCE:
            return "Chance gives "
        if is_forced(state):
            return f"For {self._in_sentences[state.player]}, the opening plays "
        return "You play " if state.player == self._seat else f"{self._names[state.player]} plays "


def _with_reason(state: State, move: object) -> Text:
    display = display_of(state.game)
    words = display.explain(state, move).words
    text = coloured(state.game, display.spelled(state, move) + f" ({words})" * bool(words))
    text.stylize("bold", 0, len(str(move)))
    return text


def _hint(state: State) -> str:
    traits = traits_of(state.game)
    if traits.secrets:
        return "There is no hint in this game, since looking ahead would use its secrets."
    if traits.seats > 2:
        return "There is no hint in this game, since the search is for two players."
    if traits.chance:
        return f"{_guess(state)}: it knows the odds, but not the luck that is coming."
    try:
        values = solve(state, budget=budget_for_a_person(state, _HINT_BUDGET))
    except TooLargeToSolve:
        return f"{_guess(state)}: it is too early to solve."
    best = max(values, key=values.__getitem__)
    outlook = (
        f"{points(abs(values[best]))} {'ahead' if values[best] > 0 else 'behind'}"
        if values[best]
        else "level"
    )
    move = display_of(state.game).spelled(state, best)
    return f"Hint: {move} is best. With best play from here, you end this hand {outlook}."


def _guess(state: State) -> str:
    minimax = import_target("arena_house.minimax:play")
    assert callable(minimax)
    move = display_of(state.game).spelled(state, minimax(as_given(state)))
    return f"Hint: minimax would play {move}. That is a guess"


def play_against(
    argument: str,
    game: Game,
    deal: str,
    seat: int,
    rng: Random,
    limits: Limits,
    workspace: Workspace,
    warn: Warn,
) -> None:
    with (
        Finder(workspace.bots, warn) as finder,
        tempfile.TemporaryDirectory(prefix="arena-play-") as root,
    ):
        [entry] = snapshot.enter([finder.one(argument)], Path(root))
        if reason := why_it_cannot_play(entry, game.name):
            raise UsageError(
                f"{entry.name} does not play {game.name}: {reason}. Choose another bot or --game."
            )
        bot = Bot(0, entry, rng.getrandbits(64))
        with Referee(referee_config([game.name], Path(root), limits, workspace)) as referee:
            referee.sandbox.follow_suspension()
            if referee.sandbox.not_enforced:
                warn(partial_sandbox(referee.sandbox.not_enforced))
            loaded = referee.load(bot)
            if isinstance(loaded, Fault):
                raise ArenaError(f"{entry.name} does not load: {loaded.detail}. Try 'arena check'.")
            if not enters(loaded.declared_games, game.name):
                raise UsageError(
                    f"{entry.name} does not play {game.name}. Choose another bot or --game."
                )
            bots = tuple(None if place == seat else bot for place in range(traits_of(game).seats))
            seeds = tuple(rng.getrandbits(64) if each else 0 for each in bots)
            deal = a_persons_deal(game, deal, rng)
            fixture = Fixture(0, 0, 1, deal, bots, seeds)
            _play(referee, fixture, HumanPlayer(game.start(deal), seat, entry.name))


def _play(referee: Referee, fixture: Fixture, human: HumanPlayer) -> None:
    human.greet()
    kept: list[str] = []
    while True:
        match = Match(referee.games[0], fixture.deal)
        match.catch_up(kept)
        try:
            record = referee.drive(match, fixture, human)
            referee.sandbox.check_alive()
            human.show_result(record)
            return
        except Undo as undo:
            kept = undo.kept  # the bot hears the match again from the start
        except SandboxLost as error:
            raise ArenaError(f"The match cannot go on: {error}. Start another.") from None
        except Quit:
            return
