"""PyTorch: a build's folder in, a run's folder out. See docs/training.md."""

import os

# Read when torch loads. By default its idle threads spin for milliseconds after each operation,
# which on cores that FFmpeg or the server also want made a run several times slower.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
