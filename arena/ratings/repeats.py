"""Which matches are the same match again."""

from arena.referee.record import Record


def fingerprint(record: Record) -> int:
    """Equal, in one process, for the same moves by the same players, whichever hand came first."""
    players = record.players
    hands = [(players[at:] + players[:at], hand.text) for at, hand in enumerate(record.hands)]
    at_fault = [players[place] for place in record.faults]
    return hash((*sorted(hands), *sorted(players), *sorted(at_fault)))
