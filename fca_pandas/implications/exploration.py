"""Attribute exploration (Ganter 1984): completing a table and its basis with an expert.

The `Explorer` proposes rules, and the expert accepts each or gives a counterexample. It goes in
rounds. The candidates of a round are the basis of the table so far. Once all the candidates below
it have been accepted as they stand, a premise is a pseudo-intent or an intent of the expert's
domain, so no question is wasted. The others wait for the next round.

If an object is only partly known, the table has no basis to propose. The exploration then visits
all sets that are closed under the accepted rules.
"""

from __future__ import annotations

import dataclasses
import itertools
import warnings
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.inputs import Seed, Table
from fca_pandas.arrays.labels import as_universe, mention
from fca_pandas.context.context import Context
from fca_pandas.context.convert import to_baskets, to_frame
from fca_pandas.context.levels import heights
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._algebra import to_levels
from fca_pandas.core._jit import Flags
from fca_pandas.core._sets import Sets, crosses
from fca_pandas.core._superset_index import InvertedIndex
from fca_pandas.frames.schema import refuse_dependencies, rule_frame
from fca_pandas.implications import basis, pac
from fca_pandas.implications.basis import to_basis
from fca_pandas.implications.closure import Closure
from fca_pandas.implications.rule_set import RuleSet
from fca_pandas.implications.simplification import index_premises
from fca_pandas.runtime.limits import StepLimit, check_memory
from fca_pandas.runtime.parallel import derive, sets_in_batches

_ADVICE = "Explore fewer attributes, give more background"


@dataclasses.dataclass(frozen=True, eq=False)
class Exploration:
    """The result of `explore`, which unpacks as `basis, table`.

    Parameters
    ----------
    basis : DataFrame
        The accepted rules, with their measures in `table`.
    table : DataFrame or Series
        The table with the counterexamples as its last rows.
    finished : bool
        False if it was stopped. Go on with `table.fca.explore(expert, accepted=basis)`.
    """

    basis: pd.DataFrame
    table: Table
    finished: bool

    def __iter__(self) -> Iterator[Table]:
        return iter((self.basis, self.table))

    def __repr__(self) -> str:
        state = "finished" if self.finished else "stopped"
        return f"<Exploration, {state}: {len(self.basis):,} rules, {len(self.table):,} objects>"


class Examples(NamedTuple):
    """Some objects, each with the attributes that it surely has, and all that it may have.

    An object refutes P => C if it surely has all of P, and cannot have all of C (Ganter and
    Obiedkov, "Conceptual Exploration", 2016). Only a binary table may have unknown attributes.
    """

    names: list[Hashable]  # of those that an expert has given; None leaves the choice open
    sure: Sets
    possible: Sets

    @staticmethod
    def of(names: list[Hashable], rows: Sets, unknown: Sets | None = None) -> Examples:
        """Make objects from what each has and, if there is any, what is not known of it."""
        return Examples(names, rows, rows if unknown is None else algebra.union(rows, unknown))

    @property
    def are_partial(self) -> bool:
        """Whether any attribute of any object is not known."""
        return len(self.possible.codes) > len(self.sure.codes)

    @property
    def unknown(self) -> Sets:
        """The attributes that each object may or may not have."""
        return algebra.difference(self.possible, self.sure)

    def are_consistent(self, close: Closure) -> Flags:
        """Tell which objects may have all that some rules derive from what they surely have."""
        return algebra.is_subset(close(self.sure), self.possible)

    def completed(self, close: Closure) -> Examples:
        """Fill in what some rules tell about objects that are consistent with them.

        An object has all that follows from what it has. It lacks an attribute if, with that, it
        would have to have one that it lacks.
        """
        sure = close(self.sure)
        unknown = algebra.difference(self.possible, sure)
        owners = unknown.owners
        trials = algebra.union(sure.take(owners), Sets.singletons(unknown.codes))
        fits = algebra.is_subset(close(trials), self.possible.take(owners))
        return Examples.of(self.names, sure, unknown.where(fits))

    def unrefuted(self, rules: RuleSet) -> Sets:
        """Return of each conclusion what no object with the premise surely lacks."""
        holders = InvertedIndex.of(self.sure.transpose(rules.n_attributes), self.sure.n)
        common = InvertedIndex.of(self.possible, rules.n_attributes)

        def work(start: int, stop: int) -> Sets:
            return derive(common, derive(holders, rules.premises.slice(start, stop)))

        allowed = sets_in_batches(work, rules.n, "premises", _ADVICE)
        return algebra.intersection(rules.conclusions, allowed)


