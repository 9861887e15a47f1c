"""Who plays next on a ladder, whose field changes as it goes. It has no rounds, and no end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import tanh
from random import Random

from arena.pairing.adaptive import FAR_SHARE
from arena.ratings.ladder import ELO

PROVISIONAL_MATCHES = 60
_PROVISIONAL_TURNS = 4  # for each one of a team whose version is past them
_BASELINE_MATCHES = 10  # against each baseline, as far as half of the share allows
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


Pair = tuple[Contender, Contender]  # the one whose turn it is, and its opponent


class LadderPairing:
    """Teams take turns, and not versions, so that uploading often wins no more of the machine."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._field: dict[int, Contender] = {}
        self._baselines: list[Contender] = []
        self._share = self._baseline_share = 0
        self._turns: dict[int, float] = {}  # by team: the lowest goes next
        self._now = 0.0
        self._playing: Counter[int] = Counter()
        self._meeting: Counter[tuple[int, int]] = Counter()

    def set_field(self, contenders: Sequence[Contender], share: int) -> None:
        self._field = {each.version: each for each in contenders}
        self._baselines = [each for each in contenders if each.baseline]
        self._share = share
        fair = share // (2 * len(self._baselines) or 1)
        self._baseline_share = max(1, min(_BASELINE_MATCHES, fair))

    def owed(self) -> int:
        """The matches that the current versions still lack, added up."""
        return sum(map(self._owed, self._field.values())) if len(self._field) > 1 else 0

    def next_pair(self) -> Pair | None:
        """None if all have their share, or must wait for results."""
        waiting = [each for each in self._field.values() if self._may_start(each)]
        if not waiting or len(self._field) < 2:
            return None
        mover = min(waiting, key=lambda each: (self._turn(each), each.matches))
        self._now = self._turn(mover)
        self._turns[mover.team] = self._now + _length_of_turn(mover)
        opponent = self._opponent(mover)
        self._playing.update((mover.version, opponent.version))
        self._meeting[mover.version, opponent.version] += 1
        return mover, opponent

    def cancel(self, pair: Pair) -> None:
        """The match was not played, so its turn is given back."""
        self._release(pair)
        self._turns[pair[0].team] -= _length_of_turn(pair[0])

    def learn(self, pair: Pair, points: float | None) -> None:
        """`points` are those of the pair's first: 1, 0.5 or 0, or None if both were at fault."""
        self._release(pair)
        # The field may have been read again since the match began.
        first, second = (self._field.get(each.version, each) for each in pair)
        chance = (1 + tanh((first.elo - second.elo) / ELO / 2)) / 2
        for one, other, sign in ((first, second, 1), (second, first, -1)):
            one.matches += 1
            if other.baseline:
                one.baselines_met[other.version] += 1
            if points is not None:
                variance = 1 / (ELO**2 / max(one.error, 1) ** 2 + chance * (1 - chance))
                one.elo += sign * ELO * min(variance, 3) * (points - chance)
                one.error = ELO * variance**0.5

    def _release(self, pair: Pair) -> None:
        first, second = pair[0].version, pair[1].version
        self._playing -= Counter((first, second))
        self._meeting -= Counter([(first, second)])

    def _turn(self, contender: Contender) -> float:
        """A team saves up no turns while it needs none."""
        return max(self._turns.get(contender.team, 0), self._now)

    def _owed(self, contender: Contender) -> int:
        to_baselines = sum(
            max(0, self._baseline_share - contender.baselines_met[baseline.version])
            for baseline in self._baselines
            if not contender.baseline
        )
        return max(self._share - contender.matches, to_baselines)

    def _may_start(self, contender: Contender) -> bool:
        """Few at once while it is new, since each result changes whom it should meet."""
        playing = self._playing.get(contender.version, 0)
        return playing < max(2, contender.matches // 4) and playing < self._owed(contender)

    def _opponent(self, mover: Contender) -> Contender:
        begun = mover.matches + self._playing[mover.version]
        # Most matches against baselines wait until the version has found its place.
        if begun % 5 == 4 or begun >= min(PROVISIONAL_MATCHES, self._share):
            met = {
                each.version: mover.baselines_met[each.version]
                + self._meeting[mover.version, each.version]
                for each in self._baselines
                if not mover.baseline
            }
            if met and met[least := min(met, key=met.__getitem__)] < self._baseline_share:
                return self._field[least]
        others = [each for each in self._field.values() if each is not mover]
        if self._rng.random() < FAR_SHARE:
            return self._rng.choice(others)
        target = self._rng.gauss(mover.elo, min(mover.error, 3 * _BLUR))
        return min(others, key=lambda each: abs(self._rng.gauss(each.elo, _BLUR) - target))


def _length_of_turn(contender: Contender) -> float:
    return 1 / _PROVISIONAL_TURNS if contender.matches < PROVISIONAL_MATCHES else 1
