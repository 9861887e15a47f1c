"""Which matches are the same match again."""

from arena.referee.record import Record


def course_of(record: Record) -> tuple[object, ...]:
    """Equal for the same moves by the same players, whichever hand came first."""
    players = record.players
    hands = [(players[at:] + players[:at], hand.text) for at, hand in enumerate(record.hands)]
    at_fault = [players[place] for place in record.faults]
    return *sorted(hands), *sorted(players), *sorted(at_fault)


def fingerprint(record: Record) -> int:
    """Of its course. It holds in one process only."""
    return hash(course_of(record))
