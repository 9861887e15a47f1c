"""`report.html`: one file that needs no other, and stays under 5 MB for any run."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path
from time import thread_time
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from arena.errors import ArenaError
from arena.ratings.fitting import Ints
from arena.report.analysis.judge import Judge
from arena.report.analysis.mistakes import Accuracy
from arena.report.analysis.named_match import WHOLE, NamedMatch, Place, named
from arena.report.analysis.pairs import Examples, Results
from arena.report.analysis.ranking import Standing
from arena.report.analysis.summary import GameSummary, Summary, TieSummary, summarise
from arena.report.analysis.tally import BotTally
from arena.report.columns import PLAIN, SCORE_INTERVAL, columns
from arena.report.html import rendering
from arena.report.html.frames import Shapes, key_of, replay_of, unjudged_replay_of
from arena.report.html.rendering import Scale, elo_scale, render, score_scale, script_json
from arena.store.database import Database
from arena.store.folder import REPORT, resume_command
from arena.store.settings import SCORE
from arena.text import count

_LISTED_OPPONENTS = 24
LARGEST_PAGE = 4_800_000  # the styles, scripts and keys come on top
_LARGEST_TABLES = 3_800_000
_MOST_FRAMES = 14_000  # of all replays together, which bounds the time to make them
_MOST_SECONDS = 5  # for them, in a game whose moves are slow
_FRAMES_TO_FETCH = 3  # what reading a match costs, even one with no moves
_MOST_POSITIONS = 160_000  # for the solver, about a second's work
_MOST_CELLS = 15_000  # of all grids together
_DRAWN_ROWS = 100  # of one ranking
_MOST_ROWS = 18_000  # of all rankings together
# The plainest come first, since a phone shows only those without scrolling.
_COLUMNS = "rank name mu could_rank above share wins draws losses forfeits elo interval"
_BY_SCORE = "rank name score could_rank above share wins draws losses forfeits mu elo elo_error"


class Opponent(NamedTuple):
    row: Standing
    results: Results  # from the side of the bot that met it
    examples: Examples
    score: float | None  # that bot's, in a ranking by score


class BotView(NamedTuple):
    row: Standing
    tally: BotTally
    accuracy: Accuracy | None
    met: dict[int, Opponent]  # by rank: all who are shown in detail, and the nearest of the rest

    @property
    def nearest(self) -> list[Opponent]:
        """The opponents to list, the nearest in rank first."""
        ranks = sorted(self.met, key=lambda rank: abs(rank - self.row.rank))
        return [self.met[rank] for rank in ranks[:_LISTED_OPPONENTS]]


class GameView:
    """The first `detailed` bots are shown in full, and the others, up to `listed`, in brief."""

    def __init__(self, summary: Summary, game: GameSummary, detailed: int, listed: int) -> None:
        self.name, self.tally, self.ranking = game.name, game.tally, game.ranking
        # Addresses need a number for each bot, so from here on no two share a rank.
        self._rows = [replace(row, rank=line) for line, row in enumerate(game.ranking, 1)]
        self.mistakes, self._listed = game.mistakes, listed
        places = {summary.entries[bot].name: place for place, bot in enumerate(game.tally.entrants)}
        self._places = [places[row.bot] for row in game.ranking]  # among the entrants, by rank
        self._ranks = np.argsort(self._places) + 1  # by place
        self._meetings = self._rated_meetings(detailed)
        self.bots = [self._view(row, detailed) for row in self._rows[:detailed]]
        scores = [m.score for bot in self.bots for m in bot.met.values() if m.score is not None]
        self._scores = Scale.around(scores, 0, 1e-9)
        self._briefs = self._in_brief()
        self.bracket = game.bracket or []
        self._detailed_ranks = {bot.row.bot: bot.row.rank for bot in self.bots}
        self.trend = rendering.trend(
            game.skills.history(), [(bot.row.bot, self._place(bot.row)) for bot in self.bots]
        )

    def shade(self, met: Opponent) -> int:
        """Of its cell in the grid, from 0 to 8."""
        share = met.results.share if met.score is None else self._scores.place(met.score) / 100
        return round(share * 8)

    def pair_of(self, tie: TieSummary) -> str:
        """The ranks in the address of a tie's matches, if the page lists them."""
        first, second = (self._detailed_ranks.get(bot, 0) for bot in (tie.bots[0], tie.bots[-1]))
        return f"{first}-{second}" if first and second in self.bots[first - 1].met else ""

    def lists(self, names: Mapping[str, int]) -> dict[str, Any]:
        """For `templates/lists.js`. A pair is known by its ranks, the better first."""
        pairs = {}
        for bot in self.bots:
            for rank, (row, (wins, draws, losses), examples, _) in bot.met.items():
                if rank > bot.row.rank:
                    beaten = self.tally.pairs.results(self._place(row), self._place(bot.row)).wins
                    record = [wins, draws, beaten, losses - beaten]
                    pairs[f"{bot.row.rank}-{rank}"] = [*record, *examples]
        bots = [names[row.bot] for row in self.ranking[: self._listed]]
        return {"name": self.name, "bots": bots, "pairs": pairs, "briefs": self._briefs}

    def wanted_replays(self) -> Iterator[int]:
        """The most telling first. The bots take turns, so that each has its share of the room."""
        met = [[*bot.nearest, *bot.met.values()] for bot in self.bots]
        losses = ([_a_loss(other) for other in own if other.results.losses] for own in met)
        forfeits = ([fault.first_match for fault in bot.tally.faults] for bot in self.bots)
        mistakes = (
            [blunder.match for blunder in bot.accuracy.worst_moves]
            for bot in self.bots
            if bot.accuracy
        )
        turns = zip_longest(*losses, *forfeits, *mistakes)
        in_brief = (forfeit or loss for loss, forfeit, _ in self._briefs.values())
        others = (number for own in met for other in own for number in other.examples)
        return filter(None, chain(next(turns, ()), in_brief, chain.from_iterable(turns), others))

    def _place(self, row: Standing) -> int:
        return self._places[row.rank - 1]

    def _rated_meetings(self, detailed: int) -> Ints:
        """The two ranks, in order, of each pair that sets a detailed bot against another."""
        pairs = self.tally.pairs
        first, second = (self._ranks <= detailed)[pairs.bots.T]
        rows = np.flatnonzero(first != second)
        return np.sort(self._ranks[pairs.bots[rows[pairs.rated[rows].any(axis=1)]]], axis=1)

    def _view(self, row: Standing, detailed: int) -> BotView:
        place, pairs, met = self._place(row), self.tally.pairs, {}
        beyond = np.sort(self._meetings[self._meetings[:, 0] == row.rank, 1])
        beyond = beyond[beyond <= self._listed][:_LISTED_OPPONENTS]
        for other in [*self._rows[:detailed], *(self._rows[rank - 1] for rank in beyond)]:
            results = pairs.results(place, self._place(other))
            if results.matches:
                examples = pairs.examples(place, self._place(other))
                score = pairs.score(place, self._place(other))
                met[other.rank] = Opponent(other, results, examples, score)
        accuracy = self.mistakes.bots[place] if self.mistakes else None
        return BotView(row, self.tally.bot(place), accuracy, met)

    def _in_brief(self) -> dict[int, tuple[int, int, str]]:
        """By rank: a match that the bot lost, its first forfeit, and the reason for that."""
        pairs, briefs = self.tally.pairs, {}
        beaten_by = np.arange(len(self._places))  # itself, if nobody
        for side, losses in enumerate((pairs.rated[:, 2], pairs.rated[:, 0])):
            lost = pairs.bots[losses > 0]
            beaten_by[lost[:, side]] = lost[:, 1 - side]
        for row in self._rows[len(self.bots) : self._listed]:
            place = self._place(row)
            loss = pairs.examples(place, int(beaten_by[place])).widest_loss
            fault = self.tally.bot(place).faults[0] if row.forfeits else None
            briefs[row.rank] = (loss, fault.first_match, fault.reason) if fault else (loss, 0, "")
        return briefs


