"""A stored contest of format 1 opens whole. `expected.json` is what its commands printed then."""

import json
import shutil
import zipfile

from contests import as_json, hand_in, marked, standings
from support import DATA, Shell

STORED = DATA / "contest-1"


def test_it_opens_whole_and_goes_on_from_a_backup(sh, tmp_path_factory):
    shutil.copytree(STORED / "contest", sh.folder, dirs_exist_ok=True)
    for command, expected in json.loads((STORED / "expected.json").read_text()).items():
        found = as_json(sh, command)
        rows = zip(
            *(each["ranking"] if command == "standings" else each for each in (found, expected)),
            strict=True,
        )
        assert all(row.items() >= old.items() for row, old in rows), command
    restored = Shell(tmp_path_factory.mktemp("restored"))
    sh("contest backup", restored.folder / "backup.zip")
    with zipfile.ZipFile(restored.folder / "backup.zip") as archive:
        archive.extractall(restored.folder)
    assert hand_in(restored, "Owls", marked("later"))["version"] == 3
    restored("contest play")
    assert standings(restored)["Foxes"]["matches"] >= 8
    assert (restored.folder / "site/final.html").exists()
