"""Takes each changed entry in as a numbered version of its team's, with its time."""

import contextlib
import hashlib
import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from arena.authoring.check import Verdict
from arena.authoring.submit import ENTERED, REPLACED, UNCHANGED, Item, Receipt, in_a_row
from arena.contest.contest import ORGANISER, Contest
from arena.contest.handing_in import versions
from arena.contest.handing_in.checking import bots_to_check, record_verdicts
from arena.contest.handing_in.deadlines import LATE, UNKNOWN, Deadlines
from arena.contest.handing_in.versions import Files, Origin, Version, last_accepted, versions_of
from arena.contest.people.erasing import Erased
from arena.contest.people.matching import ASSIGNED, BY_NAME, Matcher, Owner, remember
from arena.contest.people.teams import Team, find, fold, look_up, members, named_key, team_for_key
from arena.contest.roster import Person, name_key, read_hand_in_times
from arena.entries import platforms
from arena.entries.candidate import Author, Candidate
from arena.entries.files import BadEntry, cause_of
from arena.errors import UsageError
from arena.text import ENCODING_FLAG, printable


def times_from(
    contest: Contest, sheet: Path, encoding: str | None, how_to_state: str = ENCODING_FLAG
) -> Callable[[Owner], float | None]:
    """A sender's own row, if there is one; otherwise the latest of their team's."""
    rows = read_hand_in_times(
        sheet, contest.settings.timezone, encoding or contest.settings.encoding, how_to_state
    )
    everyone = members(contest)
    namesakes = [name_key(each.person.name) for each in everyone]

    def time_of(owner: Owner) -> float | None:
        assert owner.team
        group = [each.person for each in everyone if each.team == owner.team.id]

        def times(people: list[Person]) -> list[float]:
            ids = {each for person in people for each in _ids(person)}
            names = {key for each in people if namesakes.count(key := name_key(each.name)) == 1}
            by_id = [time for row, time in rows if not ids.isdisjoint(_ids(row))]
            return by_id or [time for row, time in rows if name_key(row.name) in names - {""}]

        own_names = owner.team.key, named_key(owner.team.name)
        by_team = [time for row, time in rows if named_key(row.team or row.name) in own_names]
        found = (times([owner.person]) if owner.person else []) or times(group) or by_team
        return max(found, default=None)

    return time_of


def _ids(person: Person) -> set[str]:
    general = (person.id, person.email, person.github, *person.other_ids)
    ids = {fold(each) for each in general if each}
    platforms = {"canvas": person.canvas_id, "moodle": person.moodle_id}
    return ids | {f"{platform} {each}" for platform, each in platforms.items() if each}


@dataclass
class _Work(Item):
    """An item, and what the contest has made of it so far."""

    files: Files | None = None
    owner: Owner = Owner(None, "")  # noqa: RUF009 (a tuple)
    version: Version | None = None
    is_new: bool = False
    left_out: str = ""  # why it rightly adds nothing, though no version of its team's is the same
    notes: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)


