"""Three weeks of a course, from the roster to the marks, as its teacher would run it."""

import json
import zipfile

import pytest
from contests import BROKEN, FLAKY, STRONG, as_json, grades, marked, standings, text_under
from support import FIRST, RANDOM, Shell, zipped

pytestmark = pytest.mark.xdist_group("course")

ROSTER = """\
\ufeffClass list;;;;
ID;Name;Team;Alias;Email
s901;Student Twin;;Twin A;twin-a@example.org
s902;Student Twin;;Twin B;twin-b@example.org
s903;Student Three;Team 1;;three@example.org
s904;Student Four;Team 1;;four@example.org
s905;Student Fünf;;Author;five@example.org
s906;Student Six;;Copier;six@example.org
s907;Student Seven;;Tardy;seven@example.org
s908;=Student Eight;;;eight@example.org
s909;Student Nine;;Hopeless;nine@example.org
""".replace("\n", "\r\n")
ORIGINAL = """
def mobility(state, depth):
    if depth == 0 or state.is_over:
        return len(state.legal_moves) * (1 if state.player == 0 else -1)
    totals = [mobility(state.apply(move), depth - 1) for move in state.legal_moves]
    spread = max(totals) - min(totals)
    return sum(totals) / len(totals) + spread / 7 - len(totals) % 3

def favourites(state):
    tally = {}
    for number, move in enumerate(state.history):
        tally[move] = tally.get(move, 0) + (number % 2) * 3 - 1
        if tally[move] > 4 and number > 2:
            del tally[move]
    return sorted(tally, key=tally.get)[:3]

def play(state):
    scored = []
    for move in state.legal_moves:
        bonus = 2 if move in favourites(state) else 0
        while bonus > 1 and len(scored) > 5:
            bonus -= 1
        scored.append((mobility(state.apply(move), 1) + bonus, str(move), move))
    scored.sort(key=lambda item: item[:2])
    return scored[-1][2] if state.player == 0 else scored[0][2]
"""
COPY = "# All my own work\n" + ORIGINAL.replace("mobility", "room").replace("tally", "t")
PRIVATE = ("Student", "s90", "example.org", "private words", "private output", "mobility")


def moodle(sh, name, work):
    files = {f"{author}_assignsubmission_file/bot.py": source for author, source in work.items()}
    return zipped(sh.folder.parent / name, files)


