"""Runs that a release stored open, resume and are reused, and its seeds keep their meaning."""

import json
import re
import shutil

import pytest
from contests import Server
from support import DATA, PORTABLE, install_plugin, snapshot

RELEASE = DATA / "release-1"
CASES = [
    pytest.param(
        path,
        id=f"{path.parent.parent.name}-{path.name}",
        marks=[pytest.mark.slow] if path.name == "every-game" else [],
    )
    for path in sorted(DATA.glob("release-*/runs/*"))
]


def slow_but(*quick):
    return [
        pytest.param(*case.values, id=case.id, marks=[] if case.id in quick else [pytest.mark.slow])
        for case in CASES
    ]


@pytest.fixture(scope="module")
def released_plugin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    install_plugin(shutil.copytree(RELEASE / "plugin", folder / "source"), folder / "site")
    return folder / "site"


@pytest.fixture(params=CASES)
def case(request, sh):
    shutil.copytree(request.param.parent.parent / "inputs", sh.folder, dirs_exist_ok=True)
    if request.param.name == "plugin":
        sh.env["PYTHONPATH"] = str(request.getfixturevalue("released_plugin"))
    return shutil.copytree(request.param, sh.folder / "stored")


def as_released(now, then):
    """`now`, without the keys that `then` lacks: a later release may add to a report."""
    if isinstance(now, dict) and isinstance(then, dict):
        if then.get("rounds_to_settle", 0) is None:  # it gave up too soon on bots that were level
            now = now | {"rounds_to_settle": None}
        if then.get("game", "").startswith("combination") and then.get("mistakes", 0) is None:
            now = now | {"mistakes": None}  # it could not judge that game
        if "ranking" in then and not any(row["wins"] for row in then["ranking"]):
            for row, old in zip(now["ranking"], then["ranking"], strict=True):  # they were lopsided
                row.update({key: old[key] for key in ("elo_low", "elo_high", "chance_above_next")})
        if "ranking" in then and (then.get("matches"), len(then["ranking"])) == (5, 6):
            # 1.0's `first-round`, cut short: its Elo also linked the pairs that were still to meet.
            for row, old in zip(now["ranking"], then["ranking"], strict=True):
                row.update(
                    {key: old[key] for key in old if re.search("elo|_rank|next|settle", key)}
                )
        return {key: as_released(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


def export_of(sh, run):
    """Without the values of --set, which the releases left out."""
    return re.sub(r', "params": .*', "}", sh("export", run).stdout)


def check(sh, run, case, expected):
    assert export_of(sh, run) == (case / f"{expected}.jsonl").read_text()
    then = json.loads((case / f"{expected}.json").read_text())
    if PORTABLE:  # the matches that it adds are less confined
        del then["sandbox"], then["not_enforced"]
    assert as_released(json.loads(sh("report --format json", run).stdout), then) == then


def test_a_stored_run_opens_with_its_ratings_and_is_not_rewritten(sh, case):
    before = snapshot(case)
    for run in ("whole", "cut"):
        if (case / run).exists():
            check(sh, case / run, case, run)
    assert "Match 1" in sh("replay --match 1", case / "cut").stdout
    assert snapshot(case) == before


@pytest.mark.slow
def test_a_run_that_was_cut_short_resumes_to_the_same_export_and_ratings(sh, case):
    assert (case / "cut.jsonl").read_text() != (case / "whole.jsonl").read_text()
    sh("resume", case / "cut")
    check(sh, case / "cut", case, "whole")


@pytest.mark.parametrize("case", slow_but("release-1-gauntlet", "release-2-swiss"), indirect=True)
def test_a_seed_means_the_same_matches(sh, case):
    sh((case / "command.txt").read_text(), "--out", "again")
    assert export_of(sh, "again") == (case / "whole.jsonl").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [case for case in CASES if re.search("deals|plugin|adaptive|3-killed", case.id)],
    indirect=True,
)
def test_a_stored_run_is_reused_to_the_same_export(sh, case):
    before, export = snapshot(case), (case / "whole.jsonl").read_text()
    done = sh((case / "command.txt").read_text(), "--reuse", case / "cut", "--out", "again")
    kept, total = (case / "cut.jsonl").read_text().count("\n"), export.count("\n")
    assert f"Reused {kept:,} of {total:,} matches" in done.stderr
    assert export_of(sh, "again") == export
    assert snapshot(case) == before


@pytest.mark.parametrize("release", ["release-2", "release-3"])
def test_a_tune_that_was_cut_short_resumes_to_the_same_result(sh, release):
    tune = shutil.copytree(DATA / release / "tune", sh.folder / "tune")
    sh("resume tune")
    then = json.loads((DATA / release / "tune.json").read_text())
    assert as_released(json.loads((tune / "result.json").read_text()), then) == then


def test_a_contest_says_what_it_said_and_goes_on(sh):
    shutil.copytree(DATA / "release-3/contest", sh.folder, dirs_exist_ok=True)
    for command, then in json.loads((DATA / "release-3/contest.json").read_text()).items():
        now = json.loads(sh("contest", command, "--format", "json").stdout)
        assert as_released(now, then) == then, command
    [row] = sh.submit(RELEASE / "inputs/pair", "--team", "Owls", "--at", "2001-02-03T12:00Z")
    assert row["version"] == 3
    sh("contest play")
    assert (sh.folder / "site/final.html").exists()


@pytest.mark.slow
def test_a_contest_keeps_its_marks_prints_duels_and_authors(sh):
    stored = DATA / "release-4"
    shutil.copytree(stored / "contest", sh.folder, dirs_exist_ok=True)
    for command, then in json.loads((stored / "contest.json").read_text()).items():
        now = json.loads(sh("contest", command, "--format", "json").stdout)
        assert as_released(now, then) == then, command
    sh.write(
        "arena.toml", (sh.folder / "arena.toml").read_text().replace("matches = 8", "matches = 1")
    )
    with Server(sh).client("s901") as team:
        for page, then in json.loads((stored / "pages.json").read_text()).items():
            assert as_released(team.get(page).json(), then) == then, page
        assert "Welcome." in team.get("/me").text and "Back to dice." in team.get("/me").text
        assert "a starter" in team.get("/me/matches.jsonl").text
    assert "has moved to Owls" in sh("contest assign 7 s902").stdout


def test_a_run_of_one_of_openspiels_games_opens(sh):
    pytest.importorskip("pyspiel")
    run = shutil.copytree(DATA / "release-4/spiel", sh.folder / "run")
    assert sh("export", run).stdout == (DATA / "release-4/spiel.jsonl").read_text()


def test_a_run_and_a_contest_of_three_seats_open_and_go_on(sh):
    stored = DATA / "format-3"
    shutil.copytree(stored / "contest", sh.folder, dirs_exist_ok=True)
    for command, then in json.loads((stored / "contest.json").read_text()).items():
        now = json.loads(sh("contest", command, "--format", "json").stdout)
        assert as_released(now, then) == then, command
    sh("resume", shutil.copytree(stored / "run", sh.folder / "run"))
    assert sh("export run").stdout == (stored / "export.jsonl").read_text()
    then = json.loads((stored / "report.json").read_text())["games"]
    assert as_released(sh.report("run")["games"], then) == then


def test_what_a_bot_printed_is_still_shown(sh):
    run = shutil.copytree(DATA / "release-2/runs/swiss/whole", sh.folder / "run")
    first = json.loads((run / "logs/picky.jsonl").read_text().splitlines()[0])
    assert f"picky | {first['text']}" in sh("replay run --match", first["match"]).stdout


def test_a_submitted_bot_is_kept_under_its_name(sh):
    sh("run --rounds 1 --out run", RELEASE / "inputs/dice.py", RELEASE / "inputs/pair")
    kept = sh.folder / "run/entries"
    assert {str(path.relative_to(kept)) for path in snapshot(kept)} == {
        "dice/dice.py",
        "pair/bot.py",
        "pair/helper.py",
    }
