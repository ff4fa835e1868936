"""Permutation importance: shuffle a column, predict again, and see how much the score worsens."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from threelenses.methods.importance.donors import weighted_shuffles
from threelenses.methods.importance.ranking import Blocks, Importance, counted
from threelenses.methods.importance.scores import finite, needs_only_answers, score, worsening
from threelenses.methods.progress import progress
from threelenses.methods.result import count
from threelenses.models.frames import batches, row_groups, select_columns
from threelenses.models.mixing import Mixer
from threelenses.models.model import Model
from threelenses.models.output import Output
from threelenses.models.sums import Unreadable
from threelenses.models.tree_mixes import Shuffling

HELD_ANSWERS = 2_000_000  # the most numbers kept at once, unless a single shuffle has more
CLASS_SCALES = {"predict_proba": "probability", "decision_function": "score"}
CALL_ROWS = 32_768  # a library's compiled code does not hear Ctrl-C until it returns
MERGED_ROWS = 8_192  # below this row count, a predict call's fixed cost can exceed its row cost

# For some columns: the donors in each shuffle, and the share of the rows that they can test.
Plan = Callable[[list[Hashable]], tuple[np.ndarray, float]]
# The columns to shuffle, and the donor indices, with shape (repeats, rows).
Shuffle = tuple[list[Hashable], np.ndarray]


def permutation_importance(
    scorer: "Scorer", blocks: Blocks, n_repeats: int, seed: int
) -> Importance:
    """Shuffle each block of columns `n_repeats` times, before any preprocessing."""
    orders = weighted_shuffles(len(scorer.y), scorer.weights, n_repeats, seed)
    drops = shuffled_drops(scorer, blocks, n_repeats, lambda columns: (orders, 1))
    return summarise("permutation", "shuffled", scorer, blocks, drops)


def shuffled_drops(scorer: "Scorer", blocks: Blocks, n_repeats: int, plan: Plan) -> np.ndarray:
    """How much the score falls, with a row for each block and a column for each shuffle."""
    intact, model = scorer.intact_score(), scorer.model
    used = used_columns(model, blocks.values())
    planned = lru_cache(1)(lambda i: plan(used[i]))
    together = HELD_ANSWERS // (len(scorer.y) * max(len(model.classes or []), 2))
    active = [i for i, columns in enumerate(used) if columns]
    block_batches = batches(len(active), MERGED_ROWS // (len(scorer.y) * n_repeats))
    steps = product([active[batch] for batch in block_batches], batches(n_repeats, together))
    drops = np.zeros((len(blocks), n_repeats))
    for indices, repeats in progress(list(steps), "Shuffling features"):
        plans = {i: planned(i) for i in indices}
        shuffles = [(used[i], orders[repeats]) for i, (orders, _) in plans.items()]
        scores = scorer.after_shuffling(shuffles).reshape(len(indices), -1)
        drops[indices, repeats] = (intact - scores) / [[share] for _, share in plans.values()]
    return drops


def used_columns(model: Model, blocks: Iterable[list[Hashable]]) -> list[list[Hashable]]:
    """Of each block, the columns that can affect a prediction, in the model's order."""
    place = {column: i for i, column in enumerate(model.used)}
    return [sorted(place.keys() & block, key=place.__getitem__) for block in blocks]


def summarise(
    measure: str, treatment: str, scorer: "Scorer", blocks: Blocks, drops: np.ndarray
) -> Importance:
    """The result of some shuffles."""
    unit, index = worsening(scorer.scoring), pd.Index(list(blocks), tupleize_cols=False)
    grouped = any(len(block) > 1 for block in blocks.values())
    rows = counted(len(scorer.y), scorer.weights)
    return Importance(
        pd.Series(drops.mean(axis=1), index),
        measure,
        unit,
        f"{measure.capitalize()} importance: the {unit} on {rows} when a feature "
        f"is {treatment}, averaged over {count(drops.shape[1], 'shuffle')}."
        + (" The features in a group are shuffled together." if grouped else ""),
        repeats=pd.DataFrame(drops, index),
        score=scorer.intact_score(),
    )


