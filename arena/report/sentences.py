"""The sentences that every format of report shares. All are plain text, for each to escape."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from arena.games.registry import SACKSONS
from arena.pairing.knockout import CARD_POINTS, FORFEITS, SEED
from arena.ratings.elo import CONFIDENCE
from arena.ratings.sequential import NOT_STRONGER, STRONGER
from arena.referee.record import Record
from arena.report.analysis.ranking import OVERALL_METHOD, Standing
from arena.report.analysis.summary import DuelResult, Summary, TieSummary
from arena.report.analysis.tally import FaultCount
from arena.store.settings import (
    ADAPTIVE,
    KNOCKOUT,
    POINTS,
    ROUND_ROBIN,
    SCORE,
    SWISS,
    TRUESKILL,
)
from arena.text import count, listed

_MOST_NOTES = 5
_ORDINALS = "first second third fourth fifth sixth seventh eighth"
_BY_RATING = "so go by the rating, and not by the points."
_PAIRINGS = {
    ADAPTIVE: f"Adaptive pairing: bots mostly met others of about their own strength, {_BY_RATING}",
    SWISS: f"Swiss pairing: bots met others with scores like their own, {_BY_RATING}",
    KNOCKOUT: (
        "A knockout: the order is by how far each bot got, and then by rating. A strong bot can "
        "go out early, so this names a winner, and says little about the rest."
    ),
}


def percent(chance: float) -> str:
    """Never 0% or 100%, which a sample cannot show."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def signed(elo: float) -> str:
    return f"{round(elo):+d}" if round(elo) else "0"


def figure(score: float | None, sign: str = "") -> str:
    """A mean score or margin, whatever its game's scale."""
    if score is None:
        return "–"
    return f"{score:{sign}z,.{1 if abs(score) >= 100 else 2 if abs(score) >= 1 else 3}f}"


def rankings(summary: Summary) -> list[tuple[str, list[Standing]]]:
    """Each game's ranking and then the overall one, with their titles."""
    titled = [(game.name, game.ranking) for game in summary.games]
    return [*titled, ("overall", summary.overall)] if summary.overall else titled


def headline(ranking: Sequence[Standing], summary: Summary, where: str = "") -> tuple[str, str]:
    """Who won, and how sure that is. `where` follows the verb, as in " overall"."""
    if not any(row.wins + row.draws for row in ranking):
        return "No result" if summary.complete else "No result yet", "No match has been rated."
    if summary.duel:
        return duel_headline(summary.duel, summary), duel_verdict(summary.duel, summary)
    first, second = ranking[:2]
    assert first.chance_above_next is not None
    chance = (
        f"The chance that {first.bot} {_outdoes(summary)} {second.bot}, in second place, is "
        f"{percent(first.chance_above_next)}."
    )
    if summary.by == SCORE and first.score is not None:
        interval = f"95% interval {figure(first.score_low)} to {figure(first.score_high)}"
        chance = f"{first.bot} scores {figure(first.score)} a match ({interval}). {chance}"
    if len(level := [row.bot for row in ranking if row.rank == 1]) > 1:
        who = " and ".join(level) if len(level) == 2 else listed(level, "bot")
        if _lacks_score(first, summary):
            return f"{who} are level{where}", "Forfeits have left them with no score."
        return f"{who} are level{where}", f"They have the same {order_of(summary).lower()}."
    if _is_by_stages(summary):
        if not summary.complete:
            return "The knockout is still being played", "The bracket shows who is still in."
        verb = "got furthest" if ranking is summary.overall else "wins the knockout"
        return f"{first.bot} {verb}{where}", chance
    most = max(ranking, key=lambda row: (row.points > first.points, row.share))
    if summary.by == TRUESKILL and most.points > first.points and most.share > first.share:
        return f"{first.bot} has the highest rating{where}, but {most.bot} has more points", chance
    if first.clear_of_next:
        return f"{first.bot} {'wins' if summary.complete else 'leads'}{where}", chance
    if first.chance_above_next <= 1 - CONFIDENCE:
        return f"{first.bot} leads{where}, but Elo puts {second.bot} above it", chance
    advice = f"{chance} {_to_settle(first, second, summary, _has_repeats(ranking, summary))}"
    if summary.by != SCORE and first.elo <= second.elo:  # so the rating alone puts it first
        return f"{first.bot} and {second.bot} are too close to call{where}", advice
    return f"{first.bot} leads{where}, but it is too close to call", advice


