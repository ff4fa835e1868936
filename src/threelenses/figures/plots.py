"""The plots that chapters and results share. Each draws on `ax`, or on a new figure."""

import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import ArrayLike

from .layout import largest, spread, steps
from .numbers import fitting_format, is_positive, written
from .style import BLUE, GREEN, GREY, INK, MUTED, ORANGE, SERIES, WIDTH


def panels(count: int = 1, *, height: float = 3.4, **options: Any) -> Any:
    """Axes side by side in a new figure. The site stacks them on a phone."""
    return plt.subplots(1, count, figsize=(WIDTH, height), **options)[1]


def bars(
    values: pd.Series,
    *,
    xlabel: str,
    title: str = "",
    errors: pd.Series | None = None,
    fmt: str | None = None,
    color: str | Sequence[str] | None = None,
    ax: Axes | None = None,
) -> None:
    """Labelled horizontal bars, in the order given. With mixed signs, orange is up."""
    ax = _rows(ax, values.index, xlabel, title)
    signed = is_positive(-values.min(), values.abs().max()) and errors is None
    fmt = fmt or ("+" if signed else "") + fitting_format(values)
    reach = np.zeros(len(values)) if errors is None else errors[values.index].to_numpy()
    ax.barh(
        range(len(values)),
        values,
        height=0.66,
        color=color or (_color_by_sign(values) if signed else BLUE),
        xerr=None if errors is None else reach,
        error_kw={"ecolor": INK, "elinewidth": 1},
    )
    ax.axvline(0, color=GREY, linewidth=0.8)
    for row, (value, extra) in enumerate(zip(values, reach, strict=True)):
        _write_after(ax, written(value, fmt), max(value + extra, 0), row)
    low, high = min((values - reach).min(), 0), max((values + reach).max(), 0)
    span = (high - low) or 1
    ax.set_xlim(low - 0.02 * span * (low < 0), high + 0.24 * span)


def _color_by_sign(values: pd.Series) -> list[str]:
    largest_size = values.abs().max()
    return [ORANGE if is_positive(value, largest_size) else BLUE for value in values]


def waterfall(
    contributions: pd.Series,
    baseline: float,
    *,
    xlabel: str,
    title: str = "",
    top: int = 8,
    errors: pd.Series | None = None,
    fmt: str = ".2f",
    ax: Axes | None = None,
) -> None:
    """Walk from a baseline to a prediction, largest contribution first, pooling the rest."""
    shown = largest(contributions, top)
    starts, total = steps(shown, baseline)
    ax = _rows(ax, ["Baseline", *shown.index, "Prediction"], xlabel, title)
    rows = range(1, len(shown) + 1)
    colors = _color_by_sign(shown)
    ax.barh(rows, shown, left=starts, height=0.62, color=colors)
    joints = [*starts, total]
    ax.vlines(joints, np.arange(len(joints)), np.arange(len(joints)) + 1, GREY, linewidth=0.8)
    ax.plot([baseline, total], [0, len(joints)], "o", color=INK)
    ends, reach = np.array(joints[1:]), np.zeros(len(shown))
    if errors is not None:
        reach = errors.reindex(shown.index).fillna(0).to_numpy()
        ax.errorbar(ends, rows, xerr=reach, fmt="none", ecolor=INK, elinewidth=1)
    for row, start, end, value in zip(rows, starts, ends + reach, shown, strict=True):
        _write_after(ax, written(value, "+" + fmt), max(start, end), row)
    _write_after(ax, " " + written(baseline, fmt), baseline, 0)
    _write_after(ax, " " + written(total, fmt), total, len(joints))
    low, high = min([baseline, *(ends - reach)]), max([baseline, *(ends + reach)])
    span = (high - low) or 1
    ax.set_xlim(low - 0.05 * span, high + 0.26 * span)


def beeswarm(
    contributions: pd.DataFrame,
    data: pd.DataFrame,
    *,
    xlabel: str,
    mark_missing: bool = False,
    ax: Axes | None = None,
) -> None:
    """One dot a row for each column, coloured by the rank of its value.

    Categories are grey. With `mark_missing`, a missing value is a cross.
    """
    ax = _rows(ax, contributions.columns, xlabel, "", pitch=0.42)
    shades = LinearSegmentedColormap.from_list("low-high", ["#2a8fd4", "#a49fa8", "#ea7317"])
    edges = np.linspace(contributions.min().min(), contributions.max().max(), 70)
    dots = crosses = None
    for row, (name, column) in enumerate(contributions.items()):
        place = column.groupby(np.digitize(column.round(9), edges)).cumcount().to_numpy()
        offset = np.ceil(place / 2) * np.where(place % 2, 1, -1)
        height = row + 0.38 * offset / max(np.abs(offset).max(), 6)
        known = data[name].notna().to_numpy() | (not mark_missing)
        x, y = column[known], height[known]
        if pd.api.types.is_numeric_dtype(data[name]):
            rank = data[name][known].rank(method="dense").to_numpy(float) - 1
            shade = rank / np.nanmax([1, *rank])
            dots = ax.scatter(x, y, 11, shade, cmap=shades, vmin=0, vmax=1, linewidths=0)
        else:
            ax.scatter(x, y, 11, GREY, linewidths=0)
        if not known.all():
            crosses = ax.scatter(column[~known], height[~known], 14, GREEN, marker="x", lw=0.9)
    if crosses is not None:
        corner: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1)}
        ax.legend([crosses], ["Missing"], handletextpad=0, borderpad=0, **corner)
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    if dots is not None:
        key = ax.figure.colorbar(dots, ax=ax, location="top", shrink=0.4, aspect=22, pad=0.01)
        key.set_ticks([0, 1], labels=["Low value", "High value"])
        key.ax.spines[:].set_visible(False)


