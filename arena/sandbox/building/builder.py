"""Turns an entry into a program that the sandbox can start."""

import contextlib
import errno
import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import arena
from arena.botside.orders import Layout, Program
from arena.botside.params import Param
from arena.botside.source import source_text
from arena.entries.entry import Entry
from arena.entries.files import DEEPEST, TOO_DEEP, BadEntry, entry_paths
from arena.entries.languages import (
    LANGUAGES,
    Language,
    Recipe,
    language_of,
    recipe_of,
)
from arena.sandbox.building import cache, commands
from arena.sandbox.building.commands import TOOLCHAINS, Running, Step
from arena.sandbox.building.supervisor import BuildOrder
from arena.sandbox.building.toolchains import (
    KNOWN,
    Tool,
    cannot_run,
    find_tool,
    is_installed,
)
from arena.sandbox.limits import Fault, FaultReason, Forfeit, Limits, MissingToolchain, Slip
from arena.sandbox.policy import program_policy
from arena.text import one_line, printable

if sys.platform == "win32":
    from arena.sandbox.building.windows import supervise
else:
    from arena.sandbox.building.supervisor import supervise

_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_FOR_A_BUILD = {
    "LANG": "C.UTF-8",
    "CARGO_NET_OFFLINE": "true",
    "CGO_ENABLED": "0",
    "GOFLAGS": "-buildvcs=false",
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "GODEBUG": "asyncpreemptoff=1",  # which would need to send signals
}
_FOLDERS = ("src", "out", "tmp")  # of a build
_LONGEST_PATH = 2000
_CANNOT_START = (126, 127)  # the statuses that a shell, the loader and the supervisor give
_ALSO_TEXT = (*commands.HEADERS, ".sh")
_ANY_RUNTIME = TOOLCHAINS["java"]  # a recipe may start any, so it has the widest allowances


class BuildFailed(Forfeit):
    def __init__(self, cause: str, printed: str = "") -> None:
        detail = f"it does not build: {cause}"
        super().__init__(FaultReason.LOAD, detail, printed, Slip.DOES_NOT_BUILD)
        self.cause = cause


class Runnable(NamedTuple):
    layout: Layout
    program: Program
    games: list[str] | None
    grace: float
    params: list[Param]


