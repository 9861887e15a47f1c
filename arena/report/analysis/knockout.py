"""A knockout's bracket as a report tells it, from its seeds and its stored matches."""

from dataclasses import dataclass

from arena.pairing.bracket import Bracket, Tie
from arena.pairing.choice import knockout_seeds
from arena.store.database import Database


@dataclass(frozen=True)
class TieSummary:
    """Each list has the better seed first, and has one item for a bye."""

    bots: list[str]
    seeds: list[int]
    points: list[float]
    card_points: list[int]
    winner: str | None  # None while it is open
    decided_by: str | None
    matches: list[int]


@dataclass(frozen=True)
class Stage:
    stage: str  # its name
    ties: list[TieSummary]  # empty until the stage before is decided


def bracket_of(database: Database, game: int, entrants: list[int]) -> list[Stage]:
    names = database.names
    bracket = Bracket(knockout_seeds(database.settings, entrants, names), database.settings.rounds)
    for record in database.records():
        if record.game == game:
            bracket.add(record)
    bracket.advance_to(bracket.stage_count - 1)

    def summary(tie: Tie) -> TieSummary:
        result = tie.result()
        return TieSummary(
            bots=[names[bot] for bot in tie.bots],
            seeds=[bracket.seeds[bot] for bot in tie.bots],
            points=tie.points(),
            card_points=tie.card_points(),
            winner=result and names[result[0]],
            decided_by=result and result[1],
            matches=sorted(record.match for record in tie.records.values()),
        )

    stages = bracket.stages + [[]] * (bracket.stage_count - len(bracket.stages))
    return [
        Stage(_name(2 ** (len(stages) - number)), list(map(summary, ties)))
        for number, ties in enumerate(stages)
    ]


def stages_won(bracket: list[Stage]) -> dict[str, float]:
    """How far each bot got. One that is still in has half a stage more than one that went out."""
    won: dict[str, float] = {}
    for number, stage in enumerate(bracket):
        for tie in stage.ties:
            for bot in tie.bots:
                won[bot] = number + (1.5 if bot == tie.winner else 0 if tie.winner else 0.5)
    return won


def _name(bots: int) -> str:
    return {2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}.get(bots, f"Last {bots}")
