"""`report.html`: one file that needs no other, and stays under 5 MB for any run."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from arena.analysis.mistakes import Accuracy
from arena.analysis.pairs import Examples
from arena.analysis.ranking import Standing
from arena.analysis.summary import GameSummary, Summary
from arena.analysis.tally import BotTally
from arena.errors import ArenaError
from arena.referee.record import Record
from arena.report import sentences
from arena.report.html import charts
from arena.report.html.frames import replay_of
from arena.store.database import Database
from arena.text import count, duration

LARGEST_PAGE = 4_800_000
_LARGEST_TABLES = 3_500_000
_MOST_REPLAYS = 400
_MOST_CELLS = 15_000
_LISTED_OPPONENTS = 24  # in a larger field, a bot's row of the grid is its record by opponent


class BotView(NamedTuple):
    place: int  # among the game's entrants
    row: Standing
    tally: BotTally
    accuracy: Accuracy | None


class GameView:
    """A game's figures, with the bots that are shown in detail in order of rank."""

    def __init__(self, summary: Summary, game: GameSummary, detailed: int) -> None:
        self.name, self.tally, self.ranking = game.name, game.tally, game.ranking
        self.mistakes = game.mistakes
        places = {summary.entries[bot].name: place for place, bot in enumerate(game.tally.entrants)}
        self.bots = [
            BotView(
                place := places[row.bot],
                row,
                game.tally.bot(place),
                game.mistakes.bots[place] if game.mistakes else None,
            )
            for row in game.ranking[:detailed]
        ]
        self.trend = charts.trend(
            game.skills.history, [(bot.row.bot, bot.place) for bot in self.bots]
        )

    def pair_matches(self) -> dict[str, Examples]:
        """By the two bots' ranks, the best first, and from its side."""
        return {
            f"{upper.row.rank}-{lower.row.rank}": examples
            for rank, lower in enumerate(self.bots)
            for upper in self.bots[:rank]
            if any(examples := self.tally.pairs.examples(upper.place, lower.place))
        }

    def wanted_replays(self) -> Iterator[int]:
        """Taking turns: the leading pairs' matches, the forfeits, and the worst mistakes."""
        pairs = (number for matches in self.pair_matches().values() for number in matches)
        forfeits = (fault.first_match for bot in self.bots for fault in bot.tally.faults)
        worst = (bot.accuracy.worst_moves for bot in self.bots if bot.accuracy)
        mistakes = (blunder.match for blunder in chain(*zip_longest(*worst)) if blunder)
        return filter(None, chain.from_iterable(zip_longest(pairs, forfeits, mistakes)))


def report_page(database: Database, summary: Summary, *, with_replays: bool = True) -> str:
    detailed = int((_MOST_CELLS / max(len(summary.games), 1)) ** 0.5)
    while True:
        games = [GameView(summary, game, detailed) for game in summary.games]
        body = _render("report.html", summary=summary, games=games)
        pairs = _json(
            [
                {"bots": [bot.row.bot for bot in game.bots], "pairs": game.pair_matches()}
                for game in games
            ]
        )
        size = len(body.encode()) + len(pairs)
        if size < _LARGEST_TABLES or detailed < 2:
            break
        detailed = detailed * 2 // 3
    wanted = chain.from_iterable(zip_longest(*(game.wanted_replays() for game in games)))
    replays = _replays(database, filter(None, wanted), LARGEST_PAGE - size if with_replays else 0)
    title = ", ".join(summary.settings.games) if len(games) < 3 else count(len(games), "game")
    return _render(
        "page.html",
        title=f"Arena results: {title}",
        body=Markup(body),
        replays=replays,
        pairs=pairs,
    )


def replay_page(database: Database, record: Record) -> str:
    replays = Markup('{"%d":%s}') % (record.match, _json(replay_of(database, record)))
    return _render(
        "page.html",
        title=f"Arena: match {record.match}",
        body=None,
        replays=replays,
        pairs=_json([]),
    )


def notebook_table(summary: Summary) -> str:
    return _render("notebook.html", summary=summary)


def _replays(database: Database, wanted: Iterator[int], room: int) -> Markup:
    embedded: dict[int, Markup] = {}
    for number in wanted:
        if number in embedded:
            continue
        try:
            replay = _json(replay_of(database, database.record(number)))
        except ArenaError:  # a plug-in's run still has a report once the plug-in is gone
            continue
        room -= len(replay) + 16
        if room < 0 or len(embedded) == _MOST_REPLAYS:
            break
        embedded[number] = replay
    return Markup(
        "{" + ",".join(f'"{number}":{replay}' for number, replay in embedded.items()) + "}"
    )


def _json(value: object) -> Markup:
    """Safe inside a script element, which only a "<" could end or confuse."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


def _asset(name: str) -> Markup:
    return Markup(
        files("arena.report.html").joinpath("templates", name).read_text(encoding="utf-8")
    )


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.report.html"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        number="{:,}".format,
        share="{:.1%}".format,
        signed=sentences.signed,
        duration=duration,
        count=count,
    )
    environment.globals.update(
        sentences=sentences,
        asset=_asset,
        elo_scale=charts.elo_scale,
        LISTED_OPPONENTS=_LISTED_OPPONENTS,
    )
    return environment


def _render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)
