"""A figure as records of formats 1 and 2 hold it: its numbers and words, without its styles."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle
from matplotlib.ticker import FixedLocator


def snapshot_figure_as_format_2(figure: Figure) -> dict[str, Any]:
    """Return the snapshot of `figure`, which must not have been exported yet."""
    data = {f"axes {number}": _axes(axes) for number, axes in enumerate(figure.axes, 1)}
    legends = [text for legend in figure.legends for text in legend.get_texts()]
    return data | _present({"texts": [text.get_text() for text in [*figure.texts, *legends]]})


def _axes(axes: Axes) -> dict[str, Any]:
    legend = axes.get_legend()
    titles = [axes.get_title("left"), axes.get_title(), axes.get_title("right")]
    return _present(
        {
            "labels": [text for text in [*titles, axes.get_xlabel(), axes.get_ylabel()] if text],
            "limits": [*axes.get_xlim(), *axes.get_ylim()],
            "ticks": [*_named_ticks(axes.xaxis), *_named_ticks(axes.yaxis)],
            "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
            "texts": [text.get_text() for text in axes.texts],
            "lines": [np.transpose(line.get_xydata()) for line in axes.lines],
            "shapes": [_shape(patch) for patch in axes.patches],
            "collections": [_collection(collection) for collection in axes.collections],
            "images": [image.get_array() for image in axes.images],
        }
    )


def _named_ticks(axis: Axis) -> list[str]:
    """Automatic ticks follow from the limits. Chosen ones say which bar is which."""
    chosen = isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator)
    names = [label.get_text() for label in axis.get_ticklabels()]
    return [name for name in names if chosen or any(map(str.isalpha, name))]


def _shape(patch: Patch) -> Any:
    if isinstance(patch, Rectangle):
        return [*patch.get_xy(), patch.get_width(), patch.get_height()]
    if isinstance(patch, FancyArrowPatch):
        return np.asarray(patch.get_path().vertices)[0]
    return patch.get_patch_transform().transform(patch.get_path().vertices)


def _collection(collection: Collection) -> dict[str, Any]:
    places: Any
    if isinstance(collection, PathCollection):
        places = np.transpose(collection.get_offsets())
    elif isinstance(collection, QuadMesh):
        places = np.asarray(collection.get_coordinates())[[0, -1], [0, -1]]
    else:
        places = [path.vertices for path in collection.get_paths()]
    return {"places": places, "shades": collection.get_array()}


def _present(parts: dict[str, list[Any]]) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part}
