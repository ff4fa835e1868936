"""A record holds each check with the whole of each sentence that it quotes."""

import pytest
from nbformat import v4

from threelenses.book.checks.check_records import collect_checks, describe_check_changes
from threelenses.book.checks.claims import Prose

MARKDOWN = """\
(label)=
## Size first

It costs {eval}`x.max():.1f`. *Size* comes
first, as in Smith et al. and `a. B`. Age is last? Yes.

:::{admonition} Summary
:class: summary
- Age is last
- **Distance** is short.
:::
"""


@pytest.mark.parametrize(
    ("quotation", "expected"),
    [
        ("size comes first", ["*Size* comes first, as in Smith et al. and `a. B`."]),
        ("it costs", ["It costs {eval}`x.max():.1f`."]),
        ("age is last", ["Age is last?", "- Age is last"]),
        ("distance is short", ["- **Distance** is short."]),
        ("is last … yes", ["Age is last? Yes."]),
        ("size is last", []),
    ],
)
def test_find_sentences_returns_whole_sentences(quotation, expected):
    assert Prose(MARKDOWN).find_sentences(quotation) == expected


def collect(markdown, checks):
    cells = [v4.new_markdown_cell(markdown), v4.new_code_cell(checks, metadata={"tags": ["check"]})]
    return collect_checks(v4.new_notebook(cells=cells))


PROSE = "Both are refused. One is close."
CHECKS = 'assert a < 1, "Both are refused"\nassert b > 2, "One is close"'


@pytest.mark.parametrize(
    ("prose", "checks", "expected"),
    [
        ("One is close.\nBoth are\nrefused. More text.", CHECKS, ""),
        (PROSE, "\n".join(reversed(CHECKS.replace(" < ", "<").splitlines())), ""),
        (
            PROSE,
            CHECKS.splitlines()[0],
            "A claim lost its check. claim: One is close. check: b > 2",
        ),
        (
            PROSE,
            CHECKS.replace("b > 2", "b > 0"),
            "A claim's check was edited. claim: One is close. was: b > 2 now: b > 0",
        ),
        (
            "It is false that both are refused. One is close, or not.",
            CHECKS,
            "A checked sentence was reworded. was: Both are refused. "
            "now: It is false that both are refused. check: a < 1 "
            "A checked sentence was reworded. was: One is close. "
            "now: One is close, or not. check: b > 2",
        ),
        (
            f"{PROSE} None is far.",
            f'{CHECKS}\nassert c, "None is far"',
            "A claim gained a check. claim: None is far. check: c",
        ),
    ],
    ids=["moved prose", "reordered checks", "removed", "edited", "reworded", "added"],
)
def test_describe_check_changes(prose, checks, expected):
    lines = describe_check_changes(collect(PROSE, CHECKS), collect(prose, checks))
    assert " ".join(" ".join(lines).split()) == expected
