"""The two ways to run long work, each with threads, a progress bar, Ctrl-C and the memory limit.

`in_batches` is for many independent items. A batch is sized by the time that the last one took,
which says nothing of its memory: cheap items may be followed by costly ones. So work that is about
to allocate calls `check_batch`, and a batch that turns out too large is done again in parts.

`WorkerPool` is for a search, whose parts are not known beforehand. Each thread works in time slices
of about a millisecond, and splits its task between two of them if another thread is idle.

Both start threads that live for one call, so a fork or a concurrent caller finds no shared pool.
"""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable, Iterable
from typing import Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from fca_pandas.core._jit import Ints
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.limits import Budget, StepLimit, check_memory
from fca_pandas.runtime.options import options
from fca_pandas.runtime.progress import Progress

_FIRST_BATCH = 32
_BATCH_SECONDS = 0.004
_MOST_GROWTH = 6  # from one batch to the next
_SECONDS_ALONE = 0.0003  # about the cost of starting and joining a thread
_MOST_BATCH_BYTES = 1 << 24  # larger batches save no time

FEWER_ROWS = "Select fewer rows first, as with .head() or .query()"

Result = TypeVar("Result")
Number = TypeVar("Number", bound=np.generic)
Task = TypeVar("Task")
Chunk = TypeVar("Chunk", covariant=True)


class ThreadGroup:
    """The calling thread and the worker threads that it starts.

    Leaving the `with` block waits for the workers and raises the first error among them. After an
    error or Ctrl-C anywhere, `stopped` is true, and all are expected to return soon.
    """

    def __init__(self) -> None:
        self.stopped = False
        self.workers: list[threading.Thread] = []
        self._errors: list[BaseException] = []

    def start(self, job: Callable[..., object], *arguments: object) -> None:
        """Call `job(*arguments)` on a new thread."""
        worker = threading.Thread(target=self._run, args=(job, arguments), daemon=True)
        self.workers.append(worker)  # first, since Ctrl-C may come while `start` waits
        worker.start()

    def _run(self, job: Callable[..., object], arguments: tuple[object, ...]) -> None:
        try:
            job(*arguments)
        except BaseException as error:
            self._errors.append(error)
            self.stopped = True

    def __enter__(self) -> ThreadGroup:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.stopped |= kind is not None
        try:
            for worker in self.workers:
                if worker.is_alive():  # one that has yet to begin will find `stopped` set
                    worker.join()
        finally:
            self.stopped = True
        if self._errors and kind is None:
            raise self._errors[0]


# Independent items


class Index(Protocol):
    """Something that derives sets from sets, and can tell their sizes first."""

    def measure(self, sets: Sets, into: Sets | None = None) -> Ints:
        """Return the size of what each set gives, and write that `into` sets of those sizes."""


class _Running(threading.local):
    """What this thread is working on."""

    divisible = False  # whether it is a batch of several items


class _BatchTooLargeError(Exception):
    """Tells `in_batches` to halve the running batch. It never reaches a user."""


_running = _Running()


