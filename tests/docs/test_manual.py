"""The manual's examples run, its links lead somewhere, and its reference leaves nothing out."""

import json
import re
import shlex
import subprocess
import sys
from collections import defaultdict

import pytest
from release.surface import typed_commands
from support import CONFINED, ROOT

import arena
from arena.referee.match import follows_the_rules
from arena.report.export_file import match_in
from arena.report.tables import exported

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"# ([\w/]+\.\w+)\n")


def blocks(page):
    return BLOCK.findall(PAGES[page].read_text())


def python(sh, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=sh.folder, env=sh.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if {"console", "pycon", "python"} & dict(blocks(page)).keys()],
)
@pytest.mark.slow
def test_the_examples_run(sh, request, page):
    """A block that starts with a file's name is saved; `console` and `pycon` blocks are run."""
    sh.starts_afresh = True  # so that a command that lacks an import fails here
    if page == "adding-a-game.md":
        request.getfixturevalue("plugin")
    if page == "learning.md":
        pytest.importorskip("pettingzoo")
    for language, text in blocks(page):
        if named := FILE_NAME.match(text):
            sh.write(named[1], text)
            if named[1].startswith("test_"):
                python(sh, "-m", "pytest", named[1])
        elif language == "console":
            for command in re.findall(r"^\$ arena (.*)", text, re.MULTILINE):
                typed = shlex.split(command.replace("--sandbox require", CONFINED))
                assert "forfeited" not in sh(*typed).stdout
        elif language == "pycon":
            python(sh, "-m", "doctest", sh.write("session.txt", text))
        else:
            assert language != "python", "name its file in a first comment, so that it is tried"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https:)(.+?)\)", PAGES[page].read_text()):
        file, _, anchor = link.partition("#")
        target = PAGES[page].parent / (file or page)
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def options_in_the_reference():
    """By command: those in its own rows, and those that begin a row of a table named for it."""
    found, table_for = defaultdict(set), []
    for line in PAGES["commands.md"].read_text().splitlines():
        first = line.removeprefix("| ").partition(" |")[0]
        if first.startswith("Option of") or not line:
            table_for = re.findall(r"`(\w+)`", first)
        own = re.findall(r"`arena ((?:contest )?[a-z-]+)", first) if line.startswith("|") else []
        for command in table_for or own:
            found[command] |= set(re.findall(r"--\w[\w-]*", first if table_for else line))
    return found


def test_the_reference_has_each_command_with_exactly_its_options():
    commands = typed_commands()
    del commands[""], commands["contest"]
    assert options_in_the_reference() == {
        name: {
            spelling
            for parameter in command.params
            for spelling in (*parameter.opts, *parameter.secondary_opts)
            if spelling.startswith("--")
        }
        for name, command in commands.items()
    }
    assert [
        name for name, each in commands.items() if f"Example: arena {name}" not in each.help
    ] == []


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES.values())
    names = [*arena.__all__, *arena.testing.__all__, *arena.rl.__all__]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", manual)] == []


def test_every_key_of_the_json_report_is_in_the_reference(sh):
    def keys(value):
        if isinstance(value, dict):
            yield from value
            value = [value[key] for key in value.keys() - {"limits", "versions", "trueskill"}]
        for item in value if isinstance(value, list) else ():
            yield from keys(item)

    sh("duel perfect random --out duel")
    sh("run perfect random greedy --pairing knockout --rounds 2 --out cup")
    reference = PAGES["formats.md"].read_text()
    assert [
        key for key in keys([sh.report("duel"), sh.report("cup")]) if f"`{key}`" not in reference
    ] == []


def test_the_example_match_can_happen():
    [text] = [text for language, text in blocks("formats.md") if language == "json"]
    match = match_in(row := json.loads(text))
    assert follows_the_rules(arena.load_game(match.game), match.record)
    assert exported(match) == row


def test_the_architecture_names_every_package_and_only_files_that_exist():
    text, home = PAGES["architecture.md"].read_text(), ROOT / "arena"
    table = text.partition("| In `arena/` |")[2].partition("\n\n")[0]
    listed = re.findall(r"`([\w.]+)`", "".join(re.findall(r"^\|.*?\|", table, re.MULTILINE)))
    present = [path.name for path in home.glob("[a-z]*") if path.suffix == ".py" or path.is_dir()]
    assert sorted(listed) == sorted(present)
    for name in re.findall(r"`([\w/]+\.(?:py|pyx|txt))`", text):
        assert (ROOT / name).exists() or any(home.rglob(name)), name
