"""The cost of a line diagram, and the simulated annealing that lowers it.

After R. Davidson and D. Harel, "Drawing graphs nicely using simulated annealing", ACM Transactions
on Graphics 15(4), 1996. A move shifts a group of nodes, or turns a label to another side. It is
kept unless it raises the cost by more than its random slack.

A diagram consists of parts: parallelograms, boxes (discs and labels) and edges. To price a group,
its parts are taken out of the picture and put back one by one, each against all that is in the
picture by then. So each pair counts once, in loops that have no branches and run in SIMD.
"""

from __future__ import annotations

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fca_pandas.core._jit import Flags, Floats, Ints, Records, inline, kernel, plain
from fca_pandas.core._sets import offsets_of

# A row for each field and a column for each part. In float32, twice as many fit in a register.
Table: TypeAlias = NDArray[np.float32]

# The rows of `Drawing.boxes`. A box is a rectangle that is grown by a radius, so that a disc is one
# without width or height. It needs a margin at both sides, and prefers some room all around.
X, Y, HALF_WIDTH, HALF_HEIGHT, RADIUS, MARGIN, ROOM, OWNER = range(8)
# The rows of `Drawing.edges`. X and Y are those of the lower end.
DX, DY, PER_LENGTH, USUAL_DY, UPPER, LOWER = range(2, 8)
FAR = 1e7  # the x of a part that is not in the picture

MOVE = np.dtype(
    [
        ("group", np.int64),
        ("dx", np.float64),
        ("dy", np.float64),
        ("box", np.int64),  # a box of the group, which is turned...
        ("turn", np.int64),  # ...by this many of its three places
        ("slack", np.float64),  # the most by which the move may raise the cost
        ("cost", np.float64),  # output: the cost of the group after the move
    ]
)

LABEL_MARGIN = 5.0  # at each side, so that neighbours are more than three spaces apart
_ROOM = 8.0  # that a box prefers around it, unless it is told otherwise
_SIDES = np.array([0, -1, 1])  # the places of a label: centred, left and right

_ZERO, _ONE, _TWO = np.float32(0), np.float32(1), np.float32(2)
_CLEARANCE = np.float32(1.5)  # points; things that come closer overlap
_NEAR_EDGE = np.float32(8)  # a disc that is closer to a foreign edge looks as if it were on it
# Costs of pairs are summed in hundredths, since LLVM vectorises only sums of integers.
_CROWDED = np.float32(60)  # for each point by which two boxes lack room
_GRAZED = np.float32(100)  # for each point by which a disc is too near an edge


class Graph(NamedTuple):
    """What is to be placed."""

    upper: Ints  # the ends of each edge
    lower: Ints
    radii: Floats
    labels: Floats  # (n, 2, 2): the width and height of the labels above and below, or zeros


class Prices(NamedTuple):
    """What each flaw costs. The unit is the cost of an edge at 45° between two layers."""

    rise: float  # the usual height of an edge, in points
    crossing: float
    struck_label: float  # an edge passes behind a label
    stretch: float  # an edge is higher or flatter than its layers suggest
    uneven: float  # ...by any amount, which breaks up the rows of nodes
    skew: float  # a parallelogram is none
    gravity: float  # pulls unconnected nodes together
    overlap: float  # the penalty, which rises as the temperature falls


