"""Before the first round: who enters which game, and who cannot play at all."""

from collections.abc import Callable, Sequence
from functools import partial

from arena.entries.entry import enters
from arena.errors import ArenaError, UsageError
from arena.games.registry import game_names
from arena.players.interface import Bot
from arena.sandbox.forfeits import TOOLCHAIN, Fault
from arena.store.settings import Lineup, Settings
from arena.workers.pool import Reply, Submit
from arena.workers.tasks import ATTEMPTS, Inspect, Trial


class Trials:
    """Each step submits tasks, which must all be answered before the next."""

    def __init__(
        self, settings: Settings, bots: Sequence[Bot], submit: Submit, warn: Callable[[str], None]
    ) -> None:
        self._games, self._bots, self._submit, self._warn = settings.games, bots, submit, warn
        self._names = [bot.entry.name for bot in bots]
        self._gauntlets = [self._names.index(name) for name in settings.gauntlets]
        self._is_duel = settings.duel is not None
        self._declared: dict[int, list[str] | None] = {}
        self._entrants: list[list[int]] = []
        self._failed: dict[tuple[int, int], Fault] = {}

    def load_bots(self) -> None:
        for bot in self._bots:
            self._submit(Inspect(bot), partial(self._loaded, bot.number))

    def play_trial_matches(self) -> None:
        self._settle_entrants()
        for game, entrants in enumerate(self._entrants):
            for bot in entrants:
                if (game, bot) not in self._failed:
                    self._submit(Trial(self._bots[bot], game), partial(self._tried, game, bot))

    def lineup(self) -> Lineup:
        failed = {key: fault._replace(traceback="") for key, fault in sorted(self._failed.items())}
        return Lineup(self._entrants, self._gauntlets, failed)

    def _loaded(self, bot: int, reply: Reply[list[str] | Fault | None]) -> None:
        name, result = self._names[bot], reply.result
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

    def _tried(self, game: int, bot: int, reply: Reply[Fault | None]) -> None:
        if fault := reply.result:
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
