"""What a user asks of a new run, and how that becomes its bots and settings."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.entries.candidate import Candidate, distinct_names
from arena.entries.discovery import BotArgument, Finder, Named, Warn
from arena.entries.snapshot import candidate_of
from arena.errors import UsageError
from arena.games.interface import Game, Traits, traits_of
from arena.games.position import NO_OPENING, FileGame
from arena.games.registry import game_names, load_game, with_options
from arena.ratings.sequential import Hypotheses
from arena.referee.game_check import check_quickly
from arena.runs.deals import read_deals
from arena.runs.params import Wanted
from arena.sandbox.limits import Limits
from arena.spreadsheet import lone_cell
from arena.store.database import open_checked
from arena.store.folder import DEALS
from arena.store.settings import (
    ADAPTIVE,
    ALL_DEALS,
    KNOCKOUT,
    MOST_BOTS,
    MOST_MATCHES,
    ROUND_ROBIN,
    SCORE,
    SEEDS,
    SWISS,
    TRUESKILL,
    WHOLE_RUN,
    Settings,
    anchor_among,
    tables_among,
)
from arena.text import listed

DEFAULT_ROUNDS, DUEL_MATCHES = 100, 10_000
_GUESSABLE = 2**36  # a bot can try about so many seeds in the time of a long run


@dataclass(frozen=True)
class Request:
    bots: Sequence[BotArgument | Named] | None  # None means every bot at hand
    games: Sequence[str]  # as `select_games` gives them, since no file is opened here
    rounds: int | None = None
    seed: int | None = None
    limits: Limits = field(default_factory=Limits)
    gauntlets: Sequence[BotArgument] = ()
    deals: str | None = None
    duel: Hypotheses | None = None
    reuse: Path | None = None
    out: Path | None = None
    rating: str = WHOLE_RUN
    pairing: str = ROUND_ROBIN
    seeding: Sequence[str] | None = None  # names, the best first, or the lines of a list of them
    found: Sequence[Candidate] = ()  # bots that need no finding, beside `bots`
    params: Wanted = field(default_factory=dict)
    by: str | None = None
    anchor: str | None = None
    opening: int | None = None
    one_rival: bool = False  # as in the settings


def bots_and_settings(
    request: Request, finder: Finder, warn: Warn
) -> tuple[list[Candidate], Settings]:
    """Raises UsageError for anything that can be seen to be wrong before a bot is loaded."""
    _check_options_agree(request)
    games = _games(request, warn)
    traits = traits_of(load_game(games[0]))
    if traits.seats > 2 and (request.duel or request.pairing != ROUND_ROBIN):
        raise only_for_two("A duel" if request.duel else f"--pairing {request.pairing}", games[0])
    deals = None
    if request.deals is not None:
        deals = read_deals(request.deals, [load_game(name) for name in games], warn)
    rounds = request.rounds
    if rounds is None:
        rounds = 2 * len(deals) if deals else DEFAULT_ROUNDS
    if request.pairing == KNOCKOUT and rounds > 2 and rounds % 2:
        rounds -= 1
        warn(f"A tie plays each deal from both seats, so it has at most {rounds} matches.")
    settings = Settings(
        games,
        rounds,
        _seed(request),
        request.limits,
        deals=deals,
        deals_name=request.deals and (ALL_DEALS if request.deals == ALL_DEALS else DEALS),
        duel=request.duel,
        rating=request.rating,
        pairing=request.pairing,
        by=request.by or (SCORE if traits.by_score else TRUESKILL),
        seats=traits.seats,
        one_rival=request.one_rival and traits.seats > 2,
    )
    settings = with_starts(settings)
    bots, gauntlets = _field(request, finder, games)
    if not 2 <= len(bots) <= MOST_BOTS:
        raise UsageError(
            f"A run needs at least two bots, and at most {MOST_BOTS:,}, not {len(bots):,}. "
            "'arena bots' lists the bots at hand. One can enter twice, as in: a=random b=random"
        )
    a_round = len(games) * {
        ROUND_ROBIN: tables_among(len(bots), len(gauntlets), settings.bots_a_table),
        KNOCKOUT: len(bots) - 1,
    }.get(request.pairing, len(bots) // 2)
    if a_round * rounds > MOST_MATCHES:
        raise UsageError(
            f"That is {a_round * rounds:,} matches, and the limit is {MOST_MATCHES:,}. "
            f"Use --rounds {MOST_MATCHES // a_round} or fewer."
        )
    has_luck = any(traits_of(load_game(name)).chance for name in games)
    if has_luck and settings.seed < _GUESSABLE and any(bot.main for bot in bots):
        warn(
            "A bot could find a seed this small by trying them all, and so foretell the luck. "
            "If the bots are strangers', leave out --seed."
        )
    for game in games:
        check_quickly(load_game(game))
    anchor = anchor_among(request.anchor, [bot.name for bot in bots])
    seeding = _seeding(request, bots, warn)
    return bots, replace(settings, gauntlets=gauntlets, seeding=seeding, anchor=anchor)


def duel_going_on(request: Request, matches: int | None) -> Request:
    """The duel that it reuses, with that one's game, limits and test, and its bots by default."""
    assert request.reuse
    with open_checked(request.reuse) as earlier:
        then, played, entries = earlier.settings, earlier.count(), earlier.entries
    if not then.duel:
        raise UsageError(f"{request.reuse} is a run, and not a duel. Use arena run --reuse.")
    if matches is not None and matches <= played:
        raise UsageError(f"That duel has played {played:,} matches. Give a larger --max-matches.")
    entries = sorted(entries, key=lambda each: each.name not in then.gauntlets)  # the one on test
    return replace(
        request,
        found=[] if request.bots else [candidate_of(each, request.reuse) for each in entries],
        games=then.games,
        opening=None,
        rounds=matches or max(2 * then.rounds, DUEL_MATCHES),
        limits=then.limits,
        duel=then.duel,
        by=then.by,
    )


