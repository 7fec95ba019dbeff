"""Threads, forks and interrupts."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastml import NearestNeighbors
from tests.support import run_python


def test_threads_query_one_model():
    rows = np.random.default_rng(0).random((20_000, 20))
    model = NearestNeighbors().fit(rows)
    batches = np.split(rows[:3200], 16)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(model.kneighbors, batches))
    assert_array_equal(results, [model.kneighbors(batch) for batch in batches])


def test_a_forked_child_searches_again():
    status = run_python(
        code="""
        import os, numpy as np, fastml
        rows = np.random.default_rng(0).random((20_000, 20))
        model = fastml.NearestNeighbors(n_jobs=2).fit(rows)
        expected = model.kneighbors(rows[:500])
        if os.fork() == 0:
            os._exit(0 if np.array_equal(model.kneighbors(rows[:500]), expected) else 1)
        print(os.wait()[1])
        """
    )
    assert status == "0\n"


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_search(n_jobs):
    # Left to finish, this search would outlast run_python's timeout.
    output = run_python(
        code=f"""
        import os, signal, threading, numpy as np, fastml
        signal.signal(signal.SIGINT, signal.default_int_handler)
        rows = np.random.default_rng(0).random((500_000, 64), np.float32)
        model = fastml.NearestNeighbors(1, n_jobs={n_jobs}).fit(rows)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            model.kneighbors(np.broadcast_to(rows[0], (20_000_000, 64)))
        except KeyboardInterrupt:
            print("stopped", model.kneighbors(rows[7:8])[1].item())
        """
    )
    assert output == "stopped 7\n"


def test_python_exits_while_a_daemon_thread_searches():
    output = run_python(
        code="""
        import threading, time, numpy as np, fastml
        rows = np.random.default_rng(0).random((2000, 8))
        model = fastml.NearestNeighbors().fit(rows)
        def search():
            while True:
                model.kneighbors(rows[:200])
        threading.Thread(target=search, daemon=True).start()
        time.sleep(0.1)
        print("done")
        """
    )
    assert output == "done\n"
