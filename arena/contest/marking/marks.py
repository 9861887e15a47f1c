"""A row of evidence for each person on the roster, and the mark, if any are on offer."""

from dataclasses import replace
from typing import Any, NamedTuple

from arena.contest.contest import Contest
from arena.contest.copying.house import house_bot_use
from arena.contest.final.finals import Final, counting_final
from arena.contest.game_file import given_sources
from arena.contest.handing_in.deadlines import LATE, Deadlines
from arena.contest.handing_in.versions import (
    ACCEPTED,
    CHECKING,
    Version,
    all_versions,
    current_versions,
    is_intact,
    last_accepted,
    version_with_id,
)
from arena.contest.ladder.standings import Ratings, rank_versions, refit
from arena.contest.marking.rivals import Evidence, final_evidence, ladder_evidence
from arena.contest.people.matching import BY_NAME
from arena.contest.people.teams import Team, TeamMember, all_teams, entered_teams, fold, members
from arena.contest.roster import Person
from arena.contest.settings import BEATS, RANK
from arena.errors import ArenaError
from arena.store.settings import SCORE
from arena.text import count, printable

_PLACES = ("rank", "best_rank", "worst_rank", "matches", "forfeits")
_SCORES = ("score", "score_low", "score_high")
_COLUMNS = ("id", "name", "team", "status", "version", "submitted_at", "late", *_PLACES, "flags")


_UNSETTLED = ("withdrawn", "checking", "undecided", "not in the final")  # which get no mark
CANVAS, MOODLE = "canvas", "moodle"


class BadOffer(ArenaError):
    """The marks on offer name a baseline that has not played."""


class Step(NamedTuple):
    """One line of the working of a mark."""

    what: str
    marks: float
    out_of: float


