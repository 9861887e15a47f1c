"""The commands about the games themselves: play, solve, study and games."""

import json
from collections.abc import Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from arena.cli import options
from arena.cli.options import SandboxMode, TableOrJson, is_given, rules_here
from arena.cli.streams import say
from arena.errors import ArenaError
from arena.sandbox.limits import Limits
from arena.workspace import WORKING_FOLDER

if TYPE_CHECKING:
    from arena.study import Findings

_STUDY_KEY = """\
Moves a hand, choices a turn and forced moves are under random play.
Opener: the share of first hands that the opener wins. Draws: drawn matches.
Exact figures are over all deals, each counted once, and under best play for
Opener and Draws. Otherwise those two come from greedy playing itself. The last
two columns are the upper bot's share against the lower.
Intervals are 95%."""


def play(
    context: Context,
    bot: options.OneBot,
    game: options.OneGame = options.DEFAULT_GAME,
    deal: Annotated[
        str | None, Option(metavar="TEXT", help="The deal. Default: a random one.")
    ] = None,
    second: Annotated[bool, Option("--second", help="Let the bot open hand 1.")] = False,
    opening: options.Opening = None,
    seed: options.Seed = None,
    move_time: options.MoveTime = Limits.move_time,
    sandbox: options.Sandbox = SandboxMode.AUTO,
) -> None:
    """Play a match against a bot, and learn the rules.

    Example: arena play greedy --deal "3 7 2"
    """
    from random import Random

    from arena.authoring.practice import play_against
    from arena.games.registry import load_game
    from arena.runs.deals import tidy_deal
    from arena.runs.request import with_opening

    limits = Limits(move_time, sandbox=sandbox.value)
    [game], limits = rules_here(context, [options.one_game(game).name], limits)
    rules, rng = load_game(with_opening(game, opening)), Random(seed)
    text = rules.random_deal(rng) if deal is None else tidy_deal(rules, deal)
    play_against(bot, rules, text, int(second), rng, limits, WORKING_FOLDER, say)


def solve(
    context: Context,
    deal: Annotated[list[str], Argument(metavar="DEAL", help='The deal, such as "3 7 2".')],
    game: options.OneGame = options.DEFAULT_GAME,
    moves: Annotated[str, Option(metavar="TEXT", help='Moves already made, such as "2 4".')] = "",
    match: Annotated[bool, Option("--match", help="Count both hands, not this one alone.")] = False,
    budget: Annotated[
        int | None,
        Option(metavar="N", min=1, help="The most positions to search. Default: a second's worth."),
    ] = None,
) -> None:
    """Show each legal move's value, and a best line.

    Example: arena solve "3 7 2" --moves "2 4"
    """
    from arena.games.interface import State, carry_on, play_through
    from arena.games.position import FileGame
    from arena.report.terminal.positions import print_solution
    from arena.runs.deals import tidy_deal

    if not is_given(context, "game"):
        [game], _ = rules_here(context, [game], Limits())
    rules = options.one_game(game)
    state: State
    if isinstance(rules, FileGame):
        state = rules.after(deal, moves)
    else:
        state = play_through(rules.start(tidy_deal(rules, " ".join(deal))), moves)
    print_solution(carry_on(state) if match else state, match=match, budget=budget)


def study(
    game: Annotated[
        list[str] | None, Option(metavar="NAME", help="A rule set; repeatable. Default: all.")
    ] = None,
    rounds: Annotated[
        int,
        Option(
            metavar="N",
            min=2,
            max=100_000,
            help="Matches of minimax; other samples are ten times this.",
        ),
    ] = 100,
    seed: Annotated[int, Option(metavar="N", help="Fixes the samples.")] = 1,
    workers: options.Workers = None,
    output: options.Format = TableOrJson.TABLE,
) -> None:
    """Measure the rule sets side by side.

    Example: arena study --game combination --game combination-piles
    """
    from arena.games.registry import select_games
    from arena.study import study

    findings = list(study(select_games(game or ["all"]), rounds, seed, workers, say))
    if output is TableOrJson.TABLE:
        _print_findings(findings)
        return
    rows = [
        {"game": row.game}
        | {field.name: getattr(row, field.name)._asdict() for field in fields(row)[1:]}
        for row in findings
    ]
    print(json.dumps({"seed": seed, "rounds": rounds, "games": rows}, indent=2))


