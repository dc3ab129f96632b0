"""The split: whole groups go to sides, so that each class is shared out as asked.

The cost is the sum, over sides and classes, of the squared distance from the side's share, in
samples and (weighed less) in instances, plus a far larger charge for each class that a side lacks.
Groups are dealt out, roughly the largest first; then single moves and swaps lower the cost.
"""

from collections.abc import Mapping
from itertools import combinations
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from clipjury.algorithms.segments import Label
from clipjury.errors import ClipjuryError

SHARES: Mapping[str, float] = MappingProxyType({"train": 0.8, "val": 0.2})
INSTANCE_WEIGHT = 0.2
# Each step weighs this many groups of a side, so that its cost does not grow with the project.
CANDIDATES = 256
# The search ends after this many such draws in a row bring nothing.
PATIENCE = 8

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def split(
    groups: Mapping[str, Mapping[Label, tuple[int, int]]],
    shares: Mapping[str, float] = SHARES,
    previous: Mapping[str, str] = MappingProxyType({}),
    seed: int = 0,
) -> dict[str, str]:
    """Each group's side, from its (samples, instances) by class. Previous sides are kept."""
    targets = _targets(shares)
    sides, names = list(targets), sorted(groups)
    portions = _portions(groups, names)
    kept = np.array(
        [sides.index(previous[name]) if previous.get(name) in sides else -1 for name in names],
        dtype=np.intp,
    )
    random = np.random.default_rng(seed)
    # With few groups a search can end in a poor corner, and more searches cost next to nothing.
    attempts = min(16, 1 + 1000 // (len(names) + 1))
    searches = (
        _Search(portions, np.array(list(targets.values())), kept, random).run()
        for _ in range(attempts)
    )
    best = min(searches, key=_Search.cost)
    return {name: sides[side] for name, side in zip(names, best.side_of, strict=True)}


def drift(
    groups: Mapping[str, Mapping[Label, tuple[int, int]]],
    sides: Mapping[str, str],
    shares: Mapping[str, float] = SHARES,
) -> float:
    """How far the worst class's samples are from a side's share, in percentage points."""
    names = sorted(groups)
    samples = _portions(groups, names)[0]
    samples = samples[:, samples.any(axis=0)]
    worst = 0.0
    for side, share in _targets(shares).items():
        reached = np.array([sides[name] == side for name in names]) @ samples
        worst = max(worst, float(np.abs(reached - share).max(initial=0)))
    return 100 * worst


def _targets(shares: Mapping[str, float]) -> dict[str, float]:
    """The sides that get anything, the largest first, with shares that add up to 1."""
    total = sum(shares.values())
    if not 0 < total < np.inf or min(shares.values()) < 0:
        raise ClipjuryError(
            f"The split's shares must be positive numbers, such as 0.8 and 0.2, not {dict(shares)}."
        )
    ranked = sorted(shares, key=lambda side: (-shares[side], side))
    return {side: shares[side] / total for side in ranked if shares[side]}


def _portions(groups: Mapping[str, Mapping[Label, tuple[int, int]]], names: list[str]) -> Floats:
    """Each group's part of each class: [samples or instances, group, class]."""
    labels = sorted({label for name in names for label in groups[name]})
    counts = np.array(
        [[groups[name].get(label, (0, 0)) for label in labels] for name in names], dtype=np.float64
    ).reshape(len(names), len(labels), 2)
    return (counts / counts.sum(axis=0).clip(min=1)).transpose(2, 0, 1)


class _Search:
    def __init__(
        self, portions: Floats, shares: Floats, kept: Indices, random: np.random.Generator
    ) -> None:
        samples, instances = portions
        # An empty group at the end stands for "nobody", which makes a move a kind of swap.
        self.nobody = len(kept)
        self.weights = np.pad(np.hstack([samples, INSTANCE_WEIGHT * instances]), [(0, 1), (0, 0)])
        self.has = np.pad(samples > 0, [(0, 1), (0, 0)]).astype(np.float64)
        self.squares = np.square(self.weights).sum(axis=1)
        self.shares = shares
        # More than any imbalance can cost; a class too rare for every side gets the largest ones.
        self.charge = 1000 * samples.shape[1] * (1 + shares)
        self.random = random
        self.free = kept < 0
        self.side_of = kept.copy()
        on_side = (kept == np.arange(len(shares))[:, None]).astype(np.float64)
        placed = on_side @ self.weights[:-1]
        self.excess = placed - np.outer(shares, placed.sum(axis=0))
        self.holders = on_side @ self.has[:-1]

    def cost(self) -> float:
        return float(np.square(self.excess).sum() + self.charge @ (self.holders == 0).sum(axis=1))

    def run(self) -> "_Search":
        self._deal()
        idle, patience = 0, PATIENCE if self.free.sum() > CANDIDATES else 1
        while idle < patience:
            gains = [self._swap(a, b) for a, b in combinations(range(len(self.shares)), 2)]
            idle = 0 if any(gains) else idle + 1
        return self

    def _deal(self) -> None:
        """Keep what is dealt so far in proportion, so that every side gets groups of all sizes."""
        free = np.flatnonzero(self.free)
        sizes = self.squares[free] * self.random.lognormal(size=len(free))
        for group in free[np.argsort(-sizes, kind="stable")]:
            weights = self.weights[group]
            side = (self.excess @ weights - self.shares * self.squares[group]).argmin()
            self.excess -= self.shares[:, None] * weights
            self._add(group, side, 1)

    def _add(self, group: int, side: int, times: int) -> None:
        if group != self.nobody:
            self.side_of[group] = side
            self.excess[side] += times * self.weights[group]
            self.holders[side] += times * self.has[group]

    def _candidates(self, side: int) -> Indices:
        groups = np.flatnonzero(self.free & (self.side_of == side))
        if len(groups) > CANDIDATES:
            groups = self.random.choice(groups, CANDIDATES, replace=False)
        return np.append(self.nobody, groups)

    def _leaving_cost(self, groups: Indices, source: int, target: int) -> Floats:
        """How the cost would change if each of these groups moved alone."""
        charges = self._last_charges(source) - self.charge[target] * (self.holders[target] == 0)
        slope = self.weights[groups] @ (self.excess[target] - self.excess[source])
        return 2 * (slope + self.squares[groups]) + self.has[groups] @ charges

    def _last_charges(self, side: int) -> Floats:
        return self.charge[side] * (self.holders[side] == 1)

    def _swap(self, a: int, b: int) -> bool:
        """Make the best move or swap between two sides, if any lowers the cost."""
        from_a, from_b = self._candidates(a), self._candidates(b)
        # A class that both groups hold stays on both sides.
        spared = self.has[from_a] * (self._last_charges(a) + self._last_charges(b))
        change = (
            self._leaving_cost(from_a, a, b)[:, None]
            + self._leaving_cost(from_b, b, a)
            - 4 * self.weights[from_a] @ self.weights[from_b].T
            - spared @ self.has[from_b].T
        )
        row, column = divmod(int(change.argmin()), len(from_b))
        # A gain this small (0.003 points of one class) may be rounding, and is worth no time.
        if change[row, column] > -1e-9:
            return False
        for group, source, target in (from_a[row], a, b), (from_b[column], b, a):
            self._add(group, source, -1)
            self._add(group, target, 1)
        return True