class Drawing(NamedTuple):
    """Parts are numbered through: first the parallelograms, then the boxes, then the edges."""

    xy: Floats  # (nodes, 2)
    parallelograms: Ints  # rows of the nodes that should be its top, left, right and bottom
    boxes: Table
    offsets: Floats  # (boxes, 3, 2): the places that a box may take, seen from its node
    places: Ints  # the one that each box has taken
    edges: Table
    node_starts: Ints  # group `g` has the nodes `nodes[node_starts[g]:node_starts[g + 1]]`
    nodes: Ints
    part_starts: Ints  # and likewise the parts that change when it moves
    parts: Ints

    @staticmethod
    def of(
        graph: Graph, xy: Floats, parallelograms: Ints, sets: Flags, room: Floats | float = _ROOM
    ) -> Drawing:
        """Gather the parts of a diagram, and the groups that can be moved.

        The groups are each node, each label, each row of `sets`, and last the whole diagram. Nodes
        and labels thus have the same number as a box and as a group. Discs prefer `room` around.
        """
        n = len(xy)
        boxes, offsets = _boxes(graph, room)
        edges = _table(LOWER + 1, len(graph.upper))
        edges[[UPPER, LOWER], : len(graph.upper)] = graph.upper, graph.lower
        edges[USUAL_DY, : len(graph.upper)] = xy[graph.upper, 1] - xy[graph.lower, 1]
        owners = boxes[OWNER, : len(offsets)].astype(np.int64)
        members = np.vstack([np.eye(len(owners), n, dtype=bool), sets, np.ones(n, bool)])
        own_boxes = members[:, owners]
        own_boxes[range(len(owners)), range(len(owners))] = True
        own_edges = members[:, graph.upper] | members[:, graph.lower]
        parts = np.hstack([members[:, parallelograms.T].any(axis=1), own_boxes, own_edges])
        return Drawing(
            xy=np.array(xy, np.float64, order="C"),
            parallelograms=parallelograms,
            boxes=boxes,
            offsets=offsets,
            places=np.zeros(len(offsets), np.int64),
            edges=edges,
            node_starts=offsets_of(members.sum(axis=1)),
            nodes=plain(members.nonzero()[1], np.int64),
            part_starts=offsets_of(parts.sum(axis=1)),
            parts=plain(parts.nonzero()[1], np.int64),
        )

    def costs(self, groups: Ints, prices: Prices) -> Floats:
        """Return the cost of each group. A negative slack makes a move a mere question."""
        moves = np.zeros(len(groups), MOVE)
        moves["group"], moves["slack"] = groups, -1
        anneal(self, moves, prices)
        return moves["cost"]

    def total_cost(self, prices: Prices) -> float:
        """Bring all parts in line with the positions, and return the cost of the whole diagram."""
        last_group = len(self.part_starts) - 2
        return float(self.costs(np.array([last_group]), prices)[0])

    def spread(self, factor: float) -> None:
        """Move all nodes apart, and expect the edges to be that much higher."""
        self.xy[:] *= factor
        self.edges[USUAL_DY] *= factor

    def labels(self) -> tuple[Table, Ints]:
        """Return the centre of each label, and its side: left (-1), centred (0) or right (1)."""
        labels = slice(len(self.xy), len(self.places))
        return self.boxes[[X, Y], labels].T, _SIDES[self.places[labels]]


def _table(fields: int, parts: int) -> Table:
    """Return a table that is padded with absent parts, so that SIMD loops have no remainder."""
    table = np.zeros((fields, parts + -parts % 16), np.float32)
    table[X] = FAR
    return table


def _boxes(graph: Graph, room: Floats | float) -> tuple[Table, Floats]:
    """Return the discs and then the labels, and the places that each may take."""
    n = len(graph.radii)
    owners, below = np.nonzero(graph.labels[:, :, 0])
    half_width, half_height = graph.labels[owners, below].T / 2
    boxes, labels = _table(OWNER + 1, n + len(owners)), slice(n, n + len(owners))
    boxes[RADIUS, :n], boxes[OWNER, :n], boxes[ROOM, :n] = graph.radii, np.arange(n), room
    boxes[[HALF_WIDTH, HALF_HEIGHT, OWNER], labels] = half_width, half_height, owners
    boxes[MARGIN, labels], boxes[ROOM, labels] = LABEL_MARGIN, _ROOM
    radius, direction = graph.radii[owners], 1 - 2 * below
    offsets = np.zeros((n + len(owners), 3, 2))
    offsets[labels, :, 0] = np.outer(half_width + radius + 2, _SIDES)
    offsets[labels, 0, 1] = direction * (half_height + radius + 2)
    offsets[labels, 1:, 1] = (direction * (half_height + 0.4 * radius + 0.5))[:, None]
    return boxes, offsets


