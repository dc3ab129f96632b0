"""Fits the linear head: ridge regression on one-hot classes, turned into probabilities.

Ridge has a closed form in the moments of the data, so cross-validation costs one pass over the
samples and a few small solves, however large the build. Folds that keep groups whole choose the
penalty, the temperature, and whether the scene's features help, all by log loss.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from training.quick.layout import BLOCKS, WIDTH

FOLDS = 5
PENALTIES = (0.03, 0.1, 0.3, 1.0, 3.0, 10.0)  # for 200 samples; they grow as the count's root
SHARPNESSES = torch.logspace(-1, 1.5, 51).tolist()  # 1 / temperature
# The scene comes last, and is left out unless it helps: it tells recordings apart more easily
# than it tells classes apart.
WIDTHS = (BLOCKS["scene"].start, WIDTH)
ROWS_AT_ONCE = 4096
NEVER = -30.0  # the logit of a class with no training sample


@dataclass(frozen=True)
class Choice:
    """The defaults serve a build too small to cross-validate."""

    width: int = WIDTH
    penalty: float = 0.3
    sharpness: float = 3.0


def fit_head(
    features: torch.Tensor,
    labels: np.ndarray,
    groups: np.ndarray,
    loss_weights: torch.Tensor,
    seed: int,
) -> dict[str, torch.Tensor]:
    """The weight and bias of a linear layer from features to logits, one for each loss weight."""
    present, labels = np.unique(labels, return_inverse=True)
    groups = np.unique(groups, return_inverse=True)[1]
    data = _Data(features, torch.from_numpy(labels), loss_weights[present])
    folds = _folds(labels, groups, seed)
    moments = [data.moments(np.flatnonzero(folds == fold)) for fold in range(folds.max() + 1)]
    total = torch.stack(moments).sum(0)
    choice = _choose(data, folds, [total - held_out for held_out in moments])

    slopes, intercepts = (part * choice.sharpness for part in _solve(total, choice))
    slopes = slopes.T / data.scale
    weight, bias = torch.zeros(len(loss_weights), WIDTH), torch.full((len(loss_weights),), NEVER)
    weight[present] = slopes.float()
    bias[present] = (intercepts - slopes @ data.mean.double()).float()
    return {"weight": weight, "bias": bias}


def held_out_logits(
    features: torch.Tensor,
    labels: np.ndarray,
    groups: np.ndarray,
    loss_weights: torch.Tensor,
    asked: torch.Tensor,
    asked_groups: np.ndarray,
    seed: int = 0,
) -> torch.Tensor:
    """Logits for rows of the training groups, each from a head fitted without its group's fold."""
    names, first_rows, numbers = np.unique(groups, return_index=True, return_inverse=True)
    folds = _folds(labels, numbers, seed)
    asked_folds = folds[first_rows][np.searchsorted(names, asked_groups)]
    logits = torch.empty(len(asked), len(loss_weights))
    for fold in np.unique(asked_folds):
        rest, held_out = folds != fold, torch.from_numpy(asked_folds == fold)
        head = fit_head(
            features[torch.from_numpy(rest)], labels[rest], groups[rest], loss_weights, seed
        )
        scored = functional.linear(asked[held_out], **head)
        # Of a class that lies in this fold alone the head knows nothing: it ties with the best.
        scored[:, np.setdiff1d(labels, labels[rest])] = scored.amax(1, keepdim=True)
        logits[held_out] = scored
    return logits