class UndoError(Exception):
    """An expert raises this in place of an answer, to take back the last one."""


Answer: TypeAlias = RuleSet | Examples  # the question itself means yes
Expert: TypeAlias = Callable[[RuleSet], Answer]


class Explorer:
    """The state of an exploration: the first table, and all answers since.

    `unknown` has, for each row of the first table, the attributes that are not known. The function
    `record` is told of each new answer at once, and gets None when one is taken back.
    """

    def __init__(self, start: Context, background: RuleSet, unknown: Sets | None = None) -> None:
        self.start, self.background, self.dtype = start, background, start.intent_dtype
        self.record: Callable[[Answer | None], None] = lambda answer: None
        self.history: list[Answer] = []  # the answers that can be taken back
        self._accepted = [background.take([])]
        self._first_rows = Examples.of([], start.rows, unknown)
        self._rows = [self._first_rows]  # like `_accepted`, joined only when it is read
        self.is_partial = self._first_rows.are_partial  # whether any object came partly known
        self._close: Closure | None = None
        self._approximate = False

    def add(self, answer: Answer, *, for_good: bool = False) -> None:
        """Take an answer as it is. If it is `for_good`, `undo` cannot go back past it."""
        if isinstance(answer, Examples):
            self._rows.append(answer)
            self.is_partial |= answer.are_partial
        else:
            self._accepted.append(answer)
            self._close = None
        if for_good:
            self.history.clear()
        else:
            self.history.append(answer)

    def undo(self) -> None:
        """Take back the last answer."""
        answer = self.history.pop()
        if isinstance(answer, Examples):
            names, sure, possible = self.rows
            n = sure.n - answer.sure.n
            self._rows = [Examples(names[: -answer.sure.n], sure.slice(0, n), possible.slice(0, n))]
            self.is_partial = self._rows[0].are_partial
        else:
            self._close = None
            self._accepted = [self.accepted.take(np.arange(self.accepted.n - answer.n))]
        self.record(None)

    def knows(self, example: Examples) -> bool:
        """Tell whether a row of the first table says all that one example says."""
        has_all = algebra.is_subset(example.sure, self._first_rows.sure)
        lacks_all = algebra.is_subset(self._first_rows.possible, example.possible)
        return bool((has_all & lacks_all).any())

    @property
    def rows(self) -> Examples:
        """The objects as they were given."""
        sure = Sets.concat([rows.sure for rows in self._rows])
        possible = Sets.concat([rows.possible for rows in self._rows]) if self.is_partial else sure
        names = [name for rows in self._rows for name in rows.names]
        self._rows = [Examples(names, sure, possible)]
        return self._rows[0]

    @property
    def close(self) -> Closure:
        """The closure operator of the known rules."""
        self._close = self._close or Closure(self.known)
        return self._close

    @property
    def accepted(self) -> RuleSet:
        self._accepted = [RuleSet.followed_by(*self._accepted)]
        return self._accepted[0]

    @property
    def known(self) -> RuleSet:
        return self.background.followed_by(self.accepted)

    @property
    def table(self) -> Context:
        """The objects with what they were said to have."""
        names, sure, _ = self.rows
        return self.table_of(sure, _with_names(self.start.objects, names))

    def current(self, *, as_baskets: bool = False) -> tuple[Context, Table]:
        """Return what the objects are known to have, as a context and as the user's table."""
        context = self.table
        if self.is_partial:
            rows = self.rows.completed(self.close)
            context = context.replace(rows=rows.sure)
            if rows.are_partial:
                return context, _with_unknown(to_frame(context), rows.unknown)
        return context, to_baskets(context) if as_baskets else to_frame(context)

    def table_of(self, rows: Sets, objects: pd.Index | None = None) -> Context:
        objects = pd.RangeIndex(rows.n) if objects is None else objects
        return self.start.replace(objects=objects, rows=rows)

    def _check_table(self) -> None:
        """Refuse to go on from rules that the table breaks."""
        self._check_unknown_allowed(self.is_partial)
        broken = self._first_broken(self.rows)
        if broken is not None:
            raise ValueError(
                f"The rule {self.known.describe(broken)} does not hold in the table. "
                "Use df.fca.counterexamples(rules) to see where it fails."
            )

    def _check_unknown_allowed(self, any_unknown: bool) -> None:
        if any_unknown and (self.dtype.chain.graded or self._approximate):
            raise ValueError(
                "Attributes can be left unknown only in a binary table, and without epsilon. "
                "Give every attribute of each object."
            )

    def _first_broken(self, rows: Examples) -> int | None:
        """Return a known rule that some object cannot keep together with the others, or None."""
        if not rows.are_partial:
            holds = _hold(self.known, self.table_of(rows.sure))
        elif rows.are_consistent(self.close).all():
            return None
        else:
            known, closed = self.known, rows._replace(sure=self.close(rows.sure))
            holds = algebra.is_subset(known.conclusions, closed.unrefuted(known))
        return None if holds.all() else int(holds.argmin())

    def check(self, question: RuleSet, answer: Answer) -> None:
        """Refuse an answer that does not settle the question, or that contradicts what is known."""
        if isinstance(answer, Examples):
            self._check_examples(question, answer)
        elif self.is_partial:
            consistent = self.rows.are_consistent(Closure(self.known.followed_by(answer)))
            if not consistent.all():
                raise ValueError(
                    f"With the rule {answer.describe(0)} and the earlier ones, the object "
                    f"{mention(self.table.objects[~consistent][:1])} would have an attribute "
                    "that it lacks."
                )

    def _check_examples(self, question: RuleSet, rows: Examples) -> None:
        self._check_unknown_allowed(rows.are_partial)
        broken = self._first_broken(rows)
        if not rows.are_partial:
            refutes = not _hold(question, self.table_of(rows.sure))[0]
        else:
            rows = rows.completed(self.close) if broken is None else rows
            refutes = not algebra.is_subset(question.conclusions, rows.unrefuted(question))[0]
        if not refutes:
            raise ValueError(
                f"That is no counterexample to {question.describe(0)}: "
                "it must have all of the premise, and lack some of the conclusion."
            )
        if broken is not None:
            origin = "background" if broken < self.background.n else "accepted"
            raise ValueError(
                f"The counterexample breaks the {origin} rule {self.known.describe(broken)}."
            )

    def _ask(self, question: RuleSet, expert: Expert) -> Answer:
        """Get an answer, check it and keep it."""
        answer = expert(question)
        self.check(question, answer)
        self.add(answer)
        self.record(answer)
        return answer

    def run(
        self, expert: Expert, tolerance: pac.Tolerance | None, seed: Seed, *, as_baskets: bool
    ) -> Exploration:
        """Explore to the end. If that is cut short, no answer is lost."""

        def result(basis: pd.DataFrame | None = None) -> Exploration:
            context, table = self.current(as_baskets=as_baskets)
            rules = self.accepted.measured_on(context) if basis is None else basis
            return Exploration(rules, table, finished=basis is not None)

        self._approximate = tolerance is not None
        self._check_table()
        try:
            rng = np.random.default_rng(seed)
            while True:
                try:
                    if tolerance is None:
                        return result(self._explore(expert))
                    return result(self._explore_approximately(expert, tolerance, rng))
                except UndoError:  # The answers are the whole state, so it can start again.
                    self.undo()
        except (KeyboardInterrupt, EOFError):
            warnings.warn(
                "The exploration was stopped, so its basis is incomplete. "
                "Go on with table.fca.explore(expert, accepted=basis).",
                stacklevel=3,  # the caller of the accessor's method
            )
            return result()
        except BaseException as error:
            vars(error)["exploration"] = result()
            error.add_note(
                "The answers so far are in this error's attribute `exploration`; "
                "at a prompt, that is sys.last_value.exploration."
            )
            raise

    def _explore(self, expert: Expert) -> pd.DataFrame:
        """Ask until the table's basis is accepted, and return that."""
        background = rule_frame(*self.background.sides()) if self.background.n else None
        while not self.is_partial:
            candidates = basis.implications(self.table, 0, background)
            if self._round(RuleSet.read(candidates), expert):
                return candidates
        return self._explore_partial(expert)

    def _explore_partial(self, expert: Expert) -> pd.DataFrame:
        """Go on with objects that are partly known, whose table has no basis to propose.

        Each set that is closed under the known rules is a premise, the small ones first, and its
        conclusion is all that no object refutes.
        """

        def settle(premises: Sets) -> Closure:
            others = algebra.difference(self.start.all_attributes(), premises)
            questions, rows = RuleSet.of(premises, others, self.dtype), self.rows
            while True:
                unrefuted = rows.completed(self.close).unrefuted(questions)
                questions = questions.replace(conclusions=unrefuted).informative()
                if questions.n == 0:
                    return self.close
                answer = self._ask(questions.take([0]), expert)
                if isinstance(answer, Examples):
                    rows = answer
                else:  # a new rule may tell more about any object
                    questions, rows = questions.take(np.arange(1, questions.n)), self.rows

        _visit_closed_sets(settle, self.close, len(self.dtype.universe))
        context, _ = self.current()
        rules = self.accepted if self.background.n else to_basis(self.accepted)
        return rules.measured_on(context)

    def _explore_approximately(
        self, expert: Expert, tolerance: pac.Tolerance, rng: np.random.Generator
    ) -> pd.DataFrame:
        """Ask until an approximate basis of the table is accepted, and return that.

        The domain's closure of a set lies between that under accepted rules and that in the
        table, so the rules are at least as close to the domain as to the table.
        """
        for attempt in itertools.count(1):
            candidates = pac.learn(self.known, self.table, tolerance.for_attempt(attempt), rng)
            if self._round(candidates, expert):
                break
        rules = to_basis(self.known)
        given = Closure(self.background).reaches(rules.premises, rules.conclusions)
        return rules.take(~given).measured_on(self.table)

    def _round(self, candidates: RuleSet, expert: Expert) -> bool:
        """Ask about each candidate whose turn has come. Returns whether all have been accepted."""
        settled = self.close.reaches(candidates.premises, candidates.conclusions)
        candidates = candidates.take(~settled)
        candidates = candidates.take(np.argsort(heights(candidates.premises), kind="stable"))
        trie = index_premises(candidates)
        refuted = np.zeros(candidates.n, np.bool_)  # a candidate above one of these has to wait
        fresh = Sets.empty()  # this round's counterexamples
        close = self.table_of(fresh).closures
        for i in range(candidates.n):
            candidate = question = candidates.take([i])
            if refuted[trie.subsets(to_levels(question.premises, question.steps)).codes].any():
                continue
            if fresh.n:
                question = _narrowed(question, close)
            while question.n:
                answer = self._ask(question, expert)
                if not isinstance(answer, Examples):
                    break
                if answer.are_partial:
                    return False
                fresh = Sets.concat([fresh, answer.sure])
                close = self.table_of(fresh).closures
                question = _narrowed(question, close)
            refuted[i] = heights(question.conclusions).sum() < heights(candidate.conclusions).sum()
        return fresh.n == 0


