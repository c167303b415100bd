"""Where an exploration gets its answers: a function, a table, the prompt, or a checkpoint file."""

import json
import numbers
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fca_pandas.arrays.graded_set import GradedSet
from fca_pandas.arrays.inputs import SetsLike, TableLike, as_pandas
from fca_pandas.arrays.labels import as_universe, mention, positions
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.arrays.set_dtype import SetDtype
from fca_pandas.arrays.set_text import format_cell
from fca_pandas.context.context import Context
from fca_pandas.core import _algebra as algebra
from fca_pandas.core._sets import Sets
from fca_pandas.implications import exploration
from fca_pandas.implications.exploration import Answer, Examples, Expert, Explorer, UndoError
from fca_pandas.implications.rule_set import RuleSet, Vocabulary, read_cases, split_members

# A function gets frozensets or graded sets, which only its author knows: hence `Any`.
ExpertLike: TypeAlias = Callable[[Any, Any], bool | SetsLike] | TableLike

_REPLIES = ("yes", "no", "undo", "show", "stop")
_ROW_TYPES = (Set, Mapping, list, pd.Series)
_UNDO = {"undo": True}  # the line of a checkpoint that takes back an answer


def read_expert(expert: ExpertLike | None, explorer: Explorer) -> Expert:
    """Turn the argument of `explore` into a function from a question to its answer."""
    if expert is None:
        return _Prompt(explorer)
    if isinstance(expert, pd.DataFrame | pd.Series):
        if isinstance(expert, pd.DataFrame):
            _check_columns(expert, explorer.dtype.universe)
        rows = _read_examples(expert, explorer.dtype)
        if rows.are_partial:
            raise ValueError(
                "The expert's table has missing cells, so it cannot say which rules hold. "
                "Fill them in, or start from this table and ask another expert."
            )
        return _table_expert(explorer.table_of(rows.sure, as_universe(rows.names)))
    if not callable(expert):
        raise TypeError(f"The expert must be a function or a table, not {type(expert).__name__}.")

    def ask(question: RuleSet) -> Answer:
        reply = expert(*(side[0] for side in question.sides()))
        if reply is True or reply is np.True_:
            return question
        if reply is None or reply is False or reply is np.False_:
            raise TypeError(
                f"The expert returned {reply} for {question.describe(0)}. "
                "It must return True, or the attributes of a counterexample."
            )
        return _read_examples(reply, explorer.dtype)

    return ask


def _check_columns(expert: pd.DataFrame, attributes: pd.Index) -> None:
    lacking = attributes[positions(as_universe(expert.columns).unique(), attributes) < 0]
    if len(lacking):
        raise KeyError(
            f"The expert's table has no column {mention(lacking)}. "
            "If none of its rows has that attribute, add it as a column of False."
        )


def _read_examples(reply: Any, dtype: SetDtype) -> Examples:
    """Read counterexamples that come as a set, as a pair of name and set, or as rows."""
    name = getattr(reply, "name", None)
    if isinstance(reply, tuple) and len(reply) == 2 and isinstance(reply[1], _ROW_TYPES):
        name, reply = reply
    reply, missing = _without_missing(as_pandas(reply))
    given = read_cases(reply, dtype)
    rows = given.sets.recode(dtype, noun="attribute").sets
    unknown = None if missing is None else missing.recode(dtype, noun="attribute").sets
    return Examples.of([name] if given.single else list(reply.index), rows, unknown)


def _without_missing(reply: Any) -> tuple[Any, SetArray | None]:
    """Return a reply with False for its missing values, and the labels of those, if any."""
    if isinstance(reply, pd.DataFrame):
        reply, unknown = exploration.split_unknown(reply)
        return reply, None if unknown is None else SetArray(unknown, SetDtype(reply.columns))
    is_row = isinstance(reply, pd.Series) and not holds_sets(reply.dropna())
    if is_row or isinstance(reply, Mapping):
        labels = {label for label, value in reply.items() if pd.isna(value) is True}
        if labels:
            known = {label: value for label, value in reply.items() if label not in labels}
            return known, SetArray.of([labels])
    return reply, None


