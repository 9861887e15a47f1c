"""Which pairing a run has."""

from collections.abc import Sequence
from random import Random

from arena.pairing.by_results import Adaptive, ByResults, GamePairing, Swiss
from arena.pairing.interface import Pairing
from arena.pairing.knockout import Knockout
from arena.pairing.round_robin import Duel, RoundRobin
from arena.pairing.seeds import derive
from arena.store.settings import ADAPTIVE, KNOCKOUT, ROUND_ROBIN, Lineup, Settings


def pairing_for(settings: Settings, lineup: Lineup, names: Sequence[str]) -> Pairing:
    if settings.pairing == ROUND_ROBIN:
        return (Duel if settings.duel else RoundRobin)(settings, lineup, names)
    games = {
        game: _game_pairing(settings, settings.games[game], entrants, names)
        for game, entrants in enumerate(lineup.entrants)
        if entrants
    }
    return ByResults(games, settings.rounds)


def knockout_seeds(settings: Settings, entrants: Sequence[int], names: Sequence[str]) -> list[int]:
    """The best first. Those that the seeding does not name come last, by lot."""
    places = {name: place for place, name in enumerate(settings.seeding)}

    def standing(bot: int) -> tuple[int, int]:
        return places.get(names[bot], len(places)), derive(settings.seed, "lot", names[bot])

    return sorted(entrants, key=standing)


def _game_pairing(
    settings: Settings, game: str, entrants: list[int], names: Sequence[str]
) -> GamePairing:
    if settings.pairing == KNOCKOUT:
        return Knockout(knockout_seeds(settings, entrants, names), settings.rounds)
    rng = Random(derive(settings.seed, "pairing", game))
    return (Adaptive if settings.pairing == ADAPTIVE else Swiss)(entrants, settings.rounds, rng)
