"""The parallel map."""

import threading
import time

import pytest

from forensic_spk.parallel import pmap


def test_an_interruption_stops_a_long_task_between_its_steps():
    def task(number):
        if number == 0:
            started.wait(1)
            raise KeyboardInterrupt
        for step in pmap(time.sleep, [0.01] * 3000):
            done.append(step)
            started.set()

    started, done = threading.Event(), []
    with pytest.raises(KeyboardInterrupt):
        list(pmap(task, [0, 1]))
    assert len(done) < 3000
