"""Runs, duels and tunes of a game in one file."""

import contextlib
import json
import shutil
from collections import Counter

import pytest
from support import DATA, FIRST, LAST, RANDOM, unnumbered

import arena
from arena.report.export_file import find_in_export
from arena.report.tables import exported

NIM = (DATA / "games/nim.py").read_text()
THREE = "rules/kuhn.py(players=3)"
# For three, with moves that have spaces in them.
WORDY = """
    from dataclasses import dataclass
    import arena

    OPENING = 1

    @dataclass(frozen=True)
    class Words(arena.Position):
        said: tuple = ()
        player = property(lambda self: len(self.said) % 3)
        legal_moves = property(lambda self: ("go on", "no #1")[: 2 * (len(self.said) < 3)])
        scores = property(lambda self: (0.5, 0, len(self.said)))

        def apply(self, move):
            return Words((*self.said, move))

    def start():
        return Words()
"""


@pytest.fixture(autouse=True)
def files(sh):
    shutil.copytree(DATA / "games", sh.folder / "rules")
    for name, source in {"first": FIRST, "last": LAST, "dice": RANDOM}.items():
        sh.write(f"{name}.py", source)


@pytest.mark.slow
def test_a_run_of_three_seats_is_resumed_and_reused_match_for_match(sh):
    field = f"first.py last.py dice.py random --game {THREE} --rounds 3"
    sh(f"run {field} --seed 4 --out whole")
    whole = sh.matches("whole")
    assert sh.report("whole")["by"] == "score"
    assert set(Counter(bot for match in whole for bot in match.players).values()) == {9}
    for match in whole:
        totals = list(map(sum, zip(*(hand.scores for hand in match.hands), strict=True)))
        best = [bot for bot, own in zip(match.players, totals, strict=True) if own == max(totals)]
        assert len(match.hands) == 3 and match.winner == (best[0] if len(best) == 1 else None)
    sh(f"run first.py last.py dice.py --game {THREE} --rounds 3 --seed 4 --max-time 0.01 --out cut")
    assert len(sh.matches("cut")) == 1
    sh("resume cut --game rules/kuhn.py")
    assert unnumbered(sh.matches("cut")) == unnumbered(
        m for m in whole if "random" not in m.players
    )
    assert "Reused 3 of 12" in sh(f"run {field} --reuse cut --out again").stderr
    assert sh.matches("again") == whole


@pytest.mark.slow
def test_a_run_has_nothing_to_do_with_another_file_of_the_same_name(sh):
    field = "first.py last.py --game rules/nim.py --opening 3 --rounds 4"
    sh(f"run {field} --max-time 0.01 --out cut")
    assert sh.matches("cut")[0].game == "nim.py(opening=3)"
    assert len(sh.matches("cut")[0].deal.split()) == 3
    sh.write("rules/nim.py", NIM.replace("21", "22"))
    assert "edited since" in sh.refusal("resume cut --game rules/nim.py", status=1)
    told = sh(f"run {field} --reuse cut").stderr
    assert "has changed" in told and "Reused 0 of 4" in told


@pytest.mark.parametrize("form", [pytest.param("jsonl", marks=pytest.mark.slow), "csv"])
def test_an_export_is_read_back_with_a_bot_in_two_seats_and_a_fault(sh, form):
    sh.write("words.py", WORDY)
    sh.write("moody.py", "def play(state):\n    return {'go on': 'go on'}[state.said[0]]")
    sh.write("deals.txt", "# openings\ngo on\n\n no #1 \n")
    sh("run first.py moody.py --game words.py --deals deals.txt --out run")
    matches = sh.matches("run")
    assert [match.deal for match in matches] == ["go on"] * 4 + ["no #1"] * 4
    assert {len(set(match.players)) for match in matches} == {2}
    for match in matches[4:]:
        [fault] = match.faults
        assert match.players[fault.player] == fault.bot == "moody" and match.winner is None
    path = sh.write(f"export.{form}", sh(f"export run --format {form}").stdout)
    assert [exported(find_in_export(path, match.match)[0]) for match in matches] == matches


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"duel first.py last.py --game {THREE}", "A duel sets one bot against another"),
        (f"tune first.py --game {THREE}", "has 3 seats"),
        (f"run first.py last.py --game {THREE} --pairing knockout", "has 3 seats"),
        (f"run first.py last.py --game {THREE} --game rules/kuhn.py", "separate runs"),
        ("run first.py last.py --game all --game rules/kuhn.py", "ranked by score"),
        ("run first.py last.py --opening 2", "has no opening"),
        ("run first.py last.py --game rules/nim.py --deals first.py", "line 1"),
        ("study --game pig", "no chance and no secrets"),
    ],
)
def test_what_cannot_be_played_is_refused_with_the_reason(sh, command, cause):
    assert cause in sh.refusal(command)
    assert not (sh.folder / "results").exists()


