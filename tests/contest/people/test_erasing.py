import pytest
from contests import FLAKY, ROSTER, as_json, marked, standings, start_contest, text_under
from support import wait_for, zipped


@pytest.mark.slow
def test_an_erased_person_is_in_no_file_and_their_matches_still_count(sh, tmp_path_factory):
    start_contest(sh, matches=30)
    work = {
        "Student Four_4": marked("by number four", FLAKY),
        "Student Two_2": marked("by the owls"),
    }
    files = {f"{author}_assignsubmission_file/bot.py": source for author, source in work.items()}
    sh.submit(zipped(tmp_path_factory.mktemp("downloads") / "week.zip", files))
    for command in ("play", "links", "final --rounds 2 --baseline-deals 1", "publish"):
        sh(f"contest {command}")
    before = standings(sh)["Owls"]
    assert "still on the roster" in sh.refusal("contest erase s904 --yes", status=1)
    rows = [row for row in ROSTER.splitlines(True) if not row.startswith(("s902", "s904"))]
    start_contest(sh, "".join(rows), matches=30)
    assert "Aborted" in sh("contest erase s904", input="n\n", status=1).stderr
    sh("contest erase s904 --yes")
    assert "The work of their team stays" in sh("contest erase --yes", "Student Two").stdout
    text = text_under(sh.folder)
    traces = (
        "Student Four",
        "Student Two",
        "s904",
        "s902",
        "four@",
        "two@",
        "by number four",
        "private",
    )
    assert [each for each in traces if each in text] == []
    assert "by the owls" in text and as_json(sh, "versions")[0]["sender"] == "erased"
    after = standings(sh)["Owls"]
    assert (after["matches"], after["elo"]) == (before["matches"], before["elo"])


def test_nothing_that_arena_wrote_has_them_and_an_old_download_does_not_bring_them_back(
    sh, tmp_path_factory
):
    sh.env["ARENA_CACHE"] = str(sh.folder / "cache")
    start_contest(sh, ROSTER.replace("Four,,,", "Four,,Fourth Alias,"))
    work = {
        "Student Four_4_assignsubmission_file/fourth_file.py": marked("by number four", FLAKY),
        "Student One_1_assignsubmission_file/bot.py": marked("by the owls"),
    }
    week = zipped(tmp_path_factory.mktemp("downloads") / "week.zip", work)
    sh.submit(week)
    for command in (
        "play",
        "final --rounds 2 --baseline-deals 2 --pairing knockout",
        "publish",
        "feedback",
    ):
        sh(f"contest {command}")
    sh("contest feedback --moodle back.zip")
    sh.inject("backup", "import os, zipfile; zipfile.ZipFile.write = lambda *_: os._exit(9)")
    sh("contest backup killed.zip", status=9)
    start_contest(sh, ROSTER.rpartition("s904")[0])
    sh.inject("erase", "import os, shutil; shutil.rmtree = lambda *_, **__: os._exit(9)")
    sh("contest erase s904 --yes", status=9)
    del sh.env["PYTHONPATH"]
    assert "cut short" in sh("contest erase s904 --yes").stdout
    assert "has been erased" in sh.submit(week)[0]["detail"]
    text = text_under(sh.folder).lower()
    traces = "student four", "s904", "four@", "fourth", "number four", "private words"
    assert [each for each in traces if each in text] == []
    assert "by the owls" in text and not (sh.folder / "back.zip").exists()
    assert sh.report("results/final-1")["complete"]
    assert "bracket cannot be kept" in sh.refusal("contest final --reuse 1", status=1)


@pytest.mark.slow
def test_the_ladder_plays_on(sh, entered):
    start_contest(sh, matches=10**6)
    ladder = sh.start("contest play --workers 1")
    wait_for(lambda: standings(sh)["Owls"]["matches"])
    start_contest(sh, ROSTER.rpartition("s904")[0], matches=10**6)
    sh("contest erase s904 --yes")
    then = standings(sh)["Owls"]["matches"]
    wait_for(lambda: standings(sh)["Owls"]["matches"] > then + 300)
    assert ladder.poll() is None
