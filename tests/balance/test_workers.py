import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from games_to_balance import spar

import tiltyard
from tiltyard import TiltyardError
from tiltyard.balance.matchups import bouts, workers
from tiltyard.fights.transitions.cache import CACHE
from tiltyard.games.game import build

GAME = spar(
    "\n".join(f'w{n} = {{ damage = "1d{n}" }}' for n in range(3, 8)),
    "[armor]\nshirt = {}\nmail = { soak = 1 }",
)
IN_A_NOTEBOOK = build(GAME.data, "notebook", rules=GAME.system)


def afresh(game=GAME, **settings):
    tiltyard.clear_cache()
    return tiltyard.verdicts(game, **settings).to_json()


@pytest.fixture
def eager(monkeypatch):
    """Share out even the smallest job, and count the duels that stay here."""
    here, solve = [], bouts.solve
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(workers, "SECONDS_TO_START", 0)
    monkeypatch.setattr(workers, "SECONDS_TO_SHARE", 0)
    monkeypatch.setattr(bouts, "solve", lambda bout: here.append(bout.kind) or solve(bout))
    return here


def test_other_processes_give_the_same_figures(request):
    alone = afresh()
    here = request.getfixturevalue("eager")
    assert afresh() == alone
    duels, helped = sum(key[1][0] == "duel" for key in CACHE._answers), here.count("duel")
    assert 0 < helped < duels
    here.clear()
    with ThreadPoolExecutor() as server:
        assert server.submit(afresh).result() == alone
    assert here.count("duel") < 20  # which is what the weapons alone take


@pytest.mark.slow
def test_other_processes_learn_the_same_play(request):
    def learned():
        tiltyard.clear_cache()
        return tiltyard.grid("push", "weapons", "b.weapon", measure="win", simulate=True, runs=500).to_json()

    alone = learned()
    here = request.getfixturevalue("eager")
    assert learned() == alone and alone["learned"]
    assert here.count("duel") < 18  # the nine cells, and the same under plain tactics


def test_each_thread_of_a_server_finds_the_same_workers_until_they_are_stopped():
    def worker():
        with ThreadPoolExecutor() as server:
            return server.submit(lambda: workers._pool(1, False).submit(os.getpid).result()).result()

    first = worker()
    assert worker() == first != os.getpid()
    workers._pool(1, False).shutdown()
    assert worker() != first


def test_a_system_made_in_a_notebook_stays_in_its_process(eager):
    assert afresh(IN_A_NOTEBOOK)["classes"]
    assert eager.count("duel") > 20


@pytest.mark.slow
def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import tiltyard\nfrom tiltyard.balance.matchups import workers\n"
        "workers.SECONDS_TO_START, workers._cores = 0, lambda: 2\n"
        "print(len(tiltyard.grid('stagger', measure='win').values), workers._last_shared > 0)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("8 True\n", "")


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_figures():
    distributed = pytest.importorskip("distributed")
    alone = afresh()
    settings = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**settings) as cluster:
        assert afresh(scheduler=cluster.scheduler_address) == alone
        assert cluster.scheduler.n_tasks > 5
        tasks, prices = cluster.scheduler.n_tasks, tiltyard.price(GAME, "weapons", runs=50).to_json()
        assert (
            tiltyard.price(GAME, "weapons", runs=50, scheduler=cluster.scheduler_address).to_json() == prices
        )
        assert cluster.scheduler.n_tasks > tasks
        day = partial(
            tiltyard.day, tiltyard.load("hitpoints"), "2*fighter", ["2*goblin"] * 2, runs=500, seed=1
        )
        with distributed.Client(cluster, set_as_default=False) as client:
            assert client.submit(lambda: day().to_json()).result(timeout=250) == day().to_json()
        with pytest.raises(TiltyardError, match="as a file"):
            afresh(IN_A_NOTEBOOK, scheduler=cluster.scheduler_address)


def test_progress_only_grows_and_can_cancel():
    seen = []
    afresh(progress=lambda done, total: seen.append((done, total)))
    assert seen == sorted(seen)
    assert all(done <= total for done, total in seen)
    assert seen[-1][0] == seen[-1][1] > 20

    def cancel(done, total):
        if done == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        afresh(progress=cancel)


def test_after_an_edit_only_its_matchups_are_solved():
    goal = {"table": "weapons", "rows": "medium", "reach": "ranged", "against": "heavy", "forbid": "trap"}
    game, seen = tiltyard.load("pool").set({"goals": [goal], "balance.tactics": "plain"}), []
    tiltyard.clear_cache()
    tiltyard.check(game)
    edited = game.set(
        {"weapons.Spear, Thrown.note": "Long.", "weapons.Bow.dice": 8, "armor.Full Plate.cost": 9}
    )
    tiltyard.check(edited, progress=lambda *counts: seen.append(counts))
    assert seen[-1] == (10, 10)  # two foes in two armors, and the game's other fighters


INTERRUPTED_TWICE = """
import signal, sys
from tiltyard.balance.matchups import workers
from tiltyard.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)
workers.SECONDS_TO_START, workers._cores = 0, lambda: 4
workers.futures.wait = lambda *_: signal.raise_signal(signal.SIGINT)
status = main()
signal.raise_signal(signal.SIGINT)
sys.exit(status)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_twice_stops_the_workers_quietly():
    command = [sys.executable, "-c", INTERRUPTED_TWICE, "balance", "pool"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stderr) == (130, "")
