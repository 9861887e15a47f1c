"""A ladder with more than two seats, or by score: its sums on made-up matches, and its pages."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
from itertools import count

import pytest
from contests import Server, as_json, standings, start_contest
from support import DATA, FIRST

from arena.contest.database import ContestDatabase
from arena.contest.handing_in.versions import ACCEPTED, Origin, add_version, current_versions
from arena.contest.ladder import standings as ladder
from arena.contest.ladder.matches import MatchReader
from arena.contest.ladder.storing import Played, store_matches
from arena.contest.marking.rivals import ladder_evidence
from arena.contest.opening import open_contest
from arena.contest.people.teams import entered_teams
from arena.referee.record import Hand, Record
from arena.sandbox.limits import Fault

# Each seat names a number in turn, and scores it.
GAME = """\
from dataclasses import dataclass
import arena

RANK_BY, OPENING = "{}", 0

@dataclass(frozen=True)
class Bids(arena.Position):
    seats: int
    bids: tuple = ()

    player = property(lambda self: len(self.bids) % self.seats)
    legal_moves = property(lambda self: (1, 2, 3) * (len(self.bids) < self.seats))
    scores = property(lambda self: (*self.bids, *[0] * self.seats)[: self.seats])

    def apply(self, move):
        return Bids(self.seats, (*self.bids, move))

def start(seats):
    return Bids(seats)
