"""The marks on offer, the files for gradebooks, and announcements, from the command line."""

import csv
import io
import re

import pytest
from contests import ROSTER, STRONG, Server, grades, hand_in_all, marked, start_contest, text_under
from support import RANDOM, Shell

OFFER = {"beats_Random": 40, "rank": 30}


def sheet(sh, platform):
    text = sh(f"contest grades --gradebook {platform}").stdout
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.fixture(scope="module")
def marked_course(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("marked"))
    roster = (
        f"{ROSTER}s905,=Student Five,Hares,,five@example.org\ns906,Student Six,,,six@example.org\n"
    )
    start_contest(sh, roster, mark=OFFER, baselines=["random", "greedy"])
    hand_in_all(sh, {"s901": STRONG, "s903": RANDOM, "s905": marked(1, RANDOM), "s906": RANDOM})
    sh("contest withdraw s906")
    sh("contest final --rounds 20 --baseline-deals 30")
    return sh


@pytest.mark.xdist_group("marked")
def test_marks_for_a_place_fall_evenly_and_a_baseline_gives_all_or_none(marked_course):
    rows = grades(marked_course)
    assert [rows[who]["mark"] for who in ("s901", "s902", "s904", "s906")] == ["70", "70", "0", ""]
    for row in (rows["s903"], rows["s905"]):
        is_last = row["rank"] == max(rows["s903"]["rank"], rows["s905"]["rank"])  # they may tie
        for_place = 0 if is_last else 15
        assert float(row["mark"]) == for_place + 40 * (row["beats_random"] == "yes")
        assert ("no marks for random" in row["flags"]) == (row["beats_random"] == "unclear")


@pytest.mark.xdist_group("marked")
def test_a_gradebook_gets_the_columns_that_it_imports(marked_course):
    canvas, moodle = sheet(marked_course, "canvas"), sheet(marked_course, "moodle")
    assert canvas[:2] == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Trial cup"],
        ["Points Possible", "", "", "", "", "70"],
    ]
    assert ["Student One", "", "s901", "one@example.org", "", "70"] in canvas
    assert moodle[0] == ["Full name", "ID number", "Email address", "Trial cup"]
    assert ["Student Six", "s906", "six@example.org", ""] in moodle
    assert not any(row[0].startswith("=") for row in canvas + moodle)


@pytest.mark.xdist_group("marked")
def test_feedback_has_an_index_and_the_announcements_that_stand(marked_course):
    sh = marked_course
    for text in ("Marks are out.", "A slip."):
        sh("contest announce", text)
    sh("contest announce --undo")
    sh("contest feedback --out feedback")
    with (sh.folder / "feedback/index.csv").open(encoding="utf-8-sig") as file:
        folders = {row["id"]: row["folder"] for row in csv.DictReader(file)}
    assert folders["s901"] == folders["s902"] == "Owls" and len(folders) == 6
    text = text_under(sh.folder / "feedback" / folders["s904"])
    assert "Marks are out." in text and "A slip." not in text


def test_what_is_unclear_plays_further_deals(sh):
    start_contest(sh, mark={"beats_random": 1})
    hand_in_all(sh, {"s901": STRONG, "s903": RANDOM})
    done = sh("contest final --rounds 2 --baseline-deals 2")
    assert "More deals may settle what is unclear for 2 teams." in done.stdout + done.stderr
    sh("contest publish")
    sh("contest feedback --out feedback")
    feedback = (sh.folder / "feedback/Owls/feedback.txt").read_text()
    record = re.search(r"Against random: won (\d+), drew (\d+), lost (\d+)", feedback).groups()
    assert sum(map(int, record)) == 2 * (2 + 4 * 2)


@pytest.mark.parametrize(
    ("offer", "message"),
    [
        ({"beats_nobody": 10}, "no baseline"),
        ({"rank": -1}, "mark"),
        ({"style": 5}, "style"),
        ({}, "No marks are on offer"),
    ],
)
def test_a_wrong_offer_is_refused(sh, offer, message):
    start_contest(sh, mark=offer)
    assert message in sh.refusal("contest grades --gradebook canvas", status=1)


