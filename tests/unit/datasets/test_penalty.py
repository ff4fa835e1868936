import numpy as np
import pytest
from scipy.special import expit

from threelenses.datasets.penalty import logistic_regression


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("alpha", [0, 0.04, 1, 30])
def test_the_loss_and_the_penalty_pull_equally_hard(alpha):
    dose, cured = np.arange(6.0)[:, None], np.array([0, 0, 1, 0, 1, 1])
    model = logistic_regression(alpha, solver="newton-cholesky", tol=1e-12).fit(dose, cured)
    pull = (cured - expit(model.decision_function(dose))) @ dose
    assert pull == pytest.approx(alpha * model.coef_[0], abs=1e-7)
