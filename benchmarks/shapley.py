"""`explain` beside shap, shapiq and woodelf-explainer: trees by time, sampling by predictions.

Time is processor time on one thread: the best of up to three calls, after one to warm up. A peer's
time includes encoding the rows and building its explainer, as ours does. A star marks a time scaled
up from fewer rows, which is fair to shap because its time is proportional to them. The peers play
encoded columns and we play original ones, so answers are compared by each row's total. A peer
that is not installed is left out. Name some cases to run only those.
"""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits
from timing import best_time

import threelenses as tl
from threelenses.datasets import adult
from threelenses.methods.shapley.library import import_shap
from threelenses.models.frames import as_floats

SHAP_PAIRS = 30_000  # of rows, beyond which shap's time is scaled up


class Case(NamedTuple):
    model: Any
    X: pd.DataFrame
    sizes: list[tuple[int, int]]  # rows by background rows; no background is path-dependent
    peers: bool = True  # their tables grow too large for long paths


def friedman(width: int) -> tuple[pd.DataFrame, np.ndarray]:
    matrix, y = make_friedman1(10_000, n_features=width, noise=1, random_state=0)
    return pd.DataFrame(matrix).add_prefix("x"), y


def adult_lightgbm() -> Case:
    data = adult.split()
    sizes = [(1, 100), (300, 100), (1000, 1000), (5000, 1000), (5000, 20_000), (1000, 0)]
    return Case(adult.lightgbm().fit(data.X_train, data.y_train), data.X_train, sizes)


def stock_boosting() -> Case:
    X, y = friedman(20)
    model = LGBMRegressor(n_jobs=1, verbose=-1).fit(X, y)
    return Case(model, X, [(300, 100), (1000, 1000), (3000, 1000)])


def forest(trees: int, depth: int | None) -> Case:
    X, y = friedman(30)
    model = RandomForestRegressor(trees, max_depth=depth, max_features=0.3, random_state=0)
    sizes = [(300, 100), (1000, 1000)] if depth == 8 else [(1, 100), (300, 100), (100, 0)]
    sizes += [(1000, 1000)] * (depth == 12)
    return Case(model.fit(X, y), X, sizes, peers=depth == 8)


CASES: dict[str, Callable[[], Case]] = {
    "adult": adult_lightgbm,
    "boosting": stock_boosting,
    "depth-8": partial(forest, 100, 8),
    "depth-12": partial(forest, 30, 12),
    "grown": partial(forest, 10, None),
}


def encoded(model: Any, rows: pd.DataFrame) -> np.ndarray:
    return as_floats(model[:-1].transform(rows) if isinstance(model, Pipeline) else rows)


def last(model: Any) -> Any:
    return model[-1] if isinstance(model, Pipeline) else model


def ours(model: Any, X: pd.DataFrame, B: pd.DataFrame) -> Any:
    return tl.explain(model, X, background=B if len(B) else None).contributions.sum(axis=1)


def by_shap(model: Any, X: pd.DataFrame, B: pd.DataFrame) -> Any:
    shap = import_shap()
    masker = shap.maskers.Independent(encoded(model, B), len(B)) if len(B) else None
    explainer = shap.TreeExplainer(last(model), masker)
    return explainer.shap_values(encoded(model, X), check_additivity=False).sum(axis=1)


def by_shapiq(model: Any, X: pd.DataFrame, B: pd.DataFrame) -> Any:
    import shapiq

    options = {"mode": "interventional", "reference_dataset": encoded(model, B)} if len(B) else {}
    values = shapiq.TreeExplainer(last(model), **options).explain_X(encoded(model, X)).values
    return sum(value for players, value in values.items() if players)