def with_starts(settings: Settings) -> Settings:
    """Notes which games have one start, since a report may not have their files."""
    dealt = [name for name in settings.games if not has_one_start(load_game(name), settings.deals)]
    if dealt == settings.games:
        return settings
    return replace(settings, one_start=True, dealt_games=dealt)


def has_one_start(game: Game, deals: Sequence[str] | None = None) -> bool:
    """With secrets and no chance, the deals' text differs, but nothing follows from it."""
    if not isinstance(game, FileGame) or (traits := traits_of(game)).chance:
        return False
    if deals and not traits.secrets:  # each chosen deal is an opening
        return set(deals) == {NO_OPENING}
    return not game.opening


def with_opening(game: str, opening: int | None) -> str:
    return load_game(game if opening is None else with_options(game, opening=opening)).name


def only_for_two(what: str, game: str) -> UsageError:
    return UsageError(
        f"{what} sets one bot against another, and {game} has {traits_of(load_game(game)).seats} "
        "seats. Compare bots at this game in a round robin, which is what 'arena run' plays."
    )


def unlike(game: str, other: str) -> str:
    """Why the two cannot share a run, which has one kind of table and one ranking, if so."""

    def kind(traits: Traits) -> str:
        return f"has {traits.seats} seats and is ranked by {'score' if traits.by_score else 'wins'}"

    one, another = (kind(traits_of(load_game(name))) for name in (game, other))
    return f"{game} {one}, but {other} {another}." * (one != another)


def _games(request: Request, warn: Warn) -> list[str]:
    games = list(dict.fromkeys(with_opening(game, request.opening) for game in request.games))
    # Whoever asks for every game means every one that can be played with the rest.
    optional = game_names() if set(game_names()) <= set(games) else []
    for game in games[1:]:
        if difference := unlike(game, games[0]):
            if game not in optional or games[0] not in optional:
                raise UsageError(f"{difference} Play them in separate runs.")
            warn(f"{difference} So {game} is left out.")
            games.remove(game)
    return games


