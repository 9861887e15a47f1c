"""The loser of a tie goes out. A round holds one match of each tie that is still open."""

from collections.abc import Sequence

from arena.pairing.bracket import Bracket, Tie
from arena.pairing.by_results import Pair
from arena.referee.record import Record


class Knockout:
    def __init__(self, seeds: Sequence[int], most_matches: int) -> None:
        self._bracket = Bracket(seeds, most_matches)
        self.last_round = self._bracket.stage_count * most_matches
        self._most = (len(seeds) - 1) * most_matches
        self._open: list[Tie] = []

    def is_ready(self, round_: int) -> bool:
        stage, place = divmod(round_ - 1, self._bracket.most_matches)
        if not place:
            return self._bracket.advance_to(stage)
        return all(tie.goes_on_to(place) is not None for tie in self._open)

    def pair(self, round_: int) -> list[Pair]:
        stage, place = divmod(round_ - 1, self._bracket.most_matches)
        ties = self._open if place else self._bracket.stages[stage]
        self._open = [tie for tie in ties if tie.goes_on_to(place)]
        if place:
            self._most -= (len(ties) - len(self._open)) * (self._bracket.most_matches - place)
        return [(tie.bots[place % 2], tie.bots[1 - place % 2]) for tie in self._open]

    def add(self, record: Record) -> None:
        self._bracket.add(record)

    def most_matches(self) -> int:
        return self._most
