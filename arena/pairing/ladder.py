"""Who plays next on a ladder, whose field changes as it goes. It has no rounds, and no end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations
from math import ceil, inf
from random import Random

from arena.pairing.by_results import FAR_SHARE
from arena.ratings.elo import ELO
from arena.ratings.sequential import expected_score

PROVISIONAL_MATCHES = 60
_PROVISIONAL_PRICE = 0.25  # of its time, so that a new version soon finds its place
_BASELINE_MATCHES = 10  # against each baseline, as far as half of the share allows
_QUICK, _BETWEEN_JUMPS = 0.1, 100  # to go out of turn: a match's seconds, and tables since the last
_SLACK = 30  # of a version's own matches: how far ahead in time another may be, and still meet it
_BLUR = 80  # Elo, so that a version meets several neighbours and not just the nearest


@dataclass
class Contender:
    """A current version. Its rating here only guides the pairing."""

    version: int
    team: int
    baseline: bool
    matches: int
    elo: float
    error: float
    met: Counter[int] = field(default_factory=Counter)  # its matches with each other version
    seconds: float = 0.001  # that it takes for a match


Table = tuple[Contender, ...]  # the one whose turn it is, and then its opponents, each once


class LadderPairing:
    """Teams share the machine's time, so neither a slow bot nor many uploads win more of it.

    The team that has used the least goes next. One that has used far more waits, even as an
    opponent, for as long as several others are owed matches.

    Two seats that play for wins are filled by closeness, and any others evenly. A mean score
    depends on who was met, so `by_score` each version is owed its part of every rival.
    """

    def __init__(self, rng: Random, seats: int = 2, *, by_score: bool = False) -> None:
        self._rng, self._seats, self._by_score = rng, seats, by_score
        self._is_even = by_score or seats > 2
        self._field: dict[int, Contender] = {}
        self._baselines: list[Contender] = []
        self._share = self._baseline_share = self._even_share = self._opponents = 0
        self._owed: dict[int, int] = {}  # by version
        self._spare_seats: Counter[int] = Counter()
        self._used: dict[int, float] = {}  # seconds, by team
        self._now = 0.0
        self._playing: Counter[int] = Counter()
        self._meeting: Counter[tuple[int, int]] = Counter()
        self._tables, self._next_jump = 0, dict[int, int]()  # the latter by team

    def set_field(self, contenders: Sequence[Contender], share: int) -> None:
        for each in contenders:  # what has been timed here beats any guess
            each.seconds = self._field.get(each.version, each).seconds
        self._field = {each.version: each for each in contenders}
        self._baselines = [each for each in contenders if each.baseline]
        self._share = share
        fair = share // (2 * len(self._baselines) or 1)
        self._baseline_share = max(1, min(_BASELINE_MATCHES, fair))
        self._opponents = max(min(self._seats, len(contenders)) - 1, 1)
        self._even_share = ceil(share * self._opponents / max(len(contenders) - 1, 1))
        self._owed = {each.version: self._reckon(each) for each in contenders}

    def owed(self) -> int:
        """The matches that the current versions still lack, added up."""
        return sum(self._owed.values()) if len(self._field) > 1 else 0

    def matches_to_come(self) -> int:
        """Roughly."""
        return ceil(self.owed() / (self._opponents + 1))

    def next_table(self, *, is_idle: bool = True) -> Table | None:
        """None if all have their share, or must wait. With `is_idle`, none waits for its time."""
        owed = [each for each in self._field.values() if self._lacking(each) > 0]
        ready = [each for each in owed if self._room(each) > 0]
        if not ready or len(self._field) < 2:
            return None
        # Its author is watching for a new version's first match, so that one may go out of turn.
        new = [
            each
            for each in ready
            if not (each.matches or self._playing[each.version])
            and each.seconds < _QUICK
            and self._tables >= self._next_jump.get(each.team, 0)
        ]
        mover = min(new or ready, key=lambda each: (self._time_used(each), each.matches))
        self._tables += 1
        if new:
            self._next_jump[mover.team] = self._tables + _BETWEEN_JUMPS
        first = min(owed, key=self._time_used)
        self._now = max(self._now, min(self._used.get(each.team, 0) for each in owed))
        fair = self._time_used(first) + _SLACK * first.seconds
        if self._time_used(mover) > fair and not (is_idle or new):
            return None
        fair = max(fair, self._time_used(mover))
        has_rivals = any(self._time_used(each) <= fair for each in owed if each is not mover)
        table: Table = (mover,)
        for _ in range(self._opponents):
            table += (self._opponent(table, fair if has_rivals else inf),)
        for each in table[1:]:
            if self._time_used(each) > fair:  # so the time is spent for the mover's sake
                self._charge(mover, each.seconds)
        self._book(table, 1)
        return table

    def prolong(self, table: Table, wanted: int) -> int:
        """How many matches in all this table may play at one go, up to `wanted`."""
        mover, *opponents = table
        # A few at first, since a version's rating needs many opponents.
        most = min(wanted, 1 + min(mover.matches // 8, self._room(mover)))
        if mover.matches >= self._share:  # it lacks only matches against these
            most = min(most, 1 + max(self._due(mover, each) for each in opponents))
        if self._is_even:
            most = min(
                most, 1 + self._even_share - max(self._met(mover, each) for each in opponents)
            )
        self._book(table, max(most - 1, 0))
        return max(most, 1)

    def seating(self, table: Table, matches: int) -> list[Contender]:
        """One for each seat, for so many matches. They take turns at any spare seats."""
        each_has, spare = divmod(self._seats, len(table))
        lucky = sorted(table, key=lambda each: self._spare_seats[each.version])[:spare]
        self._spare_seats.update({each.version: matches for each in lucky})
        return [*table * each_has, *lucky]

    def note_time(self, version: int, seconds: float, matches: int) -> None:
        """It has kept a referee busy for this long, loading included."""
        if contender := self._field.get(version):
            self._charge(contender, seconds)
            if matches:
                contender.seconds = (contender.seconds + seconds / matches) / 2

    def learn(self, table: Table, points: float | None) -> None:
        """`points` are the first's against the second: 1, 0.5 or 0, or None if there are none."""
        self._book(table, -1)
        # The field may have been read again since the match began.
        seated = [self._field.get(each.version, each) for each in table]
        for one, other in permutations(seated, 2):
            one.met[other.version] += 1
        for each in seated:
            each.matches += 1
            if each.version in self._owed:
                self._owed[each.version] = self._reckon(each)
        if points is not None:
            chance = expected_score(seated[0].elo - seated[1].elo)
            for one, sign in zip(seated, (1, -1), strict=False):
                variance = 1 / (ELO**2 / max(one.error, 1) ** 2 + chance * (1 - chance))
                one.elo += sign * ELO * min(variance, 3) * (points - chance)
                one.error = ELO * variance**0.5

    def _book(self, table: Table, matches: int) -> None:
        for each in table:
            self._playing[each.version] += matches
        for one, other in permutations(table, 2):
            self._meeting[pair := (one.version, other.version)] += matches
            if not self._meeting[pair]:
                del self._meeting[pair]

    def _charge(self, contender: Contender, seconds: float) -> None:
        used = max(self._used.get(contender.team, 0), self._now)
        self._used[contender.team] = used + seconds * _price(contender)

    def _time_used(self, contender: Contender) -> float:
        """With its matches in hand, and one more. A team saves up no time while it needs none."""
        coming = (self._playing.get(contender.version, 0) + 1) * contender.seconds
        return max(self._used.get(contender.team, 0), self._now) + coming * _price(contender)

    def _must_meet(self, contender: Contender) -> list[Contender]:
        if self._by_score:
            return [each for each in self._field.values() if each is not contender]
        return [] if contender.baseline else self._baselines

    def _quota(self, contender: Contender, rival: Contender) -> int:
        is_test = rival.baseline and not contender.baseline
        return max(self._baseline_share * is_test, self._even_share * self._by_score)

    def _reckon(self, contender: Contender) -> int:
        """The matches that it is owed."""
        short = [
            max(0, self._quota(contender, each) - contender.met[each.version])
            for each in self._must_meet(contender)
        ]
        return max(self._share - contender.matches, ceil(sum(short) / self._opponents), *short)

    def _due(self, mover: Contender, rival: Contender) -> int:
        return self._quota(mover, rival) - self._met(mover, rival)

    def _lacking(self, contender: Contender) -> int:
        return self._owed[contender.version] - self._playing.get(contender.version, 0)

    def _room(self, contender: Contender) -> int:
        """Few at once while it is new, since each result changes whom it should meet."""
        at_once = max(2, contender.matches // 4) - self._playing.get(contender.version, 0)
        return min(at_once, self._lacking(contender))

    def _met(self, mover: Contender, rival: Contender) -> int:
        return mover.met[rival.version] + self._meeting[mover.version, rival.version]

    def _opponent(self, table: Table, fair: float) -> Contender:
        """The next to join it: one that has used no more time than is `fair`, if any will do."""
        mover, seated = table[0], {each.version for each in table}
        begun = mover.matches + self._playing[mover.version]

        def wait(rival: Contender) -> tuple[float, ...]:
            is_slow, met = self._time_used(rival) > fair, self._met(mover, rival)
            if not self._is_even:
                return is_slow, met
            # What two others played in a smaller field must not keep them from a newcomer's table.
            met += sum(min(self._met(each, rival), self._even_share) for each in table[1:])
            return is_slow, met, self._rng.random()

        # Most matches against baselines wait until the version has found its place.
        if begun >= self._share or (
            not self._is_even and (begun % 5 == 4 or begun >= PROVISIONAL_MATCHES)
        ):
            due = [
                each
                for each in self._must_meet(mover)
                if each.version not in seated
                and self._due(mover, each) > 0
                and (begun >= self._share or self._time_used(each) <= fair)
            ]
            if due:
                return min(due, key=wait)
        others = [each for each in self._field.values() if each.version not in seated]
        if self._is_even:
            return min(others, key=wait)
        others = [each for each in others if self._time_used(each) <= fair] or others
        if self._rng.random() < FAR_SHARE:
            return self._rng.choice(others)
        target = self._rng.gauss(mover.elo, min(mover.error, 3 * _BLUR))
        return min(others, key=lambda each: abs(self._rng.gauss(each.elo, _BLUR) - target))


def _price(contender: Contender) -> float:
    return _PROVISIONAL_PRICE if contender.matches < PROVISIONAL_MATCHES else 1