def test_a_game_that_draws_its_own_luck_is_refused_before_any_bot_can_lose_by_it(sh):
    lucky = NIM.replace("self.left - move", "max(self.left - random.randint(1, 3), 0)")
    sh.write("lucky.py", f"import random\n{lucky}")
    assert "no luck of its own" in sh.refusal("run first.py last.py --game lucky.py", status=1)
    assert not (sh.folder / "results").exists()


@pytest.mark.slow
def test_a_house_bot_that_cannot_play_sits_out_and_forfeits_nothing(sh):
    told = sh("run first.py greedy random --game rules/kuhn.py --rounds 1").stderr
    assert "greedy sits out: it looks ahead" in told
    assert [(match.players, match.faults) for match in sh.matches()] == [(["first", "random"], [])]


@pytest.mark.slow
def test_every_game_leaves_out_an_installed_one_of_another_kind(sh, plugin):
    shutil.copy(DATA / "games/kuhn.py", plugin / "poker.py")
    [points] = plugin.glob("*.dist-info/entry_points.txt")
    points.write_text(points.read_text().replace("[arena.games]", "[arena.games]\npoker = poker"))
    assert "poker is left out" in sh("run first.py last.py --game all --rounds 1").stderr
    assert {"playoff", "pebbles"} <= set(sh.opened().games) - {"poker"} == set(sh.opened().games)


@pytest.mark.slow
def test_a_game_that_fails_in_play_stops_the_run_and_is_no_forfeit(sh):
    # The trials and the check all but never play 5, 6, 7 and 8.
    sh.write(
        "rare.py",
        """
        from dataclasses import dataclass
        import arena

        @dataclass(frozen=True)
        class Rare(arena.Position):
            said: tuple = ()
            player = property(lambda self: len(self.said) % 2)
            legal_moves = property(lambda self: tuple(range(50 * (len(self.said) < 6))))
            scores = property(lambda self: (0, 1 / (self.said[2:] != (5, 6, 7, 8))))

            def apply(self, move):
                return Rare((*self.said, move))

        def start():
            return Rare()
        """,
    )
    sh.write("one.py", "def play(state):\n    return len(state.said) + 3")
    process = sh.start("run a=one.py b=one.py --game rare.py --workers 1 --out run")
    told = process.communicate()[1]
    assert process.returncode == 1 and 'File "rare.py"' in told and "ZeroDivisionError" in told
    assert "No bot is at fault" in told and "resume" not in told
    assert not any(match.faults for match in sh.matches("run"))


@pytest.mark.slow
def test_the_library_plays_a_file_in_another_folder(sh):
    with contextlib.chdir(sh.folder):
        sh.write("nim.py", "raise SystemExit('this is not the file that was named')")
        run = arena.run(["first.py", "last.py"], games="rules/nim.py", opening=1, rounds=2)
        duel = arena.duel("last.py", "first.py", game="rules/kuhn.py", opening=0, workers=1)
    assert run.games == ["nim.py(opening=1)"] and len(run.matches()) == 2
    assert [duel.report()["duel"][key] for key in ("by", "verdict")] == ["score", "stronger"]


@pytest.mark.slow
def test_a_tune_finds_the_better_bet(sh):
    sh.write(
        "bold.py",
        """
        import arena, random
        BET = arena.param("bet", 0.1, low=0, high=1)
        def play(state):
            return "b" if random.random() < BET else "p"
        """,
    )
    options = "--matches 160 --duel-matches 20 --against first.py --seed 1 --format json"
    found = json.loads(sh(f"tune bold.py --game rules/kuhn.py --opening 0 {options}").stdout)
    assert (found["game"], found["duel"]["by"]) == ("kuhn.py(opening=0)", "score")
    assert found["params"]["bet"] > 0.1 and found["forfeits"] == 0
