"""`arena review`: where a bot's losses turned, over the whole of each match.

What the solver reaches is exact. Earlier in a hand of COMBINATION, `expert`'s search estimates.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import groupby
from math import inf
from typing import Any, NamedTuple

from rich.text import Text

from arena import compiled
from arena.errors import TooLargeToSolve, UsageError
from arena.games.interface import State, is_solvable
from arena.games.registry import is_file, load_game
from arena.games.solver import BUDGET, EndgameSolver, Solver
from arena.play.parallel import on_every_core
from arena.report import sentences
from arena.report.analysis.judge import Mistake, Review, Step, stored_turns
from arena.report.analysis.mistakes import can_be_judged
from arena.report.analysis.named_match import Dice, NamedMatch
from arena.report.html.frames import replay_of
from arena.report.html.page import page_of_replays
from arena.report.terminal.console import plain_console, plain_table
from arena.store.settings import name_among
from arena.text import count, listed

_EXACT_POSITIONS = 400_000 if compiled else 50_000  # for the end of one hand
_SEARCHED_POSITIONS = 10_000 if compiled else 2000  # for each earlier move
_LEAST_ESTIMATE = 3  # points; less is within the search's own error
_MOVES_SHOWN, _GRAPH_ROWS = 5, 4  # the rows are on each side of level


class Turning(NamedTuple):
    """One of the bot's mistakes. These are the keys of the JSON."""

    match: int
    hand: int
    move_number: int
    played: str
    better: str
    cost: int
    exact: bool


class Loss(NamedTuple):
    match: NamedMatch
    seat: int
    leads: list[tuple[float, bool]]  # after each move, its final margin; and whether that is exact
    review: Review
    turnings: list[Turning]


class _Values(NamedTuple):
    """The mover's lead at the end of the hand, or of the match in a game that is solved."""

    played: float
    best: float
    better: str
    exact: bool


def losses_of(
    bot: str | None,
    names: Sequence[str],
    matches: Iterable[tuple[NamedMatch, Dice | None]],
    most: int,
    only: int | None,
    tell: Callable[[str], None],
) -> tuple[str, list[tuple[NamedMatch, int]]]:
    """The bot's name, and its newest losses that were played out, each with its seat."""
    bot = bot and name_among("--bot", bot, names)
    chosen, lost, forfeited, newest = deque[tuple[NamedMatch, int]](maxlen=most), 0, 0, 0
    for match, own in matches:
        if not (bot := bot or (own and match.names[own.seat])):
            raise UsageError(
                f"Say whose losses, with --bot. The bots are {listed(names, 'bot', 10)}."
            )
        if bot in match.names and only in (None, match.record.match):
            _check_can_be_reviewed(match.game)
            seat = own.seat if own and match.names[own.seat] == bot else match.names.index(bot)
            if (version := match.versions[seat] if match.versions else 0) > newest:
                chosen.clear()
                lost, forfeited, newest = 0, 0, version
            if version == newest:
                forfeited += seat in match.record.faults
                if not match.record.faults and match.record.winner == 1 - seat:
                    lost += 1
                    chosen.appendleft((match, seat))
    if newest and only is None:
        tell(f"This is version {newest} of {bot}. For a match of another version, add --match.")
    if only is not None and not (chosen or forfeited):
        raise UsageError(
            f"No loss of {bot} here is match {only}. To see any match, use arena replay."
        )
    if forfeited:
        tell(f"{bot} forfeited {count(forfeited, 'match')}, which arena replay explains.")
    if lost > most:
        tell(f"These are the newest {most} of its {lost:,} losses. For more, add --losses {lost}")
    elif not lost:
        tell(f"{bot or 'This file'} has no loss to review.")
    return bot or "", list(chosen)


@cache
def _check_can_be_reviewed(game: str) -> None:
    if is_file(game) or not can_be_judged(load_game(game)):
        raise UsageError(
            f"arena review is for Sackson's games, and these matches are of {game}. "
            "To step through a loss, use arena replay."
        )


def review_all(losses: Sequence[tuple[NamedMatch, int]]) -> Iterator[Loss]:
    """On every core, unless each is solved sooner than a process could start."""
    plain = [(match._replace(prints={}), seat) for match, seat in losses]
    if len(losses) < 2 or all(is_solvable(load_game(match.game)) for match, _ in losses):
        yield from map(_review, plain)
        return
    yield from on_every_core(_review, plain)


def _review(chosen: tuple[NamedMatch, int]) -> Loss:
    match, seat = chosen
    game, record = load_game(match.game), match.record
    turns = list(stored_turns(game, record))
    found = _solved(turns) if is_solvable(game) else _hand_by_hand(turns)
    loss = Loss(match, seat, [], Review({}, {}), [])
    # The second hand gives back whatever the deal was worth in the first.
    of_the_deal = found[0].best * _sign(turns[0][0], seat)
    for (before, after), values in zip(turns, found, strict=True):
        lead, exact = values.played * _sign(before, seat), values.exact
        if not is_solvable(game):
            earlier = before.earlier_scores
            is_first = before.hand_number == 1
            lead += -of_the_deal if is_first else earlier[seat] - earlier[1 - seat]
            exact = exact and not is_first
        loss.leads.append((round(lead, 1) + 0, exact))
        cost, place = round(values.best - values.played), (after.hand_number, len(after.history))
        if cost >= (1 if values.exact else _LEAST_ESTIMATE):
            loss.review.choices[place] = Mistake(cost, values.better, values.exact)
            if before.player == seat:
                played = str(after.history[-1])
                loss.turnings.append(
                    Turning(record.match, *place, played, values.better, cost, values.exact)
                )
    return loss


