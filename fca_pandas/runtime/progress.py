"""Telling the user why a call takes long: a progress bar, and a note on compiling.

In a notebook both are drawn as a passing line below the cell, and elsewhere on the error stream.
"""

from __future__ import annotations

import html
import multiprocessing
import sys
import time
import uuid
from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from numba.core import event
from tqdm import tqdm

from fca_pandas.runtime.options import options

QUIET_SECONDS = 1.0  # before a bar appears

Item = TypeVar("Item")


def notebook_shell() -> Any:
    """Return IPython's shell if it serves a notebook, and otherwise None. Nothing is imported."""
    # A forked worker inherits the shell, but cannot display through it.
    if "IPython" not in sys.modules or multiprocessing.parent_process():
        return None
    shell = sys.modules["IPython"].get_ipython()
    return shell if hasattr(shell, "kernel") else None


class StatusLine:
    """A grey line below a notebook's cell. Each `write` replaces it, so tqdm can draw on it.

    A widget would leave an error in the saved notebook, and the error stream is shown in red.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        self._id, self._text = uuid.uuid4().hex, ""
        self._exists = False

    def write(self, text: str) -> None:
        """Show this text in place of the last. A blank one leaves nothing to see."""
        text = text.strip()
        if text == self._text:
            return
        data = {"text/plain": text}
        if text:
            data["text/html"] = f'<pre style="color: #888888">{html.escape(text)}</pre>'
        transient = {"display_id": self._id}
        notebook_shell().display_pub.publish(data, transient=transient, update=self._exists)
        self._text, self._exists = text, True

    def flush(self) -> None:
        """Do nothing, since `write` sends at once."""

    def clear_after_cell(self) -> None:
        """Take the line away once the running cell has ended."""
        events = notebook_shell().events

        def clear(_result: object) -> None:
            events.unregister("post_run_cell", clear)
            self.write("")

        events.register("post_run_cell", clear)


class Progress:
    """A bar that appears only once the work has proved slow, and vanishes at the end."""

    def __init__(self, unit: str, total: int | None = None) -> None:
        self._unit, self._total = unit, total
        self._started = time.monotonic() - _compiler.seconds
        self._bar: Any = None

    def show(self, done: int) -> None:
        """Report how many items are done so far."""
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif options.progress and self._seconds() > QUIET_SECONDS:
            self._bar = tqdm(
                total=self._total,
                initial=done,
                unit=f" {self._unit}",
                unit_scale=True,
                leave=False,
                file=StatusLine() if notebook_shell() else None,
            )

    def _seconds(self) -> float:
        """Return the time since the work began, not counting the time spent compiling."""
        return time.monotonic() - _compiler.seconds - self._started

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()


def tracked(items: Collection[Item], unit: str) -> Iterator[Item]:
    """Yield the items of a loop, and show how many are done."""
    with Progress(unit, len(items)) as progress:
        for done, item in enumerate(items, 1):
            yield item
            progress.show(done)


def _announce(text: str) -> None:
    if notebook_shell():
        line = StatusLine()
        line.write(text)
        line.clear_after_cell()
    else:
        print(text, file=sys.stderr)


class _CompilerWatch(event.Listener):
    """Says once that kernels are being compiled, and keeps that time out of the bars."""

    seconds = 0.0
    _announced = False
    _depth = 0
    _started = 0.0

    def on_start(self, event: Any) -> None:
        ours = event.data["dispatcher"].py_func.__module__ or ""
        if ours.startswith("fca_pandas.") and options.progress and not self._announced:
            self._announced = True
            _announce("fca_pandas is compiling; later runs reuse the result.")
        if self._depth == 0:
            self._started = time.monotonic()
        self._depth += 1

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.seconds += time.monotonic() - self._started


_compiler = _CompilerWatch()
event.register("numba:compile", _compiler)
