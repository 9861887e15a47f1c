"""`arena submit` in a contest: each changed entry becomes a numbered version of its team's."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from typing import NamedTuple

from arena.authoring.submit import ENTERED, REFUSED, REPLACED, SKIPPED, UNCHANGED
from arena.contest.contest import ORGANISER, Contest
from arena.contest.handing_in import versions
from arena.contest.handing_in.deadlines import LATE, UNKNOWN, Deadlines
from arena.contest.handing_in.versions import Files, Origin, Version, last_accepted, versions_of
from arena.contest.people.erased import Erased
from arena.contest.people.matching import ASSIGNED, BY_NAME, Matcher, Owner, remember
from arena.contest.people.teams import Team, find, look_up, named_key, team_for_key
from arena.entries import platforms
from arena.entries.candidate import Author, Candidate, Skipped, Stamp, distinct_names, name_of
from arena.entries.files import BadEntry, cause_of
from arena.errors import UsageError
from arena.text import printable


class Row(NamedTuple):
    source: str
    bot: str | None
    outcome: str
    detail: str
    team: str | None = None
    version: int | None = None


@dataclass(frozen=True)
class Instructions:
    """What the organiser says of a submission, beyond its files."""

    team: str | None = None
    time_of: Callable[[Owner], float | None] = lambda owner: None
    named_alone: bool = False  # so that an earlier version, given again, is meant to come back
    main_chosen: bool = False
    is_one_time: bool = False  # for everything in it


@dataclass
class _Item:
    """One author's work, on its way in."""

    sources: Sequence[str]
    name: str
    author: Author | None
    stamp: Stamp
    cause: str = ""  # why it has no files
    is_skipped: bool = False
    files: Files | None = None
    notes: list[str] = field(default_factory=list)
    owner: Owner = Owner(None, "")  # noqa: RUF009 (a tuple)
    version: Version | None = None
    is_new: bool = False
    is_old: bool = False  # its author handed it in for another team
    is_erased: bool = False


def take_in(
    contest: Contest,
    bots: Sequence[Candidate],
    skipped: Sequence[Skipped],
    instructions: Instructions,
    check: Callable[[Sequence[Version]], None],
) -> list[Row]:
    """The versions are stored before they are checked, so a kill meanwhile loses none."""
    if instructions.team and len(bots) + len(skipped) > 1:
        raise UsageError("--team says whose one entry is, and here are several. Submit it alone.")
    items = [
        _Item([origin], name_of(Path(origin)), author, stamp, _sentence(cause), is_skipped=True)
        for origin, cause, author, stamp in skipped
    ]
    is_stored = False
    try:
        for bot, unique in zip(bots, distinct_names(bots), strict=True):
            items.append(_item_of(contest, bot, unique.name))
            if instructions.team and not bot.author:  # so that the next download finds its team
                items[-1].author = _author_above(Path(bot.origin))
        with contest.database.transaction():
            before = {team.id: each for team, each in versions.current_versions(contest)}
            _find_owners(contest, items, instructions.team)
            for item in sorted(items, key=lambda item: item.stamp.serial):
                if item.owner.team:
                    _add(contest, item, item.owner.team, instructions)
        is_stored = True
    finally:
        for item in items:
            if item.files and not (is_stored and item.is_new):
                versions.discard_files(contest, item.files.entry)
    check([*{each.id: each for item in items if (each := _to_check(contest, item))}.values()])
    _note_rivalries(items)
    rows = [row for item in items for row in _rows(contest, item, before)]
    return sorted(rows, key=lambda row: row.source)


def _sentence(cause: str) -> str:
    """With a capital, unless it begins with a file's name."""
    return f"{cause[0].upper() if cause.split()[0].isalpha() else cause[0]}{cause[1:]}."


def _item_of(contest: Contest, bot: Candidate, unique_name: str) -> _Item:
    name = bot.name if contest.settings.roster else unique_name
    item = _Item([bot.origin, *bot.also_from], name, bot.author, bot.stamp)
    try:
        if bot.main is None:
            raise BadEntry("it is installed; list it among the baselines in arena.toml")
        item.files = versions.store_files(contest, bot)
    except BadEntry as error:
        item.cause = _sentence(cause_of(error))
    return item


