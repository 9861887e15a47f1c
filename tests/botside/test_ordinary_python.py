"""What works on an author's laptop works in a bot's process."""

from support import FIRST


def test_what_c_prints_reaches_the_log(sh):
    sh.write("native.py", "import ctypes\nctypes.CDLL(None).printf(b'no newline')\n" + FIRST)
    sh("run native.py random --rounds 1 --out run")
    assert "no newline" in (sh.folder / "run/logs/native.log").read_text()
