"""What follows the last match of a start or a resume: the outcome, and the files that show it."""

import json
from pathlib import Path

from arena.runs.tuning.outcome import Outcome, read_outcome
from arena.runs.tuning.page import tune_page
from arena.store.folder import REPORT

RESULT = "result.json"


def finish(folder: Path, *, hurried: bool = False) -> Outcome:
    outcome = read_outcome(folder, hurried=hurried)
    (folder / RESULT).write_text(json.dumps(outcome.to_json(), indent=2) + "\n", encoding="utf-8")
    (folder / REPORT).write_text(tune_page(outcome), encoding="utf-8")
    return outcome
