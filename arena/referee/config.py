"""What every referee of a run on one machine starts from. The bots come later, with the work."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.botside.orders import ServerSetup
from arena.botside.wire import USUAL_PRINT_LIMIT, PrintLimit
from arena.entries import packages
from arena.games.interface import traits_of
from arena.games.registry import game_files, game_targets, load_game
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
    games: Sequence[str],
    root: Path,
    limits: Limits,
    private: Sequence[Path],
    referees: int = 1,
    print_limit: PrintLimit = USUAL_PRINT_LIMIT,
) -> RefereeConfig:
    """No bot can read `root`, apart from its own entry, or the `private` folders."""
    traits = [traits_of(load_game(name)) for name in games]
    bots = max([each.seats ** (1 + each.hands_apart) for each in traits], default=2)
    share = share_among(referees)._replace(bots=bots)
    policy = None
    if limits.sandbox != "off":
        policy = sandbox_policy([root, *private], gate_threads=share.threads_are_scarce)
    setup = ServerSetup(
        games=list(games),
        game_targets=game_targets(),
        game_files=game_files(games),
        site_folders=list(map(str, packages.site_folders())),
        packages={name: str(home) for name, home in packages.outside_packages().items()},
        policy=policy,
        print_limit=print_limit,
    )
    return RefereeConfig(root.resolve(), limits, setup, share, [each.resolve() for each in private])
