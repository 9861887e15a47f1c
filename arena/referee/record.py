"""A match before it is played, and after."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from arena.sandbox.limits import Fault

# A record's outcome is the winner's seat, 0 or 1, or one of these.
DRAW = 2
VOID = 3  # both bots were at fault


class Fixture(NamedTuple):
    """Games and bots are known by their places in the run's lists."""

    match: int
    game: int
    round: int
    deal: str
    players: tuple[int, int]
    seeds: tuple[int, int]


class Record(NamedTuple):
    """Flat, since it is also a row of the database. A hand that never began is all None."""

    match: int
    game: int
    round: int
    deal: str
    player0: int
    player1: int
    outcome: int
    faults: str | None
    moves1: str | None = None  # separated by tabs
    points1_0: int | None = None
    points1_1: int | None = None
    moves2: str | None = None
    points2_0: int | None = None
    points2_1: int | None = None
    mean_time0: int | None = None  # CPU microseconds a move
    worst_time0: int | None = None
    mean_time1: int | None = None
    worst_time1: int | None = None

    @property
    def players(self) -> tuple[int, int]:
        return self.player0, self.player1

    def hands(self) -> list[tuple[list[str], list[int]]]:
        """The moves and scores of each hand that began."""
        return [
            (moves.split("\t") if moves else [], [first or 0, second or 0])
            for moves, first, second in (
                (self.moves1, self.points1_0, self.points1_1),
                (self.moves2, self.points2_0, self.points2_1),
            )
            if moves is not None
        ]

    def totals(self) -> tuple[int, int]:
        """Each player's points over both hands."""
        return (
            (self.points1_0 or 0) + (self.points2_0 or 0),
            (self.points1_1 or 0) + (self.points2_1 or 0),
        )

    def all_moves(self) -> list[str]:
        return [move for moves, _ in self.hands() for move in moves]

    def faults_by_seat(self) -> dict[int, Fault]:
        listed = json.loads(self.faults) if self.faults else []
        return {seat: Fault(reason, detail) for seat, reason, detail in listed}


def forfeited(fixture: Fixture, faults: Mapping[int, Fault], *played: object) -> Record:
    """The record of a match lost by fault. `played` are the fields from `moves1` on."""
    outcome = VOID if len(faults) == 2 else 1 - next(iter(faults))
    listed = json.dumps([[seat, fault.reason, fault.detail] for seat, fault in faults.items()])
    return Record(*fixture[:4], *fixture.players, outcome, listed, *played)  # type: ignore[arg-type]
