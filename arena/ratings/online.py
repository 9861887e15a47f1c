"""TrueSkill one match at a time, in closed form, on the `trueskill` package's own functions."""

import warnings
from math import sqrt

from arena.ratings.whole_run import parameters

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # its docstrings raise a SyntaxWarning on Python 3.12 and later
    import trueskill


class SkillTable:
    """Gives what `trueskill.rate_1vs1` gives, many times faster."""

    def __init__(self, bots: int, draw_probability: float) -> None:
        self._system = system = trueskill.TrueSkill(**parameters(draw_probability))
        self._margin = trueskill.calc_draw_margin(draw_probability, 2, system)
        self._noise = 2 * system.beta**2
        self._means: list[float] = [system.mu] * bots
        self._variances: list[float] = [system.sigma**2] * bots

    def update(self, winner: int, loser: int, drawn: bool) -> None:
        means, variances, system = self._means, self._variances, self._system
        winner_variance, loser_variance = variances[winner], variances[loser]
        total = self._noise + winner_variance + loser_variance
        spread = sqrt(total)
        lead, margin = (means[winner] - means[loser]) / spread, self._margin / spread
        if drawn:
            v = system.v_draw(lead, margin)
            try:
                w = system.w_draw(lead, margin)
            except FloatingPointError:  # a draw across a gulf; w tends to 1
                w = 1.0
        else:
            v = system.v_win(lead, margin)
            w = v * (v + lead - margin)  # w_win, without its second call of v_win
        if not 0.0 <= w <= 1.0:
            w = min(max(w, 0.0), 1.0)
        means[winner] += winner_variance / spread * v
        means[loser] -= loser_variance / spread * v
        variances[winner] *= 1 - winner_variance / total * w
        variances[loser] *= 1 - loser_variance / total * w

    def means(self) -> list[float]:
        """Shifted so that the field's mean is 25: the first few matches make it wander."""
        shift = self._system.mu - sum(self._means) / max(len(self._means), 1)
        return [mean + shift for mean in self._means]

    def sigmas(self) -> list[float]:
        return [sqrt(variance) for variance in self._variances]
