"""Accumulated local effects: move each row across its own bin, average, and add up the bins."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import product
from typing import Any, overload

import numpy as np
import pandas as pd
from scipy.ndimage import distance_transform_edt, map_coordinates

from threelenses.methods.bins import Bins, cut, placed
from threelenses.methods.crossing import matched
from threelenses.methods.grids import by_feature, labels, one_or_two, require_fitted_levels
from threelenses.methods.result import Result, count
from threelenses.methods.weighting import draw, weighted_rows
from threelenses.models.frames import require_count
from threelenses.models.model import Model
from threelenses.models.output import Output
from threelenses.models.routes import known_levels

CURVE_BINS, SURFACE_BINS = 20, 10


@dataclass(frozen=True, repr=False, eq=False)
class AccumulatedLocalEffects(Result):
    """How a model's output changes with one feature, judged only by small changes to each row.

    - `curve`: the accumulated effect at each bin edge. Joined by straight lines, it averages zero
      over the rows, so read differences along it and not heights.
    - `bins`: one row a bin, with its `low` and `high` edges, its number of `rows`, their mean
      change in output across it, `effect`, and the standard deviation of those changes, `spread`.
      A large spread shows an interaction. It is not an error bar.
    - `observed`: the feature's values in the rows that were used, for drawing a rug.
    - `n_missing`, `n_rows`: how many rows of `X` had no finite value, and how many it had in all.
    - `weighted`: whether some rows counted for more than others.
    - `feature`, `scale`, `target_class`: what was varied, and what was predicted.
    - `output`: the predicted quantity in words, for an axis label.
    """

    feature: Hashable
    curve: pd.Series
    bins: pd.DataFrame
    observed: pd.Series
    n_missing: int
    n_rows: int
    weighted: bool
    scale: str
    target_class: Any
    output: str

    @property
    def grid(self) -> pd.Index:
        """The edges of the bins. Each is a value that the feature really takes."""
        return self.curve.index

    @property
    def description(self) -> str:
        return (
            f"Accumulated local effects of {self.feature} on the model's {self.output}, from "
            f"{_used(self)} in {count(len(self.bins), 'bin')}. Zero is the curve's "
            f"{'weighted ' * self.weighted}mean over those rows.{_left_out(self, self.feature)}"
        )

    def to_frame(self) -> pd.DataFrame:
        return self.curve.to_frame()


@dataclass(frozen=True, repr=False, eq=False)
class LocalEffectsSurface(Result):
    """What two features do together beyond their own effects: the second-order effect.

    - `surface`: the effect at the corners of the cells, with the first feature's edges down the
      side and the second's along the top. It is zero if the two do not interact, and NaN at a
      corner that touches only empty cells.
    - `cells`: how many rows crossed each cell, labelled by its upper edges. The model is never
      asked about an empty cell. As in Apley and Zhu's method, it takes the effect of the nearest
      cell that has rows, so a comparison across a gap in the data rests on that guess.
    - `observed`: the two features' values in the rows that were used.
    - `features`, `n_missing`, `n_rows`, `weighted`, `scale`, `target_class`, `output`: as for
      one feature.
    """

    features: tuple[Hashable, Hashable]
    surface: pd.DataFrame
    cells: pd.DataFrame
    observed: pd.DataFrame
    n_missing: int
    n_rows: int
    weighted: bool
    scale: str
    target_class: Any
    output: str

    @property
    def description(self) -> str:
        (first, second), empty = self.features, int((self.cells.to_numpy() == 0).sum())
        gaps = f" No rows lie in {empty:,} of the cells. Each takes its nearest neighbour's effect."
        return (
            f"Second-order accumulated local effects of {first} and {second} on the model's "
            f"{self.output}, from {_used(self)} in {count(self.cells.size, 'cell')}. Each "
            f"feature's own {'weighted ' * self.weighted}effect is taken out, so zero means no "
            f"interaction.{gaps if empty else ''}{_left_out(self, f'{first} or {second}')}"
        )

    def to_frame(self) -> pd.DataFrame:
        return self.surface.copy()


def _used(result: AccumulatedLocalEffects | LocalEffectsSurface) -> str:
    used, usable = len(result.observed), result.n_rows - result.n_missing
    return f"a random {used:,} of {usable:,} rows" if used < usable else count(used, "row")


def _left_out(result: AccumulatedLocalEffects | LocalEffectsSurface, name: Hashable) -> str:
    missing = f" Left out: {count(result.n_missing, 'row')} with no finite {name}."
    return missing if result.n_missing else ""


@overload
def accumulated_local_effects(
    model: Any, X: pd.DataFrame, feature: list[Any], **options: Any
) -> LocalEffectsSurface: ...
@overload
def accumulated_local_effects(
    model: Any, X: pd.DataFrame, feature: Hashable, **options: Any
) -> AccumulatedLocalEffects: ...
def accumulated_local_effects(  # type: ignore[misc]
    model: Any,
    X: pd.DataFrame,
    feature: Hashable | list[Hashable],
    *,
    bins: int | None = None,
    order: Any = None,
    sample_weight: Any = None,
    target_class: Any = None,
    scale: str | None = None,
    max_rows: int | None = None,
    seed: int = 0,
) -> AccumulatedLocalEffects | LocalEffectsSurface:
    """Trace a feature's effect without moving any row far from its own value (Apley and Zhu).

    - `model`: a fitted estimator, a whole pipeline, or a function of a DataFrame.
    - `X`: the rows, in their original columns. Those with no value of the feature are left out.
    - `feature`: a column of numbers or dates, an ordered category, or any column with two values.
      Other categories have no order to accumulate along, and are refused unless you give one.
      A list of two columns gives their interaction alone, as a `LocalEffectsSurface`.
    - `bins`: the most bins to use: by default 20, or 10 for each of two features. They hold about
      equal numbers of rows, and ties can leave fewer. A column with no more than `bins + 1`
      values gets an edge at each.
    - `order`: the levels of a category, from lowest to highest, or for two features a dict of
      such lists. Every level in `X` is an edge, and its rows are moved to the levels on both sides.
    - `sample_weight`: how much each row counts, in the edges, the means and the centring. A weight
      of 3 is the same as three copies of the row, and a row of weight 0 is left out.
    - `target_class`, `scale`: as for `partial_dependence`.
    - `max_rows`, `seed`: if given, a larger `X` is sampled, with heavy rows favoured. By default
      every row is used. It is predicted at both edges of its bin, or the four corners of its cell.
    """
    wrapped = Model(model, X)
    output = Output(wrapped, target_class, scale)
    names = one_or_two(wrapped, feature)
    if bins is None:
        bins = CURVE_BINS if len(names) == 1 else SURFACE_BINS
    require_count(bins, "bins")
    rows, copies = weighted_rows(wrapped, sample_weight)
    kept = np.flatnonzero(np.all([placed(rows[name]) for name in names], axis=0))
    about: dict[str, Any] = {
        "n_missing": len(rows) - len(kept),
        "n_rows": len(rows),
        "weighted": bool(np.ptp(copies)),
        "scale": output.scale,
        "target_class": output.target_class,
        "output": output.label,
    }
    rows, copies = rows.take(kept), copies[kept]
    if max_rows is not None:
        require_count(max_rows, "max_rows", 2)
        drawn, chances = draw(copies, max_rows, np.random.default_rng(seed))
        rows, copies = rows.take(drawn), copies[drawn] / chances

    cuts, axes, levels = {}, [], known_levels(wrapped)
    for name, ordered in zip(names, by_feature(order, names, "order"), strict=True):
        cuts[name] = cut(rows[name], copies, bins, ordered)
        edges = rows[name].take(cuts[name].edges)
        require_fitted_levels(edges, levels.get(name), "X")
        axes.append(labels(edges))
    wrapped.require_independent_rows(rows)

    row, cell = _crossings(list(cuts.values()))
    changes = _changes(output, rows, cuts, row, cell)
    shape = tuple(len(axis) - 1 for axis in axes)
    flat = np.ravel_multi_index(tuple(cell), shape)
    counts = np.bincount(flat, minlength=np.prod(shape)).reshape(shape)
    effects = _means(changes, copies[row], flat, counts.size).reshape(shape)
    heights = _accumulated(effects, counts == 0)
    if len(names) == 2:
        heights = _without_own_effects(heights, list(cuts.values()), copies)
    places = [each.places for each in cuts.values()]
    heights -= np.average(_between(heights, places), weights=copies)

    if len(names) == 2:
        around = np.pad(counts, 1)
        touched = around[1:, 1:] + around[1:, :-1] + around[:-1, 1:] + around[:-1, :-1] > 0
        return LocalEffectsSurface(
            features=(names[0], names[1]),
            surface=pd.DataFrame(np.where(touched, heights, np.nan), *axes),
            cells=pd.DataFrame(counts, axes[0][1:], axes[1][1:]),
            observed=rows[names],
            **about,
        )
    grid = axes[0]
    spread = np.sqrt(_means((changes - effects[flat]) ** 2, copies[row], flat, counts.size))
    summary = {"rows": counts, "effect": effects, "spread": spread}
    return AccumulatedLocalEffects(
        feature=names[0],
        curve=pd.Series(heights, grid, name=f"Effect on {output.label}"),
        bins=pd.DataFrame({"low": grid[:-1], "high": grid[1:], **summary}),
        observed=rows[names[0]],
        **about,
    )


def _crossings(cuts: list[Bins]) -> tuple[np.ndarray, np.ndarray]:
    """Each time that a row crosses a cell: the row, and the cell's bin for each feature."""
    row, cell = np.arange(len(cuts[0].own)), np.array([each.own for each in cuts])
    for axis, each in enumerate(cuts):
        again = each.shared[row]
        following = cell[:, again]
        following[axis] += 1
        row, cell = np.r_[row, row[again]], np.hstack([cell, following])
    return row, cell


