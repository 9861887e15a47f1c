"""Sets up contests and servers, as an organiser would. Every person here is a placeholder."""

import csv
import io
import json
import re
from functools import partial
from random import Random

import httpx
import pytest
from support import FIRST, PORTABLE, wait_for

import arena

ROSTER = """\
id,name,team,alias,email
s901,Student One,Owls,,one@example.org
s902,Student Two,Owls,,two@example.org
s903,Student Three,Foxes,,three@example.org
s904,Student Four,,,four@example.org
"""
BROKEN = "def play(state):\n    raise ValueError('private words')\n"
_CHECKED = [arena.load_game("playoff").random_deal(Random(number)) for number in range(8)]
# It passes its check, whose deals are fixed, and fails on about half of the others.
FLAKY = f"""\
import zlib

def play(state):
    print("private output")
    if state.deal not in {_CHECKED} and zlib.crc32(state.deal.encode()) % 2:
        raise ValueError("private words")
    return state.legal_moves[0]
"""
STRONG = "from arena_house.perfect import play\n"


def marked(mark, source=FIRST):
    """The same bot, as another version."""
    return f"{source}# {mark}\n"


def start_contest(sh, roster=ROSTER, **settings):
    values = {"name": "Trial cup", "game": "playoff", "baselines": ["random"], "matches": 8}
    values["house_bots"] = True
    if roster:
        sh.write("roster.csv", roster)
        values["roster"] = "roster.csv"
    as_toml = partial(json.dumps, separators=(", ", " = "))
    lines = [f"{key} = {as_toml(value)}\n" for key, value in (values | settings).items()]
    sh.write("arena.toml", "".join(lines))


def hand_in(sh, team, source, *flags, status=0):
    [row] = sh.submit(sh.write("inbox/bot.py", source), "--team", team, *flags, status=status)
    return row


def hand_in_all(sh, sources):
    """By each person's id, in one command."""
    return sh.submit(*(sh.write(f"inbox/{who}.py", text) for who, text in sources.items()))


def as_json(sh, command, *arguments):
    return json.loads(sh(f"contest {command} --format json", *arguments).stdout)


def standings(sh):
    return {row["team"]: row for row in as_json(sh, "standings")["ranking"]}


def grades(sh):
    text = sh("contest grades").stdout.removeprefix("\ufeff")
    return {row["id"]: row for row in csv.DictReader(io.StringIO(text))}


def text_under(folder):
    """But for Arena's own wheel and manual, which are the same on every site."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    files = [path for path in files if not (path.match("*.whl") or path.match("manual-*.html"))]
    return "\n".join(f"{path.name}\n{path.read_text('utf-8', 'replace')}" for path in files)


class Server:
    """A real `arena serve`, on a free port of the loopback address."""

    def __init__(self, sh, *flags):
        pytest.importorskip("fastapi")
        self.sh, self.log = sh, sh.folder.parent / f"{sh.folder.name}-server.log"
        flags += ("--allow-partial-sandbox",) * PORTABLE
        with self.log.open("a") as log:
            self.process = sh.start("serve --port 0 --workers 1", *flags, stderr=log)
        banner = self.process.stdout.readline() + self.process.stdout.readline()
        assert "/join/" in banner, self.log.read_text()
        self.url = re.search(r"http://127.0.0.1:\d+", banner)[0]
        self.tokens = {row["id"]: row["token"] for row in as_json(sh, "links")}
        self.tokens["organiser"] = banner.rpartition("/")[2].strip()

    def newcomer(self):
        """The id of a person who has a team of the same name to themselves."""
        who, roster = f"new{len(self.tokens)}", self.sh.folder / "roster.csv"
        self.sh.write(roster, f"{roster.read_text()}{who},Student {who},{who},,\n")
        self.tokens |= {row["id"]: row["token"] for row in as_json(self.sh, "links")}
        return who

    def check_log(self):
        log = self.log.read_text()
        assert "Traceback" not in log, log
        assert [token for token in self.tokens.values() if token in log] == []

    def link(self, who):
        return f"{self.url}/join/{self.tokens[who]}"

    def client(self, who=None):
        """With that person's bearer token, or as a visitor."""
        headers = {"Authorization": f"Bearer {self.tokens[who]}"} if who else {}
        # It speaks plain HTTP, and loading certificates would take longer than its requests.
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False
        )

    def signed_in(self, who):
        """With a cookie, as a browser would be, and the value that its forms carry."""
        client = self.client()
        page = client.get(self.link(who), follow_redirects=True).text
        return client, re.search(r'name="csrf" value="(\w+)"', page)[1]

    def send(self, who, source, name="bot.py"):
        with self.client(who) as client:
            return client.post("/api/v1/versions", files={"file": (name, source)})

    def upload(self, who, source, name="bot.py"):
        """The version, once it has been checked."""
        receipt = self.send(who, source, name)
        assert receipt.status_code == 202, receipt.text
        return self.checked(who, receipt.json()["id"])

    def checked(self, who, number):
        with self.client(who) as client:

            def settled():
                version = client.get(f"/api/v1/versions/{number}").json()
                return version["status"] != "checking" and version

            return wait_for(settled)

    def ranking(self, who=None):
        with self.client(who) as client:
            return {row["team"]: row for row in client.get("/api/v1/standings").json()["ranking"]}

    def wait_for_matches(self, team, matches=8, version=1, who="organiser"):
        def has_played():
            row = self.ranking(who).get(team)
            return row and row["version"] == version and row["matches"] >= matches

        wait_for(has_played)
