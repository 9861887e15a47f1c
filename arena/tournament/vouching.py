"""Format 1 has no checksums, so its matches are played through before format 2 gives them one."""

from arena.games.registry import load_game
from arena.referee.match import follows_the_rules
from arena.referee.record import Record
from arena.store.connection import damaged
from arena.store.database import Database


def vouch_for(run: Database, record: Record, deal: str) -> None:
    """`deal` is what the seed gives. The game must be installed as it was."""
    game = load_game(run.settings.games[record.game])
    if run.format == 1 and not (record.deal == deal and follows_the_rules(game, record)):
        raise damaged(run.path, f"match {record.match} does not follow from its deal and the rules")
