"""TrueSkill for one bot against one, in closed form, on the `trueskill` package's own functions."""

import warnings
from math import sqrt

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # its docstrings raise a SyntaxWarning on Python 3.12 and later
    import trueskill


def fit_draw_probability(draws: int, matches: int) -> float:
    """The share of draws, kept away from 0 and 1, where the package fails."""
    return round(min(max(draws / max(matches, 1), 0.01), 0.95), 4)


class SkillTable:
    """Gives what `trueskill.rate_1vs1` gives, many times faster."""

    def __init__(self, bots: int, draw_probability: float) -> None:
        # No drift: unlike a person, a bot is the same at the end of a run as at the start.
        self._system = system = trueskill.TrueSkill(tau=0.0, draw_probability=draw_probability)
        self.parameters = {
            name: getattr(system, name)
            for name in ("mu", "sigma", "beta", "tau", "draw_probability")
        }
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
        shift = self.parameters["mu"] - sum(self._means) / max(len(self._means), 1)
        return [mean + shift for mean in self._means]

    def sigmas(self) -> list[float]:
        return [sqrt(variance) for variance in self._variances]
