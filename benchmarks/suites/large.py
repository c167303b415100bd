"""Lattices past memory: streaming under a cap, and Dask."""

import functools
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import workloads
from benchmarks.harness import best, heading, once, peak_memory, ratio, row

CAP = 2 << 30
COUNTED, WRITTEN = (5000, 70, 0.3), (3000, 66, 0.3)


def streaming() -> None:
    heading("Under an address-space cap of 2 GiB", "task", "concepts", "time", "peak memory")
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "lattice").as_posix()
        for task, shape, call in [
            ("count_concepts", COUNTED, "table.fca.count_concepts()"),
            ("iter_concepts", COUNTED, "sum(map(len, table.fca.iter_concepts()))"),
            ("write_concepts", WRITTEN, f"table.fca.write_concepts({target!r})"),
        ]:
            setup = f"""
                import resource, time
                resource.setrlimit(resource.RLIMIT_AS, ({CAP}, {CAP}))
                table = workloads.random(5, 5, 0.5); {call}
                table = workloads.random{shape}
            """
            timed = (
                f"start = time.perf_counter(); n = {call}; seconds = time.perf_counter() - start"
            )
            peak, n, seconds = peak_memory(setup, timed, "n, seconds")
            row(task, int(n), seconds, f"{peak / 1e6:,.0f} MB")


def on_workers() -> None:
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    import fca_pandas.dask  # noqa: F401

    heading("Dask, one thread a worker", "workers", "concepts", "time", "speed-up")
    table, times = dd.from_pandas(workloads.random(*COUNTED), npartitions=4), {}
    for workers in (1, 2):
        cluster = LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
        with cluster, Client(cluster):
            best(lambda: len(table.fca.concepts(0.01)), budget=0)
            found = []
            times[workers] = once(lambda found=found: found.append(len(table.fca.concepts())))
            speed_up = ratio(times[1] / times[workers], 1.7) if workers > 1 else ""
        row(workers, found[0], times[workers], speed_up)


def subtrees() -> None:
    """How uneven a search is: what a split at a fixed depth would give."""
    from fca_pandas.context.cells import as_context
    from fca_pandas.runtime.parallel import WorkerPool
    from fca_pandas.search.closed_sets import Branch, ItemsetSearcher, Query
    from fca_pandas.search.plan import Plan

    heading("Subtrees", "table", "concepts", "first-level subtrees", "largest", "packed table")
    for name, table, min_count in [
        ("random 5000×70, p = 0.3", workloads.random(*COUNTED), 0),
        ("chess, count ≥ 640", workloads.frame("chess"), 640),
        ("adult", workloads.frame("adult"), 0),
        ("retail, count ≥ 2", workloads.baskets("retail"), 2),
    ]:
        packed = Plan.of(as_context(table), min_count).table
        new_searcher = functools.partial(ItemsetSearcher, packed, Query(listing=False))
        pool, ends = WorkerPool(new_searcher, [], "concepts"), [0]
        for root in range(packed.universal, packed.width):
            pool.offer(Branch((root,), (root + 1,)))
            pool.run(lambda _: None)
            ends.append(pool.steps)
        nbytes = packed.rows.nbytes + packed.columns.nbytes + packed.groups.nbytes
        largest = f"{np.diff(ends).max() / ends[-1]:.1%}"
        row(name, ends[-1], len(ends) - 1, largest, f"{nbytes / 1e6:.1f} MB")


def run() -> None:
    streaming()
    on_workers()
    subtrees()
