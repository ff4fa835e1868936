"""The part of the build that runs inside a page's kernel, and reports back as JSON."""

import ast
import sys
import time
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import Math, publish_display_data

from threelenses.figures.numbers import true_minus, written

from . import conditions, reads
from .outputs import describe, plain

MIME = "application/vnd.threelenses+json"


def _shell() -> Any:
    return get_ipython()


def _report(**fields: Any) -> None:
    publish_display_data({MIME: plain(fields)})


def start(rasterize_figures: bool) -> None:
    """Make everything that the page displays arrive with the data behind it.

    pyplot rasterizes each figure after its cell, and nothing shows the result. That is skipped
    unless `rasterize_figures` is True, because it affects layout and so a record of format 1 or 2.
    """
    if not rasterize_figures:
        plt.switch_backend(plt.get_backend())  # or the first figure would install the hook again
        plt.uninstall_repl_displayhook()
    _shell().display_formatter.format = lambda shown, **_: ({MIME: plain(describe(shown))}, {})
    _shell().InteractiveTB.set_mode("Plain")
    reads.watch()


def report_values(roles: list[str]) -> None:
    _report(values={text: _evaluate_role(text) for text in roles})


def _evaluate_role(text: str) -> dict[str, Any]:
    """Evaluate an `{eval}` role: an expression, then optionally a colon and a format."""
    expression, spec = text, ""
    try:
        ast.parse(text, mode="eval")
    except SyntaxError:
        expression, _, spec = text.rpartition(":")
    value = eval(expression or text, {"Math": Math} | _shell().user_ns)
    if isinstance(value, Math):
        return {"value": value.data, "tex": value.data}
    if isinstance(value, list | tuple | pd.Index):
        *others, last = [_written(item, spec) for item in value]
        return {"value": value, "text": f"{', '.join(others)} and {last}" if others else last}
    return {"value": value, "text": _written(value, spec)}


def _written(value: Any, spec: str) -> str:
    if not pd.api.types.is_scalar(value) or pd.isna(value):
        raise TypeError(f"An inline value must be a number, text or a list of them: {value!r}")
    return true_minus(written(value, spec))


def report_verdicts(check_conditions: list[str]) -> None:
    _report(verdicts=list(map(_evaluate_condition, check_conditions)))


def _evaluate_condition(condition: str) -> dict[str, Any]:
    try:
        return {"holds": conditions.holds(condition, _shell().user_ns)}
    except conditions.CannotFail as reason:
        return {"refused": str(reason)}


def finish() -> None:
    """Report the files and top-level modules that the page used, and what it cost to run."""
    _report(
        files=reads.files_read(),
        modules=sorted({name.partition(".")[0] for name in [*sys.modules]}),
        seconds=time.process_time(),
        megabytes=_peak_megabytes(),
    )


def _peak_megabytes() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
