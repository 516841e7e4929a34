"""Sweeps on executors, among them a real Dask cluster on this machine."""

import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from random import randint

import foregone
import pytest
from distributed import Client, LocalCluster
from foregone import Options


def highest(dice):
    return max(randint(1, 6) for _ in range(dice))


def test_processes_need_neither_the_function_nor_its_file():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert foregone.sweep(highest, dice=range(1, 40), executor=pool) == foregone.sweep(highest, dice=range(1, 40))
        with pytest.raises(foregone.FaultError, match="dice=0"):
            foregone.sweep(highest, dice=range(3), executor=pool)


def test_a_sweep_survives_the_death_of_a_dask_worker():
    options, sizes = Options(mod=10**9 + 7, threads=1, chunks=40), range(260, 300)
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client, ThreadPoolExecutor(1) as background:
        workers = client.run(os.getpid)
        sweep = background.submit(foregone.sweep, "battle_royale", options, n=sizes, executor=client.get_executor())
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            assert not sweep.done()
            time.sleep(0.005)
        os.kill(workers[busy[0]], 9)
        assert sweep.result(300) == foregone.sweep("battle_royale", options, n=sizes)
