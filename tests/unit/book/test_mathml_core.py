"""A formula becomes MathML that browsers draw, or is refused with the reason."""

import pytest

from threelenses.book.site.mathml_core import convert_to_core


def convert(tex):
    return convert_to_core(tex, "block")


def read_cells(tex):
    return [
        [("".join(cell.itertext()), cell.get("class")) for cell in row]
        for row in convert(tex).iter("mtr")
    ]


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\boldsymbol{\beta}", "\N{MATHEMATICAL BOLD ITALIC SMALL BETA}"),
        (r"\boldsymbol{\epsilon}", "\N{MATHEMATICAL BOLD ITALIC EPSILON SYMBOL}"),
        (r"\boldsymbol{x+1}", "𝒙+𝟏"),
        (r"\mathbf{ab}", "𝐚𝐛"),
        (r"\mathbb{RE}", "ℝ𝔼"),
        (r"\text{a<b\&c}", "a<b&c"),
    ],
)
def test_styled_letters_become_unicode(tex, expected):
    tree = convert(tex)
    assert "".join(tree.itertext()) == expected
    assert not tree.findall(".//*[@mathvariant]")


def test_upright_letter_stays_upright():
    assert convert(r"\mathrm{d}").find(".//mi").get("mathvariant") == "normal"


def test_boxed_becomes_a_styled_row():
    assert "".join(convert(r"\boxed{x=1}").find(".//mrow[@class='box']").itertext()) == "x=1"


@pytest.mark.parametrize(
    "template", [r"\begin{aligned}%s\end{aligned}", r"\begin{split}%s\end{split}", "%s"]
)
def test_aligned_rows_meet_at_the_ampersand(template):
    assert read_cells(template % r"a &= b \\ c &= d") == [
        [("a", "align-right"), ("=b", "align-left")],
        [("c", "align-right"), ("=d", "align-left")],
    ]


def test_cases_are_aligned_left():
    assert read_cells(r"\begin{cases} 1 & x<0 \\ 0 & \text{else} \end{cases}") == [
        [("1", "align-left"), ("x<0", "align-left")],
        [("0", "align-left"), ("else", "align-left")],
    ]


def test_array_keeps_its_rules():
    rows = read_cells(r"\begin{array}{l|r} 1&2 \\ \hline 3&4 \end{array}")
    assert rows[1] == [("3", "align-left rule-above"), ("4", "align-right rule-above rule-left")]


@pytest.mark.parametrize(
    ("tex", "reason"),
    [
        (r"\begin{alinged} a &= b \end{alinged}", "need aligned, gathered, cases"),
        (r"\href{page}{x}", "attribute href"),
    ],
)
def test_unsupported_markup_is_refused(tex, reason):
    with pytest.raises(ValueError, match=reason):
        convert(tex)
