"""Columns and codes have words that can go on an axis or in a table."""

import inspect

import pandas as pd
import pytest

from threelenses.datasets import adult, ames, heart

pytestmark = pytest.mark.filterwarnings("error")
every_data_set = pytest.mark.parametrize("module", [ames, adult, heart])


@every_data_set
def test_every_column_has_its_own_label_and_a_unit_entry(module):
    assert set(module.load()) <= set(module.LABELS) == set(module.UNITS)
    assert len(set(module.LABELS.values())) == len(module.LABELS)
    assert all(label == label.capitalize() for label in module.LABELS.values())


@pytest.mark.parametrize(
    ("module", "name", "expected"),
    [
        (adult, "capital.gain", "Capital gain"),
        (adult, "marital.status_Married-civ-spouse", "Marital status: Married-civ-spouse"),
        (adult, "occupation_missing", "Occupation: missing"),
        (ames, "missingindicator_LotFrontage", "Lot frontage: missing"),
        (ames, "LandSlope_Mod", "Land slope: Moderate"),
        (ames, "MSSubClass_20", "Dwelling class: 20"),
        (heart, "serum_creatinine", "Serum creatinine"),
        (heart, "sex_1", "Sex: Male"),
        (heart, "Intercept", "Intercept"),
    ],
)
def test_label(module, name, expected):
    assert module.label(name) == expected


@pytest.mark.parametrize("module", [ames, adult])
def test_every_encoded_column_has_its_own_label(module):
    names = module.preprocessor().fit(module.split().X_train).get_feature_names_out()
    labels = {module.label(name) for name in names}
    assert len(labels) == len(names)
    assert not [label for label in labels if "_" in label]


@every_data_set
def test_readable_keeps_gaps_and_leaves_its_input_alone(module):
    table = module.load()
    shown = module.readable(table)
    assert list(shown) == [module.LABELS[column] for column in table]
    assert (shown.isna().to_numpy() == table.isna().to_numpy()).all()
    pd.testing.assert_frame_equal(table, module.load())


@pytest.mark.parametrize("dtype", [int, float])
def test_readable_spells_out_binary_columns(dtype):
    X = heart.cohort()[0][["age", "sex", "high_blood_pressure", "smoking"]].astype(dtype)
    assert heart.readable(X).loc[1].tolist() == [75, "Male", "Yes", "No"]


@every_data_set
def test_functions_are_narrow_enough_to_show_on_a_page(module):
    members = inspect.getmembers(module, inspect.isfunction)
    functions = [function for _, function in members if function.__module__ == module.__name__]
    assert functions
    for function in functions:
        assert max(map(len, inspect.getsource(function).splitlines())) <= 88, function.__name__
