"""Reads deals as people type them, or save them from a spreadsheet."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any
from unicodedata import normalize

from arena.errors import UsageError
from arena.games.display import display_of
from arena.games.interface import Game, ListsDeals, is_forced, is_in_one_file, traits_of
from arena.spreadsheet import SEPARATORS, lone_cell, read_lines
from arena.store.settings import ALL_DEALS
from arena.text import one_line

MOST_MEGABYTES = 32
MOST_DEALS = 100_000
_LONGEST_LINE = 4000
_MOST_HEADINGS = 10
_BETWEEN_CARDS = re.compile(rf"[\s{SEPARATORS}\"'“”‘’\u200b\ufeff]+")  # noqa: RUF001
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")  # but not a spreadsheet's error, such as #REF!
_CARD = re.compile(r"(A|\d+)(?:\.0+)?([RB]?)")


def tidy_deal(game: Game, text: str) -> str:
    """The deal's proper text. Raises UsageError, with the cause, if it is not a deal."""
    refusal = f"'{one_line(text, 40)}' is not a deal of {game.name}"
    try:
        if is_in_one_file(game):
            return _own_deal(game, text.strip())
        deal = display_of(game).read_deal(_words(text))
    except UsageError as error:
        raise UsageError(f"{refusal}: {error}.") from None
    # Only a plug-in knows its own notation, so it sees the text as written first.
    spellings = [text.strip(), lone_cell(text), _unseparated(text)] if deal is None else [deal]
    causes = []
    for spelling in spellings:
        try:
            return game.start(spelling).deal
        except ValueError as error:
            causes.append(error)
    raise UsageError(f"{refusal}: {causes[0]}.")


def _own_deal(game: Game, text: str) -> str:
    """An opening is spelled in one way, so that it is known when it comes again."""
    from arena.games.position import NO_OPENING

    turn: Any = game.start(text)
    if traits_of(game).hands_apart:
        return text
    while is_forced(turn):
        turn = turn.apply(turn.forced_move())
    if turn.is_over:
        raise UsageError("it leaves the bots no move to make")
    return " ".join(map(str, turn.history)) or NO_OPENING


def read_deals(source: str, games: Sequence[Game], warn: Callable[[str], None]) -> list[str]:
    """The deals in a file, or with "all" every PLAY-OFF starter. Each must suit every game."""
    if source == ALL_DEALS:
        return _all_deals(games)
    deals: list[str] = []
    headings: list[str] = []
    # In the wrong encoding, only a heading can be spoilt.
    lines = read_lines(Path(source), None, megabytes=MOST_MEGABYTES, refusal=UsageError)
    # A game in one file may have any word or sign in a deal, so only a whole line is a comment.
    is_plain = any(map(is_in_one_file, games))
    for number, line in enumerate(lines, 1):
        text = (
            line if is_plain and line.lstrip()[:1] != "#" else _COMMENT.split(line, maxsplit=1)[0]
        )
        if len(text) > _LONGEST_LINE:
            raise UsageError(f"{source}, line {number}: too long. Put one deal on each line.")
        if not _unseparated(text):
            continue
        try:
            deals.append([tidy_deal(game, text) for game in games][-1])
        except UsageError as error:
            if is_plain or deals or len(headings) >= _MOST_HEADINGS or not _is_heading(text):
                raise UsageError(f"{source}, line {number}: {error}") from None
            headings.append(
                f"{source}, line {number}: '{one_line(text, 40)}' is taken as a heading."
            )
        if len(deals) > MOST_DEALS:
            raise UsageError(f"{source} holds more than {MOST_DEALS:,} deals. Split it.")
    if not deals:
        example = games[0].random_deal(Random(0)) if is_plain else "3 7 2"
        raise UsageError(f"{source} holds no deals. Put one on each line, as in: {example}")
    for heading in headings:
        warn(heading)
    return deals


def _all_deals(games: Sequence[Game]) -> list[str]:
    listed = []
    for game in games:
        if not isinstance(game, ListsDeals):
            raise UsageError(f"--deals all is for PLAY-OFF: {game.name} has too many deals.")
        listed.append(game.all_deals())
        if listed[-1] != listed[0]:
            raise UsageError(f"{games[0].name} and {game.name} have different deals. Name one.")
    return listed[0]


def _unseparated(text: str) -> str:
    return _BETWEEN_CARDS.sub(" ", text).strip()


def _words(text: str) -> list[str]:
    words = _unseparated(normalize("NFKC", text).upper().replace("/", " / ")).split()
    cards = [_CARD.fullmatch(word) for word in words]
    return [
        f"{'1' if card[1] == 'A' else card[1].lstrip('0') or '0'}{card[2]}" if card else word
        for word, card in zip(words, cards, strict=True)
    ]


def _is_heading(text: str) -> bool:
    """A real word, or mostly labels such as `c1`. A deal with one slip in it is neither."""
    words = [word for word in _words(text) if word != "/"]
    labels = [word for word in words if not _CARD.fullmatch(word) and re.search(r"[^\W\d]", word)]
    if 2 * len(labels) < len(words) or not labels:
        return False
    has_word = any(len(label) > 1 and not label[0].isdigit() for label in labels)
    return has_word or words == _words("A B C")  # a spreadsheet's own names for its columns
