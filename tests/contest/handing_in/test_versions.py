"""Versions, their order and their lateness."""

import pytest
from contests import BROKEN, ROSTER, as_json, grades, hand_in, marked, standings, start_contest
from support import FIRST, zipped

from arena.contest.handing_in.unpacking import unpacked
from arena.errors import ArenaError

PAST = "2001-03-01T12:00:00Z"


def canvas(sh, name, files):
    return zipped(sh.folder / f"{name}.zip", files)


def summary(sh):
    return [(row["version"], row["late"], row["counts"]) for row in as_json(sh, "versions")]


def test_canvas_orders_the_work_and_says_what_is_late(sh):
    start_contest(sh, deadline=PAST)
    sh.submit(canvas(sh, "second", {"threestudent_7_20002_bot.py": marked(2)}))
    [row] = sh.submit(canvas(sh, "first", {"threestudent_7_20001_bot.py": marked(1)}))
    assert "It is older work. Version 1 stays." in row["detail"]
    # Its author goes back to the first file, too late.
    [row] = sh.submit(canvas(sh, "third", {"threestudent_LATE_7_20003_bot.py": marked(1)}))
    assert (row["outcome"], row["team"], row["version"]) == ("replaced", "Foxes", 3)
    assert summary(sh) == [(2, "no", False), (1, "no", True), (3, "yes", False)]
    sh("contest extend Foxes --until 2001-03-02")
    assert summary(sh)[-1] == (3, "unknown", False)
    start_contest(sh, deadline=PAST, count_late=True)
    assert summary(sh)[-1] == (3, "unknown", True)


@pytest.mark.slow
def test_an_extension_and_a_return_to_a_version_go_by_the_deadline(sh):
    start_contest(sh, deadline=PAST)
    hand_in(sh, "s903", marked(1), "--at", PAST)
    assert "It is late." in hand_in(sh, "s903", marked(2), "--at", "2001-03-02T12:00Z")["detail"]
    assert summary(sh) == [(1, "no", True), (2, "yes", False)]
    sh("contest extend --until 2001-03-03")
    assert "It is late." in sh("contest restore Foxes 1").stdout
    assert summary(sh) == [(1, "no", False), (2, "no", True), (3, "yes", False)]
    assert [row["what"] for row in as_json(sh, "log")][-1] == "went back to version 1, as version 3"


@pytest.mark.slow
def test_a_sheet_dates_work_that_has_been_submitted_already(sh):
    start_contest(sh, deadline=PAST)
    names = ("Student One_1", "Student Three_3", "Student Four_4")
    download = zipped(
        sh.folder / "d.zip", {f"{n}_assignsubmission_file/bot.py": FIRST for n in names}
    )
    sh.submit(download)
    sh.write(
        "times.csv", "Name;Time\nStudent One;2001-03-01 11:59Z\nStudent Three;2001-03-01 12:01Z\n"
    )
    assert {row["outcome"] for row in sh.submit(download, "--times", "times.csv")} == {"unchanged"}
    assert [row["late"] for row in grades(sh).values()] == ["no", "no", "yes", "unknown"]
    sh("contest decide --on-time")
    assert [row["late"] for row in grades(sh).values()] == ["no", "no", "yes", "no"]


@pytest.mark.slow
def test_a_version_that_is_checked_again_keeps_its_time(sh):
    start_contest(sh, deadline=PAST, memory=64)
    hungry = f"room = bytes(100 * 2**20)\n{FIRST}"
    assert hand_in(sh, "Owls", hungry, "--at", PAST, status=1)["outcome"] == "refused"
    start_contest(sh, deadline=PAST)
    assert sh("contest recheck").stdout == "Version 1 of Owls is accepted.\n"
    assert summary(sh) == [(1, "no", True)]


def test_with_no_roster_each_entry_is_a_team(sh):
    start_contest(sh, roster=None)
    for name, source in {"wren": FIRST, "random": FIRST, "crow": BROKEN}.items():
        sh.write(f"inbox/{name}.py", source)
    rows = sh.submit("inbox", status=1)
    assert [(row["team"], row["outcome"]) for row in rows] == [
        ("crow", "refused"),
        ("random-2", "entered"),
        ("wren", "entered"),
    ]
    assert [row["outcome"] for row in sh.submit("inbox/random.py")] == ["unchanged"]
    sh("contest withdraw wren")
    assert set(standings(sh)) == {"random", "random-2"}
    assert [row["status"] for row in grades(sh).values()].count("withdrawn") == 1
    assert not (sh.folder / "bots").exists()


