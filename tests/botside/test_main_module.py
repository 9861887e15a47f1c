"""A main file loads as in plain Python, wherever it lies in its entry."""

import pytest
from checking import check_all
from support import FIRST

pytestmark = pytest.mark.xdist_group("layouts")


def main(source):
    """A main file that fails if it is run twice."""
    once = "import sys\nassert not hasattr(sys, 'ran')\nsys.ran = True\nDEPTH = 2\n"
    return f"{once}{source}\n{FIRST}"


N = "N = 1\n"
LAYOUTS = {
    "any name": {"agent.py": main("import search"), "search.py": "from agent import DEPTH"},
    "capitals": {"Agent.PY": main("import search"), "search.py": "from Agent import DEPTH"},
    "known as bot": {
        "agent.py": main("import search, pickle\nclass A: pass\nassert b'bot' in pickle.dumps(A)"),
        "search.py": "from bot import DEPTH\nimport bot.other",
        "other.py": "from .agent import DEPTH",
    },
    "pickled as a script": {
        "agent.py": main(
            "import pickle\nclass Table: pass\n"
            "assert type(pickle.load(open('table.pickle', 'rb'))) is Table"
        ),
        "table.pickle": b"c__main__\nTable\n)R.",
    },
    "standard name": {"queue.py": main("import queue\nqueue.Queue()"), "data": ""},
    "named arena": {"arena.py": main("import arena\narena.time_left()"), "data": ""},
    "relative": {
        "club/agent.py": main("from .util import N\nfrom club import util\nassert util.N"),
        "club/__init__.py": "from .agent import play",
        "club/util.py": "from club.agent import DEPTH\nfrom bot import DEPTH\nimport queue\n"
        "N = queue.Queue",
        "club/queue.py": "",
    },
    "absolute": {
        "src/club/agent.py": main("import os, club.util as util"),
        "src/club/__init__.py": "from club.agent import play",
        "src/club/util.py": N,
    },
    "from the root": {
        "src/club/agent.py": main("from src.club.util import N\nfrom . import util"),
        "src/club/__init__.py": "from .agent import play",
        "src/club/util.py": "from .agent import DEPTH\n" + N,
    },
    "two dots": {"a/b/bot.py": main("from ..common import N"), "a/common.py": N},
    "initialiser": {
        "club/__init__.py": main("from . import x"),
        "club/x.py": "from . import DEPTH",
    },
    "root initialiser": {"__init__.py": main("from . import x"), "x.py": "from . import DEPTH"},
    "runnable": {
        "club/__main__.py": main("from . import N\nassert __name__ != '__main__'"),
        "club/__init__.py": N,
    },
    "itself": {
        "bot.py": main("from itself.x import N\nfrom itself import M"),
        "__init__.py": "M = 1",
        "x.py": "from itself.bot import DEPTH\n" + N,
    },
    "by_a_helper": {"bot.py": main("import x"), "x.py": "from by_a_helper.bot import DEPTH"},
    "twin": {"twin.py": main("from twin import M, x"), "__init__.py": "M = 1", "x.py": ""},
    "mcts": {"bot.py": main("from mcts import N"), "mcts.py": N, "__init__.py": ""},
    "numpy": {"bot.py": main("from numpy import eye"), "__init__.py": ""},
    "unused initialiser": {"bot.py": main("assert __name__ == 'bot'"), "__init__.py": "1 / 0"},
    "own bot": {"main.py": main("from bot.x import N"), "bot/__init__.py": "", "bot/x.py": N},
    "own bare bot": {"main.py": main("from bot.x import N"), "bot/x.py": N},
    "own bot.py": {"main.py": main("from bot import N"), "bot.py": N},
    "inside bot": {
        "bot/main.py": main("from bot import N, x"),
        "bot/__init__.py": N,
        "bot/x.py": "from bot.main import DEPTH",
    },
    "bot": {"main.py": main("from bot.x import N"), "x.py": "from bot.main import DEPTH\n" + N},
    "src": {
        "src/bot.py": main(
            "import os, pathlib, near, far\n"
            "assert pathlib.Path(__file__).resolve().parent.parent == pathlib.Path.cwd()\n"
            "assert [open(n).read() for n in ('data/a', 'data/b', 'c', 'src/c')] == [*'abcc']\n"
            "open('c', 'a').write('+')\nassert open('src/c').read() == 'c+'"
        ),
        "data/a": "a",
        "src/data/b": "b",
        "src/c": "c",
        "src/near.py": "from src.bot import DEPTH\nimport statistics\nstatistics.mean",
        "far.py": "",
        "statistics.py": "",
    },
}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    broken = {"src/bot.py": "import lib.x", "lib/x.py": "\nopen(__file__ + '.txt')"}
    return check_all(tmp_path_factory.mktemp("layouts"), LAYOUTS | {"broken": broken})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_loads_once(verdicts, layout):
    assert verdicts[layout].faults == []


def test_a_fault_outside_the_main_files_folder_is_placed(verdicts):
    [fault] = verdicts["broken"].faults
    assert fault.detail.endswith("directory: 'lib/x.py.txt' (x.py, line 2)")
    assert "importing.py" not in fault.traceback
