"""A panel of sentences, with each word tinted by a number."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd

from ..numbers import true_minus, written
from .panel import Panel, Scale, Scales

DEEPEST_TINT = 50  # per cent; any deeper and the word loses its contrast


class Words(Panel):
    """Each line is a name, and a series of numbers whose index is the words, repeats and all.

    Orange is up and blue is down. `axis` says what the numbers are. Panels with the same `axis`
    share one depth of tint, in all states.
    """

    def __init__(
        self,
        lines: Mapping[str, pd.Series],
        *,
        axis: str,
        title: str = "",
        note: str = "",
        fmt: str = "+.2f",
    ) -> None:
        super().__init__(title, note)
        self.lines = {true_minus(name): line.astype(float) for name, line in lines.items()}
        self.axis, self.fmt = axis, fmt

    def widen(self, scales: Scales) -> None:
        for line in self.lines.values():
            scales[self.axis].include([0, *line])

    def data(self) -> dict[str, Any]:
        lines = {name: [*map(list, line.items())] for name, line in self.lines.items()}
        return {self.axis: lines}

    def body(self, scales: Scales) -> str:
        parts = []
        for name, line in self.lines.items():
            words = (self._word(str(w), value, scales[self.axis]) for w, value in line.items())
            parts += [f'<p class="tl-said">{escape(name)}</p><p class="tl-phrase">', *words, "</p>"]
        return "\n".join([*parts, f'<p class="tl-note">Under each word: {escape(self.axis)}</p>'])

    def _word(self, word: str, value: float, scale: Scale) -> str:
        tint = DEEPEST_TINT * abs(value) / (max(-scale.low, scale.high) or 1)
        return (
            f'<span class="tl-word tl-{scale.choose_tone(value)}" '
            f'style="--tl-tint:{tint:.0f}%"><span>{escape(word)}</span> '
            f"<small>{written(value, self.fmt)}</small></span>"
        )
