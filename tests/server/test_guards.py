"""Starting, signing in, and what is turned away at the door."""

import re
import socket

import pytest
from contests import BROKEN, marked, start_contest
from support import FIRST

pytest.importorskip("fastapi")
pytestmark = pytest.mark.xdist_group("server")


def test_it_says_how_to_start_and_will_not_without_the_sandbox(sh):
    assert "To start one, type: arena contest init" in sh.refusal("serve", status=1)
    start_contest(sh, sandbox="off")
    assert "add --allow-partial-sandbox" in sh.refusal("serve --port 0", status=1)
    start_contest(sh)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = sh.refusal("serve --allow-partial-sandbox --port", taken.getsockname()[1], status=1)
    assert "Choose another --port" in line


def test_a_link_signs_in_once_and_can_be_revoked(server):
    who = server.newcomer()
    with server.client() as browser:
        response = browser.get(server.link(who))
        cookie = response.headers["set-cookie"]
        assert (response.status_code, response.headers["location"]) == (303, "/me")
        assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
        # No link swaps the team unasked, and a cookie alone changes nothing through the API.
        question = browser.get(server.link("s903")).text
        assert f"<h1><bdi>{who}</bdi>" in browser.get("/me").text
        assert browser.post(server.link("s903")).status_code == 403
        csrf = re.search(r'name="csrf" value="(\w+)"', question)[1]
        browser.post(server.link("s903"), data={"csrf": csrf})
        assert "<h1><bdi>Foxes</bdi>" in browser.get("/me").text
        browser.cookies.clear()
        browser.get(server.link(who))
        assert browser.post("/api/v1/versions", files={"file": ("b.py", FIRST)}).status_code == 401
        server.sh("contest links --renew", who)
        assert browser.get("/me").status_code == 401


def test_a_link_reaches_only_its_persons_team_of_today(server):
    who, roster = server.newcomer(), server.sh.folder / "roster.csv"
    roster.write_text(both := f"{roster.read_text()}stays,Student Stays,{who},,\n")
    version = server.upload(who, BROKEN)["id"]
    with server.client(who) as member:
        roster.write_text(both.replace(f"{who},{who}", f"{who},Foxes"))
        assert member.get(f"/api/v1/versions/{version}/source").status_code == 404
        roster.write_text(both.replace(f"\n{who},", "\nanother,"))
        assert member.get("/api/v1/versions").status_code == 401


def test_other_names_and_other_sites_are_refused(serve):
    with serve("--url", "https://example.org/cup").client("organiser") as client:
        for host, status in {
            "example.org": 200,
            "localhost:1": 200,
            "other.example": 400,
            "[": 400,
        }.items():
            assert client.get("/cup/rules", headers={"Host": host}).status_code == status
        for origin, status in {
            "https://example.org": 303,
            "https://other.example": 403,
            "null": 403,
        }.items():
            assert (
                client.post("/organiser/actions/pause", headers={"Origin": origin}).status_code
                == status
            )
        page = client.get("/rules").text  # as from a proxy that takes the sub-path off
        assert 'href="/cup/enter"' in page and 'href="/enter"' not in page
        cookie = client.get(f"/cup/join/{client.headers['authorization'][7:]}").headers[
            "set-cookie"
        ]
        assert "Secure" in cookie and "Path=/cup" in cookie
        assert client.post("/sign-out", data={"csrf": "x" * 100_000}).status_code == 413


def test_a_mistake_in_the_settings_leaves_the_site_up(server, settings):
    who = server.newcomer()
    assert server.upload(who, BROKEN)["status"] == "refused"  # so the worker has started
    settings.write_text("move_tiem = 1\n")
    with server.client("organiser") as client:
        assert "Trial cup" in client.get("/").text
        assert "Did you mean &#39;move_time&#39;?" in client.get("/organiser").text
        assert client.get("/organiser/marks.csv").status_code == 409
    assert server.upload(who, FIRST)["status"] == "accepted"


def test_an_upload_that_is_cut_short_is_refused_whole(server):
    head = '--B\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n\r\n'.format
    body = f"{head('my/bot.py')}{FIRST}\r\n{head('my/book.txt')}a book\r\n--B--\r\n"
    kind = {"Content-Type": "multipart/form-data; boundary=B"}
    with server.client(server.newcomer()) as client:
        for end in (len(body) - 3, len(body) - 12, body.index("--B", 5) + 5, 90, 0):
            answer = client.post("/api/v1/versions", content=body[:end], headers=kind)
            assert answer.status_code == 400 and "cut short" in answer.text
        assert client.get("/api/v1/versions").json() == []
        assert client.post("/api/v1/versions", content=body, headers=kind).status_code == 202


def test_a_server_keeps_its_settings_while_they_are_half_saved(server, settings):
    whole = settings.read_text() + "about = 'A cup'\nprivate = true\ncount_late = false\n"
    with server.client() as visitor:
        for end in (len(whole), 0, whole.index("private"), whole.index("game") + 2):
            settings.write_text(whole[:end])
            assert visitor.get("/api/v1/standings").status_code == 401
        settings.write_text(whole.replace("private = true", "private = false"))
        assert visitor.get("/api/v1/standings").status_code == 200


@pytest.mark.slow
def test_frozen_standings_hide_new_matches_from_all_but_their_teams(server):
    who = server.newcomer()
    server.upload(who, FIRST)
    server.wait_for_matches(who)
    server.sh("contest freeze")
    frozen, address = server.ranking(), f"/api/v1/matches?team={who}"
    server.upload(who, marked(2))
    server.wait_for_matches(who, version=2)
    assert server.ranking() == server.ranking(who) == frozen
    with server.client(who) as team, server.client(server.newcomer()) as rival:
        newest = team.get(address).json()[0]["match"]
        seen = rival.get(address).json()
        assert {row["versions"][row["players"].index(who)] for row in seen} == {1}
        assert [each.get(f"/matches/{newest}").status_code for each in (team, rival)] == [200, 404]
    server.sh("contest freeze --undo")
    assert server.ranking()[who]["version"] == 2