def _sign(state: State, seat: int) -> int:
    return 1 if state.player == seat else -1


def _exactly(turn: Step, solver: Solver, *, match: bool) -> _Values:
    values = solver.values(turn[0], match)
    better = max(values, key=values.__getitem__)
    return _Values(values[turn[1].history[-1]], values[better], str(better), True)


def _solved(turns: Sequence[Step]) -> list[_Values]:
    solver = Solver({}, 100 * BUDGET)
    return [_exactly(turn, solver, match=True) for turn in turns]


def _hand_by_hand(turns: Sequence[Step]) -> list[_Values]:
    """From each hand's last move back, since each exact answer is a part of the one before."""
    found: list[_Values] = []
    for _, hand in groupby(reversed(turns), lambda turn: turn[0].hand_number):
        solver: Solver | None = EndgameSolver(turns[0][0].game, _EXACT_POSITIONS)
        for turn in hand:
            try:
                found.append(_exactly(turn, solver, match=False) if solver else _estimated(turn))
            except TooLargeToSolve:
                solver = None
                found.append(_estimated(turn))
    return found[::-1]


def _estimated(turn: Step) -> _Values:
    """From the deepest search that was finished, so that both moves have had the same look."""
    expert = import_module("arena_house.expert")
    state: Any = turn[0]
    moves, search = state.legal_moves, expert.Search(state, _SEARCHED_POSITIONS)
    changes, played = search.guess.of_moves(state), moves.index(turn[1].history[-1])
    order, mover = sorted(range(len(moves)), key=changes.__getitem__, reverse=True), state.player
    now = (
        state.scores[mover] - state.scores[1 - mover] + search.guess.of_position(state, mover) / 100
    )

    def gain(index: int, depth: int, floor: float) -> Any:
        return search.after(state, state.apply(moves[index]), changes[index], depth, floor, inf)

    try:
        for depth in range(2, 40):
            own = best = gain(played, depth, -inf)
            better = played
            for index in order:
                if index != played and (value := gain(index, depth, best)) > best:
                    best, better = value, index
            order.insert(0, order.pop(order.index(better)))
            values = _Values(now + own / 100, now + best / 100, str(moves[better]), False)
    except expert.OutOfBudget:
        pass  # never at the first depth, which looks no further than the guess
    return values


def review_page(bot: str, losses: Sequence[Loss]) -> str:
    replays = []
    for loss in losses:
        replay = replay_of(loss.match, loss.review.again)
        moves = [frame for frame in replay["frames"] if "move" in frame]
        for frame, (lead, exact) in zip(moves, loss.leads, strict=True):
            frame |= {"lead": lead, "exact": exact}
        worst = max(loss.turnings, key=lambda each: each.cost, default=None)
        start = {"hand": worst.hand, "move": worst.move_number} if worst else {}
        replays.append(replay | {"start": start | {"side": loss.seat}, "leader": loss.seat})
    return page_of_replays(f"Arena: where {bot} lost", replays)


def print_review(losses: Sequence[Loss]) -> None:
    console = plain_console()
    for loss in losses:
        record, names = loss.match.record, loss.match.labels
        result = " ".join(sentences.match_result(record, names))
        console.print(f"Match {record.match}: {result}", style="bold")
        worst = sorted(sorted(loss.turnings, key=lambda each: -each.cost)[:_MOVES_SHOWN])
        console.print(_graph(loss, worst), no_wrap=True)
        table = plain_table("", "Hand", "Move", "Played", "Better", "Cost", left=(0, 3, 4))
        for letter, each in zip("abcde", worst, strict=False):
            cost = f"{'about ' * (not each.exact)}{each.cost}"
            place = str(each.hand), str(each.move_number)
            table.add_row(letter, *place, each.played, each.better, cost)
        console.print(table if worst else "No move of its own was found to be a mistake.")
        if smaller := len(loss.turnings) - len(worst):
            console.print(f"It made {count(smaller, 'smaller mistake')} too.", style="dim")
        console.print()
    console.print(
        "A graph is of the bot's final margin in points, if both played well from each move on. "
        "Solid bars and bare costs are exact. Shaded bars and costs with 'about' are estimates, "
        "from a short search by expert.",
        style="dim",
    )


def _graph(loss: Loss, marked: Sequence[Turning]) -> Text:
    """A column for each move, with a gap between the hands."""
    first = len(loss.match.record.hands[0].moves)
    step = max(1, *(abs(lead) for lead, _ in loss.leads)) / _GRAPH_ROWS
    letters = {
        each.move_number - 1 + first * (each.hand - 1): letter
        for letter, each in zip("abcde", marked, strict=False)
    }
    graph = Text()
    for row in range(_GRAPH_ROWS, -_GRAPH_ROWS - 1, -1):
        label = f"{row * step:+.0f}" if abs(row) == _GRAPH_ROWS else "" if row else "0"
        cells = [
            "░█"[exact]
            if row and round(lead / step) / row >= 1
            else " "
            if row
            else letters.get(at, "─")
            for at, (lead, exact) in enumerate(loss.leads)
        ]
        line = "".join([*cells[:first], "│", *cells[first:]]).rstrip()
        graph.append(f"{label:>5} ", "dim").append(
            f"{line}\n", "green" if row > 0 else "red" * (row < 0)
        )
    return graph
