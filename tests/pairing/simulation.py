"""Plays a pairing through with no bots: a result follows from the match and the two strengths."""

from random import Random

from arena.pairing.choice import pairing_for
from arena.referee.record import Hand, Record
from arena.store.settings import Lineup, Settings


def make(pairing, bots, rounds, seed=1, **more):
    settings = Settings(["playoff"], rounds, seed, pairing=pairing, **more)
    return pairing_for(settings, Lineup([list(range(bots))], [], {}), list(map(str, range(bots))))


def result(meeting, edge):
    """Each place in the list makes a bot stronger than the last by `edge` standard deviations."""
    lead = Random(str(meeting)).gauss(edge * (meeting.players[0] - meeting.players[1]), 1)
    hand = Hand("", (max(round(2 * lead), 0), max(-round(2 * lead), 0)))
    return Record(*meeting[:3], "", meeting.players, [hand], {})


def play(pairing, edge=0.3, arrival=None, stored=()):
    """With `arrival`, every round that can be begun is begun, and results come in any order."""
    records, waiting = {record.match: record for record in stored}, []
    pairing.restore(stored, min(set(range(1, len(records) + 2)) - records.keys()))
    while True:
        while (arrival or not waiting) and (meetings := pairing.next_round()):
            waiting += [meeting for meeting in meetings if meeting.match not in records]
        if not waiting:
            assert sorted(records) == list(range(1, pairing.planned + 1))
            return list(records.values())
        record = result(waiting.pop(arrival.randrange(len(waiting)) if arrival else 0), edge)
        records[record.match] = record
        pairing.accept([record])


def by_round(records):
    rounds = {}
    for record in sorted(records):
        rounds.setdefault(record.round, []).append(record.players)
    return rounds
