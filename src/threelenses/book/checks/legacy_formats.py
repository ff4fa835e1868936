"""Compare a page with a record or notebook of format 1, on everything that such a file holds.

Authors keep these files for their own pages.
"""

from typing import Any

from ..notebooks.install import CELL_ID

Record = dict[str, Any]
HOW_TO_INSTALL = "> This notebook is a page of the book *Three Lenses*."


def reduce_to_format_1(record: Record) -> Record:
    """Return the part of a record of format 1 or 2 that both formats hold."""
    common = {}
    for name, data in record.items():
        if name.startswith("question: "):
            common[name] = {key: data[key] for key in data if key not in ("tolerance", "places")}
        elif name.startswith("figure: "):
            common[name] = {key: _without_numeric_ticks(part) for key, part in data.items()}
        elif not name.startswith("tiny numbers in "):
            common[name] = data
    return common


def _without_numeric_ticks(axes: Any) -> Any:
    if not isinstance(axes, dict):
        return axes
    named = [tick for tick in axes.get("ticks", []) if any(map(str.isalpha, tick))]
    return {key: part for key, part in axes.items() if key != "ticks"} | {"ticks": named}


def comparable_notebook(notebook: Record) -> Record:
    """Format 1 has no install cell, and so its preface says something else about installing."""
    cells = [
        cell | {"metadata": {}, "source": _without_how_to_install(cell["source"])}
        for cell in notebook["cells"]
        if not cell["id"].startswith(CELL_ID)
    ]
    return notebook | {"cells": cells, "metadata": {}}


def _without_how_to_install(lines: list[str]) -> list[str]:
    return [line for line in lines if not line.startswith(HOW_TO_INSTALL)]
