"""Simplification logic: rewriting rules so that every set keeps its closure.

The equivalence rules are those of Cordero, Enciso, López-Rodríguez and Mora, "fcaR, Formal Concept
Analysis with R", The R Journal (2022). `simplify` applies them by name.
"""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import pandas as pd

from fca_pandas.arrays import set_keys
from fca_pandas.arrays.chain import Chain
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.context.levels import AllLevels, Levels, OccurringLevels, heights
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._jit import Ints, Ranks
from fca_pandas.core._sets import Sets
from fca_pandas.core._subset_index import SetTrie
from fca_pandas.frames.schema import are_dependencies, set_column
from fca_pandas.implications import _simplification as pivots
from fca_pandas.implications._simplification import Draft, find_dominating, sweep
from fca_pandas.implications.closure import Closure, entails
from fca_pandas.implications.rule_set import RuleSet, lasting_measures, mentions
from fca_pandas.runtime.checks import check_choice
from fca_pandas.runtime.limits import check_memory
from fca_pandas.runtime.parallel import in_batches
from fca_pandas.runtime.progress import Progress

Schedule: TypeAlias = Literal["sweep", "paper"]


def reduction(rules: RuleSet) -> RuleSet:
    """Turn A => B into A => B∖A."""
    return rules.reduced().informative()


def composition(rules: RuleSet) -> RuleSet:
    """Turn A => B and A => C into A => B∪C, in the place of the first."""
    firsts, groups = set_keys.classes(rules.premises)
    conclusions = rules.conclusions
    if len(firsts) == rules.n:
        return rules
    owners = groups[conclusions.owners]
    merged = Sets.from_pairs(owners, conclusions.codes, len(firsts), conclusions.ranks)
    return rules.take(firsts).replace(conclusions=merged)


def generalization(rules: RuleSet) -> RuleSet:
    """Drop C => D if there is a rule A => B with A ⊆ C and D ⊆ B. Of twins the first stays."""
    levels = Levels.of([rules.premises], rules.n_attributes, rules.steps)
    trie = SetTrie.of(levels.top(rules.premises), levels.width)

    def premises(start: int, stop: int) -> Sets:
        return levels.reached(rules.premises.slice(start, stop))

    positions = np.arange(rules.n)
    precedence = weakness(rules) * rules.n + positions
    return rules.take(dominating_rules(trie, premises, rules.conclusions, precedence) == positions)


def weakness(rules: RuleSet) -> Ints:
    """Return for each rule a number that rises as its premise grows or its conclusion shrinks."""
    return heights(rules.premises) - heights(rules.conclusions)


def dominating_rules(
    trie: SetTrie, premises: Callable[[int, int], Sets], conclusions: Sets, precedence: Ints
) -> Ints:
    """Return for each rule the position of one that dominates it, or else its own.

    A rule *dominates* another if it has no more in its premise, no less in its conclusion, and a
    lower `precedence`. `trie` indexes the premises, and `premises(start, stop)` returns all levels
    of some of them, so that those need not be held at once.
    """
    found = np.arange(conclusions.n)

    def work(start: int, stop: int) -> None:
        part, search = premises(start, stop), trie.new_search()
        find_dominating(trie, search, part, conclusions, precedence, start, found)

    in_batches(work, conclusions.n, "rules")
    return found


def reorder(rules: RuleSet) -> RuleSet:
    """Sort the rules by the size of both sides together."""
    sizes = sum(side.sizes() for side in rules.sides())
    return rules.take(np.round(sizes, 10).argsort(kind="stable"))


