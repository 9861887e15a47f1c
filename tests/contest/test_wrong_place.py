"""A command that would quietly do something other than what was meant says so."""

from contests import start_contest
from support import FIRST, Shell


def test_submit_beside_or_within_a_contest_says_that_it_missed_it(sh):
    start_contest(Shell(sh.folder / "spring"))
    for folder in (sh.folder, sh.folder / "spring/inbox"):
        here = Shell(folder)
        told = here("submit --game playoff", here.write("mine.py", FIRST)).stderr
        assert "spring, go to that folder first" in told


def test_an_authors_settings_choose_the_starter_and_hand_nothing_in(sh):
    sh.write("arena.toml", 'game = "combination"\n')
    sh("new mine")
    assert "CombinationState" in (sh.folder / "mine.py").read_text()
    assert "To hand in to a server, add --to" in sh("submit mine.py").stderr


def test_links_to_this_machine_come_with_a_warning(sh):
    start_contest(sh)
    assert "this machine alone" in sh("contest links").stderr
    assert "this machine alone" not in sh("contest links --url https://arena.example").stderr
    assert "no folder missing" in sh.refusal("contest backup missing/all.zip", status=1)
