"""The closing duel of the values found against the defaults. It is an ordinary run."""

from dataclasses import replace
from pathlib import Path

from arena.botside.params import Value
from arena.entries.snapshot import candidate_of
from arena.errors import ArenaError
from arena.pairing.seeds import derive
from arena.play.execution import ExecutionOptions, ProgressListener
from arena.runs import session
from arena.runs.request import Request
from arena.runs.tuning.plan import TunePlan
from arena.store.connection import FILE
from arena.store.database import open_checked
from arena.store.settings import SEEDS
from arena.workspace import Workspace

FOLDER = "duel"
TUNED, DEFAULTS = "tuned", "defaults"


def duel_seed(plan: TunePlan) -> int:
    """So that its deals and dice owe nothing to those that chose the values."""
    return derive(plan.settings.seed, "closing duel") % SEEDS


def has_begun(folder: Path, plan: TunePlan, values: dict[str, Value]) -> bool:
    """Whether there is a duel of just these values. One of any others says nothing of them."""
    if not (folder / FOLDER / FILE).exists():
        return False
    with open_checked(folder / FOLDER) as run:
        return run.entries[run.names.index(TUNED)].params == plan.bot_with(values).params


def play(
    folder: Path,
    plan: TunePlan,
    values: dict[str, Value],
    execution: ExecutionOptions,
    listener: ProgressListener,
    workspace: Workspace,
) -> None:
    out = folder / FOLDER
    if has_begun(folder, plan, values):
        session.resume(out, execution, listener, workspace)
    elif (out / FILE).exists():
        raise ArenaError(f"{out} is a duel of other values than the search's. Delete it.")
    else:
        listener.tell("The search is over. Now its values meet the defaults, on fresh deals.")
        session.start(_request(folder, plan, values), execution, listener, workspace)


def _request(folder: Path, plan: TunePlan, values: dict[str, Value]) -> Request:
    sides = {TUNED: plan.bot_with(values), DEFAULTS: plan.bot}
    return Request(
        bots=[],
        found=[replace(candidate_of(bot, folder), name=name) for name, bot in sides.items()],
        games=plan.settings.games,
        rounds=plan.settings.rounds,
        seed=duel_seed(plan),
        limits=plan.settings.limits,
        duel=plan.settings.duel,
        out=folder / FOLDER,
    )