def simplification(rules: RuleSet, schedule: Schedule, right: bool = False) -> RuleSet:
    """Let A => B turn C => D into C∖B => D∖B if A ⊆ C.

    If `right`, let it turn C => D into C => D∖B if A ⊆ C∪D instead. A and B must be disjoint.
    """
    levels = Levels.of([rules.premises, rules.conclusions], rules.n_attributes, rules.steps)
    if not isinstance(levels, OccurringLevels):
        return _simplified(rules, schedule, right)
    # The kernels number every level, so they get only the labels and degrees that occur.
    premises, conclusions = levels.narrow(rules.premises), levels.narrow(rules.conclusions)
    steps = max(int(side.ranks.max(initial=2)) for side in (premises, conclusions))
    dtype = SetDtype(pd.RangeIndex(np.count_nonzero(levels.lowest)), Chain.even(steps))
    narrow = _simplified(RuleSet(premises, conclusions, dtype, rules.rows), schedule, right)
    premises, conclusions = levels.widen(narrow.premises), levels.widen(narrow.conclusions)
    return RuleSet(premises, conclusions, rules.dtype, narrow.rows)


def _simplified(rules: RuleSet, schedule: Schedule, right: bool) -> RuleSet:
    """Make one pass as the paper does, or else sweep until nothing changes."""
    if schedule == "paper":
        return _pass_of_the_paper(rules, right).informative()
    while True:
        swept = _sweep(rules, right).informative()
        if _count_members(swept) == _count_members(rules):
            return swept
        rules = swept


def _sweep(rules: RuleSet, right: bool) -> RuleSet:
    """Rewrite each rule in turn by all the pivots that apply to it."""
    # Long conclusions go first: as pivots they remove most, and as targets they then meet pivots
    # that are still whole. This turns a transitive relation into its covers.
    order = np.argsort(-rules.conclusions.lengths, kind="stable")
    rules = rules.take(order)
    draft, trie = _draft(rules, right), index_premises(rules)
    query = Sets(np.zeros(2, np.int64), np.empty(trie.width, np.int32))
    search, found = trie.new_search(), np.empty(trie.width + 1, np.int32)
    _in_sequence(lambda start: sweep(draft, trie, search, query, found, start), rules.n)
    return _finished(draft, rules).take(np.argsort(order))


def _pass_of_the_paper(rules: RuleSet, right: bool) -> RuleSet:
    """Use each rule at most once as a pivot, in the order of `_simplification.Schedule`."""
    levels = AllLevels(rules.n_attributes, rules.steps).width
    check_memory(
        (rules.n + levels) * rules.n / 8,
        f"The paper's schedule for {rules.n:,} rules",
        "Leave out schedule='paper'",
    )
    draft, schedule = _draft(rules, right), pivots.Schedule.allocate(rules.n, levels)
    _in_sequence(lambda start: pivots.find_targets(draft, schedule, start), rules.n)
    _in_sequence(lambda used: pivots.use_pivots(draft, schedule, used), rules.n)
    return _finished(draft, rules)


def index_premises(rules: RuleSet) -> SetTrie:
    """Return a trie that finds the rules whose premise is within a set of levels."""
    levels = AllLevels(rules.n_attributes, rules.steps)
    return SetTrie.of(levels.top(rules.premises), levels.width)


def _count_members(rules: RuleSet) -> int:
    return len(rules.premises.codes) + len(rules.conclusions.codes)


def _draft(rules: RuleSet, right: bool) -> Draft:
    return Draft.of(rules.premises, rules.conclusions, rules.n_attributes, rules.steps, right)


def _finished(draft: Draft, rules: RuleSet) -> RuleSet:
    return rules.replace(premises=draft.premises.result(), conclusions=draft.conclusions.result())


def _in_sequence(advance: Callable[[int], int], total: int) -> None:
    """Call a kernel that says how far it got until it is through, with progress and Ctrl-C."""
    done = 0
    with Progress("rules", total) as progress:
        while done < total:
            done = advance(done)
            progress.show(done)


# The rules that are left once the closure of a set is known

# fcaR strips the rules after each round of firing. Stripping only at the end leaves a few more: 346
# where the fcaR paper reports 343 for a patient of cobre32. But each round reads all rules, so a
# very deep derivation is finished in one go.
_MAX_ROUNDS = 16


