import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

import rollwright as rw
from games.brawl import Knight
from games.highest_die import Burglar

DUEL = rw.duel(Knight(might=4), Knight())
TRIALS = 3_000_001


def counts(subject=DUEL, trials=TRIALS, **options):
    return {name: each.counts for name, each in rw.simulate(subject, trials, seed=11, **options).items()}


@pytest.fixture(scope="module")
def on_one_thread():
    return counts(threads=1)


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as pool:
        yield pool


def test_threads_give_identical_tallies(on_one_thread):
    assert counts(threads=2) == on_one_thread
    with ThreadPoolExecutor(3) as pool:
        assert counts(executor=pool) == on_one_thread


def test_a_process_pool_gives_identical_tallies(on_one_thread, processes):
    assert counts(executor=processes) == on_one_thread


def test_a_precision_stops_at_the_same_trial_anywhere(processes):
    assert counts(trials=None, precision=0.005, executor=processes) == counts(trials=None, precision=0.005)


def test_tallies_with_different_outcomes_merge_exactly():
    with ThreadPoolExecutor(2) as pool:
        shared = rw.simulate("10d6!", 10**7, seed=1, executor=pool)
    assert list(shared.counts.items()) == list(rw.simulate("10d6!", 10**7, seed=1).counts.items())


def test_a_refusal_on_a_worker_reaches_the_caller(processes):
    with pytest.raises(rw.RefusedError, match="pushing takes 2 grit"):
        rw.simulate(Burglar(grit=1).attempt(push=True), 10**6, executor=processes)


def test_dask_gives_identical_tallies_though_a_worker_is_killed_midway(tmp_path):
    trials, killed = 10 * TRIALS, []
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    # The scheduler serves HTTP even with no dashboard, and by default on every interface.
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        worker = psutil.Process(cluster.workers[0].pid)

        def kill_once(done, total):
            if not killed:
                worker.kill()
                killed.append(done)

        found = counts(trials=trials, executor=client.get_executor(), progress=kill_once)
    assert killed[0] < trials / 2
    assert found == counts(trials=trials)