class Marks:
    """From the final that counts, or else from the ladder.

    `in_brief` is for a page: it reads no entry's files, so it lacks the flags that need them.
    """

    def __init__(
        self, contest: Contest, *, in_brief: bool = False, offer: dict[str, float] | None = None
    ) -> None:
        if not in_brief:
            refit(contest)
        self._in_brief, self._ratings = in_brief, Ratings(contest)
        self._contest, self._deadlines = contest, Deadlines(contest)
        self._versions, self._teams = all_versions(contest), all_teams(contest)
        self._game_sources = (
            set() if in_brief else given_sources(contest.folder, contest.settings.game)
        )
        self.final: Final | None = counting_final(contest)
        self._team_of = {person.id: team for person, team in members(contest)}
        self.source = f"final {self.final.id}" if self.final else "ladder"
        self._by_score = self.final.by == SCORE if self.final else self._ratings.by_score
        self._scores = _SCORES * self._by_score
        self._counting = {
            team.id: version
            for team in entered_teams(contest)
            if (version := self._version_that_counts(team))
        }
        if self.final:
            players = [each for each in self.final.plan["players"] if each["baseline"]]
            self.baselines = [self._player(each["team"], each["version_id"]) for each in players]
            self._places = [each["rank"] for each in (self.final.results or {}).get("ranking", ())]
        else:
            self.baselines = [each for each in current_versions(contest) if each[0].baseline]
            self._ladder = self._places_on_the_ladder()
            self._places = [row[RANK] for row in self._ladder.values()]
        self.offer = self._offer() if offer is None else offer

    def _places_on_the_ladder(self) -> dict[str, dict[str, Any]]:
        """By team. A version that has not played takes no place."""
        played = [
            (self._teams[team], each)
            for team, each in self._counting.items()
            if self._ratings.of(each.id).matches
        ]
        ranking = rank_versions(played + self.baselines, self._ratings, for_marks=True)
        return {row.team: vars(row) for row in ranking if not row.baseline}

    def _offer(self) -> dict[str, float]:
        """With each baseline's name as the columns spell it."""
        known = {fold(BEATS + team.name): BEATS + team.name for team, _ in self.baselines}
        stated = self._contest.settings.mark
        for key in stated:
            if fold(key) not in (*known, RANK):
                raise BadOffer(
                    f"In arena.toml, mark has {printable(key)}, but that is no baseline of the "
                    f"{self.source}. It may have: {', '.join([*known.values(), RANK])}."
                )
        return {known.get(fold(key), RANK): marks for key, marks in stated.items()}

    def working(self, row: dict[str, Any]) -> list[Step]:
        """Of a team that has a place."""
        steps = []
        for key, marks in self.offer.items():
            if key != RANK:
                verdict = {"yes": "It beats", "no": "It loses to"}.get(
                    row[key], "It is not shown to beat"
                )
                steps.append(
                    Step(f"{verdict} {key.removeprefix(BEATS)}", marks * (row[key] == "yes"), marks)
                )
            else:
                rank, teams = row[RANK], len(self._places)
                what = f"It is in place {rank} of {teams}"
                share = (teams - rank) / (teams - 1) if teams > 1 else 1
                if 1 < rank == max(self._places) < teams:  # or broken bots would lift each other
                    what, share = f"It shares the last place of {teams}", 0
                steps.append(Step(what, marks * share, marks))
        return steps

    def table(
        self, evidence: list[dict[str, Any]], platform: str | None
    ) -> tuple[list[str], list[dict[str, Any]]]:
        """The columns and rows of a file: the evidence, or what that platform imports."""
        if not platform:
            return self.columns, evidence
        if not self.offer:
            raise ArenaError("No marks are on offer. In arena.toml, add: mark = { rank = 100 }")
        if not self._contest.settings.roster:
            raise ArenaError("A gradebook knows people by their ids, so this needs a roster.")
        marks, title = {row["id"]: row["mark"] for row in evidence}, self._contest.settings.name
        people = [person for person, _ in members(self._contest)]
        rows: list[tuple[object, ...]]
        if platform == CANVAS:
            columns = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title]
            rows = [("Points Possible", "", "", "", "", _tidy(sum(self.offer.values())))]
            for each in people:
                login = next(iter(each.other_ids), each.email)
                rows.append((each.name, each.canvas_id, each.id, login, "", marks.get(each.id)))
        else:
            columns = ["Full name", "ID number", "Email address", title]
            rows = [(each.name, each.id, each.email, marks.get(each.id)) for each in people]
        table = [dict(zip(columns, row, strict=True)) for row in rows]
        # Moodle gives a row with no address to the person on the row above.
        if platform == MOODLE and not all(each.email for each in people):
            columns.remove("Email address")
        return columns, table

    @property
    def columns(self) -> list[str]:
        kinds = "share_vs", *["lead_vs"] * self._by_score, "beats"
        pairs = [f"{kind}_{team.name}" for team, _ in self.baselines for kind in kinds]
        return [
            *_COLUMNS,
            *self._scores,
            *pairs,
            "source",
            "time_is",
            "digest",
            *["mark"] * bool(self.offer),
        ]

    def rows(self) -> list[dict[str, Any]]:
        people = members(self._contest)
        teams = {team.id: self.row_of(team) for team in entered_teams(self._contest)}
        spoken_for = {each.team for each in people}
        for team in teams.keys() - spoken_for:
            people.append(TeamMember(Person(self._teams[team].name, self._teams[team].name), team))
        by_name = self._contest.database.rows(
            "SELECT DISTINCT team FROM authors WHERE ground = ?", BY_NAME
        )
        for (team,) in by_name:
            if team in teams and teams[team]["version"] and self._contest.settings.roster:
                teams[team]["flags"].append("matched by name alone")
        blank = dict.fromkeys(self.columns)
        return [
            blank
            | teams[team]
            | {"id": person.id, "name": person.name}
            | {"flags": "; ".join(teams[team]["flags"] + self._has_moved(person, team))}
            for person, team in people
            if team in teams
        ]

    def version_of(self, team: Team) -> Version | None:
        """The one that counts."""
        return self._counting.get(team.id)

    def row_of(self, team: Team) -> dict[str, Any]:
        row = self._team_row(team)
        if not self.offer or row["status"] in _UNSETTLED:
            return row
        if row["status"] != "entered":
            return row | {"mark": 0}
        if not row.get(RANK):
            row["flags"].append(f"version {row['version']} has not played, so it has no mark yet")
            return row
        unclear = [key.removeprefix(BEATS) for key in self.offer if row.get(key) == "unclear"]
        row["flags"] += [f"gets no marks for {name}: too close to tell" for name in unclear]
        return row | {"mark": _tidy(sum(step.marks for step in self.working(row)))}

    def _has_moved(self, person: Person, team: int) -> list[str]:
        then = self.final.plan["people"] if self.final else {}
        if not then or then.get(person.id) == team:
            return []
        where = f"in {self._teams[then[person.id]].name}" if person.id in then else "not enrolled"
        return [f"was {where} at the final"]

    def evidence(self, team: Team, version: Version) -> list[tuple[Team, Evidence]]:
        return [
            (
                baseline,
                final_evidence(self.final, team.id, baseline.id)
                if self.final
                else ladder_evidence(self._contest, version, theirs, self._ratings),
            )
            for baseline, theirs in self.baselines
        ]

    def _player(self, team: int, version: int) -> tuple[Team, Version]:
        found = version_with_id(self._contest, version)  # which may be with another team by now
        assert found, "a version's record is never removed"
        return self._teams[team], found

    def _version_that_counts(self, team: Team) -> Version | None:
        if not self.final:
            own = self._versions[team.id]
            return None if team.withdrawn else self._deadlines.counting(team, own)
        if not (player := self.final.player(team.id)):
            return None
        _, version = self._player(team.id, player["version_id"])
        # One that has moved to another team has another number there.
        return version if version.team == team.id else replace(version, number=player["version"])

    def _team_row(self, team: Team) -> dict[str, Any]:
        own, deadlines = self._versions[team.id], self._deadlines
        counting = self._counting.get(team.id)
        shown = counting or last_accepted(own) or next(reversed(own), None)
        row: dict[str, Any] = {"team": team.name, "source": self.source, "flags": []}
        row |= {"status": self._status(team, counting), "version": None}
        if shown is None:
            return row
        row |= {
            "version": shown.number,
            "submitted_at": self._contest.iso(shown.time),
            "time_is": "first seen" if shown.submitted_at is None else "handed in",
            "late": deadlines.lateness(team, shown),
            "digest": shown.digest if shown.entry else None,
            "flags": self._flags(team, shown, counting),
        }
        if counting:
            place = self.final.row_of(team.id) if self.final else self._ladder.get(team.name)
            keys = *_PLACES, *self._scores
            row |= {key: place.get(key) for key in keys} if place else {"matches": 0, "forfeits": 0}
            for baseline, evidence in self.evidence(team, counting):
                share = round(evidence.results.share, 4) if evidence.results.matches else None
                row |= {
                    f"share_vs_{baseline.name}": share,
                    f"beats_{baseline.name}": evidence.beats,
                }
                row |= {f"lead_vs_{baseline.name}": evidence.lead} if self._by_score else {}
        return row

    def _status(self, team: Team, counting: Version | None) -> str:
        own = self._versions[team.id]
        if team.withdrawn or counting:
            return "withdrawn" if team.withdrawn else "entered"
        if self._deadlines.counting(team, own):
            return "not in the final"
        if accepted := last_accepted(own):
            return "late" if self._deadlines.lateness(team, accepted) == LATE else "undecided"
        return "no entry" if not own else "checking" if own[-1].status == CHECKING else "refused"

    def _flags(self, team: Team, shown: Version, counting: Version | None) -> list[str]:
        own, deadlines = self._versions[team.id], self._deadlines
        try:
            home = (
                shown.entry.home(self._contest.folder)
                if shown.entry and not self._in_brief
                else None
            )
            flags = house_bot_use(home, self._game_sources) if home else []
        except ArenaError:
            flags = ["its files are lost"]
        else:
            if not self._in_brief and not is_intact(self._contest, shown):
                flags = ["its files have been changed"]
        if self.final and (self.final.player(team.id) or {}).get("after_deals"):
            flags.append(f"version {shown.number} arrived after the final's deals were given out")
        flags += [
            deadlines.why_passed_over(team, each) for each in deadlines.passed_over(team, own)[-1:]
        ]
        place = self.final.row_of(team.id) if self.final else None
        if place and (forfeits := place["forfeits"]):
            # An older final's `matches` leaves out those that both sides forfeited.
            played = count(max(place["matches"], forfeits), "match")
            flags.append(f"version {shown.number} forfeited {forfeits:,} of {played} in the final")
        if (counting or not team.withdrawn) and (now := deadlines.counting(team, own)) != counting:
            instead = f"version {now.number}" if now else "no version"
            flags.append(f"{instead} would count now; play the final again")
        if self._team_of.get(shown.person or "", team.id) != team.id:
            flags.append(f"version {shown.number} was sent by someone now in another team")
        if any(_is_rival(shown, each) for each in own):
            flags.append("members handed in different entries")
        if own and own[-1].status == "refused" and own[-1] != shown:
            flags.append(f"version {own[-1].number} was refused")
        return flags


def caution_for_gradebook(rows: list[dict[str, Any]]) -> str:
    """Its file has neither flags nor reasons. It is empty if there is nothing to look at."""
    doubtful = sum(bool(row["flags"]) or row.get("mark") is None for row in rows)
    return (
        f"A gradebook's file has no flags, and {doubtful:,} of these {count(len(rows), 'row')} "
        f"{'has' if doubtful == 1 else 'have'} a flag or no mark. Look at those first."
    ) * bool(doubtful)


def _tidy(marks: float) -> float:
    return round(marks) if round(marks, 2) == round(marks) else round(marks, 2)


def _is_rival(version: Version, other: Version) -> bool:
    """Whether two members' entries came in one download, with nothing to say which is later."""
    undated = not any(each.serial or each.submitted_at for each in (version, other))
    together = abs(version.seen_at - other.seen_at) < 1 and version.sender != other.sender
    return undated and together and other.status == ACCEPTED
