"""Gives bots the values that a user has set, once they are known to be what the bots declare."""

import contextlib
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from arena.botside.params import Param, read_values, stored_values
from arena.entries import snapshot
from arena.entries.candidate import Candidate
from arena.entries.discovery import Warn
from arena.errors import ArenaError, UsageError, suggest
from arena.play.local_pool import LocalPool
from arena.play.pool import Reply, drain
from arena.play.tasks import ListParams
from arena.referee.config import referee_config
from arena.referee.players import Bot
from arena.sandbox.limits import Fault, Limits
from arena.workspace import Workspace

Wanted = Mapping[str, Mapping[str, object]]  # by bot and by parameter; "" is the only bot
_HOW_TO_DECLARE = "Declare one with arena.param, or under [params] in bot.toml."


def read_sets(options: Iterable[str]) -> Wanted:
    """From each `--set BOT.NAME=VALUE`."""
    wanted: dict[str, dict[str, object]] = {}
    for option in options:
        whose, equals, value = option.partition("=")
        bot, _, name = whose.rpartition(".")
        if not (equals and name.strip()):
            raise UsageError(
                f"--set takes BOT.NAME=VALUE, as in --set new.depth=4, not '{option}'."
            )
        wanted.setdefault(bot.strip(), {})[name.strip()] = value
    return wanted


def declared_params(
    bot: Candidate, limits: Limits, workspace: Workspace, warn: Warn
) -> list[Param]:
    """It is loaded for this, confined, with its defaults."""
    replies: list[Reply[list[Param] | Fault]] = []
    with tempfile.TemporaryDirectory(prefix="arena-params-") as root:
        [entry] = snapshot.enter([replace(bot, params="")], Path(root))
        config = referee_config([], Path(root), limits, workspace)
        with contextlib.closing(LocalPool(config, lambda *line: None, warn)) as pool:
            pool.submit(ListParams(Bot(0, entry, 0)), replies.append)
            drain(pool)
    if isinstance(found := replies[0].result, Fault):
        raise ArenaError(
            f"The parameters of {bot.name} are not known, since it does not load: "
            f"{found.detail.rstrip('.')}. 'arena check' on it shows the fix."
        )
    return found


def with_params(
    bots: Sequence[Candidate], wanted: Wanted, limits: Limits, workspace: Workspace, warn: Warn
) -> list[Candidate]:
    """Raises UsageError for a bot, a name or a value that will not do."""
    by_name = {bot.name: bot for bot in bots}
    for whose, values in wanted.items():
        if (name := whose or (bots[0].name if len(bots) == 1 else "")) not in by_name:
            hint = suggest(whose, by_name) or f" Write it as in --set {bots[0].name}.NAME=VALUE."
            problem = f"No bot here is called '{whose}'." if whose else "Say whose parameter it is."
            raise UsageError(problem + hint)
        bot = by_name[name]
        declared = {each.name: each for each in declared_params(bot, limits, workspace, warn)}
        chosen = read_values(bot.params)
        for key, value in values.items():
            if key not in declared:
                others = f"It has {', '.join(declared)}." if declared else _HOW_TO_DECLARE
                raise UsageError(f"{name} has no parameter called '{key}'. {others}")
            try:
                chosen[key] = declared[key].read(value)
            except UsageError as error:
                raise UsageError(f"For {name}, {error}.") from None
        by_name[name] = replace(bot, params=stored_values(chosen))
    return list(by_name.values())
