"""`arena play`: a person at the terminal against a confined bot, under a run's referee."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

from rich.columns import Columns
from rich.text import Text

from arena.entries import snapshot
from arena.entries.discovery import Finder, Warn
from arena.entries.entry import enters
from arena.errors import ArenaError, IllegalMove, TooLargeToSolve, UsageError
from arena.games.display import commentary, display_of
from arena.games.interface import Game, State, find_move, turns
from arena.games.registry import import_target
from arena.games.solver import budget_for_a_person, solve
from arena.referee.config import referee_config
from arena.referee.match import Match
from arena.referee.players import Bot, Player
from arena.referee.record import Fixture, Record
from arena.referee.referee import Referee
from arena.report.terminal.console import plain_console
from arena.report.terminal.positions import coloured, draw, key_to
from arena.sandbox.backend import SandboxLost
from arena.sandbox.limits import Fault, Limits, partial_sandbox
from arena.workspace import Workspace

_HINT_BUDGET = 30_000  # positions: all of PLAY-OFF, and no long wait in another game
_COMMANDS = "Type a move, or hint, undo, rules or quit."


class Quit(Exception):
    """The person has left the match."""


class Undo(Exception):
    """The person takes back a move. The match is to go on from the `kept` moves."""

    def __init__(self, kept: Sequence[str]) -> None:
        self.kept = list(kept)


class HumanPlayer(Player):
    def __init__(self, start: State, seat: int, opponent: str) -> None:
        self._start, self._seat, self._opponent = start, seat, opponent
        self._names = ["You", opponent] if seat == 0 else [opponent, "You"]
        self._in_sentences = ["you", opponent] if seat == 0 else [opponent, "you"]
        self._display = display_of(start.game)
        self._my_turns: list[int] = []  # how many moves had been made before each of the person's
        self._moves_shown = 0
        self._show = plain_console().print

    def greet(self) -> None:
        title = f"You against {self._opponent}: {self._start.game.name}, two hands on one deal."
        self._show(title, style="bold")
        self._show_rules()
        self._show_opening(self._start)

    def begin(self, game: str, deal: str, seed: int, place: int) -> None:
        """After an undo too, where the person needs no telling."""

    def choose(self, state: State, moves: Sequence[str]) -> str:
        self._catch_up(moves)
        self._show()
        self._show(draw(state, self._names))
        self._show("Legal moves (or type rules):", style="dim")
        self._show(Columns([Text("  ") + _with_reason(state, move) for move in state.legal_moves]))
        while (move := self._ask(state, moves)) is None:
            pass
        self._my_turns.append(len(moves))
        self._catch_up([*moves, move])
        return move

    def show_result(self, record: Record) -> None:
        self._catch_up(record.all_moves())
        name = self._opponent
        if fault := record.first_fault:
            self._show(f"{name} forfeits ({fault.reason}: {fault.detail}). You win.", style="bold")
            return
        mine, theirs = record.totals()[self._seat], record.totals()[1 - self._seat]
        outcome = "You win" if mine > theirs else "A draw" if mine == theirs else f"{name} wins"
        self._show(f"\n{outcome}: you {mine}, {name} {theirs}.", style="bold")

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
                    return str(find_move(state.legal_moves, self._display.read_move(typed)))
                except IllegalMove as error:
                    self._show(f"{error}. Try again.", style="yellow")
        return None

    def _show_rules(self) -> None:
        self._show(key_to(self._start.game))
        self._show(_COMMANDS)

    def _show_opening(self, state: State) -> None:
        self._show(f"\n{self._display.opening(state, self._in_sentences)}", style="bold")

    def _catch_up(self, moves: Sequence[str]) -> None:
        """Tell of the moves that the person has not yet seen."""
        comments = list(commentary(turns(self._start, moves), self._in_sentences))
        for before, after, _, remarks in comments[self._moves_shown :]:
            who = "You play " if before.player == self._seat else f"{self._opponent} plays "
            self._show(Text(who) + _with_reason(before, after.history[-1]))
            for remark in remarks:
                self._show(remark, style="bold" if after.is_over else "")
            if after.is_over and after.hand_number == 1:
                self._show_opening(after.second_hand())
        self._moves_shown = len(moves)


def _with_reason(state: State, move: object) -> Text:
    words = display_of(state.game).explain(state, move).words
    text = coloured(state.game, f"{move} ({words})" if words else str(move))
    text.stylize("bold", 0, len(str(move)))
    return text


def _hint(state: State) -> str:
    try:
        values = solve(state, budget=budget_for_a_person(state, _HINT_BUDGET))
    except TooLargeToSolve:
        minimax = import_target("arena_house.minimax:play")
        assert callable(minimax)
        return (
            f"Hint: minimax would play {minimax(state)}. That is a guess: it is too early to solve."
        )
    best = max(values, key=values.__getitem__)
    outlook = (
        f"{abs(values[best])} {'ahead' if values[best] > 0 else 'behind'}"
        if values[best]
        else "level"
    )
    return f"Hint: {best} is best. With best play from here, you end this hand {outlook}."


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
            seed = rng.getrandbits(64)
            fixture = Fixture(0, 0, 1, deal, (bot, None) if seat else (None, bot), (seed, seed))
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