"""
ROSTER = "id,name,team\n" + "".join(f"{each},Student {each},{each}\n" for each in "ABCD")


def set_up(sh, seats, by, **settings):
    sh.write("bids.py", GAME.format(by))
    start_contest(sh, ROSTER, game=f"bids.py(seats={seats})", **{"baselines": []} | settings)


def submit(sh, sources):
    sh("submit", *(sh.write(f"inbox/{who}.py", text) for who, text in sources.items()))


class MadeUp:
    def __init__(self, contest, **kind):
        self.contest, self.kind, self.numbers, self.ids = contest, kind, count(1), {}

    def enter(self, names):
        for team in (each for each in entered_teams(self.contest) if each.name in names):
            self.ids[team.name] = add_version(self.contest, team.id, Origin(), status=ACCEPTED).id

    def play(self, names, totals, times=1, at_fault=None, moves=""):
        players, played = tuple(self.ids[name] for name in names), []
        faults = {} if at_fault is None else {at_fault: Fault("error", "")}
        for _ in range(times):
            hands, timings = [Hand(moves, totals)], (None,) * len(names)
            record = Record(next(self.numbers), 0, 0, "start", players, hands, faults, timings)
            played.append(Played(record, (0,) * len(names)))
        with self.contest.database.transaction():
            store_matches(self.contest, self.contest.period, played, **self.kind)

    def rows(self):
        ladder.refit(self.contest)
        return {row.team: row for row in ladder.standings(self.contest).ranking}


@contextlib.contextmanager
def made_up(sh, seats, by, names, one_start=False):
    set_up(sh, seats, by)
    with open_contest(sh.folder, print) as contest:
        (found := MadeUp(contest, by_score=by == "score", one_start=one_start)).enter(names)
        yield found


def test_each_pair_is_compared_but_for_a_bot_with_itself_and_those_beside_a_forfeit(sh):
    with made_up(sh, 4, "wins", "ABC") as table:
        table.play("ABCA", (3, 2, 2, 1))
        table.play("ABCB", (9, 0, 0, 0), at_fault=2)
        found = {name: (r.matches, r.wins, r.draws, r.losses) for name, r in table.rows().items()}
        assert found == {"A": (2, 3, 0, 2), "B": (2, 3, 1, 1), "C": (2, 1, 1, 4)}
        (team, first), (_, second), _ = current_versions(table.contest)
        ratings = ladder.Ratings(table.contest)
        assert len(ladder_evidence(table.contest, first, second, ratings).shares) == 1
        assert len(MatchReader(table.contest).newest(team.id, 2)) == 2


def test_a_bot_that_is_first_or_last_has_one_result_a_match_and_not_three(sh):
    with made_up(sh, 4, "wins", "ABCD") as table:
        for own in (9, -9):
            table.play("ABCD", (own, 1, 2, 3), 100)
            table.play("ABCD", (own, 3, 2, 1), 100)
        row = table.rows()["A"]
    # From 400 tosses of a coin, its gap to the others is ±34 Elo, and to the mean ¾ of that.
    assert row.elo_high - row.elo == pytest.approx(34 * 3 / 4, rel=0.05)


def test_a_score_owes_nothing_to_entering_early_or_to_a_replaced_rival(sh):
    with made_up(sh, 2, "score", "ABC") as table:
        table.play("AC", (10, 0), 500)  # before B came
        table.play("BC", (10, 0), 5)
        table.play("AB", (2, 2), 5)
        found = {name: (row.rank, row.score) for name, row in table.rows().items()}
        assert found == {"A": (1, 6), "B": (1, 6), "C": (3, 0)}
        table.enter("C")
        assert [row.score for row in table.rows().values()] == [2, 2, None]


def test_a_forfeit_scores_the_lowest_total_and_is_left_out_for_the_others(sh):
    with made_up(sh, 3, "score", "ABC") as table:
        table.play("ABC", (4, 2, -6))
        table.play("ABC", (-50, 50, 0), at_fault=0)
        scores = {name: row.score for name, row in table.rows().items()}
        assert scores == {"A": -1, "B": 2, "C": -6}


@pytest.mark.parametrize("by", ["wins", "score"])
def test_with_one_start_the_same_moves_again_narrow_nothing(sh, by):
    with made_up(sh, 2, by, "AB", one_start=True) as table:
        widths = []
        for times in (1, 50):
            for total in range(6):
                table.play("AB", (total, 1.5), times, moves=str(total))
            row = table.rows()["A"]
            widths.append(row.elo_high - row.elo if by == "wins" else row.score_high - row.score)
        assert widths[1] == pytest.approx(widths[0], rel=0.01) and widths[0] > 0


def layout_of(folder):
    with contextlib.closing(sqlite3.connect(folder / "contest.sqlite")) as database:
        names = database.execute("SELECT type, name FROM sqlite_master").fetchall()
        select = "SELECT name FROM pragma_{}_info(?)"
        return {
            name: database.execute(select.format(kind), [name]).fetchall() for kind, name in names
        }


def test_an_upgrade_that_is_killed_changes_nothing_and_the_next_is_whole(sh, tmp_path_factory):
    shutil.copytree(DATA / "release-3/contest", sh.folder, dirs_exist_ok=True)
    before = layout_of(sh.folder)
    with contextlib.closing(sqlite3.connect(sh.folder / "contest.sqlite")) as database:
        seated = database.execute("SELECT id, version0, version1, team0 FROM matches").fetchall()
    kill = (
        "import os, sys; from arena.contest import upgrade; work = upgrade._leave_format_2\n"
        "upgrade._leave_format_2 = lambda database: (work(database), os._exit(9))\n"
        "from arena.contest.database import ContestDatabase as Open; import pathlib\n"
        "Open(pathlib.Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", kill, sh.folder]).returncode == 9
    assert layout_of(sh.folder) == before
    with open_contest(sh.folder, print) as contest:
        reader = MatchReader(contest)
        for number, *versions, team in seated:
            [match] = reader.newest(team, 1, number + 1)
            assert (match.record.match, match.versions) == (number, tuple(versions))
    ContestDatabase(fresh := tmp_path_factory.mktemp("fresh")).close()
    assert layout_of(sh.folder) == layout_of(fresh)


@pytest.mark.slow
def test_three_seats_by_score_from_the_first_entry_to_the_pages_and_the_api(sh):
    set_up(sh, 3, "score", matches=6)
    submit(sh, {"A": FIRST, "B": "def play(state):\n    return 3\n"})
    sh("contest play")
    assert [row["score"] for row in standings(sh).values()] == [9, 3]
    submit(sh, {"C": "def play(state):\n    return 2\n", "D": f"{FIRST}# too\n"})
    sh("contest play")
    found = as_json(sh, "standings")
    places = [(row["team"], row["rank"], row["score"]) for row in found["ranking"]]
    assert (found["by"], places) == ("score", [("B", 1, 9), ("C", 2, 6), ("A", 3, 3), ("D", 3, 3)])
    assert "no new evidence" in (sh.folder / "site/index.html").read_text()
    [page] = (sh.folder / "site").glob("team-c*.html")
    assert "Score over time" in page.read_text()
    server = Server(sh)
    try:
        with server.client("C") as client:
            assert client.get("/api/v1/standings").json() == found
            [row, *_] = client.get("/api/v1/matches?team=C").json()
            assert row["players"][row["dice"]["seat"]] == "C" and row["versions"] == [1, 1, 1]
            assert "with 6, against " in client.get(f"/teams/{page.stem[5:]}").text
            assert "Score 6.00 (" in client.get("/me").text
            assert client.get(f"/matches/{row['match']}").text.count("(version 1)") == 3
        server.check_log()
    finally:
        server.process.terminate()
        server.process.wait()
