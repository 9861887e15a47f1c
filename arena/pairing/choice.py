"""Which pairing a run has."""

from arena.pairing.duel import Duel
from arena.pairing.interface import Pairing
from arena.pairing.round_robin import RoundRobin
from arena.store.settings import Lineup, Settings


def pairing_for(settings: Settings, lineup: Lineup) -> Pairing:
    return (Duel if settings.duel else RoundRobin)(settings, lineup)
