"""Turn what a cell displays into markup for the page and data for the record."""

import math
from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import Code, Markdown
from matplotlib.figure import Figure

from threelenses.figures import Explorer, Pictures, Table
from threelenses.figures.explorer.panel import Panel
from threelenses.figures.numbers import true_minus, written
from threelenses.figures.questions import Question
from threelenses.methods.result import Result

from .drawing import export_narrow_svg, export_svg
from .figure_snapshot import find_finest_scale, snapshot_figure
from .legacy_snapshot import snapshot_figure_as_format_2


def describe(shown: Any) -> dict[str, Any]:
    """The `kind` of an output, what is needed to present it, and its unrounded `data`."""
    if isinstance(shown, Figure):
        return _describe_figure(shown)
    if isinstance(shown, Explorer):
        return {"kind": "explorer", "data": shown.record(), **shown.parts(), "is_panel": True}
    if isinstance(shown, Question):
        markup, faults = shown.markup, shown.faults()
        return {"kind": "question", "data": shown.record(), "html": markup, "faults": faults}
    if isinstance(shown, pd.DataFrame | pd.Series):
        return describe(Table(shown))
    if isinstance(shown, Table):
        return {"kind": "table", "data": shown.data(), "html": shown.html({})}
    if isinstance(shown, Panel):
        kind = "pictures" if isinstance(shown, Pictures) else "table"
        return {"kind": kind, "data": shown.record(), "html": shown.alone(), "is_panel": True}
    if isinstance(shown, Result):
        part = shown.preview()
        table, words = describe(Table(part, note=part.attrs["note"])), true_minus(shown.description)
        html = f'<p class="result-description">{escape(words)}</p>{table["html"]}'
        return {"kind": "table", "data": {"description": words, **table["data"]}, "html": html}
    if isinstance(shown, Code):
        return {"kind": "source", "data": shown.data, "text": shown.data}
    if isinstance(shown, Markdown):
        return {"kind": "markdown", "data": shown.data, "text": shown.data}
    if pd.api.types.is_scalar(shown):
        text = str(shown) if isinstance(shown, bool | np.bool_) else written(shown)
        return {"kind": "text", "data": shown, "text": text}
    return {"kind": "repr", "data": None, "text": type(shown).__name__}


def _describe_figure(figure: Figure) -> dict[str, Any]:
    """The steps are ordered: drawing resolves lazy artists, and the narrow export edits them."""
    return {
        "kind": "figure",
        "format_2_data": plain(snapshot_figure_as_format_2(figure)),
        "scale": find_finest_scale(figure),
        "wide": export_svg(figure),
        "data": plain(snapshot_figure(figure)),
        "narrow": export_narrow_svg(figure),
    }


def plain(value: Any) -> Any:
    """Reduce a value to what JSON holds. Ten digits are far finer than the record's tolerance."""
    # Floats and strings come first because a figure or explorer holds thousands of them.
    if isinstance(value, float):
        return float(f"{value:.10g}") if math.isfinite(value) else str(value)
    if type(value) in (str, int):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic | pd.Index | pd.Series):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, int | str) else str(value)
