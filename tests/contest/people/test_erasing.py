import pytest
from contests import FLAKY, ROSTER, as_json, marked, standings, start_contest, text_under
from support import zipped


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