class _Data:
    def __init__(
        self, features: torch.Tensor, labels: torch.Tensor, loss_weights: torch.Tensor
    ) -> None:
        self.features, self.labels = features, labels
        self.class_count = len(loss_weights)
        self.weights = loss_weights[labels].double()
        variance, self.mean = torch.var_mean(features, 0, correction=0)
        # Each block gets a total variance of a third. Only motion's features differ in their units.
        # The floor keeps rounding noise in a constant feature from being blown up.
        self.scale = torch.empty(WIDTH)
        for name, block in BLOCKS.items():
            spread = variance[block] if name == "motion" else variance[block].mean()
            self.scale[block] = ((spread + 1e-6) * (block.stop - block.start) * 3).sqrt()

    def scaled(self, rows: torch.Tensor) -> torch.Tensor:
        return ((self.features[rows] - self.mean) / self.scale).double()

    def moments(self, indices: np.ndarray) -> torch.Tensor:
        """The weighted products of the columns [features, 1, classes]."""
        size = WIDTH + 1 + self.class_count
        products = torch.zeros(size, size, dtype=torch.float64)
        for rows in torch.from_numpy(indices).split(ROWS_AT_ONCE):
            classes = functional.one_hot(self.labels[rows], self.class_count)
            values = torch.cat([self.scaled(rows), torch.ones(len(rows), 1), classes], 1)
            products.addmm_(values.T * self.weights[rows], values)
        return products


def _solve(moments: torch.Tensor, choice: Choice) -> tuple[torch.Tensor, torch.Tensor]:
    """Slopes (feature, class) and intercepts, which carry no penalty."""
    width, count = choice.width, moments[WIDTH, WIDTH]
    feature_means, class_means = moments[WIDTH, :width] / count, moments[WIDTH, WIDTH + 1 :] / count
    scatter = moments[:width, :width].addr(feature_means, feature_means, alpha=-float(count))
    scatter.diagonal().add_(choice.penalty)
    cross = moments[:width, WIDTH + 1 :] - count * feature_means.outer(class_means)
    slopes = torch.cholesky_solve(cross, torch.linalg.cholesky(scatter))
    return functional.pad(slopes, (0, 0, 0, WIDTH - width)), class_means - feature_means @ slopes


def _folds(labels: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Each sample's fold. Groups are dealt out in order of their rarest class, to spread it."""
    by_rarity = np.bincount(labels).argsort(kind="stable").argsort()
    rarest = np.full(groups.max() + 1, len(by_rarity))
    np.minimum.at(rarest, groups, by_rarity[labels])
    order = np.lexsort([np.random.default_rng(seed).permutation(len(rarest)), rarest])
    return (order.argsort() % FOLDS)[groups]


def _choose(data: _Data, folds: np.ndarray, training_moments: list[torch.Tensor]) -> Choice:
    # A class that lies in one fold is unknown to the model that is tested on it.
    labels = data.labels.numpy()
    testable = [c for c in range(data.class_count) if len(np.unique(folds[labels == c])) > 1]
    if len(testable) < 2:
        return Choice()
    tested = torch.isin(data.labels, torch.tensor(testable))
    growth = max(1, len(labels) / 200) ** 0.5
    choices = [Choice(width, penalty * growth) for width in WIDTHS for penalty in PENALTIES]
    scores = torch.zeros(len(labels), len(choices), data.class_count)
    for fold, moments in enumerate(training_moments):
        slopes, intercepts = zip(*(_solve(moments, choice) for choice in choices), strict=True)
        for rows in torch.from_numpy(np.flatnonzero(folds == fold)).split(ROWS_AT_ONCE):
            held_out = data.scaled(rows) @ torch.cat(slopes, 1) + torch.cat(intercepts)
            scores[rows] = held_out.float().view(len(rows), len(choices), -1)

    # Platt's softened targets: a few samples that are all right do not prove certainty.
    doubt = data.class_count / (int(tested.sum()) + data.class_count)
    scores, weights = scores[tested].permute(0, 2, 1), data.weights[tested].float()
    targets = data.labels[tested, None].expand(-1, len(choices))
    losses = torch.stack(
        [
            weights
            @ functional.cross_entropy(
                scores * sharpness, targets, reduction="none", label_smoothing=doubt
            )
            for sharpness in SHARPNESSES
        ]
    )
    sharpness, best = divmod(int(losses.argmin()), len(choices))
    return Choice(choices[best].width, choices[best].penalty, SHARPNESSES[sharpness])
