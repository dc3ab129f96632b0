"""How a sample becomes snippets, and what a snippet's feature vector holds."""

import numpy as np

# Part of the cache's key and of a weights file: raise it when the same frames would give other
# features.
VERSION = 1

SNIPPET_FRAMES = 5
MAX_SNIPPETS = 8

BLOCKS = {
    "action": slice(0, 768),
    "movers": slice(768, 1152),
    "motion": slice(1152, 1170),
    "scene": slice(1170, 1554),
}
WIDTH = BLOCKS["scene"].stop


def snippet_indices(frame_count: int) -> np.ndarray:
    """Which of a sample's frames make each snippet: (snippets, SNIPPET_FRAMES).

    The paper's sample is two snippets, and the second is the next sample's first, so it is
    computed once. A sample too short for one repeats frames.
    """
    length = min(SNIPPET_FRAMES, frame_count)
    count = min(-(-frame_count // length), MAX_SNIPPETS)
    starts = np.linspace(0, frame_count - length, count).round()
    return (starts[:, None] + np.linspace(0, length - 1, SNIPPET_FRAMES).round()).astype(np.int64)
