import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import threelenses as tl


@pytest.fixture(scope="module")
def arguments():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(100, 2)), columns=["a", "b"])
    y = X.a + rng.normal(size=100)
    return LinearRegression().fit(X, y), X, y


def test_selected_step_matches_the_full_audit_and_others_are_skipped(arguments):
    full, partial = tl.audit(*arguments), tl.audit(*arguments, steps=["score"])
    assert str(partial["score"]) == str(full["score"])
    assert not partial["score"].skipped and not full["importance"].skipped
    assert partial["importance"].skipped == "It is not listed in steps."


def test_invalid_steps_are_refused(arguments):
    with pytest.raises(ValueError, match=r"steps.*'scores'"):
        tl.audit(*arguments, steps=["scores"])
    with pytest.raises(TypeError, match="steps must be a list"):
        tl.audit(*arguments, steps="score")
