"""Every result draws its own numbers, whatever the data are called, and changes no setting."""

import io

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import threelenses as tl

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PAY = "Pay ($) in $_^"  # not valid as mathematics
X = pd.DataFrame(
    {
        PAY: [1.0, 2.0, 3.0, np.nan] * 6,
        "age": np.arange(24.0),
        "job": ["$_^$", "clerk", "cook"] * 8,
    }
)
WHOLE = X.dropna()
WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 200))).add_prefix("long_name_" * 9)
OLDER = {"actions": {"age": tl.Action(values=range(30))}, "threshold": 30}


def model(rows):
    return 2 * rows[PAY].fillna(10) + rows.age + 5 * (rows.job == "cook")


RESULTS = {
    "one row": lambda: tl.explain(model, X[:1], background=X),
    "many rows": lambda: tl.explain(model, X, background=X),
    "curve": lambda: tl.partial_dependence(model, X, PAY),
    "levels": lambda: tl.partial_dependence(model, X, "job"),
    "surface": lambda: tl.partial_dependence(model, X, [PAY, "job"]),
    "band": lambda: tl.partial_dependence_band(model, X, PAY, about="model"),
    "local": lambda: tl.accumulated_local_effects(model, X, PAY),
    "local surface": lambda: tl.accumulated_local_effects(model, X, [PAY, "age"]),
    "interactions": lambda: tl.interaction_strength(model, X),
    "counterfactual": lambda: tl.counterfactual(model, X[:1], **OLDER),
    "counterfactuals": lambda: tl.counterfactuals(model, X, direction="up", **OLDER),
    "reasons": lambda: tl.reasons(model, X, background=X, threshold=30, direction="up"),
}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def widths(ax):
    return [bar.get_width() for bar in ax.patches]


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_draws_on_any_axes_and_changes_no_setting(kind):
    result, own = RESULTS[kind](), plt.subplots()[1]
    before = dict(mpl.rcParams)
    assert result.plot(own) is own
    for ax in (own, result.plot()):
        ax.figure.savefig(io.BytesIO(), format="svg")
    assert dict(mpl.rcParams) == before


def test_a_waterfall_has_the_values_and_contributions_of_its_row():
    ax = RESULTS["many rows"]().plot(row=3, names={PAY: "Pay"})
    assert names(ax) == ["Baseline", "Pay = missing", "age = 3", "job = $_^$", "Prediction"]
    assert widths(ax) == pytest.approx([20 - 8, 3 - 11.5, -5 / 3])


def test_a_beeswarm_loses_no_row_with_a_missing_value():
    known, missing = RESULTS["many rows"]().plot(top=1).collections
    assert len(known.get_offsets()) == 18
    assert missing.get_offsets()[:, 0].tolist() == pytest.approx([12] * 6)


def test_a_curve_shows_the_mean_if_the_feature_is_missing():
    curve, missing = RESULTS["curve"]().plot().lines
    rest = 11.5 + 5 / 3
    assert curve.get_ydata() == pytest.approx(rest + np.array([2, 4, 6]))
    assert missing.get_ydata() == pytest.approx([rest + 20] * 3)
    assert tl.partial_dependence(model, WHOLE, PAY).if_missing is None
    assert tl.partial_dependence(lambda rows: rows[PAY], X, PAY).if_missing is None


def test_a_surface_has_the_first_feature_up_its_side():
    mesh = RESULTS["surface"]().plot().collections[0]
    expected = 11.5 + np.add.outer([2, 4, 6], [0, 0, 5])
    assert np.asarray(mesh.get_array()) == pytest.approx(expected)


def test_error_bars_span_the_intervals():
    rows, y = WIDE.iloc[:, :3], WIDE.iloc[:, :3] @ [3, 2, 1]
    result = tl.importance_intervals(LinearRegression().fit(rows, y), rows, y, about="model")
    ends = np.array(result.plot().collections[0].get_segments())[:, :, 0]
    assert ends == pytest.approx(np.c_[result.low, result.high])


def test_two_hundred_long_names_are_cut_and_the_plot_says_so():
    fitted = LinearRegression().fit(WIDE, WIDE.iloc[:, 0])
    result = tl.importance(fitted, WIDE, WIDE.iloc[:, 0], n_repeats=2)
    ax = result.plot()
    assert widths(ax) == pytest.approx(result.values[:15].tolist())
    assert "top 15 of 200 features" in " ".join(ax.get_xlabel().split())
    assert len(set(names(ax))) == 15


def test_counterfactuals_show_the_outputs_and_count_the_rows():
    assert widths(RESULTS["counterfactual"]().plot()) == [2, 30]
    met = int((model(X) >= 30).sum())
    ax = RESULTS["counterfactuals"]().plot()
    assert dict(zip(names(ax), widths(ax), strict=True)) == {"age": 24 - met, "(already met)": met}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ax": 3}, "one matplotlib Axes"),
        ({"top": 0}, "top"),
        ({"colour": 1}, "takes"),
        ({"row": 99}, "No row"),
    ],
)
def test_bad_options_are_refused_before_a_figure_is_made(options, message):
    with pytest.raises((TypeError, ValueError, KeyError), match=message):
        RESULTS["many rows"]().plot(**options)
    assert not plt.get_fignums()
