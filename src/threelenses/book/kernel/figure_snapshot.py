"""Read all that carries meaning in a drawn matplotlib figure from its tree of artists.

Artists are read by base class and by getter, so a plot from any library is covered. An artist that
is not drawn is left out. Sizes of type and the positions that the layout chooses are not read.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any
from zlib import crc32

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.colorizer import ColorizingArtist
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure, FigureBase
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnnotationBbox, OffsetBox
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle
from matplotlib.table import Cell
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator, LogFormatter, ScalarFormatter

Snapshot = dict[str, Any]

COLOR_PROPERTIES = ("color", "facecolor", "edgecolor", "markerfacecolor", "markeredgecolor")
# Each is read from every artist that has its getter, and omitted while it has one of these values.
STYLE_DEFAULTS: dict[str, tuple[Any, ...]] = {
    "alpha": (None, 1),
    "linestyle": ("-", "solid", [(0.0, None)]),
    "linewidth": (0,),
    "drawstyle": ("default",),
    "marker": ("None", "none", ""),
    "markersize": (6,),
    "fillstyle": ("full",),
    "sizes": ([],),
    "hatch": (None,),
    "fontweight": ("normal",),
    "fontstyle": ("normal",),
    "rotation": (0,),
    "angle": (0,),
}
COLORMAP_SAMPLES = np.linspace(0, 1, 9)


def snapshot_figure(figure: Figure) -> Snapshot:
    """Return the nested snapshot of `figure`, which must have been drawn."""
    return _snapshot_artist(figure, has_position=True)


def find_finest_scale(figure: Figure) -> float:
    """Return the narrowest range of any axis, or 0 if an axis is not linear."""
    return min(
        (
            np.ptp(axis.get_view_interval()) if axis.get_scale() == "linear" else 0
            for axes in figure.axes
            for axis in (axes.xaxis, axes.yaxis)
        ),
        default=1,
    )


def _snapshot_artist(artist: Artist, has_position: bool) -> Snapshot:
    """`has_position` is False within a legend or box, whose layout positions its contents."""
    if isinstance(artist, Axis):
        return _read_axis(artist)
    if isinstance(artist, Legend):
        return _read_legend(artist)
    snapshot = _read_content(artist) | (_read_geometry(artist) if has_position else {})
    snapshot |= _read_style(artist)
    has_position &= not isinstance(artist, OffsetBox | Annotation | Cell)
    counts: Counter[str] = Counter()
    for child in _list_drawn_children(artist):
        kind = type(child).__name__
        counts[kind] += 1
        snapshot[f"{kind} {counts[kind]}"] = _snapshot_artist(child, has_position)
    return snapshot


def _list_drawn_children(artist: Artist) -> list[Artist]:
    """Return the visible children in drawing order, without frames and backgrounds."""
    children: Iterable[Artist | None] = artist.get_children()
    if isinstance(artist, Axes):
        hidden_axis = () if artist.axison else (artist.xaxis, artist.yaxis)
        omitted = {artist.patch, *artist.spines.values(), *hidden_axis}
        children = (child for child in children if child not in omitted)
    elif isinstance(artist, FigureBase):
        children = (child for child in children if child is not artist.patch)  # type: ignore[attr-defined]
    elif isinstance(artist, Text):
        children = (artist.get_bbox_patch(), getattr(artist, "arrow_patch", None))
    elif isinstance(artist, Cell):
        children = (artist.get_text(),)
    drawn = (child for child in children if child is not None and _is_drawn(child))
    return sorted(drawn, key=lambda child: child.get_zorder())


def _is_drawn(artist: Artist) -> bool:
    is_blank = type(artist) is Text and not artist.get_text()
    return artist.get_visible() and not is_blank


def _read_content(artist: Artist) -> Snapshot:
    if isinstance(artist, Text):
        return {"text": artist.get_text()}
    if isinstance(artist, FancyArrowPatch):
        return {"arrow": type(artist.get_arrowstyle()).__name__}
    content: Snapshot = {}
    if isinstance(artist, PathCollection):
        outlines = (np.rint(1000 * np.asarray(path.vertices)) for path in artist.get_paths())
        content["markers"] = [
            f"{crc32(outline.astype('<i4').tobytes()):08x}" for outline in outlines
        ]
    if _is_color_mapped(artist):
        content |= _read_color_mapping(artist)
    return content


def _is_color_mapped(artist: Artist) -> bool:
    return isinstance(artist, ColorizingArtist) and artist.get_array() is not None


def _read_color_mapping(artist: Any) -> Snapshot:
    colormap, norm = artist.get_cmap(), artist.norm
    extremes = [colormap.get_under(), colormap.get_over(), colormap.get_bad()]
    mapping = {
        "values": artist.get_array(),
        "colormap": " ".join(_format_colors([*colormap(COLORMAP_SAMPLES), *extremes])),
        "norm": type(norm).__name__,
    }
    if norm.scaled():
        # Where the norm sends evenly spaced values reveals its centre, exponent or boundaries.
        mapping["range"] = [norm.vmin, norm.vmax]
        mapping["norm samples"] = norm(np.linspace(norm.vmin, norm.vmax, 5)[1:-1])
    return mapping


def _read_geometry(artist: Artist) -> Snapshot:
    """Return the artist's position in its own coordinates, which resizing does not change."""
    if isinstance(artist, Axes):
        cell = artist.get_subplotspec()
        return {"panel": cell.get_geometry()} if cell else {}
    geometry: Snapshot
    if isinstance(artist, Annotation | AnnotationBbox):
        systems = (artist.xycoords, artist.anncoords)
        names = [system if isinstance(system, str | tuple) else "custom" for system in systems]
        geometry = {"anchor": artist.xy, "position": artist.xyann, "coordinates": names}
        return geometry | _read_alignment(artist)
    transform = artist.get_transform()
    if isinstance(artist, Text):
        geometry = {"position": artist.get_unitless_position()} | _read_alignment(artist)
    elif isinstance(artist, Line2D):
        geometry = {"points": np.transpose(artist.get_xydata())}
    elif isinstance(artist, Rectangle):
        geometry = {"box": artist.get_bbox().bounds}
    elif isinstance(artist, Patch):
        geometry = {"vertices": artist.get_patch_transform().transform(artist.get_path().vertices)}
    elif isinstance(artist, QuadMesh):
        corners = np.asarray(artist.get_coordinates())
        geometry = {"columns": corners[0, :, 0], "rows": corners[:, 0, 1]}
    elif isinstance(artist, PathCollection):
        geometry = {"points": np.transpose(artist.get_offsets())}
        transform = artist.get_offset_transform()
    elif isinstance(artist, Collection):
        geometry = {"paths": [np.transpose(path.vertices) for path in artist.get_paths()]}
        geometry |= {"offsets": artist.get_offsets()} if np.any(artist.get_offsets()) else {}
    elif hasattr(artist, "get_extent"):
        geometry = {"extent": artist.get_extent(), "origin": getattr(artist, "origin", None)}
    else:
        return {}
    if isinstance(artist.axes, Axes):
        in_data = transform.contains_branch_separately(artist.axes.transData)
        geometry |= {} if all(in_data) else {"in data coordinates": in_data}
    return geometry


