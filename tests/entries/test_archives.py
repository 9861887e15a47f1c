"""Zips and tars as other systems write them, and the limits on what they hold."""

import io
import tarfile
import unicodedata

import pytest
from support import FIRST, LAST, tar_of, zip_of


def reading(name):
    return f"open({name!r}).read()\n" + FIRST


def with_raw_name(files, name, encoding):
    """A zip that has this name in a laptop's own encoding, and does not say which."""
    raw = name.encode(encoding)
    stand_in = "Z" * len(raw)
    return zip_of({**files, stand_in: ""}).replace(stand_in.encode(), raw)


def test_a_name_is_read_as_its_authors_laptop_wrote_it(sh):
    names = {"cp850": "données.txt", "gbk": "权重.txt", "cp866": "веса.txt", "utf-8": "größe.txt"}
    for encoding, name in names.items():
        sh.write(f"inbox/{encoding}.zip", with_raw_name({"bot.py": reading(name)}, name, encoding))
    decomposed = unicodedata.normalize("NFD", "données.txt")
    sh.write("inbox/mac.zip", zip_of({"bot.py": reading("données.txt"), decomposed: ""}))
    sh.write("inbox/windows.zip", zip_of({"a\\bot.py": reading("d/w"), "a\\d\\w": ""}))
    assert [row["outcome"] for row in sh.submit("inbox")] == ["entered"] * 6


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_members_with_one_name_spoil_their_own_entry_unless_they_are_alike(sh):
    members = [("a.py", FIRST), ("a.py", LAST), ("b.py", FIRST), ("b.py", FIRST), ("c.py", LAST)]
    sh.write("inbox.zip", zip_of(members))
    first, *others = sh.submit("inbox.zip", status=1)
    assert first["outcome"] == "skipped" and "a.py is in the archive twice" in first["detail"]
    assert [(row["bot"], row["outcome"]) for row in others] == [("b", "entered"), ("c", "entered")]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_a_tar_brings_only_ordinary_files(sh, kind):
    file = io.BytesIO(tar_of({"bot.py": FIRST}, "w"))
    with tarfile.open(fileobj=file, mode="a") as archive:
        odd = tarfile.TarInfo("odd")
        odd.type, odd.linkname = kind, str(sh.write("secret", "text"))
        archive.addfile(odd)
    sh.write("entry.tar", file.getvalue())
    assert "odd is " in sh.refusal("check entry.tar", status=1)


@pytest.mark.parametrize(
    ("copies", "padding", "cause"), [(600, 2**21, "1,024 MB"), (2001, 0, "2,001 entries")]
)
def test_archives_within_an_archive_are_counted_before_any_is_unpacked(sh, copies, padding, cause):
    inner = zip_of({"bot.py": FIRST, "padding": bytes(padding)})
    sh.write("all.zip", zip_of({f"entry{number}.zip": inner for number in range(copies)}))
    sh.inject("arena", "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))")
    assert cause in sh.refusal("run all.zip --rounds 1", status=1)


@pytest.mark.parametrize(("files", "fits"), [(1000, True), (1001, False)])
def test_a_folder_and_its_archives_meet_the_same_limit(sh, files, fits):
    members = {"bot.py": FIRST} | {f"data/{number}": "" for number in range(files - 1)}
    members |= {".git/HEAD": "", "__pycache__/bot.pyc": "", "venv/pyvenv.cfg": ""}
    for name, text in members.items():
        sh.write(f"bots/folder/{name}", text)
    sh.write("bots/zipped.zip", zip_of(members))
    sh.write("bots/tarred.tgz", tar_of(members))
    done = sh("bots")
    assert done.stderr.count("more than 1,000 files") == (0 if fits else 3)
    assert done.stdout.count("bots/") == (3 if fits else 0)
