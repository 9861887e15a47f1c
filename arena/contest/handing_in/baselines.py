"""Keeps the baselines that `arena.toml` lists as teams with versions, like any other."""

import os
from collections.abc import Callable, Container

from arena.contest.contest import Contest
from arena.contest.handing_in.versions import (
    ACCEPTED,
    Origin,
    add_version,
    columns_for,
    mend,
    next_position,
    store_files,
    versions_of,
)
from arena.contest.people.teams import add_team, all_teams, fold
from arena.contest.settings import FILE
from arena.entries import packages, snapshot
from arena.entries.candidate import Candidate
from arena.entries.discovery import Finder, Named, installed_bots
from arena.entries.house_bots import OWN_BOTS, why_it_cannot_play
from arena.errors import ArenaError, suggest

_LISTED = "baselines"  # the fact: the period, and each one's spelling, team and digest, in order


def update_baselines(contest: Contest, taken: Container[str], warn: Callable[[str], None]) -> None:
    """One whose file has changed gains a version. One whose file is gone plays from its copy.

    `taken` are the teams' names, folded.
    """
    stored = contest.database.fact(_LISTED) or {"period": None, "bots": []}
    known = {spelling: (team, digest) for spelling, team, digest in stored["bots"]}
    with Finder(contest.folder / "bots", warn) as finder:
        bots: dict[str, Candidate | None] = {}
        for spelling in contest.settings.baselines:
            bots[spelling] = _find(contest, finder, spelling)
            if bots[spelling] is None and spelling not in known:
                hint = suggest(spelling, [bot.name for bot in installed_bots()])
                raise ArenaError(
                    f"In {FILE}, the baseline '{spelling}' is no installed bot and no file." + hint
                ).advising("" if hint else "'arena bots' lists the bots at hand.")
        digests = {
            spelling: _digest(bot) if bot else known[spelling][1] for spelling, bot in bots.items()
        }
        same = [[spelling, digest] for spelling, _, digest in stored["bots"]]
        if same == list(map(list, digests.items())) and stored["period"] == contest.period:
            return
        names = [fold(bot.name) for bot in bots.values() if bot]
        if len(set(names)) < len(names):
            raise ArenaError(f"In {FILE}, two baselines have one name. Rename one with NAME=PATH.")
        for spelling, fault in _faults(contest, bots, warn).items():
            if spelling not in known or known[spelling][1] == digests[spelling]:
                raise ArenaError(f"{fault} Mend it, or take it out of {FILE}.")
            warn(f"{fault} Its last good version plays on.")
            bots[spelling], digests[spelling] = None, known[spelling][1]
        with contest.database.transaction():
            contest.database.run("UPDATE teams SET listed = 0 WHERE baseline")
            listed = []
            for spelling, bot in bots.items():
                team = _enter(contest, bot, taken) if bot else known[spelling][0]
                contest.database.update("teams", team, listed=True)
                listed.append([spelling, team, digests[spelling]])
            contest.database.set_fact(_LISTED, {"period": contest.period, "bots": listed})


def _find(contest: Contest, finder: Finder, spelling: str) -> Candidate | None:
    """A path starts from the contest's folder, wherever the command was typed."""
    installed = {fold(bot.name): bot.name for bot in installed_bots()}
    for each in finder.only_when_named:  # the same bot, wherever the command was typed
        installed[each.name] = installed[f"house/{each.name}"] = f"house/{each.name}"
        if each.name in OWN_BOTS.values() and (contest.folder / each.name).exists():
            del installed[each.name]  # the contest's own, which may be the older
    name, _, rest = spelling.partition("=")
    for given, bot in ((None, spelling), (name.strip(), rest.strip())):
        path = contest.folder / os.path.expanduser(bot)
        if found := installed.get(fold(bot)) or (bot and path.exists() and str(path)):
            given = given or (fold(bot) if found == f"house/{fold(bot)}" else None)
            return finder.one(Named(given, found) if given else found)
    return None


def _digest(bot: Candidate) -> str:
    if bot.main is None:
        return packages.bot_digest(bot.target)
    return snapshot.digest_of_files(bot.home or bot.main)


def _faults(
    contest: Contest, bots: dict[str, Candidate | None], warn: Callable[[str], None]
) -> dict[str, str]:
    """By spelling. Everyone would beat a broken baseline."""
    settings, faults, others = contest.settings, {}, {}
    for spelling, bot in bots.items():
        if bot and not (bot.target and packages.is_house(bot.target)):
            others[bot] = spelling
        elif bot and (why := why_it_cannot_play(bot, settings.game)):
            faults[spelling] = f"The baseline {bot.name} does not play {settings.game}: {why}."
    if others:
        from arena.authoring.check import check_bots

        games, limits = [settings.game], settings.limits
        for verdict in check_bots(
            [*others], games, limits, contest.workspace, warn, thorough=False
        ):
            if verdict.faults:
                name, problem = verdict.bot.name, verdict.first_problem()
                faults[others[verdict.bot]] = f"The baseline {name} fails its check with {problem}"
    return faults


def _enter(contest: Contest, bot: Candidate, taken: Container[str]) -> int:
    key, teams = f"baseline {fold(bot.name)}", all_teams(contest).values()
    if fold(bot.name) in taken:
        raise ArenaError(
            f"A team is called {bot.name}, so a baseline cannot be. In {FILE}, give the baseline "
            f'another name, as in "house {bot.name}={bot.installed_as or "PATH"}".'
        )
    for other in (each for each in teams if fold(each.name) == fold(bot.name) and each.key != key):
        contest.database.update("teams", other.id, name=other.alias)
    team = next((each for each in teams if each.key == key), None)
    team = team or add_team(contest, key, bot.name, baseline=True)
    contest.database.update("teams", team.id, name=bot.name)
    files = store_files(contest, bot)
    own = versions_of(contest, team.id)
    if same := [each for each in own if packages.is_same(each.digest, files.entry.digest)]:
        mend(contest, same[-1], files)
        # Going back to it brings back its matches.
        contest.database.update("versions", same[-1].id, position=next_position(own))
    else:
        add_version(contest, team.id, Origin(), status=ACCEPTED, **columns_for(files))
    return team.id