def _author_above(path: Path) -> Author | None:
    """Of a file that was picked out of a download."""
    sent = platforms.recognised([path, *path.parents], alone=True)
    return next((each.author for each in sent.values()), None)


def _find_owners(contest: Contest, items: list[_Item], team: str | None) -> None:
    matcher = Matcher(contest, [item.author for item in items if item.author])
    erased = Erased(contest)
    for item in items:
        was_erased = not team and erased.knows(item.author or Author("", "", item.name))
        if was_erased and not matcher.knows(item.author, item.name):
            item.is_erased = True
            continue
        if team and not (contest.settings.roster or look_up(contest, team)):
            item.owner = Owner(team_for_key(contest, named_key(team), team), ASSIGNED)
        elif team:
            found, person = find(contest, team)
            item.owner = Owner(found, ASSIGNED, person)
        elif item.files or item.author or contest.settings.roster or look_up(contest, item.name):
            item.owner = matcher.owner_of(item.author, item.name)  # a stray file is no new team
        for author in _authors_of(item):
            if author == item.author or not erased.knows(author):
                remember(contest, author, item.owner)


def _authors_of(item: _Item) -> set[Author]:
    """With a group's members, since Moodle takes feedback back under each one's number."""
    sent = [platforms.read_name(Path(source).name) for source in item.sources]
    members = {each.author for each in sent if each and len(sent) > 1}
    return members | {item.author} if item.author else set()


def _add(contest: Contest, item: _Item, team: Team, instructions: Instructions) -> None:
    person, stated = item.owner.person, instructions.time_of(item.owner)
    sender = person.name if person else item.author.name if item.author else ORGANISER
    if instructions.is_one_time and not instructions.team and item.stamp.late is not None:
        stated = None
        item.notes.append("Canvas says whether it is late, so the time for all is not used.")
    by_hand = bool(instructions.team) or (instructions.named_alone and not item.author)
    origin = Origin(sender, person.id if person else None, stated, item.stamp, by_hand)
    earlier = versions_of(contest, team.id)
    if item.files:
        columns = versions.columns_for(item.files)
        main = item.files.entry.path.split("/", 2)[2]
    else:  # known by its cause, so that it is not added again at every import
        digest = hashlib.sha256(f"{item.cause} {item.stamp.serial}".encode()).hexdigest()
        columns, main = {"status": versions.REFUSED, "detail": item.cause, "digest": digest}, ""
    same = [
        each
        for each in earlier
        if each.digest == columns["digest"]
        and not (instructions.main_chosen and each.file not in (None, main))
    ]
    deliberate = instructions.named_alone and not item.author
    if same and not (same[-1] != earlier[-1] and (deliberate or _is_newest(origin, earlier))):
        item.version = same[-1]
        if item.files and versions.mend(contest, same[-1], item.files):
            contest.record_event(f"mended the files of version {same[-1].number}", team.id)
            item.notes.append("Its stored files had been changed or lost, and are now mended.")
        if same[-1] == earlier[-1] and (item.stamp.dated or 0) > (same[-1].dated or 0):
            contest.database.update("versions", same[-1].id, dated=item.stamp.dated)
        # Work that was here before the stated time was not handed in at that time.
        if stated is not None and stated < same[-1].time:
            versions.set_time(contest, same[-1], stated)
            contest.record_event(f"dated version {same[-1].number}", team.id)
            item.notes.append(f"Its time is now {contest.in_words(stated)}.")
        return
    may_be_old = earlier and not (same or deliberate or instructions.team)
    if may_be_old and person and _left_behind(contest, item, person.id):
        return
    item.version, item.is_new = versions.add_version(contest, team.id, origin, **columns), True
    contest.record_event(f"submitted version {item.version.number}", team.id)
    last = last_accepted(earlier)
    if last and not by_hand and last.position < item.version.position:
        is_undated = not (last.dated or last.submitted_at or last.serial)
        if last.by_hand:
            item.notes.append(f"It comes after version {last.number}, which you handed in.")
        elif is_undated and (item.stamp.dated or inf) < last.seen_at:
            item.notes.append(
                f"It may be older than version {last.number}, which has no date. "
                "To go back to that, use 'arena contest restore' with --at."
            )


