"""`arena serve`."""

import contextlib
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.cli import options
from arena.cli.contest.common import tell
from arena.cli.interrupts import outlast_the_terminal
from arena.cli.progress import say
from arena.errors import ArenaError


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
