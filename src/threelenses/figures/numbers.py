"""Numbers as a reader wants to see them."""

import math
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

MINUS = "−"


def true_minus(text: str) -> str:
    """Set each minus sign as one, leaving hyphens alone."""
    return re.sub(r"(?<![\w)])-(?=\$?\.?\d)", MINUS, text)


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def is_positive(value: float, axis_range: float) -> bool:
    """Return True if `value` exceeds the rounding error of an axis that spans `axis_range`.

    The sign of rounding error differs between processors, so it must not choose a colour.
    """
    return bool(value > 1e-9 * axis_range)


def written(value: Any, spec: str = "") -> str:
    """Format one value. A `$` in a format such as `+$,.0f` puts a dollar sign after the sign."""
    if isinstance(value, bool | np.bool_):
        return "Yes" if value else "No"
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if not is_number(value):
        return str(value)
    # Twelve digits drop the noise that would tip a tie one way on one processor only.
    exact = float(f"{value:.12g}") if isinstance(value, float | np.floating) else value
    text = format(exact, spec.replace("$", "") or ("g" if isinstance(exact, float) else ""))
    if not re.search("[1-9]|inf", text):
        text = text.lstrip("+-")
    if "$" in spec:
        text = re.sub(r"^([+-]?)", r"\1$", text)
    return text.replace("-", MINUS)


def fitting_format(values: Iterable[Any]) -> str:
    """One format for a column of numbers: about three digits of its largest, and no more."""
    numbers = [float(value) for value in values if is_number(value) and math.isfinite(value)]
    largest = max(map(abs, numbers), default=0)
    places = 3 if largest < 10 else 2 if largest < 100 else 1 if largest < 1000 else 0
    if 1e-6 < largest < 0.01:
        places = 1 - math.floor(math.log10(largest))
    while places and all(abs(round(n, places - 1) - n) < 1e-9 for n in numbers):
        places -= 1
    # Years read better with no separator.
    years = all(n.is_integer() and 1800 <= n <= 2100 for n in numbers)
    return f"{'' if years else ','}.{places}f"