@inline
def _box_and_edge(boxes: Table, b: int, edges: Table, e: int) -> tuple[bool, np.int32, bool]:
    """Return if an edge touches a foreign disc, the cost of nearing it, and if it hits a label.

    The distance is the widest gap along x, along y and across the edge (separating axes).
    """
    dx, dy = edges[DX, e], edges[DY, e]
    width, height, radius = boxes[HALF_WIDTH, b], boxes[HALF_HEIGHT, b], boxes[RADIUS, b]
    x, y = boxes[X, b] - edges[X, e], boxes[Y, b] - edges[Y, e]
    across = (abs(x * dy - y * dx) - width * dy - height * abs(dx)) * edges[PER_LENGTH, e]
    beside = abs(x - dx / _TWO) - abs(dx) / _TWO - width
    beyond = abs(y - dy / _TWO) - dy / _TWO - height
    gap = max(across, beside, beyond) - radius
    owner = boxes[OWNER, b]
    foreign_disc = (radius > _ZERO) & (owner != edges[UPPER, e]) & (owner != edges[LOWER, e])
    nearness = np.int32(_GRAZED * max(_NEAR_EDGE - gap, _ZERO)) if foreign_disc else np.int32(0)
    return foreign_disc & (gap < _CLEARANCE), nearness, (radius == _ZERO) & (gap < _ONE)


@inline
def _box_cost(d: Drawing, b: int, prices: Prices) -> float:
    """Return the cost of a box against all boxes and edges in the picture."""
    boxes, edges = d.boxes, d.edges
    overlaps = nearness = struck = np.int32(0)
    for c in range(boxes.shape[1]):
        x = abs(boxes[X, b] - boxes[X, c]) - boxes[HALF_WIDTH, b] - boxes[HALF_WIDTH, c]
        y = abs(boxes[Y, b] - boxes[Y, c]) - boxes[HALF_HEIGHT, b] - boxes[HALF_HEIGHT, c]
        x, y = max(x - boxes[MARGIN, b] - boxes[MARGIN, c], _ZERO), max(y, _ZERO)
        gap = math.sqrt(x * x + y * y) - boxes[RADIUS, b] - boxes[RADIUS, c]
        foreign = boxes[OWNER, b] != boxes[OWNER, c]
        lack = max(min(boxes[ROOM, b], boxes[ROOM, c]) - gap, _ZERO) if foreign else _ZERO
        overlaps = np.int32(overlaps + (foreign & (gap < _CLEARANCE)))
        nearness = np.int32(nearness + np.int32(_CROWDED * lack))
    for e in range(edges.shape[1]):
        touches, near, strikes = _box_and_edge(boxes, b, edges, e)
        overlaps, nearness = np.int32(overlaps + touches), np.int32(nearness + near)
        struck = np.int32(struck + strikes)
    return prices.overlap * overlaps + nearness / 100 + prices.struck_label * struck


@inline
def _edge_cost(d: Drawing, e: int, prices: Prices) -> float:
    """Return the cost of an edge against all edges and boxes in the picture."""
    boxes, edges = d.boxes, d.edges
    dx, dy = edges[DX, e], edges[DY, e]
    crossings = overlaps = nearness = struck = np.int32(0)
    for f in range(edges.shape[1]):
        # The two lines meet `s / turn` of the way along `e`, and `t / turn` along `f`.
        x, y = edges[X, f] - edges[X, e], edges[Y, f] - edges[Y, e]
        turn = dx * edges[DY, f] - dy * edges[DX, f]
        s, t = x * edges[DY, f] - y * edges[DX, f], x * dy - y * dx
        apart = (edges[UPPER, e] != edges[UPPER, f]) & (s * (turn - s) > _ZERO)
        crossings = np.int32(crossings + (apart & (t * (turn - t) > _ZERO)))
    for b in range(boxes.shape[1]):
        touches, near, strikes = _box_and_edge(boxes, b, edges, e)
        overlaps, nearness = np.int32(overlaps + touches), np.int32(nearness + near)
        struck = np.int32(struck + strikes)
    flaws = prices.crossing * crossings + prices.struck_label * struck
    return prices.overlap * overlaps + nearness / 100 + flaws