def curves(
    lines: Mapping[str, pd.Series],
    *,
    xlabel: str,
    ylabel: str,
    title: str = "",
    rug: ArrayLike | None = None,
    bands: Mapping[str, pd.Series] | None = None,
    behind: pd.DataFrame | None = None,
    dashed: Collection[str] = ("Truth",),
    ax: Axes | None = None,
) -> None:
    """Curves named at their right ends, each a series indexed by x.

    `bands` says how far to shade on each side of a curve. Each row of `behind` is a faint curve.
    """
    ax = ax or panels()
    hues = iter(SERIES)
    colors = [INK if name in dashed else next(hues) for name in lines]
    if behind is not None:
        ax.plot(behind.columns, behind.to_numpy().T, color=GREY, alpha=0.35, linewidth=0.7)
    for (name, line), color in zip(lines.items(), colors, strict=True):
        ax.plot(line.index, line, "--" if name in dashed else "-", color=color)
        if bands and name in bands:
            reach = bands[name]
            ax.fill_between(line.index, line - reach, line + reach, color=color, alpha=0.2, lw=0)
    if rug is not None:
        left, right = ax.get_xlim()
        marks = np.asarray(rug, float)
        marks = marks[(marks >= left) & (marks <= right)]
        ax.vlines(marks, 0, 0.035, MUTED, transform=ax.get_xaxis_transform(), alpha=0.45, lw=0.8)
        ax.set_ymargin(0.1)
    low, high = ax.get_ylim()
    labels = [textwrap.fill(name, 12, break_long_words=False) for name in lines]
    gap = 0.14 if any("\n" in label for label in labels) else 0.08
    ends = spread([(line.iloc[-1] - low) / (high - low) for line in lines.values()], gap)
    edge = ax.get_yaxis_transform()
    for label, color, end in zip(labels, colors, ends, strict=True):
        height = low + end * (high - low)
        ax.text(1, height, label, color=color, va="center", transform=edge, linespacing=0.95)
    ax.grid(axis="y")
    ax.set(xlabel=xlabel, ylabel=ylabel, title=title)


def heatmap(matrix: pd.DataFrame, *, fmt: str = ".2f", ax: Axes | None = None) -> None:
    """A matrix of values between −1 and 1, each written in its cell. Orange is positive."""
    ax = _rows(ax, matrix.index, "", "", pitch=0.5)
    for (row, column), value in np.ndenumerate(matrix.to_numpy()):
        if np.isfinite(value):
            # Transparency, not a colour map, so that the text is legible in dark mode too.
            color = ORANGE if is_positive(value, 1) else BLUE
            ax.barh(row, 0.95, 0.92, column - 0.475, color=color, alpha=0.55 * min(value**2, 1))
            ax.text(column, row, written(value, fmt), ha="center", va="center", fontsize=10)
    labels = [str(name) for name in matrix.columns]
    ax.set_xticks(range(len(labels)), labels, rotation=35, ha="right", rotation_mode="anchor")
    ax.set_xlim(-0.5, len(labels) - 0.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def surface(
    heights: pd.DataFrame,
    *,
    xlabel: str,
    ylabel: str,
    unit: str,
    signed: bool = False,
    dots: tuple[ArrayLike, ArrayLike] | None = None,
    ax: Axes | None = None,
) -> None:
    """Heights as colours, with y down the side of the table and x along its top.

    If they are `signed`, zero is pale and orange is positive. A missing height is hatched.
    """
    ax = ax or panels(height=4.4)
    across, up = _cell_edges(heights.columns), _cell_edges(heights.index)
    hues = ["#2a8fd4", "#f4f2ee", "#ea7317"] if signed else ["#f4f2ee", "#f0a45f", "#b8480a"]
    shades = LinearSegmentedColormap.from_list("heights", hues)
    # With nothing but zeros, the scale still needs a width for zero to lie in its middle.
    norm = CenteredNorm(0, heights.abs().max().max() or 1) if signed else None
    if heights.isna().any(axis=None):
        ax.fill_between(across, up[0], up[-1], fc="none", ec=GREY, hatch="////", lw=0)
    mesh = ax.pcolormesh(across, up, heights.to_numpy(float), cmap=shades, norm=norm)
    if dots is not None:
        ax.scatter(*dots, 5, "#20242c", alpha=0.4, linewidths=0)
    ax.figure.colorbar(mesh, ax=ax, label=unit).ax.spines[:].set_visible(False)
    ax.set(xlabel=xlabel, ylabel=ylabel, xlim=across[[0, -1]], ylim=up[[0, -1]])


def _cell_edges(centres: pd.Index) -> np.ndarray:
    """Numbered places get a whole cell each. Amounts reach no further than the first and last."""
    if isinstance(centres, pd.RangeIndex):
        return np.arange(len(centres) + 1) - 0.5
    points = centres.to_numpy(float)
    return np.r_[points[0], (points[:-1] + points[1:]) / 2, points[-1]]


def _rows(
    ax: Axes | None, labels: Iterable[Any], xlabel: str, title: str, pitch: float = 0.32
) -> Axes:
    """Axes with one named row for each label, from the top down."""
    names = [str(label) for label in labels]
    ax = ax or panels(height=0.9 + pitch * len(names))
    ax.set_yticks(range(len(names)), names, linespacing=0.85)
    ax.set(ylim=(len(names) - 0.4, -0.6), xlabel=xlabel, title=title)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=2))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: written(value, ",.10g")))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    return ax


def _write_after(ax: Axes, text: str, x: float, row: float) -> None:
    ax.annotate(text, (x, row), (4, 0), textcoords="offset points", va="center", fontsize=10)