def residual(rules: RuleSet, known: Sets) -> RuleSet:
    """Return the rules that still have something to say once the closure of `known` is known."""
    for _ in range(_MAX_ROUNDS):
        lacking = _beyond(rules.premises, _ranks_in(known, rules))
        firing = rules.take(lacking.lengths == 0).conclusions
        if firing.n == 0:
            break
        known = algebra.union(known, Sets.single(firing.codes, firing.ranks).tidy())
        rules = _strip(rules, known)
    else:
        known = Closure(rules)(known)
    return _strip(rules, known)


def given(rules: RuleSet, known: Sets) -> RuleSet:
    """Return the rules without what is known. They say the same about the supersets of that."""
    ranks = _ranks_in(known, rules)
    premises, conclusions = _beyond(rules.premises, ranks), _beyond(rules.conclusions, ranks)
    return rules.replace(premises=premises, conclusions=conclusions).informative()


def _strip(rules: RuleSet, known: Sets) -> RuleSet:
    """Take what is known out of the rules, and merge or drop those that then repeat others."""
    members = _ranks_in(known, rules) > 0
    touched = mentions(rules.premises, members) | mentions(rules.conclusions, members)
    touched_first = rules.take(np.argsort(~touched, kind="stable"))
    return composition(generalization(given(touched_first, known)))


def _ranks_in(known: Sets, rules: RuleSet) -> Ranks:
    """Return one set as a rank for each attribute, which is quicker to look up than to merge."""
    ranks = np.zeros(rules.n_attributes, np.uint16)
    ranks[known.codes] = known.ranks if known.graded else 1
    return ranks


def _beyond(sets: Sets, ranks: Ranks) -> Sets:
    """Return the members of each set that have a higher rank than their attribute in `ranks`."""
    return sets.where((sets.ranks if sets.graded else 1) > ranks[sets.codes])


# The equivalence rules by name, a user's own among them

Rewrite: TypeAlias = Callable[[pd.DataFrame], pd.DataFrame]

DEFAULT = (
    "reduction",
    "composition",
    "generalization",
    "simplification",
    "right_simplification",
    "composition",
)


class _BuiltIn(NamedTuple):
    description: str
    apply: Callable[[RuleSet, Schedule], RuleSet]
    rewrites: bool = True  # as opposed to only choosing rules, which leaves every column true


_BUILT_IN = {
    "reduction": _BuiltIn("A ⇒ B becomes A ⇒ B∖A.", lambda rules, _: reduction(rules)),
    "composition": _BuiltIn("A ⇒ B and A ⇒ C become A ⇒ B∪C.", lambda rules, _: composition(rules)),
    "generalization": _BuiltIn(
        "A ⇒ B removes C ⇒ D if A ⊆ C and D ⊆ B.",
        lambda rules, _: generalization(rules),
        rewrites=False,
    ),
    "simplification": _BuiltIn(
        "A ⇒ B, with disjoint sides, turns C ⇒ D into C∖B ⇒ D∖B if A ⊆ C.", simplification
    ),
    "right_simplification": _BuiltIn(
        "A ⇒ B, with disjoint sides, turns C ⇒ D into C ⇒ D∖B if A ⊆ C∪D.",
        functools.partial(simplification, right=True),
    ),
    "reorder": _BuiltIn(
        "Sorts the rules by the size of A plus that of B.",
        lambda rules, _: reorder(rules),
        rewrites=False,
    ),
}
# The other names by which fcaR and its paper call them.
_ALIASES = {
    "comp": "composition",
    "simp": "simplification",
    "rsimp": "right_simplification",
    "rsimplification": "right_simplification",
}
_registered: dict[str, tuple[str, Rewrite]] = {}


def equivalences() -> pd.DataFrame:
    """List the equivalence rules that `simplify` knows.

    Returns
    -------
    DataFrame
        A `description` for each name.

    See Also
    --------
    register_equivalence : Add one of your own.

    Examples
    --------
    >>> fca.equivalences().loc["composition", "description"]
    'A ⇒ B and A ⇒ C become A ⇒ B∪C.'
    """
    descriptions = {name: entry[0] for name, entry in (_BUILT_IN | _registered).items()}
    return pd.Series(descriptions, name="description").rename_axis("name").to_frame()