def check_game(
    game: Annotated[str, Argument(metavar="FILE", help="A game's file, or an installed game.")],
) -> None:
    """Test a game, and name the first rule that it breaks.

    Example: arena check-game nim.py
    """
    from arena.games.interface import traits_of
    from arena.testing import tried_game

    rules, warnings = tried_game(game, matches=20, seed=0)
    seats, chance, secrets, by_score = traits_of(rules)
    print(
        f"{rules.name} has {seats} seats, {'no ' * (not chance)}chance and "
        f"{'no ' * (not secrets)}secrets. It is ranked by {'score' if by_score else 'wins'}."
    )
    for warning in warnings:
        print(f"Warning: {warning}")
    print(f"{rules.name} passed.")


def games(
    word: Annotated[
        str, Argument(metavar="[WORD]", help="Only those with this in their name or title.")
    ] = "",
    everything: Annotated[bool, Option("--all", help="Add OpenSpiel's. Any filter does.")] = False,
    players: Annotated[int | None, Option(metavar="N", help="Only those for this many.")] = None,
    chance: Annotated[
        bool | None, Option("--chance/--no-chance", help="Only those with it, or without.")
    ] = None,
    secrets: Annotated[
        bool | None, Option("--secrets/--no-secrets", help="Only those with them, or without.")
    ] = None,
    output: options.Format = TableOrJson.TABLE,
) -> None:
    """List the installed games.

    Example: arena games poker --players 2
    """
    from arena.report.terminal.console import plain_console, plain_table

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    filters = {"players": players, "chance": chance, "secrets": secrets}
    wanted = {key: value for key, value in filters.items() if value is not None}
    everything = everything or bool(word or wanted)
    rows = [
        row
        for row in _described_games(with_openspiel=everything)
        if wanted.items() <= row.items() and letters(word) in letters(row["game"] + row["about"])
    ]
    if output is TableOrJson.JSON:
        print(json.dumps(rows, indent=2))
        return
    if not rows:
        print("No game is like that. 'arena games --all' lists every one.")
        return
    headings = ("Players", "Chance", "Secrets", "Ranked by") if everything else ("From", "About")
    table = plain_table("Game", *headings, left=range(5))
    table.columns[0].no_wrap = table.columns[1].no_wrap = True
    for row in rows:
        if everything:
            has = ("yes" if row[key] else "" for key in ("chance", "secrets"))
            table.add_row(row["game"], str(row["players"]), *has, row["by"])
        else:
            table.add_row(row["game"], row["from"], row["about"] + ", if named" * row["if_named"])
    plain_console().print(table)
    if not everything:
        say("'arena games --all' adds OpenSpiel's, such as chess, Go, Hearts and poker.")


def _described_games(*, with_openspiel: bool) -> Iterator[dict[str, Any]]:
    from arena.games.interface import traits_of
    from arena.games.registry import GROUP, game_names, game_targets, load_game
    from arena.installed import entry_points

    packages = {point.name: point.package for point in entry_points(GROUP)}
    usual, names = game_names(), list(game_targets())
    if with_openspiel:
        try:
            from arena.games import openspiel

            names += openspiel.names()
        except ArenaError as error:
            say(str(error))
    for name in dict.fromkeys([*usual, *names]):
        try:
            game = load_game(name)
        except ArenaError as error:
            say(str(error))
            continue
        traits = traits_of(game)
        yield {
            "game": name,
            "players": traits.seats,
            "chance": traits.chance,
            "secrets": traits.secrets,
            "by": "score" if traits.by_score else "wins",
            "from": packages.get(name, "open-spiel"),
            "about": (game.__doc__ or "").strip().partition("\n")[0].lstrip("# "),
            "if_named": name not in usual,
        }


def _print_findings(findings: "list[Findings]") -> None:
    from rich.text import Text

    from arena.report.terminal.console import plain_console, plain_table

    styles = (".2f", ".2f", ".1%", ".0%", ".0%", ".0%", ".0%")
    table = plain_table(
        "Game", "Moves", "Choices", "Forced", "Opener", "Draws", "greedy\nrandom", "minimax\ngreedy"
    )
    table.padding = 0
    for row in findings:
        cells = []
        for field, style in zip(fields(row)[1:], styles, strict=True):
            value, low, high, exact = getattr(row, field.name)
            if exact:
                interval = "exact"
            elif style == ".0%":  # a share's interval is lopsided near its ends
                interval = f"{100 * low:.0f}-{high:.0%}"
            else:
                interval = f"±{high - value:{style}}"
            cells.append(Text.assemble(f"{value:{style}}\n", (interval, "dim")))
        table.add_row(row.game, *cells)
    console = plain_console()
    console.print(table)
    console.print(_STUDY_KEY, style="dim")
