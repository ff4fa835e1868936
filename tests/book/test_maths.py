"""Formulas are spaced and broken as TeX would, and use only what the book's font can draw."""

import re

import pytest
from fontTools.subset import parse_unicodes

from helpers.support import PAGES, built
from threelenses.book.site.maths import to_mathml
from threelenses.book.site.static import MATHS


def pieces(tex):
    return [re.sub("<.*?>", "", piece) for piece in to_mathml(tex, block=True).split("<wbr>")]


def test_a_formula_breaks_at_outer_signs_even_after_a_squared_bracket():
    assert pieces(r"y = (a + b)^2 + [c - d]_1 \le 5") == ["y", "=(a+b)2", "+[c−d]1", "≤5"]


@pytest.mark.parametrize(
    ("tex", "left", "right"),
    [
        (r"\operatorname{Var}(X)", "0", "0"),
        (r"2 \log x", "0.17em", "0.17em"),
        (r"[\operatorname{PD}_j(x)]", "0", "0"),
        (r"(a) \min_g g", "0.17em", "0.17em"),
    ],
)
def test_a_name_touches_only_brackets(tex, left, right):
    assert f'lspace="{left}" rspace="{right}">' in to_mathml(tex, block=False)


@pytest.mark.parametrize("page", PAGES)
def test_the_font_has_every_symbol(page):
    symbols = "".join(each.text for each in built(page).select("math :is(mi, mo, mn)"))
    assert set(symbols) - set(map(chr, parse_unicodes(MATHS))) == set()


def test_punctuation_stays_with_its_formula_and_appears_once():
    sentence = built("notation").select_one("#notation-mixing > p:last-child")
    assert [held.text for held in sentence.select(".unbroken")] == [
        "x=(1,2,3),",
        "S={1,3}.",
        "f(1,8,3):",
    ]
    assert "S={1,3}. Then" in sentence.text
