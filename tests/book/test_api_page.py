import inspect
import re

import pytest

import threelenses as tl
from helpers.support import built
from threelenses.figures.results import DRAWINGS

NAMES = sorted(set(tl.__all__) - {"datasets", "figures"})
FUNCTIONS = [name for name in NAMES if inspect.isfunction(getattr(tl, name))]


@pytest.fixture(scope="module")
def page():
    return built("api")


def signatures(page):
    return {line.text.partition("(")[0]: line for line in page.select(".signature")}


def test_every_public_name_is_documented(page):
    assert set(signatures(page)) == {"Result", *(f"tl.{name}" for name in NAMES)}


@pytest.mark.parametrize("name", [*FUNCTIONS, "Action"])
def test_a_signature_has_the_real_arguments_and_then_a_description(page, name):
    line, real = signatures(page)[f"tl.{name}"], getattr(tl, name)
    assert re.findall(r"(?:\(|,\s)(\w+)", line.text) == list(inspect.signature(real).parameters)
    assert line.find_next_sibling("p").text.split()[:2] == real.__doc__.split()[:2]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_example_comes_before_each_functions_reference(page, name):
    earlier = signatures(page)[f"tl.{name}"].find_previous_siblings(class_="cell")
    assert any(f"tl.{name}(" in cell.text for cell in earlier)


@pytest.mark.parametrize("kind", [*DRAWINGS, tl.Audit], ids=lambda kind: kind.__name__)
def test_each_kind_of_result_has_a_plot_in_its_section(page, kind):
    earlier = signatures(page)[f"tl.{kind.__name__}"].find_previous_siblings(class_="cell")
    assert any(".plot(" in cell.text and cell.figure for cell in earlier)


def test_a_methods_options_stay_a_list(page):
    assert [code.text for code in page.select("#api-audit dd li code")][:2] == ["rows", "overwrite"]


def test_no_attribute_is_described_twice(page):
    section = page.select_one("#api-importance")
    assert [code.text.lstrip(".") for code in section.select("li code, dt code")].count("std") == 1
