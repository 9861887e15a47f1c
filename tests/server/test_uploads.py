import hashlib
import io
import zipfile

import pytest
from contests import BROKEN, as_json, marked
from support import FIRST, Shell, wait_for, zip_of

HELPED = {"bot.py": "from helper import play\n", "helper.py": FIRST}
pytestmark = pytest.mark.xdist_group("server")


def test_an_upload_gets_a_receipt_a_check_and_matches(server):
    who = server.newcomer()
    receipt = server.send(who, FIRST).json()
    assert (receipt["version"], receipt["status"]) == (1, "checking")
    assert receipt["digest"] == hashlib.sha256(FIRST.encode()).hexdigest()
    assert server.checked(who, receipt["id"])["status"] == "accepted"
    assert server.send(who, FIRST).json()["id"] == receipt["id"]
    refused = server.upload(who, BROKEN)
    assert (refused["status"], refused["counts"]) == ("refused", False)
    assert "private words" in refused["detail"] and 'File "bot.py", line 2' in refused["check"]
    server.wait_for_matches(who)
    wait_for(lambda: [*server.ranking().values()] == as_json(server.sh, "standings")["ranking"])
    assert [row["sender"] for row in as_json(server.sh, "versions", who)] == [f"Student {who}"] * 2


@pytest.mark.slow
def test_whatever_is_sent_is_entered_or_explained(server):
    who = server.newcomer()
    version = server.upload(
        who, zip_of({f"my bot/{n}": text for n, text in HELPED.items()}), "é.zip"
    )
    with server.client(who) as client:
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
        detail = server.upload(who, data if name != "random" else marked(name), name)["detail"]
        assert words in detail and str(server.sh.folder) not in detail and "/tmp" not in detail
    assert not list(server.sh.folder.parent.glob("*.py"))


def test_submit_to_uploads_from_any_folder(server, tmp_path_factory):
    who, author = server.newcomer(), Shell(tmp_path_factory.mktemp("author"))
    author.env["no_proxy"] = "127.0.0.1"
    for name, text in HELPED.items():
        author.write(f"mine/{name}", text)
    assert author("submit mine --to", server.link(who)).stdout.endswith(
        f"Accepted version 1 of {who}.\n"
    )
    author.env["ARENA_TOKEN"] = server.tokens[who]
    done = author("submit --to", server.url, author.write("broken.py", BROKEN), status=1)
    assert "raise ValueError" in done.stdout and done.stdout.endswith(
        f"Refused version 2 of {who}.\n"
    )
    author.env["ARENA_TOKEN"] = "0" * 40
    assert "token is missing or wrong" in author.refusal("submit mine --to", server.url, status=1)


def test_a_link_that_is_renewed_during_an_upload_hands_in_nothing(server):
    who = server.newcomer()

    def body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
        server.sh("contest links --renew", who)
        yield FIRST.encode() + b"\r\n--x--\r\n"

    with server.client(who) as client:
        kind = {"Content-Type": "multipart/form-data; boundary=x"}
        assert client.post("/api/v1/versions", content=body(), headers=kind).status_code == 401
    assert as_json(server.sh, "versions", who) == []


def test_the_site_says_which_file_plays_and_sending_it_again_mends_it(server):
    who, source = server.newcomer(), marked("to be mended")
    sent = zip_of({"bot.py": source, "mybot.py": FIRST})
    version = server.upload(who, sent, "work.zip")
    assert (version["file"], version["language"]) == ("bot.py", "Python")
    with server.client(who) as client:
        assert "mybot.py" in version["note"] and "mybot.py" in client.get("/me").text
    stored = server.sh.folder / as_json(server.sh, "versions", who)[0]["files"]
    server.wait_for_matches(who, 20)
    stored.write_text("# edited")
    assert server.upload(who, sent, "work.zip")["status"] == "accepted"
    assert stored.read_text() == source
