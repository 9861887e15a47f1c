"""Downloads from Canvas, Moodle and GitHub Classroom, as they come, week after week."""

import csv
import io

import pytest
from support import FIRST, LAST, notebook_of, tar_of, zip_of, zipped

from arena.entries.discovery import Finder

BROKEN = "def play(state)\n"
CLASS_SIZE = 10
NAMESAKES = (0, 1)
BREAKS_IN_WEEK_TWO, JOINS_IN_WEEK_TWO, WRITES_HASKELL = 2, 3, 4


def work_of(student, week):
    """A third of the class hands in again in the second week. `STAMP` tells each version apart."""
    version = week if student % 3 != 2 or student == BREAKS_IN_WEEK_TWO else 1
    version = 1 if student % 3 == 1 and student not in NAMESAKES else version
    code = f"STAMP = 'student {student}, week {version}'\n{FIRST}"
    if student == WRITES_HASKELL:
        return version, {"Bot.hs": "main = pure ()"}
    if (student, week) == (BREAKS_IN_WEEK_TWO, 2):
        return version, {"bot.py": BROKEN}
    return version, [
        {"bot.py": code},
        {"My Bot (final).py": b"\xef\xbb\xbf" + code.replace("\n", "\r\n").encode()},
        {"agent.py": "import helpers\n" + code, "helpers.py": "", "report.pdf": "%PDF"},
        {"bot.py": "open('weights.v2.json')\n" + code, "weights.v2.json": "[]"},
        {"project.zip": zip_of({"hw/src/bot.py": code, "hw/README.md": "", "__MACOSX/._a": ""})},
        {"work.tar.gz": tar_of({"work/main.py": code})},
        {"Untitled3.ipynb": notebook_of("!pip install numpy", code)},
    ][student % 7]


def name_of(student):
    return "Sàme Námé" if student in NAMESAKES else f"Student {chr(0x4E00 + student)}"


def canvas(student, version, place, file):
    stem, dot, suffix = file.rpartition(".")
    file = f"{stem}-1{dot}{suffix}" if version == 2 else file
    name, late = name_of(student).replace(" ", "").lower(), "LATE_" * (student % 4 == version)
    return f"{name}_{late}{5000 + student}_{version}{student:03}00{place}_{file}"


def moodle(student, version, place, file):
    """With folders or without, which is the teacher's choice."""
    return f"{name_of(student)}_{700 + student}_assignsubmission_file{'/_'[student % 2]}{file}"


def classroom(student, version, place, file):
    return f"card-bots-submissions/card-bots-login-{student}/{file}"


def download(sh, platform, week, students):
    members = {}
    for student in students:
        version, files = work_of(student, week)
        if platform is classroom:
            files = files | {".git/HEAD": "", "README.md": "Write def play(state)."}
        if (student, week) != (JOINS_IN_WEEK_TWO, 1):
            members |= {
                platform(student, version, place, file): data
                for place, (file, data) in enumerate(files.items())
            }
    return zipped(sh.folder / f"week{week}.zip", members)


def stamps(sh):
    """For each stored bot, whose work it is and from which week."""
    found = {}
    for file in (sh.folder / "bots").glob("*/**/*"):
        if file.is_file() and b"STAMP = " in (text := file.read_bytes()):
            _, student, _, week = text.split(b"'student")[1].split(b"'")[0].split(b" ")
            found[file.relative_to(sh.folder / "bots").parts[0]] = int(student[:-1]), int(week)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("platform", [canvas, moodle, classroom])
def test_two_weeks_of_an_untidy_class_need_no_mending(sh, platform):
    students = range(size := CLASS_SIZE)
    rows = sh.submit(download(sh, platform, 1, students), status=1)
    assert [row["outcome"] for row in rows if row["outcome"] != "entered"] == ["skipped"]
    assert len(rows) == size - 1
    first_week = stamps(sh)
    assert sorted(first_week.values()) == [
        (student, 1) for student in students if student not in (JOINS_IN_WEEK_TWO, WRITES_HASKELL)
    ]
    assert not [name for name in first_week if "LATE" in name or "_" in name or "70" in name]

    rows = sh.submit(download(sh, platform, 2, students), "--replace", status=1)
    assert len(rows) == size
    second_week, by_name = stamps(sh), {row["bot"]: row for row in rows}
    for name, (student, _) in first_week.items():
        version = 1 if student == BREAKS_IN_WEEK_TWO else work_of(student, 2)[0]
        assert second_week.pop(name) == (student, version)
        if student == BREAKS_IN_WEEK_TWO:
            assert by_name[name]["outcome"] == "refused"
            assert f"The earlier entry, bots/{name}, stays." in by_name[name]["detail"]
        else:
            assert by_name[name]["outcome"] == ("replaced" if version == 2 else "unchanged")
    assert [student for student, _ in second_week.values()] == [JOINS_IN_WEEK_TWO]

    sh("run bots --pairing swiss --rounds 1 --workers 1")
    assert [row["forfeits"] for row in sh.ranking().values()] == [0] * (size - 1)