@dataclass
class Intake:
    """Its fields are what the organiser says of a submission, beyond the files."""

    contest: Contest
    team: str | None = None
    at: float | None = None  # for everything in it
    time_of: Callable[[Owner], float | None] | None = None
    named_alone: bool = False  # so that an earlier version, given again, is meant to come back
    main_chosen: bool = False
    force: bool = False

    @contextlib.contextmanager
    def stored(self, items: Sequence[Item]) -> Iterator[list[Candidate]]:
        """The versions are committed before they are checked, so a kill meanwhile loses none."""
        if self.team and len(items) > 1:
            raise UsageError(
                "--team says whose one entry is, and here are several. Submit it alone."
            )
        contest, is_stored = self.contest, False
        self._items = [_Work(**vars(item)) for item in items]
        try:
            for item in self._items:
                self._copy(item)
            with contest.database.transaction():
                self._playing = {team.id for team, _ in versions.current_versions(contest)}
                _find_owners(contest, self._items, self.team)
                for item in sorted(self._items, key=lambda item: item.stamp.serial):
                    if item.owner.team:
                        self._add(item, item.owner.team)
            is_stored = True
        finally:
            for item in self._items:
                if item.files and not (is_stored and item.is_new):
                    versions.discard_files(contest, item.files.entry)
        waiting = [each for item in self._items if (each := _to_check(contest, item))]
        yield bots_to_check(contest, waiting)

    def settled(self, verdicts: Mapping[str, Verdict]) -> Iterator[Receipt]:
        record_verdicts(self.contest, verdicts.values(), force=self.force)
        _note_rivalries(self._items)
        for item in self._items:
            (team, ground, person), number = item.owner, None
            outcome, detail = item.failure, ground
            if team and item.version:
                outcome, detail = self._outcome(item, team, item.version, verdicts)
                number = item.version.number
            elif item.left_out:
                outcome, detail = UNCHANGED, item.left_out
            elif item.cause:
                detail = in_a_row(f"{item.cause}.", ground if item.author else "")
            if ground == BY_NAME:
                item.notes.append(f"Matched by name alone{f', to {person.id}' if person else ''}.")
            name = team.name if team else item.name if item.bot else None
            label = f"{name} version {number}" if number else None
            detail = in_a_row(detail, *item.notes)
            if not team and not item.left_out and (item.author or not item.cause):
                item.advice.append(_how_to_assign(item.author))
            about = name if team else None, number, label, in_a_row(*item.advice)
            for source in map(printable, item.sources):
                yield Receipt(source, name, outcome, detail, *about)

    def _copy(self, item: _Work) -> None:
        if not item.bot:
            return
        if not self.contest.settings.roster:
            item.name = item.unique_name
        if self.team and not item.author:  # so that the next download finds its team
            item.author = _author_above(Path(item.bot.origin))
        try:
            if item.bot.main is None:
                raise BadEntry("it is installed; list it among the baselines in arena.toml")
            item.files = versions.store_files(self.contest, item.bot)
        except BadEntry as error:
            item.cause = cause_of(error)

    def _add(self, item: _Work, team: Team) -> None:
        contest, person = self.contest, item.owner.person
        earlier = versions_of(contest, team.id)
        stated = self.time_of(item.owner) if self.time_of else self.at
        if self.at and not self.team and item.stamp.late is not None:
            stated = None
            item.notes.append("Canvas says whether it is late, so the time for all is not used.")
        deliberate = self.named_alone and not item.author
        sender = person.name if person else item.author.name if item.author else ORGANISER
        by_hand = bool(self.team) or deliberate
        origin = Origin(sender, person.id if person else None, stated, item.stamp, by_hand)
        columns = versions.columns_for(item.files) if item.files else _without_files(item)
        same = [each for each in earlier if each.digest == columns["digest"]]
        if self.main_chosen and item.files:
            main = versions.file_of(item.files.entry)
            same = [each for each in same if each.file in (None, main)]
        if same and (same[-1] == earlier[-1] or not (deliberate or _is_newest(origin, earlier))):
            item.version = same[-1]
            _bring_up_to_date(contest, item, same[-1], stated, is_last=same[-1] == earlier[-1])
        elif earlier and not (same or by_hand) and _is_left_behind(contest, item):
            item.left_out = "Its author handed it in for a former team."
            item.advice.append("To enter it for this one, add --team.")
        else:
            columns["author"] = json.dumps(item.author) if item.author else ""
            item.version = new = versions.add_version(contest, team.id, origin, **columns)
            item.is_new = True
            why = ", having assigned its author" * (
                item.owner.ground == ASSIGNED and bool(item.author)
            )
            contest.record_event(f"submitted version {new.number}{why}", team.id)
            if (last := last_accepted(earlier)) and not by_hand and last.position < new.position:
                _note_doubt_of_order(item, last)

    def _outcome(
        self, item: _Work, team: Team, before: Version, verdicts: Mapping[str, Verdict]
    ) -> tuple[str, str]:
        """`before` is the item's version as it stood before its check."""
        own = versions_of(self.contest, team.id)
        [version] = [each for each in own if each.id == before.id]
        current = last_accepted(own)
        stays = f"Version {current.number} stays." if current and current != version else ""
        is_news = item.is_new or before.status != version.status
        if version.status != versions.ACCEPTED and (is_news or version == own[-1]):
            return item.failure, in_a_row(version.detail, version.what_plays, stays)
        if not is_news:
            return UNCHANGED, in_a_row(f"It is the same as version {version.number}.", stays)
        verdict = verdicts.get(str(version.id))
        notes = [version.what_plays, verdict.remarks(is_in=True) if verdict else ""]
        if stays and (version.serial or version.submitted_at or version.dated):
            notes.append("It is older work.")
        notes += [stays, "The team is withdrawn, so it does not play." * team.withdrawn]
        lateness = Deadlines(self.contest).lateness(team, version)
        if lateness == LATE:
            notes.append("It is late.")
        elif lateness == UNKNOWN:
            notes.append("Whether it is late is unknown.")
            item.advice.append("To settle that, use 'arena contest decide'.")
        elif version.late_mark:
            notes.append("The platform marks it late, but it came before this contest's deadline.")
        return REPLACED if team.id in self._playing and not stays else ENTERED, in_a_row(*notes)