def _outdoes(summary: Summary) -> str:
    return "really scores more than" if summary.by == SCORE else "is stronger than"


def _lacks_score(row: Standing, summary: Summary) -> bool:
    return summary.by == SCORE and row.score is None


def _has_repeats(ranking: Sequence[Standing], summary: Summary) -> bool:
    games = [game] if (game := summary.game_of(ranking)) else summary.games
    return any(game.tally.telling_rounds is None for game in games)


def _what_counts(ranking: Sequence[Standing], summary: Summary) -> Iterator[str]:
    """Where the figures do not mean what they would for two bots on fresh deals."""
    seats, game = summary.settings.seats, summary.game_of(ranking)
    if summary.by == SCORE:
        yield (
            "The order is by Score, a bot's mean total in a match, which is given with its 95% "
            "interval. Rating, Elo and Points go by wins alone."
        )
    if seats > 2:
        yield (
            f"A match has {seats} seats. Won, Drawn, Lost and Points count comparisons, of a bot's "
            "total with each other bot's at the table. Matches and forfeits count whole matches."
        )
    if not game:
        return
    tally = game.tally
    if len(ranking) < seats:
        yield (
            "With fewer bots than seats, a bot takes several. Each is compared and scored by "
            "itself, but never against the same bot."
        )
    if summary.by != TRUESKILL and tally.is_drawn:
        yield (
            "The field is too large for every table to play, so some bots met a little more often "
            f"than others, by lot. That can sway a close order by {order_of(summary).lower()}."
        )
    if seats > 2 and tally.forfeited:
        yield (
            f"A forfeit ended {count(tally.forfeited, 'match')}. There the bot at fault lost to "
            "every other, and the others were not compared."
            + " To compare them, play again without it."
            * (2 * tally.forfeited > tally.matches)
        )
    if tally.distinct < tally.matches:
        yield (
            f"Only {tally.distinct:,} of the {tally.matches:,} matches "
            f"{'was' if tally.distinct == 1 else 'were'} distinct. "
        ) + (
            "This game has one start, so the same moves again by the same players are no new "
            "evidence, and do not narrow the intervals. To vary the start, use --opening 4."
            if tally.one_start
            else "The same moves again on a chosen deal are no new evidence, and do not narrow "
            "the intervals: add new ones to --deals, or leave it out."
        )


def is_of_sacksons(summary: Summary) -> bool:
    return SACKSONS.issuperset(summary.settings.games)


def seat_label(place: int, game: str) -> str:
    """A place among a match's players. In a game's file, the first seat need not open."""
    if game in SACKSONS:
        return ("opening hand 1", "second in hand 1")[place]
    return f"{_ORDINALS.split()[place]} seat in hand 1"


def totals_in(game: str) -> str:
    return "card points" if game in SACKSONS else "total score"


def _who_met(summary: Summary) -> str:
    """Who met whom, where that is not everyone."""
    settings = summary.settings
    if settings.gauntlets and not settings.duel:
        return (
            f"A gauntlet: only the pairings of {listed(settings.gauntlets, 'bot')} were played, "
            "so the others are compared through those."
        )
    if summary.by != TRUESKILL and settings.pairing != ROUND_ROBIN:
        measure = order_of(summary).lower()
        return f"The bots met different opponents, which an order by {measure} does not allow for."
    return _PAIRINGS.get(settings.pairing, "")


