"""Every route, as a visitor, the team, a rival and the organiser."""

import re

import pytest
from contests import FLAKY
from support import FIRST, wait_for

from arena.contest.pages.downloads import WHEEL

pytestmark = pytest.mark.xdist_group("server")
PEOPLE = (None, "s901", "s903", "organiser")
ALL, LINKED = (200, 200, 200, 200), (401, 200, 200, 200)
OWN, TEAMS, ORGANISER = (401, 200, 404, 200), (401, 200, 200, 403), (401, 403, 403, 200)
ACTION, UNPUBLISHED = (401, 403, 403, 303), (404, 404, 404, 200)
ROUTES = {
    "GET /": ALL,
    "GET /teams/{slug}": ALL,
    "GET /matches/{number}": ALL,
    "GET /rules": ALL,
    "GET /enter": ALL,
    "GET /game/{name}": (404, 404, 404, 404),  # PLAY-OFF has no file
    "GET /starter.{suffix}": ALL,
    "GET /arena.toml": ALL,
    "GET /{name}.whl": ALL,
    "GET /manual-{name}": ALL,
    "GET /play": ALL,
    "GET /play/turn": ALL,
    "GET /assets/{name}": ALL,
    "GET /openapi.json": ALL,
    "GET /api/v1/openapi.json": ALL,
    "GET /final": UNPUBLISHED,
    "GET /final/matches/{number}": UNPUBLISHED,
    "GET /finale": UNPUBLISHED,
    "GET /join/{token}": (401, 401, 401, 401),
    "POST /join/{token}": (401, 401, 401, 401),
    "POST /sign-out": (401, 303, 303, 303),
    "GET /me": (401, 200, 200, 303),
    "GET /me/matches.jsonl": TEAMS,
    "POST /me/upload": (401, 303, 303, 403),
    "POST /me/restore/{id}": (401, 303, 404, 403),
    "POST /me/comment/{id}": (401, 303, 404, 403),
    "POST /me/duels": (401, 303, 404, 403),
    "POST /api/v1/duels": (401, 202, 404, 403),
    "GET /api/v1/duels/{id}": OWN,
    "GET /api/v1/standings": ALL,
    "POST /api/v1/versions": (401, 202, 202, 403),
    "GET /api/v1/versions": LINKED,
    "GET /api/v1/versions/{id}": OWN,
    "GET /api/v1/versions/{id}/source": OWN,
    "GET /api/v1/versions/{id}/archive": OWN,
    "GET /api/v1/versions/{id}/log": OWN,
    "GET /api/v1/matches": LINKED,
    "GET /api/v1/matches/{id}": LINKED,
    "GET /organiser": ORGANISER,
    "GET /organiser/teams/{slug}": ORGANISER,
    "GET /organiser/links.csv": ORGANISER,
    "GET /organiser/marks.csv": ORGANISER,
    "GET /organiser/final": ORGANISER,
    "GET /organiser/jobs/{number}": ORGANISER,
    "GET /organiser/jobs/{number}/feedback.zip": ORGANISER,
    "POST /organiser/actions/{action}": ACTION,
    "POST /organiser/teams/{slug}/{action}": ACTION,
    "POST /organiser/import": ACTION,
    "POST /organiser/final": ACTION,
    "POST /organiser/jobs/{kind}": ACTION,
    "POST /organiser/jobs/{number}/stop": ACTION,
    "POST /organiser/jobs/{number}/assign": (401, 403, 403, 404),
}
# What only the team and the organiser may ever be sent.
PRIVATE = ("private words", "private output", "Student One", "Student Two", "s901", "one@example")


@pytest.fixture(scope="module")
def server(server):
    server.version = server.upload("s901", FLAKY)["id"]
    server.upload("s903", FIRST)
    server.wait_for_matches("Owls", 20)
    with server.client("s901") as client:
        client.post("/api/v1/duels", json={"version": server.version, "against": "random"})
    server.sh("contest final --rounds 2 --baseline-deals 1")
    with server.client("organiser") as client:
        rows = client.get("/api/v1/matches?team=Owls").json()
        server.forfeit = next(row["match"] for row in rows if row["faults"])
        server.final_match = re.search(r"/final/matches/(\d+)", client.get("/final").text)[1]
        server.slug = re.search(r"/teams/(owls\w+)", client.get("/").text)[1]
        job = client.post("/organiser/jobs/feedback").headers["location"]
        server.job = job.rpartition("/")[2]
        wait_for(lambda: client.get(f"{job}/feedback.zip").is_success)
    return server