def read_rules(rules: pd.DataFrame | None, context: Context) -> RuleSet:
    """Read the implications, if any, that are known about a table's attributes."""
    if rules is None:
        return RuleSet.of(Sets.empty(), Sets.empty(), context.intent_dtype)
    refuse_dependencies(rules, "be known or accepted in an exploration")
    return RuleSet.exact(rules).recode(context.intent_dtype, context.semantics.rounds_up)


def split_unknown(table: pd.DataFrame) -> tuple[pd.DataFrame, Sets | None]:
    """Return a table with False for its missing cells, and for each row where those were.

    A table without missing cells, or with text in which a blank may mean no, is left as it is.
    """
    missing = table.isna().to_numpy(np.bool_)
    if not missing.any():
        return table, None
    cells = table.to_numpy(object, copy=True)
    if any(isinstance(cell, str) for cell in cells.ravel()):
        return table, None
    cells[missing] = False
    return pd.DataFrame(cells, table.index, table.columns).infer_objects(), crosses(missing)


def _with_unknown(table: pd.DataFrame, unknown: Sets) -> pd.DataFrame:
    """Undo `split_unknown` for a table of bools. It then has the dtype `boolean`."""
    missing = np.zeros(table.shape, np.bool_)
    missing[unknown.owners, unknown.codes] = True
    return table.astype("boolean").mask(missing)