@inline
def _price(d: Drawing, group: int, prices: Prices, enough: float) -> float:
    """Update the parts of a group, and return their cost, or any cost above `enough`."""
    xy, boxes, edges, rise = d.xy, d.boxes, d.edges, prices.rise
    first_box = len(d.parallelograms)
    first_edge = first_box + len(d.places)
    start, stop = d.part_starts[group], d.part_starts[group + 1]
    for k in range(start, stop):
        part = d.parts[k]
        if part >= first_edge:
            edges[X, part - first_edge] = FAR
        elif part >= first_box:
            boxes[X, part - first_box] = FAR
    cost = 0.0
    for k in range(start, stop):
        part = d.parts[k]
        if part >= first_edge:
            e = part - first_edge
            upper, lower = int(edges[UPPER, e]), int(edges[LOWER, e])
            dx, dy = xy[upper, 0] - xy[lower, 0], xy[upper, 1] - xy[lower, 1]
            edges[X, e], edges[Y, e] = xy[lower, 0], xy[lower, 1]
            edges[DX, e], edges[DY, e] = dx, dy
            edges[PER_LENGTH, e] = 1 / math.sqrt(dx * dx + dy * dy)
            usual = edges[USUAL_DY, e]
            stretch = (dy - usual) ** 2 / (dy * usual)  # grows without bound towards a level edge
            cost += dx * dx / (usual * rise) if dy > 0 else math.inf
            cost += prices.stretch * stretch + prices.uneven * (abs(dy - usual) > 0.5)
            if cost <= enough:
                cost += _edge_cost(d, e, prices)
        elif part >= first_box:
            b = part - first_box
            owner, place = int(boxes[OWNER, b]), d.places[b]
            boxes[X, b] = xy[owner, 0] + d.offsets[b, place, 0]
            boxes[Y, b] = xy[owner, 1] + d.offsets[b, place, 1]
            cost += prices.gravity * (xy[owner, 0] / rise) ** 2 + 0.3 * (place != 0)
            if cost <= enough:
                cost += _box_cost(d, b, prices)
        else:
            corners, error = d.parallelograms, 0.0
            for axis in range(2):
                ends = xy[corners[part, 0], axis] + xy[corners[part, 3], axis]
                error += abs(ends - xy[corners[part, 1], axis] - xy[corners[part, 2], axis])
            cost += prices.skew * (error / rise + (error > 0.5))  # only an exact one looks tidy
    return cost


@kernel
def anneal(d: Drawing, moves: Records, prices: Prices) -> None:
    """Try each move. Moves of one group are quicker in a row, as its cost is then known."""
    cost = 0.0
    for i in range(len(moves)):
        move = moves[i]
        known = i > 0 and moves[i - 1].group == move.group
        # The steps are pricing the group as it is (0), making the move (1) and undoing it (2).
        # They share one call of `_price`, since each call would be compiled anew.
        for step in range(1 if known else 0, 3):
            sign = -1 if step == 2 else step
            for k in range(d.node_starts[move.group], d.node_starts[move.group + 1]):
                d.xy[d.nodes[k], 0] += sign * move.dx
                d.xy[d.nodes[k], 1] += sign * move.dy
            d.places[move.box] = (d.places[move.box] + sign * move.turn) % 3
            enough = (math.inf, cost + move.slack, -1.0)[step]
            price = _price(d, move.group, prices, enough)
            if price <= enough:
                cost = price
                if step == 1 or move.slack < 0:
                    break
        move.cost = cost