def outcomes(rows):
    return {
        row["source"].split("_")[-3]: (row["outcome"], row["team"], row["version"]) for row in rows
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    home = tmp_path_factory.mktemp("teacher")
    Shell(home).write("class.csv", ROSTER.encode())
    Shell(home).write("secret.py", marked("private words", RANDOM))
    Shell(home)(
        "contest init course --roster class.csv --baseline random --baseline coach=secret.py",
        *("--deadline", "2001-03-01T12:00:00+01:00"),
    )
    sh = Shell(home / "course")
    settings = sh.folder / "arena.toml"
    settings.write_text(settings.read_text() + "matches = 24\nhouse_bots = true\n")
    first = {
        "Student Twin_11": STRONG,
        "Student Twin_12": FLAKY,
        "Team 1-Student Three_13": FIRST,
        "Team 1-Student Four_14": FIRST,
        "Student Funf_15": ORIGINAL,
        "Student Nine_19": BROKEN,
    }
    week1 = moodle(sh, "week1.zip", first)
    sh.week1 = sh.submit(week1, "--at", "2001-02-14 12:00", status=1)
    sh("contest assign 11 s901")
    sh("contest assign 12 twin-b@example.org")
    sh.assigned = sh.submit(week1, "--at", "2001-02-14 12:00", status=1)
    sh("contest play")
    second = first | {"Student Funf_15": "def play(state)", "Student Six_16": COPY}
    second |= {f"Team 1-Student {name}": RANDOM for name in ("Three_13", "Four_14")}
    sh.week2 = sh.submit(moodle(sh, "week2.zip", second), "--at", "2001-02-21 12:00", status=1)
    sh.week1_again = sh.submit(week1, status=1)
    sh("contest play")
    sh.week3 = sh.submit(moodle(sh, "week3.zip", second | {"Student Seven_17": FIRST}), status=1)
    sh.before_final = grades(sh)
    sh("contest decide Tardy --at", "2001-03-01T12:00:01+01:00")
    sh.plan = sh("contest final --rounds 4 --baseline-deals 12 --out ../final").stderr
    sh("contest publish")
    sh("contest feedback --out ../feedback --moodle ../feedback.zip")
    return sh


def test_namesakes_are_listed_until_they_are_assigned(course):
    assert outcomes(course.week1) == {
        "11": ("refused", None, None),
        "12": ("refused", None, None),
        "13": ("entered", "Team 1", 1),
        "14": ("entered", "Team 1", 1),
        "15": ("entered", "Author", 1),
        "19": ("refused", "Hopeless", 1),
    }
    details = {row["source"].split("_")[-3]: row["detail"] for row in course.week1}
    assert "s901, s902" in details["11"] and "arena contest assign 11 WHO" in details["11"]
    assert "Matched by name alone, to s905." in details["15"]
    again = outcomes(course.assigned)
    assert (again["11"], again["12"]) == (("entered", "Twin A", 1), ("entered", "Twin B", 1))


def test_neither_a_broken_resubmission_nor_an_old_download_displaces_good_work(course):
    assert outcomes(course.week2)["15"] == ("refused", "Author", 2)
    assert outcomes(course.week2)["13"] == ("replaced", "Team 1", 2)
    assert outcomes(course.week1_again)["13"] == ("unchanged", "Team 1", 1)
    ladder = standings(course)
    assert (ladder["Author"]["version"], ladder["Team 1"]["version"]) == (1, 2)


def test_the_standings_rank_teams_alone(course):
    ladder = standings(course)
    assert {"Hopeless"}.isdisjoint(ladder) and ladder["Tardy"]["matches"] == 0
    assert [row["rank"] for row in ladder.values() if not row["baseline"]] == [1, 2, 3, 4, 5, 6]
    assert [ladder[name]["rank"] for name in ("random", "coach")] == [None, None]
    assert ladder["Twin A"]["elo"] > ladder["random"]["elo"] and ladder["Twin A"]["matches"] >= 24
    assert all(row["elo_low"] < row["elo"] < row["elo_high"] for row in ladder.values())


def test_undated_work_after_the_deadline_is_unknown_and_then_late(course):
    row = course.before_final["s907"]
    assert (row["status"], row["late"], row["source"]) == ("undecided", "unknown", "ladder")
    assert "Tardy does not play: version 1 is late" in course.plan
    assert "Team 1 plays version 2" in course.plan and "should take about" in course.plan


def test_the_final_is_an_ordinary_fresh_run_whose_record_is_kept(course):
    report = course.report("../final")
    digests = {bot["bot"]: bot["sha256"] for bot in report["bots"]}
    assert set(digests) == {"Twin A", "Twin B", "Team 1", "Author", "Copier"}
    assert report["limits"]["fresh"] and report["complete"]
    [record] = as_json(course, "finals")
    assert record["counts"] and "numpy" in record["packages"]
    assert {each["team"]: each["digest"] for each in record["players"]}.items() >= digests.items()


def test_each_team_meets_each_baseline_on_the_same_deals_from_both_seats(course):
    deals = {}
    for match in course.matches("../final/baselines"):
        deals.setdefault(tuple(match.players), []).append(match.deal)
    assert len(deals) == 2 * (5 * 2 + 1)
    [same] = {tuple(sorted(each)) for each in deals.values()}
    assert len(set(same)) == 12


def test_marks_have_a_row_for_everyone(course):
    rows = grades(course)
    assert [(row["status"], row["version"], row["late"]) for row in rows.values()] == [
        *[("entered", "1", "no")] * 2,
        *[("entered", "2", "no")] * 2,
        *[("entered", "1", "no")] * 2,
        ("late", "1", "yes"),
        ("no entry", "", ""),
        ("refused", "1", "no"),
    ]
    best = rows["s901"]
    assert (best["beats_random"], best["source"], best["matches"]) == ("yes", "final 1", "16")
    assert best["flags"] == "imports house bot perfect"
    assert best["submitted_at"] == "2001-02-14T12:00:00+01:00"
    assert "version 2 was refused" in rows["s905"]["flags"]
    assert rows["s903"]["rank"] == rows["s904"]["rank"] != "" == rows["s907"]["rank"]
    assert rows["s908"]["name"] == "'=Student Eight"


def test_the_copy_is_found(course):
    [pair] = as_json(course, "similar")
    assert (pair["teams"], pair["similarity"]) == (["Author", "Copier"], 1)
    text = course("contest similar").stdout
    assert "def room(state, depth):" in text and "a reason to look, not proof" in text


def test_the_site_shows_nothing_private(course):
    text = text_under(course.folder / "site")
    seeds = [str(course.report(run)["seed"]) for run in ("../final", "../final/baselines")]
    dice = json.loads((course.folder / "../feedback/Twin B/matches.jsonl").open().readline())[
        "dice"
    ]
    assert [each for each in (*PRIVATE, *seeds, dice["load_seed"]) if each in text] == []
    assert "final.html" in text and "Twin B forfeits: exception." in text


def test_a_finals_reports_name_a_fault_but_not_its_words(course):
    pages = "".join(path.read_text() for path in course.folder.parent.glob("final/**/report.html"))
    assert "exception" in pages and "private words" not in pages


def test_feedback_holds_a_teams_own_faults_and_no_others(course):
    folders = {path.name: text_under(path) for path in course.folder.glob("../feedback/*/")}
    assert len(folders) == 8
    assert {name for name, text in folders.items() if "private words" in text} == {
        "Twin B",
        "Hopeless",
    }
    assert [name for name, text in folders.items() if "private output" in text] == ["Twin B"]
    assert "you have no working entry" in folders["Hopeless"]
    assert "SyntaxError" in folders["Author"] and "Against coach: won" in folders["Author"]


def test_moodle_gets_a_folder_for_each_number_that_it_gave(course):
    with zipfile.ZipFile(course.folder / "../feedback.zip") as archive:
        numbers = {name.split("_")[1] for name in archive.namelist()}
        text = archive.read("Team 1-Student Four_14_assignsubmission_file_/feedback.txt").decode()
    assert numbers == {"11", "12", "13", "14", "15", "16", "17", "19"}
    assert "feedback for Team 1" in text


def test_an_author_repeats_their_own_dice_from_their_feedback(course, sh):
    lines = (course.folder / "../feedback/Team 1/matches.jsonl").read_text()
    rows = [row for row in map(json.loads, lines.splitlines()) if not row["faults"]]
    own = [row for row in rows if row["versions"][row["dice"]["seat"]] == 2]
    longest = max(own, key=lambda row: sum(len(hand["moves"]) for hand in row["hands"]))
    sh.write("matches.jsonl", lines)
    sh.write("mine.py", RANDOM)
    done = sh("replay matches.jsonl --debug mine.py --match", longest["match"])
    assert "are the same as in the match" in done.stdout and "dice will differ" not in done.stderr


@pytest.mark.slow
def test_every_page_of_the_site_opens_from_a_folder(course, browser):
    page, problems = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    site = course.folder / "site"
    page.goto((site / "index.html").as_uri())
    page.get_by_role("link", name="Twin A").first.click()
    page.get_by_role("heading", name="Rating over time").wait_for()
    page.get_by_role("region", name="Matches").get_by_role("link").first.click()
    page.wait_for_selector(".board .card")
    page.keyboard.press("End")
    assert page.locator(".caption .result").is_visible()
    files = {path.as_uri() for path in site.iterdir()}
    for path in (path for path in site.glob("*.html") if "match-" not in path.name):
        page.goto(path.as_uri())
        links = page.eval_on_selector_all("a", "links => links.map(a => a.href.split('#')[0])")
        assert {link for link in links if not link.startswith("https:")} <= files
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert problems == []