def _visit_closed_sets(settle: Callable[[Sets], Closure], close: Closure, width: int) -> None:
    """Pass all sets that are closed under some growing rules to `settle`, one size at a time.

    `settle` may add rules with those sets as premises, and returns the new closure operator. Each
    closed set is the closure of a smaller one with one more attribute, so none is missed.
    """
    step_limit, steps = StepLimit(lambda: "The exploration", _ADVICE), 0
    pending = close(Sets.empty(1))
    while pending.n:
        are_smallest = pending.lengths == pending.lengths.min()
        smallest = pending.select(are_smallest)
        steps += smallest.n
        step_limit.check(steps, "closed sets")
        close = settle(smallest)
        closures = close(smallest)
        are_intents = closures.lengths == smallest.lengths
        larger = [pending.select(~are_smallest), closures.select(~are_intents)]
        larger.append(_with_one_more(smallest.select(are_intents), width))
        pending = set_keys.unique(close(set_keys.unique(Sets.concat(larger))))


def _with_one_more(sets: Sets, width: int) -> Sets:
    """Return each set with each attribute that it lacks."""
    what = f"Extending {sets.n:,} closed sets"
    check_memory(12 * width * (len(sets.codes) + 4 * sets.n), what, _ADVICE)
    lacking = algebra.difference(Sets.single(np.arange(width)), sets)
    return algebra.union(sets.take(lacking.owners), Sets.singletons(lacking.codes))


def _hold(rules: RuleSet, table: Context) -> Flags:
    """Tell for each rule whether it holds in the table."""
    extents = table.extents
    return algebra.is_subset(extents(rules.premises), extents(rules.conclusions))


def _narrowed(question: RuleSet, close: Callable[[Sets], Sets]) -> RuleSet:
    """Cut the conclusion down to what follows from the premise in the new rows too."""
    holding = algebra.intersection(question.conclusions, close(question.premises))
    return question.replace(conclusions=holding).reduced().informative()


def _with_names(objects: pd.Index, names: list[Hashable]) -> pd.Index:
    """Append the new names to the labels, with substitutes for any that is missing or taken."""
    if not names:
        return objects
    labels = dict.fromkeys(objects)
    numbered = pd.api.types.is_integer_dtype(objects)
    numbers = itertools.count(max(labels, default=-1) + 1 if numbered else 1)
    for name in names:
        label = name
        while label is None or label in labels:
            if numbered and not isinstance(name, str):
                label = next(numbers)
            else:
                label = f"{'counterexample' if name is None else name} {next(numbers)}"
        labels[label] = None
    return as_universe(labels).rename(objects.name)
