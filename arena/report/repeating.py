"""What it takes to play a run again: the command, its parameters and its games' files."""

import shlex
from dataclasses import asdict
from pathlib import PurePosixPath

from arena.botside.params import as_text, read_values
from arena.entries.entry import Entry
from arena.games.registry import base_name, is_file
from arena.report.analysis.summary import Summary
from arena.report.sentences import is_of_sacksons
from arena.sandbox.limits import Limits
from arena.store.folder import SEEDING
from arena.store.settings import ROUND_ROBIN, TRUESKILL, WHOLE_RUN


def files_to_repeat(summary: Summary) -> str:
    """The games' files, which a run's folder does not hold."""
    return ", ".join(dict.fromkeys(map(base_name, filter(is_file, summary.settings.games))))


def params_set(summary: Summary) -> list[str]:
    """Each parameter that was set, as BOT.NAME=VALUE."""
    return [
        f"{entry.name}.{name}={as_text(value)}"
        for entry in summary.entries
        for name, value in read_values(entry.params).items()
    ]


def repeat_command(summary: Summary) -> str:
    """A command that plays the run again from inside its folder. It names no other folder."""
    settings = summary.settings
    by_name = {entry.name: _argument(entry) for entry in summary.entries}
    words = ["arena", "duel" if settings.duel else "run"]
    for name in settings.gauntlets:
        words += [*([] if settings.duel else ["--gauntlet"]), by_name.pop(name)]
    # With no bot named beside the gauntlets, every bot at hand would join them.
    words += list(by_name.values()) or ([] if settings.duel else [_argument(summary.entries[0])])
    words += [word for game in settings.games for word in ("--game", game)]
    words += ["--max-matches" if settings.duel else "--rounds", str(settings.rounds)]
    words += ["--seed", str(settings.seed)]
    if settings.pairing != ROUND_ROBIN:
        words += ["--pairing", settings.pairing]
    if settings.seeding:
        words += ["--seeding", SEEDING]
    if settings.rating != WHOLE_RUN and not settings.duel:
        words += ["--rating", settings.rating]
    by = settings.by if settings.duel else summary.by
    if by != TRUESKILL or not is_of_sacksons(summary):  # another game may ask for scores
        words += ["--by", by]
    if summary.anchor and not settings.duel:
        words += ["--anchor", summary.anchor]
    if settings.deals_name:
        words += ["--deals", settings.deals_name]
    words += [word for each in params_set(summary) for word in ("--set", each)]
    options = asdict(settings.duel) if settings.duel else {}
    options |= dict(sorted(asdict(settings.limits).items() - asdict(Limits()).items()))
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)


def _argument(entry: Entry) -> str:
    if entry.target:
        return (
            entry.name if entry.name == entry.installed_as else f"{entry.name}={entry.installed_as}"
        )
    path = PurePosixPath(entry.path)
    source = PurePosixPath(*path.parts[:2]) if entry.with_siblings else path
    own_name = source.name if entry.with_siblings else source.stem
    return str(source) if own_name == entry.name else f"{entry.name}={source}"
