"""What every referee of a run on one machine starts from. The bots come later, with the work."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.botside.orders import ServerSetup
from arena.entries import packages
from arena.games.registry import game_targets
from arena.sandbox.limits import Limits
from arena.sandbox.policy import sandbox_policy


class RefereeConfig(NamedTuple):
    root: Path  # the folder that the entries' paths start from
    limits: Limits
    setup: ServerSetup


def referee_config(
    games: Sequence[str], root: Path, limits: Limits, private: Sequence[Path]
) -> RefereeConfig:
    """No bot can read `root`, apart from its own entry, or the `private` folders."""
    setup = ServerSetup(
        games=list(games),
        game_targets=game_targets(),
        site_folders=packages.site_folders(),
        packages=packages.outside_packages(),
        policy=None if limits.sandbox == "off" else sandbox_policy([root, *private]),
    )
    return RefereeConfig(root.resolve(), limits, setup)
