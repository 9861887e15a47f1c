from datetime import UTC, datetime

import pytest
from support import FIRST

from arena.contest.settings import parse_settings, read_settings
from arena.errors import ArenaError

CLEAN = """\
name = "Coupe d'été"
game = "combination"
move_time = 0.2
baselines = ["random", "greedy"]
deadline = 2027-03-01T23:59:00+01:00
"""
DEADLINE = datetime(2027, 3, 1, 22, 59, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("move_time", "Move-Time").replace("combination", "COMBINATION").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, saved):
    (tmp_path / "arena.toml").write_bytes(saved)
    settings = read_settings(tmp_path)
    assert settings == parse_settings(CLEAN)
    assert (settings.name, settings.limits.move_time, settings.deadline) == (
        "Coupe d'été",
        0.2,
        DEADLINE,
    )


@pytest.mark.parametrize(
    ("spelling", "seconds_later"),
    [("2027-03-01T23:59:00", 0), ('"1 March 2027 23:59"', 0), ("2027-03-01", 59)],
)
def test_a_deadline_with_no_offset_is_in_the_named_zone(spelling, seconds_later):
    settings = parse_settings(f'deadline = {spelling}\ntimezone = "europe/berlin"')
    assert settings.deadline == DEADLINE + seconds_later


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("move_tiem = 1", "'move_tiem'. Did you mean 'move_time'?"),
        ('game = "combinaton"', "Did you mean 'combination'?"),
        ('game = "all"', "one rule set"),
        ('move_time = "0.2"', "move_time is wrong. It must be a number of seconds"),
        ("move_time = 0,2", "with a point"),
        ("move_time = nan", "move_time must be from 0.001"),
        ("memory = true", "memory is wrong"),
        ("name = “Cup”", "straight quotes"),
        ("private = True", "in small letters"),
        ("deadline = 20990301", "a date and a time"),
        ('roster = "C:\\Users\\class.csv"', "backslash"),
        ('[contest]\nname = "Cup"', "Remove the line [contest]"),
        ('deadline = "01/02/2027 12:00"', "deadline is wrong"),
        ("deadline = 1 March", 'deadline = "2027-03-01 23:59"'),
        ('timezone = "Europe/Berln"', "Did you mean 'Europe/Berlin'?"),
        ('url = "example.org"', "a whole address"),
        ("baselines = [1]", "baselines is wrong"),
        ("Name = 'a'\nname = 'b'", "sets name twice"),
        ("name = " + "[" * 5000, "nests lists"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_way_out(text, words):
    with pytest.raises(ArenaError) as error:
        parse_settings(text)
    assert words in str(error.value) and "arena.toml" in str(error.value)


def test_an_authors_file_gives_the_rules_unless_a_flag_does(sh):
    sh.write("arena.toml", 'game = "playoff-match"\nmove_time = 0.5\nmemory = 300\n')
    sh.write("mine.py", FIRST)
    done = sh("run mine.py random --rounds 1 --move-time 1")
    report = sh.report()
    assert done.stderr.splitlines()[0] == (
        "From arena.toml, but for --move-time: playoff-match, 1 s a move, 10 s to load, 300 MB."
    )
    assert (report["games"][0]["game"], report["limits"]["memory"]) == ("playoff-match", 300)
    assert sh("check mine.py").stdout.startswith("pass  playoff-match ")
    for command in ("duel mine.py random --max-matches 2", "play random"):
        assert "From arena.toml: playoff-match, 0.5 s a move" in sh(command).stderr
    assert not (sh.folder / "contest.sqlite").exists()


def test_init_writes_what_it_is_given_and_never_overwrites(sh):
    name = 'The "best" \\ cup'
    sh("contest init cup --move-time 0.3 --deadline 2027-03-01T23:59+01:00 --name", name)
    settings = read_settings(sh.folder / "cup")
    assert (settings.name, settings.limits.move_time, settings.deadline) == (name, 0.3, DEADLINE)
    assert settings.baselines == ("random", "greedy", "minimax")
    assert "already exists" in sh.refusal("contest init cup", status=1)
    assert "To start one, type: arena contest init" in sh.refusal("contest play", status=1)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--baseline gredy", "Did you mean 'greedy'?"),
        ("--baseline perfect --game combination", "perfect does not play combination"),
        ("--baseline broken.py", "The baseline broken fails its check"),
    ],
)
def test_a_baseline_that_cannot_play_is_refused_and_leaves_nothing(sh, flags, words):
    sh.write("broken.py", "def play(state):\n    return None\n")
    assert words in sh.refusal(f"contest init cup {flags}", status=1)
    assert not (sh.folder / "cup").exists()
