import pandas as pd
import pytest
from bs4 import BeautifulSoup

from threelenses import figures as draw


def doubling(x, on):
    return [draw.Bars({"Twice": 2 * x * on}, axis="Units", fmt=".0f")], f"Twice {x}."


@pytest.fixture
def explorer():
    controls = {"x": draw.Slider("x", [1, 5, 50], 5), "on": draw.Switch("On", True)}
    return draw.Explorer("doubling", "How much?", doubling, **controls)


def test_the_markup_is_the_opening_state(explorer):
    page = BeautifulSoup(explorer.markup, "html.parser")
    assert page.select_one(".tl-value").text == "10"
    assert page.select_one(".tl-sentence").text == "Twice 5."


def test_axes_hold_still(explorer):
    assert sum("tl-ticks" in line for line in explorer.spec["lines"]) == 1


def test_controls_are_traits_that_sync_both_ways(explorer):
    explorer.x = 50
    assert explorer.positions == [2, 1]
    explorer.positions = [0, 0]
    assert (explorer.x, explorer.on) == (1, False)


def test_a_waterfall_ends_at_the_baseline_plus_the_contributions():
    panel = draw.Waterfall(pd.Series({"a": 1, "b": -4, "c": 0.5}), 10, axis="y", top=1)
    assert panel.data() == {
        "y": {"Baseline": 10, "b": -4, "2 other features": 1.5, "Prediction": 7.5}
    }


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: draw.Slider("x", [1, 2], 3), "not one of the options"),
        (lambda: draw.Slider("x", [0.11, 0.12], fmt=".1f"), "read the same"),
        (lambda: draw.Explorer("Bad Name", "?", doubling), "part of a link"),
        (lambda: draw.Line([1], [1], color="red"), "book's colours"),
        (lambda: draw.ChoiceQuestion("?", options={"a": ""}, answer="b"), "not among"),
        (
            lambda: draw.Explorer(
                "nan", "?", doubling, x=draw.Slider("x", [1, float("inf")]), on=draw.Switch("On")
            ),
            "missing or infinite",
        ),
    ],
)
def test_an_authors_mistake_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    ("options", "fault"),
    [({"answer": 1 / 3}, "not round"), ({"answer": 1, "mistakes": {1.0: ""}}, "marked right")],
)
def test_a_poor_question_is_a_fault_for_the_build_and_no_error_for_a_reader(options, fault):
    question = draw.NumberQuestion("?", why="", hint="", **options)
    assert fault in question.faults()[0]
    assert question.record()["mistakes"] == []


def test_a_lone_dot_is_labelled_where_it_is():
    dots = draw.Points(0, 0, "Before"), draw.Points(10, 4, "After")
    view = lambda on: ([draw.Plot(*dots, x="x", y="y")], "")  # noqa: E731
    page = BeautifulSoup(draw.Explorer("a", "?", view, on=draw.Switch("On")).markup, "html.parser")
    assert [tag["style"] for tag in page.select(".tl-tag")] == [
        "left:2.0%;bottom:2.0%;--tl-x:1;--tl-y:1",
        "left:98.0%;bottom:98.0%;--tl-x:-1;--tl-y:-1",
    ]
