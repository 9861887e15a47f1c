"""What each team needs in order to improve, with nothing of another's but the moves it played."""

import contextlib
import io
import json
import re
import shlex
import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from arena.authoring.naming import storable
from arena.contest.contest import FEEDBACK, Contest
from arena.contest.database import is_read_only
from arena.contest.final.finals import counting_final, published_final
from arena.contest.handing_in.deadlines import LATE, Deadlines
from arena.contest.handing_in.logs import check_of, log_of
from arena.contest.handing_in.versions import Version, all_versions, current_versions, last_accepted
from arena.contest.ladder.matches import LOST, MatchReader, result_of
from arena.contest.ladder.standings import COMPARISONS, Ratings, public_standings, refit
from arena.contest.marking.rivals import Evidence, final_evidence, ladder_evidence, telling_losses
from arena.contest.people.matching import moodle_participants
from arena.contest.people.teams import Team, all_teams, entered_teams, members
from arena.contest.settings import ContestSettings
from arena.errors import ArenaError
from arena.games.interface import traits_of
from arena.games.registry import adopt, base_name, game_files, is_file, load_game
from arena.play.execution import ProgressListener
from arena.play.parallel import on_every_core
from arena.report.analysis.named_match import dice_of, named
from arena.report.html.page import replay_page
from arena.report.sentences import signed
from arena.report.tables import exported_for_author, write_rows_csv
from arena.store.database import Database
from arena.store.logs import read_bot_log, read_print_log
from arena.store.settings import SCORE
from arena.system import without_reserved_name
from arena.text import count, printable

MOST_MATCHES = 5000  # the newest
NO_NUMBER = (
    "Moodle takes feedback back by each person's number, and no download has shown that. Use the "
    "grading worksheet as the roster."
)
NO_GROUPS = "Or, if the download was not of group work, add --no-groups."
INDEX = "index.csv"
_LOSSES = 5
_WORTH_SHARING = 16  # teams, among other processes, which take half a second to start
OUR_FILES = re.compile(r"(feedback|log)\.txt|(final-)?matches\.jsonl|final-log\.txt|loss-\d+\.html")


class Loss(NamedTuple):
    match: int
    rivals: list[str]
    why: str  # it was chosen


FromLadder = tuple[dict[str, str | bytes], list[Loss]]  # the files, and the losses among them


