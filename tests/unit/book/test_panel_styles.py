"""The record of an explorer or panel holds how it is drawn."""

import numpy as np
import pandas as pd
import pytest

from threelenses import figures as draw
from threelenses.book.checks.panel_styles import summarize_styles
from threelenses.book.kernel.outputs import describe
from threelenses.figures.explorer import pictures
from threelenses.figures.explorer.panel import Scale


def summarize(panel):
    return summarize_styles(describe(panel))


def create_plot(colors=(draw.BLUE, draw.ORANGE), dashed=False, tick="Low", height=2.0):
    lines = (draw.Line([0, 1], [1, height], color=color, dashed=dashed) for color in colors)
    return draw.Plot(*lines, x="x", y="y", xticks={0: tick})


def create_waterfall(second=-2.0):
    return draw.Waterfall(pd.Series({"a": 3.0, "b": second}), 0, axis="Price")


@pytest.mark.parametrize(
    "edit", [{"colors": (draw.ORANGE, draw.BLUE)}, {"dashed": True}, {"tick": "High"}]
)
def test_summary_changes_with_style(edit):
    assert summarize(create_plot(**edit)) != summarize(create_plot())


def test_summary_ignores_values_and_rounding_error():
    assert summarize(create_plot(height=2.6)) == summarize(create_plot())
    assert summarize(create_waterfall(1e-16)) == summarize(create_waterfall(-1e-16))


def test_summary_changes_when_waterfall_tones_are_swapped(monkeypatch):
    before = summarize(create_waterfall())
    monkeypatch.setattr(Scale, "choose_tone", lambda _, value: "down" if value > 0 else "up")
    after = summarize(create_waterfall())
    assert [style for style in before if before[style] != after[style]] == ["i tl-down", "i tl-up"]


def test_summary_changes_when_heat_colors_are_reversed(monkeypatch):
    panel = draw.Pictures({"Map": draw.Heat(np.eye(2))})
    before = summarize(panel)
    monkeypatch.setattr(pictures, "HEAT", pictures.HEAT[::-1])
    assert summarize(panel) != before


def test_summary_covers_every_state():
    def create_explorer(color_when_on):
        def view(on):
            return [create_plot([color_when_on if on else draw.BLUE])], ""

        return draw.Explorer("colors", "?", view, on=draw.Switch("On"))

    assert summarize(create_explorer(draw.GREEN)) != summarize(create_explorer(draw.PURPLE))
