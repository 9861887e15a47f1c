"""How far each bot is from perfect, in a solved game or in the endgames of another."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from random import Random
from statistics import median_low
from typing import Any

from arena.errors import ArenaError
from arena.games.interface import Game, has_endgames, is_solvable
from arena.games.registry import load_game
from arena.referee.record import Record
from arena.report.analysis.judge import Judge, Review, stored_turns
from arena.report.analysis.tally import GameTally
from arena.store.database import Database

# The sample is fixed by the run alone, and its budget is in positions, so the figures repeat.
_MOST_ROUNDS, _MOST_MATCHES = 200, 5000
_POSITIONS, _POSITIONS_A_MATCH, _MOST_POSITIONS = 200_000, 20, 2_000_000
_FOR_ENDGAMES = 700_000
_WORST_KEPT = 3


@dataclass(frozen=True)
class Blunder:
    cost: int
    match: int
    hand: int
    move_number: int  # in its hand, from 1
    deal: str
    moves_before: str
    position: str
    played: str
    better: str


@dataclass
class Accuracy:
    bot: str
    matches: int = 0
    choices: int = 0
    best_moves: int = 0
    points_given: int = 0
    accuracy: float | None = None
    points_given_per_match: float = 0.0
    worst_moves: list[Blunder] = field(default_factory=list)


@dataclass(frozen=True)
class Mistakes:
    matches_analysed: int
    sampled: bool
    bots: list[Accuracy]
    endgames_only: bool
    judged_from: int | None  # a hand's first move that is judged: the median
    reviews: dict[int, Review]  # of each match that was analysed, for its replay

    def to_json(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in asdict(replace(self, reviews={})).items()
            if key != "reviews"
        }


def find_mistakes(database: Database, index: int, tally: GameTally) -> Mistakes | None:
    """None for a game that cannot be judged, or is no longer installed as it was."""
    try:
        game = load_game(tally.name)
        return _analyse(database, index, tally, game) if can_be_judged(game) else None
    except ArenaError:
        return None


def can_be_judged(game: Game) -> bool:
    return is_solvable(game) or has_endgames(game.start(game.random_deal(Random(0))))


def _analyse(database: Database, index: int, tally: GameTally, game: Game) -> Mistakes:
    is_solved, judge = is_solvable(game), Judge()
    budget = min(_POSITIONS + _POSITIONS_A_MATCH * tally.matches, _MOST_POSITIONS)
    if not is_solved:
        budget = _FOR_ENDGAMES // min(len(database.settings.games), 3)
    bots = {bot: Accuracy(database.entries[bot].name) for bot in tally.entrants}
    reviews: dict[int, Review] = {}
    for records in _sample(database, index, tally):
        if judge.work > budget:
            break
        # A large field's first round of endgames may be too much, so it is taken in a fair order.
        for record in records if is_solved else _shuffled(records):
            if not is_solved and judge.work > budget:
                break
            players = [bots[bot] for bot in record.players]
            reviews[record.match] = _review(record, game, judge, players)
    for bot in bots.values():
        bot.accuracy = round(bot.best_moves / bot.choices, 4) if bot.choices else None
        bot.points_given_per_match = round(bot.points_given / max(bot.matches, 1), 2)
    starts = [first for review in reviews.values() for first in review.endgames.values() if first]
    analysed = len(reviews)
    judged_from = 1 if is_solved else median_low(starts) if starts else None
    return Mistakes(
        analysed, analysed < tally.matches, [*bots.values()], not is_solved, judged_from, reviews
    )


def _shuffled(records: Iterator[Record]) -> list[Record]:
    listed = list(records)
    return Random(0).sample(listed, len(listed))


def _sample(database: Database, index: int, tally: GameTally) -> Iterator[Iterator[Record]]:
    """Whole rounds from all over the run, so that every bot is judged on the same deals."""
    a_round = max(tally.first_round_matches, 1)
    wanted = min(max(_MOST_MATCHES // a_round, 1), _MOST_ROUNDS, tally.last_round)
    for round_ in Random(0).sample(range(1, tally.last_round + 1), wanted):
        records = database.records(*tally.numbers_around(round_))
        ours = (record for record in records if record.game == index)
        yield islice(ours, 0, None, -(-a_round // _MOST_MATCHES))


def _review(record: Record, game: Game, judge: Judge, players: list[Accuracy]) -> Review:
    """It adds to its players' figures too."""
    if not record.hands:
        return Review({}, {})
    for bot in players:
        bot.matches += 1
    turns = list(stored_turns(game, record))
    choices, _ = review = judge.review(turns)
    for before, after in turns:
        if (after.hand_number, len(after.history)) not in choices:
            continue
        bot, move = players[before.player], after.history[-1]
        bot.choices += 1
        mistake = choices[after.hand_number, len(after.history)]
        if mistake is None:
            bot.best_moves += 1
            continue
        bot.points_given += mistake.cost
        worst = bot.worst_moves
        if len(worst) == _WORST_KEPT and mistake.cost <= worst[-1].cost:
            continue
        history = " ".join(map(str, before.history))
        if all((known.deal, known.moves_before) != (record.deal, history) for known in worst):
            place = record.match, before.hand_number, len(after.history), record.deal, history
            worst.append(Blunder(mistake.cost, *place, str(before), str(move), mistake.better))
            worst.sort(key=lambda blunder: -blunder.cost)
            del worst[_WORST_KEPT:]
    return review