def test_work_with_no_bot_is_one_refused_version_however_often_it_comes(sh):
    start_contest(sh)
    download = canvas(
        sh, "week", {"threestudent_7_20001_essay.pdf": "", "nobody_8_20002_a.pdf": ""}
    )
    for _ in range(2):
        nobody, foxes = sh.submit(download, status=1)
        assert (foxes["outcome"], foxes["version"], nobody["team"]) == ("skipped", 1, None)
        assert "essay.pdf" in foxes["detail"] and "--team NAME" in nobody["detail"]


def test_a_stated_time_that_is_still_to_come_holds_back_no_later_work(sh):
    start_contest(sh)
    hand_in(sh, "s903", marked(1), "--times", sh.write("t.csv", "id,time\ns903,2099-01-02 09:00"))
    assert hand_in(sh, "s903", marked(2), "--at", PAST)["outcome"] == "replaced"


def test_the_contests_flags_are_refused_outside_one(sh):
    assert "are for a contest" in sh.refusal("submit --team Owls", sh.write("bot.py", FIRST))


def moodle(sh, name, work):
    files = {f"Student {who}_assignsubmission_file/bot.py": marked(work[who]) for who in work}
    return zipped(sh.folder / f"{name}.zip", files)


@pytest.mark.slow
def test_old_work_does_not_follow_its_author_into_another_team(sh):
    start_contest(sh)
    sh.submit(download := moodle(sh, "week", {"One_1": "owl", "Three_3": "fox"}))
    sh("contest final --rounds 1 --baseline-deals 1")
    start_contest(sh, ROSTER.replace("One,Owls", "One,Foxes"))
    assert [(row["outcome"], row["version"]) for row in sh.submit(download)] == [
        ("unchanged", None),
        ("unchanged", 1),
    ]
    assert grades(sh)["s901"]["flags"].endswith("was in Owls at the final")


@pytest.mark.slow
def test_times_that_come_later_settle_which_members_entry_counts(sh):
    start_contest(sh)
    download = moodle(sh, "week", {"One_1": "later", "Two_2": "earlier"})
    assert "nothing says which is the later" in sh.submit(download)[0]["detail"]
    assert "members handed in different entries" in grades(sh)["s901"]["flags"]
    sh.submit(
        download,
        "--times",
        sh.write("t.csv", "id,time\ns901,2001-01-02 09:00\ns902,2001-01-01 09:00"),
    )
    assert summary(sh) == [(2, "no", False), (1, "no", True)]


@pytest.mark.parametrize("command", ["backup site/all.zip", "feedback --out site"])
def test_nothing_private_is_written_into_the_site(sh, command):
    start_contest(sh)
    assert "site/ is public" in sh.refusal(f"contest {command}")


@pytest.mark.slow
def test_a_baseline_that_is_edited_into_a_fault_plays_on_as_it_was(sh):
    sh.write("coach.py", FIRST)
    start_contest(sh, baselines=["coach.py"])
    assert standings(sh)["coach"]["version"] == 1
    sh.write("coach.py", BROKEN)
    assert "Its last good version plays on." in sh("contest standings").stderr
    sh.write("coach.py", marked("mended"))
    assert standings(sh)["coach"]["version"] == 2


def test_an_upload_is_unpacked_elsewhere_and_a_bad_one_is_refused_by_its_name(sh):
    work = {"onestudent_LATE_7_20001_bot.py": FIRST, "threestudent_8_20002_essay.pdf": ""}
    upload, private = zipped(sh.folder / "a/all.zip", work), sh.folder / "private"
    with unpacked(upload, private, alone=False) as ([bot], [skipped]):
        assert bot.main.read_text() == FIRST and bot.stamp.late and skipped.author.id == "8"
    cut = sh.write("b/cut.zip", upload.read_bytes()[:50])
    with pytest.raises(ArenaError, match=r"^cut\.zip "), unpacked(cut, private, alone=True):
        pass
