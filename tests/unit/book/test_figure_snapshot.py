"""Any change to what a figure means changes its record, and nothing else does."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import PercentFormatter

from threelenses import figures as draw
from threelenses.book.checks.comparison import Tolerance, differences
from threelenses.book.kernel.drawing import export_svg
from threelenses.book.kernel.figure_snapshot import snapshot_figure
from threelenses.book.kernel.outputs import plain
from threelenses.figures import plots

GRID = [[1.0, 2.0], [3.0, 4.0]]


def take_snapshot(figure):
    figure.draw_without_rendering()
    return plain(snapshot_figure(figure))


def find_differences(old, new):
    return list(differences(old, new, Tolerance(), "figure"))


def draw_legend(ax, order):
    lines = [ax.plot([1, 2], color=color)[0] for color in ("red", "blue")]
    ax.legend([lines[index] for index in order], ["Up", "Down"])


def draw_value_labels(ax, rows):
    for row, text in zip(rows, ["+3", "+5"], strict=True):
        ax.text(0.5, row, text)


def draw_overlapping_bars(ax, zorder):
    ax.bar(0, 1, color="red", zorder=zorder)
    ax.bar(0, 1, color="blue", zorder=2)


def create_colormap(colors):
    return LinearSegmentedColormap.from_list("same name", colors)


# Each function draws on an Axes, and the two arguments give figures with different meanings.
EDITS = {
    "line data": (lambda ax, y: ax.plot([1, y, 3]), 2, 2.001),
    "line color": (lambda ax, color: ax.plot([1, 2], color=color), "red", "blue"),
    "line style": (lambda ax, style: ax.plot([1, 2], linestyle=style), "--", ":"),
    "line marker": (lambda ax, marker: ax.plot([1, 2], marker=marker), "^", "v"),
    "hollow marker": (lambda ax, face: ax.plot([1, 2], "o", mfc=face), "none", "C0"),
    "steps": (lambda ax, where: ax.step([1, 2], [1, 2], where=where), "pre", "post"),
    "bar color": (lambda ax, color: ax.bar([0, 1], [1, 2], color=color), [*"rb"], [*"br"]),
    "bar visibility": (lambda ax, visible: ax.bar(0, 1, visible=visible), True, False),
    "bar alpha": (lambda ax, alpha: ax.bar(0, 1, alpha=alpha), 1, 0),
    "bar hatch": (lambda ax, hatch: ax.bar(0, 1, hatch=hatch), "/", "x"),
    "drawing order": (draw_overlapping_bars, 1, 3),
    "scatter marker": (lambda ax, marker: ax.scatter(1, 1, marker=marker), "^", "v"),
    "scatter sizes": (lambda ax, sizes: ax.scatter([1, 2], [1, 2], sizes), [5, 9], [9, 5]),
    "scatter colors": (lambda ax, c: ax.scatter([1, 2], [1, 2], c=c), [*"rb"], [*"br"]),
    "scatter values": (lambda ax, c: ax.scatter([1, 2], [1, 2], c=c), [0, 1], [1, 0]),
    "band color": (lambda ax, color: ax.fill_between([0, 1], 0, 1, color=color), "r", "b"),
    "rule style": (lambda ax, style: ax.vlines(1, 0, 1, linestyles=style), "dashed", "dotted"),
    "legend keys": (draw_legend, [0, 1], [1, 0]),
    "legend title": (lambda ax, title: ax.legend(ax.plot([1]), ["a"], title=title), "A", "B"),
    "figure legend": (lambda ax, text: ax.figure.legend(ax.plot([1]), [text]), "A", "B"),
    "text position": (draw_value_labels, [0, 1], [1, 0]),
    "text color": (lambda ax, color: ax.text(0, 0, "a", color=color), "red", "blue"),
    "annotated point": (lambda ax, x: ax.annotate("a", (x, 0), (0.5, 0.5), arrowprops={}), 0, 1),
    "arrow direction": (
        lambda ax, style: ax.annotate("", (0, 0), (1, 1), arrowprops={"arrowstyle": style}),
        "->",
        "<-",
    ),
    "title": (lambda ax, title: ax.set_title(title, loc="right"), "A", "B"),
    "axis label": (lambda ax, label: ax.set_ylabel(label), "A", "B"),
    "colormap": (lambda ax, cmap: ax.imshow(GRID, cmap=cmap), "viridis", "viridis_r"),
    "custom colormap": (
        lambda ax, c: ax.pcolormesh(GRID, cmap=create_colormap(c)),
        [*"rb"],
        [*"br"],
    ),
    "norm centre": (lambda ax, centre: ax.imshow(GRID, norm=TwoSlopeNorm(centre, 0, 5)), 2, 3),
    "color range": (lambda ax, vmax: ax.contourf(GRID, vmax=vmax), 4, 8),
    "colorbar label": (lambda ax, text: ax.figure.colorbar(ax.imshow(GRID), label=text), "A", "B"),
    "rgb image": (lambda ax, red: ax.imshow([[[red, 0.0, 0.0]]]), 0.2, 0.9),
    "scale": (lambda ax, s: ax.set(yscale=s, ylim=(1, 9), yticks=[1, 9]), "linear", "log"),
    "inverted axis": (lambda ax, limits: ax.set_xlim(limits), (0, 1), (1, 0)),
    "tick positions": (lambda ax, ticks: ax.set_yticks(ticks, [*"ab"]), [0, 1], [1, 0]),
    "tick format": (lambda ax, top: ax.yaxis.set_major_formatter(PercentFormatter(top)), 1, 100),
    "hidden axis": (lambda ax, state: ax.axis(state), "on", "off"),
    "inset": (lambda ax, y: ax.inset_axes((0, 0, 0.5, 0.5)).plot([1, y, 3]), 1.5, 2.5),
    "patch": (lambda ax, radius: ax.add_artist(Circle((0, 0), radius)), 1, 2),
    "quiver": (lambda ax, u: ax.quiver([0], [0], [u], [1]), 1, -1),
    "table": (lambda ax, text: ax.table([[text]]), "1", "2"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_snapshot_changes_with_meaning(edit):
    plot, old, new = EDITS[edit]
    snapshots = []
    for argument in (old, new):
        figure = Figure()
        plot(figure.subplots(), argument)
        snapshots.append(take_snapshot(figure))
    assert find_differences(*snapshots)


def draw_busy_figure(size):
    figure = Figure(size, layout="constrained")
    left, right = figure.subplots(1, 2)
    draw_legend(left, [0, 1])
    left.annotate("a", (0, 1), (5, 5), textcoords="offset points", arrowprops={})
    left.set(title="Left", xlabel="x", ylabel="y")
    figure.colorbar(right.imshow(GRID), label="z")
    export_svg(figure)
    return plain(snapshot_figure(figure))


def test_snapshot_ignores_layout():
    assert find_differences(draw_busy_figure((6, 3)), draw_busy_figure((9, 5))) == []


def test_snapshot_pairs_legend_keys_with_labels():
    figure = Figure()
    draw_legend(figure.subplots(), [1, 0])
    legend = take_snapshot(figure)["Axes 1"]["Legend 1"]
    pairs = [
        (entry["label"]["text"], *(key["color"] for key in entry["key"]))
        for entry in (legend["entry 1"], legend["entry 2"])
    ]
    assert pairs == [("Up", "#0000ff"), ("Down", "#ff0000")]


def snapshot_waterfall(contributions):
    draw.waterfall(pd.Series(contributions), 0, xlabel="Price", ax=(ax := Figure().subplots()))
    return take_snapshot(ax.figure)


def test_waterfall_snapshot_changes_when_colors_are_swapped(monkeypatch):
    before = snapshot_waterfall([3.0, -2.0])
    monkeypatch.setattr(plots, "ORANGE", draw.BLUE)
    monkeypatch.setattr(plots, "BLUE", draw.ORANGE)
    changes = find_differences(before, snapshot_waterfall([3.0, -2.0]))
    assert f"facecolor: was {draw.ORANGE}, is now {draw.BLUE}" in changes[0]


def test_waterfall_snapshot_ignores_sign_of_rounding_error():
    snapshots = (snapshot_waterfall([3.0, noise]) for noise in (1e-16, -1e-16))
    assert find_differences(*snapshots) == []


def test_snapshot_reads_a_library_figure():
    import shap

    def snapshot_beeswarm(colormap):
        values = np.arange(6.0).reshape(3, 2)
        plt.close("all")  # shap draws on the current figure
        np.random.seed(0)  # shap shuffles the points
        shap.plots.beeswarm(shap.Explanation(values, data=values), color=colormap, show=False)
        snapshot = take_snapshot(plt.gcf())
        plt.close()
        return snapshot

    first, again, reversed_ = map(snapshot_beeswarm, map(plt.get_cmap, ["bwr", "bwr", "bwr_r"]))
    assert find_differences(first, again) == []
    assert "colormap" in find_differences(first, reversed_)[0]
