"""`arena submit --to`, against a stand-in on the loopback address that gives set answers."""

import http.server
import json
import threading

import pytest
from support import FIRST

TOKEN = "a1" * 20
VERSION = {"id": 7, "team": "Owls", "version": 1, "status": "checking", "detail": ""}
VERSION |= {"digest": "0", "submitted_at": "noon"}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append((self.path, self.headers["Authorization"]))
        status, answer = self.server.answers.pop(0)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST


@pytest.fixture
def server(sh):
    sh.write("bot.py", FIRST)
    sh.env["no_proxy"] = "127.0.0.1"
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.link = [], f"http://127.0.0.1:{server.server_port}/join/{TOKEN}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_it_waits_through_a_failure_and_its_row_says_what_plays(sh, server):
    checked = VERSION | {"status": "accepted", "file": "bot.py", "language": "Python"}
    server.answers = [(202, VERSION), (503, {}), (200, checked)]
    [row] = json.loads(sh("submit bot --format json --to", server.link).stdout)
    assert list(row) == ["source", "bot", "outcome", "detail", "team", "version"]
    assert row["outcome"] == "entered" and "bot.py (Python)" in row["detail"]
    assert server.asked[-1] == ("/api/v1/versions/7", f"Bearer {TOKEN}")


@pytest.mark.parametrize(
    ("status", "answer", "words"),
    [
        (307, {}, "It answered 307"),
        (413, {"detail": "Too\x1b[2J large."}, r"Too\x1b[2J large."),
        (200, "a page", "no contest's server"),
    ],
)
def test_any_other_answer_is_explained_and_no_redirect_is_followed(
    sh, server, status, answer, words
):
    server.answers = [(status, answer)]
    line = sh.refusal("submit bot.py --to", server.link, status=1)
    assert words in line and TOKEN not in line and len(server.asked) == 1


def test_a_server_that_cannot_be_reached_is_named_without_the_token(sh, server):
    line = sh.refusal("submit bot.py --to", server.link.replace("http", "https"), status=1)
    assert "Cannot reach https://127.0.0.1" in line and TOKEN not in line
