"""A check is refused unless its condition could be false and its message quotes the prose."""

import numpy as np
import pandas as pd
import pytest

from threelenses.book.checks.claims import Prose
from threelenses.book.kernel.conditions import CannotFail, holds

NAMES = {"x": pd.Series([1.0, 2.0]), "empty": pd.Series([], dtype=float), "np": np, "flags": []}


@pytest.mark.parametrize(
    "condition",
    [
        "True",
        "1 < 2",
        "close(2 * 3, 6)",
        "x.min() < 0 or True",
        "(value < 0 for value in x)",
        "[value < 0 for value in x]",
        "(x < 0).all",
        "(x < 0).all and x.min() > 0",
        "all((part < 0).all for part in [x])",
        "np.all([(x < 0).all])",
        "x.sum()",
        "close(empty, 1)",
        "close(x, 9, np.inf)",
        "close(x, x)",
        "x.max() == x.max()",
        "(empty < 0).all()",
        "not (empty < 0).any()",
        "all(value < 0 for value in empty)",
        "np.allclose(empty, 1)",
    ],
)
def test_a_condition_that_cannot_fail_is_refused(condition):
    with pytest.raises(CannotFail):
        holds(condition, NAMES)


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("(x > 0).all() and close(x, [1, 2])", True),
        ("x.min() < 0 or x.max() > 1", True),
        ("not flags", True),
        ("all(value > 1 for value in x)", False),
        ("np.any(x > 2)", False),
        ("close(x, [1, np.nan])", False),
    ],
)
def test_other_conditions_keep_their_meaning(condition, truth):
    assert holds(condition, NAMES) is truth


PROSE = "Size is {eval}`x.max()` and *first*. Call `model.fit(X, y)` on {term}`test rows` too."


@pytest.mark.parametrize("quote", ["size is … first", "Call `model.fit(X, y)` on", "test rows"])
def test_a_quotation_may_skip_a_value_and_include_code(quote):
    assert Prose(PROSE).find_sentences(quote)


@pytest.mark.parametrize("quote", ["first … size", "…", "... …", "model.fit(X, y)", "size", "."])
def test_a_quotation_needs_two_words_of_prose_in_order(quote):
    assert not Prose(PROSE).find_sentences(quote)
