"""The commands by which the organiser changes who plays, and what counts."""

from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli.contest.common import WHO_HELP, Who, contest_here, tell
from arena.cli.progress import Progress
from arena.errors import UsageError

WhoOrAll = Annotated[str | None, Argument(metavar="WHO", help=f"{WHO_HELP} Default: every team.")]
Undo = Annotated[bool, Option("--undo", help="Take it back.")]


def assign(
    author: Annotated[str, Argument(metavar="AUTHOR", help="The platform's number, or login.")],
    who: Who,
    version: Annotated[
        int | None, Option(metavar="N", help="Move this version. AUTHOR is then its present team.")
    ] = None,
) -> None:
    """Say whose a download's author is, and move their work there.

    Example: arena contest assign 4711 s1002
    """
    from arena.contest import actions
    from arena.contest.handing_in.versions import numbered
    from arena.contest.people.teams import find

    with contest_here() as contest:
        if version is None:
            tell(actions.assign(contest, author, who))
        else:
            tell(actions.move(contest, numbered(contest, find(contest, author)[0], version), who))


def decide(
    who: WhoOrAll = None,
    late: Annotated[bool | None, Option("--late/--on-time", help="Which it was.")] = None,
    at: Annotated[str | None, Option(metavar="TIME", help="Or when it was handed in.")] = None,
    version: Annotated[
        int | None, Option(metavar="N", help="Default: each whose lateness is unknown.")
    ] = None,
) -> None:
    """Say whether versions were handed in on time.

    Example: arena contest decide owls --on-time
    """
    from arena.contest import actions
    from arena.contest.handing_in.versions import numbered
    from arena.contest.people.teams import teams_called

    if (late is None) == (at is None):
        raise UsageError("Give one of --on-time, --late and --at TIME.")
    if version is not None and not who:
        raise UsageError("Say whose --version it is, as in: arena contest decide owls --version 2")
    with contest_here() as contest:
        teams = teams_called(contest, who)
        chosen = (
            actions.undecided(contest, teams)
            if version is None
            else [(teams[0], numbered(contest, teams[0], version))]
        )
        when = contest.read_past_time(at) if at else None
        tell(actions.decide(contest, chosen, late=late, at=when))


def extend(
    who: WhoOrAll = None,
    until: Annotated[str | None, Option(metavar="TIME", help="The new deadline.")] = None,
    undo: Undo = False,
) -> None:
    """Extend the deadline, for one team or for all.

    Example: arena contest extend owls --until "2027-03-03 12:00"
    """
    from arena.contest import actions
    from arena.contest.people.teams import find

    if bool(until) == undo:
        raise UsageError(
            'Give either the new deadline, as in --until "2027-03-03 12:00", or --undo.'
        )
    with contest_here() as contest:
        tell(actions.extend(contest, find(contest, who)[0] if who else None, until or None))


def recheck(who: WhoOrAll = None) -> None:
    """Check refused versions again. They keep their times.

    Example: arena contest recheck
    """
    from arena.contest import actions
    from arena.contest.people.teams import teams_called

    with contest_here() as contest, Progress("bots") as progress:
        lines = actions.recheck(contest, teams_called(contest, who), progress)
    for line in lines:
        tell(line)


def restore(
    who: Who,
    version: Annotated[int, Argument(metavar="VERSION", help="The number to go back to.")],
    at: Annotated[str | None, Option(metavar="TIME", help="When they asked. Default: now.")] = None,
) -> None:
    """Go back to an earlier version, as a new one.

    Example: arena contest restore owls 2
    """
    from arena.contest import actions
    from arena.contest.handing_in.checking import check_versions
    from arena.contest.handing_in.versions import REFUSED, Origin, numbered
    from arena.contest.listing import version_rows
    from arena.contest.people.teams import find

    with contest_here() as contest, Progress("bots") as progress:
        team, _ = find(contest, who)
        origin = Origin(submitted_at=contest.read_past_time(at)) if at else None
        new = actions.restore(contest, team, numbered(contest, team, version), origin)
        check_versions(contest, [new], progress)
        [row] = [row for row in version_rows(contest, [team]) if row["version"] == new.number]
    late = " It is late." * (row["late"] == "yes")
    tell(
        f"Version {new.number} of {team.name} is version {version} again, "
        f"and is {row['status']}.{late} {row['detail']}"
    )
    raise typer.Exit(int(row["status"] == REFUSED))


def withdraw(who: Who, undo: Undo = False) -> None:
    """Take a team out of the ladder and the final.

    Example: arena contest withdraw owls
    """
    from arena.contest import actions
    from arena.contest.people.teams import find

    with contest_here() as contest:
        tell(actions.withdraw(contest, find(contest, who)[0], withdrawn=not undo))


def freeze(undo: Undo = False) -> None:
    """Keep the public standings as they are now.

    Example: arena contest freeze
    """
    from arena.contest import actions

    with contest_here() as contest:
        tell(actions.freeze(contest, frozen=not undo))


def publish(undo: Undo = False) -> None:
    """Show the final that counts on the public pages.

    Example: arena contest publish
    """
    from arena.contest import actions

    with contest_here() as contest:
        tell(actions.publish(contest, published=not undo, begins_site=True))


def erase(
    who: Annotated[str, Argument(metavar="WHO", help="A person's id, email or name.")],
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase a person, and the work that was theirs alone, for good.

    Example: arena contest erase s1002
    """
    from arena.contest.people import erasing

    with contest_here() as contest:
        was_cut_short = erasing.finish_erasing(contest)
        if was_cut_short:
            tell("Erased what was left of the last person, whose erasing was cut short.")
        try:
            subject = erasing.subject_of(contest, who)
        except erasing.Nobody:
            if was_cut_short:
                return
            raise
        if not yes:
            typer.confirm(f"Erase {subject.name}? This cannot be undone.", abort=True, err=True)
        tell(erasing.erase(contest, subject))


def announce(
    text: Annotated[str | None, Argument(metavar="TEXT", help="What to say, in quotes.")] = None,
    undo: Annotated[bool, Option("--undo", help="Take the last one back.")] = False,
) -> None:
    """Show a message on every page, and in feedback.

    Example: arena contest announce "NumPy is now installed."
    """
    from arena.contest import actions

    if undo == (text is not None):
        raise UsageError("Give the text in quotes, or else --undo.")
    with contest_here() as contest:
        tell(actions.announce(contest, text))
