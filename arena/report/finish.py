"""What follows the last match of a start or a resume: the summary, and `report.html`."""

import contextlib
import os
from pathlib import Path

from arena.errors import ArenaError
from arena.report.analysis.summary import Summary, summarise
from arena.report.html import page
from arena.store.database import Database
from arena.store.folder import REPORT, resume_command


def finish(folder: Path, *, hurried: bool = False, with_details: bool = True) -> Summary:
    """Summarise a run, and write its report.html: in a hurry, without mistakes or replays.

    A fault's details are its bot's own words, which a contest keeps from other teams.
    """
    with Database(folder) as database:
        summary = summarise(database, with_mistakes=not hurried)
        html = page.report_page(
            database, summary, with_replays=not hurried, with_details=with_details
        )
    draft = folder / f"{REPORT}.{os.getpid()}"
    try:
        draft.write_text(html, encoding="utf-8")
        draft.replace(folder / REPORT)
    except OSError as error:
        raise ArenaError(
            f"The matches are stored, but {folder / REPORT} cannot be written: {error.strerror}. "
            f"Make room, then write it with: {resume_command(folder)}"
        ) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    return summary
