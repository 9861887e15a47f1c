"""What the organiser can do to a contest. Each is logged, and says what happened."""

import json
import time
from collections.abc import Sequence

from arena.contest.contest import ANNOUNCEMENTS, ORGANISER, PAUSED, Contest
from arena.contest.final.finals import (
    PUBLISHED,
    all_finals,
    complete_final,
    counting_final,
    make_count,
    make_public,
)
from arena.contest.handing_in.checking import check_versions
from arena.contest.handing_in.deadlines import EXTENSION_FOR_ALL, ON_TIME, UNKNOWN, Deadlines
from arena.contest.handing_in.versions import (
    ACCEPTED,
    REFUSED,
    Origin,
    Version,
    add_version,
    all_versions,
    next_position,
    place_in,
    select,
    set_time,
    version_with_id,
    versions_of,
)
from arena.contest.ladder.standings import FROZEN, snapshot_to_freeze
from arena.contest.ladder.storing import move_matches
from arena.contest.pages.site import update_site, write_site
from arena.contest.people.matching import ASSIGNED, Owner, remember
from arena.contest.people.teams import (
    Team,
    find,
    fold,
    look_up,
    named_key,
    note_lineup,
    team_for_key,
)
from arena.entries.candidate import Author
from arena.errors import ArenaError, UsageError
from arena.play.execution import ProgressListener
from arena.text import listed, printable

LONGEST_ANNOUNCEMENT = 1000


def add_team(contest: Contest, name: str) -> str:
    if roster := contest.settings.roster:
        raise UsageError(f"This contest's teams come from {roster}. Add a row there.")
    if not name or look_up(contest, name):
        raise UsageError("Give a name that no team has yet.")
    with contest.database.transaction():
        team = team_for_key(contest, named_key(name), name)
        contest.record_event("added the team", team.id)
    return f"Added {team.name}. Its link is on its page, under Teams."


def withdraw(contest: Contest, team: Team, *, withdrawn: bool = True) -> str:
    with contest.database.transaction():
        contest.database.update("teams", team.id, withdrawn=withdrawn)
        note_lineup(contest, team.id)
        contest.record_event("withdrew the team" if withdrawn else "reinstated the team", team.id)
    update_site(contest)
    if withdrawn:
        return f"{team.name} is withdrawn from the ladder and from later finals. Its work is kept."
    return f"{team.name} is back in the contest."


def extend(contest: Contest, team: Team | None, text: str | None) -> str:
    """For one team, or for all. With no time, the extension is taken back."""
    deadlines, whose = Deadlines(contest), team.name if team else "everyone"
    until = None if text is None else contest.read_time(text, end_of_day=True)
    usual = deadlines.for_all if team else contest.settings.deadline
    if usual is None:
        raise ArenaError("This contest has no deadline to extend. Set one in arena.toml.")
    if until is not None and until <= usual:
        raise UsageError(f"An extension must end after the deadline, {contest.in_words(usual)}.")
    with contest.database.transaction():
        if team:
            contest.database.update("teams", team.id, extension=until)
            note_lineup(contest, team.id)
        else:
            contest.database.set_fact(EXTENSION_FOR_ALL, until)
        what = f"extended the deadline to {contest.iso(until)}" if until else "ended the extension"
        contest.record_event(what + " for everyone" * (not team), team.id if team else None)
    if not team:
        update_site(contest)
    return f"The deadline for {whose} is now {contest.in_words(until or usual)}."


def restore(
    contest: Contest, team: Team, version: Version, origin: Origin | None = None
) -> Version:
    """As a new version, handed in now unless `origin` says otherwise. It waits for its check."""
    if not version.entry:
        raise ArenaError(f"Version {version.number} has no files to go back to. Choose another.")
    origin = origin or Origin(submitted_at=time.time())
    with contest.database.transaction():
        earlier = versions_of(contest, team.id)
        if earlier[-1].restores == version.id and earlier[-1].status != REFUSED:
            return earlier[-1]  # asked twice
        same = {"entry": version.stored_entry, "digest": version.digest, "note": version.note}
        place = {"restores": version.id, "position": next_position(earlier)}
        same["author"] = version.author  # so that it goes wherever that one is moved
        new = add_version(contest, team.id, origin, **same, **place)
        what = f"went back to version {version.number}, as version {new.number}"
        contest.record_event(what, team.id, origin.person or origin.sender)
    return new