def tie_result(tie: TieSummary, game: str) -> str:
    if len(tie.bots) == 1:
        return f"{tie.bots[0]} has a bye."
    ahead = tie.bots.index(tie.winner) if tie.winner else 0
    score = f"{tie.points[ahead]:g}–{tie.points[1 - ahead]:g}"
    if tie.winner is None:
        return f"{tie.bots[0]} against {tie.bots[1]} stands at {score}."
    cards = f"{tie.card_points[ahead]:,.10g} to {tie.card_points[1 - ahead]:,.10g}"
    ground = {
        FORFEITS: ", with fewer forfeits",
        CARD_POINTS: f", on {totals_in(game)}, {cards}",
        SEED: ", as the better seed",
    }.get(tie.decided_by or "", "")
    return f"{tie.winner} beats {tie.bots[1 - ahead]} {score}{ground}."


def order_of(summary: Summary) -> str:
    """What the places go by, to follow "in order of"."""
    if _is_by_stages(summary):
        return "how far it got, and then of Rating"
    return {POINTS: "Points", SCORE: "Score"}.get(summary.by, "Rating")


def _is_by_stages(summary: Summary) -> bool:
    return summary.settings.pairing == KNOCKOUT and summary.by == TRUESKILL


def best_entry(ranking: Sequence[Standing], summary: Summary) -> str:
    """Who leads the entries, where a house bot stands above them all."""
    best = next((row for row in ranking if not row.house), None)
    if best is None or best.rank == 1 or not (best.points or summary.by == SCORE):
        return ""
    return f"Apart from the house bots, {best.bot} ranks highest, at number {best.rank}."


def place_in_words(ranking: Sequence[Standing], line: int, summary: Summary) -> str:
    """How sure the place is of the bot on this line, counted from 1."""
    row = ranking[line - 1]
    if not row.rated:
        return f"{row.bot} has no rated match to go by, so its place says nothing of its strength."
    sure = "and other deals would hardly change that"
    if row.best_rank != row.worst_rank:
        sure = f"but on other deals it could rank anywhere from {row.best_rank} to {row.worst_rank}"
    words = f"{row.bot} is number {row.rank} of {len(ranking):,}, {sure}."
    if row.chance_above_next is None or not ranking[line].rated:
        return words
    return (
        f"{words} The chance that it {_outdoes(summary)} {ranking[line].bot}, just below it, "
        f"is {percent(row.chance_above_next)}."
    )


def _overall_method(summary: Summary) -> str:
    ranked = {row.bot for row in summary.overall or ()}
    others = [entry.name for entry in summary.entries if entry.name not in ranked]
    return OVERALL_METHOD + (f" That leaves out {listed(others, 'bot')}." if others else "")


def notes(ranking: Sequence[Standing], summary: Summary) -> list[str]:
    """What the order alone would overstate. In a duel, the verdict says it."""
    remarks = [_overall_method(summary)] if ranking is summary.overall else []
    remarks += _what_counts(ranking, summary)
    remarks += [*filter(None, [_who_met(summary)]), *_scale_notes(ranking, summary)]
    neighbours = list(pairwise(r for r in ranking if r.rated and not _lacks_score(r, summary)))
    if unscored := [row.bot for row in ranking if row.rated and _lacks_score(row, summary)]:
        remarks.append(f"Left with no score by others' forfeits: {listed(unscored, 'bot')}.")
    if not (summary.duel or _is_by_stages(summary)):
        repeats = _has_repeats(ranking, summary)
        unclear = [doubt for pair in neighbours if (doubt := _doubt(*pair, summary, repeats))]
        remarks += _shortened(unclear, "are too close to call")
        if unclear and summary.settings.deals and not repeats:
            remarks.append("A chosen deal counts once, however often it is played: add new ones.")
        if unrated := [row.bot for row in ranking if not row.rated]:
            remarks.append(f"Placed last, with no rated match to go by: {listed(unrated, 'bot')}.")
    # Points compare only between bots that met the same opponents.
    runners = summary.settings.gauntlets if len(ranking) > 2 else []
    inverted = [
        f"TrueSkill puts {upper.bot} above {lower.bot}, which has more points. "
        "A report with --by points is the league table."
        for upper, lower in (neighbours if summary.settings.pairing == ROUND_ROBIN else [])
        if summary.by == TRUESKILL
        and lower.share > upper.share
        and (upper.bot in runners) == (lower.bot in runners)
    ]
    return remarks + _shortened(inverted, "differ by points")


