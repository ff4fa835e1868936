"""Every method takes tables as people have them, or names what is wrong."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import threelenses as tl
from threelenses.methods import progress
from threelenses.models import model as adapter

pytestmark = pytest.mark.filterwarnings("error")

METHODS = {
    "explain": lambda model, X, y: tl.explain(model, X[:3], background=X[:20]).contributions,
    "kernel": lambda model, X, y: (
        tl.explain(model, X[:2], background=X[:9], method="kernel").contributions
    ),
    "importance": lambda model, X, y: tl.importance(model, X, y, n_repeats=2).values.to_frame().T,
    "dependence": lambda model, X, y: tl.partial_dependence(model, X, "pay", grid=[0, 1]).curves,
}
every_method = pytest.mark.parametrize("run", METHODS.values(), ids=METHODS)

DISGUISES = {
    "reordered": lambda X: X[X.columns[::-1]],
    "extra column": lambda X: X.assign(note="none"),
    "duplicate index": lambda X: X.set_axis([7] * len(X)),
    "nullable": lambda X: X.convert_dtypes(),
    "category": lambda X: X.astype({"job": "category"}),
    "object": lambda X: X.astype({"job": object}),
}


@every_method
@pytest.mark.parametrize("disguise", DISGUISES.values(), ids=DISGUISES)
def test_the_form_of_a_table_does_not_change_the_answer(run, disguise, people, encoded):
    X, y = people
    model = encoded(RandomForestClassifier(3, random_state=0)).fit(X, y)
    expected = run(model, X, y)
    assert_allclose(run(model, disguise(X), y.to_numpy())[expected.columns], expected, atol=1e-12)


@every_method
def test_a_missing_string_is_the_same_in_any_dtype(run, people, encoded):
    X, y = people
    X = X.assign(job=X.job.mask(X.age < 30))
    impute = make_pipeline(SimpleImputer(strategy="constant"), OneHotEncoder())
    model = encoded(LogisticRegression())
    model.set_params(columntransformer__onehotencoder=impute).fit(X, y)
    assert_allclose(run(model, X.convert_dtypes(), y), run(model, X, y), atol=1e-12)


@every_method
def test_batch_size_does_not_change_the_answer(run, people, encoded, monkeypatch):
    X, y = people
    model = encoded(RandomForestClassifier(3, random_state=0)).fit(X, y)
    expected = run(model, X, y)
    monkeypatch.setattr(adapter, "BATCH_ROWS", 17)
    assert_allclose(run(model, X, y), expected, atol=1e-12)


@every_method
def test_inputs_survive_a_model_that_writes_in_place(run, numbers):
    X, y = numbers
    X = X.rename(columns={"x0": "pay"})
    model = make_pipeline(StandardScaler(copy=False), Ridge()).fit(X.copy(), y)
    before = X.copy()
    run(model, X, y)
    pd.testing.assert_frame_equal(X, before)


@every_method
def test_unusable_inputs_are_named(run, people, encoded):
    X, y = people
    model = encoded(LogisticRegression()).fit(X, y)
    for bad_model, bad_X, message in [
        (encoded(LogisticRegression()), X, "not fitted"),
        (LogisticRegression, X, "is a class"),
        ("model", X, "neither"),
        (model, X[:0], "empty"),
        (model, X.pay, "double brackets"),
        (model, X.drop(columns="job"), "no column 'job'"),
        (model, X[["pay", *X]], "more than one column named 'pay'"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            run(bad_model, bad_X, y)


@pytest.mark.parametrize("model", [Ridge(), LGBMRegressor(n_estimators=5, n_jobs=1, verbose=-1)])
def test_arrays_and_frames_can_be_mixed(model, numbers):
    X, y = numbers
    expected = tl.explain(model.fit(X, y), X, background=X[:9]).contributions
    from_array = tl.explain(model, X.to_numpy(), background=X[:9].to_numpy())
    pd.testing.assert_frame_equal(from_array.contributions, expected)
    model.fit(X.to_numpy(), y)
    assert_allclose(tl.explain(model, X, background=X[:9]).contributions, expected)
    with pytest.raises(ValueError, match="no names to match"):
        tl.explain(model, X.assign(extra=1), background=X)


def test_options_that_do_not_fit_the_model_are_refused(numbers):
    X, y = numbers
    three = LogisticRegression().fit(X, pd.qcut(y, 3, labels=False))
    tree, line = DecisionTreeClassifier().fit(X, y > 0), Ridge().fit(X, y)
    for model, options, message in [
        (three, {}, "Choose a target_class"),
        (three, {"target_class": "1"}, "must be one of 0, 1, 2"),
        (tree, {"scale": "log-odds"}, "has no log-odds"),
        (line, {"scale": "probability"}, "must be one of 'prediction'"),
        (line, {"target_class": 1}, "not a classifier"),
        (line, {"method": "tree"}, "does not apply"),
        (line, {"n_subsets": 1}, "n_subsets"),
        (line, {"background": None}, "needs a background"),
        (line, {"background": X[["x0"]]}, "background has no column"),
        (Ridge().fit(X, np.c_[y, y]), {}, "2 outputs"),
        (lambda rows: 1.0, {}, "one prediction a row"),
        (lambda rows: rows.x0 * np.nan, {}, "not finite"),
    ]:
        with pytest.raises(ValueError, match=message):
            tl.explain(model, X[:2], **{"background": X[:5], **options})


def test_progress_is_shown_except_in_a_build(monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setenv("THREELENSES_BUILD", "1")
    list(progress.progress(range(3), "Working"))
    assert not "".join(capsys.readouterr())
    monkeypatch.delenv("THREELENSES_BUILD")
    list(progress.progress(range(3), "Working"))
    assert "Working" in "".join(capsys.readouterr())


def test_a_name_imports_only_what_it_needs():
    script = (
        "import sys, threelenses as tl\n"
        "assert not {'pandas', 'sklearn'} & set(sys.modules)\n"
        "tl.partial_dependence\n"
        "assert 'threelenses.methods.shapley' not in sys.modules\n"
        "tl.explain, tl.importance\n"
        "assert not {'shap', 'matplotlib', 'lightgbm'} & set(sys.modules)\n"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_public_name_resolves():
    assert all(getattr(tl, name).__name__.endswith(name) for name in tl.__all__)
    assert not hasattr(tl, "missing")