def by_woodelf(model: Any, X: pd.DataFrame, B: pd.DataFrame) -> Any:
    from woodelf.explainer import WoodelfExplainer

    def table(rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(encoded(model, rows))

    explainer = WoodelfExplainer(last(model), table(B) if len(B) else None)
    return explainer.shap_values(table(X), verbose=False).sum(axis=1)


def measure(call: Callable[[], Any]) -> tuple[np.ndarray, float]:
    with open(os.devnull, "w") as quiet, redirect_stderr(quiet), redirect_stdout(quiet):  # noqa: PTH123
        return np.asarray(call()), best_time(call)[1]


def compare(case: Case) -> Iterator[dict[str, str]]:
    peers = {"shapiq": by_shapiq, "woodelf": by_woodelf} if case.peers else {}
    for n, m in case.sizes:
        X, B = case.X.tail(n), case.X.head(m)
        totals, seconds = measure(partial(ours, case.model, X, B))
        row = {"rows by background": f"{n:,} by {m:,}", "ours (s)": f"{seconds:.3f}"}
        some = min(n, max(SHAP_PAIRS // max(m, 1), 2))
        found, theirs = measure(partial(by_shap, case.model, X[:some], B))
        if some < n:
            one = measure(partial(by_shap, case.model, X[:1], B))[1]
            theirs = one + (theirs - one) * (n - 1) / (some - 1)
        row["shap"] = f"{theirs:.2f}{'*' * (some < n)} ({theirs / seconds:.1f}×)"
        errors = found - totals[:some]
        gaps = [np.abs(errors).max()]
        for name, call in peers.items():
            if find_spec(name):
                found, theirs = measure(partial(call, case.model, X, B))
                row[name] = f"{theirs:.2f} ({theirs / seconds:.1f}×)"
                gaps.append(np.abs(found - totals).max())
        yield row | {"largest gap": f"{max(gaps):.0e}"}


def sampling(width: int) -> Iterator[dict[str, Any]]:
    """Root mean square error against every subset, at each method's default number of predictions.

    Error falls as the root of the predictions, which gives the number that we need to match it.
    """
    shap = import_shap()
    X, y = friedman(width)
    network = MLPRegressor(
        hidden_layer_sizes=[32],
        activation="tanh",
        learning_rate_init=0.02,
        max_iter=40,
        random_state=0,
    )
    models = {
        "network": network.fit(X.to_numpy(), y),
        "forest": RandomForestRegressor(5, max_depth=10, max_features=0.3, random_state=0).fit(
            X.to_numpy(), y
        ),
    }
    rows, B = X.tail(8), X.head(100)
    for name, model in models.items():
        calls: list[int] = []

        def counted(table: Any, model: Any = model, calls: list[int] = calls) -> np.ndarray:
            calls.append(len(table))
            return model.predict(np.asarray(table))

        truth = tl.explain(model, rows, background=B, n_subsets=2**width).contributions.to_numpy()
        ways = {
            "ours": lambda: tl.explain(counted, rows, background=B).contributions,
            "shap Kernel": lambda: shap.KernelExplainer(counted, B).shap_values(
                rows, l1_reg=False, silent=True
            ),
            "shap Permutation": lambda: (
                shap.PermutationExplainer(counted, B, seed=0)(rows, silent=True).values
            ),
            "shap Sampling": lambda: shap.SamplingExplainer(counted, B).shap_values(
                rows, silent=True
            ),
        }
        work = {}
        for way, call in ways.items():
            calls.clear()
            np.random.seed(0)
            error = np.sqrt(np.mean((np.asarray(call()) - truth) ** 2))
            work[way] = sum(calls) * error**2
            yield {
                "model": f"{name}, {width} features",
                "method": way,
                "predictions a row": sum(calls) // len(rows),
                "error": f"{error:.2g}",
                "our share at equal error": f"{work['ours'] / work[way]:.1%}",
            }


def main(wanted: list[str]) -> None:
    os.environ["THREELENSES_BUILD"] = "1"  # no progress bars
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for name in wanted or [*CASES, "sampling"]:
            table = pd.DataFrame(
                [*sampling(12), *sampling(14)] if name == "sampling" else compare(CASES[name]())
            )
            print(f"{name}\n{table.to_string(index=False)}\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
