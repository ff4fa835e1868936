"""A sum of trees seen as boxes: each leaf constrains a few original columns.

A row's *pattern* at a leaf has a bit for each of those columns, set where the row breaks the
constraint. Whether a row mixed from two others reaches the leaf depends only on their patterns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from threelenses.models.frames import batches
from threelenses.models.model import Encoded
from threelenses.models.output import Output
from threelenses.models.sums import Trees, Unreadable

CELLS = 3_000_000  # nodes times rows worked on at once
MOST_NODES = 200_000


def readable_trees(output: Output) -> Trees:
    """The output's trees, if each of their splits is on one original column."""
    trees = output.trees()
    if output.model.owners is None:
        raise Unreadable("a preprocessing step may mix several features in one column")
    return trees


def inputs_of(trees: Trees, rows: Encoded) -> np.ndarray:
    """A table of the inputs that the trees split on, by rows."""
    values = np.empty((len(trees.inputs), rows.shape[0]))
    for batch in batches(rows.shape[0], rows.model.batch_rows):
        values[:, batch] = rows.model.adapter.numbers(rows[batch], trees.inputs).T
    return values


class Sorted:
    """Some rows, with each input replaced by its rank, which is quicker to compare than a float."""

    def __init__(self, trees: Trees, rows: Encoded) -> None:
        self.trees, self.size = trees, rows.shape[0]
        inputs, values = trees.inputs, inputs_of(trees, rows)
        self._values, self._line = values, trees.lines

        # Missing values sort last. Where they go left, a second line of ranks puts them first.
        ranks = np.empty((2, *values.shape), np.min_scalar_type(self.size + 2))
        self._cut = np.zeros(len(trees.left), ranks.dtype)
        splits = np.flatnonzero(trees.left >= 0)
        lines = self._line[splits].astype(np.min_scalar_type(len(inputs)))
        by_line = np.split(splits[lines.argsort(kind="stable")], np.bincount(lines).cumsum())
        for line, nodes in zip(range(len(inputs)), by_line, strict=False):
            order = values[line].argsort()
            ranks[0, line, order] = np.arange(1, self.size + 1)
            self._cut[nodes] = np.searchsorted(values[line, order], trees.threshold[nodes], "right")
        ranks[1] = ranks[0] * ~np.isnan(values)
        self._ranks = ranks.reshape(-1, self.size)

    def go_right(self, nodes: np.ndarray, rows: slice) -> np.ndarray:
        """A table of nodes by rows."""
        trees = self.trees
        lines = self._line[nodes] + len(self._values) * trees.missing_left[nodes]
        right = self._ranks[lines, rows] > self._cut[nodes, None]
        if len(trees.left_codes) and (chosen := trees.category_set[nodes] >= 0).any():
            nodes = nodes[chosen]
            left_codes = trees.left_codes[trees.category_set[nodes]]
            sides = ~np.column_stack([left_codes, trees.missing_left[nodes]])
            starts = np.arange(len(nodes))[:, None] * sides.shape[1]
            right[chosen] = sides.take(self._codes[self._line[nodes], rows] + starts)
        return right

    @cached_property
    def _codes(self) -> np.ndarray:
        """Places in a row of `left_codes`, and one past its end for a missing value."""
        values, beyond = self._values, self.trees.left_codes.shape[1] - 1
        codes = np.where((values >= 0) & (values < beyond), values, beyond + np.isnan(values))
        return codes.astype(np.min_scalar_type(beyond + 1))


@dataclass
class Boxes:
    """Leaves that each constrain the same number of columns."""

    places: np.ndarray  # in their grove's patterns
    values: np.ndarray
    columns: np.ndarray  # for each leaf, the column that each bit stands for
    shares: np.ndarray  # and the share of the fitting rows that its splits on that column let by

    @property
    def size(self) -> int:
        return self.columns.shape[1]

    def own(self, patterns: np.ndarray) -> np.ndarray:
        """These leaves' lines of their grove's patterns, in no more bytes than they need."""
        return patterns.take(self.places, axis=0).astype(
            np.min_scalar_type(2**self.size - 1), copy=False
        )

    def __getitem__(self, some: slice | np.ndarray) -> "Boxes":
        return Boxes(self.places[some], self.values[some], self.columns[some], self.shares[some])


