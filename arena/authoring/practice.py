"""`arena play`: a person against a confined bot, under the same referee as a run."""

import tempfile
from pathlib import Path
from random import Random

from arena.authoring.human import HumanPlayer, Quit, Undo
from arena.entries import snapshot
from arena.entries.discovery import Finder, Warn
from arena.entries.entry import enters
from arena.errors import ArenaError, UsageError
from arena.games.interface import Game
from arena.referee.config import referee_config
from arena.referee.match import Match
from arena.referee.players import Bot
from arena.referee.record import Fixture
from arena.referee.referee import Referee
from arena.sandbox.backend import SandboxLost
from arena.sandbox.forfeits import Fault
from arena.sandbox.limits import Limits, partial_sandbox
from arena.workspace import Workspace


def play_against(
    argument: str,
    game: Game,
    deal: str,
    seat: int,
    rng: Random,
    limits: Limits,
    workspace: Workspace,
    warn: Warn,
) -> None:
    with (
        Finder(workspace.bots, warn) as finder,
        tempfile.TemporaryDirectory(prefix="arena-play-") as root,
    ):
        [entry] = snapshot.enter([finder.one(argument)], Path(root))
        bot = Bot(0, entry, rng.getrandbits(64))
        with Referee(referee_config([game.name], Path(root), limits, workspace)) as referee:
            referee.sandbox.follow_suspension()
            if referee.sandbox.not_enforced:
                warn(partial_sandbox(referee.sandbox.not_enforced))
            loaded = referee.load(bot)
            if isinstance(loaded, Fault):
                raise ArenaError(f"{entry.name} does not load: {loaded.detail}. Try 'arena check'.")
            if not enters(loaded.declared_games, game.name):
                raise UsageError(
                    f"{entry.name} does not play {game.name}. Choose another bot or --game."
                )
            seed = rng.getrandbits(64)
            fixture = Fixture(0, 0, 1, deal, (bot, None) if seat else (None, bot), (seed, seed))
            _play(referee, fixture, HumanPlayer(game.start(deal), seat, entry.name))


def _play(referee: Referee, fixture: Fixture, human: HumanPlayer) -> None:
    human.greet()
    kept: list[str] = []
    while True:
        match = Match(referee.games[0], fixture.deal)
        for move in kept:
            match.play(move)
        try:
            record = referee.drive(match, fixture, human)
            referee.sandbox.check_alive()
            human.show_result(record)
            return
        except Undo as undo:
            kept = undo.kept  # the bot hears the match again from the start
        except SandboxLost as error:
            raise ArenaError(f"The match cannot go on: {error}. Start another.") from None
        except Quit:
            return