def _changes(
    output: Output,
    rows: pd.DataFrame,
    cuts: dict[Hashable, Bins],
    row: np.ndarray,
    cell: np.ndarray,
) -> np.ndarray:
    """The difference in output across each bin, or the difference of differences across a cell."""
    corners = np.array(list(product([0, 1], repeat=len(cuts))))
    donor = {}
    for axis, (name, bins) in enumerate(cuts.items()):
        edge_indices = cell[axis, :, None] + corners[:, axis]
        donor[name] = bins.edges[edge_indices].ravel()
    values = matched(output, rows, row.repeat(len(corners)), donor).reshape(-1, *[2] * len(cuts))
    rounding = 8 * np.finfo(float).eps * np.abs(values).reshape(len(values), -1).max(axis=1)
    for _ in cuts:
        values = values[..., 1] - values[..., 0]
    # Or else a plot of no interaction would stretch its colours over the last digits.
    return np.where(np.abs(values) > rounding, values, 0)


def _means(values: np.ndarray, weights: np.ndarray, group: np.ndarray, size: int) -> np.ndarray:
    totals = np.bincount(group, weights, size)
    return np.bincount(group, weights / totals[group] * values, size)


def _accumulated(effects: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """The running total at each corner. An empty cell takes the effect of the nearest full one."""
    nearest = distance_transform_edt(empty, return_distances=False, return_indices=True)
    heights = effects[tuple(nearest)]
    for axis in range(heights.ndim):
        heights = heights.cumsum(axis)
    return np.pad(heights, (1, 0))


def _without_own_effects(heights: np.ndarray, cuts: list[Bins], copies: np.ndarray) -> np.ndarray:
    """Subtract from a surface its own first-order accumulated effect in each feature."""
    for axis, each in enumerate(cuts):
        row, (crossed,) = _crossings([each])
        places = [crossed if other is each else other.places[row] for other in cuts]
        steps = _between(np.diff(heights, axis=axis), places)
        own = _means(steps, copies[row], crossed, heights.shape[axis] - 1).cumsum()
        heights = heights - np.expand_dims(np.r_[0, own], 1 - axis)
    return heights


def _between(heights: np.ndarray, places: Any) -> np.ndarray:
    """Heights at fractional positions, along straight lines between the corners."""
    return map_coordinates(heights, places, order=1, mode="nearest")
