"""A visitor, a team and the organiser each do their jobs, in a real browser."""

import zipfile

import pytest
from browsing import download, expect, press
from contests import BROKEN, FLAKY, STRONG, as_json, marked
from support import FIRST, RANDOM, zipped

DROP = """(text) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "dropped.py"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.mark.slow
def test_a_visitor_watches_learns_and_takes_a_starter(serve, open_page):
    server = serve(deadline="2099-03-01T23:30:00Z")
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    page = open_page(
        server.url, timezone_id="Asia/Tokyo", locale="en-GB", reduced_motion="reduce", **phone
    )
    expect(page.locator(".deadline")).to_contain_text("8:30 GMT+9")
    expect(page.get_by_text("No team has entered yet.")).to_be_visible()
    server.upload("s901", FIRST)
    server.wait_for_matches("Owls")
    press(page, "Owls")  # which appears with no reload
    page.get_by_role("region", name="Matches").get_by_role("link").first.click()
    expect(page.locator(".viewer-head")).to_contain_text("Hand 1, move 0")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".viewer-head")).to_contain_text("Hand 1, move 1")
    press(page, "Enter")
    assert (
        server.upload("s903", download(page, "Download a starter").read_text())["status"]
        == "accepted"
    )
    press(page, "Play")
    moves, result = page.locator("#choices button"), page.locator("#choices .lede")
    moves.first.focus()
    expect(page.locator("#board .cause").first).to_be_visible()
    while not result.count():
        page.keyboard.press("Enter")  # the focus comes back to the first legal move
        expect(moves.first).to_be_visible()
    expect(page.locator("#score")).to_contain_text("Hand 2 of 2")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
def test_a_team_uploads_mends_and_goes_back(serve, open_page, tmp_path_factory):
    server = serve(matches=30, deadline="2099-01-01")
    page = open_page(server.link("s901"))
    assert page.url == f"{server.url}/me"
    page.evaluate(DROP, BROKEN + "# <img src=x>")
    expect(page.locator(".receipt")).to_contain_text("raise ValueError('private words')")
    # The cause and its fix stand outside the box, in which a long check scrolls out of sight.
    expect(page.locator(".receipt > p", has_text="ValueError: private words")).to_be_visible()
    folder = tmp_path_factory.mktemp("mine")
    (folder / "bot.py").write_text("from helper import play\n")
    (folder / "helper.py").write_text(FLAKY)
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.locator(".receipt h2")).to_have_text("Version 2 is accepted")
    expect(page.get_by_role("heading", name="Why version 2 forfeited")).to_be_visible()
    expect(page.get_by_role("region", name="Head to head")).to_contain_text("random")
    assert '"dice"' in download(page, "Download your matches").read_text()
    assert zipfile.ZipFile(download(page, "Download")).namelist() == ["bot.py", "helper.py"]
    file = {"name": "bot.py", "mimeType": "text/plain", "buffer": FIRST.encode()}
    page.get_by_label("Choose a file").set_input_files(file)
    expect(page.locator(".receipt h2")).to_have_text("Version 3 is accepted")
    press(page, "Go back to this")
    expect(page.locator(".receipt h2")).to_have_text("Version 4 is accepted")
    versions = as_json(server.sh, "versions")
    assert versions[3]["digest"] == versions[1]["digest"]
    server.sh("contest decide Owls --version 4 --late")
    expect(page.locator("#standing")).to_contain_text("Version 3 counts so far. Version 4 is late")
    press(page, "Sign out")
    expect(page.get_by_role("link", name="My team")).to_have_count(0)


@pytest.mark.slow
def test_the_organiser_runs_it_from_the_import_to_the_finale(serve, open_page):
    server = serve(deadline="2099-01-01")
    server.upload("s904", BROKEN)
    page, visitor = open_page(server.link("organiser")), server.client()
    expect(page.get_by_role("row", name="Student Three")).to_contain_text("no entry")
    expect(page.get_by_role("row", name="Student Four")).to_contain_text("private words")
    expect(page.locator(".figures")).to_contain_text("Healthy")
    for action in ("Pause the ladder", "Freeze the standings", "Unfreeze the standings"):
        press(page, action)
    names = ("Student One_1", "Student Three_3", "Student Four_4", "Student Nobody_5")
    work = {f"{name}_assignsubmission_file/bot.py": marked(name, RANDOM) for name in names}
    work[next(iter(work))] = STRONG  # so that the final has one winner
    page.get_by_label("The download").set_input_files(zipped(server.sh.folder / "week.zip", work))
    press(page, "Import")
    expect(page.locator("#job")).to_contain_text("Nobody on the roster matches Student Nobody")
    assert server.ranking()["Owls"]["matches"] == 0
    press(page, "Organiser")
    press(page, "Resume the ladder")
    server.wait_for_matches("Owls")

    press(page, "Student Three")
    page.get_by_label("New deadline").fill("2099-02-01T12:00")
    press(page, "Extend")
    expect(page.locator("#standing")).to_contain_text("with this team’s extension")
    page.locator("summary", has_text="Student Three").click()
    press(page, "Renew")
    expect(page.locator(".notice")).to_contain_text("The old link no longer works")
    assert server.send("s903", FIRST).status_code == 401
    press(page, "Withdraw the team")
    expect(page.locator(".notice")).to_contain_text("Foxes is withdrawn")
    assert "Foxes" not in server.ranking()
    press(page, "Bring the team back")

    page.goto(f"{server.url}/organiser/final")
    for number, pairing, middle in ((1, "round-robin", "places"), (2, "knockout", "stage")):
        page.get_by_label("Pairing").select_option(pairing)
        page.get_by_label("Rounds").fill("20")
        for action in ("Update the estimate", "Start the final"):
            press(page, action)
        if number == 2:
            press(page, "Make it count")
        expect(page.locator("#finals")).to_contain_text(f"Final {number} counts for marks")
        press(page, "Show the finale")
        winner, kinds = page.locator(".winner-slide h1"), set()
        page.wait_for_load_state()
        while not winner.is_visible():
            kinds.add(page.locator(".slide:visible").get_attribute("class"))
            page.keyboard.press("Space")
        assert kinds == {f"slide {kind}-slide" for kind in ("title", "match", middle)}
        first = server.sh.report(f"results/final-{number}")["games"][0]["ranking"][0]["bot"]
        assert winner.inner_text() == first and visitor.get("/finale").status_code == 404
        page.goto(f"{server.url}/organiser/final")
    press(page, "Publish")
    expect(page.locator("#finals")).to_contain_text("It is public.")
    assert first in visitor.get("/final").text
    visitor.close()

    press(page, "Organiser")
    assert download(page, "Download marks").read_text().count("final 2") == 4
    press(page, "Make feedback for Moodle")
    assert (
        "Student One_1_assignsubmission_file_/feedback.txt"
        in zipfile.ZipFile(download(page, "Download the feedback")).namelist()
    )
    press(page, "Organiser")
    expect(page.get_by_label("Log")).to_contain_text("Foxes: organiser withdrew the team")
    press(page, "Find similar pairs")
    expect(page.locator("#job")).to_contain_text("No two teams’ source is much alike.")
