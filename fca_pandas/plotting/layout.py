"""Where the nodes and labels of a line diagram go. Lengths are in points.

In an additive diagram each irreducible element has a vector, and a node lies at the sum of the
vectors of the irreducibles above it (B. Ganter and R. Wille, "Formal Concept Analysis", 1999,
section 2.3). Changing one vector shifts all nodes below that element, so simulated annealing with
such groups of nodes searches the additive diagrams. A distributive lattice stays additive. In other
orders single nodes move too, and a start from the layers of Graphviz competes. Large diagrams have
only that start, and keep their layers.

This module chooses the starts, the moves and the prices. `_annealing.py` tries the moves.
"""

from typing import Any, NamedTuple

import numpy as np

from fca_pandas.core._jit import Flags, Floats, Ints, Records
from fca_pandas.core._sets import offsets_of
from fca_pandas.plotting._annealing import FAR, LABEL_MARGIN, MOVE, Drawing, Graph, Prices, anneal
from fca_pandas.plotting.scene import Arrow
from fca_pandas.runtime.checks import require

_MAX_FREE = 80  # nodes of a diagram that is searched at length, and not only polished
_LEAST_RISE = 40.0
_WIDE = 700.0  # a layer whose labels need more is split into rows
_MAX_ROWS = 4
_MAX_PASSING = 40  # edges that find their way between the nodes of a row
_SPREAD = 1.06  # the step by which a diagram grows until nothing overlaps

_PRICES = Prices(
    rise=_LEAST_RISE,
    crossing=6.5,
    struck_label=1.3,
    stretch=3.0,
    uneven=0.5,
    skew=1.5,
    gravity=0.0,
    overlap=80.0,
)
_LEAN = 3.0  # the price of a diagram that leans to one side by one rise
_FORBIDDEN = 1e9  # a penalty above all other costs
_HOT, _WARM, _MILD, _COLD = 25.0, 8.0, 2.5, 0.6  # temperatures, in the unit of the prices
_STAGES = 20  # of one cooling
_IN_A_ROW = 4  # moves of one group
_GRID_WIDTHS = (0.5, 0.625, 0.75)  # in pitches


class Layout(NamedTuple):
    """Where everything has been placed."""

    nodes: Floats  # (n, 2)
    labels: Floats  # (n, 2, 2): the centres of the labels above and below
    sides: Ints  # (n, 2): whether they are left of their node (-1), centred or right (1)
    overlapping: Ints  # the nodes that touch something, which only given positions can cause


class _Layers(NamedTuple):
    """A first placement, with the nodes in rows."""

    xy: Floats
    pitch: float  # the usual distance between neighbours in a row
    rise: float  # and between rows
    crowded: bool  # the nodes are so many, or their labels so wide, that they must stay in rows


def lay_out(graph: Graph, seed: int) -> Layout:
    """Place nodes and labels.

    Each edge goes down. No edge touches a foreign node, and no label a node or another label.
    """
    search = _Search(graph, _layers(graph), np.random.default_rng(seed))
    if search.in_rows:
        search.polish_rows()
    else:
        search.take_best_run()
    search.remove_overlaps()
    # The labels are placed anew, so that `lay_out_at` gives this very picture from its positions.
    nodes = search.drawing.xy - search.drawing.xy.min(axis=0)
    while True:
        layout = _place_labels(graph, nodes, seed)
        if not len(layout.overlapping):
            return layout
        nodes = nodes * _SPREAD


def lay_out_at(graph: Graph, nodes: Floats, seed: int) -> Layout:
    """Place the labels of nodes whose positions are given. Each edge must go down.

    The positions are only ever scaled as a whole: to the usual size if they cannot be points, and
    up to threefold if that removes all overlaps.
    """
    lengths = np.linalg.norm(nodes[graph.upper] - nodes[graph.lower], axis=1)
    step = np.median(lengths) if len(lengths) else np.ptp(nodes, axis=0).max() / len(nodes)
    if step and not 8 <= step <= 5000:
        nodes = nodes * (1.4 * _LEAST_RISE / step)
    if abs(nodes).max() > FAR / 100:
        nodes = nodes - nodes.mean(axis=0)
    layouts = []
    for scale in np.geomspace(1, 3, 9):
        layouts.append(_place_labels(graph, scale * nodes, seed))
        if not len(layouts[-1].overlapping):
            return layouts[-1]
    return layouts[0]


