"""Dask results equal the local ones, on worker processes too."""

import os
import signal
import time
from unittest import mock

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

import fca_pandas as fca
import fca_pandas.dask
from fca_pandas.dask import mining
from tests.support import LOGICS, random_table, tables

pytestmark = pytest.mark.slow

KINDS = ["frequent", "closed", "maximal", "generators"]


@pytest.fixture
def in_process(monkeypatch):
    """No workers, but many rounds, stretches and partitions."""
    monkeypatch.setattr(mining, "STRETCH", 7)
    monkeypatch.setattr(mining, "FIRST_ROUND", 1e-6)
    with dask.config.set(scheduler="sync"):
        yield


@pytest.fixture
def on_workers():
    # A worker that asks a killed one for data would wait half a minute by default.
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            silence_logs=50,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def spread(table, partitions=3):
    return dd.from_pandas(table, npartitions=partitions, sort=False)


def assert_same_rows(distributed, local):
    local = local.drop(columns="extent", errors="ignore")
    assert distributed.dtypes.equals(local.dtypes)
    ours, theirs = (x.sort_values(x.columns[0]) for x in (distributed.compute(), local))
    assert ours.reset_index(drop=True).equals(theirs.reset_index(drop=True))


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("logic", LOGICS)
@settings(max_examples=12)
@given(table=tables(9, 5, max_steps=3), min_count=st.integers(0, 2))
def test_concepts_and_implications(logic, table, min_count):
    tall, options = pd.concat([table, table.head(3)]), {"min_count": min_count, "logic": logic}
    local, parts = tall.reset_index(drop=True).fca, spread(tall).fca
    assert_same_rows(parts.concepts(**options), local.concepts(**options))
    assert parts.count_concepts(**options) == local.count_concepts(**options)
    ours, theirs = (x.implications(**options).sort_values("premise") for x in (parts, local))
    pd.testing.assert_frame_equal(ours.reset_index(drop=True), theirs.reset_index(drop=True))


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(table=tables(9, 5, max_steps=2), count=st.integers(0, 3), size=st.sampled_from([None, 2]))
def test_itemsets(kind, table, count, size):
    table = pd.concat([table, table.head(3)], ignore_index=True)
    options = {"min_count": count, "kind": kind, "max_len": size}
    assert_same_rows(spread(table).fca.itemsets(**options), table.fca.itemsets(**options))


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("max_len", [None, 2])
@pytest.mark.parametrize(("shape", "is_checked"), [((40, 9, 0.5), False), ((12, 400, 0.2), True)])
def test_maximal_sets_are_checked_only_if_picked_from_closed_ones(shape, is_checked, max_len):
    table, options = random_table(*shape), {"min_count": 2, "kind": "maximal", "max_len": max_len}
    with mock.patch.object(mining, "are_maximal", wraps=mining.are_maximal) as check:
        assert_same_rows(spread(table).fca.itemsets(**options), table.fca.itemsets(**options))
    assert check.called == is_checked


@pytest.mark.usefixtures("in_process")
def test_a_wide_table():
    table = random_table(12, 400, 0.1)
    assert_same_rows(spread(table).fca.concepts(min_count=2), table.fca.concepts(min_count=2))
    assert spread(table).fca.count_concepts(min_count=2) == table.fca.count_concepts(min_count=2)


@pytest.mark.usefixtures("in_process")
def test_baskets_and_grades():
    baskets = fca.load_dataset("planets").fca.to_baskets()
    assert_same_rows(spread(baskets).fca.concepts(0.2), baskets.fca.concepts(0.2))
    grades, options = fca.load_dataset("table1").astype("grade[4]"), {"logic": "lukasiewicz"}
    assert_same_rows(spread(grades).fca.concepts(**options), grades.fca.concepts(**options))
    assert spread(grades).max().compute().tolist() == [0.5, 1, 1, 1]


@pytest.mark.usefixtures("in_process")
def test_errors():
    parts = spread(pd.DataFrame({"a": [0, 1, 1, 34]}))
    with pytest.raises(ValueError, match="'a' holds 34"):
        parts.fca.concepts()
    with pytest.raises(ValueError, match="min_support"):
        parts.fca.concepts(min_support=7)
    with pytest.raises(AttributeError, match="Dask frame.*compute"):
        parts.fca.plot()


@pytest.mark.slow
def test_on_workers(on_workers, tmp_path):
    table = random_table(3000, 60, 0.2)
    parts, local = spread(table, 11), table.fca.concepts()
    concepts = parts.fca.concepts()
    sizes = concepts.map_partitions(len).compute()
    assert len(sizes) > 2 and sizes.max() < 1.5 * sizes.mean()
    assert_same_rows(concepts, local)
    assert_same_rows(parts.fca.itemsets(0.01), table.fca.itemsets(0.01))

    concepts.query("count > 30").to_parquet(tmp_path / "lattice", write_index=False)
    assert_same_rows(dd.read_parquet(tmp_path / "lattice"), local.query("count > 30"))


def test_rules_on_workers(on_workers):
    table = fca.load_dataset("wine")
    rules, basis = table.fca.rules(0.2, min_confidence=0.8), table.fca.implications(0.1)
    pd.testing.assert_frame_equal(spread(table, 11).fca.score(rules), table.fca.score(rules))
    cases = table & (np.random.default_rng(0).random(table.shape) < 0.4)
    closures = basis.fca.closure(spread(cases))
    pd.testing.assert_frame_equal(closures.compute(), basis.fca.closure(cases))
    baskets = cases.fca.to_baskets()
    assert basis.fca.closure(spread(baskets)).compute().equals(basis.fca.closure(baskets))


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
@pytest.mark.parametrize("moment", ["counting", "listing"])
def test_a_worker_is_killed(on_workers, moment, monkeypatch):
    table, killed = random_table(3000, 60, 0.22), []

    def kill_a_worker():
        holders = on_workers.has_what()
        victim = max(holders, key=lambda worker: len(holders[worker]))
        killed.append(on_workers.run(os.getpid, workers=[victim])[victim])
        os.kill(killed[0], signal.SIGKILL)

    def fingerprint(concepts):
        hashes = pd.util.hash_pandas_object(concepts[["intent", "count"]], index=False)
        return pd.Series([len(concepts), int((hashes % 2**20).sum())], ["rows", "sum"])

    if moment == "counting":
        monkeypatch.setattr(mining.Progress, "show", lambda *_: killed or kill_a_worker())
    parts = spread(table).fca.concepts().to_delayed()
    futures = on_workers.compute([dask.delayed(fingerprint)(part) for part in parts])
    if moment == "listing":
        while not any(future.done() for future in futures):
            time.sleep(0.005)
        kill_a_worker()
    totals = sum(on_workers.gather(futures))
    monkeypatch.undo()
    assert killed and totals.equals(fingerprint(table.fca.concepts()))
