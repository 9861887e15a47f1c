"""A row of evidence for each person on the roster. The mark itself is the teacher's."""

from typing import Any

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
from arena.contest.people.teams import Team, TeamMember, all_teams, entered_teams, members
from arena.contest.roster import Person
from arena.errors import ArenaError
from arena.store.settings import SCORE

_PLACES = ("rank", "best_rank", "worst_rank", "matches", "forfeits")
_SCORES = ("score", "score_low", "score_high")
_COLUMNS = ("id", "name", "team", "status", "version", "submitted_at", "late", *_PLACES, "flags")


class Marks:
    """From the final that counts, or else from the ladder."""

    def __init__(self, contest: Contest) -> None:
        refit(contest)
        self._contest, self._deadlines = contest, Deadlines(contest)
        self._versions, self._teams = all_versions(contest), all_teams(contest)
        self._game_sources = given_sources(contest.folder, contest.settings.game)
        self.final: Final | None = counting_final(contest)
        self._team_of = {person.id: team for person, team in members(contest)}
        self.source = f"final {self.final.id}" if self.final else "ladder"
        self._by_score = self.final.by == SCORE if self.final else Ratings(contest).by_score
        self._scores = _SCORES * self._by_score
        self._counting = {
            team.id: version
            for team in entered_teams(contest)
            if (version := self._version_that_counts(team))
        }
        if self.final:
            players = [each for each in self.final.plan["players"] if each["baseline"]]
            self.baselines = [self._player(each["team"], each["version_id"]) for each in players]
        else:
            self.baselines = [each for each in current_versions(contest) if each[0].baseline]
            playing = [(self._teams[team], each) for team, each in self._counting.items()]
            ranking = rank_versions(playing + self.baselines, Ratings(contest))
            self._ladder = {row.team: vars(row) for row in ranking if row.matches}

    @property
    def columns(self) -> list[str]:
        kinds = "share_vs", *["lead_vs"] * self._by_score, "beats"
        pairs = [f"{kind}_{team.name}" for team, _ in self.baselines for kind in kinds]
        return [*_COLUMNS, *self._scores, *pairs, "source", "time_is", "digest"]

    def rows(self) -> list[dict[str, Any]]:
        people = members(self._contest)
        teams = {team.id: self._team_row(team) for team in entered_teams(self._contest)}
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
                else ladder_evidence(self._contest, version, theirs),
            )
            for baseline, theirs in self.baselines
        ]

    def _player(self, team: int, version: int) -> tuple[Team, Version]:
        found = version_with_id(self._contest, version)  # which may be with another team by now
        assert found, "a version's record is never removed"
        return self._teams[team], found

    def _version_that_counts(self, team: Team) -> Version | None:
        if self.final:
            player = self.final.player(team.id)
            return self._player(team.id, player["version_id"])[1] if player else None
        return None if team.withdrawn else self._deadlines.counting(team, self._versions[team.id])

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
            home = shown.entry.home(self._contest.folder) if shown.entry else None
            flags = house_bot_use(home, self._game_sources) if home else []
        except ArenaError:
            flags = ["its files are lost"]
        else:
            if not is_intact(self._contest, shown):
                flags = ["its files have been changed"]
        if self.final and (self.final.player(team.id) or {}).get("after_deals"):
            flags.append(f"version {shown.number} arrived after the final's deals were given out")
        flags += [
            deadlines.why_passed_over(team, each) for each in deadlines.passed_over(team, own)[-1:]
        ]
        if counting and (now := deadlines.counting(team, own)) != counting:
            instead = f"version {now.number}" if now else "no version"
            flags.append(f"{instead} would count now; play the final again")
        if self._team_of.get(shown.person or "", team.id) != team.id:
            flags.append(f"version {shown.number} was sent by someone now in another team")
        if any(_is_rival(shown, each) for each in own):
            flags.append("members handed in different entries")
        if own and own[-1].status == "refused" and own[-1] != shown:
            flags.append(f"version {own[-1].number} was refused")
        return flags


def _is_rival(version: Version, other: Version) -> bool:
    """Whether two members' entries came in one download, with nothing to say which is later."""
    undated = not any(each.serial or each.submitted_at for each in (version, other))
    together = abs(version.seen_at - other.seen_at) < 1 and version.sender != other.sender
    return undated and together and other.status == ACCEPTED
