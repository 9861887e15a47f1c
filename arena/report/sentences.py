"""The sentences that every format of report shares. All are plain text, for each to escape."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import PurePosixPath

from arena.analysis.ranking import OVERALL_METHOD, Standing
from arena.analysis.summary import Duel, Summary
from arena.entries.entry import Entry
from arena.ratings.elo import CONFIDENCE
from arena.ratings.sequential import NOT_STRONGER, STRONGER
from arena.referee.record import DRAW, VOID, Record
from arena.sandbox.limits import Limits
from arena.store.folder import DEALS
from arena.store.settings import ALL_DEALS, WHOLE_RUN
from arena.text import count

_MOST_NOTES = 5


def percent(chance: float) -> str:
    """Never 0% or 100%, which a sample cannot show."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def signed(elo: float) -> str:
    return f"{round(elo):+d}" if round(elo) else "0"


def rank_range(row: Standing) -> str:
    return str(row.rank) if row.best_rank == row.worst_rank else f"{row.best_rank}-{row.worst_rank}"


def rankings(summary: Summary) -> list[tuple[str, list[Standing]]]:
    """Each game's ranking and then the overall one, with their titles."""
    titled = [(game.name, game.ranking) for game in summary.games]
    return [*titled, ("overall", summary.overall)] if summary.overall else titled


def headline(ranking: Sequence[Standing], complete: bool, where: str = "") -> tuple[str, str]:
    """Who won, and how sure that is. `where` follows the verb, as in " overall"."""
    if not any(row.wins + row.draws for row in ranking):
        return "No result yet" if not complete else "No result", "No match has been rated."
    first, second = ranking[:2]
    assert first.chance_above_next is not None
    chance = (
        f"The chance that {first.bot} is stronger than {second.bot}, in second place, is "
        f"{percent(first.chance_above_next)}."
    )
    if first.clear_of_next:
        return f"{first.bot} {'wins' if complete else 'leads'}{where}", chance
    if first.chance_above_next <= 1 - CONFIDENCE:
        return f"{first.bot} leads{where}, but Elo puts {second.bot} above it", chance
    return f"{first.bot} leads{where}, but it is too close to call", f"{chance} {_to_settle(first)}"


def best_entry(ranking: Sequence[Standing]) -> str:
    """Who leads the entries, where a house bot stands above them all."""
    best = next((row for row in ranking if not row.house), None)
    if best is None or best.rank == 1 or not best.points:
        return ""
    return f"Apart from the house bots, {best.bot} ranks highest, at number {best.rank}."


def overall_method(summary: Summary) -> str:
    ranked = {row.bot for row in summary.overall or ()}
    others = [entry.name for entry in summary.entries if entry.name not in ranked]
    return OVERALL_METHOD + (f" That leaves out {_listed(others)}." if others else "")


def notes(ranking: Sequence[Standing], summary: Summary) -> list[str]:
    """What the order alone would overstate."""
    unclear, inverted = [], []
    for upper, lower in pairwise(row for row in ranking if row.rated):
        assert upper.chance_above_next is not None
        if upper.chance_above_next <= 1 - CONFIDENCE:
            unclear.append(f"Elo disagrees with this order: it puts {lower.bot} above {upper.bot}.")
        elif not upper.clear_of_next:
            unclear.append(
                f"{upper.bot} and {lower.bot} are too close to call "
                f"({percent(upper.chance_above_next)} for {upper.bot}). {_to_settle(upper)}"
            )
        # A gauntlet's own bot met other opponents than the rest, so its points do not compare.
        runners = summary.settings.gauntlets
        alike = len(ranking) == 2 or (upper.bot in runners) == (lower.bot in runners)
        if alike and lower.share > upper.share:
            inverted.append(
                f"TrueSkill puts {upper.bot} above {lower.bot}, which has more points. "
                "A report with --by points is the league table."
            )
    remarks = _shortened(unclear, "are too close to call")
    remarks += _shortened(inverted, "differ by points")
    if unclear and summary.settings.deals:
        remarks.append("A chosen deal counts once, however often it is played: add new ones.")
    if unrated := [row.bot for row in ranking if not row.rated]:
        remarks.append(f"Placed last, with no rated match to go by: {_listed(unrated)}.")
    return remarks


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= _MOST_NOTES else count(len(names), "bot")


