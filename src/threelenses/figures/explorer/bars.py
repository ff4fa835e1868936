"""Panels of named rows: bars from zero, and waterfalls."""

from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd

from ..layout import largest, steps
from ..numbers import written
from .panel import Panel, Scale, Scales


class Bars(Panel):
    """Labelled bars, in the order given.

    With a `+` in `fmt`, orange is up and blue is down. `flags` maps a row to a short warning, and
    hatches its bar. `marks` maps a row to a value, such as the truth, drawn as a tick.
    """

    kind = "rows"

    def __init__(
        self,
        values: pd.Series | Mapping[str, float],
        *,
        axis: str,
        title: str = "",
        note: str = "",
        fmt: str = ".2f",
        errors: pd.Series | Mapping[str, float] | None = None,
        marks: pd.Series | Mapping[str, float] | None = None,
        flags: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(title, note)
        self.values, self.errors, self.marks = map(_by_name, (values, errors, marks))
        self.axis, self.fmt, self.flags = axis, fmt, dict(flags or {})

    def widen(self, scales: Scales) -> None:
        ends = [
            value + side * self.errors.get(name, 0)
            for name, value in self.values.items()
            for side in (-1, 1)
        ]
        scales[self.axis].include([0, *ends, *self.marks.values()], self.values)

    def data(self) -> dict[str, Any]:
        extras = {"errors": self.errors, "marks": self.marks, "flags": self.flags}
        return {self.axis: self.values} | {name: value for name, value in extras.items() if value}

    def body(self, scales: Scales) -> str:
        scale, rows = scales[self.axis], []
        for name, value in self.values.items():
            tone = scale.choose_tone(value) if "+" in self.fmt else "down"
            shapes = _shape("zero", scale, 0)
            shapes += _shape(tone + (" tl-flagged" if name in self.flags else ""), scale, 0, value)
            if name in self.errors:
                error = self.errors[name]
                shapes += _shape("error", scale, value - error, value + error)
            if name in self.marks:
                shapes += _shape("mark", scale, self.marks[name])
            # Beside its bar a value could cover the tick, so with ticks the values form a column.
            at = 100 if self.marks else scale.percent(max(0, value + self.errors.get(name, 0)))
            rows.append(_row(name, shapes, written(value, self.fmt), at))
        flags = "".join(f'<p class="tl-flag">{escape(text)}</p>' for text in self.flags.values())
        return _chart(rows, scale, self.axis) + flags


class Waterfall(Panel):
    """The walk from a baseline to a prediction: the `top` largest steps, or all in given order."""

    kind = "rows"

    def __init__(
        self,
        contributions: pd.Series,
        baseline: float,
        *,
        axis: str,
        title: str = "",
        note: str = "",
        fmt: str = ".2f",
        top: int | None = None,
    ) -> None:
        super().__init__(title, note)
        self.shown = contributions if top is None else largest(contributions, top)
        self.baseline, self.axis, self.fmt = baseline, axis, fmt
        self.starts, self.total = steps(self.shown, baseline)

    def widen(self, scales: Scales) -> None:
        labels = ["Prediction", *map(str, self.shown.index)]
        scales[self.axis].include([*self.starts, self.total], labels)

    def data(self) -> dict[str, Any]:
        ends = {"Baseline": self.baseline}, {"Prediction": self.total}
        return {self.axis: ends[0] | _by_name(self.shown) | ends[1]}

    def body(self, scales: Scales) -> str:
        scale = scales[self.axis]

        def end(name: str, value: float) -> str:
            dot, text = _shape("dot", scale, value), written(value, self.fmt)
            return _row(name, dot, text, scale.percent(value), " tl-end")

        middle = [
            _row(
                str(name),
                _shape("joint", scale, start)
                + _shape(scale.choose_tone(value), scale, start, start + value),
                written(value, "+" + self.fmt),
                scale.percent(max(start, start + value)),
            )
            for (name, value), start in zip(self.shown.items(), self.starts, strict=True)
        ]
        rows = [end("Baseline", self.baseline), *middle, end("Prediction", self.total)]
        return _chart(rows, scale, self.axis)


def _by_name(values: pd.Series | Mapping[str, float] | None) -> dict[str, float]:
    if values is None:
        return {}
    named = {str(name): float(value) for name, value in values.items()}
    if len(named) < len(values):
        raise ValueError("Two rows of a panel have the same name, so one would be hidden.")
    return named


def _shape(kind: str, scale: Scale, *ends: float) -> str:
    left, right = scale.percent(min(ends)), scale.percent(max(ends))
    width = f";width:{right - left:.1f}%" if len(ends) > 1 else ""
    return f'<i class="tl-{kind}" style="left:{left:.1f}%{width}"></i>'


def _row(name: str, shapes: str, value: str, at: float, extra: str = "") -> str:
    return (
        f'<div class="tl-row{extra}"><span class="tl-name">{escape(name)}</span>'
        f'<span class="tl-track">{shapes}'
        f'<span class="tl-value" style="left:{at:.1f}%">{value}</span></span></div>'
    )


def _chart(rows: list[str], scale: Scale, axis: str) -> str:
    return "\n".join(
        [
            f'<div class="tl-chart" style="--tl-letters:{scale.label_length}">',
            *rows,
            f'<div class="tl-row" aria-hidden="true"><span class="tl-ticks">'
            f'{scale.tick_labels("left")}</span></div><p class="tl-axis">{escape(axis)}</p></div>',
        ]
    )