def _read_alignment(artist: Artist) -> Snapshot:
    if not isinstance(artist, Text):
        return {}
    return {"alignment": f"{artist.get_horizontalalignment()} {artist.get_verticalalignment()}"}


def _read_style(artist: Artist) -> Snapshot:
    style = dict(_read_colors(artist))
    for name, defaults in STYLE_DEFAULTS.items():
        if getter := getattr(artist, f"get_{name}", None):
            value = getter()
            value = value.tolist() if isinstance(value, np.ndarray) else value
            if value not in defaults:
                style[name] = value
    return style


def _read_colors(artist: Artist) -> Iterator[tuple[str, Any]]:
    if _is_color_mapped(artist):
        return  # the colours follow from the values, the norm and the colormap
    has_no_marker = isinstance(artist, Line2D) and artist.get_marker() in STYLE_DEFAULTS["marker"]
    for name in COLOR_PROPERTIES[:1] if has_no_marker else COLOR_PROPERTIES:
        getter = getattr(artist, f"get_{name}", None)
        if getter and (colors := _format_colors(getter())):
            yield name, colors[0] if len(set(colors)) == 1 else colors


def _format_colors(colors: Any) -> list[str]:
    """Return each colour as #rrggbb, followed by its alpha if it is not opaque."""
    channels = np.rint(to_rgba_array(colors) * 255).astype(np.uint8)
    return [f"#{row.tobytes().hex().removesuffix('ff')}" for row in channels]


def _read_axis(axis: Axis) -> Snapshot:
    snapshot: Snapshot = {"scale": axis.get_scale(), "limits": axis.get_view_interval()}
    if _is_drawn(axis.label):
        snapshot["label"] = _snapshot_artist(axis.label, has_position=False)
    labels = [label for label in axis.get_ticklabels(which="both") if label.get_text()]
    dimension = int(axis.axis_name == "y")  # type: ignore[attr-defined]
    ticks: list[list[Any]] = [
        [label.get_text(), label.get_position()[dimension], *_read_style(label).values()]
        for label in labels
    ]
    # Automatic numeric ticks follow from the limits, and would defeat a figure's tolerance.
    is_numeric = isinstance(axis.get_major_formatter(), ScalarFormatter | LogFormatter) or all(
        text.replace(",", "").replace("−", "-") == f"{round(position, 12) + 0:.10g}"
        for text, position, *_ in ticks
    )
    is_automatic = ticks and is_numeric and not isinstance(axis.get_major_locator(), FixedLocator)
    return snapshot | {"ticks": "automatic" if is_automatic else ticks}


def _read_legend(legend: Legend) -> Snapshot:
    """Return each label with the styles of the key's artists, which are drawn beside it."""
    snapshot: Snapshot = {"title": legend.get_title().get_text()}
    labels = legend.get_texts()
    for box in legend.findobj(OffsetBox):
        parts = [part for child in box.get_children() for part in child.get_children()]
        for label in (part for part in parts if part in labels):
            key = (part for part in parts if part is not label and _is_drawn(part))
            snapshot[f"entry {labels.index(label) + 1}"] = {
                "label": _snapshot_artist(label, has_position=False),
                "key": [_snapshot_artist(part, has_position=False) for part in key],
            }
    return snapshot