def _shortened(sentences: list[str], predicate: str) -> list[str]:
    more = len(sentences) - _MOST_NOTES
    if more < 2:
        return sentences
    return [*sentences[:_MOST_NOTES], f"{more} more pairs of neighbours {predicate}."]


def _to_settle(row: Standing) -> str:
    if row.rounds_to_settle is None:
        return "They may be equal, which no number of rounds would settle."
    return f"About {row.rounds_to_settle:,} more rounds should settle it, if the gap is real."


def forfeit_lines(summary: Summary) -> Iterator[str]:
    """For each bot that forfeited: how often, and its first fault."""
    for index, entry in enumerate(summary.entries):
        faults = [
            fault
            for game in summary.games
            if index in game.tally.entrants
            for fault in game.tally.bot(game.tally.entrants.index(index)).faults
        ]
        if faults:
            first = min(faults, key=lambda fault: fault.first_match)
            yield (
                f"{entry.name} forfeited {count(sum(fault.times for fault in faults), 'match')}, "
                f"first in match {first.first_match}: {first.reason}: {first.detail}"
            )


def extent(summary: Summary) -> str:
    if summary.complete:
        return f"{count(summary.settings.rounds, 'round')}, {count(summary.matches, 'match')}"
    if summary.planned is None:
        return "Partial run: stopped before the first match"
    return f"Partial run: {summary.matches:,} of {count(summary.planned, 'match')}"


def confinement(summary: Summary) -> str:
    not_enforced = (
        f" (not restricted: {'; '.join(summary.not_enforced)})" if summary.not_enforced else ""
    )
    return summary.sandbox + not_enforced


def duel_verdict(duel: Duel, summary: Summary) -> str:
    assert summary.settings.duel is not None
    new, old, matches = duel.challenger, duel.opponent, count(duel.matches, "match")
    interval = f"95% interval {signed(duel.elo_low)} to {signed(duel.elo_high)}"
    if duel.verdict == STRONGER and duel.elo > 0:
        return f"{new} is stronger than {old}, by about {duel.elo:.0f} Elo ({interval}, {matches})."
    gap = f"the gap is {signed(duel.elo)} Elo ({interval}, {matches})."
    if duel.verdict == STRONGER:
        return f"{new} clears the bar that --elo0 set against {old}: {gap}"
    if duel.verdict != NOT_STRONGER:
        return f"It is undecided whether {new} is stronger than {old}: {gap}"
    if duel.elo_high < 0:
        return (
            f"{new} is not stronger: {old} leads it by about {-duel.elo:.0f} Elo "
            f"(95% interval {signed(-duel.elo_high)} to {signed(-duel.elo_low)}, {matches})."
        )
    return (
        f"{new} is not stronger than {old} by the {summary.settings.duel.elo1:g} Elo sought: {gap}"
    )


def match_result(record: Record, names: Sequence[str]) -> list[str]:
    """How a match ended. `names` are its two players'."""
    lines = [
        f"{names[seat]} forfeits: {fault.reason}: {fault.detail}"
        for seat, fault in record.faults.items()
    ]
    if not record.hands:
        lines.append("No move was played: that fault came in loading, or on a trial deal.")
    if record.outcome == VOID:
        return [*lines, "Both were at fault, so the match is not rated."]
    if lines:
        return [*lines, f"{names[record.outcome]} wins by forfeit."]
    low, high = sorted(record.totals())
    outcome = "Drawn" if record.outcome == DRAW else f"{names[record.outcome]} wins"
    return [f"{outcome}, {high} to {low}."]


def lacks_its_deals(summary: Summary) -> bool:
    """Arena 1.0 kept the name of the organiser's file of deals, and no copy."""
    return summary.settings.deals_name not in (None, ALL_DEALS, DEALS)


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
    if settings.rating != WHOLE_RUN and not settings.duel:
        words += ["--rating", settings.rating]
    if settings.deals_name:
        words += ["--deals", settings.deals_name]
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
    source = path.parent if entry.with_siblings else path
    own_name = source.name if entry.with_siblings else source.stem
    return str(source) if own_name == entry.name else f"{entry.name}={source}"
