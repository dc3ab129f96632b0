"""Child processes that never outlive the work that started them."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

# Leads the child's process group, and kills that group when its input ends. The kernel ends the
# input however the parent dies. Unlike PR_SET_PDEATHSIG this reaches grandchildren, does not
# follow the starting thread, and needs no preexec_fn, which can deadlock a threaded parent.
_WATCHDOG = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -9 0"]


class Cancelled(Exception):
    """The work was called off; it did not fail."""


@contextmanager
def child(args: Sequence[str | os.PathLike], **popen_kwargs: Any) -> Iterator[subprocess.Popen]:
    """Run a process for the length of the block: call its `wait` inside to let it finish.

    Whatever still runs of it and of its own children is killed when the block is left, or when
    this process dies, even by kill -9. Being in its own process group, it does not get the
    terminal's Ctrl-C. On Windows only the child is killed, and only when the block is left.
    """
    popen_kwargs.setdefault("stdin", subprocess.DEVNULL)
    with ExitStack() as stack:
        if os.name == "posix":
            watchdog = subprocess.Popen(
                _WATCHDOG,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            stack.enter_context(watchdog)
            stack.callback(watchdog.kill)
            popen_kwargs["process_group"] = watchdog.pid
        process = stack.enter_context(subprocess.Popen(args, **popen_kwargs))
        stack.callback(process.kill)
        if os.name == "posix":
            # First of all: a pipe that a thread reads cannot close while a grandchild holds it.
            stack.callback(os.killpg, watchdog.pid, signal.SIGKILL)
        yield process
