"""The formulas of all interest measures. Where a divisor is 0, the values are those of mlxtend."""

import dataclasses
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fca_pandas.context.context import FLOAT_NOISE
from fca_pandas.core._jit import Floats
from fca_pandas.frames._fisher import upper_tails
from fca_pandas.runtime.parallel import in_batches

# What `read_arules` puts before the name of a measure that has no formula here.
ARULES_PREFIX = "arules_"


@dataclasses.dataclass(eq=False)
class Shares:
    """For each rule, the shares of rows with both sides, with the premise and with the conclusion.

    `n`, the number of rows, is needed only for the measures in `NEED_ROWS`. A
    `known_confidence` is taken as it is, so that an implication keeps its 1 even at support 0.
    """

    both: Floats
    premise: Floats
    conclusion: Floats
    n: Floats | float = np.nan
    known_confidence: Floats | None = None

    @cached_property
    def confidence(self) -> Floats:
        return self.both / self.premise if self.known_confidence is None else self.known_confidence

    @cached_property
    def leverage(self) -> Floats:
        return self.both - self.premise * self.conclusion

    @cached_property
    def only_premise(self) -> Floats:
        return _zero_if_noise(self.premise - self.both)

    @cached_property
    def only_conclusion(self) -> Floats:
        return _zero_if_noise(self.conclusion - self.both)

    @cached_property
    def no_premise(self) -> Floats:
        return _zero_if_noise(1 - self.premise)

    @cached_property
    def no_conclusion(self) -> Floats:
        return _zero_if_noise(1 - self.conclusion)

    @cached_property
    def neither(self) -> Floats:
        return _zero_if_noise(self.no_premise - self.only_conclusion)


class Measure(NamedTuple):
    """A measure of rules, with all that other modules need to know about it."""

    formula: Callable[[Shares], Floats]
    needs_rows: bool = False  # whether the formula reads `Shares.n`
    less_is_better: bool = False
    # Whether, among the rules of one count, it is highest where both sides are in the same rows.
    # That bounds what rarer rules can reach, so `top_rules` can rank by it without a threshold.
    bounded: bool = False


