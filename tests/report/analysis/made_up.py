"""Stores a run with the real pairing and no processes: each bot just names its total."""

import html
import re
from random import Random

from arena.entries.entry import Entry
from arena.pairing.choice import pairing_for
from arena.pairing.seeds import Dealer
from arena.referee.record import Hand, Record
from arena.sandbox.limits import Fault
from arena.store.database import Writer, create_database
from arena.store.settings import Lineup, Settings


def dice(mean=20, seed=1):
    rng = Random(seed)
    return lambda round_, rival: max(round(rng.gauss(mean, 5)), 0)


def steady(round_, rival):
    return 20


def broken(round_, rival):
    return None


def store(sh, name, bots, rounds, games=("playoff",), entrants=None, **more):
    """`bots` give their totals from the round and the rival's name, or None to forfeit."""
    names, settings = list(bots), Settings(list(games), rounds, 1, **more)
    entries = [Entry(name, name, "f" * 64) for name in names]
    entrants = entrants or [list(range(len(names)))] * len(games)
    lineup = Lineup(entrants, list(map(names.index, settings.gauntlets)), {})
    pairing, dealer, records = pairing_for(settings, lineup, names), Dealer(settings, entries), []
    while meetings := pairing.next_round():
        for match, game, round_, pair in meetings:
            first, second = (names[bot] for bot in pair)
            totals = bots[first](round_, second), bots[second](round_, first)
            faults = {seat: Fault("exception", "oops") for seat in (0, 1) if totals[seat] is None}
            hands, deal = [] if faults else [Hand("", totals)], dealer.deal(game, round_)
            record = Record(match, game, round_, deal, tuple(pair), hands, faults)
            records += pairing.accept([record])
    _write(sh.folder / name, settings, entries, lineup, pairing.planned, records)


def store_tables(sh, name, rounds, **more):
    """Each round lists its matches: the bots' letters, their totals or None, and the moves."""
    names = sorted({bot for matches in rounds for table, *_ in matches for bot in table})
    entries, records = [Entry(name, name, "f" * 64) for name in names], []
    for round_, matches in enumerate(rounds, 1):
        for table, totals, *moves in matches:
            faults = {
                at: Fault("exception", "oops") for at, own in enumerate(totals) if own is None
            }
            hands = [] if faults else [Hand("".join(moves), totals)]
            players = tuple(map(names.index, table))
            record = Record(len(records) + 1, 0, round_, "start", players, hands, faults)
            records.append(record._replace(timings=(None,) * len(table)))
    settings = Settings(["gone.py(n=4)"], len(rounds), 1, seats=len(table), **more)
    lineup = Lineup([list(range(len(names)))], [], {})
    _write(sh.folder / name, settings, entries, lineup, len(records), records)


def _write(folder, settings, entries, lineup, planned, records):
    folder.mkdir()
    create_database(folder, settings, entries, {"started": "", "versions": {}, "games": {}})
    with Writer(folder) as writer:
        writer.set_lineup(lineup, planned, entries)
        writer.add(records)


def shown(sh, arguments):
    """The terminal's report, on one line."""
    return " ".join(sh(f"report {arguments}").stdout.split())


def headline(sh, arguments):
    page = sh(f"report {arguments} --format html").stdout
    return html.unescape(re.search(r"<h1>(.*?)</h1>", page)[1])


def total(match, bot):
    return sum(hand.scores[match.players.index(bot)] for hand in match.hands)
