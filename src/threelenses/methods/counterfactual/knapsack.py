"""Gain a given amount with least effort, from menus and ranges. Nothing here depends on scale.

Put a value on gain, and each move has a best amount of its own. Any other amount has a *regret*:
its extra effort, less the value of its extra gain. A plan's effort is at least a fixed floor plus
its regrets, so a plan close to the floor leaves only plans of little regret to be listed.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from threelenses.methods.progress import progress

MAX_CELLS = 4_000_000  # in one step of the listing
MAX_KEPT = 20_000_000  # partial plans, over all its steps
ROUNDING = 16 * np.finfo(float).eps


class Menu(NamedTuple):
    """Options of which one is taken, with rising gains. The first gains and costs nothing."""

    gain: np.ndarray
    effort: np.ndarray


@dataclass
class Ranges:
    """Moves of any amount from `low` to `high`, with a gain and a price for each unit."""

    gain: np.ndarray
    price: np.ndarray
    low: np.ndarray
    high: np.ndarray
    whole: np.ndarray
    power: int

    def only(self, some: np.ndarray) -> "Ranges":
        parts = (self.gain, self.price, self.low, self.high, self.whole)
        gain, price, low, high, whole = (part[some] for part in parts)
        return Ranges(gain, price, low, high, whole, self.power)

    def effort(self, amounts: np.ndarray) -> np.ndarray:
        return (self.price * amounts) ** self.power

    def best(self, value: float) -> np.ndarray:
        """Each move's amount of no regret."""
        if self.power == 1:
            return np.where(value * self.gain > self.price, self.high, self.low)
        ideal = value * self.gain / self.price / self.price / 2
        return np.clip(np.where(self.whole, ideal.round(), ideal), self.low, self.high)

    def window(self, value: float, regret: float) -> tuple[np.ndarray, np.ndarray]:
        """The least and greatest whole amounts whose regret may be so small."""
        middle = best = self.best(value)
        reduced_cost = np.abs(self.price - value * self.gain)
        reach = regret / np.maximum(reduced_cost, 1e-300)
        if self.power == 2:
            middle = value * self.gain / self.price / self.price / 2
            reach = np.hypot(best - middle, np.sqrt(regret) / self.price) * (1 + ROUNDING)
        ends = np.minimum(np.ceil(middle - reach), best), np.maximum(np.floor(middle + reach), best)
        return np.maximum(ends[0], self.low), np.minimum(ends[1], self.high)

    def pour(self, wanted: np.ndarray) -> np.ndarray:
        """The cheapest amounts for each wanted gain, or the nearest, allowing fractions."""
        poured = np.zeros((len(wanted), len(self.gain)))
        if self.power == 1:  # buy the best value first
            order = np.argsort(self.price / self.gain, kind="stable")
            room = (self.gain * (self.high - self.low))[order]
            before = self.gain @ self.low + np.r_[0, np.cumsum(room)][:-1]
            poured[:, order] = (wanted[:, None] - before) / self.gain[order] + self.low[order]
        elif len(self.gain):
            # Every move grows in proportion to its value until it meets a bound. The gain is a
            # straight line between those meetings, so interpolation is exact.
            rate = self.gain / self.price / self.price
            levels = np.sort(np.r_[self.low / rate, self.high / rate])
            gained = [np.clip(level * rate, self.low, self.high) @ self.gain for level in levels]
            poured = np.outer(np.interp(wanted, gained, levels), rate)
        return np.clip(poured, self.low, self.high)


class Cover(NamedTuple):
    picks: np.ndarray  # from the menus
    amounts: np.ndarray  # of the ranges
    effort: float
    proved: bool = False


def cover(menus: list[Menu], ranges: Ranges, gap: float) -> Cover:
    """The cheapest way to gain `gap`, which must be within reach."""
    with np.errstate(over="ignore", invalid="ignore"):
        ranges = _without_dominated(ranges, gap)
        value = _value(menus, ranges, gap)
        best, gained = _without_regret(menus, ranges, value)
        floor = best.effort - value * (gained - gap)
        blur = ROUNDING * (best.effort + value * gained)
        first = best.effort - floor
        for share in progress(8.0 ** np.arange(-12, 1), "Searching"):
            regret = max(min(share * first, best.effort - floor), 0)
            try:
                other = _within(menus, ranges, gap, value, regret + blur)
            except OverflowError:
                return _trimmed(best, menus, ranges, gap)
            best = other if other.effort < best.effort else best
            if best.effort - floor <= regret:
                break
    return best._replace(proved=True)


def _without_dominated(ranges: Ranges, gap: float) -> Ranges:
    """In L1, a move that could close the gap alone rules out any that is no better."""
    ample = np.flatnonzero(ranges.gain * ranges.high >= gap)
    if ranges.power == 2 or not len(ample):
        return ranges
    best = ample[(ranges.price / ranges.gain)[ample].argmin()]
    worse = (ranges.gain <= ranges.gain[best]) & (ranges.price >= ranges.price[best])
    worse &= (ranges.whole | ~ranges.whole[best]) & (np.arange(len(worse)) != best)
    return replace(ranges, high=np.where(worse, ranges.low, ranges.high))


