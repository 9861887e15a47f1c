"""`arena play`: a person at the terminal against a confined bot."""

import tempfile
from pathlib import Path
from random import Random

from rich.columns import Columns
from rich.text import Text

from arena.botside.wire import TAB, heading
from arena.entries import snapshot
from arena.entries.discovery import Finder, Warn
from arena.errors import ArenaError, IllegalMove, TooLargeToSolve, UsageError
from arena.games.abilities import reason_for
from arena.games.display import display_of
from arena.games.interface import Game, State, carry_on, find_move, match_totals, play_through
from arena.games.registry import import_target
from arena.games.solver import solve
from arena.players.cache import ProcessCache
from arena.referee.config import referee_config
from arena.referee.match import resolve
from arena.report.terminal.console import plain_console
from arena.report.terminal.drawing import coloured, draw
from arena.sandbox.limits import Forfeit, Limits, partial_sandbox
from arena.sandbox.process import BotProcess
from arena.tournament.trials import enters

_HINT_BUDGET = 30_000  # positions: all of PLAY-OFF, and no long wait in COMBINATION
_COMMANDS = "Type a move, or hint, undo, rules or quit."


def play_against(
    argument: str, start: State, seat: int, rng: Random, limits: Limits, say: Warn
) -> None:
    with Finder(say) as finder, tempfile.TemporaryDirectory(prefix="arena-play-") as root:
        [entry] = snapshot.enter([finder.one(argument)], Path(root))
        game = start.game.name
        with ProcessCache(
            referee_config([game], [entry], [rng.getrandbits(64)], Path(root), limits)
        ) as processes:
            if processes.not_enforced:
                say(partial_sandbox(processes.not_enforced))
            try:
                process = processes.take(0)
            except Forfeit as forfeit:
                raise ArenaError(
                    f"{entry.name} does not load: {forfeit}. Try 'arena check'."
                ) from None
            if not enters(processes.declared_games[0], game):
                raise UsageError(
                    f"{entry.name} does not play {game}. Choose another bot or --game."
                )
            _Match(start, seat, process, entry.name, rng.getrandbits(64)).play()


class _Match:
    def __init__(self, start: State, seat: int, bot: BotProcess, name: str, seed: int) -> None:
        self._start, self._seat, self._bot, self._name = start, seat, bot, name
        self._names = ["You", name] if seat == 0 else [name, "You"]
        self._heading = heading(start.game.name, start.deal, seed)
        self._moves: list[object] = []
        self._my_turns: list[int] = []  # how many moves had been made before each of the person's
        self._console = plain_console()

    def play(self) -> None:
        show = self._console.print
        show(
            f"You against {self._name}: {self._start.game.name}, two hands on one deal.",
            style="bold",
        )
        show(_rules_help(self._start.game))
        show(_COMMANDS)
        self._bot.begin(self._heading)
        try:
            while not (state := carry_on(play_through(self._start, self._moves))).is_over:
                if not state.history:
                    show(f"\nHand {state.hand_number}", style="bold underline")
                if state.player != self._seat:
                    log = b"".join(TAB + str(move).encode() for move in self._moves)
                    self._make(state, resolve(state, self._bot.ask(state, log), self._bot))
                elif not self._take_turn(state):
                    show("Match abandoned.")
                    return
        except Forfeit as forfeit:
            show(
                f"{self._name} forfeits ({forfeit.fault.reason}: {forfeit}). You win.", style="bold"
            )
            return
        totals = match_totals(state)
        mine, theirs = totals[self._seat], totals[1 - self._seat]
        outcome = (
            "You win" if mine > theirs else "A draw" if mine == theirs else f"{self._name} wins"
        )
        show(f"\n{outcome}: you {mine}, {self._name} {theirs}.", style="bold")

    def _take_turn(self, state: State) -> bool:
        """Ask until a move is made or taken back. False if the person quits."""
        show = self._console.print
        show()
        show(draw(state, self._names))
        show("Legal moves (or type rules):", style="dim")
        show(Columns([Text("  ") + _with_reason(state, move) for move in state.legal_moves]))
        while True:
            try:
                typed = input("Your move: ").strip()
            except EOFError:
                show()
                return False
            except UnicodeError:
                typed = ""
            if typed.lower() in ("quit", "q", "exit"):
                return False
            if typed.lower() == "hint":
                show(_hint(state))
            elif typed.lower() == "undo" and self._my_turns:
                del self._moves[self._my_turns.pop() :]
                self._bot.begin(self._heading)  # it hears the match again from the start
                show("Took back your last move.")
                return True
            elif typed.lower() == "undo":
                show("There is nothing to undo yet.")
            elif typed.lower() in ("rules", "help", "?"):
                show(_rules_help(state.game), _COMMANDS, sep="\n")
            elif not typed:
                show(_COMMANDS)
            else:
                try:
                    move = find_move(state.legal_moves, display_of(state.game).read_move(typed))
                except IllegalMove as error:
                    show(f"{error}. Try again.", style="yellow")
                    continue
                self._my_turns.append(len(self._moves))
                self._make(state, move)
                return True

    def _make(self, state: State, move: object) -> None:
        show, after = self._console.print, state.apply(move)
        who = "You play " if state.player == self._seat else f"{self._name} plays "
        show(Text(who) + _with_reason(state, move))
        self._moves.append(move)
        if after.is_over:
            scores = f"you {after.scores[self._seat]}, {self._name} {after.scores[1 - self._seat]}"
            show(f"Hand {after.hand_number} is over: {scores}.", style="bold")
        elif after.player == state.player:
            show(f"{self._names[1 - state.player]} cannot play.", style="dim")


def _rules_help(game: Game) -> str:
    display = display_of(game)
    return f"{display.rules_help()} {display.legend}".strip()


def _with_reason(state: State, move: object) -> Text:
    words = reason_for(state, move).words
    text = coloured(state.game, f"{move} ({words})" if words else str(move))
    text.stylize("bold", 0, len(str(move)))
    return text


def _hint(state: State) -> str:
    try:
        values = solve(state, budget=_HINT_BUDGET)
    except TooLargeToSolve:
        minimax = import_target("arena_house.minimax:play")
        assert callable(minimax)
        return f"Hint: minimax would play {minimax(state)}."
    best = max(values, key=values.__getitem__)
    outlook = (
        f"{abs(values[best])} {'ahead' if values[best] > 0 else 'behind'}"
        if values[best]
        else "level"
    )
    return f"Hint: {best} is best. With best play from here, you end this hand {outlook}."
