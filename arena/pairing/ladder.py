"""Who plays next on a ladder, whose field changes as it goes. It has no rounds, and no end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from random import Random

from arena.pairing.by_results import FAR_SHARE
from arena.ratings.elo import ELO
from arena.ratings.sequential import expected_score

PROVISIONAL_MATCHES = 60
_PROVISIONAL_PRICE = 0.25  # of its time, so that a new version soon finds its place
_BASELINE_MATCHES = 10  # against each baseline, as far as half of the share allows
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
    baselines_met: Counter[int] = field(default_factory=Counter)
    seconds: float = 0.001  # that it takes for a match


Pair = tuple[Contender, Contender]  # the one whose turn it is, and its opponent


class LadderPairing:
    """Teams share the machine's time, so neither a slow bot nor many uploads win more of it.

    The team that has used the least goes next. One that has used far more waits, even as an
    opponent, for as long as several others are owed matches.
    """

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._field: dict[int, Contender] = {}
        self._baselines: list[Contender] = []
        self._share = self._baseline_share = 0
        self._used: dict[int, float] = {}  # seconds, by team
        self._now = 0.0
        self._playing: Counter[int] = Counter()
        self._meeting: Counter[tuple[int, int]] = Counter()

    def set_field(self, contenders: Sequence[Contender], share: int) -> None:
        for each in contenders:  # what has been timed here beats any guess
            each.seconds = self._field.get(each.version, each).seconds
        self._field = {each.version: each for each in contenders}
        self._baselines = [each for each in contenders if each.baseline]
        self._share = share
        fair = share // (2 * len(self._baselines) or 1)
        self._baseline_share = max(1, min(_BASELINE_MATCHES, fair))

    def owed(self) -> int:
        """The matches that the current versions still lack, added up."""
        return sum(map(self._owed, self._field.values())) if len(self._field) > 1 else 0

    def next_pair(self, *, is_idle: bool = True) -> Pair | None:
        """None if all have their share, or must wait. With `is_idle`, none waits for its time."""
        owed = [each for each in self._field.values() if self._lacking(each) > 0]
        ready = [each for each in owed if self._room(each) > 0]
        if not ready or len(self._field) < 2:
            return None
        mover = min(ready, key=lambda each: (self._time_used(each), each.matches))
        first = min(owed, key=self._time_used)
        self._now = max(self._now, min(self._used.get(each.team, 0) for each in owed))
        fair = self._time_used(first) + _SLACK * first.seconds
        if self._time_used(mover) > fair and not is_idle:
            return None
        fair = max(fair, self._time_used(mover))
        has_rivals = any(self._time_used(each) <= fair for each in owed if each is not mover)
        pair = mover, self._opponent(mover, fair if has_rivals else inf)
        if self._time_used(pair[1]) > fair:  # so the time is spent for the mover's sake
            self._charge(mover, pair[1].seconds)
        self._book(pair, 1)
        return pair

    def prolong(self, pair: Pair, wanted: int) -> int:
        """How many matches in all this pair may play at one go, up to `wanted`."""
        mover, opponent = pair
        # A few at first, since a version's rating needs many opponents.
        most = min(wanted, 1 + min(mover.matches // 8, self._room(mover)))
        if mover.matches >= self._share:  # it lacks only matches against this baseline
            most = min(most, 1 + self._baseline_share - self._met(mover, opponent))
        self._book(pair, max(most - 1, 0))
        return max(most, 1)

    def note_time(self, version: int, seconds: float, matches: int) -> None:
        """It has kept a referee busy for this long, loading included."""
        if contender := self._field.get(version):
            self._charge(contender, seconds)
            if matches:
                contender.seconds = (contender.seconds + seconds / matches) / 2

    def learn(self, pair: Pair, points: float | None) -> None:
        """`points` are those of the pair's first: 1, 0.5 or 0, or None if both were at fault."""
        self._book(pair, -1)
        # The field may have been read again since the match began.
        first, second = (self._field.get(each.version, each) for each in pair)
        chance = expected_score(first.elo - second.elo)
        for one, other, sign in ((first, second, 1), (second, first, -1)):
            one.matches += 1
            if other.baseline:
                one.baselines_met[other.version] += 1
            if points is not None:
                variance = 1 / (ELO**2 / max(one.error, 1) ** 2 + chance * (1 - chance))
                one.elo += sign * ELO * min(variance, 3) * (points - chance)
                one.error = ELO * variance**0.5

    def _book(self, pair: Pair, matches: int) -> None:
        mover, opponent = pair[0].version, pair[1].version
        self._playing[mover] += matches
        self._playing[opponent] += matches
        self._meeting[mover, opponent] += matches
        if not self._meeting[mover, opponent]:
            del self._meeting[mover, opponent]

    def _charge(self, contender: Contender, seconds: float) -> None:
        used = max(self._used.get(contender.team, 0), self._now)
        self._used[contender.team] = used + seconds * _price(contender)

    def _time_used(self, contender: Contender) -> float:
        """With its matches in hand, and one more. A team saves up no time while it needs none."""
        coming = (self._playing.get(contender.version, 0) + 1) * contender.seconds
        return max(self._used.get(contender.team, 0), self._now) + coming * _price(contender)

    def _owed(self, contender: Contender) -> int:
        to_baselines = sum(
            max(0, self._baseline_share - contender.baselines_met[baseline.version])
            for baseline in self._baselines
            if not contender.baseline
        )
        return max(self._share - contender.matches, to_baselines)

    def _lacking(self, contender: Contender) -> int:
        return self._owed(contender) - self._playing.get(contender.version, 0)

    def _room(self, contender: Contender) -> int:
        """Few at once while it is new, since each result changes whom it should meet."""
        at_once = max(2, contender.matches // 4) - self._playing.get(contender.version, 0)
        return min(at_once, self._lacking(contender))

    def _met(self, mover: Contender, baseline: Contender) -> int:
        return (
            mover.baselines_met[baseline.version] + self._meeting[mover.version, baseline.version]
        )

    def _opponent(self, mover: Contender, fair: float) -> Contender:
        """One that has used no more time than is `fair`, if any such will do."""
        begun = mover.matches + self._playing[mover.version]
        # Most matches against baselines wait until the version has found its place.
        if not mover.baseline and (
            begun % 5 == 4 or begun >= min(PROVISIONAL_MATCHES, self._share)
        ):
            due = [
                each
                for each in self._baselines
                if self._met(mover, each) < self._baseline_share
                and (begun >= self._share or self._time_used(each) <= fair)
            ]
            if due:
                return min(
                    due, key=lambda each: (self._time_used(each) > fair, self._met(mover, each))
                )
        others = [each for each in self._field.values() if each is not mover]
        others = [each for each in others if self._time_used(each) <= fair] or others
        if self._rng.random() < FAR_SHARE:
            return self._rng.choice(others)
        target = self._rng.gauss(mover.elo, min(mover.error, 3 * _BLUR))
        return min(others, key=lambda each: abs(self._rng.gauss(each.elo, _BLUR) - target))


def _price(contender: Contender) -> float:
    return _PROVISIONAL_PRICE if contender.matches < PROVISIONAL_MATCHES else 1
