"""An entrant learns the game, sees why a match was lost, and learns whether a version is better."""

import html
import json
import re
import subprocess
import sys
import time

import pytest
from browsing import expect
from contests import STRONG, Server, marked, start_contest
from support import DATA, FIRST, RANDOM, wait_for, zip_of

PHONE = {
    "viewport": {"width": 375, "height": 667},
    "has_touch": True,
    "is_mobile": True,
    "reduced_motion": "reduce",
}
CHATTY = RANDOM.replace("    return", "    print(state.deal, 'x' * 1500)\n    return")
pytestmark = pytest.mark.slow


def words_of(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def duel(server, who, version, against):
    with server.client(who) as client:
        asked = client.post("/api/v1/duels", json={"version": version, "against": against})
        assert asked.status_code == 202, asked.text

        def result():
            found = client.get(f"/api/v1/duels/{asked.json()['id']}").json()
            return found["status"] == "done" and found

        return wait_for(result)


def test_a_team_hears_whether_its_version_is_better(serve):
    server = serve(matches=100, baselines=["random", "greedy"])
    client, csrf = server.signed_in("s901")
    weak = server.upload("s901", RANDOM)["id"]
    server.wait_for_matches("Owls", 100)
    strong = server.upload("s901", STRONG)["id"]
    server.wait_for_matches("Owls", 100, version=2)
    wait_for(lambda: "against version 1: better . It is 99% likely" in words_of(client.get("/me")))

    matches = server.client().get("/api/v1/standings").json()["matches"]
    found = duel(server, "s901", strong, weak)
    usual = json.loads(server.sh("duel perfect random --format json --out d").stdout)
    assert found.keys() == usual.keys() | {"id", "status"}
    assert (found["verdict"], found["losses"], found["opponent"]) == ("stronger", 0, "version 1")
    assert duel(server, "s901", weak, "Greedy")["verdict"] == "not-stronger"
    assert "Version 2 against version 1 : better" in words_of(client.get("/me"))
    assert server.client().get("/api/v1/standings").json()["matches"] == matches  # unrated

    for _ in range(2):  # a double click
        client.post(f"/me/restore/{weak}", data={"csrf": csrf})
    server.wait_for_matches("Owls", 100, version=3)
    versions = server.client("s901").get("/api/v1/versions").json()
    assert [each["restores"] for each in versions] == [None, None, 1]
    assert "goes back to version 1" in words_of(client.get("/me"))
    wait_for(lambda: "against version 2: worse" in words_of(client.get("/me")))
    server.upload("s901", RANDOM, "renamed.py")
    assert "has the same code as version 3" in words_of(client.get("/me"))


def test_ten_matches_are_too_few_to_tell(serve):
    server = serve(matches=10)
    for number in (1, 2):
        server.upload("s901", marked(number, RANDOM))
        server.wait_for_matches("Owls", 10, version=number)
    assert "against version 1: the ladder has too few matches" in words_of(
        server.signed_in("s901")[0].get("/me")
    )


def test_versions_are_compared_by_score_and_at_three_seats(sh):
    sh.write("kuhn.py", (DATA / "games/kuhn.py").read_text())
    start_contest(sh, game="kuhn.py(players=3)", matches=150)
    server = Server(sh)
    folds = server.upload("s901", FIRST)["id"]
    server.wait_for_matches("Owls", 150)
    bets = server.upload("s901", "def play(state):\n    return 'b'\n")["id"]
    server.wait_for_matches("Owls", 150, version=2)
    assert "against version 1: better" in words_of(server.signed_in("s901")[0].get("/me"))
    found = duel(server, "s901", bets, folds)
    assert (found["verdict"], found["by"], found["losses"]) == ("stronger", "score", 0)
    server.check_log()


def test_duels_are_limited_and_leave_the_ladder_its_share(serve):
    server = serve(matches=300)
    slow = "import time\n" + RANDOM.replace("    return", "    time.sleep(0.003)\n    return")
    first, second = (server.upload("s901", marked(number, slow))["id"] for number in (1, 2))
    organiser = server.client("organiser")
    organiser.post("/organiser/actions/pause")
    with server.client("s901") as client:

        def ask(version, against):
            return client.post("/api/v1/duels", json={"version": version, "against": against})

        number = ask(first, second).json()["id"]
        assert ask(first, second).json()["id"] == number
        assert [ask(first, rival).status_code for rival in (first, "nobody", 999)] == [
            422,
            422,
            404,
        ]
        assert [ask(second, rival).status_code for rival in ("random", first)] == [202, 429]
        server.sh("contest withdraw Owls")
        server.upload("s903", RANDOM)
        organiser.post("/organiser/actions/pause", data={"undo": 1})
        server.wait_for_matches("Foxes", 300)
        assert client.get(f"/api/v1/duels/{number}").json()["matches"] < 60


def test_the_newest_matches_and_the_losses_keep_their_prints(serve):
    server = serve(matches=400)
    server.upload("s901", CHATTY)
    server.wait_for_matches("Owls", 400)
    rows = server.client("s901").get("/api/v1/matches?team=Owls&limit=400").json()
    kept = [row for row in rows if row["prints"][0]["text"].startswith(row["deal"])]
    losses = [row for row in rows if row["winner"] == "random"]
    assert kept[:12] == rows[:12] and all(row in kept for row in losses[:24])
    assert sum(row in losses for row in kept) > sum(row not in losses for row in kept)
    assert "kept only for" in rows[-1]["prints"][0]["text"]


def test_a_refusal_gives_its_error_once_and_advice_that_can_be_followed(serve):
    server = serve()
    client, _ = server.signed_in("s901")
    server.upload("s901", "def play(state):\n    return state.legal_move[0]\n")
    page = words_of(client.get("/me"))
    assert page.count("has no attribute") == 1 and "Did you mean 'legal_moves'?" in page
    for source, name in [
        ("import tensorflow\n" + FIRST, "bot.py"),
        ("GAMES = ['combination']\n" + FIRST, "bot.py"),
        ("def play(state):\n    return state.zzz\n", "bot.py"),
        (zip_of({"one.py": FIRST, "two.py": FIRST}), "bot.zip"),
    ]:
        version = server.upload("s901", source, name)
        advice = words_of(client.get("/me")) + version["check"]
        assert version["status"] == "refused" and not re.search(r" --\w|\bpip\b|\bapt\b", advice)


def test_the_site_alone_gives_arena_with_its_settings_and_manual(serve, tmp_path_factory):
    server, home = serve(game="combination", move_time=0.5), tmp_path_factory.mktemp("student")
    with server.client() as visitor:
        command = html.unescape(
            re.search("<code>(python3 -m venv.*?)</code>", visitor.get("/enter").text)[1]
        )
        for name, address in {"arena.toml": "/arena.toml", "mybot.py": "/starter.py"}.items():
            (home / name).write_text(visitor.get(address).text)
        manual = visitor.get("/manual-entrants").text
        for address in set(re.findall(r'href="(/manual-[^"#]*)', manual)):
            assert visitor.get(address).is_success
    script = f"{command.replace('python3', sys.executable)} && arena check mybot.py"
    done = subprocess.run(["bash", "-c", script], cwd=home, capture_output=True, text=True)
    assert "combination, 0.5 s a move" in done.stderr and "pass  combination" in done.stdout


def tap_a_move(page):
    """By the board alone. False once the hand is over."""
    page.locator("#choices button").first.wait_for()
    if page.get_by_role("button", name="Continue").count():
        return False
    page.locator(".movable").first.tap()
    page.locator(".middle .target").first.tap()
    return True


def test_cards_are_played_by_touch_with_their_reasons_in_view(serve, open_page):
    page = open_page(f"{serve(game='combination').url}/play", **PHONE)
    cards = page.locator(".bench:last-child .card")
    page.locator(".seat .movable").last.tap()
    reasons = page.locator("#choices .explained")
    expect(reasons.first).to_contain_text(re.compile(r"\d+\+\d+=\d+"))
    expect(reasons.first).to_be_in_viewport(ratio=1)
    expect(page.locator("#board")).to_be_in_viewport(ratio=0.99)
    assert reasons.count() == page.locator(".middle .target").count()
    page.get_by_role("button", name="Back").tap()
    page.locator("#choices button").first.tap()  # which shows the move, and does not play it
    expect(page.locator(".cause")).to_have_count(2)
    expect(page.locator("#story")).not_to_contain_text("You play")
    reasons.first.tap()
    expect(page.locator("#story")).to_contain_text("You play")
    page.locator("#choices button").first.wait_for()
    before = page.locator("#board").inner_text()
    page.reload()
    page.locator("#choices button").first.wait_for()
    assert page.locator("#board").inner_text() == before
    page.get_by_role("button", name="Undo").tap()
    expect(cards).to_have_count(12)

    page.get_by_role("link", name="or PLAYOFF").tap()
    for hand in (1, 2):
        while tap_a_move(page):
            pass
        expect(page.locator("#choices")).to_contain_text(f"Hand {hand} ends: you")
        page.get_by_role("button", name="Continue").tap()
    expect(page.locator("#choices")).to_contain_text(re.compile("You win|A draw|greedy wins"))


def test_a_board_game_and_one_with_secrets_are_played_by_touch(serve, open_page):
    server = serve(game="connect-four")
    page = open_page(f"{server.url}/play", **PHONE)
    page.locator(".movable").first.wait_for()
    page.locator(".square").nth(3).tap()
    expect(page.locator(".disc")).to_have_count(2)  # the opening's
    page.locator(".square").nth(3).tap()
    expect(page.locator(".disc")).to_have_count(4)
    start_contest(server.sh, game="liars-dice")
    page.reload()
    page.locator("#choices button").last.tap()
    expect(page.locator("#choices")).to_contain_text("Hand 1 ends")
    page.goto(f"{server.url}/rules")
    expect(page.locator(".lesson .still")).to_have_count(3)
    expect(page.locator(".lesson .still").first.locator(".back")).to_have_count(5)


def test_a_team_finds_a_loss_and_its_mistakes_on_a_phone(serve, open_page, tmp_path_factory):
    server = serve(matches=40, baselines=["random", "perfect"], about="Coursework two.")
    page = open_page(server.link("s901"), **PHONE)
    folder = tmp_path_factory.mktemp("mine")
    (folder / "bot.py").write_text(CHATTY)
    (folder / "my python/lib").mkdir(parents=True)
    for name in ("pyvenv.cfg", *(f"lib/{number}.py" for number in range(1001))):
        (folder / "my python" / name).touch()
    page.locator("input[webkitdirectory]").set_input_files(folder)
    server.wait_for_matches("Owls", 40)
    page.reload()
    expect(page.get_by_text("Version 1 counts")).to_be_in_viewport()
    expect(page.locator(".figures")).to_be_in_viewport()

    page.get_by_label("Against").first.select_option(label="perfect")
    page.get_by_label("Result").select_option("lost")
    page.get_by_role("button", name="Show").tap()
    rows = page.get_by_role("region", name="Matches").locator("tbody tr")
    expect(page).to_have_url(re.compile("result=lost"))
    assert all("perfect" in row and "Lost" in row for row in rows.all_inner_texts())
    rows.first.get_by_role("link").first.tap()
    expect(page.get_by_label("Whose mistakes").locator(":checked")).to_have_text("Mistakes by Owls")
    page.locator(".moves .bad").first.tap()
    expect(page.locator(".caption")).to_contain_text(re.compile(r"Owls plays.*Mistake: (\d+)"))
    better = re.search(r"Mistake: (\d+)", page.locator(".caption").inner_text())[1]
    expect(page.locator(".better")).to_have_text(better)
    expect(page.locator(".prints")).to_contain_text("xxx")
    page.get_by_label("Whose mistakes").select_option(label="Mistakes by perfect")
    expect(page.locator(".moves .bad")).to_have_count(0)

    page.goto(f"{server.url}/me")
    page.get_by_role("button", name="Duel").tap()
    expect(page.locator("#duels")).to_contain_text(re.compile("Won \\d"))
    start_contest(
        server.sh,
        deadline=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        about="Coursework two.",
    )
    time.sleep(61 * (time.gmtime().tm_min == 59) or 1.1)  # such a deadline includes its minute
    page.reload()
    page.get_by_label("a note on this version").fill("Looks <b>ahead</b>")
    page.locator("input[multiple]").set_input_files(server.sh.write("inbox/b.py", STRONG))
    expect(page.locator(".receipt.late")).to_contain_text("Version 2 is accepted, but late")
    expect(page.locator(".versions")).to_contain_text("Looks <b>ahead</b>")

    page.goto(server.url)
    expect(page.get_by_text("Coursework two.")).to_be_visible()
    expect(page.locator(".recent .card").first).to_be_visible()
    server.upload("s903", FIRST)
    server.sh("contest decide Foxes --version 1 --on-time")
    server.sh("contest final --rounds 2 --baseline-deals 1")
    server.sh("contest publish")
    page.reload()
    expect(page.locator(".winner")).to_contain_text(re.compile("won|first"))
    expect(page.get_by_text("its order is not the result")).to_be_visible()