def register_equivalence(name: str, function: Rewrite, description: str | None = None) -> None:
    """Add an equivalence rule of your own, for `simplify(rules=[name])`.

    Parameters
    ----------
    name : str
        Registering a name again replaces its rule. The built-in ones cannot be replaced.
    function : callable
        Takes a frame of `premise`, `conclusion` and your own columns, without measures, and
        returns one that says the same. `simplify` checks that it does.
    description : str, optional
        For `fca.equivalences()`. Default: the first line of the function's docstring.

    See Also
    --------
    equivalences : List the rules that are known.

    Examples
    --------
    >>> def spell_out(rules):
    ...     "Repeats the premise in the conclusion."
    ...     return rules.assign(conclusion=rules.premise | rules.conclusion)
    >>> fca.register_equivalence("spell_out", spell_out)
    >>> pd.DataFrame({"premise": [{"a"}], "conclusion": [{"b"}]}).fca.simplify("spell_out")
      premise conclusion
    0     {a}     {a, b}
    """
    if not isinstance(name, str) or not callable(function):
        raise TypeError("Pass a name and a function: register_equivalence('name', function).")
    if name in _BUILT_IN:
        raise ValueError(f"{name!r} is a built-in equivalence rule. Choose another name.")
    summary = (inspect.getdoc(function) or "").partition("\n")[0]
    _registered[name] = summary if description is None else description, function


def simplify(
    frame: pd.DataFrame, names: Iterable[str | Rewrite], schedule: Schedule
) -> pd.DataFrame:
    """Apply the named equivalence rules in turn, and keep the measures that stay true."""
    check_choice("schedule", schedule, get_args(Schedule))
    steps = [(name, _look_up(name)) for name in names]
    rules, keep = RuleSet.exact(frame).informative(), list(frame.columns)
    lasting = lasting_measures(frame)
    for name, step in steps:
        if isinstance(step, _BuiltIn):
            rules = step.apply(rules, schedule)
            keep = [x for x in keep if x in lasting or not step.rewrites]
        else:
            given = rules.to_frame(frame, keep=())
            frame = step(given)
            rules, keep = _checked(frame, rules, getattr(name, "__name__", name)), []
            if "key" in given.columns and "key" not in frame.columns and are_dependencies(given):
                frame = _still_dependencies(frame, given)
    return rules.to_frame(frame, keep)


def _still_dependencies(result: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """Give back the columns that mark dependencies, which a user's rule has left out."""
    keys = set_column(given, "premise")[given["key"].isin([True]).to_numpy()]
    result = result.assign(key=set_column(result, "premise").isin(keys))
    if "missing" in given.columns and len(given):
        result["missing"] = given["missing"].iloc[0]
    return result


def _look_up(name: str | Rewrite) -> _BuiltIn | Rewrite:
    """Return the equivalence rule with a name, or a function as it is."""
    if callable(name):
        return name
    if name in _registered:
        return _registered[name][1]
    if name not in _BUILT_IN and name not in _ALIASES:
        known = ", ".join([*_BUILT_IN, *_registered])
        raise ValueError(f"There is no equivalence rule {name!r}. Choose from {known}.")
    return _BUILT_IN[_ALIASES.get(name, name)]


def _checked(result: pd.DataFrame, before: RuleSet, name: object) -> RuleSet:
    """Return what a user's rule returned, if it says the same as the rules that it was given."""
    if not isinstance(result, pd.DataFrame):
        raise TypeError(f"{name!r} must return a rule frame, not {type(result).__name__}.")
    after = RuleSet.read(result)
    after = after.recode(before.dtype.common(after.dtype))
    for rules, others, fault in ((before, after, "added"), (after, before, "lost")):
        follows = entails(rules, others)
        if not follows.all():
            raise ValueError(
                f"{name!r} is no equivalence: it {fault} {others.describe(follows.argmin())}."
            )
    return after.informative()