class Scorer:
    """Scores the model on shuffled rows, predicting each distinct row only once."""

    def __init__(
        self,
        model: Model,
        y: np.ndarray,
        weights: np.ndarray | None,
        scoring: Any,
        versions: int = 1,
    ) -> None:
        """`versions` is about how many shuffled tables will be scored in all."""
        self._versions, self._shufflings = versions, dict[str, Shuffling | None]()
        self.model, self.y, self.weights, self.scoring = model, y, weights, scoring
        self.rows = select_columns(model.data, model.columns)
        self.mix, self.own = Mixer(model, self.rows), np.arange(len(self.rows))
        self._intact: dict[str, np.ndarray] = {}

    def intact_score(self) -> float:
        """The score on rows that nothing has been done to."""
        return float(self.after_shuffling([([], self.own[None])])[0])

    def after_shuffling(self, shuffles: Sequence[Shuffle]) -> np.ndarray:
        """Return one score for each repeat of each of `shuffles`, in order."""
        versions = [(columns, order) for columns, orders in shuffles for order in orders]
        if needs_only_answers(self.scoring):
            answers = cache(lambda method: np.concatenate(self.answers(method, shuffles)))
            scores = score(self.model, self.scoring, self.y, self.weights, answers, len(versions))
        else:
            scores = np.array([self._own_score(columns, order) for columns, order in versions])
        return finite(scores)

    def _own_score(self, columns: list[Hashable], order: np.ndarray) -> float:
        """A scorer of the user's own may look at anything, so it gets the real model and rows."""
        frame = self.mix.frame(self.own, dict.fromkeys(columns, order)).set_axis(self.rows.index)
        options = {} if self.weights is None else {"sample_weight": self.weights}
        return self.scoring(self.model.fitted, self.model.inputs(frame), self.y, **options)

    def _by_trees(self, method: str) -> Shuffling | None:
        """Where one sum of trees decides this method's answer, and that is the quicker way."""
        if method not in self._shufflings:
            model, self._shufflings[method] = self.model, None
            scale = (CLASS_SCALES if model.classes else {"predict": "prediction"}).get(method)
            if scale and not model.adapter.score_each:
                with suppress(Unreadable):
                    output = Output(model, scale=scale)
                    self._shufflings[method] = Shuffling(output, self.rows, self._versions)
        return self._shufflings[method]

    def answers(self, method: str, shuffles: Sequence[Shuffle]) -> list[np.ndarray]:
        """Return `method`'s output for each of `shuffles`, with leading axes (repeats, rows).

        The changed rows of all the shuffles are predicted together.
        """
        if (shuffling := self._by_trees(method)) is not None:
            outputs = [shuffling(columns, orders) for columns, orders in shuffles]
            if method == "predict_proba":
                return [np.stack([1 - output, output], axis=-1) for output in outputs]
            return outputs
        if method not in self._intact:
            self._intact[method] = np.concatenate(self._predict_mixed(method, self.own, {}))

        changes = [self._find_changes(columns, orders) for columns, orders in shuffles]
        rows = np.concatenate([change.rows for change in changes])
        donors: dict[Hashable, np.ndarray] = {}
        sources, start = [], 0
        for (columns, _), change in zip(shuffles, changes, strict=True):
            stop = start + len(change.rows)
            for column in columns:
                donors.setdefault(column, rows.copy())[start:stop] = change.donors
            offset = len(self.own) + start
            sources.append(np.where(change.indices < 0, self.own, offset + change.indices))
            start = stop
        table = np.concatenate([self._intact[method], *self._predict_mixed(method, rows, donors)])
        return [table[source] for source in sources]

    def _find_changes(self, columns: list[Hashable], orders: np.ndarray) -> "_Changes":
        # A shuffle often hands a row its own value back, or one that it has had before.
        kind = row_groups(self.rows, columns)
        repeat, row = np.nonzero(kind[orders] != kind)
        donor = orders[repeat, row]
        _, first, copies = np.unique(row * len(kind) + kind[donor], True, True)
        indices = np.full(orders.shape, -1)
        indices[repeat, row] = copies
        return _Changes(row[first], donor[first], indices)

    def _predict_mixed(
        self, method: str, rows: np.ndarray, donors: dict[Hashable, np.ndarray]
    ) -> list[np.ndarray]:
        """Return `method`'s output, in batches, for `rows` with columns taken from `donors`."""
        return [
            self.model.respond(
                method, self.mix(rows[batch], {name: donors[name][batch] for name in donors})
            )
            for batch in batches(len(rows), min(self.mix.batch_rows, CALL_ROWS))
        ]


class _Changes(NamedTuple):
    """The distinct changed rows of one shuffle, as pairs of a row index and a donor index."""

    rows: np.ndarray
    donors: np.ndarray
    indices: np.ndarray  # for each repeat and row, an index into those pairs, or -1 if unchanged