def request_for(server, route):
    method, path = route.split()
    number = server.final_match if "/final/" in path else server.forfeit
    address = path.format(
        slug=server.slug,
        number=server.job if "/jobs/" in path else number,
        id=server.forfeit if "/matches/" in path else 1 if "/duels/" in path else server.version,
        name="entrants" if "manual" in path else WHEEL[:-4] if ".whl" in path else "site.css",
        suffix="py",
        token="0" * 40,
        action="extend",
        kind="recheck",
    )
    takes_file = path.endswith(("upload", "import", "/versions")) and method == "POST"
    files = {"file": ("bot.py", FIRST)} if takes_file else None
    return method, address + "?rounds=2" * (route == "POST /organiser/final"), files


def test_every_route_is_known(server):
    from arena.server.app import ROUTERS

    routes = [route for router in ROUTERS for route in router.routes]
    assert {f"{method} {route.path}" for route in routes for method in route.methods} == set(ROUTES)


def test_a_faults_detail_is_for_its_team_and_the_organiser(server):
    details = []
    for who in PEOPLE[1:]:
        with server.client(who) as client:
            [fault] = client.get(f"/api/v1/matches/{server.forfeit}").json()["faults"]
            details.append((fault["reason"], "private words" in fault["detail"]))
    assert details == [("exception", True), ("exception", False), ("exception", True)]
    with server.client("s902") as client:
        source, log = (
            client.get(f"/api/v1/versions/{server.version}/{part}") for part in ("source", "log")
        )
    assert source.text == FLAKY and "Traceback" in log.text and "private output" in log.text
    assert {each.headers["content-type"] for each in (source, log)} == {"text/plain; charset=utf-8"}


def test_what_a_bot_printed_is_beside_its_moves_for_its_team(server):
    with server.client("s902") as client:
        prints = client.get(f"/api/v1/matches/{server.forfeit}").json()["prints"]
    assert prints[-1]["text"].startswith("private output\nTraceback")
    client, _ = server.signed_in("s902")
    for address in (f"/matches/{server.forfeit}", "/me/matches.jsonl"):
        assert "private output" in client.get(address).text
    client.close()


def test_the_sites_marks_are_the_commands(server):
    with server.client("organiser") as client:
        assert client.get("/organiser/marks.csv").text == server.sh("contest grades").stdout


def test_pages_of_matches_follow_one_another(server):
    with server.client("s903") as client:
        first = client.get("/api/v1/matches?team=owls&limit=7")
        second = client.get(first.links["next"]["url"]).json()
        numbers = [row["match"] for row in (*first.json(), *second)]
        whole = client.get(f"/api/v1/matches?team=Owls&limit=14&before={numbers[0] + 1}").json()
    assert numbers == [row["match"] for row in whole] == sorted(set(numbers), reverse=True)
    assert all("Owls" in row["players"] for row in whole)


def test_a_private_contest_shows_nothing_without_a_link(server, settings):
    settings.write_text(settings.read_text() + "private = true\n")
    with server.client() as visitor, server.client("s903") as rival:
        for route in ROUTES.keys() - {"GET /assets/{name}", "GET /{name}.whl"}:
            response = visitor.request(*request_for(server, route)[:2])
            assert (response.status_code, "Trial cup" in response.text) == (401, False), route
        assert rival.get("/").status_code == 200


@pytest.mark.parametrize("route", ROUTES)
def test_each_person_gets_what_is_theirs_and_no_more(server, route):
    method, address, files = request_for(server, route)
    statuses = []
    for who in PEOPLE:
        by_cookie = who and "/api/" not in route
        client, csrf = server.signed_in(who) if by_cookie else (server.client(who), "")
        duel = {"version": f"#{server.version}", "against": "random"}
        form = {"csrf": csrf, "undo": "1"} | duel if method == "POST" else None
        if form and by_cookie:
            forged = client.request(method, address, data=form | {"csrf": "0" * 64}, files=files)
            assert forged.status_code == 403
        if route == "POST /api/v1/duels":
            response = client.post(address, json=duel | {"version": server.version})
        else:
            response = client.request(method, address, data=form, files=files)
        client.close()
        statuses.append(response.status_code)
        assert "script-src 'self';" in response.headers["content-security-policy"]
        if who in (None, "s903"):
            secrets = (*PRIVATE, server.tokens["s901"], server.tokens["organiser"])
            assert [each for each in secrets if each in response.text] == []
    assert tuple(statuses) == ROUTES[route]
