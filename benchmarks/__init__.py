"""Side-by-side measurements: `python -m benchmarks NAME --json`."""

from pathlib import Path

DATA = Path(__file__).parent.parent.parent / "shared" / "data"
