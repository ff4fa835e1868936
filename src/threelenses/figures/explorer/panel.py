"""What every panel of an explorer has, and the two panels that are only text."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ..component import STYLES
from ..numbers import is_positive, true_minus, written


class Scale:
    """One axis, wide enough for every state, so that it holds still."""

    def __init__(self) -> None:
        self.low, self.high = np.inf, -np.inf
        self.label_length = 0

    def include(self, values: ArrayLike, labels: Iterable[str] = ()) -> None:
        numbers = np.asarray(values, float).round(10)
        if not np.isfinite(numbers).all():
            raise ValueError("An explorer cannot draw a missing or infinite value.")
        self.low = min(self.low, numbers.min(initial=np.inf))
        self.high = max(self.high, numbers.max(initial=-np.inf))
        self.label_length = max([self.label_length, *map(len, labels)])

    def choose_tone(self, value: float) -> str:
        """Return the CSS class suffix for the sign of `value`: "up" or "down"."""
        return "up" if is_positive(value, (self.high - self.low) or 1) else "down"

    def percent(self, values: Any) -> Any:
        """How far along the axis each value lies, leaving a small margin at both ends."""
        return 2 + 96 * (values - self.low) / ((self.high - self.low) or 1)

    @cached_property
    def ticks(self) -> dict[float, str]:
        """Round values in range, fewer of them when they are long to write."""
        count = 3 if max(-self.low, self.high) >= 1000 else 5
        values = MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(self.low, self.high)
        inside = [value for value in values if 0 <= self.percent(value) <= 100]
        years = 1800 <= self.low <= self.high <= 2100
        return {value: written(round(value, 10), ".10g" if years else ",.10g") for value in inside}

    def tick_labels(self, side: str, named: Mapping[float, str] | None = None) -> str:
        return "".join(
            f'<span style="{side}:{self.percent(value):.1f}%">{escape(text)}</span>'
            for value, text in (named or self.ticks).items()
        )


# Keyed by axis label: axes with the same label share a range, across panels and states.
Scales = Mapping[str, Scale]


class Panel(ABC):
    """One titled part of an explorer's picture. Lines of its HTML are shared between states."""

    kind = "wide"

    def __init__(self, title: str = "", note: str = "") -> None:
        self.title, self.note = title, true_minus(note)

    def widen(self, scales: Scales) -> None:  # noqa: B027 (text panels have no axes)
        """Stretch the shared axes over this panel's values."""

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """The unrounded values shown."""

    @abstractmethod
    def body(self, scales: Scales) -> str:
        """The picture, as HTML."""

    def record(self) -> dict[str, Any]:
        return {"title": self.title, **self.data(), "note": self.note}

    def html(self, scales: Scales) -> str:
        title = f'<p class="tl-title">{escape(self.title)}</p>' if self.title else ""
        note = f'<p class="tl-note">{escape(self.note)}</p>' if self.note else ""
        opening = f'<div class="tl-panel tl-{self.kind}" data-title="{escape(self.title)}">'
        return f"{opening}{title}\n{self.body(scales)}\n{note}</div>"

    def alone(self) -> str:
        """The panel outside any explorer."""
        scales: dict[str, Scale] = defaultdict(Scale)
        self.widen(scales)
        return f'<div class="tl-component">{self.html(scales)}</div>'

    def _repr_html_(self) -> str:
        return f"<style>{STYLES}</style>{self.alone()}"


class Steps(Panel):
    """A calculation, left to right: each step's name and its written result."""

    def __init__(self, steps: Mapping[str, str], *, title: str = "", note: str = "") -> None:
        super().__init__(title, note)
        self.steps = {true_minus(name): true_minus(value) for name, value in steps.items()}

    def data(self) -> dict[str, Any]:
        return dict(self.steps)

    def body(self, scales: Scales) -> str:
        items = "\n".join(
            f"<li><span>{escape(name)}</span><strong>{escape(value)}</strong></li>"
            for name, value in self.steps.items()
        )
        return f'<ol class="tl-steps">\n{items}\n</ol>'


class Verdict(Panel):
    """Tests that a state passes or fails: each one's wording, and whether it holds."""

    def __init__(self, tests: Mapping[str, bool], *, title: str = "", note: str = "") -> None:
        super().__init__(title, note)
        self.tests = {true_minus(text): bool(holds) for text, holds in tests.items()}

    def data(self) -> dict[str, Any]:
        return dict(self.tests)

    def body(self, scales: Scales) -> str:
        items = "\n".join(
            f'<li class="tl-{"pass" if holds else "fail"}">'
            f"{escape(text)} <strong>{written(holds)}</strong></li>"
            for text, holds in self.tests.items()
        )
        return f'<ul class="tl-verdict">\n{items}\n</ul>'
