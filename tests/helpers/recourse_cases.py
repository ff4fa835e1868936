"""Models and choices for the counterfactual tests, and every allowed row by definition."""

from itertools import product

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeClassifier

from threelenses import Action

QUIET = {"n_estimators": 15, "n_jobs": 1, "verbose": -1, "min_child_samples": 5}
CLASSIFIERS = {
    "logistic": lambda: LogisticRegression(),
    "discriminant": lambda: LinearDiscriminantAnalysis(),
    "rotated": lambda: make_pipeline(PCA(3), LogisticRegression()),
    "products": lambda: make_pipeline(PolynomialFeatures(), LogisticRegression()),
    "tree": lambda: DecisionTreeClassifier(max_depth=5, random_state=0),
    "forest": lambda: RandomForestClassifier(4, random_state=0),
    "boosting": lambda: GradientBoostingClassifier(n_estimators=15, random_state=0),
    "histogram": lambda: HistGradientBoostingClassifier(max_iter=15),
    "lightgbm": lambda: LGBMClassifier(**QUIET),
    "linear leaves": lambda: LGBMClassifier(linear_tree=True, **QUIET),
    "neighbours": lambda: KNeighborsClassifier(4),
}
CHOICES = {
    "pay": Action(values=np.linspace(-1, 1, 5), scale=0.7),
    "age": Action(values=range(20, 70, 7), scale=20, direction="up"),
    "job": Action(values=["cook", "pilot"], scale=0.9),
    "owner": Action(values=[False, True]),
}


def linear(weights, intercept=0.0):
    """A regression with exactly these weights."""
    X = pd.DataFrame(np.eye(len(weights)), columns=list(weights))
    model = LinearRegression().fit(X, np.zeros(len(X)))
    model.coef_, model.intercept_ = np.array(list(weights.values()), dtype=float), intercept
    return model


def every_row(row, actions, power=1):
    """Each allowed row, its cost, and which columns it changes, by the definitions."""
    options = []
    for name, action in actions.items():
        now = row[name].iloc[0]
        values = action.values or range(action.low, action.high + 1)
        values = [v for v in values if v != now and (action.direction is None or v > now)]
        switch = row[name].dtype.kind not in "if" or pd.isna(now)
        options.append([(now, 0)] + [(v, (switch or abs(v - now)) / action.scale) for v in values])
    plans = list(product(*options))
    rows = row.iloc[[0] * len(plans)].reset_index(drop=True)
    for i, name in enumerate(actions):
        rows[name] = [plan[i][0] for plan in plans]
    costs = np.array([[cost for _, cost in plan] for plan in plans])
    return rows, np.linalg.norm(costs, power, axis=1), costs > 0
