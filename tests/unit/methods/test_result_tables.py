"""Results describe themselves, and their tables keep labels and values together."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

import threelenses as tl

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def model(people, encoded):
    return encoded(LogisticRegression()).fit(*people)


def test_a_case_is_found_by_label_and_sorted_by_size(model, people):
    X, _ = people
    e = tl.explain(model, X, background=X)
    case = e.case(1003)
    assert case.value.to_dict() == X.loc[1003].to_dict()
    assert case.contribution.abs().is_monotonic_decreasing
    assert e.baseline + case.contribution.sum() == pytest.approx(e.predictions[1003])
    with pytest.raises(KeyError, match="No row is labelled 3"):
        e.case(3)


def test_an_ambiguous_label_is_refused_but_still_prints(model, people):
    X, _ = people
    e = tl.explain(model, X[:2].set_axis([5, 5]), background=X)
    assert len(e.to_frame()) == 2
    with pytest.raises(ValueError, match="2 rows are labelled 5"):
        e.case(5)


def test_the_long_table_holds_every_case(model, people):
    X, _ = people
    e = tl.explain(model, X, background=X)
    long = e.long().set_index(["case", "feature"])
    assert len(long) == X.size
    pd.testing.assert_frame_equal(long.loc[1003].sort_index(), e.case(1003).sort_index())


def test_shap_gets_original_values_and_names(model, people):
    X, _ = people
    e = tl.explain(model, X, background=X)
    converted = e.to_shap()
    assert converted.feature_names == list(X)
    assert list(converted[0].data) == list(X.iloc[0])
    assert_allclose(converted.base_values + converted.values.sum(axis=1), e.predictions)


def test_a_preview_says_what_it_left_out(model, people):
    X, _ = people
    e = tl.explain(model, X, background=X)
    assert len(e.preview()) == 15
    for text in (repr(e), e._repr_html_()):
        assert "log-odds of class “yes”" in text
        assert "first 15 of 240 rows" in text
    assert "Showing" not in repr(tl.partial_dependence(model, X, "job"))


def test_names_are_escaped_in_html():
    X = pd.DataFrame({"<b>": np.arange(3)})
    assert "<b>" not in tl.partial_dependence(lambda rows: rows["<b>"], X, "<b>")._repr_html_()


def test_a_counterfactual_rounds_the_present_value_and_not_the_new_one():
    row, new = pd.DataFrame({"bmi": [0.061696206518683294]}), 0.1234567891
    actions = {"bmi": tl.Action(values=[new])}
    found = tl.counterfactual(lambda rows: rows.bmi, row, threshold=0.1, actions=actions)
    assert list(found.preview().loc["bmi"]) == ["0.0616962", "0.1234567891"]


def test_tiny_outputs_are_printed_and_noise_is_not():
    X = pd.DataFrame({"a": [0, 1]})
    assert "3e-13" in repr(tl.partial_dependence(lambda rows: 3e-13 * rows.a, X, "a"))
    assert "e-" not in repr(tl.partial_dependence(lambda rows: rows.a + 3e-17, X, "a"))
