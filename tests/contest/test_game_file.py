"""A contest whose game is a file."""

import json
import zipfile
from pathlib import Path

import pytest
from contests import as_json, grades, start_contest
from envelopes import ENVELOPES
from support import FIRST, RANDOM

from arena.contest.opening import open_contest
from arena.contest.settings import read_settings
from arena.errors import ArenaError

GAMES = Path(__file__).parents[1] / "data" / "games"
NIM = (GAMES / "nim.py").read_text()
PERFECT = "def play(state):\n    return state.left % 4 or 1\n"


def enter(sh, **sources):
    sh("submit", *(sh.write(f"inbox/{who}.py", text) for who, text in sources.items()))


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        ('game = "games/nim.py"', "nim.py"),
        ('game = "games/nim.py( sticks = 15 )"\nopening = 4', "nim.py(opening=4,sticks=15)"),
        ('game = "Pig"', "pig"),
    ],
)
def test_a_path_starts_from_the_contests_folder(sh, lines, name):
    sh.write("games/nim.py", NIM)
    sh.write("arena.toml", lines)
    assert read_settings(sh.folder).game == name


@pytest.mark.parametrize("place", ["entries/1", "uploads/a", "results/x", "bots", "x/../Bots"])
def test_no_game_is_run_from_where_entrants_files_are(sh, place):
    sh.write(f"{place}/nim.py", "raise SystemExit('it was run')")
    sh.write(f"{place}/arena.toml", 'game = "nim.py"')
    sh.write("arena.toml", f'game = "{place}/nim.py"')
    for folder in (sh.folder, sh.folder / place):
        with pytest.raises(ArenaError, match="never run from"):
            read_settings(folder)


def test_init_copies_a_game_that_works_and_leaves_nothing_of_one_that_does_not(sh):
    sh.write("bad/nim.py", NIM.replace("self.left - move", "self.lefts"))
    assert "lefts" in sh.refusal("contest init cup --game bad/nim.py", status=1)
    line = sh.refusal("contest init cup --baseline greedy --game", GAMES / "kuhn.py", status=1)
    assert "greedy does not play kuhn.py" in line
    assert not (sh.folder / "cup").exists()
    sh("contest init cup --opening 1 --game", GAMES / "kuhn.py(players=3)")
    settings = read_settings(sh.folder / "cup")
    assert (settings.game, settings.baselines) == ("kuhn.py(opening=1,players=3)", ("random",))
    assert (sh.folder / "cup" / "kuhn.py").read_text() == (GAMES / "kuhn.py").read_text()


def test_the_rules_page_is_the_docstring_with_nothing_that_a_browser_would_run(sh):
    rules = "# Nim\n\n**Take** <script>x()</script> [one](javascript:x()) ![two](http://a.example)"
    sh.write("nim.py", f'"""{rules}"""\n{NIM}')
    start_contest(sh, game="nim.py", baselines=[])
    sh("contest play")
    page = (sh.folder / "site" / "rules.html").read_text()
    assert "<strong>Take</strong> &lt;script&gt;" in page
    assert [each for each in ('href="javascript', 'src="http', "Sackson") if each in page] == []
    assert 'href="game/nim.py"' in page
    assert (sh.folder / "site/game/nim.py").read_text() == (sh.folder / "nim.py").read_text()


@pytest.mark.slow
def test_an_edit_changes_the_rules_and_what_was_played_before_stays(sh):
    game = sh.write("../elsewhere/nim.py", NIM)
    start_contest(sh, game=str(game), matches=2)
    enter(sh, s901=PERFECT, s903=RANDOM)
    for command in ("play", "final --rounds 2", "publish"):
        sh(f"contest {command}")
    marks = grades(sh)
    sh("contest final --rounds 10000 --max-time 0.01")

    game.write_text(NIM.replace("sticks=21", "sticks=9"))
    assert "the file of nim.py has been edited" in sh("contest play").stderr
    assert grades(sh) == marks
    digest = as_json(sh, "finals")[0]["game_digest"]
    kept = f"game-files/{digest[:12]}/nim.py"
    for flag in ("--resume", "--reuse 1"):
        assert kept in sh.refusal(f"contest final {flag}", status=1)
    [page, *_] = (sh.folder / "site").glob("final-match-*.html")
    assert "Only the moves and the scores" in page.read_text()
    sh("contest feedback")
    assert json.loads((sh.folder / "feedback/Owls/matches.jsonl").open().readline())["hands"]

    sh("contest backup all.zip")
    with zipfile.ZipFile(sh.folder / "all.zip") as backup:
        game.write_bytes(backup.read(kept))
    assert "0 teams changed place" in sh("contest final --reuse 1").stdout


@pytest.mark.slow
def test_teams_that_hand_in_the_games_file_have_not_copied(sh):
    source = sh.write("kuhn.py", (GAMES / "kuhn.py").read_text()).read_text()
    start_contest(sh, game="kuhn.py")
    for who, bot in (("s901", FIRST), ("s903", RANDOM)):
        sh.write(f"inbox/{who}/mine.py", bot)
        sh.write(f"inbox/{who}/kuhn.py", source)
    assert "Plays mine.py" in sh("submit inbox/s901 inbox/s903").stdout
    assert as_json(sh, "similar") == []


@pytest.mark.slow
def test_on_one_start_the_same_win_again_shows_nothing_more(sh):
    sh.write("nim.py", NIM)
    sh.write("first.py", FIRST)
    start_contest(sh, game="nim.py", opening=0, baselines=["first.py"])
    enter(sh, s901=PERFECT)
    assert "has one start" in sh("contest final --rounds 2").stderr
    row = grades(sh)["s901"]
    assert (row["share_vs_first"], row["beats_first"]) == ("1.0", "unclear")


def test_a_game_whose_board_gives_away_a_secret_is_not_served(sh):
    board = "\n    def board(self, player):\n        return str(self.words)\n"
    sh.write("leak.py", ENVELOPES.replace("BOARD", board))
    assert "gives away a secret" in sh("contest init --game leak.py", status=1).stderr
    start_contest(sh, game="leak.py", baselines=[])
    pytest.importorskip("fastapi")
    flags = "--port 0 --allow-partial-sandbox"
    assert "gives away a secret" in sh(f"serve {flags}", status=1).stderr


def test_each_edit_is_announced_anew(sh):
    sh("new nim --new-game")
    start_contest(sh, game="nim.py")
    times = []
    for number in range(3):
        sh.write("nim.py", f"{(sh.folder / 'nim.py').read_text()}# {number}\n")
        with open_contest(sh.folder, print) as contest:
            times.append([when for when, _ in contest.announcements()])
    assert times[0] == [] and times[1][0] < times[2][0]
