"""A probe's matches, what they come to, and `search.jsonl`, from which a search is rebuilt."""

import json
import zlib
from math import sqrt
from pathlib import Path
from random import Random
from typing import NamedTuple

from arena.botside.params import Value
from arena.games.registry import load_game
from arena.pairing.seeds import derive
from arena.ratings.sequential import Margins
from arena.referee.players import Bot
from arena.referee.record import Fixture, Record
from arena.runs.tuning.plan import TunePlan
from arena.runs.tuning.spsa import PROBE_MATCHES

PLUS, MINUS = 0, 1  # the numbers of a probe's two bots; any opponents follow
FILE = "search.jsonl"


class Score(NamedTuple):
    lead: float  # how much better `plus` did than `minus`
    forfeits: tuple[int, int]  # by `plus`, and by `minus`
    faults: tuple[str, str]  # the first of each


def probe_matches(
    game: str, seed: int, number: int, sides: tuple[Bot, Bot], opponent: Bot | None
) -> list[list[Fixture]]:
    """By pair. Both sides have the same deals, seats and dice, so that most of the luck cancels."""
    pairs = [(side, opponent) for side in sides] if opponent else [sides]
    fixtures: list[list[Fixture]] = [[] for _ in pairs]
    match = (number - 1) * PROBE_MATCHES
    for round_ in range(PROBE_MATCHES // len(pairs) // 2):
        place = seed, game, number, round_
        deal = load_game(game).random_deal(Random(derive("probe's deal", *place)))
        seeds = divmod(derive("probe's dice", *place), 2**64)
        for own, (one, other) in zip(fixtures, pairs, strict=True):
            for bots in ((one, other), (other, one)):
                match += 1
                own.append(Fixture(match, 0, number, deal, bots, seeds))
    return fixtures


def score_of(records: list[Record], *, by_score: bool, has_opponent: bool) -> Score:
    """The lead is the sum of the margins, over their root mean square, so any scale will do."""
    records, margins = sorted(records), Margins()
    wins = 0
    for record in records:
        # Against an opponent, whatever `minus` gains counts against `plus`.
        bot = PLUS if PLUS in record.players else MINUS
        if (points := record.half_points(bot)) is not None:
            margin = record.margin(bot)
            if bot == MINUS:
                points, margin = 2 - points, margin and -margin
            margins.add(points, margin)
            wins += points - 1
    mean, square = margins.moments()
    lead = round(margins.matches * mean / sqrt(square or 1), 3) if by_score else wins
    plus, minus = _faults(records, PLUS), _faults(records, MINUS)
    return Score(
        2 * lead if has_opponent else lead,  # each side has played only half of the matches
        (len(plus), len(minus)),
        (next(iter(plus), ""), next(iter(minus), "")),
    )


def _faults(records: list[Record], bot: int) -> list[str]:
    return [
        f"{fault.reason}: {fault.detail}"
        for record in records
        for seat, fault in record.faults.items()
        if record.players[seat] == bot
    ]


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
