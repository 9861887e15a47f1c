"""What a run was played with, and whether this machine still has the same."""

import platform
import shlex
import time
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import arena
from arena.entries import snapshot
from arena.entries.entry import Entry
from arena.entries.packages import game_digests, is_same, openspiel_version
from arena.errors import ArenaError
from arena.games.registry import base_name, game_files, is_file, is_openspiel, load_game
from arena.pairing.seeds import Dealer
from arena.referee.match import follows_the_rules
from arena.store.connection import damaged
from arena.store.database import Database
from arena.store.settings import Settings
from arena.text import one_line


def describe(settings: Settings) -> dict[str, object]:
    return {
        "started": time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()),
        "games": game_digests(settings.games),
        "versions": _versions() | _openspiel(settings.games),
    }


def check_unchanged(
    described: dict[str, Any], entries: Iterable[Entry], root: Path, way_out: str
) -> None:
    """Raises ArenaError if a game or a bot is no longer what a run or a tune began with."""
    changed = [f"the game {name}" for name in _changed_games(described)]
    if changed and (then := described.get("versions", {}).get("openspiel")):
        raise ArenaError(
            f"Cannot resume: play began with OpenSpiel {then}, and this Python has "
            f"{openspiel_version() or 'none'}. Type: pip install open-spiel=={one_line(then, 20)}"
            f", or {way_out}."
        )
    for name in filter(is_file, described["games"]):
        if not game_files([name]):
            raise ArenaError(
                f"Cannot resume without the game's file, which Arena never takes from a run. "
                f"Name it, as in: --game {shlex.quote(base_name(name))}"
            )
    changed += [f"the bot {name}" for name in snapshot.changed_entries(entries, root)]
    if changed:
        raise ArenaError(
            f"Cannot resume: {', '.join(changed)} changed or went missing since play began. "
            f"Put back that version, or {way_out}."
        )


def vouch_for(run: Database) -> None:
    """Play a converted run's matches through, before any is stored with a checksum.

    Those of a game that has changed cannot be checked, but nor are they ever kept.
    """
    dealer, changed = Dealer(run.settings, run.entries), _changed_games(run.provenance)
    for record in run.records():
        if (game := run.settings.games[record.game]) not in changed and not (
            record.deal == dealer.deal(record.game, record.round)
            and follows_the_rules(load_game(game), record)
        ):
            cause = f"match {record.match} does not follow from its deal and the rules"
            raise damaged(run.path, cause)


def warn_of_other_versions(run: Database, warn: Callable[[str], None]) -> None:
    """Another Python or NumPy seldom changes a bot's play, so it stops nothing."""
    now, then = _versions(), run.provenance["versions"]
    differences = [
        f"{label} {then[key]} (this is {now[key]})"
        for key, label in (("python", "Python"), ("numpy", "NumPy"))
        if then[key] != now[key]
    ]
    if differences:
        warn(
            f"The stored matches were played with {' and '.join(differences)}, "
            "so a bot may now play differently."
        )


def _changed_games(described: dict[str, Any]) -> list[str]:
    then = described["games"]
    return [name for name, now in game_digests(then).items() if not is_same(now, then[name])]


def _versions() -> dict[str, str]:
    return {
        "arena": arena.__version__,
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "trueskill": version("trueskill"),
    }


def _openspiel(games: Iterable[str]) -> dict[str, str]:
    return {"openspiel": openspiel_version()} if any(map(is_openspiel, games)) else {}
