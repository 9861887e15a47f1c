"""Checks many small entries in one go."""

from support import Shell

from arena.authoring.check import check_bots
from arena.entries.candidate import Candidate
from arena.sandbox.limits import Limits
from arena.workspace import WORKING_FOLDER


def check_all(folder, entries, lone=(), limits=None, **options):
    """Each entry is its files by name, the main one first. Gives the verdicts, by name."""
    sh, bots = Shell(folder), []
    for name, files in entries.items():
        main, *_ = [sh.write(f"{name}/{file}", text) for file, text in files.items()]
        home = None if name in lone else folder / name
        bots.append(Candidate(name, name, main, home, package=name if home else ""))
    verdicts = check_bots(
        bots, ["playoff"], limits or Limits(), WORKING_FOLDER, print, thorough=False, **options
    )
    return {verdict.bot.name: verdict for verdict in verdicts}
