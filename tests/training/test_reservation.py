from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from tests.services import wait_for
from training.reservation import reserved


def test_two_runs_take_different_gpus_and_a_third_waits(capsys):
    gpus = [str(uuid4()) for _ in range(2)]

    def third():
        with reserved(gpus) as taken:
            return taken

    with ThreadPoolExecutor(1) as pool, reserved(gpus) as first:
        with reserved(gpus) as second:
            waiting = pool.submit(third)
            wait_for(lambda: "Waiting" in capsys.readouterr().err, "the third to wait")
        assert (first, second, waiting.result()) == ([0], [1], [1])
