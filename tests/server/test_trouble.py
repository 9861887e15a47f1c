"""A server that is flooded, killed or short of room. Each needs one of its own."""

import contextlib
import signal
import socket

import pytest
from contests import Server, as_json, marked
from support import FIRST, all_gone, wait_for, zip_of

pytestmark = pytest.mark.slow
STUCK = "while True:\n    pass\n"


def test_a_killed_worker_comes_back_and_a_stopped_server_leaves_nothing(serve):
    server = serve(matches=10**6)
    again = server.sh.refusal("serve --port 0 --allow-partial-sandbox", status=1)
    assert "already being served" in again
    [worker] = server.process.children()
    worker.kill()
    assert server.upload("s901", FIRST)["status"] == "accepted"
    server.wait_for_matches("Owls")
    family = server.process.children(recursive=True)
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait() == 0
    wait_for(lambda: all_gone(family))
    assert as_json(server.sh, "standings")["matches"] >= 8


def test_silent_connections_make_way_for_a_team_and_are_closed(sh, serve):
    sh.inject("serve", "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (300, 300))")
    server = serve()
    address = "127.0.0.1", int(server.url.rpartition(":")[2])
    with contextlib.ExitStack() as stack:
        for _ in range(200):
            last = stack.enter_context(socket.create_connection(address, timeout=60))
        last.sendall(b"GET / HTTP/1.1\r\nHost: loc")
        wait_for(lambda: server.process.num_fds() < 150, seconds=10)
        assert server.send("s901", FIRST).status_code == 202
        assert last.recv(100) == b""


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
