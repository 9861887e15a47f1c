"""Works out what a file, a folder or an archive holds: one bot, or several authors' worth."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from arena.botside import source
from arena.entries import candidate, languages, platforms, recognition
from arena.entries.archives import MOST_WITHIN, Unpacker, is_archive
from arena.entries.candidate import Author, Candidate, Skipped, name_of, tidy_name
from arena.entries.files import (
    MANY_ENTRIES,
    ONE_ENTRY,
    SOURCES,
    BadEntry,
    cause_of,
    contents,
    entry_files,
)
from arena.entries.packages import digest_of
from arena.entries.platforms import Sent
from arena.entries.recognition import has_suffix

_OTHER_LANGUAGES = f" (for any other language, name a folder with a {languages.RECIPE})"


class Layouts:
    def __init__(
        self,
        unpacker: Unpacker,
        bots_folder_name: str,
        warn: Callable[[str], None],
        sorting_out: Callable[[Skipped], None] | None,
        mains: Sequence[str] | None,
    ) -> None:
        self._unpacker, self._bots_folder_name, self._mains = unpacker, bots_folder_name, mains
        self._warn, self.sorting_out = warn, sorting_out
        self._submitted = cache(candidate.read_submitted)

    def at(self, path: Path, origin: str, *, alone: bool) -> list[Candidate]:
        """What a path from the command line holds. Wanted `alone`, it is one bot if it can be."""
        name, record = name_of(Path(os.path.abspath(path))), self._record_of(path)
        is_packed = is_archive(path.name) and not path.is_dir()
        if is_packed:
            path = _unwrap(self._unpacker.unpack(path, MANY_ENTRIES))
        elif not path.is_dir():
            return [self._entry(path, name, origin)]
        is_download = bool(_downloaded(path, name))
        may_be_one = not is_download and name != self._bots_folder_name
        if record or (may_be_one and recognition.is_one_entry(path)):
            if not (record or alone):
                self._warn_of_a_loose_bot_py(path, origin)
            return [self._folder_bot(path, name, origin, record=record)]
        items = list(filter(recognition.looks_like_a_bot, contents(path)))
        is_one = alone if len(items) > 1 else is_packed and items and items[0].is_file()
        if is_one and not is_download:
            return [self._folder_bot(path, name, origin)]
        bots = self.in_folder(path, origin, name)
        if bots or (self.sorting_out and (items or is_download)):
            return bots
        raise BadEntry(f"it holds no bot.py, and no other bot{_OTHER_LANGUAGES}")

    def in_folder(self, folder: Path, origin: str, name: str = "") -> list[Candidate]:
        """Each of its items is an entry, or else a part of one author's."""
        items, sent = contents(folder), _downloaded(folder, name)
        self._unpacker.measure(_archives_among(items))
        bots, authors_files = [], {}
        for path in items:
            shown = os.path.join(origin, path.name)
            try:
                if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
                    raise BadEntry("it is a link out of the folder; name it on the command line")
                if path in sent:
                    authors_files[path] = shown
                elif path.name.startswith("_") and not self.sorting_out:
                    if recognition.tries_to_play(path):
                        raise BadEntry("its name starts with '_'; rename it to enter it")
                elif export := recognition.export_of(path):
                    raise BadEntry(f"{export.name} is taken to be its export, and plays instead")
                elif recognition.looks_like_a_bot(path) or (
                    self.sorting_out and (path.is_dir() or recognition.looks_like_other_work(path))
                ):
                    bots.append(self._entry(path, name_of(path), shown))
                else:
                    self._unpacker.check(path)  # a member that came out empty may have been a bot
            except (BadEntry, OSError) as error:
                self._skip(Skipped(shown, cause_of(error)))
        return bots + self.by_author(authors_files, sent)

    def by_author(self, shown: Mapping[Path, str], sent: Mapping[Path, Sent]) -> list[Candidate]:
        """The items of a platform's download, as one bot for each author or group."""
        items: defaultdict[Author, dict[Path, Sent]] = defaultdict(dict)
        for path in shown:
            items[sent[path].author][path] = sent[path]
        self._unpacker.measure(_archives_among(list(shown)))
        bots = []
        for author in sorted(items, key=lambda author: (author.name, len(author.id), author.id)):
            own = items[author]
            origin = shown[min(own, key=lambda path: own[path].file is None)]
            stamp = platforms.stamp_of(own.values())._replace(dated=self._unpacker.date_of(own))
            try:
                folder, note = self._gather(own)
                bot = self._folder_bot(_unwrap(folder), author.name, origin)
                note = f"{note} {bot.note}".strip()
                bots.append(replace(bot, author=author, stamp=stamp, note=note))
            except (BadEntry, OSError) as error:
                self._skip(Skipped(origin, cause_of(error), author, stamp))
        return _with_groups_as_one(bots)

    def _gather(self, own: Mapping[Path, Sent]) -> tuple[Path, str]:
        """A folder with one author's files under their own names, and a note on any left out."""
        files = {path: sent for path, sent in own.items() if sent.file is not None}
        if not files:
            raise BadEntry("it is text or a link, and no file; hand in the bot as a .py file")
        for path in files:
            self._unpacker.check(path)
        if folders := [path for path in files if path.is_dir()]:
            if len(files) > 1:
                raise BadEntry("its author is in the download twice; keep the later one")
            return folders[0], ""
        sources = [path for path in files if has_suffix(path, *SOURCES, *languages.SUFFIXES)]
        named = platforms.own_names(files, "".join(map(recognition.code_of, sources)))
        folder = self._unpacker.new_folder()
        for name, path in named.items():
            if name in (os.curdir, os.pardir):
                raise BadEntry(f"{name} is no name for a file; rename it")
            entry_files(path, MANY_ENTRIES)
            shutil.copyfile(path, folder / name)
        older = ", ".join(path.name for path in files if path not in named.values())
        return folder, older and f"A later file of the same name stands in for {older}."

    def _warn_of_a_loose_bot_py(self, folder: Path, origin: str) -> None:
        main = recognition.bot_py_in(folder)
        if main and not recognition.is_repository(folder):
            others = recognition.strangers_beside(main)
            if len(others) > 1:
                self._warn(
                    f"{origin}: its bot.py makes it one bot, yet {others[0].name} and "
                    f"{others[1].name} look like entries too. If they are, rename bot.py."
                )

    def _entry(self, path: Path, name: str, origin: str) -> Candidate:
        self._unpacker.check(path)
        if path.is_dir():
            record = self._record_of(path)
            return self._folder_bot(path if record else _unwrap(path), name, origin, record=record)
        if is_archive(path.name):
            return self._folder_bot(_unwrap(self._unpacker.unpack(path, ONE_ENTRY)), name, origin)
        if languages.is_recipe(path):
            raise BadEntry("it describes a folder; name the folder instead")
        if not has_suffix(path, *SOURCES, *languages.SUFFIXES):
            raise BadEntry(
                "a bot is a .py file, a notebook, a .c, .cpp, .rs, .go, .java or .js file, "
                f"or a folder, .zip or .tar.gz; save it as one{_OTHER_LANGUAGES}"
            )
        entry_files(path)
        if has_suffix(path, source.SUFFIX):
            recognition.read_notebook(path)
        return Candidate(tidy_name(name), origin, path.absolute())

    def _folder_bot(
        self,
        folder: Path,
        name: str,
        origin: str,
        depth: int = 1,
        record: candidate.Submitted | None = None,
    ) -> Candidate:
        self._unpacker.check(folder)
        files = entry_files(folder, MANY_ENTRIES)
        archives = [file for file in files if is_archive(file.name)]
        if archives and not any(
            has_suffix(file, *SOURCES) or languages.is_program(file) for file in files
        ):
            if len(archives) > 1:
                raise BadEntry(
                    f"both {archives[0].name} and {archives[1].name} could be the bot; keep one"
                )
            if depth == MOST_WITHIN:
                raise BadEntry("it holds archives within archives; pack the bot's folder once")
            inside = _unwrap(self._unpacker.unpack(archives[0], ONE_ENTRY))
            return self._folder_bot(inside, name, origin, depth + 1)
        entry_files(folder)
        main = folder / record.main if record else None
        if main not in files or main is None:
            main = recognition.main_file(folder, files, self._mains)
        if has_suffix(main, source.SUFFIX):
            recognition.read_notebook(main)
        elif languages.is_recipe(main):
            languages.read_recipe(main)
        elif languages.language_of(main) and (recipe := languages.recipe_beside(main, folder)):
            languages.read_recipe(recipe, needs_run=False)
        home = Path(os.path.abspath(folder))
        package = record.package if record else "" if self._unpacker.made(home) else home.name
        note = recognition.choice_in_words(main, folder, files)
        main = home / main.relative_to(folder)
        return Candidate(tidy_name(name), origin, main, home, package=package or name, note=note)

    def _record_of(self, path: Path) -> candidate.Submitted | None:
        """What `submit` noted of a folder that it stored."""
        place = Path(os.path.abspath(path))
        record = self._submitted(place.parent).get(name_of(place)) if path.is_dir() else None
        return record if record and record.main else None

    def _skip(self, skipped: Skipped) -> None:
        if self.sorting_out:
            self.sorting_out(skipped)
        else:
            self._warn(str(skipped))


