import shutil

import pytest
from contests import FLAKY, hand_in_all, marked, start_contest
from support import RANDOM, Shell


@pytest.fixture(scope="session")
def entered_once(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("entered"))
    start_contest(sh)
    hand_in_all(
        sh, {"s901": marked("Owls", RANDOM), "s903": marked("Foxes", RANDOM), "s904": FLAKY}
    )
    return sh.folder


@pytest.fixture
def entered(entered_once, sh):
    """The shell is in a contest where each of the three teams has a version. None has played."""
    shutil.copytree(entered_once, sh.folder, dirs_exist_ok=True)
    return sh
