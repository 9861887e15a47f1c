"""`arena serve` under a class's load, killed at random, and on a full disk. It needs httpx."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from threading import Timer
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from arena.contest.ladder.duels import duel_with_id
from arena.contest.opening import open_contest
from arena.contest.people.links import all_links
from benchmarks.bench import ARENA, INSTANT, Figure, at_most, on_cores
from benchmarks.contest import MATCHES, TEAMS, fill_contest, start_contest, write_settings

if TYPE_CHECKING:
    import httpx

_VIEWERS, _VIEWING_SECONDS, _SECONDS_A_PAGE = 50, 60, 2
_KILLS, _LONG_LADDER_SECONDS = 50, 180
_ENDLESS = 10**7  # as a share of matches, so that the ladder never rests


class Server:
    def __init__(self, folder: Path) -> None:
        import httpx
        import psutil

        with open_contest(folder, print) as contest:
            self.links = all_links(contest)
        command = [ARENA, "serve", str(folder), "--port", "0"]
        self.process = psutil.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        assert self.process.stdout
        url = self.process.stdout.readline().split()[-1]
        self.process.stdout.readline()
        limits = httpx.Limits(max_connections=None, keepalive_expiry=3)
        self.client = httpx.Client(base_url=url, timeout=120, limits=limits, trust_env=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.terminate()
        self.process.communicate()
        self.client.close()

    def get(self, path: str, team: int) -> "httpx.Response":
        return self.client.get(path, headers={"Authorization": f"Bearer {self.links[team].token}"})

    def upload(self, team: int, mark: object) -> "httpx.Response":
        headers = {"Authorization": f"Bearer {self.links[team].token}"}
        file = {"file": ("bot.py", f"{INSTANT}# {mark}\n".encode())}
        return self.client.post("/api/v1/versions", files=file, headers=headers)

    def duel(self, team: int) -> None:
        """Its latest version against its first, unless it has too many under way."""
        first, *_, last = self.get("/api/v1/versions", team).json()
        headers = {"Authorization": f"Bearer {self.links[team].token}"}
        asked = {"version": last["id"], "against": first["id"]}
        answer = self.client.post("/api/v1/duels", json=asked, headers=headers)
        assert answer.status_code in (202, 429), answer.text

    def version(self, team: int, number: int) -> Any:
        return self.get(f"/api/v1/versions/{number}", team).json()

    def is_checked(self, team: int, number: int) -> bool:
        return bool(self.version(team, number)["status"] != "checking")

    def family(self) -> list[Any]:
        return [self.process, *self.process.children(recursive=True)]


def load() -> Iterator[Figure]:
    fill_contest(folder := Path("large"))
    with on_cores(2):
        write_settings(folder, matches=_ENDLESS)
        with Server(folder) as server, ThreadPoolExecutor(_VIEWERS) as pool:
            viewers = [pool.submit(_view, server, number) for number in range(_VIEWERS)]
            waits = np.array([_one_upload(server, team) for team in range(8)])
            times = 1000 * np.concatenate([viewer.result() for viewer in viewers])
            title = f"95% of {len(times):,} pages, with {_VIEWERS} viewers and {MATCHES:,} matches"
            yield at_most(title, float(np.percentile(times, 95)), 200, "{:.0f} ms")
            yield Figure(
                "the median, and the slowest", f"{np.median(times):.0f} ms, {times.max():.0f} ms"
            )
            yield at_most(
                "meanwhile, the slowest of 8 uploads to be checked",
                waits[:, 0].max(),
                5,
                "{:.1f} s",
            )
            yield at_most("and to have played", waits[:, 1].max(), 10, "{:.1f} s")
            yield Figure("matches of the viewers' duels meanwhile", f"{_duel_matches(folder):,}")
            yield from _last_minute(server, folder)
            yield from _long_ladder(server)
        write_settings(folder, matches=1, baselines=[])
        with Server(folder) as server:
            time.sleep(20)
            before = _cpu_seconds(server)
            time.sleep(30)
            yield at_most(
                "CPU when idle, of one core", (_cpu_seconds(server) - before) / 30, 0.02, "{:.1%}"
            )


def _duel_matches(folder: Path) -> int:
    with open_contest(folder, print, check=False) as contest:
        found = (duel_with_id(contest, number + 1) for number in range(_VIEWERS))
        return sum(duel.result.matches for duel in found if duel)


def _view(server: Server, number: int) -> list[float]:
    """A page every two seconds or so, which is more often than a page refreshes itself."""
    rng, times, until = Random(number), [], time.monotonic() + _VIEWING_SECONDS
    teams = re.findall(r'href="(/teams/[^"]+)"', server.get("/", number).text)
    server.duel(number)
    while time.monotonic() < until:
        time.sleep(rng.uniform(0, 2 * _SECONDS_A_PAGE))
        team = rng.choice(teams) + rng.choice(["", "?result=lost"])
        path = rng.choice(["/", "/", "/me", team, f"/matches/{rng.randint(1, MATCHES)}"])
        times.append(server.get(path, number).raise_for_status().elapsed.total_seconds())
    return times


def _one_upload(server: Server, team: int) -> tuple[float, float]:
    time.sleep(2)
    began, receipt = time.monotonic(), server.upload(team, "new").json()

    def has_played() -> bool:
        rows = server.get(f"/api/v1/matches?limit=1&team={receipt['team']}", team).json()
        return any(row["versions"][row["dice"]["seat"]] == receipt["version"] for row in rows)

    _wait_until(lambda: server.is_checked(team, receipt["id"]))
    checked = time.monotonic() - began
    _wait_until(has_played)
    return checked, time.monotonic() - began


def _last_minute(server: Server, folder: Path) -> Iterator[Figure]:
    """All at one moment, three seconds before the deadline."""
    deadline = datetime.fromtimestamp(round(time.time()) + 3, UTC)
    write_settings(folder, matches=_ENDLESS, deadline=deadline.isoformat())
    began = time.monotonic()
    with ThreadPoolExecutor(TEAMS) as pool:
        receipts = list(pool.map(lambda team: server.upload(team, "last").json(), range(TEAMS)))
    acknowledged = time.monotonic() - began
    for team, receipt in enumerate(receipts):
        _wait_until(lambda: server.is_checked(team, receipt["id"]))  # noqa: B023 (called at once)
    checked = time.monotonic() - began
    lost = sum(not server.version(team, each["id"])["counts"] for team, each in enumerate(receipts))
    yield at_most(
        f"lost or late, of {TEAMS} uploads at once, 3 s before the deadline", lost, 0, "{:.0f}"
    )
    yield Figure("all acknowledged, and all checked", f"{acknowledged:.1f} s, {checked:.0f} s")


def _long_ladder(server: Server) -> Iterator[Figure]:
    """The web process and the worker. Referees and bots come and go."""

    def state() -> tuple[float, int]:
        lasting = [server.process, *server.process.children()]
        matches = server.get("/api/v1/standings", 0).json()["matches"]
        return sum(each.memory_info().rss for each in lasting) / 2**20, matches

    samples = []
    for _ in range(_LONG_LADDER_SECONDS // 5):
        samples.append(state())
        time.sleep(5)
    megabytes, third = [each for each, _ in samples], len(samples) // 3
    first, last = np.median(megabytes[:third]), np.median(megabytes[-third:])
    title = f"memory, early and late in {samples[-1][1] - samples[0][1]:,} more matches"
    yield Figure(title, f"{first:.0f} MB, {last:.0f} MB", "flat", bool(last < 1.1 * first))


def faults() -> Iterator[Figure]:
    yield from _kills(Path("killed"))
    (disk := Path("disk")).mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", disk], capture_output=True
    ).returncode:
        yield Figure("a full disk", "not measured, since a small one cannot be mounted here")
        return
    try:
        yield _full_disk(disk)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def _kills(folder: Path) -> Iterator[Figure]:
    import httpx
    import psutil

    def kill(processes: list[Any]) -> None:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)

    start_contest(folder, TEAMS, matches=_ENDLESS)
    rng, receipts = Random(1), []
    for attempt in range(_KILLS):
        with Server(folder) as server, contextlib.suppress(httpx.TransportError):
            # Everything at once, as at a power cut, or the web process alone.
            victims = server.family if attempt % 2 else lambda: [server.process]
            Timer(rng.uniform(0.2, 4), lambda: kill(victims())).start()  # noqa: B023
            while True:
                answer = server.upload(team := rng.randrange(TEAMS), rng.random())
                receipts += [(team, answer.json())] * (answer.status_code == 202)
                time.sleep(rng.uniform(0, 0.8))
    with Server(folder) as server:
        for team, receipt in receipts:
            _wait_until(lambda: server.is_checked(team, receipt["id"]))  # noqa: B023
        found = [(server.version(team, each["id"]), each["digest"]) for team, each in receipts]
    lost = sum(
        (row["status"], row["entry_digest"]) != ("accepted", digest) for row, digest in found
    )
    yield at_most(
        f"lost in {_KILLS} kills, of {len(receipts)} acknowledged uploads", lost, 0, "{:.0f}"
    )
    with open_contest(folder, print) as contest:
        value = contest.database.value
        stored = value("SELECT count(DISTINCT seeds) FROM matches")
        sums = (
            value("SELECT sum(matches) / 2 FROM ratings"),
            value("SELECT sum(wins + draws + losses) FROM results"),
        )
    yield at_most(
        f"counted twice or not at all, of {stored:,} matches",
        max(abs(each - stored) for each in sums),
        0,
        "{:.0f}",
    )


def _full_disk(disk: Path) -> Figure:
    start_contest(disk / "contest", 4, matches=_ENDLESS)
    with Server(disk / "contest") as server:
        _wait_until(lambda: server.get("/api/v1/standings", 0).json()["matches"] > 0)
        with contextlib.suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(4096)):
                pass
        time.sleep(15)
        refusal, page = server.upload(0, "full"), server.get("/", 0)
        os.remove(disk / "filler")
        checked, _ = _one_upload(server, 0)
    is_clear = "disk is full" in json.dumps(refusal.json()) and page.is_success
    outcome = f"{refusal.status_code} and {page.status_code}, then checked in {checked:.1f} s"
    return Figure(
        "on a full disk, an upload and a page; then with room",
        outcome,
        "refuses, and recovers",
        is_clear,
    )


def _cpu_seconds(server: Server) -> float:
    return float(sum(sum(process.cpu_times()[:4]) for process in server.family()))


def _wait_until(condition: Callable[[], bool]) -> None:
    until = time.monotonic() + 600
    while not condition():
        if time.monotonic() > until:
            raise RuntimeError("The server did not get there in ten minutes.")
        time.sleep(0.1)
