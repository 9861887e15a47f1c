"""What a bot plays after its files have changed is not its own, and is never stored."""

import pytest
from support import SLOW, stored, wait_for

FIELD = "run reader greedy --rounds 400 --seed 1 --workers 1"


@pytest.fixture(autouse=True)
def reader(sh):
    sh.write(
        "reader/bot.py",
        SLOW.replace(
            "random.choice(state.legal_moves)", "state.legal_moves[int(open('n').read())]"
        ),
    )
    sh.write("reader/n", "0")


def test_data_that_is_edited_under_a_live_process(sh):
    run = sh.start(f"{FIELD} --out run")
    wait_for(lambda: stored(sh.folder / "run"))
    if sh.report("run")["sandbox"] != "full":
        pytest.skip("without the sandbox, a bot may change its own files")
    with (sh.folder / "run/entries/reader/n").open("r+") as data:
        data.write("-1")
    assert "The code of reader changed" in run.communicate()[1]
    kept = sh.matches("run")
    sh(f"run reader greedy --rounds {len(kept)} --seed 1 --out clean")
    assert kept == sh.matches("clean")


def test_an_unconfined_bots_file_that_goes_missing(sh):
    run = sh.start(f"{FIELD} --sandbox off --fresh --out run")
    wait_for(lambda: stored(sh.folder / "run"))
    (sh.folder / "run/entries/reader/bot.py").unlink()
    assert "went missing" in run.communicate()[1]
    assert not any(match["faults"] for match in sh.matches("run"))
