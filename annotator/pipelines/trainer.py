"""`python -m training` as a child process: the app's only contact with torch."""

import logging
import os
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO

from django.db import connection

from annotator.actions import jobs
from clipjury.errors import ClipjuryError
from clipjury.formats.progress import Hardware
from clipjury.processes import Cancelled, child

# The trainer reads files that users upload, so it gets only what it needs of the environment.
INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMP*", "TEMP", "XDG_*", "PYTHON*"),
    *("LD_LIBRARY_PATH", "DYLD_*", "CC", "CXX", "IMAGEIO_FFMPEG_EXE"),
    *("CUDA_*", "CUBLAS_*", "NVIDIA_*", "NCCL_*", "GLOO_*", "HIP_*", "HSA_*", "ROCR_*"),
    *("TORCH*", "PYTORCH_*", "TRITON_*", "OMP_*", "MKL_*", "OPENBLAS_*"),
    *("HF_HOME", "HF_ENDPOINT", "HF_HUB_*", "HF_XET_*"),
    *("*_PROXY", "SSL_CERT_*", "*_CA_BUNDLE"),
    *("SYSTEMROOT", "USERNAME", "USERPROFILE", "LOCALAPPDATA"),
)
POLL_S = 0.25
WAITING_LINES = 10_000

logger = logging.getLogger(__name__)


def environment() -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name.upper(), pattern) for pattern in INHERITED)
    }
    return inherited | {"PYTHONIOENCODING": "utf-8"}


def lines(
    *arguments: str | Path,
    log: Callable[[str], None] = lambda text: None,
    cancelled: threading.Event | None = None,
) -> Generator[str, None, None]:
    """The trainer's standard output. Its failure is raised with its last words.

    Closing the iterator kills it, as does `cancelled`, even while it says nothing.
    """
    last_words: deque[str] = deque(maxlen=1)
    output: queue.Queue[str | None] = queue.Queue(WAITING_LINES)

    def read_output(stream: IO[str]) -> None:
        with suppress(ValueError):  # closed, since nobody wants the rest
            for line in stream:
                output.put(line)
        output.put(None)

    def read_log(stream: IO[str]) -> None:
        with suppress(ValueError):
            for line in stream:
                log(line)
                last_words.extend(filter(None, [line.strip()]))

    with child(
        [sys.executable, "-P", "-m", "training", *arguments],
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        log_reader = threading.Thread(target=read_log, args=[process.stderr], daemon=True)
        log_reader.start()
        threading.Thread(target=read_output, args=[process.stdout], daemon=True).start()
        while not (cancelled and cancelled.is_set()):
            try:
                line = output.get(timeout=POLL_S)
            except queue.Empty:
                # A loader's processes hold the pipe open after the trainer has been killed.
                if (process.poll() or 0) < 0:
                    break
                continue
            if line is None:
                break
            yield line
        else:
            raise Cancelled
        status = process.wait()
        log_reader.join(timeout=5)
    if status < 0:
        raise ClipjuryError(
            f"The trainer was killed (signal {-status}), most often for want of memory. "
            "Close other programs, or lower micro_batch_size, and try again."
        )
    if status:
        raise ClipjuryError("".join(last_words) or f"The trainer ended with status {status}.")


def gpus() -> list[str]:
    *_, line = lines("device")
    return Hardware.model_validate_json(line).gpus


def report_gpus(worker: str) -> None:
    """For a thread of its own, as a train worker starts."""
    try:
        jobs.report_gpus(worker, gpus())
    except ClipjuryError as error:
        logger.warning("The trainer does not start, so runs will fail: %s", error)
    finally:
        connection.close()