def recheck(contest: Contest, teams: Sequence[Team], listener: ProgressListener) -> list[str]:
    """Refused versions that are newer than the one that counts. They keep their times."""
    wanted, versions, deadlines = [], all_versions(contest), Deadlines(contest)
    for team in teams:
        counting = deadlines.counting(team, versions[team.id])
        wanted += [
            (team, each)
            for each in versions[team.id]
            if each.status != ACCEPTED and (each.entry or each.upload)
            if not counting or each.position > counting.position
        ]
    check_versions(contest, [version for _, version in wanted], listener)
    lines = []
    for team, version in wanted:
        now = version_with_id(contest, version.id) or version
        if now.status == ACCEPTED:
            contest.record_event(f"accepted version {now.number} on checking it again", team.id)
        verdict = "is accepted" if now.status == ACCEPTED else f"is still refused: {now.detail}"
        lines.append(f"Version {now.number} of {team.name} {verdict.rstrip('.')}.")
    return lines or ["No refused version is waiting for another check."]


def undecided(contest: Contest, teams: Sequence[Team]) -> list[tuple[Team, Version]]:
    deadlines, versions = Deadlines(contest), all_versions(contest)
    return [
        (team, version)
        for team in teams
        for version in versions[team.id]
        if deadlines.lateness(team, version) == UNKNOWN
    ]


def decide(
    contest: Contest,
    chosen: Sequence[tuple[Team, Version]],
    *,
    late: bool | None,
    at: float | None = None,
) -> str:
    """Either whether these versions are late, or when they were handed in."""
    verdict = f"dated {contest.iso(at)}" if at else "late" if late else "on time"
    with contest.database.transaction():
        for team, version in chosen:
            contest.database.update("versions", version.id, decided_late=late)
            if at is not None:
                set_time(contest, version, at)
            contest.record_event(f"decided that version {version.number} is {verdict}", team.id)
    if not chosen:
        return "No version's lateness is unknown."
    names = [f"version {version.number} of {team.name}" for team, version in chosen]
    return f"Now {verdict}: {listed(names, 'version')}."


def assign(contest: Contest, number: str, who: str) -> str:
    """An author of a download that has been submitted, by the number or login that it showed."""
    rows = contest.database.rows("SELECT platform, id, name FROM authors ORDER BY seen_at DESC")
    found = [Author(*row) for row in rows if fold(row["id"]) == fold(number)]
    if not found:
        raise UsageError(
            f"No download so far had an author with the number or login '{number}'. "
            "Submit the download, and take it from the row that says how to assign."
        )
    said = _give(contest, who, found[0], [])
    return f"Work from {found[0].name} ({number}) {said} Submit the download again, for any more."


def move(contest: Contest, version: Version, who: str) -> str:
    """One that was taken for the wrong team's, with all else from its download's author."""
    if version.receipt:
        raise UsageError(f"Version {version.number} was sent through that team's own link.")
    author = Author(*json.loads(version.author)) if version.author else None
    same = select(contest, "WHERE id = ? OR entry = ?", version.id, version.stored_entry)
    return f"It {_give(contest, who, author, same)}"


