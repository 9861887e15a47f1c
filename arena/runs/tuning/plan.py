"""What a tune is: everything that decides its matches, as `tune.json` keeps it."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from arena.botside.params import Param, Value, read_values, stored_values
from arena.entries.entry import Entry
from arena.errors import ArenaError
from arena.ratings.sequential import Hypotheses
from arena.runs.tuning.spsa import Spsa, sort_out
from arena.store.database import DRAFT
from arena.store.folder import TUNE
from arena.store.settings import UNREADABLE, Settings, stored_as

FORMAT = 3  # raise it whenever a plan gains a field, or the same one would give other probes
# Far stricter than `arena duel`, since people tune many times and keep whatever passes.
HYPOTHESES = Hypotheses(alpha=0.001)


@dataclass(frozen=True)
class TunePlan:
    settings: Settings  # `by` is the search's; the rounds and the hypotheses are the duel's
    probes: int
    bot: Entry  # with the values that --set fixed
    opponents: list[Entry]
    declared: list[Param]
    provenance: dict[str, Any]

    @property
    def game(self) -> str:
        return self.settings.games[0]

    @property
    def defaults(self) -> dict[str, Value]:
        """What the search starts from, and has to beat."""
        return {each.name: each.default for each in self.declared} | read_values(self.bot.params)

    @property
    def held(self) -> dict[str, str]:
        return sort_out(self.declared, read_values(self.bot.params))[1]

    def new_search(self) -> Spsa:
        ranges, _ = sort_out(self.declared, read_values(self.bot.params))
        return Spsa(ranges, self.probes, self.settings.seed)

    def bot_with(self, values: dict[str, Value]) -> Entry:
        return self.bot._replace(params=stored_values(read_values(self.bot.params) | values))

    def write(self, folder: Path) -> None:
        """First as the draft that marks a new folder, so that a `tune.json` is always whole."""
        data = asdict(self) | {
            "format": FORMAT,
            "bot": self.bot._asdict(),
            "opponents": [each._asdict() for each in self.opponents],
            "declared": [each._asdict() for each in self.declared],
        }
        with (folder / DRAFT).open("w", encoding="utf-8") as file:
            json.dump(data, file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        (folder / DRAFT).rename(folder / TUNE)

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            data = json.loads((folder / TUNE).read_bytes())
            if data["format"] > FORMAT:
                raise ArenaError(f"A newer Arena began the tune in {folder}. Resume it with that.")
            return cls(
                stored_as(Settings, data["settings"]),  # format 1 has no `by`, and so goes by wins
                int(data["probes"]),
                stored_as(Entry, data["bot"]),
                [stored_as(Entry, each) for each in data["opponents"]],
                [Param(**each).checked() for each in data["declared"]],
                data["provenance"],
            )
        except UNREADABLE:
            raise ArenaError(
                f"{folder / TUNE} is damaged. Put back a copy, or start a new tune."
            ) from None