def _table_expert(domain: Context) -> Expert:
    """Make an expert who accepts what holds in a table, or gives the first row that breaks it."""
    extents = domain.extents.directly

    def expert(question: RuleSet) -> Answer:
        breaking = algebra.difference(extents(question.premises), extents(question.conclusions))
        first = breaking.codes[:1]
        if len(first) == 0:
            return question
        return Examples.of(list(domain.objects[first]), domain.rows.take(first))

    return expert


class _Prompt:
    """Asks with `input` until the answer makes sense. To stop is the same as to end the input."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer, self._dtype = explorer, explorer.dtype
        self._vocabulary = Vocabulary(explorer.dtype, ignore_case=True)

    def __call__(self, question: RuleSet) -> Answer:
        premise, conclusion = (format_cell(x[0], self._dtype, None) for x in question.sides())
        subject = f"with {premise} also" if len(question.premises.codes) else "at all"
        while True:
            reply = input(f"Does every object {subject} have {conclusion}? [{'/'.join(_REPLIES)}] ")
            reply = reply.strip().casefold()
            answer: Answer = question
            try:
                if reply in ("n", "no"):
                    answer = self._counterexample(question, premise)
                elif reply not in ("y", "yes"):
                    self._obey(reply)
                    continue
                self._explorer.check(question, answer)
            except ValueError as error:
                print(error)
            else:
                return answer

    def _obey(self, command: str) -> None:
        """Act on a reply that is no answer."""
        history = self._explorer.history
        if command in ("s", "stop", "q", "quit"):
            raise EOFError
        if command in ("u", "undo") and history:
            last = history[-1]
            what = "counterexample" if isinstance(last, Examples) else f"rule {last.describe(0)}"
            print(f"The last answer, the {what}, is taken back.")
            raise UndoError
        if command in ("u", "undo"):
            print("There is no answer to take back.")
        elif command == "show":
            self._show()
        else:
            print("Answer yes, no or stop. Or undo the last answer, or show all answers so far.")

    def _show(self) -> None:
        accepted, (_, table) = self._explorer.accepted, self._explorer.current()
        print("Accepted rules:" if accepted.n else "No rule has been accepted yet.")
        for rule in range(accepted.n):
            print(f"  {accepted.describe(rule)}")
        if not self._dtype.chain.graded:
            marks = np.where(table.fillna(False).astype(bool), "×", ".")
            table = pd.DataFrame(np.where(table.isna(), "?", marks), table.index, table.columns)
        print(table.to_string(max_rows=pd.get_option("display.max_rows")) if len(table) else "")

    def _counterexample(self, question: RuleSet, premise: str) -> Examples:
        name = input("Name a counterexample: ").strip()
        besides = f" besides {premise}" if len(question.premises.codes) else ""
        if self._dtype.levels:
            label, names = next(iter(self._dtype.levels.items()))
            form = f"as in {label}={names[-1]}"
        elif self._dtype.chain.graded:
            form = "as in name=0.5"
        else:
            form = "'name?' if unsure; or 'not name, ?' if unsure of all the rest"
        text = input(f"List its attributes{besides}, with commas ({form}): ")
        degrees, unknown = self._read_attributes(text)
        row, doubts = (SetArray.of([cell]).recode(self._dtype).sets for cell in (degrees, unknown))
        lacking = SetArray.of([{label for label in degrees if degrees[label] == 0}])
        denied = algebra.intersection(lacking.recode(self._dtype).sets, question.premises)
        if len(denied.codes):
            raise ValueError(f"That is no counterexample: it must have all of {premise}.")
        row = algebra.union(row, question.premises)
        return Examples.of([name or None], row, algebra.difference(doubts, row))

    def _read_attributes(self, text: str) -> tuple[dict[Hashable, float], set[Hashable]]:
        """Return the degrees in a list of attributes, and the attributes that it leaves unknown."""
        label_of = self._vocabulary.label
        degrees: dict[Hashable, float] = {}
        unknown: set[Hashable] = set()
        for part in split_members(text):
            if (member := self._vocabulary.member(part)) is not None:
                degrees[member[0]] = member[1]
            elif part == "?":
                unknown.update(self._dtype.universe)
            elif part.endswith("?") and (label := label_of(part[:-1].strip())) is not None:
                unknown.add(label)
            elif part[:4].lower() == "not " and (label := label_of(part[4:].strip())) is not None:
                degrees[label] = 0
            else:
                labels = ", ".join(map(str, self._dtype.universe))
                raise ValueError(f"There is no attribute {part!r}. Choose from {labels}.")
        return degrees, unknown - degrees.keys()


# Answers in a file: a line of JSON for each, written as it is given


def resume(explorer: Explorer, path: Path) -> None:
    """Give the explorer the answers in a file, and have it add all new ones there."""
    journal = _Journal(path, explorer.dtype)
    for answer in journal.open():
        # The table may be the result of the run that wrote the file.
        if isinstance(answer, Examples) and explorer.knows(answer):
            explorer.history.clear()  # an undo in the file would take back this one
        else:
            explorer.add(answer)
    explorer.record = journal.write


class _Journal:
    """A checkpoint file. Its first line names the attributes and the logic."""

    def __init__(self, path: Path, dtype: SetDtype) -> None:
        self._path, self._dtype = path, dtype
        self._labels = {str(label): label for label in dtype.universe}
        if len(self._labels) < len(dtype.universe):
            raise ValueError("A checkpoint needs attributes that differ as text. Rename them.")
        self._header = {"exploration": 1, "logic": dtype.logic, "attributes": sorted(self._labels)}

    def open(self) -> list[Answer]:
        """Return the answers so far. A new file is begun now, to learn early if that fails."""
        lines = self._path.read_bytes().splitlines(keepends=True) if self._path.exists() else []
        if not lines:
            self._append([self._header])
            return []
        if _parsed(lines[0]) != self._header:
            raise ValueError(
                f"{self._path} is not the checkpoint of an exploration with these attributes and "
                "this logic. Choose another file."
            )
        unfinished = not lines[-1].endswith(b"\n")
        torn = unfinished and _parsed(lines[-1]) is None  # by a crash in the middle of a write
        whole = lines[:-1] if torn else lines
        answers: list[Answer] = []
        for number, line in enumerate(whole[1:], 2):
            if answers and _parsed(line) == _UNDO:
                answers.pop()
            elif line.strip():
                answers.append(self._answer(line, number))
        with self._path.open("ab") as file:
            if torn:
                file.truncate(sum(map(len, whole)))
            elif unfinished:
                file.write(b"\n")
        return answers

    def write(self, answer: Answer | None) -> None:
        """Add an answer to the file or, for None, that the last one is taken back."""
        if answer is None:
            self._append([_UNDO])
        elif isinstance(answer, Examples):
            rows = zip(answer.names, self._cells(answer.sure), strict=True)
            entries = [{"object": _plain(name), "has": row} for name, row in rows]
            if answer.are_partial:
                for entry, unknown in zip(entries, self._cells(answer.unknown), strict=True):
                    entry["unknown"] = unknown
            self._append(entries)
        else:
            rules = zip(self._cells(answer.premises), self._cells(answer.conclusions), strict=True)
            self._append([{"premise": left, "conclusion": right} for left, right in rules])

    def _append(self, entries: Iterable[object]) -> None:
        with self._path.open("a", encoding="utf-8", newline="\n") as file:
            file.writelines(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)

    def _cells(self, sets: Sets) -> list[dict[str, float]]:
        cells = map(GradedSet, SetArray(sets, self._dtype))
        return [{str(label): degree for label, degree in cell.items()} for cell in cells]

    def _answer(self, line: bytes, number: int) -> Answer:
        def read(key: str) -> Sets:
            cell = {self._labels[text]: degree for text, degree in entry[key].items()}
            return SetArray.of([cell]).recode(self._dtype).sets

        try:
            entry = json.loads(line)
            if "object" in entry:
                unknown = read("unknown") if entry.get("unknown") else None
                return Examples.of([_plain(entry["object"])], read("has"), unknown)
            return RuleSet.of(read("premise"), read("conclusion"), self._dtype)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(
                f"Line {number} of {self._path} is not an answer for this table ({error}). "
                "Correct it, or delete it to be asked again."
            ) from None


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line)
    except ValueError:
        return None


def _plain(name: object) -> str | int | None:
    if isinstance(name, numbers.Integral):
        return int(name)
    return None if name is None else str(name)
