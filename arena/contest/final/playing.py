"""Plays a final: one ordinary run among the teams, and a second against the baselines."""

import json
import platform
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from importlib.metadata import distributions
from itertools import cycle, islice
from math import inf
from pathlib import Path
from random import Random
from typing import Any

import arena
from arena.contest.contest import Contest
from arena.contest.final.finals import (
    COUNTS,
    PUBLISHED,
    Final,
    all_finals,
    complete_final,
    final_with_id,
    make_count,
)
from arena.contest.final.plan import FinalPlan
from arena.contest.final.results import against_baselines, results_of
from arena.contest.handing_in.deadlines import Deadlines
from arena.contest.handing_in.versions import (
    as_candidate,
    check_intact,
    scratch_folder,
    version_with_id,
)
from arena.contest.ladder.standings import Ratings
from arena.contest.marking.rivals import evidence_in
from arena.contest.pages.site import update_site
from arena.contest.people.teams import all_teams, entered_teams, members, note_lineup
from arena.entries.candidate import Candidate
from arena.entries.packages import game_digests
from arena.errors import ArenaError
from arena.games.registry import load_game
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.report.analysis.summary import Summary
from arena.report.html.page import summarise_with_page
from arena.runs import session
from arena.runs.request import Request
from arena.sandbox.limits import Limits
from arena.store.connection import FILE
from arena.store.database import Database
from arena.store.settings import KNOCKOUT, Settings
from arena.text import count

Player = dict[str, Any]  # as a final's plan has it


def record_final(contest: Contest, plan: FinalPlan, out: Path | None) -> Final:
    """With all that an appeal may ask for. Nothing that changes later changes who plays."""
    plan.check_can_start(contest)
    settings, options, deadlines = contest.settings, plan.options, Deadlines(contest)
    Settings([settings.game], options.rounds, 0, pairing=options.pairing)  # which checks them
    if out:
        contest.check_is_private(out)
    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ArenaError(f"{out} is not an empty folder. Choose another --out.")
    ratings = Ratings(contest)
    described: dict[str, Any] = {
        "game": plan.game,
        "game_digest": game_digests([plan.game])[plan.game],
        "limits": asdict(replace(settings.limits, fresh=True)),
        "rounds": options.rounds,
        "pairing": options.pairing,
        "by": options.order,
        "baseline_deals": options.deals,
        "further_deals": plan.further_deals,
        "deadline": deadlines.for_all and contest.iso(deadlines.for_all),
        "count_late": settings.count_late,
        "house_bots": settings.house_bots,
        "players": [
            {
                "team": team.id,
                "name": team.name,
                "baseline": team.baseline,
                "version_id": version.id,
                "version": version.number,
                "digest": version.digest,
                "in_main_run": (team, version) in plan.field,
                "on_ladder": bool(ratings.of(version.id).matches),
                "after_deals": team.id in plan.after_deals,
            }
            for team, version in plan.teams + plan.baselines
        ],
        "people": {person.id: team for person, team in members(contest) if settings.roster},
        "arena": arena.__version__,
        "python": platform.python_version(),
        "packages": dict(
            sorted({str(each.name): each.version for each in distributions()}.items())
        ),
    }
    if plan.reuses:
        _as_before(contest, described, plan.reuses)
    with contest.database.transaction():
        for team in entered_teams(contest):
            note_lineup(contest, team.id)
        number = contest.database.insert(
            "finals", folder="", started_at=time.time(), plan=json.dumps(described)
        )
        place = contest.place_of(out or _free_folder(contest, number)).as_posix()
        contest.database.update("finals", number, folder=place)
        again = f", which is final {plan.reuses.id} again" if plan.reuses else ""
        contest.record_event(f"started final {number}{again}")
        for team in plan.changed:
            contest.record_event(f"started final {number} for this team's change", team.id)
    return Final(number, place, time.time(), described, None)