def _scale_notes(ranking: Sequence[Standing], summary: Summary) -> Iterator[str]:
    if (game := summary.game_of(ranking)) and (gap := game.gap) and not summary.duel:
        yield (
            f"The gap from {gap.opponent} to {gap.bot} is {signed(gap.elo)} Elo "
            f"(95% interval {signed(gap.elo_low)} to {signed(gap.elo_high)})."
            + " Each bot's own Elo is from their mean, and so is half of that."
            * (not summary.anchor)
        )
    if any(row.bot == summary.anchor for row in ranking):
        yield f"Elo is measured from {summary.anchor}, and each interval is of the gap to it."
    elif summary.anchor:
        yield f"{summary.anchor} is not ranked here, so Elo is measured from the mean."


def _doubt(upper: Standing, lower: Standing, summary: Summary, repeats: bool) -> str:
    assert upper.chance_above_next is not None
    if upper.chance_above_next <= 1 - CONFIDENCE:
        return f"Elo disagrees with this order: it puts {lower.bot} above {upper.bot}."
    if upper.clear_of_next:
        return ""
    return (
        f"{upper.bot} and {lower.bot} are too close to call "
        f"({percent(upper.chance_above_next)} for {upper.bot}). "
        + _to_settle(upper, lower, summary, repeats)
    )


def _shortened(sentences: list[str], predicate: str) -> list[str]:
    more = len(sentences) - _MOST_NOTES
    if more < 2:
        return sentences
    return [*sentences[:_MOST_NOTES], f"{more} more pairs of neighbours {predicate}."]


def _to_settle(upper: Standing, lower: Standing, summary: Summary, repeats: bool) -> str:
    if repeats:
        return "More rounds may only repeat these matches."
    if upper.rounds_to_settle is None:
        return "They are so close that they may be equal."
    if upper.rank == lower.rank or (summary.by != SCORE and abs(upper.elo - lower.elo) < 1):
        return (
            f"They are level so far. More rounds are needed: try {upper.rounds_to_settle:,} more."
        )
    return f"About {upper.rounds_to_settle:,} more rounds should settle it, if the gap is real."


def forfeit_lines(summary: Summary) -> Iterator[str]:
    """For each bot that forfeited: how often, and its first fault."""
    by_bot: defaultdict[int, list[FaultCount]] = defaultdict(list)
    for game in summary.games:
        for place, bot in enumerate(game.tally.entrants):
            by_bot[bot] += game.tally.bot(place).faults
    for bot, faults in sorted(by_bot.items()):
        if faults:
            first = min(faults, key=lambda fault: fault.first_match)
            times = count(sum(fault.times for fault in faults), "match")
            yield (
                f"{summary.entries[bot].name} forfeited {times}, "
                f"first in match {first.first_match}: {first.reason}: {first.detail}"
            )


def extent(summary: Summary) -> str:
    if summary.complete and summary.settings.pairing == KNOCKOUT:
        return f"knockout, {count(summary.matches, 'match')}"
    if summary.complete:
        return f"{count(summary.settings.rounds, 'round')}, {count(summary.matches, 'match')}"
    if summary.planned is None:
        return "Partial run: stopped before the first match"
    planned = "up to " * summary.settings.may_end_early + count(summary.planned, "match")
    return f"Partial run: {summary.matches:,} of {planned}"


def unranked(summary: Summary) -> str:
    more = summary.stored - summary.matches
    return f"It has whole rounds only, and leaves out {count(more, 'stored match')}." * bool(more)


def confinement(summary: Summary) -> str:
    gaps = "; ".join(summary.not_enforced)
    return summary.sandbox + f" (not restricted: {gaps})" * bool(gaps)


