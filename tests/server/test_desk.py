"""The organiser's class list, repairs, announcements and marks, in a real browser."""

import csv
import io
import re

import pytest
from browsing import download, expect, press
from contests import (
    BROKEN,
    ROSTER,
    STRONG,
    as_json,
    grades,
    hand_in,
    hand_in_all,
    marked,
    standings,
)
from support import DATA, FIRST, RANDOM, wait_for, zipped

pytestmark = pytest.mark.slow
FOR_A_TERMINAL = re.compile(r"\barena (contest|submit|bots|check|serve)\b|(?<![\w-])--[a-z]{2}")


def names(page):
    return page.locator("#class tbody tr:visible th").all_inner_texts()


def test_the_class_list_is_searched_sorted_and_copied(serve, open_page):
    server = serve(matches=30, timezone="Asia/Tokyo")
    server.upload("s901", STRONG)
    server.upload("s904", BROKEN)
    server.wait_for_matches("Owls")
    page = open_page(server.link("organiser"))
    expect(page.locator("main")).to_contain_text("Times are in Asia/Tokyo")
    expect(page.locator("#files")).to_contain_text(str(server.sh.folder / "roster.csv"))
    expect(page.locator("#files")).to_contain_text("4 people in 3 teams")
    for order in (sorted, lambda found: sorted(found, reverse=True)):
        press(page, "Name")
        assert names(page) == order(f"Student {n}" for n in ("One", "Two", "Three", "Four"))
    press(page, "Place")
    assert set(names(page)[:2]) == {"Student One", "Student Two"}
    for typed, found in (("FOXES", "Student Three"), ("s902 owls", "Student Two")):
        page.get_by_label("Search").fill(typed)
        assert names(page) == [found]
    for group, address in (("missing", "three@example.org"), ("failing", "four@example.org")):
        press(page, f"Copy 1 {group} address")
        expect(page.locator("#copied input")).to_have_value(address)
    press(page, "Freeze the standings")
    press(page, "Standings")
    expect(page.locator("main")).to_contain_text("live")


def test_unmatched_work_is_assigned_and_a_copy_is_shown(serve, open_page):
    server, source = serve(game="combination"), (DATA / "copying/plain.txt").read_text()
    work = {"Student One_1": source, "Student Nobody_5": marked("a copy", source)}
    files = {f"{name}_assignsubmission_file/bot.py": text for name, text in work.items()}
    page = open_page(server.link("organiser"))
    page.get_by_label("The download").set_input_files(zipped(server.sh.folder / "week.zip", files))
    press(page, "Import")
    expect(page.locator("#job h2")).to_have_text(["To decide", "Taken in"])
    assert not FOR_A_TERMINAL.search(page.inner_text("main"))
    page.get_by_label("It is from").select_option("s903")
    press(page, "Assign it")
    expect(page.locator("#job h2")).to_have_text(["Taken in"])
    assert {row["team"] for row in as_json(server.sh, "versions")} == {"Owls", "Foxes"}
    for has_it, owner in (("Student Three", "s904"), ("Student Four", "s903")):  # second thoughts
        press(page, "Organiser")
        press(page, has_it)
        page.get_by_text("Someone else’s?").click()
        page.get_by_label("It is from").select_option(owner)
        press(page, "Move it")
        expect(page.locator("main")).to_contain_text("This team has handed in nothing.")
    press(page, "Organiser")
    press(page, "Find similar pairs")
    for name in ("Student One, Student Two", "Student Three"):
        expect(page.locator(".pair summary")).to_contain_text(name)
    page.locator(".pair summary").click()
    expect(page.locator(".pair mark").first).to_be_visible()