def _as_before(contest: Contest, plan: dict[str, Any], earlier: Final) -> None:
    """With its rules, and its players' names and order, from which the dice and a bracket come."""
    main, of_baselines = earlier.folders(contest)
    has_baselines = any(each["baseline"] for each in earlier.plan["players"])
    for folder in (main, *[of_baselines] * has_baselines):
        if not (folder / FILE).is_file():
            raise ArenaError(
                f"The matches of final {earlier.id} are no longer in {folder}. Put that folder "
                "back, or play a new final."
            )
    plan |= {key: earlier.plan[key] for key in ("limits", "house_bots")}
    plan |= {"reuses": earlier.id, "dealt_at": earlier.dealt_at}
    then = {each["team"]: (place, each) for place, each in enumerate(earlier.plan["players"])}
    names = {each["name"] for _, each in then.values()}
    for player in plan["players"]:
        if player["team"] in then:
            player |= {key: then[player["team"]][1][key] for key in ("name", "on_ladder")}
        else:
            player["on_ladder"] = False
            player["name"] += f" ({player['team']})" * (player["name"] in names)
    plan["players"].sort(key=lambda each: then.get(each["team"], [len(then)])[0])


def unfinished_final(contest: Contest) -> Final:
    finals = all_finals(contest)
    if not finals or finals[-1].results:
        raise ArenaError("No final is unfinished.").advising("Start one with: arena contest final")
    finals[-1].check_has_its_game(contest)
    return finals[-1]


def play_final(
    contest: Contest, final: Final, execution: ExecutionOptions, listener: ProgressListener
) -> Summary | None:
    """Whatever it still lacks. Returns its main run's summary, once it is complete."""
    final.check_has_its_game(contest)
    main, of_baselines = final.folders(contest)
    plan, began = final.plan, time.monotonic()
    players, earlier = plan["players"], final_with_id(contest, plan.get("reuses"))
    earlier_main, earlier_baselines = earlier.folders(contest) if earlier else (None, None)
    common = Request([], [load_game(plan["game"]).name], limits=Limits(**plan["limits"]))
    seeding = [each["name"] for each in players if each["on_ladder"] and each["in_main_run"]]
    request = replace(
        common,
        found=[_bot(contest, final, each) for each in players if each["in_main_run"]],
        rounds=plan["rounds"],
        pairing=plan["pairing"],
        by=final.by,
        seeding=seeding if seeding and plan["pairing"] == KNOCKOUT else None,
        reuse=earlier_main,
    )
    if not _play(contest, request, main, execution, listener):
        return None

    def play_baselines(chosen: list[Player], deals: int, folder: Path, before: Path | None) -> bool:
        if (left := (execution.max_time or inf) - (time.monotonic() - began)) <= 0:
            return False
        before = before if before and (before / FILE).is_file() else None
        with scratch_folder(contest) as scratch:
            listed = "".join(f"{deal}\n" for deal in _deals(plan["game"], deals, before))
            (scratch / "deals.txt").write_text(listed, "utf-8")
            request = replace(
                common,
                found=[_bot(contest, final, each) for each in chosen],
                gauntlets=[each["name"] for each in chosen if each["baseline"]],
                one_rival=True,
                deals=str(scratch / "deals.txt"),
                reuse=before,
            )
            limited = replace(execution, max_time=execution.max_time and left)
            if not _play(contest, request, folder, limited, listener):
                return False
        summarise_with_page(folder, hurried=True, with_details=False)
        return True

    runs = [of_baselines] * any(each["baseline"] for each in players)
    if runs and not play_baselines(players, plan["baseline_deals"], runs[0], earlier_baselines):
        return None
    for baseline, teams in _unclear(final, runs).items():
        listener.tell(f"More deals may settle what is unclear for {count(len(teams), 'team')}.")
        runs.append(final.further_folder(contest, baseline))
        chosen = [each for each in players if each["team"] in (baseline, *teams)]
        before = earlier.further_folder(contest, baseline) if earlier else None
        if not play_baselines(chosen, plan["further_deals"], runs[-1], before):
            return None
    final.check_has_its_game(contest)  # a server may have taken in an edit as it began
    results = results_of(
        final, summary := summarise_with_page(main, with_details=False), main, runs
    )
    with contest.database.transaction():
        contest.database.update("finals", final.id, results=json.dumps(results))
        counts = contest.database.fact(COUNTS) in (None, plan.get("reuses"))
        if counts:
            make_count(contest, final.id)
        contest.record_event(f"completed final {final.id}{', which now counts' * counts}")
        final = replace(final, results=results)
        for team, change in _changes_of_place(earlier, final) if earlier else ():
            contest.record_event(change, team, "the appeal")
    if counts and contest.database.fact(PUBLISHED):
        update_site(contest)
    return summary