def moodle_download(sh, *authors, code=FIRST):
    members = {
        f"{author}_assignsubmission_file/bot.py": f"# {author}\n{code}" for author in authors
    }
    return zipped(sh.folder / "moodle.zip", members)


def outcomes(rows):
    return [(row["bot"], row["outcome"]) for row in rows]


def test_a_namesake_who_comes_later_replaces_nobody(sh):
    sh.submit(moodle_download(sh, "Same Name_105"))
    rows = sh.submit(moodle_download(sh, "Same Name_106"), "--replace")
    assert outcomes(rows) == [("Same Name-2", "entered")]
    assert "_105" in (sh.folder / "bots/Same Name/bot.py").read_text()


@pytest.mark.slow
def test_another_moodle_assignment_goes_by_name_except_for_namesakes(sh):
    sh.submit(moodle_download(sh, "Alpha_1", "Beta_2", "Same_3", "Same_4"))
    later = moodle_download(sh, "Alpha_12", "Beta_11", "Same_13", "Same_14")
    rows = sh.submit(later, "--replace", status=1)
    assert [row["outcome"] for row in rows] == ["replaced", "replaced", "refused", "refused"]
    assert "more than one author is called Same" in rows[2]["detail"]
    assert [row["outcome"] for row in sh.submit(later, status=1)][2:] == ["refused"] * 2
    sh.write("Same_13_assignsubmission_file/bot.py", f"# Same_13\n{FIRST}")
    sh.submit("Same-2=Same_13_assignsubmission_file", "--replace")
    rows = sh.submit(later, "--replace")
    assert outcomes(rows)[2:] == [("Same-2", "unchanged"), ("Same", "replaced")]


def test_a_group_is_one_entry_and_anonymous_authors_stay_apart(sh):
    members = {
        "Team 1-Alpha_1_assignsubmission_file/bot.py": FIRST,
        "Team 1-Beta_2_assignsubmission_file/bot.py": FIRST,
        "Participant_3_assignsubmission_file/bot.py": LAST,
        "Participant_4_assignsubmission_file/bot.py": LAST,
        "Gamma_5_assignsubmission_onlinetext/onlinetext.html": "<p>def play(state):</p>",
    }
    rows = sh.submit(zipped(sh.folder / "all.zip", members), status=1)
    assert [row["bot"] for row in rows] == [None, "Participant", "Participant-2", *["Team 1"] * 2]
    assert "it is text or a link" in rows[0]["detail"]


def test_canvas_numbers_are_dropped_only_where_canvas_added_them(sh):
    members = {
        "alpha_1_50000_bot.py": BROKEN,
        "alpha_1_50001_bot-2.py": "open('table-1.txt'), open(f'book-{1}.txt')\n" + FIRST,
        "alpha_1_50004_book-1.txt": "",
        "alpha_1_50002_table-1.txt": "",
        "alpha_1_50003_table-2.txt": "",
    }
    with Finder(sh.folder / "bots", print) as finder:
        [bot] = finder.many([zipped(sh.folder / "all.zip", members)])
        stored = {path.name for path in bot.home.iterdir()}
    assert "stands in for alpha_1_50000_bot.py" in bot.note
    assert stored == {"bot.py", "book-1.txt", "table-1.txt", "table-2.txt"}


@pytest.mark.parametrize(
    "names", [["bot_1_2_final", "other"], ["a_2024_10_bot", "a_2024_11_bot", "b_2024_10_bot"]]
)
def test_bots_that_merely_have_numbers_in_their_names_keep_them(sh, names):
    for name in names:
        sh.write(f"inbox/{name}.py", FIRST)
    with Finder(sh.folder / "bots", print) as finder:
        assert [bot.name for bot in finder.many([sh.folder / "inbox"])] == names


def test_the_rows_as_csv_stay_text_in_a_spreadsheet(sh):
    moodle_download(sh, "=1+1_7", "Ünï_8")
    text = sh("submit moodle.zip --game playoff --format csv").stdout
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert list(rows[0]) == ["source", "bot", "outcome", "detail"]
    assert [row["bot"] for row in rows] == ["'=1+1", "Ünï"]