def test_a_team_is_put_back_and_plays_the_final_again(serve, open_page):
    server = serve(deadline="2099-01-01", mark={"beats_random": 40, "rank": 60})
    sh = server.sh
    for who, source in (("s901", STRONG), ("s901", RANDOM), ("s903", FIRST)):
        server.upload(who, source)
    sh("contest decide Owls --version 1 --late")
    page = open_page(f"{server.link('organiser')}")
    page.goto(f"{server.url}/organiser/final?rounds=30")
    press(page, "Start the final")
    expect(page.locator("#finals")).to_contain_text("Final 1 counts for marks")
    server.upload("s903", marked("since the final"))
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message))

    press(page, "Organiser")
    press(page, "Student One")
    press(page, "Put them back on this")
    expect(page.locator(".notice")).to_contain_text("back on version 1, as version 3")
    assert "will be late" in asked[-1] and grades(sh)["s901"]["version"] == "2"
    press(page, "Count as on time")
    expect(page.locator("#mark")).to_contain_text("Version 3 would count now")
    press(page, "Play the final again for this team")
    expect(page.locator("main")).to_contain_text("Owls would play version 3")
    press(page, "Play it again")
    expect(page.locator("#finals")).to_contain_text("Final 2 counts for marks")
    rows = grades(sh)
    assert [(rows[who]["version"], rows[who]["mark"]) for who in ("s901", "s904")] == [
        ("3", "100"),
        ("", "0"),
    ]
    assert rows["s903"]["version"] == "1"

    press(page, "Publish")
    expect(page.locator("#finals")).to_contain_text("It is public.")
    with server.client("s901") as team:
        assert 'id="final-place"' in team.get("/me").text
        assert team.get("/final?final=1").text == team.get("/final").text
    press(page, "Organiser")
    sheet = csv.reader(io.StringIO(download(page, "Marks for Moodle").read_text("utf-8-sig")))
    assert ["Student One", "s901", "one@example.org", "100"] in sheet
    for logged in ("version 3 is on time", "2, which is final 1 again", "published final 2"):
        expect(page.get_by_label("Log")).to_contain_text(logged)
    press(page, "Student Two")
    expect(page.locator("#mark")).to_contain_text("Mark: 100 of 100")
    expect(page.locator(".working tr")).to_have_text(
        ["It beats random40 of 40", "It is in place 1 of 260 of 60"]
    )
    for place in (page.url, *(f"{server.url}/{each}" for each in ("organiser", "organiser/final"))):
        page.goto(place)
        assert not FOR_A_TERMINAL.search(page.inner_text("main")), place


def test_announcements_reach_every_page_and_a_change_of_limits_makes_one(serve, open_page):
    server, text = serve(), "The lab is <b>shut</b> on Friday."
    page = open_page(server.link("organiser"))
    page.get_by_label("The announcement").fill(text)
    press(page, "Announce")
    expect(page.locator(".notice")).to_contain_text("on every page")
    team = open_page(server.link("s901"))
    for place in ("", "rules", "enter", "play", "me", "manual-entrants"):
        team.goto(f"{server.url}/{place}")
        expect(team.get_by_text(text)).to_be_visible()
    press(page, "Take the last one back")
    expect(page.locator(".notice")).to_contain_text("taken back")
    server.sh.write("arena.toml", (server.sh.folder / "arena.toml").read_text() + "move_time = 3\n")
    wait_for(
        lambda: team.goto(server.url) and "move_time was 1.0 and is 3" in team.inner_text("body")
    )
    assert text not in team.inner_text("body")


def as_organiser(server):
    client, csrf = server.signed_in("organiser")

    def post(path, files=None, **fields):
        return client.post(f"/organiser/{path}", data={"csrf": csrf, **fields}, files=files)

    return post


def test_a_version_that_is_put_back_stays_as_late_as_its_original(serve):
    server = serve(deadline="2020-01-01", roster=ROSTER.replace("Owls", "owls"))
    sh, post = server.sh, as_organiser(server)
    for number, day in enumerate(("2020-01-03", "2020-01-04")):
        hand_in(sh, "Owls", marked(number), "--at", f"{day} 12:00")
    post("teams/owls/restore", version=as_json(sh, "versions")[0]["id"])
    wait_for(lambda: [row["status"] for row in as_json(sh, "versions")] == ["accepted"] * 3)
    assert grades(sh)["s901"]["status"] == "late"
    sh("contest extend Owls --until 2020-01-05")
    assert grades(sh)["s901"]["version"] == "3"
    sh("contest decide Owls --version 1 --late")
    assert grades(sh)["s901"]["version"] == "2"


def test_a_page_that_was_left_open_cannot_publish_or_replay_another_final(serve):
    server = serve(baselines=[])
    sh, post = server.sh, as_organiser(server)
    hand_in_all(sh, {"s901": STRONG, "s903": FIRST})
    for _ in range(2):
        wait_for(lambda: post("final?rounds=2").status_code != 409)
        wait_for(lambda: all(final["complete"] for final in as_json(sh, "finals")))
    none_counts = post("actions/use-final", final=0, was=2)
    for stale in (post("actions/publish", final=2), post("final?again=2"), none_counts):
        assert stale.status_code == 409 and "final 1 does" in stale.text
    assert [final["published"] for final in as_json(sh, "finals")] == [False, False]
    post("actions/publish", final=1)
    assert [final["published"] for final in as_json(sh, "finals")] == [True, False]