class Feedback:
    def __init__(
        self, contest: Contest, listener: ProgressListener, *, no_groups: bool = False
    ) -> None:
        """`no_groups` is the organiser's word that each of Moodle's numbers is a person's."""
        refit(contest)
        self._no_groups, self._listener = no_groups, listener
        self._contest, self._ratings = contest, Ratings(contest)
        self._standings, self._versions = public_standings(contest), all_versions(contest)
        self._baselines = [each for each in current_versions(contest) if each[0].baseline]
        self._deadlines, final = Deadlines(contest), counting_final(contest)
        self._final = final if final == published_final(contest) else None
        self._final_matches: dict[str, list[str]] | None = None
        self._final_logs: dict[str, str] = {}
        self.teams = entered_teams(contest)

    def write_folders(self, out: Path) -> list[str]:
        """The teacher's own files there stay. Returns the folders left from teams that are gone."""
        names = self._folder_names()
        self._contest.note_written(FEEDBACK, [out / name for name in (INDEX, *names.values())])
        out.mkdir(parents=True, exist_ok=True)
        (out / INDEX).unlink(missing_ok=True)  # it comes last, to show that all is there
        for team, files in self._all_files(self.teams):
            (folder := out / names[team]).mkdir(exist_ok=True)
            for path in folder.iterdir():
                if OUR_FILES.fullmatch(path.name):
                    path.unlink()
            for file, text in files.items():
                (folder / file).write_bytes(text.encode() if isinstance(text, str) else text)
        (out / INDEX).write_text(self._index(), "utf-8")
        found = {file.parent.name for file in out.glob("*/feedback.txt")}
        return sorted(found - {*names.values()})

    def write_zip(self, file: Path | IO[bytes], *, for_moodle: bool) -> list[Team]:
        """Returns the teams that are left out, for want of Moodle's number for them."""
        if for_moodle:
            folders = _moodle_folders(self._contest, self._no_groups)
        else:
            folders = {team.id: [name] for team, name in self._folder_names().items()}
        if for_moodle and not folders:
            raise ArenaError(f"No team can be sent feedback through Moodle. {NO_NUMBER}").advising(
                NO_GROUPS
            )
        if isinstance(file, Path):
            self._contest.note_written(FEEDBACK, [file])
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            if not for_moodle:
                archive.writestr(INDEX, self._index())
            for team, files in self._all_files([each for each in self.teams if each.id in folders]):
                for name, text in files.items():
                    for folder in folders[team.id]:
                        archive.writestr(f"{folder}/{name}", text)
        return [team for team in self.teams if team.id not in folders]

    def _index(self) -> str:
        names = {team.id: (team.name, name) for team, name in self._folder_names().items()}
        columns = "id", "name", "email", "team", "folder"
        rows = [
            dict(zip(columns, (person.id, person.name, person.email, *names[team]), strict=True))
            for person, team in members(self._contest)
            if team in names
        ]
        write_rows_csv(columns, rows, text := io.StringIO())
        return text.getvalue()

    def _all_files(self, teams: list[Team]) -> Iterator[tuple[Team, Mapping[str, str | bytes]]]:
        contest = self._contest
        wanted = [(team.id, last_accepted(self._versions[team.id])) for team in teams]
        found: Iterator[FromLadder] = (_from_ladder(contest, each) for each in wanted)
        if len(teams) >= _WORTH_SHARING and not is_read_only(contest.folder):
            place = contest.folder, contest.settings, game_files([contest.settings.game])
            found = on_every_core(partial(_from_ladder_at, *place), wanted)
        for done, (team, (files, losses)) in enumerate(zip(teams, found, strict=True)):
            self._listener.progress(done, len(teams), "")
            yield team, files | self._texts_for(team, losses)
        self._listener.progress(len(teams), len(teams), "")

    def _texts_for(self, team: Team, losses: list[Loss]) -> dict[str, str]:
        own = self._versions[team.id]
        current = last_accepted(own)
        shown = {each.id: each for each in (current, *own[-1:]) if each}.values()
        files = {
            "feedback.txt": "\n".join(self._lines(team, own, current, losses)) + "\n",
            "log.txt": "\n".join(
                f"Version {each.number}\n\n{log}"
                for each in shown
                if (log := log_of(self._contest, each.id))
            ),
        }
        if self._final and (player := self._final.player(team.id)):
            files["final-matches.jsonl"] = "".join(self._matches_in_final().get(player["name"], []))
            files["final-log.txt"] = self._final_logs.get(player["name"], "")
        return {name: text for name, text in files.items() if text}

    def _folder_names(self) -> dict[Team, str]:
        """Each team's public name, as far as every system allows it as a folder's."""
        names, taken = {}, {INDEX}
        for team in self.teams:
            name = storable(re.sub(r'[\\:*?"<>|]', "-", team.name)).rstrip(". ") or team.slug
            name = without_reserved_name(name)
            names[team] = name = f"{name} {team.slug}" if name.casefold() in taken else name
            taken.add(name.casefold())
        return names

    def _lines(
        self,
        team: Team,
        own: list[Version],
        current: Version | None,
        losses: list[Loss],
    ) -> Iterator[str]:
        contest = self._contest
        yield from (f"{contest.settings.name}: feedback for {team.name}", "")
        for when, text in contest.announcements():
            yield from (f"Announced on {contest.in_words(when)}: {text}", "")
        if team.withdrawn:
            yield "Your team is withdrawn, so it plays no more matches."
        if not own and self._final and self._final.player(team.id):
            yield "The work that played for your team in the final has since gone to another."
        elif not own:
            yield "You have no working entry, because nothing has been handed in for your team."
        elif own[-1] != current:
            so = f"version {current.number} plays" if current else "you have no working entry"
            was = "is waiting for its check" if own[-1].status == "checking" else "was refused"
            yield f"Version {own[-1].number} {was}, so {so}. {printable(own[-1].detail)}".strip()
        for version in self._deadlines.passed_over(team, own)[-1:]:
            yield f"For the final, {self._deadlines.why_passed_over(team, version)}."
        yield from self._in_the_final(team)
        if current:
            yield from self._on_the_ladder(team, current)
        if losses:
            yield from ("", "Losses to watch. Open each in a browser:")
            for match, rivals, why in losses:
                yield f"  loss-{match}.html, against {' and '.join(rivals)}: {why}"
            replay = f"  arena replay matches.jsonl --match {losses[0].match}"
            if current and current.can_be_debugged:
                yield from ("", "To put your own file through one of them, on your own machine:")
                yield f"{replay} --debug mybot.py"
            else:
                yield from ("", "To go through one of them in a terminal:", replay)
            if is_file(game := contest.settings.game):
                file = shlex.quote(base_name(game))
                yield f"Add --game {file}, unless your arena.toml names the game's file."
        if own and (check := check_of(contest, own[-1].id)):
            yield from ("", f"The check of version {own[-1].number}:", check.rstrip())
        if own:
            yield from ("", "Your versions:")
        for version in own:
            late = ", late" * (self._deadlines.lateness(team, version) == LATE)
            yield f"  {version.number}: {version.status}, {contest.in_words(version.time)}{late}"
            if version.file:
                yield f"     {printable(version.what_plays)}"

    def _on_the_ladder(self, team: Team, version: Version) -> Iterator[str]:
        row = self._standings.row_of(team)
        if frozen_at := self._standings.frozen_at:
            yield f"The standings are frozen as they were on {self._contest.in_words(frozen_at)}."
        if not (row and row.matches):
            has = "had" if frozen_at else "has"
            yield f"Version {version.number} {has} played no match on the ladder."
            return
        teams, low, high = self._standings.teams, signed(row.elo_low), signed(row.elo_high)
        yield (
            f"On the ladder, version {row.version} is in place {row.rank} of {teams}, "
            f"and could be anywhere from {row.best_rank} to {row.worst_rank}."
            + " That is provisional."
            * row.provisional
        )
        elo = f"Its Elo is {signed(row.elo)}, or from {low} to {high}."
        yield f"{_score(vars(row)) if self._standings.by_score else elo} {self._standings.scale}"
        played = count(row.matches, "match")
        if traits_of(load_game(self._contest.settings.game)).seats > 2:
            compared = count(row.wins + row.draws + row.losses, "comparison")
            played = f"{compared} of totals, from {played},"
        yield (
            f"In {played} it won {row.wins}, drew {row.draws} and lost "
            f"{row.losses}, with {count(row.forfeits, 'forfeit')}."
        )
        for baseline, theirs in () if frozen_at else self._baselines:
            yield _against(baseline, ladder_evidence(self._contest, version, theirs, self._ratings))

    def _in_the_final(self, team: Team) -> Iterator[str]:
        final = self._final
        if not (final and final.results):
            return
        if not ((player := final.player(team.id)) and (row := final.row_of(team.id))):
            yield from ("Your team did not play in the final.", "")
            return
        is_shared = sum(each["rank"] == row["rank"] for each in final.results["ranking"]) > 1
        yield (
            f"In the final, version {player['version']} "
            f"{'shared' if is_shared else 'finished in'} place {row['rank']} of "
            f"{len(final.results['ranking'])}, with {count(row['forfeits'], 'forfeit')}."
        )
        if final.by == SCORE:
            yield _score(row)
        if final.seats > 2:
            yield COMPARISONS.format(final.seats)
        teams = all_teams(self._contest)
        for each in (each for each in final.plan["players"] if each["baseline"]):
            yield _against(teams[each["team"]], final_evidence(final, team.id, each["team"]))
        yield ""

    def _matches_in_final(self) -> dict[str, list[str]]:
        """By each team's name then. There are none if the final's folder has gone."""
        if self._final_matches is None and self._final:
            self._final_matches, (folder, _) = {}, self._final.folders(self._contest)
            with contextlib.suppress(ArenaError, OSError), Database(folder) as run:
                self._final_logs = {each.name: read_bot_log(folder, each) for each in run.entries}
                prints = [read_print_log(folder, each) for each in run.entries]
                for record in run.records():
                    match = named(run, record)
                    # A team with several seats gets one row: for its seat at fault, or its first.
                    seats = [*reversed(range(len(match.names))), *record.faults]
                    for name, seat in {match.names[seat]: seat for seat in seats}.items():
                        lines = self._final_matches.setdefault(name, [])
                        if len(lines) < MOST_MATCHES // 5:
                            own = {seat: prints[record.players[seat]].of(record.match)}
                            dice = dice_of(run, record, seat)
                            row = exported_for_author(match._replace(prints=own), dice)
                            lines.append(json.dumps(row) + "\n")
        return self._final_matches or {}