def in_batches(work: Callable[[int, int], Result], total: int, unit: str) -> list[Result]:
    """Call `work(start, stop)` on batches that cover `range(total)`; return the results in order.

    Batches are sized to last a few milliseconds, which gives threads, a progress bar and Ctrl-C.
    There is always at least one, so that the results can be concatenated. If `work` calls
    `check_batch` or `derive`, it may be started again on smaller batches, so until then it must
    do nothing that cannot be repeated.
    """
    if total <= _FIRST_BATCH:
        return _in_parts(work, 0, total)
    results: dict[int, list[Result]] = {}
    lock = threading.Lock()
    claimed, size = 0, _FIRST_BATCH

    def run_one() -> bool:
        """Claim the next batch and do it. Return false if there is none."""
        nonlocal claimed, size
        with lock:
            # Batches shrink towards the end, so that all threads finish at about the same time.
            parts = max(2 * len(group.workers), 1)
            share = max((total - claimed) // parts, _FIRST_BATCH)
            start, stop = claimed, min(claimed + min(size, share), total)
            claimed = stop
        if start == stop or group.stopped:
            return False
        began = time.perf_counter()
        results[start] = _in_parts(work, start, stop)
        seconds = time.perf_counter() - began + 1e-9
        growth = min(_BATCH_SECONDS / seconds, _MOST_GROWTH)
        size = max(int((stop - start) * growth), 1)
        return True

    def help_out() -> None:
        while run_one():
            pass

    try:
        with Progress(unit, total) as progress, ThreadGroup() as group:
            alone_until = time.perf_counter() + _SECONDS_ALONE
            while run_one():
                progress.show(claimed)
                while (
                    len(group.workers) + 1 < options.threads
                    and claimed < total
                    and time.perf_counter() > alone_until
                ):
                    group.start(help_out)
        return [result for start in sorted(results) for result in results[start]]
    finally:
        results.clear()  # after an error a notebook keeps the traceback, and with it these locals


def per_set(work: Callable[[Sets], NDArray[Number]], sets: Sets, unit: str) -> NDArray[Number]:
    """Return `work(sets)`, which is an array with a value for each set, by way of `in_batches`."""
    parts = in_batches(lambda start, stop: work(sets.slice(start, stop)), sets.n, unit)
    return np.concatenate(parts)


def _in_parts(work: Callable[[int, int], Result], start: int, stop: int) -> list[Result]:
    """Return the result of one batch or, if `check_batch` objects, those of its parts."""
    results: list[Result] = []
    size, outer = stop - start, _running.divisible
    try:
        while start < stop or not results:
            end = min(start + size, stop)
            _running.divisible = end - start > 1
            try:
                results.append(work(start, end))
            except _BatchTooLargeError:
                size = (end - start) // 2
            else:
                start = end
                size += size // 8 + 1  # the costly items may be over, so grow again, slowly
    except BaseException:
        results.clear()
        raise
    finally:
        _running.divisible = outer
    return results


def batch_bytes() -> int:
    """Return how much one batch may allocate at a time.

    All threads together get an eighth of the limit, since a batch makes a few arrays of that size.
    """
    return min(options.max_memory // (8 * options.threads), _MOST_BATCH_BYTES)


def check_batch(nbytes: float, what: str, advice: str) -> None:
    """Ask for working space. A batch that needs too much is divided; other work is refused."""
    if _running.divisible and nbytes > batch_bytes():
        raise _BatchTooLargeError
    check_memory(nbytes, what, advice)


def check_sets(lengths: Ints, graded: bool) -> None:
    """Call `check_batch` for sets of the given lengths."""
    members = int(lengths.sum())
    check_batch((6 if graded else 4) * members, f"Sets with {members:,} members", FEWER_ROWS)


def check_union(left: Sets, right: Sets) -> None:
    """Call `check_batch` for a union, which copies one long set into each of many others."""
    if left.n != right.n:
        check_sets(left.lengths + right.lengths, left.graded or right.graded)


def derive(index: Index, sets: Sets, graded: bool = False) -> Sets:
    """Measure the derived sets, check that they fit, and then fill them in, on this thread."""
    lengths = index.measure(sets)
    check_sets(lengths, graded)
    derived = Sets.allocate(lengths, graded)
    index.measure(sets, into=derived)
    return derived


def sets_in_batches(
    work: Callable[[int, int], Sets], total: int, unit: str, advice: str = FEWER_ROWS
) -> Sets:
    """Run `in_batches` on work that returns sets; count them against the limit, and join them."""
    budget = Budget(f"of {total:,} {unit}", advice)

    def counted(start: int, stop: int) -> Sets:
        part = work(start, stop)
        budget.spend(part.codes.nbytes + part.ranks.nbytes, stop - start)
        return trimmed(part)

    return Sets.concat(in_batches(counted, total, unit))


def trimmed(sets: Sets) -> Sets:
    """Return the same sets, copied if they are a view that keeps a much larger buffer alive."""
    buffer = sets.codes.base
    if getattr(buffer, "nbytes", 0) <= 1.25 * sets.codes.nbytes:
        return sets
    return Sets(sets.offsets, sets.codes.copy(), sets.ranks.copy())


# Searches


class Searcher(Protocol[Task, Chunk]):
    """One thread's workspace. It works on one task at a time, a little at each call."""

    task: Task | None  # None when it is finished
    steps: int  # for the progress bar

    def begin(self, task: Task) -> None:
        """Take up a task. The last one is finished."""

    def advance(self) -> Chunk | None:
        """Work for about a millisecond, and hand over the results if it is time to."""

    def split(self) -> Task | None:
        """Give up the last part of what is left of the task, if there is one."""


class WorkerPool(Generic[Task, Chunk]):
    """A work-stealing pool: searchers that share tasks, one searcher for each thread.

    `known` holds chunks that need no search; they are handed out first. `unit` names what the
    searchers' steps count, for the progress bar and for the error of a `step_limit`.
    """

    def __init__(
        self,
        new_searcher: Callable[[], Searcher[Task, Chunk]],
        tasks: Iterable[Task],
        unit: str,
        *,
        threads: int | None = None,
        known: Iterable[Chunk] = (),
        step_limit: StepLimit | None = None,
    ) -> None:
        self._known, self._step_limit = list(known), step_limit
        self._new_searcher, self._unit = new_searcher, unit
        self._threads = threads or options.threads
        self._searchers = [new_searcher()]
        # Ctrl-C cannot leave these two half taken, as it can a Condition or a Queue.
        self._lock = threading.Lock()
        self._tasks: queue.SimpleQueue[Task | None] = queue.SimpleQueue()  # None only wakes
        self._unfinished = self._idle = 0
        for task in tasks:
            self.offer(task)

    @property
    def steps(self) -> int:
        """The steps of all searchers together."""
        return sum(searcher.steps for searcher in self._searchers)

    @property
    def finished(self) -> bool:
        """Whether every task is done and every known chunk handed out."""
        return self._unfinished == 0 and not self._known

    def run(self, collect: Callable[[Chunk], bool | None]) -> None:
        """Search until all is done, or until `collect` returns true; a later call goes on.

        `collect` gets each chunk, in no fixed order, from one thread at a time.
        """
        while self._known:
            if collect(self._known.pop(0)):
                return
        with Progress(self._unit) as progress, ThreadGroup() as group:

            def supervise() -> None:
                progress.show(self.steps)
                self._start_workers(group, collect)

            self._work(self._searchers[0], group, collect, supervise)

    def _start_workers(self, group: ThreadGroup, collect: Callable[[Chunk], bool | None]) -> None:
        """Start the other threads. This follows the first time slice, so small jobs need none."""
        while len(group.workers) + 1 < self._threads and not self.finished and not group.stopped:
            if len(group.workers) + 1 == len(self._searchers):
                self._searchers.append(self._new_searcher())
            searcher = self._searchers[len(group.workers) + 1]
            group.start(self._work, searcher, group, collect, lambda: None)

    def _work(
        self,
        searcher: Searcher[Task, Chunk],
        group: ThreadGroup,
        collect: Callable[[Chunk], bool | None],
        supervise: Callable[[], None],
    ) -> None:
        """Run one searcher, a time slice at a time, until there is no task or the group stops."""
        while self._find_task(searcher, group, supervise):
            chunk = searcher.advance()
            with self._lock:
                if self._step_limit:
                    self._step_limit.check(self.steps, self._unit)
                if chunk is not None and collect(chunk):
                    group.stopped = True
                if searcher.task is None:
                    self._unfinished -= 1
                elif self._idle > self._tasks.qsize():
                    self.offer(searcher.split())
            supervise()
        with self._lock:
            if self._idle:
                self._tasks.put(None)

    def offer(self, task: Task | None) -> None:
        """Add a task to the queue. Once threads are running, the caller must hold the lock."""
        if task is not None:
            self._unfinished += 1
            self._tasks.put(task)

    def _find_task(
        self, searcher: Searcher[Task, Chunk], group: ThreadGroup, supervise: Callable[[], None]
    ) -> bool:
        """Wait until the searcher has a task. Return false if the thread should end instead."""
        while searcher.task is None:
            with self._lock:
                if self.finished or group.stopped:
                    return False
                self._idle += 1
            try:
                task = self._tasks.get(timeout=0.05)
            except queue.Empty:
                task = None
            with self._lock:
                self._idle -= 1
            if task is None:
                supervise()
            else:
                searcher.begin(task)
        return not group.stopped
