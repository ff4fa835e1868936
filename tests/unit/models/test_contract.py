"""One contract for every adapter: what the methods see of a model is what the model itself does."""

import pickle
import sys

import numpy as np
import pandas as pd
import polars
import pytest
import xgboost
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import logit
from sklearn import linear_model
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

import threelenses as tl
from helpers.brute_force import shapley
from helpers.model_cases import CASES, EXTREME, fitted, options, own_answer, reads_codes
from helpers.support import run

each_model = pytest.mark.parametrize("name", CASES)


@each_model
def test_reordered_and_extra_columns_change_nothing_after_saving_and_loading(name):
    model, X, _ = fitted(name)
    expected = shapley(lambda rows: own_answer(name, model, rows), X[:2], X[5:15])
    if name != "function":
        model = pickle.loads(pickle.dumps(model))
    muddled = X.iloc[:, ::-1].assign(extra="?")
    if CASES[name].categories:
        muddled["c"] = muddled.c.cat.reorder_categories(list("vwxyz"))
    if reads_codes(name):
        with pytest.raises(ValueError, match="in the same order"):
            tl.explain(model, X[:2], background=muddled, **options(name))
        muddled["c"] = X.c
    found = tl.explain(model, muddled[:2], background=muddled[5:15], **options(name))
    assert found.exact
    assert_allclose(found.contributions[X.columns], expected, atol=2e-6)
    assert not found.contributions.extra.any()


@pytest.mark.parametrize(
    ("name", "scale"), [(name, scale) for name, case in CASES.items() for scale in case.exact]
)
def test_every_scale_on_which_it_is_a_sum_is_read_as_one(name, scale):
    model, X, _ = fitted(name)
    asked = options(name) | {"scale": scale}
    found = tl.explain(model, X, background=X[:12], **asked)
    assert found.method == CASES[name].method
    if scale != "score":
        link = {"log-odds": logit, "log-prediction": np.log}.get(scale, np.asarray)
        assert_allclose(found.predictions, link(own_answer(name, model, X)), atol=2e-5)
    by_subsets = tl.explain(model, X[:6], background=X[:12], method="kernel", **asked)
    assert_allclose(found.contributions[:6], by_subsets.contributions, atol=2e-6)
    if CASES[name].method == "tree":
        assert tl.explain(model, X, **asked).absent == "path-dependent"


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case.exact])
def test_explain_falls_back_to_kernel_without_an_additive_scale(name):
    model, X, _ = fitted(name)
    # On its default scale, which is the additive one if the adapter offers any.
    arguments = {"background": X[:12], "target_class": options(name).get("target_class")}
    assert tl.explain(model, X[:2], **arguments).method == "kernel"
    with pytest.raises(ValueError, match="method='tree' does not apply"):
        tl.explain(model, X[:2], method="tree", **arguments)


@each_model
def test_whole_weights_equal_repeated_rows(name):
    model, X, _ = fitted(name)
    counts, asked = np.arange(12) % 3, options(name)
    repeated = X[:12].loc[X.index[:12].repeat(counts)]
    for scale in {asked["scale"], *CASES[name].exact}:
        asked["scale"] = scale
        assert_allclose(
            tl.explain(
                model, X[:2], background=X[:12], sample_weight=counts, **asked
            ).contributions,
            tl.explain(model, X[:2], background=repeated, **asked).contributions,
            atol=1e-6,
        )
    curve = tl.partial_dependence(
        model, X[:12], "a", grid=[-1, 1], sample_weight=counts, **options(name)
    )
    expected = [own_answer(name, model, repeated.assign(a=float(a))).mean() for a in (-1, 1)]
    assert_allclose(curve.mean, expected, atol=1e-6)


@each_model
def test_the_strongest_feature_is_ranked_first_whatever_the_order(name):
    model, X, y = fitted(name)
    ranked = [tl.importance(model, rows, y, n_repeats=2).values for rows in (X, X.iloc[:, ::-1])]
    assert_allclose(ranked[0], ranked[1][ranked[0].index], atol=1e-9)
    assert name in ("function", "unknown", "bagging") or ranked[0].index[0] == "a"


@pytest.mark.parametrize("name", ["ridge", "one-hot forest", "lightgbm", "xgboost", "catboost"])
def test_a_polars_frame_gives_what_pandas_does(name):
    model, X, _ = fitted(name)
    frame = polars.DataFrame({c: X[c].astype(object).where(X[c].notna(), None).tolist() for c in X})
    if CASES[name].categories:
        frame = frame.cast(
            {"c": polars.Enum(list("zyxwv")) if reads_codes(name) else polars.Categorical}
        )
    assert_allclose(
        tl.explain(model, frame[:4], background=frame[:30], **options(name)).contributions,
        tl.explain(model, X[:4], background=X[:30], **options(name)).contributions,
    )