class Builder:
    """Raises Forfeit if a bot does not build, and MissingToolchain if it cannot be tried."""

    def __init__(self, root: Path, private: Sequence[Path], limits: Limits) -> None:
        self._root, self._limits = root, limits
        self._private = [root, *private, cache.cache_folder()]
        self._failed: dict[tuple[str, str], Fault] = {}  # by digest and key
        self._troubles: dict[str, str] = {}  # by each tool that has been tried; empty if it works

    def runnable(self, entry: Entry, layout: Layout) -> Runnable:
        main, home = entry.main_file(self._root), entry.home(self._root)
        try:
            recipe = recipe_of(main, home)
        except BadEntry as error:
            raise Forfeit(FaultReason.LOAD, str(error)) from None
        if not (language := language_of(main)):
            return self._from_recipe(entry, main, recipe)
        chain = TOOLCHAINS[language.name]
        tools = list(map(find_tool, chain.compilers))
        runtime = [find_tool(chain.runtime)] if chain.runtime else []

        def make(work: Path) -> None:
            if chain.library:
                self._lend_library(language, tools, work)
            try:
                self._compile(language, work, work / "src" / main.relative_to(home))
            except Forfeit:
                self._try_tool(chain.compilers[0])
                raise

        # A script is run from the copy, which is in UTF-8.
        is_script = language.name == "javascript"
        out = self._built(entry, home, tools, make, keep="src" if is_script else "out")
        if is_script:
            layout = layout._replace(home=str(out))
        elif runtime:
            self._try_tool(chain.runtime)
        own_main = os.path.join(os.curdir if layout.with_siblings else os.pardir, layout.main)
        words = [runtime[0].path if runtime else str(out / commands.PROGRAM)]
        words += chain.run(Running(out, main, home, own_main, self._limits.memory))
        program = self._program(words, runtime, out, chain.spare_memory)
        return Runnable(layout, program, recipe.games, chain.grace, recipe.params)

    def _from_recipe(self, entry: Entry, main: Path, recipe: Recipe) -> Runnable:
        runtime = _tools_named(recipe.run)
        tools = _tools_named(recipe.build)
        tools += [find_tool(name) for name in KNOWN if recipe.build and is_installed(name)]

        def make(work: Path) -> None:
            try:
                if recipe.build:
                    self._run(Step(_resolved(recipe.build, work / "src")), tools, work)
            except Forfeit:
                self._try_tool(recipe.build[0])
                raise

        self._try_tool(recipe.run[0])
        home = self._built(entry, main.parent, tools, make, keep="src")
        words = _resolved(recipe.run, home)
        words[1:1] = commands.java_options(self._limits.memory) * (recipe.run[0] == "java")
        program = self._program(words, runtime, home, _ANY_RUNTIME.spare_memory)
        grace = _ANY_RUNTIME.grace * (recipe.run[0] in ("java", "node"))
        return Runnable(
            Layout(str(home), main.name, True), program, recipe.games, grace, recipe.params
        )

    def _try_tool(self, name: str) -> None:
        """Raises MissingToolchain if it fails in the sandbox with nothing of any bot's."""
        if "/" in name or name in ("python", "python3"):  # the bot's own file, or Arena's own
            return
        if name not in self._troubles:
            with tempfile.TemporaryDirectory(prefix="arena-toolchain-") as work:
                self._troubles[name] = self._trouble_with(name, Path(work).resolve())
        if self._troubles[name]:
            raise cannot_run(name, self._troubles[name])

    def _trouble_with(self, name: str, work: Path) -> str:
        """A compiler must build the smallest program. Any other tool must at least start."""
        for language in LANGUAGES.values():
            if (chain := TOOLCHAINS[language.name]).compilers[0] == name:
                try:
                    self._compile_own(language, chain.smallest, work)
                except BuildFailed as failure:
                    return failure.cause
                return ""
        for folder in _FOLDERS:
            (work / folder).mkdir()
        tool = find_tool(name)
        status, _, printed = supervise(self._order(Step([tool.path, "--version"]), [tool], work))
        return (_first_error(printed) or "it cannot start") if status in _CANNOT_START else ""

    def _lend_library(self, language: Language, tools: list[Tool], work: Path) -> None:
        """It is compiled from no entry's code, and each build has a copy that no other sees."""

        def build(own: Path) -> Path:
            self._compile_own(language, TOOLCHAINS[language.name].library, own)
            return own / "tmp"

        with contextlib.suppress(BuildFailed):  # which is no fault of the entry's
            library = cache.built(language.name, self._key("", tools), build)
            shutil.copytree(library, work / "tmp", dirs_exist_ok=True)

    def _compile_own(self, language: Language, source: str, work: Path) -> None:
        for folder in _FOLDERS:
            (work / folder).mkdir()
        (main := work / "src" / f"bot{language.suffixes[0]}").write_text(source)
        self._compile(language, work, main)

    def _key(self, name: str, tools: list[Tool]) -> str:
        facts = name, self._limits.sandbox != "off"
        described = json.dumps([arena.__version__, *facts, [tool.identity for tool in tools]])
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    def _program(
        self, words: list[str], tools: list[Tool], own: Path, spare_memory: int
    ) -> Program:
        policy = None
        if self._limits.sandbox != "off":
            policy = program_policy(_folders_of(tools), self._private, builds=False)
            policy = policy._replace(readable=[*policy.readable, str(own)])
        environment = commands.runtime_environment(self._limits.memory) | {"PATH": _path_of(tools)}
        return Program(list(map(str, words)), environment, policy, spare_memory)

    def _built(
        self,
        entry: Entry,
        home: Path,
        tools: list[Tool],
        make: Callable[[Path], None],
        keep: str,
    ) -> Path:
        main = entry.main_file(self._root).relative_to(entry.home(self._root))
        # A lone file's name is its bot's, and changes nothing that is compiled.
        name = str(main) if entry.with_siblings or keep == "src" else main.suffix.lower()
        key = self._key(name, tools)

        def build(work: Path) -> Path:
            _copy_sources(home, work / "src")
            for name in ("out", "tmp"):
                (work / name).mkdir()
            make(work)
            _make_runnable(work / keep)
            return work / keep

        if (entry.digest, key) not in self._failed:
            try:
                return cache.built(entry.digest, key, build)
            except Forfeit as forfeit:
                self._failed[entry.digest, key] = forfeit.fault
        raise Forfeit(FaultReason.LOAD, *self._failed[entry.digest, key][1:])

    def _compile(self, language: Language, work: Path, main: Path) -> None:
        chain = TOOLCHAINS[language.name]
        tools = list(map(find_tool, chain.compilers))
        try:
            steps = chain.build(work / "src", main)
        except OSError as error:  # in giving a file the name that its language wants
            raise BuildFailed(str(error.strerror)) from None
        for step in steps:
            try:
                self._run(step._replace(words=[tools[0].path, *step.words]), tools, work)
            except BuildFailed as first:
                if not step.otherwise:
                    raise
                try:
                    self._run(step._replace(words=[tools[0].path, *step.otherwise]), tools, work)
                except Forfeit as second:
                    # A rustc that is older than the edition has said nothing about the code.
                    raise (second if "--edition" in first.cause else first) from None

    def _order(self, step: Step, tools: list[Tool], work: Path) -> BuildOrder:
        policy = None
        if self._limits.sandbox != "off":
            policy = program_policy(_folders_of(tools), self._private, builds=True)
        own = dict.fromkeys(("HOME", "TMPDIR"), str(work / "tmp"))
        own |= {"PATH": _path_of(tools), "OPENSSL_CONF": os.devnull, **step.environment}
        # Else Cargo looks for settings in every folder above, and fails if it cannot read them.
        own["__CARGO_TEST_ROOT"] = str(work)
        words = list(map(str, step.words))
        return BuildOrder(words, _FOR_A_BUILD | own, str(work), policy, str(step.within))

    def _run(self, step: Step, tools: list[Tool], work: Path) -> None:
        status, problem, printed = supervise(self._order(step, tools, work))
        if status or problem:
            text = printed.replace(f"{work / 'src'}{os.sep}", "").replace(str(work), "...")
            if os.strerror(errno.EXDEV) in text:
                raise MissingToolchain(
                    "Its build moves a file between folders, which the sandbox cannot allow "
                    "before Linux 5.19. The organiser can upgrade Linux."
                )
            cause = problem or _first_error(text) or f"it ended with status {status}"
            raise BuildFailed(cause, printable(text, "\n\t"))


