"""Before the first round: who enters which game, and who cannot play at all."""

from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from arena.errors import UsageError
from arena.games.registry import game_names
from arena.sandbox.limits import Fault
from arena.store.settings import Lineup, Settings
from arena.workers.tasks import ATTEMPTS, Inspect, Task, Trial

RunAll = Callable[[Sequence[Task]], Iterator[tuple[Any, Any]]]


def enters(declared: list[str] | None, game: str) -> bool:
    """Whether a bot with this GAMES plays the game."""
    return declared is None or any(
        fnmatchcase(game, pattern.strip().lower()) or pattern == game for pattern in declared
    )


def qualify(
    settings: Settings, names: Sequence[str], run_all: RunAll, warn: Callable[[str], None]
) -> Lineup:
    games, bots = range(len(settings.games)), range(len(names))
    declared: dict[int, list[str] | None] = {}
    failed: dict[tuple[int, int], Fault] = {}
    for task, result in run_all([Inspect(bot) for bot in bots]):
        declared[task.bot] = None if isinstance(result, Fault) else result
        if isinstance(result, Fault):
            failed |= {(game, task.bot): result for game in games}
            warn(f"{names[task.bot]} does not load, and forfeits every match: {result.detail}")
        elif not any(enters(result, game) for game in game_names()):
            warn(
                f"{names[task.bot]} plays nothing: its GAMES matches no rule set in 'arena games'."
            )
        elif not any(enters(result, game) for game in settings.games):
            warn(f"{names[task.bot]} sits out: its GAMES leaves out {', '.join(settings.games)}.")

    entrants = [[bot for bot in bots if enters(declared[bot], game)] for game in settings.games]
    gauntlet = names.index(settings.gauntlet) if settings.gauntlet else None
    problems = {
        game: _problem(settings.games[game], entrants[game], names, gauntlet) for game in games
    }
    for game, problem in problems.items():
        if problem:
            # Whoever asks for every game means every one that can be played.
            if all(problems.values()) or settings.games != game_names():
                raise UsageError(f"{problem} Add a bot, or change --game or a bot's GAMES.")
            warn(f"{problem} It is left out.")
            entrants[game] = []

    trials = [
        Trial(bot, game) for game in games for bot in entrants[game] if (game, bot) not in failed
    ]
    for task, fault in run_all(trials):
        if fault:
            failed[task.game, task.bot] = fault
            warn(
                f"{names[task.bot]} failed all {ATTEMPTS} trials of {settings.games[task.game]}, "
                f"and forfeits its matches: {fault.reason}: {fault.detail}"
            )
    return Lineup(entrants, gauntlet, {key: Fault(*failed[key][:2]) for key in sorted(failed)})


def _problem(game: str, entrants: list[int], names: Sequence[str], gauntlet: int | None) -> str:
    if gauntlet is not None and gauntlet not in entrants:
        return f"{names[gauntlet]} does not enter {game}."
    if len(entrants) < 2:
        who = f"only {names[entrants[0]]} enters it" if entrants else "none enters it"
        return f"{game} needs at least two bots, and {who}."
    return ""
