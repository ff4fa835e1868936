"""Models that would be misread from the outside get the right answer, or a reason."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit, logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingRegressor, StackingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeRegressor

import threelenses as tl
from helpers.brute_force import shapley
from helpers.optional_libraries import create_catboost

random = np.random.default_rng(0)
X = pd.DataFrame(random.normal(size=(200, 3)), columns=list("abc"))
y = 3 * X.a + X.b + 3 * random.normal(size=200)
yes, BACKWARDS = 1 * (y > 0), X.iloc[:, ::-1]
SMALL = {"n_estimators": 3, "n_jobs": 1}


def seen(model, rows, **options):
    return tl.explain(model, rows[:3], background=rows[:5], **options).predictions


@pytest.mark.parametrize("wrap", [lambda m: CalibratedClassifierCV(m, cv=2), OneVsRestClassifier])
def test_a_wrapper_without_names_gets_those_of_its_member(wrap):
    model = wrap(create_catboost("CatBoostClassifier", iterations=5)).fit(X, yes)
    assert_allclose(seen(model, BACKWARDS, scale="probability"), model.predict_proba(X[:3])[:, 1])


def test_a_wrapped_text_pipeline_is_given_texts():
    texts = pd.Series(["good film", "bad film", "good plot", "bad bad plot"] * 2)
    inner = make_pipeline(TfidfVectorizer(), LogisticRegression())
    model = CalibratedClassifierCV(inner, cv=2).fit(texts, [1, 0] * 4)
    for given in (texts, texts.to_frame("review")):
        assert_allclose(seen(model, given), model.predict_proba(texts[:3])[:, 1])


def test_a_pipeline_with_probabilities_of_its_own_is_not_opened():
    class Squaring(Pipeline):
        def predict_proba(self, rows):
            return super().predict_proba(rows) ** 2

    model = Squaring([("last", LogisticRegression())]).fit(X, yes)
    assert_allclose(seen(model, X, scale="probability"), model.predict_proba(X[:3])[:, 1])


def test_several_labels_are_not_taken_for_two_classes():
    labels = np.c_[yes, X.c > 0]
    with pytest.raises(ValueError, match="several targets"):
        seen(xgboost.XGBClassifier(**SMALL).fit(X, labels), X)
    model = OneVsRestClassifier(LogisticRegression()).fit(X, labels)
    assert_allclose(seen(model, X, scale="log-odds"), logit(model.predict_proba(X[:3])[:, 1]))


def test_xgboost_is_not_given_sparse_and_dense_rows_together():
    matrix = sparse.csr_matrix(X.clip(0))
    model = xgboost.XGBRegressor(**SMALL).fit(matrix, y)
    with pytest.raises(ValueError, match="zeros of a sparse matrix"):
        tl.explain(model, matrix[:2].toarray(), background=matrix)


def test_any_model_of_statsmodels_gets_its_columns_in_order():
    model = sm.RLM(y, X).fit()
    assert_allclose(seen(model, BACKWARDS), model.predict(X[:3]))


@pytest.mark.parametrize(
    ("fit", "reason"),
    [
        (lambda: sm.GLM(yes, X, sm.families.Poisson(), exposure=np.exp(X.c)), "exposure"),
        (lambda: smf.glm("t ~ a", X.assign(t=y > 0), family=sm.families.Binomial()), "0 and 1"),
        (lambda: smf.ols("y ~ I(a - a.mean())", X.assign(y=y)), "same prediction every time"),
    ],
)
def test_statsmodels_whose_predict_misleads_is_refused(fit, reason):
    with pytest.raises(ValueError, match=reason):
        tl.partial_dependence(fit().fit(), X, "a")


@pytest.mark.parametrize("fit", [smf.ols, smf.rlm])
def test_a_formula_that_transforms_the_outcome_is_scored_on_that_scale_only(fit):
    price = np.exp(10 + X.a)
    model = fit("np.log(price) ~ a + b", X.assign(price=price)).fit()
    with pytest.raises(ValueError, match=r"predicts np.log\(price\), but y looks like price"):
        tl.importance(model, X, price)
    found = tl.importance(model, X, np.log(price), n_repeats=50).to_frame().iloc[:, 0]
    assert found["a"] == pytest.approx(2, rel=0.1)  # a shuffle takes R² from 1 to -1


@pytest.mark.parametrize("extras", [["exposure"], ["offset"], ["offset", "exposure"]])
@pytest.mark.parametrize(
    "build",
    [
        lambda **extras: smf.poisson("yes ~ a + b", X.assign(yes=yes), **extras),
        lambda **extras: sm.GLM(yes, X[["b", "a"]], sm.families.Poisson(), **extras),
        lambda **extras: sm.GLM(yes, X.to_numpy(), sm.families.Poisson(), **extras),
    ],
)
def test_the_function_advised_for_an_offset_gives_the_fitted_means(build, extras):
    given = dict.fromkeys(extras, np.exp(X.c / 4))
    model = build(**given).fit(disp=0)
    with pytest.raises(ValueError, match="in place of the model") as refusal:
        seen(model, X)
    advised = eval(str(refusal.value).partition("the model: ")[2], {"model": model})
    assert_allclose(seen(advised, X.assign(**given)), model.predict()[:3])


def test_a_booster_with_a_custom_objective_keeps_its_scale_and_gets_no_default_score():
    def logistic(margin, data):
        chance = expit(margin)
        return chance - data.get_label(), chance * (1 - chance)

    matrix = xgboost.DMatrix(X, yes)
    model = xgboost.train({"nthread": 1}, matrix, 3, obj=logistic)
    assert_allclose(seen(model, X), model.predict(matrix)[:3])
    with pytest.raises(ValueError, match="custom or unusual objective"):
        tl.importance(model, X, yes)
    for settings in ({}, {"base_score": 0.5}):
        usual = xgboost.train({"nthread": 1, **settings}, xgboost.DMatrix(X, y), 3)
        assert tl.importance(usual, X, y).values.index[0] == "a"


def test_the_coefficients_of_linear_boosting_are_its_slopes():
    model = xgboost.XGBRegressor(**SMALL, booster="gblinear").fit(X, y)
    start, *ends = model.predict(pd.DataFrame(np.eye(4)[:, 1:], columns=X.columns))
    found = tl.importance(model, X, y, measure="coefficient").values
    assert_allclose(found[[*X, "(intercept)"]], [*(ends - start), start], atol=1e-6)


@pytest.mark.parametrize(
    ("terms", "method"),
    [("a + kind", "additive"), ("a:kind", "kernel"), ("I(a * b)", "kernel"), ("b + a:b", "kernel")],
)
def test_a_formula_is_a_sum_only_if_each_term_has_one_column(terms, method):
    rows = X.assign(kind=np.where(X.c > 0, "a", "b"))
    model = smf.ols(f"y ~ {terms}", rows.assign(y=y)).fit()
    found = tl.explain(model, rows[:2], background=rows[:9])
    assert found.method == method
    assert_allclose(found.contributions, shapley(model.predict, rows[:2], rows[:9]), atol=1e-9)


def test_a_member_fitted_beforehand_in_another_order_credits_the_right_columns():
    def member(rows):
        chosen = make_column_transformer(("passthrough", ["a", "b"]))
        return make_pipeline(chosen, DecisionTreeRegressor(max_depth=3)).fit(rows, y)

    members = [("one", member(X)), ("other", member(BACKWARDS))]
    model = StackingRegressor(members, cv="prefit").fit(X, y)
    found = tl.explain(model, X[:2], background=X[:9]).contributions
    assert_allclose(found, shapley(model.predict, X[:2], X[:9]), atol=1e-9)


def test_bagged_pipelines_on_some_columns_each_have_a_counterfactual():
    member = make_pipeline(SimpleImputer(), DecisionTreeRegressor(max_depth=3))
    model = BaggingRegressor(member, 4, max_features=2, random_state=0).fit(X, y)
    actions = {"a": tl.Action(values=[-2, 2])}
    found = tl.counterfactual(model, X[:1].assign(a=-3.0), actions=actions, threshold=0)
    assert found.row.a.item() == 2