def duel_headline(duel: DuelResult, summary: Summary) -> str:
    """The verdict in a few words. It never says that the bot which is behind leads."""
    assert summary.settings.duel is not None
    new, old, stronger = duel.challenger, duel.opponent, duel.stronger(summary.settings.duel)
    if duel.verdict == STRONGER:
        return f"{new} is {'stronger' if stronger == new else 'not much weaker'} than {old}"
    if duel.verdict != NOT_STRONGER:
        return f"The duel of {new} and {old} is undecided"
    if stronger == old:
        return f"{old} is stronger than {new}"
    return f"{new} is not stronger by the margin sought"


def duel_verdict(duel: DuelResult, summary: Summary) -> str:
    verdict = _verdict(duel, summary)
    culprit, forfeits, losses = (
        (duel.opponent, duel.opponent_forfeits, duel.wins)
        if duel.wins >= duel.losses
        else (duel.challenger, duel.forfeits, duel.losses)
    )
    if 2 * forfeits > losses:
        times = count(forfeits, "match")
        return f"{verdict[:-1]}, but mostly by forfeits: {culprit} forfeited {times}."
    return verdict


def _verdict(duel: DuelResult, summary: Summary) -> str:
    claims, by_score = summary.settings.duel, duel.by == SCORE
    assert claims is not None
    new, old, stronger = duel.challenger, duel.opponent, duel.stronger(claims)
    spelled = partial(figure, sign="+") if by_score else signed
    unit, scale = ("points a match", "normalised Elo") if by_score else ("Elo", "Elo")

    def amount(lead: float, low: float, high: float) -> str:
        interval = f"95% interval {spelled(low)} to {spelled(high)}"
        distinct = f", {duel.distinct:,} distinct" * (duel.distinct < duel.matches)
        return f"{spelled(lead)} {unit} ({interval}, {count(duel.matches, 'match')}{distinct})."

    lead, low, high = duel.lead
    gap = f"the gap is {amount(lead, low, high)}"
    if duel.verdict == STRONGER and stronger == new:
        return f"{new} is stronger than {old}, by about {amount(lead, low, high).lstrip('+')}"
    if duel.verdict == STRONGER:
        return f"{new} clears the bar that --elo0 set against {old}: {gap}"
    if duel.verdict != NOT_STRONGER and claims.elo0:
        return f"It is undecided whether {new} clears the bar that --elo0 set against {old}: {gap}"
    if duel.verdict != NOT_STRONGER:
        return f"It is undecided whether {new} is stronger than {old}: {gap}"
    if stronger == old:
        behind = amount(-lead, -high, -low).lstrip("+")
        return f"{new} is not stronger: {old} leads it by about {behind}"
    return f"{new} is not stronger than {old} by the {claims.elo1:g} {scale} sought: {gap}"


def match_result(record: Record, names: Sequence[str]) -> list[str]:
    """How a match ended. `names` are its players'."""
    lines = [
        f"{names[seat]} forfeits: {fault.reason}" + (f": {fault.detail}" if fault.detail else ".")
        for seat, fault in record.faults.items()
    ]
    if not record.hands:
        lines.append("No move was played: that fault came in loading, or on a trial deal.")
    winner, is_pair = record.winner, len(names) == 2
    if len(record.faults) == len(names):
        return [*lines, f"{'Both' if is_pair else 'All'} were at fault, so the match is not rated."]
    if lines and winner is None:
        return [*lines, "A forfeit loses to every other bot, and the others are not compared."]
    if lines and winner is not None:
        return [*lines, f"{names[winner]} wins by forfeit."]
    ranked = sorted(zip(record.totals(), names, strict=True), key=lambda each: -each[0])
    totals = [f"{name} " * (not is_pair) + str(round(total, 9)) for total, name in ranked]
    outcome = "" if winner is None else f"{names[winner]} wins"
    if is_pair:
        return [f"{outcome or 'Drawn'}, {' to '.join(totals)}."]
    return [f"{outcome or 'No bot wins alone'}: {', '.join(totals)}."]
