import shutil

from support import DATA, snapshot

FIXTURE = DATA / "format-2"


def test_the_stored_example_opens_and_resumes(sh):
    run = shutil.copytree(FIXTURE / "run", sh.folder / "run")
    before, export = snapshot(run), (FIXTURE / "export.jsonl").read_text()
    assert sh("export run").stdout.splitlines() == export.splitlines()[:10]
    assert snapshot(run) == before
    sh("resume run")
    assert sh("export run").stdout == export
