"""Listing the pseudo-intents of a table with their closures: the driver of `_lincbo`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fca_pandas.core._algebra import is_subset
from fca_pandas.core._jit import Codes
from fca_pandas.core._sets import Sets
from fca_pandas.runtime.limits import ResultTooLargeError, check_memory
from fca_pandas.search import buffers
from fca_pandas.search._lincbo import STATE, STEP, Path, search
from fca_pandas.search._output import DONE, OUTPUT_FULL, STACK_FULL, TREE_FULL
from fca_pandas.search._rule_tree import RuleTree
from fca_pandas.search._stack import NO_WITNESS
from fca_pandas.search._table import Table
from fca_pandas.search.buffers import Found

ADVICE = "Set a higher min_support or choose fewer columns"


class BasisSearcher(buffers.Workspace):
    """Searches the sets that are larger than the top intent; see `runtime.parallel.Searcher`.

    It cannot be split, because each implication depends on those before it. The background
    implications are given in ids, and are as `RuleTree.starting_from` wants them.
    """

    def __init__(
        self, table: Table, background: tuple[Sets, Sets], decode: Callable[[Sets], Sets]
    ) -> None:
        candidates = np.arange(table.universal, table.width)
        pairs = np.column_stack([candidates, np.full_like(candidates, NO_WITNESS)]).ravel()
        super().__init__(table, reserved=len(pairs))
        self.task: Table | None = None
        self.steps = self._rules = 0
        self._decode = decode
        self._tree = RuleTree.starting_from(
            table.universal, *_above_top(table, *background), table.width
        )
        self._path = Path(
            state=np.zeros(1, STATE),
            steps=np.zeros(table.width + 2, STEP),
            by_code=np.argsort(table.codes).astype(np.int32),
            premises=self.new_output(),
            conclusions=self.new_output(),
        )
        # Depth 0 holds nothing but its candidates: every id that is not in the top intent.
        self.stack.cells[: len(pairs)] = pairs
        self.stack.databases["end"][0] = self._path.steps["stop"][0] = len(pairs)

    def begin(self, task: Table) -> None:
        self.task = task

    def advance(self) -> Found | None:
        path = self._path
        status = search(self.table, self.projection, self.stack, self._tree, path, buffers.QUOTA)
        self.steps = int(path.state["intents"][0])  # `max_steps` and progress count intents
        if status == STACK_FULL:
            self.make_room(path.state["depth"][0])
        elif status == TREE_FULL:
            self._enlarge_tree()
        elif status in (OUTPUT_FULL, DONE):
            premises, counts = path.premises.drain()
            conclusions, _ = path.conclusions.drain()
            self._rules += len(counts)
            if status == DONE:
                self.task = None
            sides = self._decode(premises), self._decode(conclusions)
            return Found((self._rules,), sides, counts)
        return None

    def split(self) -> None:
        return None

    def _found(self) -> int:
        return self._rules + int(self._path.premises.used[0])

    def describe(self) -> str:
        """Return the subject of the message that says that the search takes too many steps."""
        return f"The search has found {self._found():,} implications and"

    def _enlarge_tree(self) -> None:
        cells = len(self._tree.nodes)
        what = f"The index of the first {self._found():,} implications"
        check_memory(4 * cells, what, ADVICE)
        if 2 * cells >= 1 << 31:  # nodes are known by 32-bit positions
            raise ResultTooLargeError(f"{what} has reached its greatest size. {ADVICE}.")
        self._tree = self._tree.enlarged(2 * cells)


def closure_of_empty_set(premises: Sets, conclusions: Sets) -> Codes:
    """Return the codes that follow from nothing under these crisp implications."""
    closure, fired = np.empty(0, np.int32), premises.lengths == 0
    while fired.any():
        grown = np.unique(conclusions.select(fired).codes)
        if len(grown) == len(closure):
            break
        closure, fired = grown, is_subset(premises, Sets.single(grown))
    return closure


def _above_top(table: Table, premises: Sets, conclusions: Sets) -> tuple[Sets, Sets]:
    """Return, in ids, the implications that can fire on frequent sets, less the top intent."""
    if premises.n == 0:
        return premises, conclusions
    highest = max(
        codes.max(initial=0) for codes in (table.codes, premises.codes, conclusions.codes)
    )
    ids = np.full(highest + 1, -1)
    ids[table.codes] = np.arange(table.width)
    frequent = premises.where(ids[premises.codes] < 0).lengths == 0
    ids[table.codes[: table.universal]] = -1
    premises, conclusions = premises.recode(ids), conclusions.recode(ids)
    useful = frequent & (premises.lengths > 0)
    return premises.select(useful), conclusions.select(useful)
