"""`report.html`: one file that needs no other, and stays under 5 MB for any run."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from markupsafe import Markup

from arena.errors import ArenaError
from arena.report.analysis.judge import Judge
from arena.report.analysis.named_match import NamedMatch, named
from arena.report.analysis.place import WHOLE, Place
from arena.report.analysis.ranking import Standing
from arena.report.analysis.summary import Summary
from arena.report.columns import PLAIN, columns
from arena.report.html.charts import Scale, elo_scale
from arena.report.html.frames import key_of, quick_replay_of, replay_of
from arena.report.html.game_view import GameView
from arena.report.html.rendering import render, script_json
from arena.store.database import Database
from arena.text import count

LARGEST_PAGE = 4_800_000  # the styles, scripts and keys come on top
_LARGEST_TABLES = 3_800_000
_MOST_FRAMES = 14_000  # of all replays together, which bounds the time to make them
_FRAMES_TO_FETCH = 3  # what reading a match costs, even one with no moves
_MOST_POSITIONS = 160_000  # for the solver, about a second's work
_MOST_CELLS = 15_000  # of all grids together
_DRAWN_ROWS = 100  # of one ranking
_MOST_ROWS = 18_000  # of all rankings together
# The plainest come first, since a phone shows only those without scrolling.
_COLUMNS = "rank name score_range mu could_rank above share wins draws losses forfeits elo interval"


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


def replay_page(match: NamedMatch, place: Place = WHOLE) -> str:
    """It opens at `place`."""
    replay = replay_of(match)
    title = f"Arena: match {match.record.match}"
    start = {"hand": place.hand or 1, "move": place.move or 0}
    key = key_of(replay["game"])
    return render("replay.html", title=title, replay=replay, key=key, start=start)


def notebook_table(summary: Summary) -> str:
    return render("notebook.html", summary=summary, shown=columns(PLAIN, summary.by))


def _tables(
    database: Database, summary: Summary, games: list[GameView], listed: int, with_details: bool
) -> tuple[Markup, Markup]:
    """The page's body, and the data behind its lists."""
    names = {entry.name: number for number, entry in enumerate(summary.entries)}
    shown = columns(_COLUMNS, summary.by)

    def lay_out(ranking: list[Standing]) -> tuple[Scale, list[Standing], list[object]]:
        """The first rows become HTML. The tail is data, at a sixth of the size."""
        scale, tail = elo_scale(ranking), list[object]()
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
    games, frames = set(), 0
    judges = [Judge() for _ in summary.settings.games]
    reviewed = (bot for game in summary.games if game.mistakes for bot in game.mistakes.bots)
    known = [blunder for bot in reviewed for blunder in bot.worst_moves]
    for number in wanted:
        if number in embedded:
            continue
        frames += _FRAMES_TO_FETCH
        if frames > _MOST_FRAMES:
            break
        try:
            record = database.record(number)
            for seat, fault in () if with_details else record.faults.items():
                record.faults[seat] = fault._replace(detail="")
            match = named(database, record)
            if sum(judge.work for judge in judges) < _MOST_POSITIONS:
                replay = replay_of(match, judges[match.record.game])
            else:
                replay = quick_replay_of(match, known)
        except ArenaError:  # a plug-in's run still has a report once the plug-in is gone
            continue
        text = f'"{number}":' + str(script_json(replay))
        room, frames = room - len(text) - 1, frames + len(replay["frames"])
        if room < 0:
            break
        embedded[number] = text
        games.add(replay["game"])
    keys = script_json({game: key_of(game) for game in sorted(games)})
    return Markup(f'{{"keys":{keys},"replays":{{{",".join(embedded.values())}}}}}')