def _give(contest: Contest, who: str, author: Author | None, work: list[Version]) -> str:
    """Its times, checks and matches go with it. Returns the end of a sentence."""
    (team, person), moved, now = find(contest, who), {}, []
    with contest.database.transaction():
        if author:
            remember(contest, author, Owner(team, ASSIGNED, person))
            note_lineup(contest, team.id)
            contest.record_event("assigned an author to the team", team.id)
            # What a person rightly handed in for a former team stays there.
            theirs = select(contest, "WHERE author = ?", json.dumps(author))
            work += [each for each in theirs if not person or each.person != person.id]
        own_id, name = (person.id, person.name) if person else (None, ORGANISER)
        for version in sorted({*work}, key=lambda each: each.position):
            if version.team != team.id:
                place = place_in(contest, team.id, own_id)
                contest.database.update("versions", version.id, **place, person=own_id, sender=name)
                moved[version.id] = version.team, team.id
                now.append(f"version {place['number']}")
                contest.record_event(
                    f"took version {version.number} away, as another's", version.team
                )
                contest.record_event(f"gave it {now[-1]}, which another team had", team.id)
        if moved:
            move_matches(contest, moved)
    if not moved:
        return f"goes to {team.name}."
    update_site(contest)
    again = " A final that has been played does not change." * bool(all_finals(contest))
    return f"has moved to {team.name}, as {listed(now, 'version')}.{again}"


def announce(contest: Contest, text: str | None) -> str:
    """With no text, the last one is taken back."""
    with contest.database.transaction():
        if text is None:
            if not (earlier := contest.announcements()):
                raise ArenaError("There is no announcement to take back.")
            contest.database.set_fact(ANNOUNCEMENTS, earlier[:-1])
        elif not (text := " ".join(text.split())) or len(text) > LONGEST_ANNOUNCEMENT:
            raise UsageError(f"An announcement has from 1 to {LONGEST_ANNOUNCEMENT} characters.")
        else:
            contest.announce(printable(text))
        contest.record_event("made an announcement" if text else "took an announcement back")
    update_site(contest)
    return "It is shown on every page, and in feedback." if text else "The last one is taken back."


def put_back(contest: Contest, team: Team, version: Version) -> Version:
    """As the organiser's repair. Having no time of its own, it is as late as that version is."""
    with contest.database.transaction():
        new = restore(contest, team, version, Origin(by_hand=True))
        deadlines = Deadlines(contest)
        was = deadlines.lateness(team, version)
        if deadlines.lateness(team, new) != was:  # the team had gone back to it already
            decide(contest, [(team, new)], late=was != ON_TIME)
    return new


def pause(contest: Contest, *, paused: bool) -> str:
    with contest.database.transaction():
        contest.database.set_fact(PAUSED, paused)
        contest.record_event("paused the ladder" if paused else "resumed the ladder")
    return "The server's ladder is paused." if paused else "The server's ladder plays again."


def freeze(contest: Contest, *, frozen: bool) -> str:
    with contest.database.transaction():
        if not (frozen and contest.database.fact(FROZEN)):
            contest.database.set_fact(FROZEN, snapshot_to_freeze(contest) if frozen else None)
        contest.record_event("froze the standings" if frozen else "unfroze the standings")
    update_site(contest)
    if frozen:
        return (
            "The public standings are frozen. The ladder plays on, and teams see their own matches."
        )
    return "The public standings are live again."


def choose_final(contest: Contest, number: int) -> str:
    """0 means none, so that marks come from the ladder."""
    if number:
        complete_final(contest, number)
    with contest.database.transaction():
        is_public = bool(contest.database.fact(PUBLISHED))
        make_count(contest, number or None)
        contest.record_event(f"made final {number} count" if number else "made no final count")
    update_site(contest)
    shown = f" The public pages now show {'it' if number else 'no final'}." * is_public
    return f"Marks now come from {f'final {number}' if number else 'the ladder'}.{shown}"


def publish(contest: Contest, *, published: bool, begins_site: bool = False) -> str:
    final = counting_final(contest)
    if published and not final:
        way_out = "Play one with: arena contest final"
        if all_finals(contest):
            way_out = "Finish the one that was begun with: arena contest final --resume"
        if any(each.results for each in all_finals(contest)):
            way_out = "Make one count with: arena contest finals --use N"
        raise ArenaError("No complete final counts, so there is no final to publish.").advising(
            way_out
        )
    with contest.database.transaction():
        make_public(contest, final.id if final and published else None)
        which = f"final {final.id}" if final else "the final"
        contest.record_event(f"{'published' if published else 'hid'} {which}")
    (write_site if begins_site else update_site)(contest)
    return f"The public pages {'now' if published else 'no longer'} show the final."