def _downloaded(folder: Path, name: str) -> dict[Path, Sent]:
    items = contents(folder)
    return (
        platforms.recognised(items)
        or platforms.repositories(folder.name, items)
        or platforms.repositories(name, items)
    )


def _unwrap(folder: Path) -> Path:
    """Step inside folders that hold nothing but one more, unless its name is an author's."""
    while len(inside := contents(folder)) == 1 and not _downloaded(folder, ""):
        if not inside[0].is_dir() or inside[0].is_symlink() or recognition.is_repository(folder):
            break
        folder = inside[0]
    return folder


def _archives_among(paths: Sequence[Path]) -> list[Path]:
    found = []
    for path in paths:
        try:
            found += [file for file in entry_files(path, MANY_ENTRIES) if is_archive(file.name)]
        except (BadEntry, OSError):
            continue  # it is refused when its turn comes
    return found


def _with_groups_as_one(bots: list[Candidate]) -> list[Candidate]:
    digests = {
        bot.author: digest_of(entry_files(bot.home), bot.home)
        for bot in bots
        if bot.author and bot.home and bot.author.platform == platforms.MOODLE
    }
    groups, merged = platforms.groups_among(digests), dict[Author | None, Candidate]()
    for bot in bots:
        if not (bot.author and (group := groups.get(bot.author))):
            merged[bot.author] = bot
        elif first := merged.get(group):
            merged[group] = replace(first, also_from=(*first.also_from, bot.origin))
        else:
            note = f"Its members' work is the same, so the group is one entry. {bot.note}".strip()
            merged[group] = replace(bot, name=tidy_name(group.name), author=group, note=note)
    return list(merged.values())
