"""A real scheduler and real workers, on loopback."""

import contextlib
import re
import shutil
import socket
import subprocess
import sys

import psutil
import pytest
from support import DATA, SLOW, stored, wait_for

pytest.importorskip("distributed")
FIELD = "chatty slow.py greedy --rounds 300 --seed 9"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, folder, env):
        self.folder, self.env, self.processes = folder, env, []
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", str(port))

    def add_worker(self, name, *options, **env):
        options = ("--name", name, "--nthreads", "1", "--local-directory", ".", *options)
        return self._start("worker", self.address, *options, **env)

    def _start(self, role, *options, **env):
        log = self.folder / f"{len(self.processes)}.log"
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with log.open("w") as output:
            command = [sys.executable, "-m", "dask", role, *options, *local]
            process = psutil.Popen(
                command,
                cwd=self.folder,
                env=self.env | env,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        self.processes.append(process)
        wait_for(
            lambda: ("Scheduler at" if role == "scheduler" else "Registered to") in log.read_text()
        )
        return process

    def close(self):
        for process in self.processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in (process, *process.children()):
                    member.kill()
            process.wait()


@pytest.fixture
def cluster(sh, tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), dict(sh.env))
    yield cluster
    cluster.close()


@pytest.mark.slow
def test_a_cluster_gives_the_local_export_though_a_worker_dies_and_another_joins(sh, cluster):
    sh.write("slow.py", SLOW)
    sh.write(
        "chatty/bot.py",
        'print(open("word").read())\ndef play(state):\n    return state.legal_moves[0]',
    )
    sh.write("chatty/word", "hello from afar")
    doomed = cluster.add_worker("doomed", "--no-nanny")
    cluster.add_worker("steady")
    run = sh.start(f"run {FIELD} --scheduler {cluster.address} --out far")
    wait_for(lambda: stored(sh.folder / "far") > 30)
    run.suspend()
    doomed.kill()
    late = cluster.add_worker("late", "--no-nanny")
    run.resume()
    _, errors = run.communicate()
    assert run.returncode == 0, errors
    assert "Traceback" not in errors
    sh(f"run {FIELD} --out near")
    assert sh("export far").stdout == sh("export near").stdout
    log = (sh.folder / "far/arena.log").read_text()
    assert f"referee {late.pid}." in log and f"referee {doomed.pid}." in log
    assert "hello from afar" in (sh.folder / "far/logs/chatty.log").read_text()
    assert sh.report("far")["sandbox"] == sh.report("near")["sandbox"]


@pytest.mark.slow
def test_workers_with_other_code_are_refused_by_name(sh, cluster, plugin, tmp_path_factory):
    other = shutil.copytree(plugin, tmp_path_factory.mktemp("other") / "site")
    (other / "pebbles/grabber.py").write_text("def play(state):\n    return 1")
    older = tmp_path_factory.mktemp("older")
    sh.write(older / "sackson_arena-0.1.dist-info/METADATA", "Name: sackson-arena\nVersion: 0.1\n")
    cluster.add_worker("edited", "--no-nanny", PYTHONPATH=str(other))
    cluster.add_worker("outdated", "--no-nanny", PYTHONPATH=str(older))
    sh("run grabber random --game pebbles --rounds 50 --max-time 0.01 --out run")
    errors = sh(f"resume run --scheduler {cluster.address}", status=1).stderr
    assert "Refused the worker edited" in errors and "the bot grabber" in errors
    assert "Refused the worker outdated" in errors and "Arena 0.1" in errors
    cluster.add_worker("right", "--no-nanny", PYTHONPATH=str(plugin))
    sh(f"resume run --scheduler {cluster.address}")
    assert sh.report("run")["complete"]


@pytest.mark.slow
def test_a_lost_scheduler_stops_a_run_resumably(sh, cluster):
    cluster.add_worker("orphan", "--no-nanny")
    run = sh.start(f"run random greedy --rounds 1000000 --scheduler {cluster.address} --out run")
    wait_for(lambda: stored(sh.folder / "run"))
    cluster.scheduler.kill()
    _, errors = run.communicate()
    assert run.returncode == 1 and "Traceback" not in errors
    assert "Lost the Dask scheduler" in errors and "arena resume run" in errors


@pytest.mark.slow
def test_an_unreachable_scheduler_is_a_clear_error(sh):
    refusal = sh.refusal(f"run random greedy --scheduler 127.0.0.1:{free_port()}", status=1)
    assert "Cannot reach a Dask scheduler" in refusal
    assert list(sh.folder.glob("results/*")) == []


@pytest.mark.slow
def test_a_frozen_workers_matches_go_to_another_and_max_time_holds_with_none_left(sh, cluster):
    sh.write("slow.py", SLOW)
    frozen, steady = (cluster.add_worker(name, "--no-nanny") for name in ("frozen", "steady"))
    field = "slow.py greedy --rounds 600 --seed 9"
    run = sh.start(f"run {field} --scheduler {cluster.address} --out run")
    wait_for(lambda: stored(sh.folder / "run") > 30)
    frozen.suspend()
    _, errors = run.communicate()
    assert run.returncode == 0 and re.search("The worker frozen .* has stopped answering", errors)
    assert [match["match"] for match in sh.matches("run")] == list(range(1, 601))
    steady.kill()
    refusal = sh.refusal(f"run {field} --scheduler {cluster.address} --max-time 1", status=1)
    assert "no worker is left" in refusal


@pytest.mark.slow
def test_a_pairing_that_goes_by_results_is_the_same_on_a_cluster(sh, cluster):
    cluster.add_worker("one", "--no-nanny", "--nthreads", "2")
    for pairing in ("adaptive", "knockout"):
        run = f"run a=random b=random greedy minimax --pairing {pairing} --rounds 12 --seed 1"
        sh(f"{run} --scheduler {cluster.address} --out far-{pairing}")
        sh(f"{run} --out {pairing}")
        assert sh(f"export far-{pairing}").stdout == sh(f"export {pairing}").stdout


@pytest.mark.slow
def test_a_cluster_gives_the_local_tune(sh, cluster):
    declaration = 'import arena\nN = arena.param("n", 0, low=0, high=5)\n'
    sh.write("bot.py", declaration + "play = lambda s: s.legal_moves[N % len(s.legal_moves)]\n")
    cluster.add_worker("far", "--nthreads", "2")
    tune = "tune bot.py --against greedy --matches 160 --duel-matches 20 --seed 1 --format json"
    assert sh(f"{tune} --scheduler {cluster.address}").stdout == sh(tune).stdout


@pytest.mark.slow
def test_a_worker_is_sent_a_games_file(sh, cluster):
    shutil.copy(DATA / "games/kuhn.py", sh.folder)
    cluster.add_worker("far", "--no-nanny")
    field = "a=random b=random --game kuhn.py(players=3) --rounds 3 --seed 2"
    sh(f"run {field} --scheduler {cluster.address} --out far")
    sh(f"run {field} --out near")
    assert len(sh.matches("far")) == 6 and sh.matches("far") == sh.matches("near")
