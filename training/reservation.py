"""One run at a time on each GPU, among all the workers and commands of a machine."""

import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

RETRY_S = 1.0


@contextmanager
def reserved(uuids: Sequence[str], count: int = 1) -> Iterator[list[int]]:
    """Wait until `count` of these GPUs are free together, and give their positions.

    The locks are the kernel's, so they end with the process, however it ends.
    """
    waited = False
    while True:
        with ExitStack() as held:
            taken: list[int] = []
            for position, uuid in enumerate(uuids):
                path = Path(tempfile.gettempdir(), f"clipjury-gpu-{uuid}.lock")
                with suppress(Timeout):
                    held.enter_context(FileLock(path, timeout=0, mode=0o666))
                    taken.append(position)
                if len(taken) == count:
                    yield taken
                    return
        if not waited:
            print("Waiting for another run to leave the GPU.", file=sys.stderr, flush=True)
        waited = True
        time.sleep(RETRY_S)
