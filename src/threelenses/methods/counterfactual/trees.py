"""Score many combinations at once from the leaves that one row can still reach.

With the locked columns fixed, a leaf is reached when each lever is at one of certain options. So
the scores of all pairs of half-plans are one matrix product, and no row need be built for them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from threelenses.methods.counterfactual import finite
from threelenses.methods.counterfactual.actions import LARGEST_WHOLE, Lever
from threelenses.methods.counterfactual.leaf_sums import distinct_rows, leaf_sums
from threelenses.methods.counterfactual.pairs import Margins, sizes
from threelenses.methods.counterfactual.pool import Pool
from threelenses.methods.counterfactual.problem import Found, Problem
from threelenses.methods.counterfactual.structure import ULPS, RawGoal, owners, raw_goal
from threelenses.models.output import Output
from threelenses.models.settling import encode_settling
from threelenses.models.sums import Trees, Unreadable, joined

MAX_CELLS = 30_000_000  # in the table of leaves by options


@dataclass
class Leaves:
    """The leaves within reach, and a problem in which look-alike options are merged.

    There is one score, or one for each class with the target's first. `score` says which one each
    leaf adds to, and `masks` has a table for each lever of the leaves that its options fit.
    """

    problem: Problem
    values: np.ndarray
    score: np.ndarray
    masks: list[np.ndarray]
    starts: list[float]  # of each score, less any threshold
    tolerance: float
    disjoint: bool  # whether they are the leaves of a single tree

    def cheapest(self) -> Found | None:
        """The cheapest combination that the model accepts, or `None` if it accepts none."""
        if not self.disjoint:
            return finite.cheapest(self.problem, self.screen)
        # One leaf settles the output, so only the cheapest way into each is worth trying.
        plans = np.column_stack([mask[:, self.score == 0].argmax(axis=0) for mask in self.masks])
        return finite.cheapest_of(self.problem, plans)

    def screen(self, down: np.ndarray, across: np.ndarray) -> Margins:
        """By how much, at most, each pair of half-plans passes the threshold or its rivals."""
        ends = np.searchsorted(self.score, np.arange(len(self.starts) + 1))
        sums = [
            leaf_sums(self.values[a:b], [mask[:, a:b] for mask in self.masks], down, across)
            for a, b in pairwise(ends)
        ]

        def margins(rows: slice, columns: slice) -> np.ndarray:
            scores = (f(rows, columns) + start for f, start in zip(sums, self.starts, strict=True))
            margin = next(scores)
            if len(sums) > 1:
                margin -= reduce(np.maximum, scores)
            return self.problem.goal.sign * margin + self.tolerance

        return margins


def read_leaves(problem: Problem) -> Leaves | None:
    """`None` if the model is no sum of trees, or if the levers cannot be followed into them."""
    if any(_loses_digits(each.listed().values) for each in problem.levers):
        return None
    if (scores := _read_scores(problem)) is None:
        return None
    trees, owner = joined(scores.parts), owners(problem, problem.model.sources)
    if owner is None or (options := _options(problem, trees, owner)) is None:
        return None
    problem, table = options
    if (reached := _reachable(trees, table, sizes(problem), owner)) is None:
        return None
    nodes, fits = reached
    return _checked(problem, scores, trees, nodes, fits[:-1])


def read_all_leaves(pool: Pool) -> Iterator[Leaves | None] | None:
    """The leaves of each of many rows, from one walk down the trees."""
    first, model = pool.problems[0], pool.model
    if any(_loses_digits(pool.table[each.name].array) for each in first.levers):
        return None
    if (scores := _read_scores(first)) is None:
        return None
    trees = joined(scores.parts)
    table = model.adapter.numbers(model.encode(pool.table), trees.inputs)
    # The locked columns move together, like one more lever whose options are the rows.
    counts = [*pool.counts, len(pool.rows)]
    if (reached := _reachable(trees, table, counts, pool.owner)) is None:
        return None
    (nodes, fits), starts = reached, np.cumsum([0, *pool.counts])

    def of_row(i: int) -> Leaves | None:
        leaves = np.flatnonzero(fits[starts[-1] + i])
        near = fits[:, leaves]
        masks = [near[at + starts[j]] for j, at in enumerate(pool.places[i])]
        # Some leaves are within reach only of other rows' options.
        own = np.logical_and.reduce([mask.any(axis=0) for mask in masks])
        return _checked(
            pool.problems[i], scores, trees, nodes[leaves[own]], np.vstack(masks)[:, own]
        )

    return map(of_row, range(len(pool.rows)))


class Scores(NamedTuple):
    """The sums of trees that settle the goal. `raw` is set if there is only one."""

    raw: RawGoal | None
    outputs: list[Output]
    parts: list[Trees]


def _read_scores(problem: Problem) -> Scores | None:
    raw = raw_goal(problem)
    try:
        outputs = [raw.output] if raw else _rivals(problem)
        return Scores(raw, outputs, [output.trees() for output in outputs]) if outputs else None
    except Unreadable:
        return None


def _checked(
    problem: Problem, scores: Scores, trees: Trees, nodes: np.ndarray, fits: np.ndarray
) -> Leaves | None:
    """Sort one row's leaves by score, and compare their total with the model's output."""
    model, (raw, outputs, parts) = problem.model, scores
    raw = raw and replace(raw, problem=problem)
    score = np.searchsorted(np.cumsum([len(part.left) for part in parts]), nodes, side="right")
    order = np.argsort(score, kind="stable")
    values, score = trees.value[nodes[order]], score[order]
    masks = np.split(fits[:, order], np.cumsum(sizes(problem))[:-1])
    now = parts[0].offset + values @ np.logical_and.reduce([score == 0, *(m[0] for m in masks)])

    # Each tree rounds the running total, in the model's own precision.
    epsilon = max(float(np.finfo(model.adapter.precision).eps), 1e-13)
    count, offsets = len(trees.roots), sum(abs(part.offset) for part in parts)
    error = epsilon * (ULPS + count) * (offsets + np.abs(values).sum() / np.sqrt(count))
    # Never trust a reading that the model contradicts.
    if not (
        raw.agrees(now, error, epsilon) if raw else abs(outputs[0](problem.row) - now) <= error
    ):
        return None
    tolerance = error + (raw.slack(epsilon) if raw else ULPS * epsilon)
    starts = [part.offset - (raw.needed if raw else 0) for part in parts]

    kept = [_firsts(mask) for mask in masks]
    live = [i for i, positions in enumerate(kept) if len(positions) > 1] or [0]
    levers: list[Lever] = [problem.levers[i].listed().only(kept[i]) for i in live]
    masks = [masks[i][kept[i]] for i in live]
    disjoint = len(parts[0].roots) == 1 and (len(parts) == 1 or model.adapter.averages)
    problem = replace(problem, levers=levers)
    return Leaves(problem, values, score, masks, starts, tolerance, disjoint)


def _loses_digits(values: Any) -> bool:
    """Whether floats round some of its integers, perhaps to the other side of a model's split."""
    return values.dtype.kind in "iu" and (np.abs(values.dropna()) > LARGEST_WHOLE).any()


