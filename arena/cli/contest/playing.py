"""The commands that start a contest and play its matches: init, play, final and serve."""

import contextlib
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli import options
from arena.cli.contest.common import contest_here, print_standings, tell
from arena.cli.options import is_given
from arena.cli.progress import Progress
from arena.cli.runs import PairingName
from arena.cli.streams import INTERRUPTED, outlast_the_terminal, say
from arena.errors import ArenaError, UsageError
from arena.sandbox.limits import Limits
from arena.text import count


def init(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Default: this one.")] = Path(),
    name: Annotated[str | None, Option(metavar="TEXT", help="Default: the folder's.")] = None,
    game: options.OneGame = options.DEFAULT_GAME,
    opening: options.Opening = None,
    baseline: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help="A house bot, or your own; repeatable. Default: house bots that play the game.",
        ),
    ] = None,
    roster: Annotated[
        Path | None, Option(metavar="FILE", help="A sheet of id and name, or a platform's export.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    team_column: Annotated[
        str, Option(metavar="HEADING", help="The roster's column of teams, such as Group.")
    ] = "",
    deadline: Annotated[
        str | None, Option(metavar="TIME", help='As in "2027-03-01 23:59".')
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="As in Europe/Berlin. Default: this computer's.")
    ] = None,
    move_time: options.MoveTime = Limits.move_time,
    load_time: options.LoadTime = Limits.load_time,
    memory: options.Memory = Limits.memory,
    sandbox: options.Sandbox = options.SandboxMode.AUTO,
    fresh: options.Fresh = False,
) -> None:
    """Make a folder a contest, with a commented arena.toml.

    Example: arena contest init spring --game combination --roster class.csv
    """
    from arena.contest.new import start_contest
    from arena.games.registry import is_file

    start_contest(
        folder,
        name=name,
        game=game if is_file(game) else options.one_game(game).name,
        opening=opening,
        limits=Limits(move_time, load_time, memory, sandbox.value, fresh),
        baselines=baseline or [],
        roster=roster,
        encoding=encoding,
        team_column=team_column,
        deadline=deadline,
        timezone=timezone,
        tell=say,
    )
    enter = "" if folder == Path() else f"cd {shlex.quote(str(folder))}, then "
    tell(f"Wrote {folder / 'arena.toml'}. Next: {enter}arena submit ENTRIES, or arena serve")


