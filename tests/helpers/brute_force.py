"""Shapley values by their definition, to test the methods against."""

from itertools import combinations
from math import comb

import numpy as np


def subsets_of(players):
    return [frozenset(s) for size in range(len(players) + 1) for s in combinations(players, size)]


def worths(predict, row, background):
    """The mean prediction with each subset of a one-row frame's values put into the background."""
    found = {}
    for subset in subsets_of(row.columns):
        rows = background.copy()
        for column in subset:
            rows[column] = row[column].iloc[[0] * len(rows)].array
        found[subset] = np.mean(predict(rows))
    return found


def values_of(game, players):
    return [
        sum(
            (game[subset | {player}] - worth) / (len(players) * comb(len(players) - 1, len(subset)))
            for subset, worth in game.items()
            if player not in subset
        )
        for player in players
    ]


def interaction_of(game, players, first, second):
    """The Shapley interaction index: what `first` being there does to the value of `second`."""
    others = [player for player in players if player != first]
    change = {s: game[s | {first}] - game[s] for s in subsets_of(others)}
    return values_of(change, others)[others.index(second)]


def shapley(predict, X, background):
    games = (worths(predict, X.iloc[[i]], background) for i in range(len(X)))
    return np.array([values_of(game, X.columns) for game in games])
