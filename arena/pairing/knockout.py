"""A knockout: its ties, worked out from its seeds and its matches, and who plays next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from arena.pairing.by_results import Pair
from arena.referee.record import Record

BYE, POINTS, FORFEITS, CARD_POINTS, SEED = "bye", "points", "forfeits", "card-points", "seed"


@dataclass
class Tie:
    """Each deal is played twice, once from each seat, until one bot cannot be caught."""

    bots: tuple[int, ...]  # the better seed first; alone, it has a bye
    most_matches: int
    records: dict[int, Record] = field(default_factory=dict)  # by their order in the tie, from 0

    def goes_on_to(self, place: int) -> bool | None:
        """Whether it needs its match of this place. None until enough earlier results are in."""
        if len(self.bots) == 1 or place >= self.most_matches:
            return False
        before = place - place % 2  # a deal that is begun is finished
        if 2 * before <= self.most_matches:
            return True  # even a clean sweep could still be caught
        known = [record for at, record in self.records.items() if at < before]
        lead, unknown = abs(self._lead(known)), before - len(known)
        to_play = self.most_matches - before
        return True if lead + unknown <= to_play else False if lead - unknown > to_play else None

    def result(self) -> tuple[int, str] | None:
        """The winner, and what decided it; None while the tie is open."""
        if len(self.bots) == 1:
            return self.bots[0], BYE
        played = len(self.records)
        has_gaps = max(self.records, default=-1) >= played
        if played % 2 or has_gaps or self.goes_on_to(played) is not False:
            return None
        (forfeits, other_forfeits), (points, other_points) = self.forfeits(), self.card_points()
        for lead, ground in (
            (self._lead(self.records.values()), POINTS),
            (other_forfeits - forfeits, FORFEITS),
            (points - other_points, CARD_POINTS),
        ):
            if lead:
                return self.bots[lead < 0], ground
        return self.bots[0], SEED

    def points(self) -> list[float]:
        records = self.records.values()
        return [sum(record.half_points(bot) or 0 for record in records) / 2 for bot in self.bots]

    def forfeits(self) -> list[int]:
        records = self.records.values()
        return [
            sum(each.players.index(bot) in each.faults for each in records) for bot in self.bots
        ]

    def card_points(self) -> list[int]:
        records = [self.records[place] for place in sorted(self.records)]
        return [
            sum(each.totals()[each.players.index(bot)] for each in records) for bot in self.bots
        ]

    def _lead(self, records: Iterable[Record]) -> int:
        """The first bot's wins less its losses."""
        taken = [record.half_points(self.bots[0]) for record in records]
        return taken.count(2) - taken.count(0)


class Bracket:
    """Stage 1 takes the rounds from 1 to `most_matches`, stage 2 the next as many, and so on."""

    def __init__(self, seeds: Sequence[int], most_matches: int) -> None:
        self.seeds = {bot: number for number, bot in enumerate(seeds, 1)}
        self.most_matches, self.stage_count = most_matches, (len(seeds) - 1).bit_length()
        self.stages: list[list[Tie]] = []
        self._tie_of: list[dict[int, Tie]] = []  # by stage and bot
        # The best meets the worst, and the top two can meet only in the final.
        order = [0]
        while len(order) < len(seeds):
            order = [seed for top in order for seed in (top, 2 * len(order) - 1 - top)]
        meetings = (order[n : n + 2] for n in range(0, len(order), 2))
        self._add_stage([[seeds[at] for at in each if at < len(seeds)] for each in meetings])

    def add(self, record: Record) -> None:
        """A stage's records come after all of the stage before."""
        stage, place = divmod(record.round - 1, self.most_matches)
        self.advance_to(stage)
        self._tie_of[stage][record.players[0]].records[place] = record

    def advance_to(self, stage: int) -> bool:
        """Draw up this stage, counted from 0, if the one before it is decided."""
        while len(self.stages) <= stage:
            winners = []
            for tie in self.stages[-1]:
                if (result := tie.result()) is None:
                    return False
                winners.append(result[0])
            self._add_stage([winners[at : at + 2] for at in range(0, len(winners), 2)])
        return True

    def _add_stage(self, meetings: list[list[int]]) -> None:
        ties = [
            Tie(tuple(sorted(bots, key=self.seeds.__getitem__)), self.most_matches)
            for bots in meetings
        ]
        self.stages.append(ties)
        self._tie_of.append({bot: tie for tie in ties for bot in tie.bots})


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
