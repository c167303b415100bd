"""Writing LaTeX: diagrams in TikZ, and contexts and results as tables. Labels are escaped."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fca_pandas.arrays.chain import Chain
from fca_pandas.arrays.degree_text import Names
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.arrays.set_cells import holds_sets
from fca_pandas.context.context import Context
from fca_pandas.io.files import File, replacing
from fca_pandas.plotting.scene import (
    ACCENT,
    FAINT,
    FONT_SIZE,
    INK,
    LINE_HEIGHT,
    OBJECT,
    PAPER,
    TEXT_COLORS,
    Caption,
    Line,
    Scene,
    degree_names,
    listings,
    printable,
)
from fca_pandas.runtime.limits import ResultTooLargeError

_LONGEST = 14_000  # points; TeX cannot count much beyond 16,000
_MARGIN = 20
_ANCHORS = {"left": "base west", "center": "base", "right": "base east"}

# Of tables:
_MAX_CELLS = 200_000
_PAGE_ROWS, _PAGE_CHARACTERS = 45, 85  # about what a page holds
_PADDING = 2  # characters between columns
_POINTS = 6  # for a character, generously

_MATH = {
    "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty", "∈": "in", "∉": "notin",
    "∅": "emptyset", "∧": "wedge", "∨": "vee", "∪": "cup", "∩": "cap", "⊆": "subseteq",
    "×": "times", "→": "rightarrow", "⇒": "Rightarrow",
    "↗": "nearrow", "↙": "swarrow", "↕": "updownarrow",
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ζ": "zeta", "η": "eta",
    "θ": "theta", "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi",
    "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau", "υ": "upsilon", "φ": "phi", "χ": "chi",
    "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi",
    "Π": "Pi", "Σ": "Sigma", "Υ": "Upsilon", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega",
}  # fmt: skip
_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # after \\ these would be its arguments
        **{sign: f"$\\{name}$" for sign, name in _MATH.items()},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "…": r"\ldots{}",
        "−": "$-$",
    }
)


def escape(label: object) -> str:
    r"""Return LaTeX that prints the label as it is.

    >>> print(escape("a_b ≥ 50%"))
    a\_b $\geq$ 50\%
    """
    text = unicodedata.normalize("NFC", printable(label)).translate(_ESCAPES)
    return re.sub(r"([-',])(?=\1)", r"\1{}", text)  # no ligatures: -- is not a dash


def _source(body: Sequence[str], packages: Sequence[str], page: tuple[float, float] | None) -> str:
    """Return a document whose text area has the size `page`.

    Without a page, return a fragment whose first line names the packages that it needs.
    """
    preamble = f"\\usepackage{{{','.join(packages)}}}"
    if page is None:
        return "\n".join([f"% Needs {preamble}", *body, ""])
    width, height = (min(length, _LONGEST) + 2 * _MARGIN for length in page)
    paper = f"paperwidth={width:.0f}pt,paperheight={height:.0f}pt,margin={_MARGIN}pt"
    head = [r"\documentclass{article}", rf"\usepackage[{paper}]{{geometry}}", preamble]
    head += [r"\pagestyle{empty}", r"\setlength{\parindent}{0pt}", r"\begin{document}"]
    return "\n".join([*head, *body, r"\end{document}", ""])


def _deliver(text: str, path: File | None) -> str | None:
    """Return the text or write it, as pandas' own `to_latex` does."""
    if path is None:
        return text
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")
    return None


# Diagrams in TikZ


def tikz_picture(scene: Scene, path: File | None, standalone: bool) -> str | None:
    """Write a `tikzpicture` whose styles, named `fca ...`, are set at its top.

    The position of each node is written once, as a named coordinate that all else refers to.
    """
    left, bottom, right, top = scene.bounds()
    unit = min(1, _LONGEST / max(right - left, top - bottom))
    font = rf"\sffamily\fontsize{{{FONT_SIZE:g}}}{{{LINE_HEIGHT:g}}}\selectfont"
    background = "inner sep=0.5pt, fill=white, fill opacity=0.75, text opacity=1"
    colors = [("ink", INK), ("faint", FAINT), ("accent", ACCENT), *TEXT_COLORS.items()]
    nodes = zip(scene.names, scene.nodes(), strict=True)
    body = [
        rf"\begin{{tikzpicture}}[x={unit:.3g}pt, y={unit:.3g}pt,",
        f"  fca edge/.style={{draw=fcafaint, line width={scene.line_width:g}pt}},",
        "  fca node/.style={draw=fcaink, line width=0.8pt},",
        "  fca marked/.style={draw=fcaaccent, line width=1.8pt},",
        f"  fca label/.style={{font={font}, {background}}},",
        "  fca attribute/.style={fca label, text=fcaattribute},",
        f"  fca object/.style={{fca label, text=fcaobject, font={font}\\slshape}},",
        "  fca note/.style={fca label, text=fcanote}]",
        *(rf"\definecolor{{fca{name}}}{{HTML}}{{{x[1:].upper()}}}" for name, x in colors),
        *(rf"\coordinate ({name}) at {_point(x, y)};" for name, (x, y) in nodes),
        *(_line(scene, line) for line in sorted(scene.lines, key=lambda line: line.marked)),
        *(node for caption in scene.captions for node in _caption(scene, caption)),
        *(shape for number in range(len(scene.discs)) for shape in _disc(scene, number)),
        r"\end{tikzpicture}",
    ]
    page = unit * (right - left), unit * (top - bottom)
    return _deliver(_source(body, ["tikz"], page if standalone else None), path)


