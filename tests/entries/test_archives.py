"""Zips and tars as other systems write them, and the limits on what they hold."""

import io
import struct
import tarfile
import unicodedata
import zipfile
import zlib

import pytest
from support import FIRST, LAST, tar_of, zip_of

from arena.entries.discovery import Finder


def test_a_name_is_read_as_its_authors_laptop_wrote_it(sh):
    mac = unicodedata.normalize("NFD", "größe.txt").encode()
    unmarked = {b"A": "données.txt".encode("cp850"), b"B": mac, b"C": "权重".encode("gbk")}
    stated = zipfile.ZipInfo("C" * len(unmarked[b"C"]))  # as 7-Zip and WinRAR add the real name
    stated.extra = struct.pack("<HHBI", 0x7075, 11, 1, zlib.crc32(unmarked[b"C"])) + "权重".encode()
    files = {"A" * len(unmarked[b"A"]): "", "B" * len(mac): "", stated: "", "веса": "", "d\\w": ""}
    data = zip_of({"bot.py": FIRST} | files)
    for letter, raw in unmarked.items():
        data = data.replace(letter * len(raw), raw)
    with Finder(sh.folder / "bots", print) as finder:
        home = finder.one(sh.write("mine.zip", data)).home
        names = {path.name for path in home.rglob("*")}
    assert names == {"bot.py", "données.txt", "größe.txt", "权重", "веса", "d", "w"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_members_with_one_name_spoil_their_own_entry_unless_they_are_alike(sh):
    members = [("a.py", FIRST), ("a.py", LAST), ("b.py", FIRST), ("b.py", FIRST), ("c.py", LAST)]
    skipped = []
    with Finder(sh.folder / "bots", print, sorting_out=skipped.append) as finder:
        bots = finder.many([sh.write("inbox.zip", zip_of(members))])
    assert [bot.name for bot in bots] == ["b", "c"]
    assert "a.py is in the archive twice" in skipped[0].cause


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


@pytest.mark.slow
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
