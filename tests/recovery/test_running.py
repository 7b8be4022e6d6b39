import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import irtdesk_engine as irt

DESIGN = irt.Design("grm", 300, 6, missing=0.1)


def assert_same(one, other):
    assert one.outcomes == other.outcomes
    for name in ("numbers", "estimates", "people", "abilities", "shifts"):
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name))


def test_a_seed_gives_the_same_results_on_any_number_of_cores(monkeypatch):
    design, blas = irt.Design("grm", 2500, 40), threadpool_info()
    studies = []
    for cores in (1, 4):
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        studies.append(irt.recover(design, replications=5, seed=7))
    with ThreadPoolExecutor(3) as pool:
        studies.append(irt.recover(design, replications=5, seed=7, executor=pool))
    assert_same(studies[0], studies[1])
    assert_same(studies[0], studies[2])
    assert threadpool_info()[: len(blas)] == blas


def test_more_replications_extend_a_study_and_another_seed_changes_it():
    few, more, other = (irt.recover(DESIGN, replications=n, seed=seed) for n, seed in ((2, 1), (4, 1), (2, 2)))
    np.testing.assert_array_equal(few.estimates, more.estimates[:2])
    assert not np.isclose(few.estimates, other.estimates).any()


def test_a_local_dask_cluster_gives_the_same_results(tmp_path):
    from distributed import Client, LocalCluster

    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    fit = irt.fit(irt.simulate(DESIGN))
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **loopback) as cluster,
        Client(cluster) as client,
    ):
        there = irt.recover(fit, replications=12, executor=client.get_executor())
        plan = irt.plan(irt.Design("rasch", 50, 5), replications=1, executor=client.get_executor())
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 12 + plan.total
    assert_same(there, irt.recover(fit, replications=12))
    assert plan.table.equals(irt.plan(irt.Design("rasch", 50, 5), replications=1).table)


@pytest.mark.parametrize("own", [True, False])
def test_cancel_keeps_what_has_finished(own):
    progress = irt.Progress(lambda _, done: progress.cancel() if done >= 0.01 else None)
    with ThreadPoolExecutor(1) as pool:
        study = irt.recover(DESIGN, replications=600, progress=progress, executor=None if own else pool)
    assert 6 <= study.finished < 600
    assert f"rests on {study.finished} of 600" in study.verdict
    np.testing.assert_array_equal(study.estimates[:6], irt.recover(DESIGN, replications=6).estimates)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("irtdesk-study")]


def test_a_study_cancelled_at_once_is_empty_and_says_so():
    progress = irt.Progress()
    progress.cancel()
    with ThreadPoolExecutor(1) as pool:
        gate = threading.Event()
        pool.submit(gate.wait)
        study, plan = (run(DESIGN, progress=progress, executor=pool) for run in (irt.recover, irt.plan))
        gate.set()
    assert (study.verdict, plan.needed) == ("No replication finished.", None)
    assert study.summary["rmse"].isna().all() and study.by_ability.empty
    assert "Too few" in plan.verdict


def test_results_are_plain_values():
    def check(value):
        if is_dataclass(value):
            assert value.__dataclass_params__.frozen
            value = tuple(getattr(value, field.name) for field in fields(value))
        if isinstance(value, tuple):
            for inner in value:
                check(inner)
        elif isinstance(value, np.ndarray):
            assert value.dtype.kind in "fiu"
        else:
            assert type(value) in (str, int, float, bool, type(None))

    check(irt.recover(irt.fit(irt.simulate(DESIGN)), replications=np.int64(2)))
    check(irt.plan(irt.Design("rasch", np.int64(50), 5), replications=1))
