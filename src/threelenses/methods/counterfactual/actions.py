"""What may change in a column, and what each change costs."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from threelenses.models.frames import listing, require_choice

MAX_VALUES = 100_001
FEW_VALUES = 200
GRID_POINTS = 500
LARGEST_WHOLE = 2**53  # beyond it, floats skip some integers
DECIMALS = 6  # what pandas displays


@dataclass(frozen=True, kw_only=True)
class Action:
    """The changes allowed in one column. Keeping the present value is always allowed too.

    Give `values` for a list of choices, or `low` and `high` for any number between them. A bound
    that is left out is no limit. A column of integers stays whole, so make it a float column if
    fractions are allowed. If the model reads the column as a category, a range allows only the
    levels that it was fitted on, and any other level in `values` is refused. CatBoost cannot
    list its levels, so give it `values`. Where it records only some levels, the others must be
    categories of the column's dtype.

    Changing a number costs the size of the change divided by `scale`. Switching a category, or
    filling in a missing value, costs `1 / scale`. With `ordered=True` the categories in `values`
    are the rungs of a ladder, and each rung climbed costs that much.

    `direction="up"` or `"down"` makes the change one-way. For categories, up means later in
    `values`.
    """

    values: Iterable[Any] | None = None
    low: float | None = None
    high: float | None = None
    scale: float = 1.0
    direction: str | None = None
    ordered: bool = False

    def __post_init__(self) -> None:
        require_choice(self.direction, [None, "up", "down"], "An action's direction")
        if not is_number(self.scale) or not 0 < self.scale < np.inf:
            raise ValueError(f"scale must be a positive number, not {self.scale!r}.")
        bounds = [bound for bound in (self.low, self.high) if bound is not None]
        if not all(is_number(bound) and not np.isnan(bound) for bound in bounds):
            raise ValueError(f"low and high must be numbers, not {listing(bounds)}.")
        if bounds != sorted(bounds) or self.low == np.inf or self.high == -np.inf:
            raise ValueError(f"No number lies between low={self.low} and high={self.high}.")
        if self.values is None:
            if self.ordered:
                raise ValueError("ordered=True needs values, from the lowest to the highest.")
            return
        if bounds:
            raise ValueError("Give an action either values, or low and high, but not both.")
        if isinstance(self.values, str) or not isinstance(self.values, Iterable):
            raise TypeError(f"values must be a list, such as [{self.values!r}].")
        unordered = isinstance(self.values, set | frozenset)
        values = tuple(islice(self.values, MAX_VALUES + 1))
        if unordered and (self.ordered or self.direction) and not all(map(is_number, values)):
            raise TypeError("A set has no order. List the values from the lowest to the highest.")
        if not 0 < len(values) <= MAX_VALUES:
            raise ValueError(
                f"values must hold from 1 to {MAX_VALUES:,} choices. Leave a column out to lock "
                "it, and use larger steps, or low and high, for a long run of numbers."
            )
        object.__setattr__(self, "values", tuple(sorted(values, key=str)) if unordered else values)


@dataclass
class Choices:
    """One person's options in a column, cheapest first. A setting is a position among them.

    Position 0 is the present value. `complete` is false for a sample from an interval.
    """

    name: Hashable
    values: Any  # a pandas array of the column's dtype
    prices: np.ndarray
    complete: bool = True
    kept: np.ndarray | None = None  # the positions that `only` chose
    now = 0.0

    def at(self, settings: np.ndarray) -> Any:
        """The column's values at these settings."""
        return self.values.take(settings.astype(int))

    def cost(self, settings: np.ndarray) -> np.ndarray:
        """The cost of moving to each setting."""
        return self.prices[settings.astype(int)]

    def only(self, positions: np.ndarray) -> "Choices":
        """Some of the options."""
        return Choices(
            self.name, self.at(positions), self.prices[positions], self.complete, positions
        )

    def origin(self, setting: int) -> int:
        """An option's position in the list from which these were chosen."""
        return setting if self.kept is None else int(self.kept[setting])

    def listed(self, most: int = MAX_VALUES) -> "Choices":
        """The options as a list, which they already are."""
        return self