def _check_options_agree(request: Request) -> None:
    pairing = f"--pairing {request.pairing}"
    if request.gauntlets and request.pairing in (ADAPTIVE, SWISS, KNOCKOUT):
        raise UsageError(f"--gauntlet and {pairing} each choose who meets whom. Leave one out.")
    if request.deals is not None and request.pairing in (ADAPTIVE, SWISS):
        raise UsageError(
            f"--deals has each pair play a deal from both seats, but {pairing} makes new pairs "
            "for every round. Leave one out."
        )
    if request.seeding is not None and request.pairing != KNOCKOUT:
        raise UsageError("--seeding places bots in a bracket, so it needs --pairing knockout.")
    if request.pairing == KNOCKOUT and request.rounds == 1:
        raise UsageError("A knockout's tie plays a deal from both seats. Use --rounds 2 or more.")


def _seeding(request: Request, bots: Sequence[Candidate], warn: Warn) -> list[str]:
    if request.seeding is None:
        return []
    names = {bot.name for bot in bots}
    # A title or a heading names no bot, and so does no harm.
    written = [line if line in names else lone_cell(line) for line in request.seeding]
    # Letter case counts only where it must: a heading `Bot` is not the `bot` further down.
    others = {name.casefold(): name for name in sorted(names.difference(written))}
    spelled = (name if name in names else others.get(name.casefold()) for name in written)
    seeded = Counter(filter(None, spelled))
    if not seeded:
        raise UsageError(
            "--seeding names none of these bots. Enter them under the same names. "
            "A list has one name on each line, and nothing beside it."
        )
    if repeated := [name for name, times in seeded.items() if times > 1]:
        warn(f"The seeding repeats {listed(repeated, 'bot')}. Only a bot's first place counts.")
    if unseeded := sorted(names.difference(seeded)):
        warn(
            f"Seeded last, by lot, since the seeding does not rank them: {listed(unseeded, 'bot')}."
        )
    return list(seeded)


def _seed(request: Request) -> int:
    if request.reuse is None:
        return secrets.randbelow(SEEDS) if request.seed is None else request.seed
    with open_checked(request.reuse) as earlier:
        seed = earlier.settings.seed
    if request.seed not in (None, seed):
        raise UsageError(f"--reuse takes that run's seed, {seed}. Leave out --seed.")
    return seed


def _field(request: Request, finder: Finder, games: list[str]) -> tuple[list[Candidate], list[str]]:
    """The bots under distinct names, and the names of any whose pairings alone are played."""
    if request.duel:
        bots = distinct_names([*map(finder.one, request.bots or ()), *request.found])
        return bots, [bots[0].name]
    bots = finder.everything(games) if request.bots is None else finder.many(request.bots)
    bots += request.found
    by_name = {bot.name: place for place, bot in enumerate(distinct_names(bots))}
    runners, joining = [], []
    for argument in request.gauntlets:
        place = by_name.get(argument) if isinstance(argument, str) else None
        if place is None:
            runner = finder.one(argument)
            # One that is in the field already, however it is spelled, does not join it again.
            same = [at for at, bot in enumerate(bots) if bot.source == runner.source]
            same = [
                at for at in same if not (runner.named and at in runners and bots[at] != runner)
            ]
            place = same[0] if same else len(bots)
            if runner.named or not same:
                bots[place : place + 1] = [runner]
            joining.append(place)
        runners.append(place)
    # Those that joined come first, so that they are the ones to keep a name that is shared.
    order = list(dict.fromkeys([*joining, *range(len(bots))]))
    named = dict(zip(order, distinct_names([bots[place] for place in order]), strict=True))
    return list(named.values()), [named[place].name for place in dict.fromkeys(runners)]
