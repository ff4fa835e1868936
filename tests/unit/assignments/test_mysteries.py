"""Sound methods reach the key. Shortcuts, and other students' answers, do not.

Copies are numbered from 1 under one fixed secret, and none is left out. To try more, and see the
rates: COPIES=200 pytest -s -m slow tests/unit/assignments/test_mysteries.py
"""

import contextlib
import io
import json
import os
import tempfile
from functools import cache
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest
from sklearn.base import clone
from sklearn.inspection import permutation_importance

import threelenses as tl
from threelenses.assignments.answers import restored
from threelenses.assignments.copies import Copy
from threelenses.assignments.mysteries import MYSTERIES
from threelenses.book.folders import write_whole

FEW, MANY = 2, int(os.environ.get("COPIES", 25))
# One worker, so that the tests share the solved copies.
pytestmark = [pytest.mark.xdist_group("mysteries"), pytest.mark.parametrize("name", MYSTERIES)]
few_and_many = pytest.mark.parametrize("count", [FEW, pytest.param(MANY, marks=pytest.mark.slow)])


@cache
def solved(name, number):
    """The names that the instructor's worked notebook leaves behind, and the `key`."""
    copy, names = Copy(number, MYSTERIES[name]), {}
    _, files = copy.drawn(b"a secret")
    (worked,) = (file for file in files if file.endswith("solution.ipynb"))
    with tempfile.TemporaryDirectory() as folder:
        for file, content in files.items():
            write_whole(Path(folder, file), content)
        with (
            contextlib.chdir(Path(folder, worked).parent),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            for cell in json.loads(files[worked])["cells"]:
                if cell["cell_type"] == "code":
                    exec("".join(cell["source"]), names)
    plt.close("all")
    entries = json.loads(files[copy.key])["answers"]
    return SimpleNamespace(**names, key={n: restored(e["answer"]) for n, e in entries.items()})


def copies(name, count):
    return [solved(name, number) for number in range(1, count + 1)]


def rates(name, count, attempts):
    """For each attempt, the share of copies whose key accepts it."""
    results = [
        {label: s.key[label.split(":")[0]].accepts(given) for label, given in attempts(s).items()}
        for s in copies(name, count)
    ]
    shares = pd.DataFrame(results).mean()
    print(f"\n{name}, {count} copies\n{shares.to_string()}")
    return shares


@few_and_many
def test_the_worked_solution_reaches_the_key(name, count):
    assert (rates(name, count, lambda s: {n: s.answers[n] for n in s.key}) == 1).all()


def five_shuffles(model, X, y, column):
    found = permutation_importance(model, X, y, n_repeats=5, random_state=1)
    return found.importances_mean[X.columns.get_loc(column)]


def leak_otherwise(s):
    def drops(rows):
        options = {"n_repeats": 5, "seed": 1}
        return tl.importance(s.model, rows[s.features], rows.failed, **options).values

    archived, live = drops(s.validation), drops(s.live)
    return {
        "leak: of the top three, least needed live": live[archived.nlargest(3).index].idxmin(),
        "importance: five other shuffles": archived[s.leak],
    }


def twins_otherwise(s):
    X_train, X = (rows.drop(columns=s.kept) for rows in (s.X_train, s.X))
    other = clone(s.model).fit(X_train, s.y_train)
    listed = s.alone.index[s.alone < 0.015]
    return {
        "twins: on the manager's list": [twin for twin in s.twins if twin in listed],
        "importance: the other twin": five_shuffles(other, X, s.y, s.removed),
    }


def interaction_otherwise(s):
    sample, grid = s.X.sample(300, random_state=1), s.X[s.feature].quantile([0.1, 0.9])
    curves = tl.partial_dependence(s.model, sample, s.feature, grid=grid).curves
    rise, values = curves.iloc[:, 1] - curves.iloc[:, 0], sample[s.partner]
    cut = values.quantile((np.sign(rise) == np.sign(s.rise_below)).mean())
    return {
        "threshold: 300 curves": cut,
        "rise_below: 300 curves": rise[values <= cut].mean(),
        "rise_above: 300 curves": rise[values > cut].mean(),
    }


def wrong_labels_otherwise(s):
    A = np.column_stack([np.ones(len(s.rows)), s.model[0].transform(s.rows[s.features])])
    gradients = (s.chance - s.rows.passed.to_numpy())[:, None] * A
    hessian = A.T * (s.chance * (1 - s.chance)) @ A + np.eye(A.shape[1])
    rows = s.rows.assign(own=(np.linalg.solve(hessian, gradients.T).T * gradients).sum(axis=1))
    return {
        "depot: self-influence": rows.nlargest(40, "own").depot.mode()[0],
        "suspects: self-influence": list(rows.nlargest(20, "own").load),
        "suspects: loss, in any depot": list(rows.nlargest(20, "loss").load),
    }


def proxy_otherwise(s):
    differences = (s.X[s.woman].mean() - s.X[~s.woman].mean()) / s.model[0].scale_
    return {"part: coefficient times difference": (s.model[-1].coef_[0] * differences)[s.proxy]}


OTHERWISE = {
    "leak": leak_otherwise,
    "twins": twins_otherwise,
    "interaction": interaction_otherwise,
    "wrong-labels": wrong_labels_otherwise,
    "proxy": proxy_otherwise,
}


@few_and_many
def test_other_sound_methods_reach_the_key(name, count):
    assert (rates(name, count, OTHERWISE[name]) == 1).all()


MISTAKES = {
    "leak": lambda s: {
        "importance: on the live rows": s.both.Live[s.leak],
        "repaired_auc: not repaired": s.roc_auc_score(s.live.failed, s.risk),
    },
    "twins": lambda s: {
        "lost: separate losses added": s.alone[s.twins].sum(),
        "importance: not repaired": s.before,
        "importance: refitted": s.lost,
    },
    "interaction": lambda s: {
        "rise_below: all rows": s.rise.mean(),
        "rise_above: wrong side": s.rise_below,
    },
    "wrong-labels": lambda s: {
        "suspects: least sure": list(s.rows.load[np.argsort(abs(s.chance - 0.5))[:20]]),
        "suspects: the whole depot": list(s.rows.load[s.rows.depot == s.depot]),
        "repaired_loss: not repaired": s.before,
    },
    "proxy": lambda s: {
        "part: with sex": s.shares["With sex"][s.proxy],
        "repaired_gap: not repaired": s.shares["Without sex"].sum(),
        "repaired_gap: not refitted": s.shares["Without sex"].sum() - s.part,
    },
}


@few_and_many
def test_the_mistakes_that_a_guide_lists_miss_the_key(name, count):
    assert (rates(name, count, MISTAKES[name]) == 0).all()


@few_and_many
def test_one_copys_answers_fail_on_another(name, count):
    marks = pd.Series(MYSTERIES[name].marks)
    accepted = pd.DataFrame(
        {n: mine.key[n].accepts(theirs.answers[n]) for n in marks.index}
        for mine, theirs in permutations(copies(name, count), 2)
    )
    whole, share = accepted.all(axis=1).mean(), (accepted @ marks).mean() / marks.sum()
    print(f"\n{name}: borrowed answers are all right in {whole:.2%}, and earn {share:.1%}")
    assert whole < 0.01
    assert count == FEW or share < 0.2


def links(table, outcome):
    return table.corr(numeric_only=True)[outcome].drop(outcome).abs()


def closest_pair(X):
    return list(X.corr().replace(1, 0).stack().idxmax())


SHORTCUTS = {
    "leak": lambda s: {
        "leak: top correlation": links(s.fitting, "failed").idxmax(),
        "leak: top importance": s.both.Validation.idxmax(),
        "leak: lost correlation": (links(s.fitting, "failed") - links(s.live, "failed")).idxmax(),
        "leak: moved mean": ((s.live.mean() - s.fitting.mean()) / s.live.std()).abs().idxmax(),
    },
    "twins": lambda s: {
        "twins: closest pair": closest_pair(s.X),
        "twins: top correlations": list(links(s.fitting, "energy").nlargest(2).index),
        "twins: top coefficients": list(s.X.columns[np.argsort(-abs(s.model.coef_))[:2]]),
        "twins: least missed": list(s.alone.nsmallest(2).index),
    },
    "interaction": lambda s: {
        "feature: least correlation": links(s.batches, "strength").idxmin(),
        "feature: most splits": s.X.columns[s.model.feature_importances_.argmax()],
        "feature: least parallel curves": (s.ends["High rise"] - s.ends["Low rise"]).idxmax(),
        "feature: first on the list": min(s.flat),
        "threshold: median": s.X[s.partner].median(),
    },
    "wrong-labels": lambda s: {
        "depot: most disputed": s.by_depot.Disputed.idxmax(),
        "depot: odd pass rate": (s.by_depot.passed - s.fitting.passed.mean()).abs().idxmax(),
        "depot: most rows": s.fitting.depot.mode()[0],
    },
    "proxy": lambda s: {
        "proxy: top correlation with sex": s.X.corrwith(s.woman).abs().idxmax(),
        "proxy: top correlation with outcome": s.X.corrwith(s.y).abs().idxmax(),
        "proxy: largest part": s.shares["Without sex"].idxmin(),
    },
}


@pytest.mark.slow
def test_a_shortcut_is_wrong_more_often_than_right(name):
    assert (rates(name, MANY, SHORTCUTS[name]) < 0.5).all()


def traits_of_columns(s, name):
    X = s.fitting[s.features] if name == "leak" else s.X
    traits = X.agg(["mean", "std", "skew", "kurt", "nunique"]).T.assign(
        place=range(X.shape[1]),
        alphabet=np.argsort(np.argsort(X.columns)),
        whole=X.dtypes == "int64",
        row_order=X.apply(pd.Series.autocorr),
    )
    return traits, np.ravel(next(iter(s.key.values())).value)


def traits_of_rows(s, name):
    rows = s.fitting.assign(place=s.fitting.index, value=s.fitting[s.features[0]])
    return rows[["load", "place", "value"]], rows.index[rows.load.isin(s.key["suspects"].value)]


@pytest.mark.slow
def test_what_was_planted_looks_like_the_rest(name):
    """Ranked among its fellows by any trait of its own, it is as likely to fall anywhere."""
    rng, places = np.random.default_rng(0), []
    for s in copies(name, MANY):
        traits, planted = (traits_of_rows if name == "wrong-labels" else traits_of_columns)(s, name)
        ranks = traits.astype(float).sample(frac=1, random_state=rng).rank(method="first")
        places.append((ranks.loc[rng.choice(planted)] - rng.random()) / len(ranks))
    assert pd.DataFrame(places).apply(lambda trait: kstest(trait, "uniform").pvalue).min() > 1e-4
