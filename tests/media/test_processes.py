import os
import select
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from clipjury.processes import Cancelled, child

# The grandchild inherits the pipe, so reading to its end returns only once both are dead.
FAMILY = ["sh", "-c", "sleep 600 & echo started; wait"]


def test_a_child_that_is_waited_for_gives_its_status_and_leaves_nothing():
    before = psutil.Process().children()
    with child(["sh", "-c", "echo hello; exit 3"], stdout=subprocess.PIPE, text=True) as process:
        assert process.communicate()[0] == "hello\n"
    assert process.returncode == 3
    assert set(psutil.Process().children()) <= set(before)


def test_leaving_early_kills_the_child_and_its_children():
    pipe, pipe_input = os.pipe()

    def cancel():
        with child(FAMILY, stdout=pipe_input):
            assert os.read(pipe, 99) == b"started\n"
            raise Cancelled

    with pytest.raises(Cancelled):
        cancel()
    os.close(pipe_input)
    assert select.select([pipe], [], [], 30)[0]
    assert os.read(pipe, 99) == b""
    os.close(pipe)


def test_kill_9_of_the_parent_kills_the_child_and_its_children():
    code = f"from clipjury.processes import child\nwith child({FAMILY}) as process: process.wait()"
    parent = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
    assert parent.stdout.readline() == b"started\n"
    parent.kill()
    parent.communicate(timeout=30)
    assert parent.returncode == -signal.SIGKILL


def test_a_child_outlives_the_thread_that_started_it():
    block = child(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    started = []
    thread = threading.Thread(target=lambda: started.append(block.__enter__()))
    thread.start()
    thread.join()
    assert started[0].communicate(b"alive")[0] == b"alive"
    block.__exit__(None, None, None)


def test_a_missing_program_leaves_nothing():
    before = psutil.Process().children()
    with pytest.raises(FileNotFoundError), child(["no-such-program"]):
        pass
    assert set(psutil.Process().children()) <= set(before)