def _point(x: float, y: float) -> str:
    return f"({x:.1f},{y:.1f})"


def _line(scene: Scene, line: Line) -> str:
    style = "fca marked" if line.marked else "fca edge"
    return rf"\path[{style}] ({scene.names[line.upper]}) -- ({scene.names[line.lower]});"


def _caption(scene: Scene, caption: Caption) -> list[str]:
    style, nodes = f"fca {caption.role}, anchor={_ANCHORS[caption.align]}", []
    for (x, y), line in zip(caption.anchors(), caption.lines, strict=True):
        place = _point(x, y)
        if caption.disc is not None:
            disc, name = scene.discs[caption.disc], scene.names[caption.disc]
            place = f"([shift={{{_point(x - disc.x, y - disc.y)}}}]{name})"
        nodes.append(rf"\node[{style}] at {place} {{{escape(line)}}};")
    return nodes


def _disc(scene: Scene, number: int) -> list[str]:
    disc = scene.discs[number]
    centre = f"({scene.names[number]})" if number < len(scene.names) else _point(disc.x, disc.y)
    circle = f"{centre} circle[radius={disc.radius:.1f}];"
    style = "fca marked" if disc.marked else "fca node"
    if disc.top == disc.bottom:
        return [rf"\path[{style}, {_fill(disc.top)}] {circle}"]
    half = f"{centre} ++{_point(disc.radius, 0)} arc (0:180:{disc.radius:.1f});"
    return [
        rf"\path[{_fill(disc.bottom)}] {circle}",
        rf"\path[{_fill(disc.top)}] {half}",
        rf"\path[{style}] {circle}",
    ]


def _fill(color: str) -> str:
    named = {PAPER: "white", OBJECT: "fcaobject"}
    red, green, blue = bytes.fromhex(color[1:])
    return "fill=" + named.get(color, f"{{rgb,255:red,{red};green,{green};blue,{blue}}}")


# Contexts and results as tables


class Column(NamedTuple):
    """A column of a table, whose head is turned if it is `upright`."""

    name: str  # plain text
    alignment: str
    cells: Sequence[str]  # LaTeX
    width: int  # of the cells, in characters
    upright: bool = False

    @property
    def head(self) -> str:
        return rf"\rotatebox{{90}}{{{escape(self.name)}}}" if self.upright else escape(self.name)

    @property
    def room(self) -> int:
        return max(self.width, 2 if self.upright else len(self.name)) + _PADDING


def context_columns(context: Context) -> list[Column]:
    """Return the names of the objects, and a column of crosses or degrees for each attribute."""
    _check_size(len(context.objects), len(context.attributes))
    chain, rows = context.chain, context.rows
    ranks = np.zeros((len(context.attributes), rows.n), np.uint16)
    ranks[rows.codes, rows.owners] = rows.ranks if rows.graded else 1
    columns = []
    for name, column in zip(context.attributes, ranks, strict=True):
        marks, width = _marks(chain, context.levels.get(name))
        columns.append(Column(printable(name), "c", marks[column].tolist(), width))
    return _narrowed([_index_column(context.objects), *columns], _PAGE_CHARACTERS - 15)


@functools.lru_cache(maxsize=64)
def _marks(chain: Chain, names: Names | None) -> tuple[NDArray[np.str_], int]:
    """Return the LaTeX for each rank of the chain, and the width of the widest in characters."""
    if not chain.graded:
        return np.array(["", r"$\times$"]), 1
    texts = degree_names(chain, names)
    return np.array([*map(escape, texts)]), max(map(len, texts))