def _author_above(path: Path) -> Author | None:
    """Of a file that was picked out of a download."""
    sent = platforms.recognised([path, *path.parents], alone=True)
    return next((each.author for each in sent.values()), None)


def _find_owners(contest: Contest, items: list[_Work], team: str | None) -> None:
    matcher = Matcher(contest, [item.author for item in items if item.author])
    erased = Erased(contest)
    for item in items:
        was_erased = not team and erased.knows(item.author or Author("", "", item.name))
        if was_erased and not matcher.knows(item.author, item.name):
            item.left_out = "Its author has been erased, so nothing is stored."
            item.advice.append("To enter it anyway, add --team.")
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


def _authors_of(item: _Work) -> set[Author]:
    """With a group's members, since Moodle takes feedback back under each one's number."""
    sent = [platforms.read_name(Path(source).name) for source in item.sources]
    members = {each.author for each in sent if each and len(sent) > 1}
    return members | {item.author} if item.author else set()


def _without_files(item: Item) -> dict[str, object]:
    """A refused version, known by its cause so that it is not added again at every import."""
    key = f"{item.cause[0].upper()}{item.cause[1:]}. {item.stamp.serial}"
    digest = hashlib.sha256(key.encode()).hexdigest()
    detail = f"It cannot be entered: {item.cause}."
    return {"status": versions.REFUSED, "detail": detail, "digest": digest}


def _bring_up_to_date(
    contest: Contest, item: _Work, version: Version, stated: float | None, *, is_last: bool
) -> None:
    """The same work, handed in again, may mend its version's files or tell more of its time."""
    if item.files and versions.mend(contest, version, item.files):
        contest.record_event(f"mended the files of version {version.number}", version.team)
        item.notes.append("Its stored files had been changed or lost, and are now mended.")
    if is_last and (item.stamp.dated or 0) > (version.dated or 0):
        contest.database.update("versions", version.id, dated=item.stamp.dated)
    # Work that was here before the stated time was not handed in at that time.
    if stated is not None and stated < version.time:
        versions.set_time(contest, version, stated)
        contest.record_event(f"dated version {version.number}", version.team)
        item.notes.append(f"Its time is now {contest.in_words(stated)}.")


def _note_doubt_of_order(item: _Work, last: Version) -> None:
    is_dated = last.dated or last.submitted_at or last.serial
    if last.by_hand:
        item.notes.append(f"It comes after version {last.number}, which you handed in.")
    elif not is_dated and (item.stamp.dated or inf) < last.seen_at:
        item.notes.append(f"It may be older than version {last.number}, which has no date.")
        item.advice.append("To go back to that, use 'arena contest restore' with --at.")


def _how_to_assign(author: Author | None) -> str:
    way_out = "To assign it, submit it alone with --team NAME"
    if author and author.id:
        command = f"arena contest assign {shlex.quote(author.id)} WHO"
        way_out += f", or type '{command}' and submit the download again"
    return f"{way_out}."


def _is_left_behind(contest: Contest, item: _Work) -> bool:
    """Whether it is what its author handed in for a former team."""
    person, digest = item.owner.person, item.files and item.files.entry.digest
    clause = "WHERE person = ? AND digest = ?"
    return bool(person and versions.select(contest, clause, person.id, digest))


def _is_newest(origin: Origin, earlier: list[Version]) -> bool:
    """Whether the platform or the organiser shows that its team has gone back to it."""
    if origin.stamp.serial:
        return origin.stamp.serial > max(each.serial for each in earlier) > 0
    return origin.submitted_at is not None and all(
        origin.submitted_at > each.time for each in earlier
    )


def _to_check(contest: Contest, item: _Work) -> Version | None:
    """A team's last word that was refused has another try, in case a package was missing."""
    version = item.version
    if not (version and version.entry) or version.status == versions.ACCEPTED:
        return None
    is_last = versions_of(contest, version.team)[-1].id == version.id
    return version if is_last or version.status == versions.CHECKING else None


def _note_rivalries(items: list[_Work]) -> None:
    undated = defaultdict(list)
    for item in items:
        new = item.version if item.is_new and item.files else None
        if new and not (new.serial or new.submitted_at):
            undated[new.team].append(item)
    for item in (item for group in undated.values() if len(group) > 1 for item in group):
        item.notes.append(
            "Its team handed in different entries here, and nothing says which is the later "
            "for certain."
        )
        item.advice.append("To choose one, type 'arena contest restore TEAM VERSION --at TIME'.")