def _tools_named(words: list[str]) -> list[Tool]:
    """A first word with a slash is a file, and no tool."""
    return [find_tool(word) for word in words[:1] if "/" not in word]


def _resolved(words: list[str], home: Path) -> list[str]:
    first = [tool.path for tool in _tools_named(words)] or [str(home / word) for word in words[:1]]
    return first + words[1:]


def _folders_of(tools: list[Tool]) -> tuple[str, ...]:
    return tuple(folder for tool in tools for folder in tool.folders)


def _path_of(tools: list[Tool]) -> str:
    folders = [*(os.path.dirname(tool.path) for tool in tools), *_SYSTEM_PATH]
    return os.pathsep.join(dict.fromkeys(map(str, folders)))


def _copy_sources(home: Path, copy: Path) -> None:
    """As plain UTF-8, since javac and Go refuse a file as Windows may have saved it."""
    copy.mkdir()
    for path in entry_paths(home):
        target = copy / path.relative_to(home)
        if path.is_dir():
            target.mkdir()
        elif language_of(path) or path.suffix.lower() in _ALSO_TEXT or path.name == "go.mod":
            target.write_text(source_text(path.read_bytes()), "utf-8")
        else:
            shutil.copyfile(path, target)
    _make_runnable(copy)


def _make_runnable(folder: Path) -> None:
    """A zip keeps no file's mode, and a confined build can set none."""
    if folder.is_symlink() or not folder.is_dir():
        raise BuildFailed("it removed its own folder")
    for parent, folders, files in os.walk(folder):
        if len(Path(parent).relative_to(folder).parts) > DEEPEST or len(parent) > _LONGEST_PATH:
            raise BuildFailed(TOO_DEEP)
        for path in (Path(parent, name) for name in (*folders, *files)):
            if not path.is_symlink():
                path.chmod(0o700)


def _first_error(printed: str) -> str:
    lines = [line for line in printed.splitlines() if line.strip() and not line.startswith("#")]
    errors = [line for line in lines if re.search(r"(?i)error\b|undefined reference", line)]
    first = re.sub(r"\S*/tmp/\S+|\(\.\w+\+0x\w+\)", "", next(iter(errors + lines), ""))
    return one_line(first.lstrip(": "))
