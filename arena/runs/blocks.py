"""Begins a pairing's rounds in blocks, so that a pair plays many with one start of its bots."""

import time
from collections import Counter
from collections.abc import Iterator
from math import inf

from arena.pairing.interface import Meeting, Pairing
from arena.pairing.seeds import LONGEST_BLOCK, Dealer
from arena.play.driver import Driver
from arena.play.pace import STARTING_SHARE
from arena.referee.record import Fixture
from arena.store.database import Database
from arena.store.settings import ROUND_ROBIN

# A partial ranking waits for a block's end, so blocks start short and grow with the time played.
_FIRST_SECONDS, _GROWTH, _LONGEST_SECONDS = 0.2, 3, 20
_GROWTH_IF_IT_MAY_END = 0.25  # whatever a duel plays past its verdict is wasted
_NEGLIGIBLE = 0.25  # seconds of starting, which are no reason for a long block in any run
_PAGE = 100_000


class Blocks:
    def __init__(
        self, pairing: Pairing, database: Database, dealer: Dealer, driver: Driver
    ) -> None:
        assert database.lineup
        self._pairing, self._dealer, self._driver = pairing, dealer, driver
        self._settings = database.settings
        self._round_size = database.lineup.round_size(self._settings.pairing)
        self._stored_before = database.last_match()
        self._first_missing = database.first_missing()
        self._stored = bytearray(max(self._stored_before + 1 - self._first_missing, 0))
        for first in range(self._first_missing, self._stored_before + 1, _PAGE):
            for number in database.numbers(first, first + _PAGE - 1):
                self._stored[number - self._first_missing] = True
        self._next_round = (self._first_missing - 1) // self._round_size + 1
        self._block: Iterator[list[Meeting]] = iter(())
        self.begun = self.finished = 0  # matches

    def take(self, wanted: int) -> list[list[Fixture]]:
        """About so many matches, with a list for each pair."""
        pairs: list[list[Fixture]] = []
        enough = self.begun + wanted
        while self.begun < enough and (meetings := next(self._block, None) or self._begin_block()):
            if meetings[0].match <= self._stored_before:
                meetings = [each for each in meetings if not self._is_stored(each.match)]
            self.begun += len(meetings)
            # A duel counts its matches in order, so every referee must be near the front.
            lanes = self._driver.referees if self._settings.duel else 1
            fixtures = list(map(self._dealer.fixture, meetings))
            pairs += filter(None, (fixtures[lane::lanes] for lane in range(lanes)))
        return pairs

    def _is_stored(self, match: int) -> bool:
        place = match - self._first_missing
        return place < 0 or (place < len(self._stored) and bool(self._stored[place]))

    def _begin_block(self) -> list[Meeting] | None:
        """Its first pair's meetings."""
        rounds = self._rounds_to_begin()
        self._block = self._pairing.next_block(rounds)
        self._next_round += rounds
        return next(self._block, None)

    def _rounds_to_begin(self) -> int:
        driver, pace, size = self._driver, self._driver.pace, self._round_size
        unfinished = self.begun - self.finished
        growth = _GROWTH_IF_IT_MAY_END if self._settings.duel else _GROWTH
        starting = size * pace.a_start
        longest = max(_LONGEST_SECONDS * driver.referees, starting / STARTING_SHARE)
        negligible = max(_NEGLIGIBLE, self._pairing.planned * pace.a_match * STARTING_SHARE / 2)
        seconds = max(
            min(_FIRST_SECONDS + growth * pace.seconds, longest),
            (starting - negligible) / STARTING_SHARE,
        )
        if driver.deadline == inf:
            return max(self._rounds_within(seconds), 1) if pace.a_match else 1
        # Games and bots differ in cost, so only a whole round tells what the next will take.
        if not self.begun:
            return 1
        if unfinished and self.finished < size:
            return 0
        in_hand = unfinished * pace.seconds / max(self.finished, 1)
        spare = (driver.deadline - time.monotonic()) * driver.referees - in_hand
        if not self._rounds_within(spare, most=1):
            return 0
        # Far more rounds than have been timed could overrun by far.
        most = 8 * -(-self.finished // size)
        return max(self._rounds_within(min(seconds, spare), most), 1)

    def _rounds_within(self, seconds: float, most: int = LONGEST_BLOCK) -> int:
        """How many of the coming rounds one referee would play in this time."""
        settings, pace = self._settings, self._driver.pace
        most, each = min(most, LONGEST_BLOCK), seconds / self._round_size
        if settings.limits.fresh or settings.pairing != ROUND_ROBIN:
            return int(min(max(each, 0) / max(pace.a_match + pace.a_start, 1e-9), most))
        met, starts = Counter[tuple[int, str]](), 0
        for rounds, round_ in enumerate(range(self._next_round, settings.rounds + 1)[:most]):
            for game in range(len(settings.games)):
                deal = game, self._dealer.deal(game, round_)
                met[deal] += 1
                starts = max(starts, met[deal])
            if (rounds + 1) * pace.a_match + starts * pace.a_start > each:
                return rounds
        return most
