import argparse
import contextlib
import platform
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from arena.play.cores import usable_cores
from benchmarks import (
    contest,
    copying,
    endurance,
    entries,
    everything,
    expert,
    fast_bots,
    games,
    learning,
    margins,
    one_file,
    openspiel,
    pairings,
    ratings,
    reports,
    scale,
    searching,
    server,
    speed,
    strong_play,
    tables,
    tuning,
)
from benchmarks.bench import Figure


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Needs Linux.")
    parser.add_argument("--fastchess", type=Path, metavar="PATH", help="a fastchess program")
    parser.add_argument("--release", type=Path, metavar="PATH", help="another Arena's command")
    parser.add_argument(
        "--kaggle", type=Path, default=sys.executable, metavar="PATH", help="a Python that has it"
    )
    parser.add_argument("--ir-plag", type=Path, metavar="PATH", help="the IR-Plag set, unzipped")
    sections: dict[str, Callable[[], Iterable[Figure]]] = {
        "moves": lambda: speed.moves(arguments.fastchess, arguments.release),
        "one-file": lambda: one_file.moves(arguments.kaggle, turns=5),
        "openspiel": lambda: openspiel.speed(arguments.kaggle),
        "openspiel-all": openspiel.every_game,
        "openspiel-theory": openspiel.known_results,
        "programs": speed.programs,
        "fairness": lambda: speed.fairness(arguments.release),
        "playouts": searching.playouts,
        "alpha-beta": lambda: searching.alpha_beta(arguments.release),
        "endgames": lambda: searching.endgames(arguments.release),
        "starting": speed.starting,
        "workers": scale.workers,
        "busy": scale.busy_cores,
        "field": scale.large_field,
        "million": scale.million_matches,
        "reports": reports.reports,
        "submitting": entries.submitting,
        "go": entries.go_builds,
        "copying": copying.copying,
        "ir-plag": lambda: copying.ir_plag(arguments.ir_plag),
        "ladder": contest.ladder,
        "weeks": contest.weeks,
        "ladder-tables": contest.tables,
        "everything": everything.everything,
        "serving": server.load,
        "server-faults": server.faults,
        "writer": scale.writer,
        "solver": games.solver,
        "house": games.house_bots,
        "tutorial": games.tutorial,
        "environments": learning.environments,
        "learning": learning.training,
        "fast-bots": fast_bots.fast_bots,
        "weights": expert.weights,
        "expert": expert.strength,
        "strong-play": strong_play.strong_play,
        "intervals": ratings.intervals,
        "tables": tables.intervals,
        "luck": tables.equal_luck,
        "settling": pairings.settling,
        "coverage": pairings.coverage,
        "duels": ratings.duels,
        "margins": margins.margins,
        "tuning": tuning.tuning,
        "broken": endurance.broken_field,
        "kills": endurance.kills,
        "damage": endurance.damage,
    }
    parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(sections)}")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.sections if name not in sections]:
        parser.error(f"there is no section '{unknown[0]}'; choose from {', '.join(sections)}")
    if arguments.fastchess and not arguments.fastchess.is_file():
        parser.error(f"{arguments.fastchess} is not a file")
    if arguments.ir_plag and not copying.ir_plag_tasks(arguments.ir_plag):
        parser.error(f"{arguments.ir_plag} holds no folder such as case-01; unzip the set there")
    arguments.ir_plag = arguments.ir_plag and arguments.ir_plag.absolute()
    arguments.kaggle = arguments.kaggle.absolute()
    arguments.release = arguments.release and arguments.release.absolute()
    arguments.fastchess = arguments.fastchess and arguments.fastchess.resolve()

    print(f"Python {platform.python_version()}, {platform.machine()}, {usable_cores()} cores")
    for name in arguments.sections or sections:
        print(f"\n### {name}\n\n| Measure | Figure | Target |\n| --- | --- | --- |", flush=True)
        with tempfile.TemporaryDirectory(prefix="arena-bench-") as work, contextlib.chdir(work):
            for figure in sections[name]():
                print(figure, flush=True)


main()
