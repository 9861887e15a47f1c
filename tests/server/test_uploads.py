import hashlib
import io
import zipfile

import pytest
from contests import BROKEN, Server, as_json, marked
from support import FIRST, Shell, wait_for, zip_of

HELPED = {"bot.py": "from helper import play\n", "helper.py": FIRST}
STUCK = "while True:\n    pass\n"


def test_an_upload_gets_a_receipt_a_check_and_matches(serve):
    server = serve()
    receipt = server.send("s901", FIRST).json()
    assert (receipt["version"], receipt["status"]) == (1, "checking")
    assert receipt["digest"] == hashlib.sha256(FIRST.encode()).hexdigest()
    assert server.checked("s902", receipt["id"])["status"] == "accepted"
    assert server.send("s902", FIRST).json()["id"] == receipt["id"]
    refused = server.upload("s901", BROKEN)
    assert (refused["status"], refused["counts"]) == ("refused", False)
    assert "private words" in refused["detail"] and 'File "bot.py", line 2' in refused["check"]
    server.wait_for_matches("Owls")
    wait_for(lambda: [*server.ranking().values()] == as_json(server.sh, "standings")["ranking"])
    assert [row["sender"] for row in as_json(server.sh, "versions")] == ["Student One"] * 2


@pytest.mark.slow
def test_whatever_is_sent_is_entered_or_explained(serve):
    server = serve()
    version = server.upload(
        "s901", zip_of({f"my bot/{n}": text for n, text in HELPED.items()}), "é.zip"
    )
    with server.client("s901") as client:
        address = f"/api/v1/versions/{version['id']}"
        assert client.get(f"{address}/source").text.startswith("==> bot.py <==\nfrom helper")
        assert zipfile.ZipFile(io.BytesIO(client.get(f"{address}/archive").content)).namelist() == [
            *HELPED
        ]
        assert client.post("/api/v1/versions", data={"file": "text"}).status_code == 422
    for name, data, words in [
        ("../../up.py", FIRST, "It passed"),
        ("random", FIRST, "a bot is a .py file"),
        ("bot.zip", b"PK\3\4 and no more", "zip"),
        ("bot.zip", zip_of({"../out.py": FIRST}), "out"),
        ("bot.zip", zip_of({"bot.py": FIRST, "zeros": bytes(65 * 2**20)}), "more than 64 MB"),
        ("bot.py", b"", "play"),
    ]:
        detail = server.upload("s903", data if name != "random" else marked(name), name)["detail"]
        assert words in detail and str(server.sh.folder) not in detail and "/tmp" not in detail
    assert not list(server.sh.folder.parent.glob("*.py"))


def test_submit_to_uploads_from_any_folder(serve, tmp_path_factory):
    server, author = serve(), Shell(tmp_path_factory.mktemp("author"))
    author.env["no_proxy"] = "127.0.0.1"
    for name, text in HELPED.items():
        author.write(f"mine/{name}", text)
    assert author("submit mine --to", server.link("s901")).stdout.endswith(
        "Accepted version 1 of Owls.\n"
    )
    author.env["ARENA_TOKEN"] = server.tokens["s903"]
    done = author("submit --to", server.url, author.write("broken.py", BROKEN), status=1)
    assert "raise ValueError" in done.stdout and done.stdout.endswith(
        "Refused version 1 of Foxes.\n"
    )
    author.env["ARENA_TOKEN"] = "0" * 40
    assert "token is missing or wrong" in author.refusal("submit mine --to", server.url, status=1)


@pytest.mark.slow
def test_one_team_can_neither_hold_up_the_checks_nor_fill_the_disk(serve):
    server = serve(storage=1, load_time=600)
    flood = [server.send("s901", marked(number, STUCK)) for number in range(7)]
    assert [each.status_code for each in flood] == [202] * 5 + [429] * 2
    assert server.upload("s903", FIRST)["status"] == "accepted"
    packed = server.upload("s903", zip_of({"bot.py": FIRST, "zeros": bytes(2**21)}), "bot.zip")
    assert "past its 1 MB" in packed["detail"]
    too_much = server.send("s903", marked("x" * 2**20))
    assert (too_much.status_code, "its 1 MB" in too_much.text) == (413, True)
    assert "larger than 64 MB" in server.send("s904", bytes(66 * 2**20)).text
    log = [row for row in as_json(server.sh, "log") if "turned away" in row["what"]]
    assert [row["who"] for row in log] == ["s901", "s903", "s904"]


@pytest.mark.slow
def test_a_full_disk_is_refused_clearly_until_there_is_room(sh, serve):
    full = sh.write("full", "")
    code = f"""
        import os, shutil
        real = shutil.disk_usage
        def disk_usage(path):
            return real(path)._replace(free=0) if os.path.exists({str(full)!r}) else real(path)
        shutil.disk_usage = disk_usage
    """
    sh.inject("serve", code)
    server = serve()
    refusal = server.send("s901", FIRST)
    assert (refusal.status_code, "disk is full" in refusal.json()["detail"]) == (507, True)
    full.unlink()
    assert server.upload("s901", FIRST)["version"] == 1


@pytest.mark.slow
def test_what_was_acknowledged_outlives_a_kill_and_keeps_its_time(sh, serve):
    server = serve(deadline="2099-01-01")
    receipts = [server.send(who, marked(who)).json() for who in ("s901", "s903", "s904")]
    for process in (server.process, *server.process.children()):
        process.kill()
    server.process.wait()
    again = Server(sh)
    for receipt in receipts:
        version = again.checked("organiser", receipt["id"])
        assert (version["status"], version["submitted_at"]) == ("accepted", receipt["submitted_at"])
        assert version["entry_digest"] == receipt["digest"]


@pytest.mark.slow
def test_a_link_that_is_renewed_during_an_upload_hands_in_nothing(serve):
    server = serve()

    def body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
        server.sh("contest links --renew s901")
        yield FIRST.encode() + b"\r\n--x--\r\n"

    with server.client("s901") as client:
        kind = {"Content-Type": "multipart/form-data; boundary=x"}
        assert client.post("/api/v1/versions", content=body(), headers=kind).status_code == 401
    assert as_json(server.sh, "versions") == []
