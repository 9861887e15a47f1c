"""Work goes to its own author, at its own time."""

import zipfile

import pytest
from contests import STRONG, as_json, grades, marked, start_contest
from support import FIRST

WORKSHEET = """\
Identifier,Full name,Email address,Status,Group
Participant 3,Student One,one@example.org,Submitted,Red
Participant 4,Student Two,two@example.org,Submitted,Blue
"""


def download(sh, name, work, day=1):
    with zipfile.ZipFile(path := sh.folder / name, "w") as archive:
        for file, source in work.items():
            archive.writestr(zipfile.ZipInfo(file, (2001, 2, day, 12, 0, 0)), source)
    return path


def moodle(sh, name, work, day=1):
    files = {f"{author}_assignsubmission_file/bot.py": each for author, each in work.items()}
    return download(sh, name, files, day)


def sent_back(sh, *flags):
    sh("contest feedback --moodle back.zip", *flags)
    with zipfile.ZipFile(sh.folder / "back.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith("feedback.txt")]
        return {name.split("_")[1]: archive.read(name).decode().split("\n")[0] for name in names}


def test_a_groups_number_is_no_persons_in_either_direction(sh):
    start_contest(sh, WORKSHEET)
    rows = sh.submit(moodle(sh, "a.zip", {"Red_4": marked("red"), "Blue_3": marked("blue")}))
    assert [(row["source"][-27:-22], row["team"]) for row in rows] == [
        ("lue_3", "Blue"),
        ("Red_4", "Red"),
    ]
    assert sent_back(sh) == {
        "3": "Trial cup: feedback for Red",
        "4": "Trial cup: feedback for Blue",
    }


@pytest.mark.slow
@pytest.mark.parametrize("roster", [None, "id,name,team\ns1,Student One,Red\n"])
def test_feedback_is_not_sent_by_a_number_that_may_be_a_groups(sh, roster):
    start_contest(sh, roster)
    sh.submit(moodle(sh, "a.zip", {"Red_4": FIRST}))
    assert "grading worksheet" in sh.refusal("contest feedback --moodle back.zip", status=1)
    assert list(sent_back(sh, "--no-groups")) == ["4"]


@pytest.mark.parametrize(
    "flags", [(), pytest.param(("--at", "2001-03-01 12:00"), marks=pytest.mark.slow)]
)
def test_an_older_download_does_not_displace_a_newer(sh, flags):
    start_contest(sh)
    for day in (8, 15, 9):
        sh.submit(moodle(sh, f"{day}.zip", {"Student One_11": marked(day)}, day), *flags)
    rows = as_json(sh, "versions")
    assert [(row["version"], row["counts"]) for row in rows] == [(1, False), (3, False), (2, True)]


def test_what_was_handed_in_for_someone_is_remembered(sh):
    start_contest(sh)
    picked = sh.write("dl/A Nickname_11_assignsubmission_file/bot.py", marked("by mail"))
    sh.submit(picked, "--team", "s903")
    [row] = sh.submit(moodle(sh, "old.zip", {"A Nickname_11": marked("an early try")}))
    assert row["team"] == "Foxes" and "Version 1 stays" in row["detail"]


def test_one_time_for_a_download_leaves_canvass_marks(sh):
    start_contest(sh, deadline="2001-03-01T12:00Z")
    work = {"onestudent_11_50001_bot.py": FIRST, "threestudent_LATE_13_50002_bot.py": FIRST}
    for at in ("2001-03-02T12:00Z", "2001-02-27T12:00Z"):
        sh.submit(download(sh, "canvas.zip", work), "--at", at)
        assert {row["team"]: row["late"] for row in as_json(sh, "versions")} == {
            "Owls": "no",
            "Foxes": "yes",
        }


@pytest.mark.slow
def test_the_zone_is_stored_and_a_deadline_has_its_whole_minute(sh):
    sh.env["TZ"] = "America/New_York"
    sh("contest init --baseline random --deadline", "2020-10-31 23:59")
    sh.env["TZ"] = "Asia/Tokyo"
    for team in "abc":
        sh.write(f"inbox/{team}.py", FIRST)
    # By the last, the clocks have gone back.
    times = "team,time\na,2020-11-01T03:59:59Z\nb,2020-11-01T04:00Z\nc,2020-11-02T00:30Z\n"
    sh.submit("inbox", "--times", sh.write("times.csv", times))
    sh("contest extend c --until", "2020-11-01 20:00")
    assert [row["late"] for row in as_json(sh, "versions")] == ["no", "yes", "no"]


def test_an_offset_gives_way_to_the_zone_that_it_came_from(sh):
    sh.env["TZ"] = "America/New_York"
    start_contest(sh, None)
    path = sh.folder / "arena.toml"
    path.write_text(path.read_text() + "deadline = 2020-10-31T20:00:00-04:00\n")
    assert "20:00 EST" in sh("contest extend --until", "2020-11-01 20:00").stdout


@pytest.mark.slow
def test_an_entry_loads_a_house_bot_only_if_the_organiser_allows_it(sh):
    sh.write("inbox/s901.py", STRONG)
    sh.write("inbox/s903.py", "import arena\nplay = arena.load_bot('per' + 'fect')")
    sh.write(
        "inbox/s904.py", "play = lambda s: __import__('arena_' + 'house.greedy').greedy.play(s)"
    )
    start_contest(sh, house_bots=False)
    rows = sh.submit("inbox", status=1)
    assert ["load a house bot" in row["detail"] for row in rows] == [True] * 3
    start_contest(sh)
    assert [row["outcome"] for row in sh.submit("inbox")] == ["entered"] * 3
    start_contest(sh, house_bots=False)
    sh("contest play")
    assert all(int(row["forfeits"]) for row in grades(sh).values())


def test_an_untouched_starter_is_flagged(sh):
    start_contest(sh)
    sh("new inbox/Owls --game playoff")
    sh("new inbox/Foxes --game combination")
    foxes, owls = sh.submit("inbox", "--force")
    assert "Owls.py (Python)" in owls["detail"] and "though it fails" in foxes["detail"]
    assert {grades(sh)[person]["flags"] for person in ("s901", "s903")} == {"only starter code"}


def test_the_folders_of_classroom_50(sh):
    start_contest(sh, "username,first_name,last_name,email\nsample-one,Student,One,a@example.org\n")
    folder = "games-week1_submissions_2001_02_14_T_12_30_00"
    sh.write(f"{folder}/games-week1-sample-one/bot.py", FIRST)
    sh.write(f"{folder}/scores.csv", "username,score\n")
    assert [row["outcome"] for row in sh.submit(folder)] == ["entered"]
    assert grades(sh)["sample-one"]["status"] == "entered"
