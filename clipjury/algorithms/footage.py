"""A video's miniature as vectors: what each frame shows, and what moves in it."""

import numpy as np

RATE = 10  # frames a second; the lengths below are in frames
SIDE = 16
BAND = 10  # spatial frequencies kept, each way

MIN_CONTRAST = 3.0  # grey levels, RMS: below it a frame is blank
MIN_MOTION = 0.4  # grey levels, RMS: below it, change is the encoder's noise
MOTION_LAG = 4
ACROSS_A_CUT = 0.3  # correlations of two pictures
SAME_SHOT = 0.5
MIN_LENGTH = 8


def _cosine_transform() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lowest frequency first, without the mean: the basis, each row's frequency, and its sign in a
    mirror. A transformed frame's length is its contrast."""
    rows, columns = np.divmod(np.arange(1, BAND * BAND), BAND)
    order = np.argsort(rows**2 + columns**2, kind="stable")
    rows, columns = rows[order], columns[order]
    waves = np.cos(np.outer(np.arange(BAND), np.arange(SIDE) + 0.5) * np.pi / SIDE)
    basis = (waves[rows, :, None] * waves[columns, None, :]).reshape(len(rows), -1)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True) * SIDE
    return basis.astype("f4"), np.hypot(rows, columns).astype("f4"), (-1) ** columns.astype("f4")


_BASIS, _FREQUENCY, MIRROR = _cosine_transform()


class Footage:
    """`pictures` and `motions` are unit vectors; zero where a frame is blank, or nothing moves."""

    def __init__(self, miniature: np.ndarray) -> None:
        # In blocks and in place: an hour's vectors take 14 MB for each copy.
        blocks = np.array_split(miniature.reshape(-1, SIDE * SIDE), len(miniature) // 4096 + 1)
        spectra = np.concatenate([block @ _BASIS.T for block in blocks])
        self.shows = _lengths(spectra) >= MIN_CONTRAST
        self._shown_before = np.concatenate([[0], np.cumsum(self.shows)])
        middle = slice(MOTION_LAG // 2, -MOTION_LAG // 2)
        earlier, later = slice(None, -MOTION_LAG), slice(MOTION_LAG, None)
        change = np.zeros_like(spectra)
        np.subtract(spectra[later], spectra[earlier], out=change[middle])

        # Most pictures are bright in the middle or on top: finer detail is what tells them apart.
        spectra *= _FREQUENCY
        self.pictures = _to_unit(spectra, self.shows)
        # A cut is no motion: a copy that begins at one does not show what came before it.
        self.steady = np.zeros(len(spectra), bool)
        self.steady[middle] = dots(self.pictures[later], self.pictures[earlier]) > ACROSS_A_CUT
        self.speed = _lengths(change) * self.steady
        change *= np.sqrt(_FREQUENCY)
        self.motions = _to_unit(change, self.speed >= MIN_MOTION)

    def __len__(self) -> int:
        return len(self.shows)

    def has_more(self, first: int, end: int) -> tuple[bool, bool]:
        """Whether it shows anything to speak of before these frames, and after them."""
        before, until_end, total = self._shown_before[[first, end, -1]]
        return bool(before >= MIN_LENGTH), bool(total - until_end >= MIN_LENGTH)

    def breaks_off(self, first: int, end: int, slack: int) -> tuple[bool, bool]:
        """Whether a shot or the video begins within `slack` of `first`, and ends so near `end`."""
        inside = self.pictures[first:end]
        depth = min(slack, len(inside) // 2)
        before = self.pictures[: max(0, first - slack)][-RATE:]
        after = self.pictures[end + slack :][:RATE]
        return (
            not (before @ inside[depth] > SAME_SHOT).any(),
            not (after @ inside[-1 - depth] > SAME_SHOT).any(),
        )


def dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(dots(rows, rows))


def _to_unit(rows: np.ndarray, kept: np.ndarray) -> np.ndarray:
    rows *= (kept / _lengths(rows).clip(1e-6))[:, None]
    return rows