def play(
    workers: options.Workers = None,
    max_time: Annotated[
        str | None, Option(metavar="DURATION", help="45s (or 45), 90m, 8h. Stop then.")
    ] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Play the ladder until each version has its share, and write site/.

    Example: arena contest play --max-time 8h
    """
    from arena.contest.handing_in.checking import check_versions, waiting_versions
    from arena.contest.ladder.playing import Ladder
    from arena.contest.ladder.standings import refit, standings
    from arena.contest.pages.site import write_site

    execution, interrupted = options.execution(workers, max_time, scheduler), False
    with contest_here() as contest:
        outlast_the_terminal()
        with Progress() as progress:
            ladder = Ladder(contest, execution, progress)
            try:
                with Progress("bots") as checking:
                    check_versions(contest, waiting_versions(contest), checking)
                ladder.play()
            except KeyboardInterrupt:
                interrupted = True
        refit(contest)
        state = (
            "Some versions have yet to get their share"
            if ladder.owed()
            else "Every version has had its share"
        )
        say(f"Played {count(ladder.played, 'match')}. {state}.")
        print_standings(standings(contest))
        tell(f"Site: {write_site(contest).relative_to(contest.folder)}")
    raise typer.Exit(INTERRUPTED * interrupted)


def final(
    context: typer.Context,
    rounds: Annotated[
        int, Option(metavar="N", help="Deals to play; in a knockout, the most matches in a tie.")
    ] = 100,
    pairing: Annotated[PairingName, Option(help="Who meets whom.")] = PairingName.ROUND_ROBIN,
    by: Annotated[
        options.RankBy | None,
        Option(
            help="What gives the places. Default: score if the game asks for it, else points "
            "in a round robin, else trueskill."
        ),
    ] = None,
    baseline_deals: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            max=10_000,
            help="Deals against each baseline. Default: half of --rounds, from 10 to 100.",
        ),
    ] = None,
    out: options.Out = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List who would play, and stop.")] = False,
    resume: Annotated[bool, Option("--resume", help="Finish a final that was cut short.")] = False,
    reuse: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Final N again, playing only the teams that have changed."),
    ] = None,
    team: Annotated[
        str | None, Option(metavar="WHO", help="With --reuse: take only this team's change.")
    ] = None,
    workers: options.Workers = None,
    max_time: options.MaxTime = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Play the final, among the versions that count.

    Example: arena contest final --rounds 200
    """
    from arena.contest.final.plan import FinalOptions, plan_final
    from arena.contest.final.playing import outcome_of, play_final, record_final, unfinished_final
    from arena.contest.people.teams import find
    from arena.report.terminal.ranking_table import print_report
    from arena.runs.session import Interrupted

    planning = ("rounds", "pairing", "by", "baseline_deals")
    if reuse and any(is_given(context, name) for name in planning):
        raise UsageError(
            "--reuse plays that final as it was. Leave out --rounds, --pairing, --by and "
            "--baseline-deals."
        )
    if team and not reuse:
        raise UsageError("--team plays a final again for one team. Add --reuse and its number.")
    if resume and any(is_given(context, name) for name in (*planning, "out", "dry_run", "reuse")):
        raise UsageError(
            "--resume finishes the final as it was planned. Leave out its other options."
        )
    execution, status = options.execution(workers, max_time, scheduler), 0
    with contest_here() as contest:
        if resume:
            chosen = unfinished_final(contest)
            say(f"Finishing final {chosen.id}, with the versions and rules that it began with.")
        else:
            wanted = FinalOptions(rounds, pairing.value, baseline_deals, by and by.value)
            plan = plan_final(contest, wanted, reuse, find(contest, team)[0] if team else None)
            for line in plan.lines(workers):
                tell(line) if dry_run else say(line)
            if dry_run:
                plan.check_can_start(contest)
                return
            chosen = record_final(contest, plan, out)
        outlast_the_terminal()
        try:
            with Progress() as progress:
                summary = play_final(contest, chosen, execution, progress)
        except Interrupted:
            summary, status = None, INTERRUPTED
        if not summary:
            say("A final counts only when complete. To go on: arena contest final --resume")
            raise typer.Exit(status)
        print_report(summary, Path(chosen.folder))
        for line in outcome_of(contest, chosen.id):
            tell(line)


def serve(
    folder: Annotated[
        Path, Argument(metavar="FOLDER", help="The contest. Default: this folder.")
    ] = Path(),
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(metavar="N", min=0, max=65_535, help="0 takes any free one.")
    ] = 8000,
    url: Annotated[
        str | None, Option(metavar="ADDRESS", help="Its public address, as behind a proxy.")
    ] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    allow_partial_sandbox: Annotated[
        bool, Option("--allow-partial-sandbox", help="Start though bots cannot be fully confined.")
    ] = False,
) -> None:
    """Serve a contest's site, take uploads and play its ladder.

    Example: arena serve --host 0.0.0.0
    """
    from arena.contest.settings import public_address

    if sys.platform == "win32":
        raise ArenaError("A server runs strangers' code, so it needs Linux. Use WSL 2.")
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise ArenaError("The server is an extra. In Arena's folder, type: pip install '.[server]'")
    from arena.server.start import serve

    execution = options.execution(workers, None, scheduler)
    url = url and public_address(url)
    outlast_the_terminal()
    with contextlib.suppress(KeyboardInterrupt):
        serve(folder, host, port, url, execution, allow_partial_sandbox, tell, say)
    say("The server has stopped. Everything that it acknowledged is stored.")
