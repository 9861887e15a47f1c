"""The columns of a ranking, for a run, a ladder and a final, in every format that people read.

CSV and JSON have the fields of the rows themselves, as numbers.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from arena.report.sentences import figure, percent, signed
from arena.store.settings import SCORE


class Column(NamedTuple):
    key: str
    heading: str
    write: Callable[[Any], str]  # a row's figure, as plain text
    help: str = ""  # the report fills in its {order} and its {zero}
    short: str = ""  # the heading in a terminal, if that differs


def _place(row: Any) -> str:
    return str(row.rank or "")  # a baseline has none


def _places(row: Any) -> str:
    return _place(row) if row.best_rank == row.worst_rank else f"{row.best_rank}–{row.worst_rank}"


def _score_interval(row: Any) -> str:
    return f"{figure(row.score_low)} to {figure(row.score_high)}" * (row.score is not None)


def _score_range(row: Any) -> str:
    return figure(row.score) + f" ({_score_interval(row)})" * (row.score is not None)


def _score_error(row: Any) -> str:
    return f"±{figure(None if row.score is None else row.score_high - row.score)}"


def _above_next(row: Any) -> str:
    if row.chance_above_next is None:
        return ""
    return "≈ " * (not row.clear_of_next) + percent(row.chance_above_next)


def _record(row: Any) -> str:
    return f"{row.wins:,}–{row.draws:,}–{row.losses:,}" if row.matches else "none"


def _count(key: str, heading: str, help: str = "", short: str = "") -> Column:
    return Column(key, heading, lambda row: f"{getattr(row, key):,}", help, short)


_SCORE = (
    "Its mean total in a match. A forfeit scores the lowest total that anyone made, and that match "
    "is left out of the other bots’ means."
)
_ALL = (
    Column("rank", "#", _place, "The bot’s place, in order of {order}."),
    Column("name", "Bot", lambda row: row.bot, "Its name. Press it to see more about the bot."),
    Column("score", "Score", lambda row: figure(row.score), _SCORE),
    Column("score_error", "±", _score_error),
    Column("score_range", "Score", _score_range),
    Column(
        "mu",
        "Rating",
        lambda row: f"{row.mu:.2f}",
        "How strong the bot seems, from whom it beat and who beat it. An average bot has 25, "
        "and beating a strong bot counts for more. The method is called TrueSkill.",
    ),
    Column(
        "could_rank",
        "Could rank",
        _places,
        "Luck plays a part. These are the places that the bot could well take on other deals.",
    ),
    Column(
        "above",
        "Above next",
        _above_next,
        "The chance that the bot is really stronger than the one ranked just below it. "
        "50% is a toss-up.",
    ),
    Column(
        "share",
        "Points",
        lambda row: f"{row.share:.1%}" if row.rated else "–",
        "Its share of the points on offer: 1 for a win and ½ for a draw.",
    ),
    _count("wins", "Won", "Matches in which it scored more than its opponent, or won by forfeit."),
    _count("draws", "Drawn", "Matches in which both bots scored the same."),
    _count("losses", "Lost", "Matches that it lost, with its forfeits among them."),
    _count(
        "forfeits",
        "Forfeits",
        "Matches lost by a fault, such as a crash, an illegal move or running out of time. "
        "Press the number to see why.",
        "Forf.",
    ),
    Column(
        "elo",
        "Elo",
        lambda row: signed(row.elo),
        "Strength on the scale that chess uses, with {zero} at 0. A bot that is 100 above another "
        "takes about 64% of the points when they meet.",
    ),
    Column(
        "elo_error",
        "±95%",
        lambda row: f"±{(row.elo_high - row.elo_low) / 2:.0f}",
        "How far from that its true Elo may well be.",
    ),
    Column(
        "interval",
        "95% interval",
        lambda row: f"{signed(row.elo_low)} to {signed(row.elo_high)}",
        "Where the bot’s true Elo very probably lies. More matches make the bar shorter.",
    ),
    # A contest's own.
    Column("place", "Place", _place, short="#"),
    Column("team", "Team", lambda row: row.team),
    Column("could_be", "Could be", _places),
    Column("points", "Points", lambda row: f"{row.points:,.10g}"),
    Column("version", "Version", lambda row: str(row.version), short="Ver."),
    _count("matches", "Matches"),
    Column("record", "Won, drawn, lost", _record),
)
COLUMNS = {column.key: column for column in _ALL}
PLAIN = "rank name score_range mu elo interval could_rank share wins draws losses forfeits"
# It takes the place of Elo's interval, so that the page draws it in the same way.
SCORE_INTERVAL = Column(
    "interval",
    "95% interval",
    _score_interval,
    "Where the bot’s true mean score very probably lies. More matches make the bar shorter.",
)
_AT_LARGER_TABLES = {
    "share": "Its share of the points on offer. In each match its total is compared with each "
    "other bot’s, for 1 point if it is higher and ½ if they are level.",
    "wins": "Comparisons in which its total was the higher, or the other bot forfeited.",
    "draws": "Comparisons in which the two totals were level.",
    "losses": "Comparisons that it lost. A forfeit loses to every other bot at the table.",
}


def columns(keys: str, by: str = SCORE, seats: int = 2) -> list[Column]:
    """Those with these keys. Scores are shown only in a ranking by score."""
    helps = _AT_LARGER_TABLES if seats > 2 else {}
    return [
        COLUMNS[key]._replace(help=helps.get(key, COLUMNS[key].help))
        for key in keys.split()
        if by == SCORE or not key.startswith("score")
    ]