def _left_behind(contest: Contest, item: _Item, person: str) -> bool:
    """Whether it is what its author handed in for a former team, and so is nothing new."""
    digest = item.files.entry.digest if item.files else None
    item.is_old = bool(versions.select(contest, "WHERE person = ? AND digest = ?", person, digest))
    return item.is_old


def _is_newest(origin: Origin, earlier: list[Version]) -> bool:
    """Whether the platform or the organiser shows that its team has gone back to it."""
    if origin.stamp.serial:
        return origin.stamp.serial > max(each.serial for each in earlier) > 0
    return origin.submitted_at is not None and all(
        origin.submitted_at > each.time for each in earlier
    )


def _to_check(contest: Contest, item: _Item) -> Version | None:
    """A team's last word that was refused has another try, in case a package was missing."""
    version = item.version
    if not (version and version.entry) or version.status == versions.ACCEPTED:
        return None
    is_last = versions_of(contest, version.team)[-1].id == version.id
    return version if is_last or version.status == versions.CHECKING else None


def _note_rivalries(items: list[_Item]) -> None:
    undated = defaultdict(list)
    for item in items:
        new = item.version if item.is_new and item.files else None
        if new and not (new.serial or new.submitted_at):
            undated[new.team].append(item)
    for item in (item for group in undated.values() if len(group) > 1 for item in group):
        item.notes.append(
            "Its team handed in different entries here, and nothing says which is the later "
            "for certain. To choose one, type 'arena contest restore TEAM VERSION --at TIME'."
        )


def _rows(contest: Contest, item: _Item, before: dict[int, Version]) -> list[Row]:
    team, number = item.owner.team, None
    if team and item.version:
        outcome, detail = _outcome(contest, item, team, before.get(team.id))
        number = item.version.number
    elif item.is_erased:
        outcome = UNCHANGED
        detail = "Its author has been erased, so nothing is stored. To enter it anyway, add --team."
    elif item.is_old:
        outcome = UNCHANGED
        detail = "Its author handed it in for a former team. To enter it for this one, add --team."
    elif item.cause:
        outcome = SKIPPED if item.is_skipped else REFUSED
        detail = f"{item.cause} {item.owner.ground * bool(item.author)}"
    else:
        outcome, detail = REFUSED, item.owner.ground
    if item.owner.ground == BY_NAME:
        person = item.owner.person
        item.notes.append("Matched by name alone" + (f", to {person.id}." if person else "."))
    detail = " ".join(filter(None, [detail.strip(), *item.notes]))
    bot = team.name if team else None if item.is_skipped else item.name
    return [
        Row(printable(source), bot, outcome, detail, bot if team else None, number)
        for source in item.sources
    ]


def _outcome(contest: Contest, item: _Item, team: Team, before: Version | None) -> tuple[str, str]:
    own = versions_of(contest, team.id)
    [version] = [each for each in own if item.version and each.id == item.version.id]
    current = last_accepted(own)
    stays = f" Version {current.number} stays." if current and current.id != version.id else ""
    is_news = item.is_new or (item.version and item.version.status != version.status)
    if version.status != versions.ACCEPTED and (is_news or version == own[-1]):
        tried = f" {version.what_plays}".rstrip()
        return SKIPPED if item.is_skipped else REFUSED, version.detail + tried + stays
    if not is_news:
        return UNCHANGED, f"It is the same as version {version.number}.{stays}"
    notes = [version.what_plays, re.sub(r"^It passed: .*?\.( |$)", "", version.detail)]
    is_older = version.serial or version.submitted_at or version.dated
    notes += [f"{'It is older work.' if is_older else ''}{stays}".strip()] * bool(stays)
    notes += ["The team is withdrawn, so it does not play."] * team.withdrawn
    lateness = Deadlines(contest).lateness(team, version)
    if lateness == LATE:
        notes.append("It is late.")
    elif lateness == UNKNOWN:
        notes.append("Whether it is late is unknown until you use 'arena contest decide'.")
    elif version.late_mark:
        notes.append("The platform marks it late, but it came before this contest's deadline.")
    return REPLACED if before and not stays else ENTERED, " ".join(filter(None, notes))