def _trimmed(plan: Cover, menus: list[Menu], ranges: Ranges, gap: float) -> Cover:
    """The plan, or its picks with the best fractions rounded up, whichever is cheaper."""
    gained = sum(menu.gain[pick] for menu, pick in zip(menus, plan.picks, strict=True))
    amounts = ranges.pour(np.array([gap - gained]))[0]
    amounts = np.where(ranges.whole, np.ceil(amounts), amounts)
    saved = ranges.effort(plan.amounts).sum() - ranges.effort(amounts).sum()
    return Cover(plan.picks, amounts, plan.effort - saved) if saved > 0 else plan


def _without_regret(menus: list[Menu], ranges: Ranges, value: float) -> tuple[Cover, float]:
    picks = np.array([(menu.effort - value * menu.gain).argmin() for menu in menus], int)
    amounts = ranges.best(value)
    taken = [(menu.gain[pick], menu.effort[pick]) for menu, pick in zip(menus, picks, strict=True)]
    gain, effort = np.reshape(taken, (-1, 2)).sum(axis=0)
    return Cover(
        picks, amounts, effort + ranges.effort(amounts).sum()
    ), gain + ranges.gain @ amounts


def _value(menus: list[Menu], ranges: Ranges, gap: float) -> float:
    """The least value of gain at which the gap is closed. Floats are ordered as their bits are."""
    most = sum(menu.gain[-1] for menu in menus) + ranges.gain @ ranges.high
    low, high = 0, int(np.float64(1e300 / max(most, 1)).view(np.int64))
    while low < high:
        middle = (low + high) // 2
        _, gained = _without_regret(menus, ranges, float(np.int64(middle).view(float)))
        low, high = (
            (low, middle) if gained >= min(gap, most * (1 - ROUNDING)) else (middle + 1, high)
        )
    return float(np.int64(high).view(float))


def _within(menus: list[Menu], ranges: Ranges, gap: float, value: float, regret: float) -> Cover:
    """A plan that none of so little regret can beat. Too many raise `OverflowError`."""
    low, high = ranges.window(value, regret)
    # The widest whole range is not listed. Like the fractions, it closes what is left of the gap.
    widest = np.flatnonzero(ranges.whole)[np.argsort((low - high)[ranges.whole], kind="stable")[:1]]
    listed = np.setdiff1d(np.flatnonzero(ranges.whole), widest)
    closing = np.r_[widest, np.flatnonzero(~ranges.whole)]
    if (high - low)[listed].sum() > MAX_CELLS:
        raise OverflowError
    runs = [np.arange(low[i], high[i] + 1) for i in listed]
    lists = menus + [
        Menu(ranges.gain[i] * run, (ranges.price[i] * run) ** ranges.power)
        for i, run in zip(listed, runs, strict=True)
    ]
    gain, effort, trail = _frontier(lists, value, regret)
    if len(gain) * len(closing) > MAX_CELLS:
        raise OverflowError
    closed, more = _close(ranges.only(closing), gap - gain, ROUNDING * gap)
    state = last = int(np.argmin(effort + more))
    picks = np.zeros(len(lists), int)
    for i, (parents, options) in reversed(list(enumerate(trail))):
        state, picks[i] = parents[state], options[state]
    amounts = np.zeros(len(ranges.gain))
    amounts[closing] = closed[last]
    amounts[listed] = low[listed] + picks[len(menus) :]
    return Cover(picks[: len(menus)], amounts, effort[last] + more[last])


def _frontier(
    menus: list[Menu], value: float, regret: float
) -> tuple[np.ndarray, np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    """The gains and efforts of combinations that no other beats in both, and how each was built."""
    gain, effort, spent = np.zeros((3, 1))
    trail, kept = [], 0
    for menu in menus:
        regrets = menu.effort - value * menu.gain
        regrets -= regrets.min()
        order = np.argsort(regrets, kind="stable")
        counts = np.searchsorted(regrets[order], np.maximum(regret - spent, 0), side="right")
        if counts.sum() > MAX_CELLS or kept > MAX_KEPT:
            raise OverflowError
        parents = np.repeat(np.arange(len(counts)), counts)
        offsets = np.cumsum(counts) - counts
        ranks = np.arange(len(parents)) - offsets[parents]
        options = order[ranks]
        gain, effort = gain[parents] + menu.gain[options], effort[parents] + menu.effort[options]
        best = np.lexsort((effort, -gain))
        best = best[np.r_[True, effort[best][1:] < np.minimum.accumulate(effort[best])[:-1]]]
        parents, options = parents[best].astype(np.int32), options[best].astype(np.int32)
        gain, effort, spent = gain[best], effort[best], spent[parents] + regrets[options]
        trail.append((parents, options))
        kept += len(best)
    return gain, effort, trail


def _close(ranges: Ranges, wanted: np.ndarray, blur: float) -> tuple[np.ndarray, np.ndarray]:
    """The cheapest amounts for each wanted gain, and their efforts. Only the first may be whole."""
    tries = [ranges.pour(wanted)]
    if ranges.whole.any():  # effort is convex, so the best whole amount is next to the best of all
        rest = ranges.only(np.flatnonzero(~ranges.whole))
        tries = [
            np.column_stack([first, rest.pour(wanted - ranges.gain[0] * first)])
            for first in (np.floor(tries[0][:, 0]), np.ceil(tries[0][:, 0]))
        ]
    efforts = [
        np.where(each @ ranges.gain >= wanted - blur, ranges.effort(each).sum(axis=1), np.inf)
        for each in tries
    ]
    return np.array(tries)[np.argmin(efforts, axis=0), range(len(wanted))], np.min(efforts, axis=0)
