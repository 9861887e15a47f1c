"""Prepares a field of bots for the referees of this machine."""

from collections.abc import Sequence
from pathlib import Path

from arena.entries import packages
from arena.entries.discovery import DEFAULT_FOLDER
from arena.entries.entry import Entry
from arena.games.registry import game_targets
from arena.players.cache import RefereeConfig
from arena.sandbox.limits import Limits
from arena.sandbox.policy import sandbox_policy

RESULTS_FOLDER = Path("results")


def referee_config(
    games: Sequence[str],
    entries: Sequence[Entry],
    load_seeds: Sequence[int],
    root: Path,
    limits: Limits,
) -> RefereeConfig:
    private = [root, DEFAULT_FOLDER, RESULTS_FOLDER]
    fork_server = {
        "games": list(games),
        "targets": game_targets(),
        "sites": packages.site_folders(),
        "packages": packages.outside_packages(),
        "sandbox": None if limits.sandbox == "off" else sandbox_policy(private),
    }
    return RefereeConfig(
        list(games), list(entries), list(load_seeds), root.resolve(), limits, fork_server
    )