def result_columns(
    frame: pd.DataFrame, index: bool, precision: int, max_members: int | None
) -> list[Column]:
    """Return the frame's columns, with an arrow between a premise and its conclusion."""
    _check_size(*frame.shape)
    columns, wrappable = [_index_column(frame.index)] if index else [], []
    for name, values in frame.items():
        if name == "conclusion" and columns and columns[-1].name == "premise":
            columns.append(_arrows(frame))
        if len(values) and holds_sets(values):
            wrappable.append(len(columns))
            columns.append(_set_column(printable(name), SetArray.of(values), max_members))
        else:
            columns.append(_plain_column(printable(name), values, precision))
    # The columns of sets share the room that the others leave, the narrowest first.
    sets = sum(columns[i].room for i in wrappable)
    columns = _narrowed(columns, _PAGE_CHARACTERS + max(sets - _PAGE_CHARACTERS // 2, 0))
    spare = max(_PAGE_CHARACTERS - sum(column.room for column in columns) + sets, 36)
    for done, i in enumerate(sorted(wrappable, key=lambda i: columns[i].room)):
        columns[i] = _wrapped(columns[i], spare // (len(wrappable) - done) - _PADDING)
        spare -= columns[i].room
    return columns


def _narrowed(columns: list[Column], limit: int) -> list[Column]:
    """Turn long heads upright if the table would be wider than `limit`."""
    if sum(column.room for column in columns) <= limit:
        return columns
    long = any(len(column.name) > max(column.width, 3) for column in columns)
    return [c._replace(upright=long and c.alignment != "l" and bool(c.name)) for c in columns]


def _wrapped(column: Column, width: int) -> Column:
    if column.width <= width:
        return column
    alignment = rf">{{\raggedright\arraybackslash}}p{{{width / 2:g}em}}"
    return column._replace(alignment=alignment, width=width)


def table(
    columns: Sequence[Column],
    path: File | None,
    caption: str | None,
    label: str | None,
    longtable: bool | None,
    standalone: bool,
) -> str | None:
    """Write a `tabular`, in a float if it has a caption, or a `longtable` over several pages."""
    if label is not None and caption is None:
        raise ValueError("A table without a caption has no number to refer to. Pass caption= too.")
    if longtable is None:
        longtable = len(columns[0].cells) > _PAGE_ROWS
    alignments = "".join(column.alignment for column in columns)
    head = [r"\toprule", _row([column.head for column in columns]), r"\midrule"]
    rows = [*map(_row, zip(*(column.cells for column in columns), strict=True)), r"\bottomrule"]
    title = f"\\caption{{{escape(caption)}}}" + (f"\\label{{{label}}}" if label else "")
    if longtable:
        first = [] if caption is None else [title + r" \\", *head, r"\endfirsthead"]
        body = [f"\\begin{{longtable}}{{{alignments}}}", *first, *head, r"\endhead", *rows]
        body += [r"\end{longtable}"]
    else:
        body = [f"\\begin{{tabular}}{{{alignments}}}", *head, *rows, r"\end{tabular}"]
        if caption is not None:
            body = [r"\begin{table}", r"\centering", title, *body, r"\end{table}"]
    needs = {
        "array": "arraybackslash" in alignments,
        "booktabs": True,
        "graphicx": any(column.upright for column in columns),
        "longtable": longtable,
    }
    page = _POINTS * max(sum(column.room for column in columns), _PAGE_CHARACTERS), 800
    packages = [package for package, needed in needs.items() if needed]
    return _deliver(_source(body, packages, page if standalone else None), path)


def _check_size(rows: int, columns: int) -> None:
    if rows * max(columns, 1) > _MAX_CELLS:
        raise ResultTooLargeError(
            f"{rows:,} × {columns:,} cells are too many to typeset (at most {_MAX_CELLS:,}). "
            "Select fewer first, as with .head() or .query()."
        )


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _index_column(index: pd.Index) -> Column:
    width = max((len(printable(label)) for label in index), default=0)
    return Column(printable(index.name or ""), "l", [*map(escape, index)], width)


def _arrows(rules: pd.DataFrame) -> Column:
    """Return ⇒ for an implication, and → for a rule with exceptions."""
    partial = pd.Series(rules.get("confidence", 1), rules.index).lt(1).fillna(False)
    return Column("", "c", [r"$\rightarrow$" if x else r"$\Rightarrow$" for x in partial], 2)


def _set_column(name: str, sets: SetArray, max_members: int | None) -> Column:
    texts = [listing.joined() for listing in listings(sets, max_members)]
    cells = [f"\\{{{escape(text)}\\}}" if text else r"$\emptyset$" for text in texts]
    width = max(map(len, texts), default=0) + 2
    return Column(name, "l", np.where(sets.isna(), "", cells).tolist(), width)


def _plain_column(name: str, values: pd.Series, precision: int) -> Column:
    cells = [_cell(value, precision) for value in values]
    width = max((len(re.sub(r"\\[a-z]*|[${}^]", "", cell)) for cell in cells), default=0)
    return Column(name, "r" if values.dtype.kind in "iuf" else "l", cells, width)


def _cell(value: Any, precision: int) -> str:
    if pd.isna(value) is True:
        return ""
    if not isinstance(value, float | np.floating):
        return escape(value)
    value = float(value)
    if np.isinf(value):
        return r"$\infty$" if value > 0 else r"$-\infty$"
    if 0 < abs(value) < 10.0**-precision / 2:  # such as a p-value, which is not 0
        mantissa, exponent = f"{value:.1e}".split("e")
        return rf"${mantissa} \cdot 10^{{{int(exponent)}}}$"
    return f"{value:.{precision}f}".replace("-", "$-$")
