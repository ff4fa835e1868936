import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from threelenses import figures as draw
from threelenses.figures.layout import largest, spread
from threelenses.figures.numbers import fitting_format, true_minus, written


@pytest.mark.parametrize(
    ("value", "spec", "text"),
    [
        (np.float64(-55), "", "−55"),
        (-10000, "+$,.0f", "−$10,000"),
        (-1e-12, "+.2f", "0.00"),
        (0.125 + 1e-16, ".2f", "0.12"),
        (np.True_, "", "Yes"),
        (np.nan, ".2f", "–"),
        (22755, "", "22755"),
        ("Exec-managerial", ".2f", "Exec-managerial"),
    ],
)
def test_values_are_written_for_readers(value, spec, text):
    assert written(value, spec) == text


def test_hyphens_survive_true_minus():
    assert true_minus("-3 for 7th-8th and -$5") == "−3 for 7th-8th and −$5"


@pytest.mark.parametrize(
    ("column", "first"),
    [([0.12345, 1], "0.123"), ([0.000339], "0.00034"), ([208500.4], "208,500"), ([1994], "1994")],
)
def test_a_column_gets_about_three_digits(column, first):
    assert written(column[0], fitting_format(column)) == first


def test_table_text_stays_text():
    label = "</script><b>x"
    table = draw.Table(pd.DataFrame({label: [label]}, [label]), title=label, note=label)
    page = BeautifulSoup(table._repr_html_(), "html.parser")
    assert not page.b
    assert page.get_text().count(label) == 5


def test_the_source_is_compared_at_its_own_digits():
    table = draw.beside_source(
        [("a", "-0.0841", -55 / 654), ("b", "+6,000", 6001), ("c", "x", "x")]
    )
    assert list(table.frame.Ours) == ["−0.0841", "+6,001", "x"]
    assert list(table.frame.Same) == [True, False, True]


def test_pooling_small_contributions_keeps_the_total():
    values = pd.Series(np.random.default_rng(0).normal(size=20)).rename(str)
    shown = largest(values, 5)
    assert shown.index[-1] == "15 other features"
    assert shown.sum() == pytest.approx(values.sum())


def test_spread_labels_keep_their_order_and_stay_apart():
    for seed in range(50):
        positions = np.random.default_rng(seed).random(5)
        moved = np.array(spread(positions, 0.1))[np.argsort(positions)]
        assert np.diff(moved).min() > 0.1 - 1e-9
        assert moved.min() >= 0 and moved.max() <= 1