def test_a_final_is_played_again_only_as_its_page_said(serve):
    server = serve(baselines=[], roster=ROSTER.lower())
    sh, post, (client, _) = server.sh, as_organiser(server), server.signed_in("organiser")
    hand_in_all(sh, {"s901": STRONG, "s903": FIRST, "s904": RANDOM})
    sh("contest final --rounds 2 --pairing swiss")
    assert "final 1, which counts for marks. Only you" in client.get("/final").text
    post("actions/publish")
    hand_in(sh, "foxes", marked(2))

    def plan():
        page = client.get("/organiser/final?again=1&team=foxes").text
        assert "may get other opponents" in page and "Final 1 is public, so the new" in page
        return re.search(r'name="shown" value="(\d+)"', page)[1]

    shown = plan()
    hand_in(sh, "foxes", marked(3))
    assert post("final?again=1&team=foxes", shown=shown).status_code == 409
    post("final?again=1&team=foxes", shown=plan())
    wait_for(lambda: "foxes has changed, and its author" in client.get("/organiser/final").text)
    assert "foxes has changed" not in client.get("/organiser").text
    assert [final["published"] for final in as_json(sh, "finals")] == [False, True]
    assert "Only you" not in client.get("/final").text


def test_a_knockout_that_cannot_be_played_is_not_offered(serve):
    server = serve(baselines=[])
    sh, (client, _) = server.sh, server.signed_in("organiser")
    hand_in_all(sh, {"s901": STRONG, "s903": FIRST, "s904": RANDOM})
    sh("contest final --rounds 2 --pairing knockout")
    assert "With a bye: " in client.get("/finale").text
    sh("contest withdraw Foxes")
    for asked, why in (("again=1", "cannot be kept"), ("pairing=knockout&rounds=1", "2 rounds")):
        page = client.get(f"/organiser/final?{asked}").text
        assert why in page and "Play it again" not in page and "Start the final" not in page


def test_on_the_ladder_level_teams_share_a_place_and_an_unplayed_version_takes_none(serve):
    settings = {"deadline": "2020-01-01", "mark": {"rank": 60}, "game": "connect-four"}
    server = serve(baselines=[], roster=ROSTER.lower(), **settings)
    sh, post = server.sh, as_organiser(server)
    post("actions/pause")
    for number, team in enumerate(("Owls", "Foxes", "s904")):
        hand_in(sh, team, marked(number), "--at", "2019-12-30 12:00")
    hand_in(sh, "Foxes", marked("late"), "--at", "2020-01-02 12:00")
    post("actions/pause", undo=1)
    wait_for(lambda: all(row["matches"] for row in standings(sh).values()))
    rows = grades(sh)
    assert [(rows[who]["rank"], rows[who]["mark"]) for who in ("s901", "s904", "s903")] == [
        ("1", "60"),
        ("1", "60"),
        ("", ""),
    ]
    assert "version 1 has not played" in rows["s903"]["flags"]
    assert server.signed_in("organiser")[0].get("/organiser/teams/foxes").status_code == 200


def test_feedback_keeps_frozen_standings_a_secret(serve):
    server = serve()
    sh, post = server.sh, as_organiser(server)
    server.upload("s901", RANDOM)
    server.wait_for_matches("Owls")
    post("actions/freeze")
    server.upload("s903", STRONG)
    server.wait_for_matches("Foxes")
    sh("contest feedback --out feedback")
    owls, foxes = ((sh.folder / f"feedback/{team}/feedback.txt") for team in ("Owls", "Foxes"))
    assert "frozen" in owls.read_text() and "place 1 of 1" in owls.read_text()
    assert "Elo" not in foxes.read_text()


def test_an_import_takes_each_persons_time_from_a_sheet(serve, open_page):
    server = serve(deadline="2020-01-01")
    sh, names = server.sh, ("Student One_1", "Student Three_3")
    files = {f"{name}_assignsubmission_file/bot.py": marked(name) for name in names}
    sheet = sh.write("times.csv", "id;time\ns901;31 December 2019 10:00\ns903;2020-01-02 10:00\n")
    page = open_page(server.link("organiser"))
    page.get_by_label("The download").set_input_files(zipped(sh.folder / "week.zip", files))
    page.get_by_label("sheet of each person’s time").set_input_files(sh.folder / sheet)
    press(page, "Import")
    expect(page.locator("#job h2")).to_have_text(["Taken in"])
    assert [grades(sh)[who]["late"] for who in ("s901", "s903")] == ["no", "yes"]
    press(page, "Organiser")
    expect(page.locator("main")).to_contain_text("import of week.zip")
    sent = {"file": ("bot.py", FIRST), "times": ("times.csv", "name,age\nSomeone,3\n")}
    post = as_organiser(server)
    assert "either one time" in post("import", sent, at="2020-01-01 10:00").text
    post("import", sent)
    page.goto(f"{server.url}/organiser/jobs/2")
    expect(page.locator("#job")).to_contain_text("times.csv")
    assert not FOR_A_TERMINAL.search(page.inner_text("main"))