def test_a_function_of_a_polars_frame_is_given_one():
    frame = polars.DataFrame({"a": [1.0, 3.0], "kind": ["x", None]})

    def model(rows):
        return rows.select(polars.col("a") + 10 * polars.col("kind").is_null()).to_series()

    assert_allclose(tl.explain(model, frame[1:], background=frame[:1]).contributions, [[2, 10]])


def test_zeros_left_out_of_a_sparse_matrix_stay_missing():
    random = np.random.default_rng(0)
    dense = random.normal(size=(200, 3)) * (random.random((200, 3)) < 0.5)
    matrix = sparse.csr_matrix(dense)
    model = xgboost.XGBRegressor(**EXTREME).fit(matrix, dense[:, 0] + 5 * (dense[:, 1] == 0))
    assert np.abs(model.predict(matrix) - model.predict(dense)).max() > 0.1
    found = tl.explain(model, matrix[:5], background=matrix[:20])
    assert found.method == "tree"
    expected = shapley(
        lambda r: model.predict(sparse.csr_matrix(r)), *map(pd.DataFrame, (dense[:5], dense[:20]))
    )
    assert_allclose(found.contributions, expected, atol=1e-5)


@pytest.mark.parametrize("form", [pd.Series, list])
def test_a_text_pipeline_takes_texts(form):
    texts = ["good film", "bad film", "good plot", "bad bad plot"]
    model = make_pipeline(TfidfVectorizer(), linear_model.LogisticRegression()).fit(
        texts, [1, 0, 1, 0]
    )
    found, scores = (
        tl.explain(model, form(texts), background=form(texts)),
        model.decision_function(texts),
    )
    assert_allclose(found.contributions.text, scores - scores.mean())


@pytest.mark.parametrize("name", ["lgb.train", "xgb.train", "catboost"])
def test_a_model_loaded_from_its_librarys_own_file_is_the_same(name, tmp_path):
    model, X, _ = fitted(name)
    path = str(tmp_path / "model.json" if name == "xgb.train" else tmp_path / "model")
    model.save_model(path)
    loaded = type(model)().load_model(path) if name == "catboost" else type(model)(model_file=path)
    assert_allclose(*(tl.explain(m, X[:5], background=X).contributions for m in (model, loaded)))


def test_trees_whose_private_parts_have_gone_are_called_like_any_function(monkeypatch):
    model, X, _ = fitted("histogram")
    expected = tl.explain(model, X[:2], background=X[:9]).contributions
    monkeypatch.setattr(
        "threelenses.models.adapters.scikit_learn_trees.HistogramBoosting._tree",
        lambda _, p: p.gone,
    )
    found = tl.explain(model, X[:2], background=X[:9])
    assert found.method == "kernel"
    assert_allclose(found.contributions, expected, atol=1e-9)


@pytest.mark.parametrize(
    "name",
    [
        "voting pipelines",
        "nested committees",
        "catboost statistics",
        "calibrated boosting",
        "gblinear",
    ],
)
def test_a_counterfactual_is_the_cheapest_of_all_the_choices(name):
    model, X, _ = fitted(name)
    row, steps = X.dropna()[:1], np.linspace(-2, 2, 41)
    answers = own_answer(name, model, row.iloc[[0] * len(steps)].assign(a=steps))
    goal = (own_answer(name, model, row)[0] + answers.max()) / 2
    actions = {"a": tl.Action(values=steps, scale=1)}
    found = tl.counterfactual(model, row, actions=actions, threshold=goal)
    assert found.optimal
    assert found.cost == pytest.approx(np.abs(steps - row.a.item())[answers >= goal].min())


def test_a_library_is_imported_only_with_its_model():
    code = (
        "import sys, pandas, threelenses as tl; X = pandas.DataFrame({'a': [1, 2]});"
        "tl.explain(lambda rows: rows.a, X, background=X);"
        "print({'lightgbm', 'xgboost', 'catboost', 'statsmodels', 'shap'} & {*sys.modules})"
    )
    assert (
        run(sys.executable, "-c", code, check=True, PYTHONPATH=":".join(sys.path)).stdout.strip()
        == "set()"
    )
