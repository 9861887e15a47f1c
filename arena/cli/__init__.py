"""The `arena` command. Each command imports what it needs when it runs, so that help is quick."""

import gc
import os
import sys
from typing import Annotated, NoReturn

import typer

import arena
from arena.cli import authors, contest, games, results, runs, streams
from arena.cli.contest import playing
from arena.compiled_core import why_not
from arena.errors import ArenaError, UsageError
from arena.text import printable

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *(runs.run, runs.resume, results.report, results.export, results.replay, results.review),
    *(authors.new, authors.check, authors.submit, runs.duel, runs.tune),
    *(games.play, games.solve, games.study, authors.bots, games.games, games.check_game),
    playing.serve,
):
    app.command()(command)
app.add_typer(contest.app, name="contest")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"arena {arena.__version__}")
        print("With the compiled core." if arena.compiled else f"In pure Python: {why_not()}.")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Bot competitions on Sid Sackson's card games PLAY-OFF and COMBINATION.

    Example: arena run --rounds 1000
    """
    if context.invoked_subcommand not in ("play", "replay", "serve"):  # which wait for people
        streams.show_long_waits()


def _start_again(environment: dict[str, str]) -> NoReturn:
    command = [sys.executable, "-P", "-m", "arena", *sys.argv[1:]]
    if sys.platform == "win32":  # which cannot replace a process
        import signal
        import subprocess

        signal.signal(signal.SIGINT, lambda number, frame: None)  # Ctrl-C is the child's to handle
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # so that a file's name is the same in any locale
        _start_again(os.environ | {"PYTHONUTF8": "1"})
    if (
        any(word.partition("=")[0] == "--debug" for word in sys.argv)
        and "PYTHONHASHSEED" not in os.environ
    ):
        # Sets must iterate as they did in the match, and only a new interpreter can be told so.
        _start_again(os.environ | {"PYTHONHASHSEED": "0"})
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are too small to share out
    gc.set_threshold(20_000)  # matches come and go by the thousand, and make no cycles
    streams.open_missing()
    streams.write_any_letter()
    sys.stderr = streams.forgiving(sys.stderr)
    try:
        app(prog_name="arena")
    except ArenaError as error:
        print(getattr(error, "traceback", ""), end="", file=sys.stderr)  # a game's own
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        print(printable(f"Error: {error.strerror or error}{where}."), file=sys.stderr)
        sys.exit(1)
