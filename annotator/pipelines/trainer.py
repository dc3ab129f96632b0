"""`python -m training` as a child process: the app's only contact with torch."""

import logging
import os
import queue
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO

from pydantic import ValidationError

from annotator.pipelines.attempt import Attempt
from clipjury.errors import ClipjuryError
from clipjury.formats.progress import EVENT, Event, Failed, Hardware
from clipjury.processes import Cancelled, child

# The trainer reads files that users upload, so it gets only what it needs of the environment.
INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMP*", "TEMP", "XDG_*", "PYTHON*"),
    *("LD_LIBRARY_PATH", "DYLD_*", "CC", "CXX", "IMAGEIO_FFMPEG_EXE"),
    *("CUDA_*", "CUBLAS_*", "NVIDIA_*", "NCCL_*", "GLOO_*", "HIP_*", "HSA_*", "ROCR_*"),
    *("TORCH*", "PYTORCH_*", "TRITON_*", "*OMP_*", "MKL_*", "OPENBLAS_*"),
    *("HF_HOME", "HF_ENDPOINT", "HF_HUB_*", "HF_XET_*"),
    *("*_PROXY", "SSL_CERT_*", "*_CA_BUNDLE"),
    *("SYSTEMROOT", "USERNAME", "USERPROFILE", "LOCALAPPDATA"),
)
POLL_S = 0.25
LAST_WORDS_S = 5
WAITING_LINES = 10_000

logger = logging.getLogger(__name__)


def environment() -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name.upper(), pattern) for pattern in INHERITED)
    }
    return inherited | {"PYTHONIOENCODING": "utf-8"}


def _ranks(count: int) -> list[dict[str, str]]:
    """What torchrun tells each process. Its own would start sessions, and outlive a kill."""
    if count == 1:
        return [{}]
    with socket.create_server(("127.0.0.1", 0)) as unused:
        address, port = unused.getsockname()
    shared = {"MASTER_ADDR": address, "MASTER_PORT": str(port)}
    shared |= dict.fromkeys(["WORLD_SIZE", "LOCAL_WORLD_SIZE"], str(count))
    return [shared | dict.fromkeys(["RANK", "LOCAL_RANK"], str(rank)) for rank in range(count)]


class _Reader(threading.Thread):
    def __init__(self, stream: IO[str] | None, take: Callable[[str], None]) -> None:
        super().__init__(daemon=True)
        self.stream, self.take, self.last_words = stream, take, ""
        self.start()

    def run(self) -> None:
        with suppress(ValueError):  # closed, since nobody wants the rest
            for line in self.stream or ():
                self.last_words = line.strip() or self.last_words
                self.take(line)


def lines(
    *arguments: str | Path,
    log: Callable[[str], None] = lambda text: None,
    cancelled: threading.Event | None = None,
    processes: int = 1,
) -> Generator[str, None, None]:
    """The trainer's standard output. Its failure is raised with its last words.

    Closing the iterator kills it, as does `cancelled`, even while it says nothing.
    """
    output: queue.Queue[str] = queue.Queue(WAITING_LINES)
    with ExitStack() as stack:
        children = [
            stack.enter_context(
                child(
                    [sys.executable, "-P", "-m", "training", *arguments],
                    env=environment() | rank,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    encoding="utf-8",
                    errors="replace",
                )
            )
            for rank in _ranks(processes)
        ]
        # Every process's: any may fail first, and NCCL's own log would fill a pipe left unread.
        results = [_Reader(each.stdout, output.put) for each in children]
        logs = [_Reader(each.stderr, log) for each in children]
        statuses: list[int | None] = [None]
        # It is not enough to wait for the pipe's end: a loader's processes may hold it open.
        while (None in statuses and not any(statuses)) or not output.empty():
            if cancelled and cancelled.is_set():
                raise Cancelled
            with suppress(queue.Empty):
                yield output.get(timeout=POLL_S)
            statuses = [each.poll() for each in children]
            for status, reader in zip(statuses, results, strict=True):
                if status is not None and output.empty():
                    reader.join(LAST_WORDS_S)
        for status, reader in zip(statuses, logs, strict=True):
            if status is not None:
                reader.join(LAST_WORDS_S)
            if status:
                raise _failure(status, reader.last_words)


def _failure(status: int, last_words: str) -> ClipjuryError:
    if status < 0:
        return ClipjuryError(
            f"The trainer was killed (signal {-status}), most often for want of memory. "
            "Close other programs, or lower micro_batch_size, and try again."
        )
    return ClipjuryError(last_words or f"The trainer ended with status {status}.")


def events(
    attempt: Attempt, *arguments: str | Path, processes: int = 1
) -> Generator[Event, None, None]:
    """The progress of a command that reports it. A failure is raised with the cause it gave."""
    output = lines(*arguments, log=attempt.log, cancelled=attempt.cancelled, processes=processes)
    failure = ""
    try:
        with closing(output):
            for line in output:
                try:
                    event = EVENT.validate_json(line)
                except ValidationError:  # a native library has printed
                    attempt.log(line)
                    continue
                if isinstance(event, Failed):
                    failure = failure or event.message  # the others only lost their peer
                yield event
    except ClipjuryError as error:
        raise ClipjuryError(failure or str(error)) from None


def gpus() -> list[str]:
    """Where torch cannot use a card, as with a driver that is too old, its reason is logged."""
    *_, line = lines("device", log=lambda text: logger.warning("%s", text.rstrip()))
    return Hardware.model_validate_json(line).gpus
