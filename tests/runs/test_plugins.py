import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow  # pip builds the plug-in, and each command needs a new Python


def test_an_installed_package_adds_a_bot_and_a_game(sh, plugin):
    assert "grabber" in sh("bots").stdout
    assert "pebbles" in sh("games").stdout
    sh("run --game pebbles --rounds 10 --seed 1 --workers 1")
    ranking = sh.ranking()
    assert set(ranking) == {"grabber", "greedy", "mcts", "minimax", "random"}
    assert [row["forfeits"] for row in ranking.values()] == [0] * 5
    assert ranking["minimax"]["rank"] < ranking["random"]["rank"]
    assert "left)" in sh("replay --match 1").stdout
    assert "pebbles" in sh("study --game pebbles --rounds 2").stdout
    program = (
        "import arena; arena.testing.check_game('pebbles');"
        "print(arena.solve(arena.load_game('pebbles').start('5')))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], env=sh.env, capture_output=True, text=True
    )
    assert done.stdout == "{1: 1, 2: -1, 3: -1}\n"

    export = sh("export").stdout
    del sh.env["PYTHONPATH"]
    assert sh("export").stdout == export
    assert "grabber" in sh("report --format html").stdout


def test_a_broken_plugin_is_named_and_stops_nothing_else(sh, plugin):
    (plugin / "pebbles/game.py").write_text("raise RuntimeError('half installed')")
    assert "half installed" in sh.refusal("run --game pebbles", status=1)
    assert "playoff" in sh("games").stdout
    sh("run random greedy --rounds 1 --workers 1")


def test_a_fault_in_the_rules_blames_no_bot(sh, plugin):
    game = plugin / "pebbles/game.py"
    game.write_text(game.read_text().replace("start = self.game.start(self.deal)", "start = 1 / 0"))
    assert "The rules failed" in sh.refusal(
        "run grabber random --game pebbles --workers 1", status=1
    )


def test_other_packages_broken_records_stop_nothing(sh, plugin):
    records = [
        ("entry_points.txt", b"[arena.bots]\nno equals sign\n"),
        ("entry_points.txt", b"[arena.games]\nodd = not a target!\n"),
        ("entry_points.txt", b"\xff\xfe"),
        ("direct_url.json", b"{"),
        ("METADATA", b"\xff\xfe"),
    ]
    for number, (file, data) in enumerate(records):
        folder = plugin / f"torn{number}-1.dist-info"
        sh.write(folder / "METADATA", f"Name: torn{number}\nVersion: 1\n")
        sh.write(folder / file, data)
    sh("run grabber random --game pebbles --rounds 1 --workers 1")
    assert sh.matches()[0]["faults"] == []