def _from_ladder(contest: Contest, wanted: tuple[int, Version | None]) -> FromLadder:
    """For a team, with its current version."""
    (team, current), lines, lost = wanted, [], []
    for match in MatchReader(contest, [team]).each_newest(team, MOST_MATCHES):
        lines.append(match.as_line(team))
        if current and current.id in match.versions:
            lost += [match] * (result_of(match.record, match.versions, current.id) == LOST)
    files: dict[str, str | bytes] = {"matches.jsonl": b"".join(reversed(lines))}
    losses = []
    telling = telling_losses(lost, current.id, Ratings(contest), _LOSSES) if current else []
    for match, why in telling:
        files[f"loss-{match.record.match}.html"] = replay_page(match.named_with_prints)
        rivals = dict.fromkeys(each.name for each in match.teams if each.id != team)
        losses.append(Loss(match.record.match, list(rivals), why))
    return files, losses


def _from_ladder_at(
    folder: Path,
    settings: ContestSettings,
    game: dict[str, str],
    wanted: tuple[int, Version | None],
) -> FromLadder:
    """In another process."""
    adopt({}, game)
    with Contest(folder, settings) as contest:
        return _from_ladder(contest, wanted)


def _against(baseline: Team, evidence: Evidence) -> str:
    wins, draws, losses = evidence.results
    record = f"won {wins}, drew {draws}, lost {losses}"
    return f"  Against {baseline.name}: {record}{evidence.conclusion('Yours')}"


