"""A notebook and its export play, with their magics passed over."""

import json

import pytest
from checking import check_all
from support import FIRST

pytestmark = pytest.mark.xdist_group("notebooks")


def notebook(*sources):
    """Its first cell is text, which counts as a cell too."""
    cells = [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Mine"}, *cells]})


MAGICS = '''!echo it's (unbalanced \\
   and goes on
%matplotlib inline
pip install numpy
len?
for n in range(2):
    %timeit 1 / 0
files = !ls
%time timed = 7
text = """
%kept
!kept
"""
rest = (9
%timed)
other = 9 \\
%timed
same = (1  # it's )
!= 2)
assert (text, rest, other, same, files) == ("\\n%kept\\n!kept\\n", 2, 2, True, [])
'''
CALLS = f"""
get_ipython().system("echo hi")
if True:
    get_ipython().run_line_magic(
        "matplotlib", "inline")
files = get_ipython().getoutput("ls")
get_ipython().run_line_magic("time", "timed = 7")
get_ipython().run_cell_magic("bash", "", "exit 1")
get_ipython().run_cell_magic("writefile", "bot.py", {FIRST!r})
try:
    get_ipython().run_line_magic("matplotlib", "inline")
    in_notebook = True
except NameError:
    in_notebook = False
assert timed == 7 and not in_notebook
"""
COLAB = (
    "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
    "# def play(state):\n#\n#     return state.legal_moves[0]\n"
)
SOUND = {
    "magics": {"mine.ipynb": notebook(MAGICS, " !ls", " !ls\ndisplay(1)", FIRST)},
    "cells": {
        "mine.ipynb": notebook(
            "%%bash\nexit 1",
            "%%time\nN = 1",
            "%%writefile tools.py\nfrom __future__ import annotations\nM = 2",
            "%%writefile weights.txt\n1 2 3\n",
            "from tools import M\nassert (N, M, open('weights.txt').read()) == (1, 2, '1 2 3\\n')",
            FIRST,
        )
    },
    "helped": {"mine.ipynb": notebook("N = 1", "import x", FIRST), "x.py": "from mine import N"},
    "pasted": {"mine.py": "%%writefile mine.py\n" + MAGICS + FIRST},
    "marked": {"mine.py": "# In[1]:\n%%html\n<p>it's</p>\n# In[2]:\n" + FIRST},
    "calls": {"mine.py": CALLS},
    "colab": {"mine.py": COLAB},
    "colab, unused": {"mine.py": FIRST + COLAB + "# 1 / 0"},
}
BROKEN = {
    "loading": (notebook("", "%%time\n!a \\\n b\n1 / 0"), "(mine.ipynb, cell 3, line 4)"),
    "playing": (notebook("def play(s):\n    %a\n    1 / 0", ""), "(mine.ipynb, cell 2, line 3)"),
    "syntax": (notebook(FIRST, "!ls\ndef f(:"), "(mine.ipynb, cell 3, line 2)"),
    "garbled": ("{", "save it again from Jupyter or Colab"),
}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    entries = SOUND | {name: {"mine.ipynb": text} for name, (text, _) in BROKEN.items()}
    return check_all(
        tmp_path_factory.mktemp("notebooks"), entries, lone=entries.keys() - {"helped"}
    )


@pytest.mark.parametrize("name", SOUND)
def test_it_plays(verdicts, name):
    assert verdicts[name].faults == []


@pytest.mark.parametrize("name", BROKEN)
def test_an_error_is_given_by_cell_and_line(verdicts, name):
    [fault] = verdicts[name].faults
    assert fault.detail.endswith(BROKEN[name][1])


def test_a_traceback_shows_the_cells_own_line(verdicts):
    traceback = verdicts["playing"].faults[0].traceback
    assert '"mine.ipynb, cell 2", line 3, in play\n    1 / 0' in traceback
