"""`report.html`: one file that needs no other, and stays under 5 MB for any run."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from markupsafe import Markup

from arena.analysis.summary import Summary
from arena.errors import ArenaError
from arena.referee.record import Record
from arena.report.html.frames import replay_of
from arena.report.html.game_view import GameView
from arena.report.html.rendering import render, script_json
from arena.store.database import Database
from arena.text import count

LARGEST_PAGE = 4_800_000
_LARGEST_TABLES = 3_500_000
_MOST_REPLAYS = 400
_MOST_CELLS = 15_000


def report_page(database: Database, summary: Summary, *, with_replays: bool = True) -> str:
    detailed = int((_MOST_CELLS / max(len(summary.games), 1)) ** 0.5)
    while True:
        games = [GameView(summary, game, detailed) for game in summary.games]
        body = render("report.html", summary=summary, games=games)
        pairs = script_json(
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
    return render(
        "page.html",
        title=f"Arena results: {title}",
        body=Markup(body),
        replays=replays,
        pairs=pairs,
    )


def replay_page(database: Database, record: Record) -> str:
    replays = Markup('{"%d":%s}') % (record.match, script_json(replay_of(database, record)))
    return render(
        "page.html",
        title=f"Arena: match {record.match}",
        body=None,
        replays=replays,
        pairs=script_json([]),
    )


def notebook_table(summary: Summary) -> str:
    return render("notebook.html", summary=summary)


def _replays(database: Database, wanted: Iterator[int], room: int) -> Markup:
    embedded: dict[int, Markup] = {}
    for number in wanted:
        if number in embedded:
            continue
        try:
            replay = script_json(replay_of(database, database.record(number)))
        except ArenaError:  # a plug-in's run still has a report once the plug-in is gone
            continue
        room -= len(replay) + 16
        if room < 0 or len(embedded) == _MOST_REPLAYS:
            break
        embedded[number] = replay
    return Markup(
        "{" + ",".join(f'"{number}":{replay}' for number, replay in embedded.items()) + "}"
    )