def compute(shares: Shares, names: Iterable[str]) -> dict[str, Floats]:
    """Compute the named measures, which are keys of `FORMULAS`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: FORMULAS[name].formula(shares) for name in names}


def formula_named(name: object) -> str | None:
    """Return the key of `FORMULAS` for a name in our spelling, mlxtend's or arules', or None."""
    return _SPELLINGS.get(_letters(name)) if isinstance(name, str) else None


def as_merits(values: Floats, name: Hashable) -> Floats:
    """Return the values of a measure or column, with the sign that gives the better rule more."""
    less_is_better = _letters(str(name).removeprefix(ARULES_PREFIX)) in _LESS_IS_BETTER
    return -values if less_is_better else values


def _letters(name: str) -> str:
    """Return a name without what differs between tools: case, spaces and underscores."""
    return name.replace("_", "").replace(" ", "").lower()


def _zero_if_noise(shares: Floats) -> Floats:
    """Set a difference of shares to 0 where only rounding keeps it from being that."""
    return np.where(abs(shares) < FLOAT_NOISE, 0.0, shares)


def _or_zero(numerator: Floats, divisor: Floats) -> Floats:
    """Divide, with 0 as the result where the divisor is 0."""
    return np.where((divisor == 0) & ~np.isnan(numerator), 0.0, numerator / divisor)


def _conviction(x: Shares) -> Floats:
    return np.where(x.confidence >= 1, np.inf, x.no_conclusion / (1 - x.confidence))


def _zhangs_metric(x: Shares) -> Floats:
    return _or_zero(x.leverage, np.maximum(x.both * x.no_premise, x.premise * x.only_conclusion))


def _phi(x: Shares) -> Floats:
    variance = x.premise * x.no_premise * x.conclusion * x.no_conclusion
    return np.where(variance == 0, np.nan, x.leverage / np.sqrt(variance))


def _yule(x: Shares, power: float) -> Floats:
    agree, differ = (x.both * x.neither) ** power, (x.only_premise * x.only_conclusion) ** power
    return (agree - differ) / (agree + differ)


def _gini(x: Shares) -> Floats:
    with_premise = (x.both**2 + x.only_premise**2) / x.premise
    without = (x.only_conclusion**2 + x.neither**2) / x.no_premise
    return with_premise + without - x.conclusion**2 - x.no_conclusion**2


def _j_measure(x: Shares) -> Floats:
    from scipy.special import rel_entr

    holds = rel_entr(x.both, x.premise * x.conclusion)
    return holds + rel_entr(x.only_premise, x.premise * x.no_conclusion)


def _information(x: Shares) -> Floats:
    """Return the mutual information of the two sides, in nats."""
    from scipy.special import rel_entr

    without = rel_entr(x.only_conclusion, x.no_premise * x.conclusion)
    return _j_measure(x) + without + rel_entr(x.neither, x.no_premise * x.no_conclusion)


def _fishers_exact_test(x: Shares) -> Floats:
    """Return the chance of at least this many rows with both sides, were the sides independent."""
    cells = np.column_stack([x.both, x.only_premise, x.only_conclusion, x.neither])
    return fisher_tails(np.rint(cells * np.reshape(x.n, (-1, 1))))


def fisher_tails(tables: Floats) -> Floats:
    """Return the one-sided p-value of each 2 × 2 table, which is a row of its four counts."""
    tails = np.empty(len(tables))
    in_batches(lambda a, b: upper_tails(tables[a:b], tails[a:b]), len(tails), "rules")
    return tails


# mlxtend's twelve, in its order. It calls the first two "antecedent support", "consequent support".
_MLXTEND: dict[str, Measure] = {
    "premise_support": Measure(lambda x: x.premise),
    "conclusion_support": Measure(lambda x: x.conclusion),
    "support": Measure(lambda x: x.both, bounded=True),
    "confidence": Measure(lambda x: x.confidence),
    "lift": Measure(lambda x: np.where(x.conclusion == 0, np.nan, x.confidence / x.conclusion)),
    "representativity": Measure(lambda x: np.ones(len(x.both))),  # no cell is missing
    "leverage": Measure(lambda x: x.leverage, bounded=True),
    "conviction": Measure(_conviction),
    "zhangs_metric": Measure(_zhangs_metric),
    "jaccard": Measure(lambda x: x.both / (x.premise + x.conclusion - x.both)),
    "certainty": Measure(lambda x: _or_zero(x.confidence - x.conclusion, x.no_conclusion)),
    "kulczynski": Measure(lambda x: (x.confidence + x.both / x.conclusion) / 2),
}

# A new measure goes here. Where arules has it, it has arules' name, in snake case.
_OTHERS: dict[str, Measure] = {
    "added_value": Measure(lambda x: x.confidence - x.conclusion),
    "cosine": Measure(lambda x: x.both / np.sqrt(x.premise * x.conclusion)),
    "imbalance": Measure(
        lambda x: abs(x.premise - x.conclusion) / (x.premise + x.conclusion - x.both),
        less_is_better=True,
    ),
    "phi": Measure(_phi),
    "odds_ratio": Measure(lambda x: x.both * x.neither / (x.only_premise * x.only_conclusion)),
    "relative_risk": Measure(lambda x: x.confidence / (x.only_conclusion / x.no_premise)),
    "yule_q": Measure(lambda x: _yule(x, 1)),
    "yule_y": Measure(lambda x: _yule(x, 0.5)),
    "gini": Measure(_gini, bounded=True),
    "j_measure": Measure(_j_measure, bounded=True),
    "laplace": Measure(lambda x: (x.n * x.both + 1) / (x.n * x.premise + 2), needs_rows=True),
    "chi_squared": Measure(lambda x: x.n * _phi(x) ** 2, needs_rows=True),
    "fishers_exact_test": Measure(_fishers_exact_test, needs_rows=True, less_is_better=True),
    "information": Measure(_information, bounded=True),
}

FORMULAS = _MLXTEND | _OTHERS
MLXTEND = tuple(_MLXTEND)
NEED_ROWS = tuple(name for name, measure in FORMULAS.items() if measure.needs_rows)
BOUNDED = tuple(name for name, measure in FORMULAS.items() if measure.bounded)

_SPELLINGS = {_letters(name): name for name in FORMULAS} | {
    "coverage": "premise_support",
    "antecedentsupport": "premise_support",
    "rhssupport": "conclusion_support",
    "consequentsupport": "conclusion_support",
}

# Besides our own, these are `p_value` and arules' measures of how much speaks against a rule.
_LESS_IS_BETTER = {
    *(_letters(name) for name, measure in FORMULAS.items() if measure.less_is_better),
    *map(_letters, ["p_value", "implicationIndex", "ralambondrainy", "table.n10", "n10"]),
}