def _rivals(problem: Problem) -> list[Output]:
    """Each class's sum, the target's first, if the goal is about which of several is highest."""
    model, target = problem.model, problem.goal.output.target_class
    scale = "probability" if model.adapter.averages else "score"
    method = "predict_proba" if model.adapter.averages else "decision_function"
    if not (problem.goal.by_class and model.adapter.score_each and model.offers(method)):
        return []
    classes = sorted(model.classes or [], key=lambda name: name != target)
    return [Output(model, name, scale) for name in classes]


def _options(
    problem: Problem, trees: Trees, owner: np.ndarray
) -> tuple[Problem, np.ndarray] | None:
    """Merge the options that no split tells apart. Row j of the table has each lever's option j."""
    model, used, counts = problem.model, trees.inputs, np.array(sizes(problem))
    owned = [np.flatnonzero(owner[used] == i) for i in range(len(counts))]
    if counts @ [len(columns) for columns in owned] > MAX_CELLS:
        return None
    # No two levers share an input, so they can all run through their options at once.
    parts: list[list[np.ndarray]] = [[] for _ in counts]
    for some in problem.batches(int(counts.max())):
        rows = problem.rows(np.minimum(some[:, None], counts - 1))
        lengths = {e.name: n - some[0] for e, n in zip(problem.levers, counts, strict=True)}
        numbers = model.adapter.numbers(encode_settling(model, rows, lengths), used)
        if some[0] == 0:
            present = numbers[0].copy()
        for part, columns, count in zip(parts, owned, counts, strict=True):
            part.append(numbers[: max(count - some[0], 0), columns])

    splits = np.flatnonzero(trees.left >= 0)
    split_owners = owner[trees.feature[splits]]
    splits = splits[split_owners >= 0]
    splits = splits[np.argsort(trees.feature[splits], kind="stable")]
    splits_on = np.split(splits, np.searchsorted(trees.feature[splits], used[1:]))
    levers: list[Lever] = []
    tables = []
    for lever, part, columns in zip(problem.levers, parts, owned, strict=True):
        inputs = np.concatenate(part)
        bins = inputs.copy()
        for i, nodes in enumerate(splits_on[column] for column in columns):
            if (trees.category_set[nodes] < 0).all():
                bins[:, i] = np.searchsorted(np.sort(trees.threshold[nodes]), inputs[:, i])
        kept = _firsts(np.where(np.isnan(inputs), np.inf, bins))
        levers.append(lever.listed().only(kept))
        tables.append(inputs[kept])
    if (height := max(map(len, tables))) * len(used) > MAX_CELLS:
        return None
    table = np.tile(present, (height, 1))
    for inputs, columns in zip(tables, owned, strict=True):
        table[: len(inputs), columns] = inputs
    return replace(problem, levers=levers), table


def _firsts(traits: np.ndarray) -> np.ndarray:
    """Where each distinct row first occurs. Among a lever's options, that is the cheapest."""
    return np.sort(distinct_rows(traits)[0])


def _reachable(
    trees: Trees, table: np.ndarray, counts: list[int], owner: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """Walk down every tree at once. Returns the leaves, and the options that fit each."""
    # One more option, at the end, stands for the locked columns.
    lever = np.r_[np.repeat(np.arange(len(counts)), counts), -1]
    position = np.concatenate([*map(np.arange, counts), [0]])
    at, used = trees.roots, trees.inputs
    if len(lever) * len(at) > MAX_CELLS:
        return None
    fits = np.ones((len(lever), len(at)), dtype=bool)
    nodes: list[np.ndarray] = []
    leaves: list[np.ndarray] = []
    while len(at):
        if fits.size + sum(part.size for part in leaves) > MAX_CELLS:
            return None
        done = trees.left[at] < 0
        nodes.append(at[done])
        leaves.append(fits[:, done])
        at, fits = at[~done], fits[:, ~done]

        feature = trees.feature[at]
        left = trees.goes_left(at, table[:, np.searchsorted(used, feature)])[position]
        tested = lever[:, None] == owner[feature]
        fits = np.hstack([fits & (left | ~tested), fits & ~(left & tested)])
        alive = (fits & np.hstack([tested, tested])).any(axis=0)
        at, fits = np.r_[trees.left[at], trees.right[at]][alive], fits[:, alive]
    return np.concatenate(nodes), np.hstack(leaves)