class Grove:
    """Some of the trees, walked a level at a time. Nodes are placed in the order of that walk."""

    def __init__(self, trees: Trees, roots: np.ndarray, owners: np.ndarray) -> None:
        self._levels: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._roots, self.n_nodes = len(roots), 0
        found: dict[int, list[tuple[np.ndarray, ...]]] = {}
        nodes, sizes = roots, np.zeros(len(roots), int)
        columns: np.ndarray = np.zeros((len(roots), 0), np.int32)
        shares: np.ndarray = np.ones((len(roots), 0))
        while len(nodes):
            places, ends = self.n_nodes + np.arange(len(nodes)), trees.left[nodes] < 0
            self.n_nodes += len(nodes)
            for size in np.flatnonzero(np.bincount(sizes[ends])):
                at = np.flatnonzero(ends & (sizes == size))
                leaves = places[at], trees.value[nodes[at]], columns[at, :size], shares[at, :size]
                found.setdefault(int(size), []).append(leaves)
            going = np.flatnonzero(~ends)
            nodes, places, sizes, columns, shares = (
                part.take(going, axis=0) for part in (nodes, places, sizes, columns, shares)
            )
            if sizes.max(initial=0) == columns.shape[1]:
                columns = np.column_stack([columns, np.full(len(nodes), -1, np.int32)])
                shares = np.column_stack([shares, np.ones(len(nodes))])
            # A column keeps the bit that it has had higher up the path, or takes the next one.
            column, each = owners[trees.feature[nodes]], np.arange(len(nodes))
            columns[each, sizes] = column
            bits = (columns == column[:, None]).argmax(axis=1)
            sizes = np.maximum(sizes, bits + 1)
            self._levels.append((nodes, places, bits))

            left_nodes, right_nodes = trees.left[nodes], trees.right[nodes]
            weights = trees.weight[[left_nodes, right_nodes]]
            total = weights.sum(axis=0)
            passed = np.divide(weights, total, out=np.full(weights.shape, 0.5), where=total > 0)
            nodes = np.concatenate([trees.left[nodes], trees.right[nodes]])
            sizes, columns, shares = (
                np.concatenate([part, part]) for part in (sizes, columns, shares)
            )
            shares[np.arange(len(nodes)), np.tile(bits, 2)] *= passed.ravel()
        self.boxes = [
            Boxes(*map(np.concatenate, zip(*parts, strict=True))) for parts in found.values()
        ]
        self.places = np.concatenate([boxes.places for boxes in self.boxes])
        self.values = np.concatenate([boxes.values for boxes in self.boxes])
        # Past 64 columns on one path, patterns are Python's own integers.
        self.dtype = np.min_scalar_type(2 ** int(max(found)) - 1)

    def blocks(self, rows: Sorted) -> list[slice]:
        return batches(rows.size, max(4 * CELLS // self.n_nodes, 64))

    def patterns(self, rows: Sorted, block: slice) -> np.ndarray:
        """A table of nodes by rows."""
        patterns = np.empty((self.n_nodes, block.stop - block.start), self.dtype)
        start = self._roots
        patterns[:start] = 0
        for nodes, places, bits in self._levels:
            bit = (np.ones(1, self.dtype) << bits.astype(self.dtype))[:, None]
            left, right = patterns[start : start + 2 * len(nodes)].reshape(
                2, len(nodes), len(patterns[0])
            )
            start += 2 * len(nodes)
            np.multiply(rows.go_right(nodes, block).view(np.uint8), bit, out=left)
            np.bitwise_xor(left, bit, out=right)
            above = patterns.take(places, axis=0)
            left |= above
            right |= above
        return patterns


def shares_of_trees(trees: Trees, n_rows: int) -> list[np.ndarray]:
    """The roots, in groups small enough to be walked together with this many rows."""
    group = trees.roots // min(max(CELLS // n_rows, 1), MOST_NODES)
    return np.split(trees.roots, np.flatnonzero(np.diff(group)) + 1)


def bits_of(patterns: np.ndarray, size: int) -> np.ndarray:
    """Each pattern as `size` zeros and ones, along a new last axis."""
    if patterns.dtype == object:
        return (patterns[..., None] >> np.arange(size).astype(object) & 1).astype(np.uint8)
    octets = np.ascontiguousarray(patterns)[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little")