def _score(row: Mapping[str, Any]) -> str:
    if row.get("score") is None:
        return "It has no score yet."
    return "Its mean score is {score:g}, or from {score_low:g} to {score_high:g}.".format_map(row)


def _moodle_folders(contest: Contest, no_groups: bool) -> dict[int, list[str]]:
    """By team. Moodle reads the number between the first two underscores, and ignores the name."""
    people = members(contest)
    now_in = {person.id: team for person, team in people}
    numbers = {
        (team, person.id): (person.name, person.moodle_id)
        for person, team in people
        if person.moodle_id
    }
    newest: dict[str, str] = {}  # a number that has been given again is its latest holder's
    for number, name, person, team, _ in moodle_participants(contest, no_groups=no_groups):
        if number.isdigit() and (person is None or person in now_in):
            key = person or f"{name} {number if name == 'Participant' else ''}"
            numbers[now_in[person] if person else team, key] = name, number
        newest[number] = name
    folders: dict[int, list[str]] = {}
    for (team, _), (name, number) in numbers.items():
        if newest.get(number, name) != name:
            continue
        plain = re.sub(r'[_/\\:*?"<>|]', " ", printable(name)).strip(". ~")
        if (folder := f"{plain}_{number}_assignsubmission_file_") not in folders.setdefault(
            team, []
        ):
            folders[team].append(folder)
    return folders
