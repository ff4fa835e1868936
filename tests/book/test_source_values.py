"""Hold the built pages to the values printed in their sources, which are typed here apart."""

import pytest

from helpers.support import built

PRINTED = {
    "three-lenses": [
        *("445", "320", "15", "2", "5", "20", "75", "20"),
        *("−55", "654", "−0.0841", "+1.26", "−0.17", "−0.42", "+1.68"),
    ],
    "importance/coefficients": [
        *("8994.471032", "3421.864806", "0.380441", "380.440917"),
        *("9700.424021", "5539.964196", "+6,000", "−10,000"),
    ],
    "importance/trees": ["Age", "Education", "capital.gain", "capital.gain"],
    "importance/shap": [
        *("22755", "0.000339", "Age, down", "1671", "0.999016", "Capital gain, up"),
        *("Marital status: Married-civ-spouse", "0", "0.5"),
    ],
    "heart-failure/index": ["290", "11", "11", "12"],
    "heart-failure/partial-dependence": ["0.5", "4", "0.1", "1.8", "Yes", "7"],
    "heart-failure/shapley": [
        *("0.559694", "0.381493", "0.162436", "0.145537", "0.046876", "−0.006771"),
        *("−0.003837", "−0.002871", "−0.001710", "0", "0"),
        *("−1.603", "1.281", "−0.3218", "0.420", "0.754", "0.754"),
    ],
}


def rows(table):
    return [[cell.text for cell in row.select("th, td")] for row in table.select("tbody tr")]


@pytest.mark.parametrize("page", PRINTED)
def test_our_values_are_the_printed_ones(page):
    table = rows(built(page).select_one(".source-values table"))
    assert [ours for _, _, ours, _ in table] == PRINTED[page]
    assert [source for _, source, _, _ in table] == PRINTED[page]


def test_the_house_and_the_threshold_are_the_sources():
    page = built("three-lenses")
    assert ["Your house", "25", "5", "8", "1", "445"] in rows(page)
    assert "threshold = 500" in page.text


def test_the_repairs_of_the_house():
    page = built("three-lenses")
    assert "Clipped: 466.36\nRounded: 499.94" in page.text
    assert ["L2", "3.248", "−0.433", "−1.083", "3.451", "500"] in rows(page)
    assert ["L2, age locked", "3.300", "0.000", "−1.100", "3.479", "500"] in rows(page)