def _unclear(final: Final, runs: list[Path]) -> dict[int, list[int]]:
    """The teams that are to play further deals, by baseline."""
    unclear = defaultdict(list)
    for row in against_baselines(final, runs) if final.plan.get("further_deals") else ():
        if evidence_in(row).beats == "unclear":
            unclear[row["baseline"]].append(row["team"])
    return unclear


def outcome_of(contest: Contest, number: int) -> Iterator[str]:
    """What a complete final has changed, in sentences."""
    final = complete_final(contest, number)
    if earlier := final_with_id(contest, final.plan.get("reuses")):
        teams, changes = all_teams(contest), list(_changes_of_place(earlier, final))
        yield from (f"{teams[team].name} {what}." for team, what in changes)
        yield f"{count(len(changes), 'team')} changed place."
    if (counting := contest.database.fact(COUNTS)) not in (None, number):
        yield (
            f"Final {counting} still counts for marks. For this one to take its place: "
            f"arena contest finals --use {number}"
        )
    elif contest.database.fact(PUBLISHED):
        yield f"Final {number} now counts for marks, and is the one on the site."
    else:
        yield f"Final {number} now counts for marks. To show it on the site: arena contest publish"


def _changes_of_place(earlier: Final, final: Final) -> Iterator[tuple[int, str]]:
    """By team, in words."""
    teams = dict.fromkeys(each["team"] for each in final.plan["players"] + earlier.plan["players"])
    for team in teams:
        then, now = (
            f"place {row['rank']}" if (row := each.row_of(team)) else "no place"
            for each in (earlier, final)
        )
        if then != now:
            yield team, f"moved from {then} in final {earlier.id} to {now} in final {final.id}"


def _play(
    contest: Contest,
    request: Request,
    folder: Path,
    execution: ExecutionOptions,
    listener: ProgressListener,
) -> bool:
    """Whether the run is complete."""
    if not (folder / FILE).exists():
        session.start(replace(request, out=folder), execution, listener, contest.workspace)
    elif not _is_complete(folder):
        session.resume(folder, execution, listener, contest.workspace)
    return _is_complete(folder)


def _is_complete(folder: Path) -> bool:
    with Database(folder) as run:
        return run.count() == run.planned


def _bot(contest: Contest, final: Final, player: dict[str, Any]) -> Candidate:
    version = version_with_id(contest, player["version_id"])
    if not (version and version.entry):
        raise ArenaError("One of this final's teams has since been erased. Start a new final.")
    check_intact(contest, [version])
    house_bots = player["baseline"] or final.plan["house_bots"]
    return as_candidate(contest, version, player["name"], house_bots=house_bots)


def _deals(game: str, wanted: int, earlier: Path | None) -> list[str]:
    """Different ones, as far as the game has so many, and then the same again."""
    if earlier:
        with Database(earlier) as run:
            return run.settings.deals or []
    rules, rng, deals = load_game(game), Random(secrets.randbits(256)), dict[str, None]()
    for _ in range(20 * wanted):
        deals[rules.random_deal(rng)] = None
        if len(deals) == wanted:
            break
    return list(islice(cycle(deals), wanted))


def _free_folder(contest: Contest, number: int) -> Path:
    folder = contest.workspace.results.resolve() / f"final-{number}"
    while folder.exists():
        folder = folder.with_name(f"{folder.name}-again")
    return folder
