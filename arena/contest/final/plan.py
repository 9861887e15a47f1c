"""Before a final: who plays which version, what is still open, and how long it should take."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from math import comb, inf
from statistics import fmean
from zlib import crc32

from arena.contest.contest import Contest
from arena.contest.final.finals import PUBLISHED, Final, complete_final
from arena.contest.handing_in.deadlines import LATE, UNKNOWN, Deadlines
from arena.contest.handing_in.versions import (
    CHECKING,
    Version,
    all_versions,
    check_intact,
    current_versions,
    version_with_id,
)
from arena.contest.ladder.standings import Ratings
from arena.contest.people.teams import Team, all_teams, entered_teams
from arena.errors import ArenaError, UsageError
from arena.games.interface import traits_of
from arena.games.registry import load_game
from arena.play.cores import usable_cores
from arena.runs.request import DEFAULT_ROUNDS, has_one_start
from arena.store.settings import KNOCKOUT, POINTS, ROUND_ROBIN, SCORE, TRUESKILL, tables_among
from arena.text import count, listed

_FEWEST_DEALS, _MOST_DEALS = 10, 100  # against each baseline, unless the organiser says
_FURTHER = 4  # times as many, which settles a lead of about three fifths the size
_STARTING_SECONDS = 0.03  # for a bot's fresh process
_UNKNOWN_SECONDS = 0.3  # a match, for a baseline that has never played

Finalist = tuple[Team, Version]


@dataclass(frozen=True)
class FinalOptions:
    rounds: int = DEFAULT_ROUNDS
    pairing: str = ROUND_ROBIN
    baseline_deals: int | None = None
    by: str | None = None

    @property
    def order(self) -> str:
        """Points compare only where every team has met the same opponents."""
        return self.by or (POINTS if self.pairing == ROUND_ROBIN else TRUESKILL)

    @property
    def deals(self) -> int:
        """Against each baseline. Each is played twice, as from both seats."""
        return self.baseline_deals or min(max(self.rounds // 2, _FEWEST_DEALS), _MOST_DEALS)


@dataclass
class FinalPlan:
    options: FinalOptions
    game: str
    teams: list[Finalist] = field(default_factory=list)  # the ladder's best first
    baselines: list[Finalist] = field(default_factory=list)
    notes: dict[int, str] = field(default_factory=dict)  # by team
    absent: list[str] = field(default_factory=list)
    still_open: dict[str, str] = field(default_factory=dict)  # each with any command to see
    matches: int = 0
    seconds: float = 0  # on one core
    reuses: Final | None = None
    after_deals: set[int] = field(default_factory=set)  # teams whose version may be fitted to them
    is_published: bool = False  # the final that it reuses
    obstacle: ArenaError | None = None  # why it cannot be played so
    further_deals: int = 0  # for a team that is unclear against a baseline
    changed: list[Team] = field(default_factory=list)  # since the final that it reuses

    @property
    def seats(self) -> int:
        return traits_of(load_game(self.game)).seats

    @property
    def caution(self) -> str:
        if not has_one_start(load_game(self.game)):
            return ""
        return (
            f"{self.game} has one start, so the same moves again are no new evidence, and a bot "
            "that never varies stays unclear against such a baseline. To vary the start, set "
            "opening in arena.toml."
        )

    @property
    def field(self) -> list[Finalist]:
        """Of the main run. A lone team needs someone to play."""
        return self.teams + self.baselines * (len(self.teams) == 1)

    @property
    def consequences(self) -> list[str]:
        """Of playing a final again, beyond the matches of the teams that have changed."""
        assert self.reuses
        teams = "two unchanged teams" if self.seats == 2 else "unchanged teams"
        lines = [f"Where {teams} meet as in final {self.reuses.id}, the match is kept."]
        if self.options.pairing != ROUND_ROBIN:
            lines.append(
                "Results decide who meets whom, so other teams may get other opponents, and lose "
                "matches that they had won."
            )
        if self.is_published:
            lines.append(
                f"Final {self.reuses.id} is public, so the new one will be as soon as it is "
                "complete. To look at it first, hide the final before you start."
            )
        return lines

    @property
    def signature(self) -> str:
        """It differs if what a page has shown is no longer what would happen."""
        versions = sorted(version.id for _, version in self.teams)
        return str(crc32(repr((versions, self.is_published)).encode()))

    def check_can_start(self, contest: Contest) -> None:
        if self.obstacle:
            raise self.obstacle
        if not self.teams or len(self.field) < 2:
            raise ArenaError(
                "A final needs two teams with a version that counts, or one and a baseline."
            ).advising("'arena contest versions' shows why any does not count.")
        check_intact(contest, [version for _, version in self.teams + self.baselines])

    def lines(self, workers: int | None) -> Iterator[str]:
        for team, version in sorted(self.teams, key=lambda player: player[0].name.casefold()):
            note = self.notes.get(team.id, "")
            yield f"{team.name} plays version {version.number} ({version.digest[:12]}){note}."
        yield from self.absent
        for what, command in self.still_open.items():
            yield f"Still open: {what}" + (f"; see: arena contest {command}" if command else ".")
        if self.teams and self.baselines:
            names = listed([team.name for team, _ in self.baselines], "baseline")
            deals = count(self.options.deals, "deal")
            how = "from both seats" if self.seats == 2 else "with the baseline in every other seat"
            yield f"Each team also plays {names} on the same {deals}, {how}."
            if self.further_deals:
                yield f"Where that is unclear, it plays {self.further_deals:,} deals more."
        yield from filter(None, [self.caution])
        if self.obstacle:
            return
        if self.reuses:
            yield from self.consequences
        elif self.matches:
            yield self.estimate(workers)

    def estimate(self, workers: int | None) -> str:
        at_once = workers or usable_cores()
        most = "up to " * (self.options.pairing == KNOCKOUT)
        return (
            f"That is {most}{count(self.matches, 'match')}, which should take about "
            f"{_roughly(self.seconds / at_once + 3)} with {count(at_once, 'worker')}."
        )


def plan_final(
    contest: Contest, options: FinalOptions, again: int | None = None, only: Team | None = None
) -> FinalPlan:
    """`again` is the number of a final to reuse, whose own options then stand.

    With `only`, every other team plays as it did in that one.
    """
    reuses = complete_final(contest, again) if again else None
    if reuses:
        reuses.check_has_its_game(contest)
        options = FinalOptions(**{each.name: reuses.plan[each.name] for each in fields(options)})
    game = load_game(reuses.plan["game"] if reuses else contest.settings.game)
    traits = traits_of(game)
    if traits.by_score and not options.by and options.pairing != KNOCKOUT:
        options = replace(options, by=SCORE)
    plan = FinalPlan(options, game.name, reuses=reuses)
    if reuses:
        plan.further_deals = reuses.plan.get("further_deals", 0)
        plan.is_published = contest.database.fact(PUBLISHED) == reuses.id
    elif contest.settings.mark or not options.baseline_deals:
        plan.further_deals = _FURTHER * options.deals
    # Whoever has seen a match knows its deal's dice and cards.
    has_luck = traits.hands_apart and not has_one_start(game)
    shown_at = (reuses.shown_at(contest) if reuses and has_luck else None) or inf
    deadlines, versions = Deadlines(contest), all_versions(contest)
    ratings, now = Ratings(contest), time.time()
    plan.baselines = [each for each in current_versions(contest) if each[0].baseline]
    if reuses:
        played = {each["version_id"] for each in reuses.plan["players"] if each["baseline"]}
        plan.baselines = [
            (team, each)
            for team in all_teams(contest).values()
            for each in versions[team.id]
            if each.id in played
        ]
    if deadlines.for_all and deadlines.for_all > now:
        plan.still_open[f"the deadline, until {contest.in_words(deadlines.for_all)}"] = ""
    for team in entered_teams(contest):
        own = versions[team.id]
        counting = None if team.withdrawn else deadlines.counting(team, own)
        passed_over = [] if team.withdrawn else deadlines.passed_over(team, own)
        if reuses and only and team.id != only.id:
            then = reuses.player(team.id)
            counting = version_with_id(contest, then["version_id"]) if then else None
            passed_over = []
        remarks = [deadlines.why_passed_over(team, each) for each in passed_over[-1:]]
        if counting:
            plan.teams.append((team, counting))
            remarks += ["it is late"] * (deadlines.lateness(team, counting) == LATE)
            if reuses and (reuses.player(team.id) or {}).get("digest") != counting.digest:
                remarks.append(f"that version was not in final {reuses.id}")
                plan.changed.append(team)
            arrived = min(
                each.seen_at for each in (counting, *own) if each.digest == counting.digest
            )
            if reuses and arrived > reuses.dealt_at:
                plan.after_deals.add(team.id)
                remarks.append("it arrived after the deals were given out")
            if reuses and arrived > shown_at:
                plan.obstacle = ArenaError(
                    f"Version {counting.number} of {team.name} arrived after the deals of final "
                    f"{reuses.id} were published, so it could foretell the luck in them. "
                    "Play a new final."
                )
            plan.notes[team.id] = "".join(f"; {each}" for each in remarks)
        else:
            cause = "no version passed its check" if own else "it has handed in nothing"
            cause = "it is withdrawn" if team.withdrawn else next(iter(remarks), cause)
            if reuses and only and team.id != only.id:
                cause = f"it did not in final {reuses.id}"
            elif reuses and reuses.player(team.id):
                plan.changed.append(team)
            plan.absent.append(f"{team.name} does not play: {cause}.")
        for each in own:
            which = f"version {each.number} of {team.name}"
            if each in passed_over and deadlines.lateness(team, each) == UNKNOWN:
                plan.still_open[f"whether {which} is late"] = "decide"
            if each.status == CHECKING:
                plan.still_open[f"the check of {which}"] = "recheck"
        if team.is_active and (until := team.extension or 0) > max(now, deadlines.for_all or now):
            plan.still_open[f"the extension for {team.name}, until {contest.in_words(until)}"] = ""
    if reuses:
        plan.absent += [
            f"{team.name} has left, so its matches no longer give any points."
            for team in all_teams(contest).values()
            if reuses.player(team.id) and not (team.listed or team.baseline)
        ]
    plan.teams.sort(key=lambda player: -ratings.of(player[1].id).elo)
    plan.obstacle = plan.obstacle or _obstacle_to_its_pairing(plan)
    if plan.teams and not plan.obstacle:
        _estimate(plan, ratings)
    return plan


def _obstacle_to_its_pairing(plan: FinalPlan) -> ArenaError | None:
    pairing, rounds, reuses = plan.options.pairing, plan.options.rounds, plan.reuses
    if pairing == ROUND_ROBIN:
        return None
    if plan.seats > 2:
        return ArenaError(
            f"The pairing {pairing} needs a game of two seats, and {plan.game} has "
            f"{plan.seats}. Play a round robin."
        )
    if pairing != KNOCKOUT:
        if rounds == 1 and len(plan.field) % 2 and len(plan.field) > 1:
            return UsageError(
                "In one round, the odd team out would play no match and come last. Play a new "
                "final of 2 rounds or more."
            )
        return None
    if rounds == 1:
        return UsageError(
            "A knockout's tie plays a deal from both seats, so it needs 2 rounds or more."
        )
    if plan.options.order != TRUESKILL:
        return UsageError("A knockout's places go by how far each team gets. Leave out --by.")
    if reuses:
        then = {each["team"] for each in reuses.plan["players"] if not each["baseline"]}
        if then != {team.id for team, _ in plan.teams}:
            return ArenaError(
                f"Final {reuses.id} was a knockout among other teams, so its bracket cannot be "
                "kept. Play a new final."
            )
    return None


def _estimate(plan: FinalPlan, ratings: Ratings) -> None:
    """From each version's time on the ladder, or else in its check."""

    def seconds(players: list[Finalist]) -> float:
        times = []
        for team, version in players:
            rating, unplayed = ratings.of(version.id), _UNKNOWN_SECONDS * team.baseline
            times.append(
                rating.seconds / rating.matches if rating.matches else version.seconds or unplayed
            )
        return fmean(times or [0]) + _STARTING_SECONDS * (seats if hands_apart else 1)

    size, options, seats = len(plan.field), plan.options, plan.seats
    hands_apart = traits_of(load_game(plan.game)).hands_apart
    a_round = {ROUND_ROBIN: tables_among(size, 0, seats), KNOCKOUT: size - 1}.get(
        options.pairing, size // 2
    )
    parts = (
        (a_round * options.rounds, seats * seconds(plan.field)),
        (
            2 * options.deals * len(plan.teams) * len(plan.baselines),
            seconds(plan.teams) + (seats - 1) * seconds(plan.baselines),
        ),
        (2 * options.deals * comb(len(plan.baselines), 2), seats * seconds(plan.baselines)),
    )
    plan.matches = sum(matches for matches, _ in parts)
    plan.seconds = sum(matches * each for matches, each in parts)


def _roughly(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return count(round(seconds / size), unit)
    return count(max(5, round(seconds / 5) * 5), "second")