def _a_loss(opponent: Opponent) -> int:
    return opponent.examples.widest_loss or opponent.examples.first_forfeit


def report_page(
    database: Database, summary: Summary, *, with_replays: bool = True, with_details: bool = True
) -> str:
    rows = sum(len(game.ranking) for game in summary.games)
    # A long ranking leaves less room for the grids.
    cells = _MOST_CELLS // (1 + rows // 3000) // max(len(summary.games), 1)
    detailed, listed = max(int(cells**0.5), 1), _MOST_ROWS // (len(summary.games) + 1)
    while True:
        games = [GameView(summary, game, detailed, listed) for game in summary.games]
        body, lists = _tables(database, summary, games, listed, with_details)
        size = len(body.encode()) + len(lists)
        if size < _LARGEST_TABLES or listed < 2:
            break
        if detailed > 8:
            detailed //= 2
        else:
            detailed, listed = min(detailed, listed // 2), listed // 2
    in_turns = chain.from_iterable(zip_longest(*(game.wanted_replays() for game in games)))
    wanted = filter(None, in_turns if with_replays else ())
    title = ", ".join(summary.settings.games) if len(games) < 3 else count(len(games), "game")
    return render(
        "page.html",
        title=f"Arena results: {title}",
        body=body,
        lists=lists,
        replays=_replays(database, summary, wanted, LARGEST_PAGE - size, with_details),
    )


def replay_page(match: NamedMatch, place: Place = WHOLE, viewer: int | None = None) -> str:
    """It opens at `place`, with that player's view."""
    start = {"hand": place.hand or 1, "move": place.move or 0, "seat": viewer}
    replay = replay_of(match, Judge().review) | {"start": start}
    return page_of_replays(f"Arena: match {match.record.match}", [replay])


def page_of_replays(title: str, replays: list[dict[str, Any]]) -> str:
    keys = {replay["game"]: key_of(replay["game"]) for replay in replays}
    return render("replay.html", title=title, replays=replays, keys=keys)


def notebook_table(summary: Summary) -> str:
    return render("notebook.html", summary=summary, shown=columns(PLAIN, summary.by))


def _tables(
    database: Database, summary: Summary, games: list[GameView], listed: int, with_details: bool
) -> tuple[Markup, Markup]:
    """The page's body, and the data behind its lists."""
    names = {entry.name: number for number, entry in enumerate(summary.entries)}
    by_score = summary.by == SCORE
    shown = columns(_BY_SCORE if by_score else _COLUMNS, summary.by, summary.settings.seats)
    if by_score:
        shown.insert(3, SCORE_INTERVAL)

    def lay_out(ranking: list[Standing]) -> tuple[Scale, list[Standing], list[object]]:
        """The first rows become HTML. The tail is data, at a sixth of the size."""
        scale, tail = (score_scale if by_score else elo_scale)(ranking), list[object]()
        for row in ranking[_DRAWN_ROWS:listed]:
            figures = "|".join([column.write(row) for column in shown[2:]])
            tail.append([row.rank, names[row.bot], int(row.house), figures, scale.bar(row)])
        return scale, ranking[: min(_DRAWN_ROWS, listed)], tail

    body = render(
        "report.html",
        summary=summary,
        games=games,
        listed=listed,
        with_details=with_details,
        shown=shown,
        by_score=by_score,
        lay_out=lay_out,
    )
    last = database.last_match()
    lists = {
        "botNames": list(names),
        "games": [game.lists(names) for game in games],
        "overall": [names[row.bot] for row in (summary.overall or [])[:listed]],
        "lastMatch": last,
        "hasGaps": last != database.count(),
    }
    return Markup(body), script_json(lists)


def _replays(
    database: Database, summary: Summary, wanted: Iterator[int], room: int, with_details: bool
) -> Markup:
    """As many as fit, and the keys to their rule sets."""
    embedded: dict[int, str] = {}
    games, frames, deadline = set(), 0, thread_time() + _MOST_SECONDS
    shapes, drawn = Shapes(), 0  # and how many of them the embedded replays need
    judges = [Judge() for _ in summary.settings.games]
    known = {
        number: review
        for game in summary.games
        if game.mistakes
        for number, review in game.mistakes.reviews.items()
    }
    for number in wanted:
        if number in embedded:
            continue
        frames += _FRAMES_TO_FETCH
        if frames > _MOST_FRAMES or thread_time() > deadline:
            break
        try:
            record = database.record(number)
            if len(record.all_moves()) > _MOST_FRAMES:
                frames += _MOST_FRAMES // 100  # for the reading
                continue
            for seat, fault in () if with_details else record.faults.items():
                record.faults[seat] = fault._replace(detail="")
            match = named(database, record)
            if number in known:
                replay = replay_of(match, known[number].again, shapes)
            elif sum(judge.work for judge in judges) < _MOST_POSITIONS:
                replay = replay_of(match, judges[match.record.game].review, shapes)
            else:
                replay = unjudged_replay_of(match, shapes)
        except ArenaError:  # a run still has a report if its game fails, or has changed
            continue
        text = f'"{number}":' + str(script_json(replay))
        room -= len(text) + len(script_json(shapes.items[drawn:]))
        frames += sum(1 + len(frame.get("views", ())) for frame in replay["frames"])
        if room < 0:
            break
        embedded[number], drawn = text, len(shapes.items)
        games.add(replay["game"])
    keys = script_json({game: key_of(game) for game in sorted(games)})
    needed, replays = script_json(shapes.items[:drawn]), ",".join(embedded.values())
    return Markup(f'{{"keys":{keys},"shapes":{needed},"replays":{{{replays}}}}}')


def summarise_with_page(
    folder: Path, *, hurried: bool = False, with_details: bool = True
) -> Summary:
    """Summarise a run, and write its report.html: in a hurry, without mistakes or replays.

    A fault's details are its bot's own words, which a contest keeps from other teams.
    """
    with Database(folder) as database:
        summary = summarise(database, with_mistakes=not hurried)
        html = report_page(database, summary, with_replays=not hurried, with_details=with_details)
    draft = folder / f"{REPORT}.{os.getpid()}"
    try:
        draft.write_text(html, encoding="utf-8")
        draft.replace(folder / REPORT)
    except OSError as error:
        raise ArenaError(
            f"The matches are stored, but {folder / REPORT} cannot be written: {error.strerror}. "
            f"Make room, then write it with: {resume_command(folder)}"
        ) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    return summary
