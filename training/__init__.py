"""PyTorch: a build's folder in, a run's folder out. See docs/training.md."""
