"""Where a snippet moves, and how. Plain tensor operations, so that they export to ONNX."""

import torch
from torch.nn import functional

MIN_VIEW = 0.4  # of the picture's side: closer than this there is only blur
REACH = 4  # of block matching, in pixels of the shrunken view
TINY = 1e-9


def change(grey: torch.Tensor) -> torch.Tensor:
    """The absolute difference of each frame from the next: (snippets, time − 1, height, width)."""
    return (grey[:, 1:] - grey[:, :-1]).abs()


def moving_view(grey: torch.Tensor) -> torch.Tensor:
    """A grid for `grid_sample`: the square that holds two standard deviations of the movement.

    In footage of a whole street, what happens fills a few patches of a transformer. Where nothing
    moves, or everything does, the view is the whole picture.
    """
    energy = change(grey).mean(1)
    flat = energy.flatten(1)
    noise = flat.sort().values[:, flat.shape[1] // 2, None, None]
    energy = (energy - noise).relu().square() + TINY
    energy = energy / energy.sum((1, 2), keepdim=True)

    side = grey.shape[-1]
    places = (torch.arange(side).to(grey) + 0.5) * (2 / side) - 1
    margins = torch.stack([energy.sum(1), energy.sum(2)], 1)  # along x, along y
    centre = (margins * places).sum(2, keepdim=True)
    variance = (margins * (places - centre).square()).sum(2, keepdim=True)
    half = (2 * variance.amax(1, keepdim=True).sqrt()).clamp(MIN_VIEW, 1.0)
    x, y = (torch.maximum(torch.minimum(centre, 1 - half), half - 1) + half * places).unbind(1)
    return torch.stack(torch.broadcast_tensors(x[:, None, :], y[:, :, None]), -1)


def describe_motion(grey: torch.Tensor) -> torch.Tensor:
    """Speed, direction, coherence and acceleration, which models of single pictures cannot see.

    Each is a mean or a spread over the cells of a coarse flow, weighted by how much they change.
    """
    small = functional.avg_pool2d(grey, 4)
    side = small.shape[-1]
    after = functional.pad(small[:, 1:], (REACH,) * 4, mode="replicate")
    shifts = range(2 * REACH + 1)
    rows = torch.stack([after[..., y : y + side, :] for y in shifts], 1)
    moved = torch.stack([rows[..., x : x + side] for x in shifts], 2).flatten(1, 2)
    errors = (moved - small[:, None, :-1]).abs()  # snippets, shifts, time, height, width
    cost = functional.avg_pool3d(errors, (1, 4, 4))
    unmoved = cost[:, len(shifts) ** 2 // 2]

    # A soft minimum, so that a cell with nothing to match reads as still.
    match = (-cost / (0.1 * unmoved[:, None] + 1e-3)).softmax(1).movedim(1, -1)
    offsets = torch.arange(-REACH, REACH + 1).to(grey)
    across = (match * offsets.repeat(len(shifts))).sum(-1)
    down = (match * offsets[:, None].expand(-1, len(shifts)).flatten()).sum(-1)

    weights = unmoved.square()
    speed = _moments(_length(across, down), weights)
    drift_x, drift_y = _moments(across, weights), _moments(down, weights)
    energy = unmoved.mean((2, 3))
    concentration = weights.square().sum((1, 2, 3)) / (weights.sum((1, 2, 3)).square() + TINY)
    return torch.stack(
        [
            *speed,
            *drift_x,
            *drift_y,
            *_moments(across.abs(), weights),
            *_moments(down.abs(), weights),
            *_moments(cost.amin(1) / (unmoved + 1e-3), weights),  # what no shift explains
            *_moments(_length(change(across), change(down)), unmoved[:, 1:] * unmoved[:, :-1]),
            _length(drift_x[0], drift_y[0]) / (speed[0] + 1e-3),
            (energy.mean(1) + 1e-4).log(),
            energy.std(1) / (energy.mean(1) + 1e-4),
            (concentration + 1e-3).log(),
        ],
        1,
    )


def _length(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return (x.square() + y.square()).sqrt()


def _moments(values: torch.Tensor, weights: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each snippet's weighted mean and standard deviation."""
    values, weights = values.flatten(1), weights.flatten(1)
    weights = weights / (weights.sum(1, keepdim=True) + TINY)
    mean = (values * weights).sum(1)
    return mean, ((values - mean[:, None]).square() * weights).sum(1).sqrt()