def _place_labels(graph: Graph, nodes: Floats, seed: int) -> Layout:
    """Choose the side of each label, without moving a node."""
    n, rng = len(nodes), np.random.default_rng(seed)
    drawing = Drawing.of(graph, nodes, np.empty((0, 4), np.int64), np.empty((0, n), bool))
    labels = np.arange(n, len(drawing.places))
    drawing.total_cost(_PRICES)
    for temperature in np.linspace(_MILD, 0, 30 if n <= _MAX_FREE else 12):
        moves = np.zeros(2 * len(labels), MOVE)
        moves["box"] = moves["group"] = rng.permutation(labels).repeat(2)
        moves["turn"] = rng.integers(1, 3, len(moves))
        moves["slack"] = rng.exponential(temperature, len(moves))
        anneal(drawing, moves, _PRICES)
    centres, sides = np.zeros((n, 2, 2)), np.zeros((n, 2), np.int64)
    present = graph.labels[:, :, 0] > 0
    centres[present], sides[present] = drawing.labels()
    return Layout(nodes, centres, sides, _overlapping(drawing))


class _Search:
    """The annealing of one diagram. Nodes move on a coarse grid, which makes equal edges likely."""

    def __init__(self, graph: Graph, layers: _Layers, rng: np.random.Generator) -> None:
        upper, lower, radii, _ = graph
        n, edges = len(radii), len(upper)
        self.graph, self.layers, self.rng = graph, layers, rng
        ideals = _irreducible_ideals(upper, lower, layers.xy[:, 1])
        filters = _irreducible_ideals(lower, upper, -layers.xy[:, 1])
        has_top, has_bottom = len(np.unique(lower)) == n - 1, len(np.unique(upper)) == n - 1
        connected = has_top or has_bottom
        self.has_top, self.bounded = has_top, has_top and has_bottom

        # In a distributive lattice, each edge adds just one irreducible of each kind. Its diagram
        # stays additive up to six dimensions; beyond that, rows are easier to read.
        added = [(sets[:, upper] != sets[:, lower]).sum(axis=0) for sets in (ideals, filters)]
        distributive = self.bounded and bool(np.equal(added, 1).all())
        self.additive = distributive and 0 < edges <= 3 * n
        self.in_rows = not self.additive and (layers.crowded or not connected or not edges)
        self.ideals, self.filters = (ideals[:0], filters[:0]) if self.in_rows else (ideals, filters)

        sets = np.vstack([self.ideals, self.filters])
        room = min(layers.pitch, layers.rise) - 2 * radii
        self.drawing = Drawing.of(graph, layers.xy, _parallelograms(graph), sets, room)
        self.step = (layers.pitch / 4, 0.0)  # of the grid, across and up
        care = float(np.clip(90 / max(edges, 1), 1, 2.8))  # flaws show more among few edges
        self.prices = _PRICES._replace(
            rise=layers.rise,
            crossing=_PRICES.crossing * (0.25 if self.in_rows else care),
            struck_label=_PRICES.struck_label * (2 if self.in_rows else care),
            uneven=_PRICES.uneven * care,
            skew=_PRICES.skew * (3 if self.additive else 1),
            gravity=0.0 if connected else 0.02,
        )

    def polish_rows(self) -> None:
        """Slide the nodes along their rows, each as often as the size of the diagram allows."""
        n = len(self.layers.xy)
        tries = float(np.clip(1.8e7 / (len(self.graph.upper) + n / 2) ** 2, 40, 2500))
        # With few tries there is no time to cool down, so only improvements are taken.
        temperature = min(_WARM, tries / 150) if tries > 100 else 0.0
        self.cool(np.arange(n), tries * n, temperature, self.prices)

    def take_best_run(self) -> None:
        """Anneal from several starts, and keep the best diagram."""
        drawing, n, results = self.drawing, len(self.layers.xy), []
        runs = int(np.clip(225 / n, 4, max(n, 10)))
        if self.additive and n > 30 and np.bincount(self.graph.upper).max() <= 2:
            runs = 2  # a large flat grid gains nothing from being melted
        for number in range(runs):
            self.step = self.grid(number)
            self.run(number)
            results.append((self.score(), self.step, drawing.xy.copy(), drawing.places.copy()))
        _, self.step, drawing.xy[:], drawing.places[:] = min(results, key=lambda result: result[0])

    def score(self) -> float:
        """Rate a finished run. Crossings weigh more here than would let the annealing move."""
        cost = self.drawing.total_cost(self.prices._replace(crossing=2 * self.prices.crossing))
        x, heights = self.drawing.xy[:, 0], self.layers.xy[:, 1]
        if self.additive:  # the steps should go as far to the left as to the right
            steps = x[self.graph.upper] - x[self.graph.lower]
            lean = np.sqrt(len(x)) * abs(steps.min() + steps.max())
        elif self.bounded:  # the top should stand above the bottom
            lean = abs(x[heights.argmax()] - x[heights.argmin()])
        else:  # the only end should be in the middle
            end = heights.argmax() if self.has_top else heights.argmin()
            lean = 2 * abs(x[end] - (x.min() + x.max()) / 2)
        return cost + _LEAN * lean / self.layers.rise

    def grid(self, number: int) -> tuple[float, float]:
        """Return the steps of a run. If labels are wide, the runs try wider grids in turn."""
        _, pitch, rise, _ = self.layers
        wide_labels = self.graph.labels[:, :, 0].max() > 0.75 * pitch
        across = pitch * _GRID_WIDTHS[number % len(_GRID_WIDTHS) if wide_labels else 0]
        if self.additive and len(self.graph.upper) > 2.25 * len(self.graph.radii):
            return across / 4, rise / 8  # so many directions find no room on a coarse grid
        return across, rise / 2

    def run(self, number: int) -> None:
        """Anneal from one start: first the layers, then additive diagrams of both kinds in turn."""
        n, first_set = len(self.layers.xy), len(self.drawing.places)
        singles, labels = np.arange(n), np.arange(n, first_set)
        sets = first_set + np.arange(len(self.ideals) + len(self.filters))
        moves = min(600 * n, 11_500)
        # The shape comes first. At their full price, edges behind labels would freeze it too early.
        struck_label = 0.0 if self.additive else self.prices.struck_label / 5
        prices = self.prices._replace(struck_label=struck_label)
        if number == 0 and not self.additive:
            self.cool(singles, 2 * moves, _HOT, prices)
        else:
            if number % 2:
                groups, signs = sets[: len(self.ideals)], np.where(self.ideals, -1, 0)
            else:
                groups, signs = sets[len(self.ideals) :], np.where(self.filters, 1, 0)
            # Moving a set takes time in the square of the number of edges.
            affordable = min(6e7 / (len(self.graph.upper) + 30) ** 2, 5e4 / len(groups))
            set_moves = min(400 * len(groups), affordable)
            self.start_additive(signs, self.layers.pitch * (1 if number else 0.5))
            if self.additive and number < 2:  # the start of a grid or a chain is often perfect
                self.cool(groups, set_moves / 4, 0.0, prices)
            else:
                self.cool(groups, set_moves, _HOT * n / 10, prices)
        if not self.additive:
            mostly_singles = np.append(np.tile(singles, max(3, n // 8)), sets)
            self.cool(mostly_singles, moves, _WARM, prices)
        if len(labels):
            self.cool(labels, 30 * len(labels), _MILD, self.prices)

    def start_additive(self, signs: Ints, reach: float) -> None:
        """Take an additive diagram that resembles the layers.

        `signs[i, v]` is 1 if the vector of irreducible `i` is added to node `v`, and -1 if it is
        subtracted. All vectors get the same height, and go up to `reach` to either side.
        """
        terms = np.vstack([signs, np.ones(signs.shape[1])]).T
        top, left, right, bottom = terms[self.drawing.parallelograms.T]
        equations = np.vstack([terms, 1000 * (top + bottom - left - right)])  # these weigh most
        targets = np.append(self.layers.xy[:, 0], np.zeros(len(top)))
        across = np.linalg.lstsq(equations, targets, rcond=None)[0][:-1].round(1)
        across -= (across.min() + across.max()) / 2
        across *= reach / max(across.max(), 1)
        self.drawing.xy[:, 0] = np.round(across / self.step[0]) * self.step[0] @ signs
        self.drawing.xy[:, 1] = self.layers.rise * signs.sum(axis=0)

    def cool(self, groups: Ints, count: float, temperature: float, prices: Prices) -> None:
        """Try about `count` moves of the groups, while the temperature falls to zero."""
        self.drawing.total_cost(prices)
        temperatures = np.zeros(_STAGES)
        if temperature:
            temperatures[:-2] = np.geomspace(temperature, min(_COLD, temperature / 30), _STAGES - 2)
        # The penalty starts low, since the search has to pass through overlaps at first.
        penalties = np.geomspace(prices.overlap / 10, prices.overlap, _STAGES)
        stages = np.array_split(self.random_moves(groups, count), _STAGES)
        for moves, scale, penalty in zip(stages, temperatures, penalties, strict=True):
            moves["slack"] *= scale
            anneal(self.drawing, moves, prices._replace(overlap=penalty))

    def random_moves(self, groups: Ints, count: float) -> Records:
        """Return moves for each group in turn, with the slack of temperature 1."""
        rng, drawing = self.rng, self.drawing
        visits = np.resize(rng.permutation(groups), int(count / _IN_A_ROW) + 1).repeat(_IN_A_ROW)
        moves = np.zeros(len(visits), MOVE)
        moves["group"], moves["slack"] = visits, rng.standard_exponential(len(visits))
        # Most moves go a step or two sideways. A few jump over several neighbours, or up or down.
        reach = rng.geometric(0.25 if self.in_rows else 0.35, len(moves))
        reach *= rng.choice([-1, 1], len(moves))
        up = rng.choice([-2, -1, -1, -1, 0, 0, 0, 0, 0, 1, 1, 1, 2], len(moves)) * self.step[1]
        coin = rng.random(len(moves)) < 0.4
        moves["dx"], moves["dy"] = np.where(coin & (up != 0), 0, reach * self.step[0]), up
        # Each move draws one part of its group, and turns it if that is a label.
        drawn = rng.integers(drawing.part_starts[visits], drawing.part_starts[visits + 1])
        boxes = drawing.parts[drawn] - len(drawing.parallelograms)
        turning = (boxes >= len(drawing.xy)) & (boxes < len(drawing.places))
        moves["box"][turning] = boxes[turning]
        moves["turn"][turning] = rng.integers(1, 3, turning.sum())
        moves["dx"][turning & coin] = moves["dy"][turning & coin] = 0
        return moves

    def remove_overlaps(self) -> None:
        """Move the nodes that overlap. Where that fails, spread all nodes, which only adds room."""
        drawing, prices = self.drawing, self.prices._replace(overlap=_FORBIDDEN)
        drawing.total_cost(prices)
        nodes = _overlapping(drawing)
        self.step = (self.layers.pitch / 4, self.step[1])
        # Moving a single node would spoil an additive diagram, so that is first spread a little.
        patience = 8 if self.additive else 0
        while before := len(nodes):
            if patience <= 0:
                moves = self.random_moves(nodes, 16 * len(nodes))
                moves["slack"] = 0
                anneal(drawing, moves, prices)
                nodes = _overlapping(drawing)
            if len(nodes) > 0.8 * before:
                drawing.spread(_SPREAD)
                drawing.total_cost(prices)
                nodes = _overlapping(drawing)
            patience -= 1


def _overlapping(drawing: Drawing) -> Ints:
    """Return the nodes whose disc, labels or edges touch something."""
    costs = drawing.costs(np.arange(len(drawing.xy)), _PRICES._replace(overlap=_FORBIDDEN))
    return np.flatnonzero(costs >= _FORBIDDEN)


def _irreducible_ideals(upper: Ints, lower: Ints, heights: Floats) -> Flags:
    """Return a row for each node with one upper neighbour, which marks the nodes at or below it.

    Where that leaves an edge within every row or outside it, its lower end gets a row too. This
    happens only in orders that are no lattices.
    """
    below = np.eye(len(heights), dtype=bool)
    for edge in np.argsort(heights[upper]):
        below[upper[edge]] |= below[lower[edge]]
    chosen = np.bincount(lower, minlength=len(heights)) == 1
    separated = (below[chosen][:, upper] != below[chosen][:, lower]).any(axis=0)
    chosen[lower[~separated]] = True
    return below[chosen]


def _parallelograms(graph: Graph) -> Ints:
    """Return the top, left, right and bottom of each interval with just two nodes in its middle.

    With more, not all can be parallelograms. Two edges in a row count as a flat one if there is no
    other way between their ends and each is the side of a true one: that keeps a grid straight,
    and lets the long side of a pentagon bend.
    """
    below: list[list[int]] = [[] for _ in graph.radii]
    for top, middle in zip(graph.upper.tolist(), graph.lower.tolist(), strict=True):
        below[top].append(middle)
    between: dict[tuple[int, int], list[int]] = {}
    for top, middles in enumerate(below):
        for middle in middles:
            for bottom in below[middle]:
                between.setdefault((top, bottom), []).append(middle)
    rows = [(top, *pair, bottom) for (top, bottom), pair in between.items() if len(pair) == 2]
    sides = {side for a, b, c, d in rows for side in ((a, b), (a, c), (b, d), (c, d))}
    for (top, bottom), (middle, *others) in between.items():
        if not others and (top, middle) in sides and (middle, bottom) in sides:
            rows.append((top, middle, middle, bottom))
    return np.array(rows, np.int64).reshape(-1, 4)


def _layers(graph: Graph) -> _Layers:
    """Place the nodes in the layers and the order that Graphviz chooses, with room for labels."""
    upper, lower, radii, labels = graph
    n = len(radii)
    # Only the order matters, so skip Graphviz's search for the best x, which may take minutes.
    centres, _ = dot(np.full((n, 2), 20.0), upper, lower, splines="none", nslimit=0, mclimit=0.5)
    widths = labels[:, :, 0].max(axis=1) + 2 * LABEL_MARGIN + 2
    rows = _staggered(centres, upper, lower, widths)
    order, lengths = np.lexsort((centres[:, 0], rows)), np.bincount(rows)
    starts = offsets_of(lengths)
    crowded = n > _MAX_FREE or len(lengths) > len(np.unique(centres[:, 1]))

    pitch = np.clip(480 / lengths.max(), 16, 44 + labels[:, :, 1].max() / 2)
    pitch = 4 * np.ceil(max(pitch, 2 * radii.max() + 6) / 4)  # so that the grid has whole points
    room = np.maximum(widths, pitch)
    breadth = np.bincount(rows, room).max()
    x = np.empty(n)
    for nodes in np.split(order, starts[1:-1]):
        x[nodes] = _centred(room[nodes], breadth)

    heights = np.maximum.reduceat(labels[order, :, 1], starts[:-1])
    facing = heights[:-1, 0] + heights[1:, 1]  # the labels that share a gap between rows
    gaps = facing + np.clip(2 * facing, 12, 26) + 2 * radii.max()
    rise = np.ceil(max(_LEAST_RISE, breadth / max(1.3 * len(gaps), 5)))
    if crowded:
        y = np.append(0, np.cumsum(np.maximum(rise, gaps)))[rows]
        step = pitch / 4
    else:
        rise = np.ceil(max(rise, np.median(gaps) if len(gaps) else 0))
        y = rise * _with_links_halfway(rows, upper, lower)
        step = pitch / 2
    xy = np.column_stack([np.round(x / step) * step, y])
    return _Layers(xy, float(pitch), float(rise), crowded)


def _with_links_halfway(rows: Ints, upper: Ints, lower: Ints) -> Floats:
    """Return heights at which a lone link, such as a pentagon's short side, is between its ends."""
    n = len(rows)
    is_link = (np.bincount(upper, minlength=n) == 1) & (np.bincount(lower, minlength=n) == 1)
    chained = is_link[upper] & is_link[lower]
    is_link[upper[chained]] = is_link[lower[chained]] = False
    ends = np.bincount(lower, rows[upper], n) + np.bincount(upper, rows[lower], n)
    return np.where(is_link, ends / 2, rows)


def _centred(widths: Floats, breadth: float) -> Floats:
    """Place boxes side by side around 0. Narrow layers are stretched, which rounds the outline."""
    centres = np.cumsum(widths) - (widths + widths.sum()) / 2
    return centres * (breadth / widths.sum()) ** 0.35


def _staggered(centres: Floats, upper: Ints, lower: Ints, widths: Floats) -> Ints:
    """Return the row of each node: Graphviz's layers from the bottom, with wide ones split."""
    n, (x, y) = len(centres), centres.T
    ups, downs, rows = np.bincount(lower, minlength=n), np.bincount(upper, minlength=n), np.zeros(n)
    for height in np.unique(y):
        nodes = np.flatnonzero(y == height)
        nodes = nodes[np.argsort(x[nodes])]
        room = np.maximum(widths[nodes], 16)
        for k in range(min(int(np.ceil(room.sum() / _WIDE)), _MAX_ROWS, len(nodes)), 1, -1):
            # Nodes with many edges downwards stand lowest, so that few edges cross a row.
            order = np.lexsort((np.arange(len(nodes)) % k, (ups - downs)[nodes]))
            row = ((np.cumsum(room[order]) - 1) * k // room.sum())[np.argsort(order)]
            passing = [ups[nodes[row < i]].sum() + downs[nodes[row > i]].sum() for i in range(k)]
            if max(passing) <= _MAX_PASSING:
                rows[nodes] = row
                break
    return np.unique(np.column_stack([y, rows]), axis=0, return_inverse=True)[1].ravel()


def dot(
    sizes: Floats, tails: Ints, heads: Ints, round_nodes: int = 0, **settings: object
) -> tuple[Floats, Any]:
    """Return where Graphviz puts nodes of these sizes, and the graph that it has laid out.

    The first `round_nodes` are circles, and the others boxes. Graphviz sees numbers and sizes
    only, never a user's labels.
    """
    lines = [f'{name}="{value}"' for name, value in settings.items()]
    lines += ['node [shape=box, fixedsize=true, label=""]', "edge [arrowsize=0.55]"]
    lines += [f"{v} [width={w:.3f}, height={h:.3f}]" for v, (w, h) in enumerate(sizes / 72)]
    lines += [f"{v} [shape=circle]" for v in range(round_nodes)]
    lines += [f"{tail} -> {head}" for tail, head in zip(tails, heads, strict=True)]
    graph = require("pygraphviz", "plot").AGraph(string="digraph {\n" + "\n".join(lines) + "\n}")
    graph.layout("dot")
    centres = [graph.get_node(v).attr["pos"].split(",") for v in range(len(sizes))]
    return np.array(centres, float).reshape(-1, 2), graph


def arrow_of(graph: Any, tail: int, head: int) -> Arrow:
    """Return the course of an edge in a graph that `dot` has laid out."""
    route = graph.get_edge(tail, head).attr["pos"].removeprefix("e,")  # the tip comes first
    points = np.array([point.split(",") for point in route.split()], float)
    return Arrow(controls=points[1:], tip=points[0])