@dataclass
class Interval:
    """One person's range in a numeric column. A setting is the number itself."""

    name: Hashable
    dtype: Any
    now: float
    low: float
    high: float
    scale: float

    @property
    def whole(self) -> bool:
        """Whether the column holds integers."""
        return pd.api.types.is_integer_dtype(self.dtype)

    def at(self, settings: np.ndarray) -> Any:
        """The column's values at these settings."""
        return pd.Series(settings).astype(self.dtype).array

    def cost(self, settings: np.ndarray) -> np.ndarray:
        """The cost of moving to each setting."""
        return np.abs(settings - self.now) / self.scale

    def snap(self, settings: np.ndarray) -> np.ndarray:
        """Round away from the present value, to allowed numbers that can be written down."""
        change = settings - self.now
        # A very small change needs more decimal places to keep its first four digits.
        size = np.where(change == 0, 1, np.maximum(np.abs(change), 1e-300))
        places = np.maximum(DECIMALS, 4 - np.ceil(np.log10(size)))
        unit = 1.0 if self.whole else 10.0**places
        side = np.sign(change)
        rounded = side * np.ceil(side * settings * unit - 1e-6) / unit + 0.0
        held = self.at(np.clip(rounded, self.low, self.high)).to_numpy(dtype=float)
        return np.where(change == 0, self.now, held)

    def listed(self, most: int = MAX_VALUES) -> Choices:
        """Every whole number in the range if there are few enough, or else a spread of points."""
        complete = self.whole and self.high - self.low < min(most, MAX_VALUES)
        if complete:
            points = np.arange(self.low, self.high + 1)
        else:
            centre = np.clip(np.nan_to_num(self.now), self.low, self.high)
            steps = max(abs(centre), self.scale) * np.geomspace(1e-4, 1e4, GRID_POINTS // 2)
            ends = np.array([self.low, self.high])
            limit = LARGEST_WHOLE if self.whole else np.inf
            ends = np.where(np.abs(ends) < limit, ends, centre + steps[-1] * np.array([-1, 1]))
            spread = np.r_[
                np.linspace(ends[0], ends[1], GRID_POINTS + 1), centre - steps, centre + steps
            ]
            inside = np.clip(spread, self.low, self.high)
            points = np.unique(self.snap(inside))
        points = points[points != self.now]
        points = np.r_[self.now, points[np.argsort(self.cost(points), kind="stable")]]
        return Choices(self.name, self.at(points), self.cost(points), complete)


Lever = Choices | Interval


def is_number(value: Any) -> bool:
    """Whether this is an amount. True and False are not."""
    return isinstance(value, Real) and not isinstance(value, bool)


def lever(column: pd.Series, action: Action, levels: list[Any] | None) -> Lever:
    """Apply an action to the one value in `column`. `levels` is set for a category."""
    name, now = column.name, column.iloc[0]
    if not isinstance(action, Action):
        raise TypeError(f"The action for {name!r} must be an Action, not {type(action).__name__}.")
    if pd.isna(now) and action.direction:
        raise ValueError(f"{name!r} is missing, so it has no up or down. Leave out its direction.")
    # NaN also marks a gap in a column of text, and then only the choices tell.
    shown = action.values if pd.isna(now) and action.values is not None else [now]
    numeric = column.dtype.kind in "iuf" or (column.dtype == object and all(map(is_number, shown)))
    if action.values is not None:
        choices = _choices(column, action, numeric)
        if levels is not None:
            _require_known(choices, levels)
        return choices
    if not numeric:
        raise ValueError(f"{name!r} does not hold numbers. List its choices: Action(values=[...]).")

    if levels is not None:
        low = -np.inf if action.low is None else action.low
        high = np.inf if action.high is None else action.high
        inside = [v for v in levels if _holds(column.dtype, v, numeric) and low <= v <= high]
        if not inside:
            return Choices(name, column.array, np.zeros(1))
        return _choices(column, replace(action, values=inside, low=None, high=None), numeric)
    if column.dtype.kind in "iu":
        ends = [0 if pd.isna(now) else abs(int(now)), action.low or 0, -(action.high or 0)]
        if max(ends) > LARGEST_WHOLE:
            raise ValueError(
                f"The numbers in {name!r} are too large to change by a measured amount. "
                "List its choices, as in Action(values=range(first, last, step)), or fit the "
                "model on a larger unit, such as seconds for nanoseconds."
            )
    low, high = _bounds(column, action)
    if low > high:
        return Choices(name, column.array, np.zeros(1))
    if pd.isna(now):
        if action.low is None or action.high is None or not np.isfinite(high - low):
            raise ValueError(f"{name!r} is missing, so its action needs both low and high.")
        points = Interval(name, column.dtype, low, low, high, action.scale).listed()
        filled = _choices(column, Action(values=points.values, scale=action.scale), numeric)
        return Choices(name, filled.values, filled.prices, points.complete)
    if not np.isfinite(now):
        raise ValueError(f"{name!r} is {now}, which is too large to change by a measured amount.")
    if low == high:
        return _choices(column, Action(values=[low], scale=action.scale), numeric)
    interval = Interval(name, column.dtype, float(now), low, high, action.scale)
    return interval.listed() if interval.whole and high - low < FEW_VALUES else interval


def _require_known(choices: Choices, levels: list[Any]) -> None:
    """A model may ignore a level that it has never seen, or read it as missing, in silence."""
    known = set(levels)
    if unknown := [value for value in choices.values[1:] if value not in known]:
        raise ValueError(
            f"The model never saw {listing(unknown, 3)} in {choices.name!r}. "
            f"It knows {listing(levels)}."
        )


def _bounds(column: pd.Series, action: Action) -> tuple[float, float]:
    """The action's limits, moved inwards to numbers that the column can hold."""
    low = -np.inf if action.low is None else float(action.low)
    high = np.inf if action.high is None else float(action.high)
    if action.direction == "up":
        low = max(low, float(column.iloc[0]))
    if action.direction == "down":
        high = min(high, float(column.iloc[0]))
    dtype = np.dtype(getattr(column.dtype, "numpy_dtype", column.dtype))
    if dtype.kind in "iu":
        least, most = (
            max(np.iinfo(dtype).min, -LARGEST_WHOLE),
            min(np.iinfo(dtype).max, LARGEST_WHOLE),
        )
        return float(np.ceil(max(low, least))), float(np.floor(min(high, most)))
    if dtype.kind == "f":
        held = np.array([low, high], dtype)
        outside = [float(held[0]) < low, float(held[1]) > high]
        low, high = np.where(outside, np.nextafter(held, np.array([np.inf, -np.inf], dtype)), held)
    return float(low), float(high)


def _choices(column: pd.Series, action: Action, numeric: bool) -> Choices:
    name, now, dtype = column.name, column.iloc[0], column.dtype
    wanted = pd.Series(list(action.values or ()), dtype=object).drop_duplicates()
    if wanted.isna().any():
        raise ValueError(f"The values for {name!r} include a missing value, which is no action.")
    if unfit := [value for value in wanted if not _holds(dtype, value, numeric)]:
        raise ValueError(
            f"{name!r} has dtype {dtype}, which cannot hold {listing(unfit, 3)}. "
            "Correct the values, or convert the column with astype."
        )
    values = wanted.astype(dtype)
    change: np.ndarray
    if pd.isna(now):
        change = np.ones(len(values))
    elif numeric and not action.ordered:
        exact = (
            int if dtype.kind in "iu" else float
        )  # large integers differ by less than a float can
        change = np.array([exact(value) - exact(now) for value in values], dtype=float)
    elif action.ordered or action.direction:
        if now not in list(values):
            raise ValueError(f"To place {name!r} in order, its values must include {now!r}.")
        change = np.arange(len(values)) - list(values).index(now)
        change = change if action.ordered else np.sign(change)
    else:
        change = (values != now).to_numpy(dtype=float)

    allowed = np.flatnonzero(
        {None: change != 0, "up": change > 0, "down": change < 0}[action.direction]
    )
    sizes = np.abs(change[allowed])
    allowed = allowed[sizes.argsort(kind="stable")]
    options = pd.concat([column, values.iloc[allowed]]).astype(dtype)
    return Choices(name, options.array, np.r_[0, np.abs(change[allowed])] / action.scale)


def _holds(dtype: Any, value: Any, numeric: bool) -> bool:
    if isinstance(dtype, pd.CategoricalDtype):
        return value in dtype.categories
    if isinstance(dtype, pd.StringDtype):
        return isinstance(value, str)
    if dtype.kind == "b":
        return value in (False, True)
    if numeric and not (isinstance(value, Real) and np.isfinite(float(value))):
        return False
    if dtype.kind in "iu":
        limits = np.iinfo(getattr(dtype, "numpy_dtype", dtype))
        return value == int(value) and limits.min <= value <= limits.max
    return True
