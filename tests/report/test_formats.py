import csv
import html
import io
import json
import re
import shlex

import pandas
import pytest
from markdown_it import MarkdownIt
from support import FIRST, LAST, SLOW, Shell

import arena

NAMES = ["<img src=x onerror=alert(1)>", "=1+1", "[bold]", "a|b", "josé", "*x* :smile: " + "w" * 50]
pytestmark = pytest.mark.xdist_group("formats")


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    sh = Shell(tmp_path_factory.mktemp("hostile"))
    for name in NAMES:
        sh.write(f"bots/{name}.py", FIRST)
    sh.write("bots/\x1b[31mred.py", FIRST)
    sh.write(
        "bots/shouts.py",
        "def play(state):\n"
        "    secret_formula = 1\n"
        "    raise ValueError('</script>\\x1b[2J\\n[/red]', __file__, object())  # trade secret\n",
    )
    sh("run bots greedy --rounds 2 --workers 1 --seed 1 --memory 500 --out run")
    return sh


@pytest.mark.parametrize("form", ["table", "json", "csv", "markdown", "html"])
def test_no_format_leaks_an_escape_a_path_or_source(hostile, form):
    text = hostile(f"report run --format {form}").stdout
    assert "\x1b" not in text
    assert str(hostile.folder) not in text and hostile.folder.name not in text
    assert "trade secret" not in text


def test_the_table_fits_80_columns_and_keeps_names(hostile):
    text = hostile("report run").stdout
    table = text[: text.index("shouts forfeited")]
    assert max(map(len, table.splitlines())) <= 80
    assert "[bold]" in table and "=1+1" in table and ":smile:" in table
    assert "(shouts.py, line 3)" in text and "[/red]" in text


def test_markdown_keeps_names_as_text(hostile):
    page = MarkdownIt("js-default", {"html": True}).render(
        hostile("report run --format markdown").stdout
    )
    assert "<img" not in page and "</script>" not in page and "<em>" not in page
    assert ">a|b</td>" in page and ">[bold]</td>" in page
    assert page.count("<td") == 9 * 11


def test_csv_opens_in_pandas_and_runs_no_formula(hostile):
    for command in ("report", "export"):
        text = hostile(f"{command} run --format csv").stdout
        cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
        assert "'=1+1" in cells and "=1+1" not in cells
    frame, matches = pandas.read_csv(io.BytesIO(text.encode())), hostile.matches("run")
    assert list(frame["match"]) == [match["match"] for match in matches]
    assert "josé" in set(frame["player0"])
    assert frame["hand2_score1"].sum() == sum(
        m["hands"][1]["scores"][1] for m in matches if m["hands"]
    )
    assert set(frame["fault0_reason"].dropna()) == {"exception"}


def test_the_library_gives_what_the_commands_print(hostile):
    run = arena.open_run(hostile.folder / "run")
    assert run.report() == json.loads(hostile("report run --format json").stdout)
    assert run.matches() == list(map(json.loads, hostile("export run").stdout.splitlines()))


def test_a_run_displays_as_its_ranking(hostile):
    run = arena.open_run(hostile.folder / "run")
    assert "&lt;img src=x" in run._repr_html_() and "<img" not in run._repr_html_()
    assert "greedy" in str(run)


def repeat(sh):
    """Type the report's own command, and return it."""
    page = (sh.folder / "run/report.html").read_text()
    command = html.unescape(re.search(r"<code>arena (run .*?)</code>", page)[1])
    Shell(sh.folder / "run")(*shlex.split(command), "--workers", "1", "--out", "../again")
    assert sh("export again").stdout == sh("export run").stdout
    return command


def test_the_pages_own_command_repeats_the_run(hostile):
    assert "--memory 500" in repeat(hostile)


@pytest.mark.slow
def test_it_repeats_a_chosen_main_file_and_chosen_deals_even_from_a_file_named_all(sh):
    sh.write("week 1/all", "3,7,2\nA,10,4")
    sh.write("two/bot.py", FIRST)
    sh.write("two/newer.py", LAST)
    sh.submit("two", "--main", "newer.py")
    sh("run two=bots/two random --rounds 5 --out run --deals", "week 1/all")
    command = repeat(sh)
    assert "--deals chosen-deals.txt" in command and "entries/two" in command


def test_the_page_names_the_best_entry_when_a_house_bot_wins(hostile):
    best = next(row for row in hostile.ranking("run").values() if not row["house"])
    page = html.unescape((hostile.folder / "run/report.html").read_text())
    assert f"{best['bot']} ranks highest, at number 2." in page


def test_a_replay_shows_sums_and_marks_mistakes(sh):
    sh.write("a.py", LAST)
    sh.write("deals.txt", "3 7 2")
    sh("run a.py perfect --deals deals.txt --workers 1")
    text = sh("replay --match 1").stdout
    assert re.search(r"1\. a +9  7\+2=9 .*\n +Mistake: 2 was \d+ points better", text)
    assert "Hand 2" in text and "perfect wins" in text
    assert "from 1 to 2" in sh.refusal("replay --match 3", status=1)


@pytest.mark.parametrize(("columns", "last"), [(60, "Forf."), (40, "Points"), (26, "Rating")])
def test_a_narrow_terminal_keeps_the_ranks_and_the_names(hostile, columns, last):
    narrow = Shell(hostile.folder)
    narrow.env["COLUMNS"] = str(columns)
    lines = narrow("report run").stdout.splitlines()
    [heading] = [line.split() for line in lines if " Bot " in line]
    assert (heading[:3], heading[-1]) == (["#", "Bot", "Rating"], last)
    assert any(re.match(r" ?1.  ?greedy \* +\d\d\.\d\d", line) for line in lines)


def test_the_report_shows_the_share_of_its_time_that_each_bot_used(sh):
    sh.write("slow.py", SLOW.replace("0.001", "0.02"))
    table = sh("run slow.py random --rounds 1 --move-time 0.2 --workers 1 --out run").stdout
    used = dict(re.findall(r"(slow|random) .* (\d+)%$", table, re.MULTILINE))
    assert int(used["slow"]) >= 10 > int(used["random"])
    assert len(re.findall(r"uses [\d.]+% of its time", sh("report run --format html").stdout)) == 2
