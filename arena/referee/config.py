"""What every referee of a run on one machine starts from. The bots come later, with the work."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.botside.orders import ServerSetup
from arena.entries import packages
from arena.games.registry import game_targets
from arena.sandbox.limits import Limits
from arena.sandbox.machine import Share, share_among
from arena.sandbox.policy import sandbox_policy


class RefereeConfig(NamedTuple):
    root: Path  # the folder that the entries' paths start from
    limits: Limits
    setup: ServerSetup
    share: Share
    private: list[Path]


def referee_config(
    games: Sequence[str], root: Path, limits: Limits, private: Sequence[Path], referees: int = 1
) -> RefereeConfig:
    """No bot can read `root`, apart from its own entry, or the `private` folders."""
    share = share_among(referees)
    policy = None
    if limits.sandbox != "off":
        policy = sandbox_policy([root, *private], gate_threads=share.threads_are_scarce)
    setup = ServerSetup(
        games=list(games),
        game_targets=game_targets(),
        site_folders=list(map(str, packages.site_folders())),
        packages={name: str(home) for name, home in packages.outside_packages().items()},
        policy=policy,
    )
    return RefereeConfig(root.resolve(), limits, setup, share, [each.resolve() for each in private])
