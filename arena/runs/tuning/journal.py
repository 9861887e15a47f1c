"""`search.jsonl`, which has a line for each probe, in order. The search is rebuilt from it."""

import json
import zlib
from pathlib import Path

from arena.botside.params import Value
from arena.runs.tuning.plan import TunePlan
from arena.runs.tuning.probes import MINUS, PLUS, Score

FILE = "search.jsonl"


class SearchLog:
    """It stops at a line that is torn or damaged. What follows can simply be played again."""

    def __init__(self, folder: Path, plan: TunePlan) -> None:
        self._path = folder / FILE
        self.search = plan.new_search()
        self.forfeits = 0
        self.first_fault: tuple[dict[str, Value], str] | None = None  # with the values at fault
        self._sound_bytes = 0
        lines = self._path.read_bytes().splitlines(keepends=True) if self._path.exists() else []
        for line in lines[: plan.probes]:
            try:
                stored = json.loads(line)
                score = Score(*(stored[key] for key in Score._fields))
            except (ValueError, KeyError, TypeError):
                break
            if line != self._line(score):
                break
            self._count(score, line)
        self.unsound_lines = len(lines) - self.search.done

    def add(self, score: Score) -> None:
        """The next probe's. Only under the folder's lock."""
        line = self._line(score)
        with self._path.open("ab") as file:
            file.truncate(self._sound_bytes)
            file.write(line)
        self._count(score, line)

    def _line(self, score: Score) -> bytes:
        probe = self.search.probe(self.search.done + 1)
        row = {"probe": probe.number, "plus": probe.plus, "minus": probe.minus, **score._asdict()}
        return json.dumps(row | {"check": zlib.crc32(json.dumps(row).encode())}).encode() + b"\n"

    def _count(self, score: Score, line: bytes) -> None:
        self.forfeits += sum(score.forfeits)
        if any(score.forfeits) and not self.first_fault:
            probe = self.search.probe(self.search.done + 1)
            side = PLUS if score.forfeits[PLUS] else MINUS
            self.first_fault = (probe.plus, probe.minus)[side], score.faults[side]
        self.search.add(score.lead)
        self._sound_bytes += len(line)
