"""The splits and models give the values that the book quotes, and do so silently."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.model_selection import cross_val_score

from threelenses.datasets import adult, ames, heart

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def nothing_is_printed(capfd):
    yield
    assert capfd.readouterr() == ("", "")


@pytest.fixture(scope="module")
def houses():
    return ames.split()


@pytest.fixture(scope="module")
def ridge(houses):
    return ames.ridge().fit(houses.X_train, houses.y_train)


@pytest.fixture(scope="module")
def people():
    return adult.split()


def test_ames_split(houses):
    assert [part.shape for part in houses] == [(1314, 79), (1314,), (146, 79), (146,)]
    assert [len(ames.NUMERIC), len(ames.ORDINAL), len(ames.CATEGORICAL)] == [34, 5, 40]


def test_ames_absent_is_not_unknown():
    raw = ames.load()
    marked = ames.mark_absent(raw)
    assert (marked["BsmtExposure"] == "Absent").sum() == 37
    assert marked["BsmtExposure"].isna().sum() == 1  # a basement nobody described
    assert marked["MasVnrType"].isna().sum() == 8  # "None" is a category
    assert raw["BsmtExposure"].isna().sum() == 38


def test_ames_lot_area_coefficient(ridge):
    names = list(ridge[0].get_feature_names_out())
    position = names.index("LotArea")
    assert len(names) == 313
    assert ridge[0]["numeric"][-1].scale_[position] == approx(8994.471032, abs=5e-7)
    assert ridge[-1].coef_[position] == approx(3421.864806, abs=5e-7)


@pytest.mark.parametrize(
    ("column", "before", "after", "dollars"),
    [
        ("LotArea", 9000, 10000, 380.440917),
        ("ExterQual", "Gd", "Ex", 9700.424021),
        ("LandSlope", "Gtl", "Mod", 5539.964196),
    ],
)
def test_ames_edits(ridge, houses, column, before, after, dollars):
    pair = houses.X_train.iloc[[0, 0]].assign(**{column: [before, after]})
    assert np.diff(ridge.predict(pair)) == approx([dollars], abs=5e-7)


def test_ames_cross_validation(houses):
    scores = cross_val_score(ames.ridge(), houses.X_train, houses.y_train)
    assert scores == approx([0.874, 0.821, 0.829, 0.858, 0.605], abs=5e-4)


def test_adult_split(people):
    assert [len(part) for part in people] == [19536, 19536, 6512, 6512, 6513, 6513]
    rows = pd.concat([people.X_train, people.X_valid, people.X_test]).index
    assert rows.is_unique


def test_adult_samples_come_from_the_right_rows(people):
    X, y = adult.permutation_rows()
    assert X.index.equals(y.index)
    for sample, source, size in [
        (X, people.X_valid, 1500),
        (adult.background(), people.X_train, 100),
        (adult.explained(), people.X_valid, 300),
    ]:
        assert len(sample) == size
        assert sample.index.isin(source.index).all()


def test_adult_encoding(people):
    encoder = adult.preprocessor().fit(people.X_train)
    names = list(encoder.get_feature_names_out())
    assert len(names) == 84
    assert names[:6] == [*adult.NUMERIC, "education", "sex_Male"]
    codes = encoder.transform(people.X_train)[:, names.index("education")]
    assert (codes == people.X_train["education.num"] - 1).all()


@pytest.mark.parametrize(
    ("make", "fitting", "validation"),
    [
        (adult.majority, 0.758, 0.758),
        (adult.logistic, 0.855, 0.853),
        (adult.forest, 0.978, 0.851),
        (adult.lightgbm, 0.889, 0.869),
    ],
)
def test_adult_accuracy(people, make, fitting, validation):
    model = make().fit(people.X_train, people.y_train)
    assert model.score(people.X_train, people.y_train) == approx(fitting, abs=5e-4)
    assert model.score(people.X_valid, people.y_valid) == approx(validation, abs=5e-4)


def test_adult_extreme_cases_and_base_value(people):
    model = adult.lightgbm().fit(people.X_train, people.y_train)
    X = adult.explained()
    probability = pd.Series(model.predict_proba(X)[:, 1], index=X.index)
    assert (probability.idxmin(), probability.idxmax()) == (22755, 1671)
    assert probability[[22755, 1671]].tolist() == approx([0.000339, 0.999016], abs=5e-7)
    assert model.predict(adult.background(), raw_score=True).mean() == approx(-2.336, abs=5e-4)


def test_adult_lightgbm_is_the_same_on_any_number_of_threads(people):
    one, two = (
        adult.lightgbm()
        .set_params(lgbmclassifier__n_jobs=threads, lgbmclassifier__n_estimators=10)
        .fit(people.X_train, people.y_train)
        .predict_proba(people.X_valid)
        for threads in (1, 2)
    )
    np.testing.assert_array_equal(one, two)


def test_heart_cohort():
    X, y = heart.cohort()
    assert (X.shape, y.sum()) == ((290, 11), 54)
    assert X.index.equals(y.index)
    assert X.loc[1, ["age", "platelets", "serum_creatinine"]].tolist() == [75, 265, 1.9]
    assert heart.background().shape == (50, 11)


def test_heart_lightgbm_contributions_for_patient_1():
    X, y = heart.cohort()
    model = heart.lightgbm().fit(X, y)
    *contributions, baseline = model.predict(X.loc[[1]], pred_contrib=True)[0]
    expected = {
        "serum_creatinine": 0.559694,
        "ejection_fraction": 0.381493,
        "high_blood_pressure": 0.162436,
        "age": 0.145537,
        "serum_sodium": 0.046876,
        "diabetes": -0.006771,
        "creatinine_phosphokinase": -0.003837,
        "platelets": -0.002871,
        "smoking": -0.001710,
        "anaemia": 0,
        "sex": 0,
    }
    assert dict(zip(X, contributions, strict=True)) == approx(expected, abs=5e-7)
    assert baseline == approx(-1.603, abs=5e-4)
    assert model.predict_proba(X.loc[[1]])[0, 1] == approx(0.420, abs=5e-4)


def test_heart_logistic_age_contribution_for_patient_1():
    X, y = heart.cohort()
    coefficients = pd.Series(heart.logistic().fit(X, y).coef_[0], index=X.columns)
    assert coefficients["age"] * (75 - X["age"].mean()) == approx(0.754, abs=5e-4)


def test_heart_forest_probability_for_patient_1():
    X, y = heart.cohort()
    assert heart.forest().fit(X, y).predict_proba(X.loc[[1]])[0, 1] == approx(0.589, abs=5e-4)
