"""Before the first round: who enters which game, and who cannot play at all."""

from collections.abc import Callable, Sequence
from functools import partial

from arena.entries.entry import enters
from arena.errors import ArenaError, UsageError
from arena.games.registry import game_names
from arena.play.driver import Driver
from arena.play.pool import Reply
from arena.play.tasks import ATTEMPTS, Trial, Tried
from arena.referee.players import Bot
from arena.sandbox.forfeits import TOOLCHAIN, Fault
from arena.store.settings import Lineup, Settings


class Trials:
    def __init__(
        self, settings: Settings, bots: Sequence[Bot], driver: Driver, warn: Callable[[str], None]
    ) -> None:
        self._games, self._bots, self._driver, self._warn = settings.games, bots, driver, warn
        self._names = [bot.entry.name for bot in bots]
        self._gauntlets = [self._names.index(name) for name in settings.gauntlets]
        self._is_duel = settings.duel is not None
        self._declared: dict[int, list[str] | None] = {}
        self._entrants: list[list[int]] = []
        self._failed: dict[tuple[int, int], Fault] = {}

    def hold(self) -> Lineup:
        """The first game's trials also show which bots load, and which games each enters."""
        for bot in self._bots:
            self._driver.submit(Trial(bot, 0), partial(self._tried, 0, bot.number))
        self._driver.drain()
        self._settle_entrants()
        for game, entrants in list(enumerate(self._entrants))[1:]:
            for number in entrants:
                if (game, number) not in self._failed:
                    trial = Trial(self._bots[number], game)
                    self._driver.submit(trial, partial(self._tried, game, number))
        self._driver.drain()
        failed = {
            (game, bot): fault._replace(traceback="")
            for (game, bot), fault in sorted(self._failed.items())
        }
        return Lineup(self._entrants, self._gauntlets, failed)

    def _loaded(self, bot: int, result: list[str] | Fault | None) -> None:
        name = self._names[bot]
        self._declared[bot] = None if isinstance(result, Fault) else result
        if isinstance(result, Fault) and result.reason == TOOLCHAIN:
            self._end_a_duel(f"{name} cannot play here", result)
            self._declared[bot] = []
            self._warn(f"{name} sits out. {result.detail}")
        elif isinstance(result, Fault):
            self._end_a_duel(f"{name} does not load", result)
            self._failed |= {(game, bot): result for game in range(len(self._games))}
            self._warn(f"{name} does not load, and forfeits every match: {result.detail}")
        elif not any(enters(result, game) for game in game_names()):
            self._warn(f"{name} plays nothing: its GAMES matches no rule set in 'arena games'.")
        elif not any(enters(result, game) for game in self._games):
            self._warn(f"{name} sits out: its GAMES leaves out {', '.join(self._games)}.")

    def _tried(self, game: int, bot: int, reply: Reply[Tried]) -> None:
        games, load_fault, fault = reply.result
        if not (load_fault or fault):
            self._driver.pace.add_efforts(reply.efforts.values())
        if game == 0:
            self._loaded(bot, load_fault or games)
        else:
            fault = fault or load_fault
        if fault:
            self._end_a_duel(f"{self._names[bot]} failed all {ATTEMPTS} trials", fault)
            self._failed[game, bot] = fault
            self._warn(
                f"{self._names[bot]} failed all {ATTEMPTS} trials of {self._games[game]}, "
                f"and forfeits its matches: {fault.reason}: {fault.detail}"
            )

    def _end_a_duel(self, problem: str, fault: Fault) -> None:
        """Beating a bot that cannot play shows nothing."""
        if self._is_duel:
            raise ArenaError(
                f"There is no verdict, since {problem}: {fault.detail.rstrip('.')}. "
                "'arena check' on it shows the fix."
            )

    def _settle_entrants(self) -> None:
        bots = range(len(self._bots))
        self._entrants = [
            [bot for bot in bots if enters(self._declared[bot], game)] for game in self._games
        ]
        problems = list(map(self._problem, self._games, self._entrants))
        for game, problem in enumerate(problems):
            if problem:
                # Whoever asks for every game means every one that can be played.
                if all(problems) or self._games != game_names():
                    raise UsageError(f"{problem} Add a bot, or change --game or a bot's GAMES.")
                self._warn(f"{problem} It is left out.")
                self._entrants[game] = []

    def _problem(self, game: str, entrants: list[int]) -> str:
        if self._gauntlets and set(self._gauntlets).isdisjoint(entrants):
            return f"{self._names[self._gauntlets[0]]} does not enter {game}."
        if len(entrants) < 2:
            who = f"only {self._names[entrants[0]]} enters it" if entrants else "none enters it"
            return f"{game} needs at least two bots, and {who}."
        return ""