@pytest.mark.slow
def test_a_large_class_gets_the_feedback_that_the_site_gives_each_team(sh):
    roster = "id,name,team\n" + "".join(f"s{n},Student {n},T{n}\n" for n in range(16))
    start_contest(sh, roster, game="nim.py")
    sh("new nim --new-game")
    hand_in_all(sh, {f"s{n}": marked(n, f"print('said by {n}.')\n{RANDOM}") for n in range(3)})
    for command in ("play", "feedback"):
        sh(f"contest {command}")
    with Server(sh).client("s1") as team:
        assert team.get("/me/matches.jsonl").content == (
            lines := (sh.folder / "feedback/T1/matches.jsonl").read_bytes()
        )
    assert lines.count(b"\n") >= 8 and list(sh.folder.glob("feedback/T*/loss-*.html"))
    assert "said by 2." not in text_under(sh.folder / "feedback/T1")


def test_bots_that_forfeit_a_whole_final_are_flagged_and_earn_nothing_by_sharing_a_place(sh):
    start_contest(sh, mark={"rank": 60}, baselines=[])
    hungry = "table = b'x' * 200 * 2**20\n" + RANDOM
    hand_in_all(sh, {"s901": STRONG, "s903": hungry, "s904": marked(1, hungry)})
    start_contest(sh, mark={"rank": 60}, baselines=[], memory=128)
    sh("contest final --rounds 4")
    rows = grades(sh)
    assert [rows[who]["mark"] for who in ("s901", "s903", "s904")] == ["60", "0", "0"]
    assert [rows["s903"][key] for key in ("rank", "matches", "forfeits")] == ["2", "8", "8"]
    assert "version 1 forfeited 8 of 8 matches in the final" in rows["s903"]["flags"]
    assert "rows have a flag or no mark" in sh("contest grades --gradebook moodle").stderr


def test_work_that_moves_after_a_final_keeps_the_number_that_it_played_under(sh):
    start_contest(sh, baselines=[])
    hand_in_all(sh, {"s901": RANDOM, "s903": marked(1, RANDOM)})
    sh("contest final --rounds 2")
    sh("contest assign Owls Foxes --version 1")
    hand_in_all(sh, {"s904": marked(2, RANDOM)})
    rows = grades(sh)
    assert rows["s901"]["version"] == "1" and "no version would count now" in rows["s901"]["flags"]
    assert rows["s904"]["status"] == "not in the final"
    assert "version 1 would count now" in rows["s904"]["flags"]


@pytest.mark.parametrize("pairing", ["swiss", "adaptive"])
def test_level_teams_share_their_marks_and_none_sits_out_a_whole_final(sh, pairing):
    start_contest(sh, mark={"rank": 60}, baselines=[], game="connect-four")
    hand_in_all(sh, {"s901": marked(1), "s903": marked(2), "s904": marked(3)})
    assert "would play no match" in sh.refusal("contest final --rounds 1 --pairing", pairing)
    sh.write("roster.csv", f"{ROSTER}s905,Student Five,,,five@example.org\n")
    hand_in_all(sh, {"s905": marked(4)})
    sh("contest final --rounds 1 --pairing", pairing)  # like bots draw, a hand each
    assert {(row["rank"], row["mark"]) for row in grades(sh).values()} == {("1", "60")}


def test_level_teams_share_a_knockouts_place_only_if_they_got_as_far(sh):
    roster = f"{ROSTER}s905,Student Five,,,five@example.org\n"
    start_contest(sh, roster, baselines=[], game="connect-four")
    hand_in_all(sh, {who: marked(who) for who in ("s901", "s903", "s904", "s905")})
    sh("contest final --rounds 2 --pairing knockout")
    places = {row["team"]: row["rank"] for row in grades(sh).values()}
    assert sorted(places.values()) == ["1", "2", "3", "3"]
