import io
from random import Random

import pytest

import arena
from arena.pairing.seeds import Dealer
from arena.runs.deals import read_deals
from arena.store.settings import Settings

CLEAN = ["3 7 2", "1 10 4", "5 5 9"]


def deals_in(sh, data, game="playoff"):
    return read_deals(str(sh.write("my déals.csv", data)), [arena.load_game(game)], print)


def test_chosen_deals_take_two_rounds_each(sh):
    sh.write("deals.txt", "\n".join(CLEAN))
    sh("run a=random b=random --deals deals.txt --workers 1 --out once")
    played = [(match["deal"], match["players"][0]) for match in sh.matches("once")]
    assert played == [(deal, opener) for deal in CLEAN for opener in "ab"]
    settings = Settings(["playoff"], 7, 1, deals=CLEAN)
    assert Dealer(settings, []).deal(0, 7) == CLEAN[0]  # with more rounds, they start again
    assert len(set(read_deals("all", [arena.load_game("playoff")], print))) == 990


def test_deals_in_a_workbook(sh):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["Final"], [], [3, 7, 2], ["A", 10, 4], ["5, 5, 9"]):
        book.active.append(row)
    book.save(data := io.BytesIO())
    assert deals_in(sh, data.getvalue()) == CLEAN


@pytest.mark.parametrize(
    "data",
    [
        "3,7,2\r\nA,10,4\r\n5,5,9\r\n".encode("utf-8-sig"),
        "first\tsecond\tthird\n3\t7\t2\na\t10\t4\n5\t5\t9".encode("utf-16"),
        "Donnes d'été;;\n;;\nCarte 1;Carte 2;Carte 3\n3;7;2;\n1;10;4;\n;;\n5;5;9;".encode("cp1252"),
        b'deal\r"3 7 2"\r"1, 10, 4"\r 5  5  9 \r',
        b"# final\n\n3 7 2  # the example\n01 10.0 4\n5 5 9\n\n",
        b"A,B,C\n3,7,2\n1,10,4\n5,5,9",
        b"sep=;\n3;7;2\n1;10;4\n5;5;9",
        "\uff13\uff0c7,2\n1\xa010\xa04\n5 5 9".encode(),
    ],
    ids=range(8),
)
def test_deals_as_people_save_them(sh, data):
    assert deals_in(sh, data) == CLEAN


def test_combination_deals_as_people_save_them(sh):
    deal = arena.load_game("combination").random_deal(Random(1))
    cells = deal.replace(" / ", " ").split()
    lines = [
        "layout,red,black",
        deal.lower(),
        ";".join(cells),
        deal.replace(" / ", ",").replace(" 1R", " AR"),
    ]
    assert deals_in(sh, "\n".join(lines), "combination") == [deal] * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 7 2\n\n3 7 J\n", "line 3.*'J' is not a card"),
        ("3 7 x\n3 7 2", "line 1.*'X' is not a card"),
        ("3 7 2\nfirst second third", "line 2"),
        ("#REF!,7,2\n3,7,2", "line 1.*'#REF!' is not a card"),
        ("3,7,2\n#N/A,#N/A,#N/A", "line 2"),
        ("4,4,4", "line 1.*three times"),
        ("1,3,7,2", "line 1.*three cards"),
        ("3 -7 2", "line 1.*'-7'"),
        ("# nothing\n", "no deals"),
        ("PK\3\4", "workbook"),
    ],
)
def test_a_bad_line_is_named(sh, text, message):
    with pytest.raises(arena.ArenaError, match=message):
        deals_in(sh, text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda cells: cells[:-1], "39 cards, where 40 are needed"),
        (lambda cells: [*cells, "7R"], "41 cards, where 40 are needed"),
        (lambda cells: [*cells, "done"], "'DONE' is not a card.*keep only the 40 cards"),
        (lambda cells: ["12", *cells], "'12' is not a card.*keep only the 40 cards"),
        (lambda cells: ["7G", *cells[1:]], "'7G' is not a card such as 7R or 10B.$"),
    ],
)
def test_a_bad_row_of_a_spreadsheet_gets_its_own_cause(sh, change, message):
    cells = arena.load_game("combination").random_deal(Random(1)).replace("/", "").split()
    with pytest.raises(arena.ArenaError, match=f"line 1.*{message}"):
        deals_in(sh, ",".join(change(cells)), "combination")
