"""A context as a network: the bipartite graph, its two projections, and their statistics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fca_pandas.arrays.inputs import Seed
from fca_pandas.arrays.labels import as_universe, object_array, positions
from fca_pandas.context.context import Context
from fca_pandas.context.levels import OccurringLevels
from fca_pandas.core._garbage import collector_paused
from fca_pandas.core._jit import Floats, Ints
from fca_pandas.core._sets import Sets, offsets_of, weigh
from fca_pandas.runtime.checks import require
from fca_pandas.runtime.limits import Budget, check_memory
from fca_pandas.runtime.parallel import check_batch, in_batches

if TYPE_CHECKING:
    from networkx import Graph

GRAPHS = ("bipartite", "objects", "attributes")

_BYTES_PER_EDGE = 300  # of NetworkX's dictionaries


def graph_named(context: Context, name: str, min_weight: float = 0) -> Graph:
    """Return the NetworkX graph that one of the names in `GRAPHS` stands for."""
    if name not in GRAPHS:
        raise ValueError(f"There is no graph {name!r}. Choose from {', '.join(GRAPHS)}.")
    if name == "bipartite":
        return _bipartite_graph(context, min_weight)
    return _projection(context, name == "objects", min_weight)


def summary_frame(
    context: Context, names: list[str], sample: int | None, seed: Seed
) -> pd.DataFrame:
    """Return a row of statistics for each of the named graphs."""
    # All graphs are built first, so that one that is too large is refused quickly.
    graphs = [graph_named(context, name) for name in names]
    rows = [
        _summarize(graph, name == "bipartite", sample, seed)
        for name, graph in zip(names, graphs, strict=True)
    ]
    return pd.DataFrame(rows, names)


def check_edges(n_edges: int, advice: str) -> None:
    """Refuse a NetworkX graph that would not fit."""
    check_memory(_BYTES_PER_EDGE * n_edges, f"A graph of {n_edges:,} edges", advice)


@collector_paused()
def _bipartite_graph(context: Context, min_weight: float) -> Graph:
    """Return the graph with a node for each object and attribute, and an edge for each cross.

    If an object and an attribute have the same label, all nodes are pairs of a kind and a label.
    """
    rows, graph = context.rows, require("networkx", "graph").Graph()
    check_edges(len(rows.codes), "Select fewer rows or columns")
    sides = as_universe(context.objects), as_universe(context.attributes)
    clash = (positions(*sides) >= 0).any()
    nodes = []
    for side, (kind, labels) in enumerate(zip(("object", "attribute"), sides, strict=True)):
        nodes.append(object_array((kind, x) if clash else x for x in labels))
        details = ({"label": label, "kind": kind, "bipartite": side} for label in labels)
        graph.add_nodes_from(zip(nodes[side], details, strict=True))
    weights = context.chain.degrees[rows.ranks] if rows.graded else np.ones(len(rows.codes), int)
    edges = zip(nodes[0][rows.owners], nodes[1][rows.codes], weights.tolist(), strict=True)
    graph.add_weighted_edges_from(edge for edge in edges if edge[2] >= min_weight)
    return graph


def _projection(context: Context, on_objects: bool, min_weight: float) -> Graph:
    """Return the graph of the objects, or attributes, that have something in common.

    The weight of an edge is the size of what its ends share, which with degrees is a sum of minima.
    """
    from scipy.sparse import csr_array

    graph = require("networkx", "graph").Graph()
    labels = context.objects if on_objects else context.attributes
    advice = "Pass a higher min_weight to to_networkx, select fewer rows or columns"
    levels, heights = _as_levels(context, context.rows if on_objects else context.columns)
    check_memory(40 * len(levels.codes), f"A projection of {len(labels):,} nodes", advice)
    ones, shape = np.ones(len(levels.codes), int), (len(labels), len(heights))
    left = csr_array((heights[levels.codes], levels.codes, levels.offsets), shape)
    right = csr_array((ones, levels.codes, levels.offsets), shape).T.tocsr()
    budget = Budget("edges", advice)
    # A node shares something with no more nodes than hold its members, and than there are.
    holders = np.diff(right.indptr).astype(np.int64)
    most_shared = offsets_of(np.minimum(weigh(levels, holders), len(labels)))

    def work(start: int, stop: int) -> tuple[Ints, Ints, Floats]:
        check_batch(24 * (most_shared[stop] - most_shared[start]), "The edges of a node", advice)
        shared = (left[start:stop] @ right).tocoo()
        weights = shared.data.round(12)
        keep = (shared.col > shared.row + start) & (weights >= min_weight)
        n_edges = int(np.count_nonzero(keep))
        budget.spend(_BYTES_PER_EDGE * n_edges, n_edges)
        return shared.row[keep] + start, shared.col[keep], weights[keep]

    nodes = object_array(labels)
    graph.add_nodes_from((node, {}) for node in nodes)
    for sources, targets, weights in in_batches(work, len(nodes), "nodes"):
        edges = zip(nodes[sources], nodes[targets], weights.tolist(), strict=True)
        graph.add_weighted_edges_from(edges)
    return graph


def _as_levels(context: Context, lines: Sets) -> tuple[Sets, Floats | Ints]:
    """Return the lines as sets of levels, and how far each level lies above the one before.

    The minimum of two degrees is then the sum of the heights of the levels that both reach.
    """
    if not lines.graded:
        return lines, np.ones(int(lines.codes.max(initial=0)) + 1, np.int64)
    levels = OccurringLevels([lines])
    degrees = context.chain.degrees.take(levels.ranks, mode="clip")  # no line has the last level
    return levels.reached(lines), np.where(levels.lowest, degrees, np.diff(degrees, prepend=0))


def _summarize(graph: Graph, bipartite: bool, sample: int | None, seed: Seed) -> dict[str, object]:
    """Return the statistics of a graph. Paths and clustering may come from a sample of nodes."""
    nx = require("networkx", "graph")
    nodes: list[Hashable] = list(graph)
    if sample is not None and sample < len(nodes):
        chosen = np.random.default_rng(seed).choice(len(nodes), sample, replace=False)
        nodes = [nodes[i] for i in chosen]

    def work(start: int, stop: int) -> pd.DataFrame:
        part = nodes[start:stop]
        clustering = (
            nx.bipartite.clustering(graph, part) if bipartite else nx.clustering(graph, part)
        )
        paths = [nx.single_source_shortest_path_length(graph, node).values() for node in part]
        return pd.DataFrame(
            {
                "length": [sum(lengths) for lengths in paths],
                "paths": [len(lengths) - 1 for lengths in paths],
                "clustering": list(clustering.values()),
            }
        )

    totals = pd.concat(in_batches(work, len(nodes), "nodes")).sum()
    degrees = [degree for _, degree in graph.degree]
    return {
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "components": nx.number_connected_components(graph),
        "average_shortest_path": totals.length / totals.paths if totals.paths else np.nan,
        "clustering": totals.clustering / len(nodes) if nodes else np.nan,
        "average_degree": np.mean(degrees) if degrees else np.nan,
        "degree_distribution": dict(sorted(Counter(degrees).items())),
    }
