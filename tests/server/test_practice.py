"""A visitor plays a house bot, and learns no more than a bot in their seat would."""

import json
import re

import pytest
from envelopes import DRAWN, MISDRAWN, UNDRAWN

import arena

pytest.importorskip("fastapi")
from arena.contest.uploads import Refusal
from arena.server import practice

WORD = re.compile(r"word\d+")


@pytest.mark.parametrize("source", [DRAWN, UNDRAWN, MISDRAWN])
def test_matches_with_the_same_views_send_the_same_bytes(sh, source):
    game, sent = arena.load_game(str(sh.write("sealed.py", source))), set()
    for _ in range(8):
        match = practice.Practice(game, "random")
        answers = [match.answer(0, None)]
        for turn in range(3):
            answers.append(match.answer(turn, answers[-1]["legal"][0]["move"]))
        text = json.dumps(answers).replace(match.id, "")
        assert len(set(WORD.findall(text))) <= 3 and answers[-1]["result"].startswith("A draw")
        if len(set(WORD.findall(text))) in (0, 3):  # a word that comes twice is sent once
            sent.add(WORD.sub("word", text))
    assert len(sent) == 1


def test_luck_cannot_be_tried_twice_but_an_open_game_has_undo():
    pig = practice.Practice(arena.load_game("pig"), "random")
    pig.answer(0, None)
    assert pig.answer(0, "roll") == pig.answer(0, "roll")
    for turn, move in (0, "hold"), (2, "roll"):
        with pytest.raises(Refusal):
            pig.answer(turn, move)
    four = practice.Practice(arena.load_game("connect-four"), "random")
    four.answer(0, None)
    four.answer(0, "1"), four.answer(1, "2")
    assert four.answer(0, "3")["frames"][0]["move"] == "3"


def test_old_matches_are_forgotten(monkeypatch):
    monkeypatch.setattr(practice, "MOST_MATCHES", 2)
    game, kept = arena.load_game("playoff"), practice.Practices()
    first, second, third = (kept.add(practice.Practice(game, "random")) for _ in range(3))
    second.used -= practice.LONGEST_IDLE
    assert kept.find(third.id, [game]) is third
    for gone in first, second:
        with pytest.raises(Refusal, match="no longer"):
            kept.find(gone.id, [game])


@pytest.mark.slow
def test_a_browser_plays_a_game_of_three_and_is_sent_only_its_own_words(sh, serve, browser):
    expect = pytest.importorskip("playwright.sync_api").expect
    sh.write("game.py", DRAWN)
    server, page, answers, errors = serve(game="game.py"), browser.new_page(), [], []
    page.on("pageerror", errors.append)
    page.on("response", lambda answer: "/turn" in answer.url and answers.append(answer))
    page.goto(f"{server.url}/play")
    seen = set()
    for seat in "021":
        expect(button := page.get_by_role("button", name=f"say{seat}1")).to_be_visible(
            timeout=60_000
        )
        expect(page.locator("#board .card.back")).to_have_count(2)
        expect(page.locator("#board .middle")).to_contain_text("<img src=x")
        seen.add(page.locator("#board .bench:last-child .card").inner_text())
        button.click()
        page.get_by_role("button", name="Continue").click()
    expect(page.locator("#choices")).to_contain_text("A draw: you 0.6", timeout=60_000)
    expect(page.locator("#undo")).to_be_hidden()
    received = "".join(answer.text() for answer in answers)
    assert set(WORD.findall(received)) == seen and not re.search("[0-9a-f]{32}", received)
    with server.client() as client:
        assert client.get(answers[1].url.replace("say01", "say02")).status_code == 409
        assert client.get("/play/turn?bot=minimax").status_code == 422
    assert errors == []
    page.close()
