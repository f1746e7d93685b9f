"""The batch engine as Python meets it: columns, processes, threads and signals."""

import multiprocessing
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rollwright as rw
from rollwright import _core

COLUMN_TYPES = ["bool", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"]


def batch_of(text, trials):
    return _core.Batch(_core.compile_notation(text, None, None, None, None)[0], [], trials)


def quotient():
    builder = _core.Builder()
    return builder.finish([builder.binary("floordiv", builder.input(), builder.input())])


def totals(batch, threads=2):
    return batch.sample(1, [0], ["int64"], threads)[0]


@pytest.mark.parametrize("dtype", COLUMN_TYPES)
def test_a_column_of_any_width_or_stride_serves_its_rows_in_turn(dtype):
    column = (np.arange(10_000) % 101).astype(dtype)[::2]
    batch = _core.Batch(quotient(), [column, 1], 3 * len(column))
    assert np.array_equal(totals(batch), np.repeat(column, 3))
    assert np.array_equal(batch.row_sums(1, [0])[0][1], 3 * column.astype(float) ** 2)


@pytest.mark.parametrize(
    ("inputs", "trials", "message"),
    [
        ([np.ones(2), 1], 2, "whole numbers"),
        ([np.ones((2, 2), int), 1], 4, "2-dimensional"),
        ([np.array([2**63], "u8"), 1], 1, "64 bits"),
        ([np.ones(2, int), np.ones(3, int)], 6, "same length"),
        ([np.ones(2, int), 1], 3, "shared equally"),
        ([1], 1, "do not fit"),
        ([1, 1], -1, "0 or more"),
        ([1, np.array([1, 2, 0, 0])], 40, "row 2: division by zero"),
    ],
)
def test_bad_inputs_are_named(inputs, trials, message):
    with pytest.raises(rw.RollwrightError, match=message):
        totals(_core.Batch(quotient(), inputs, trials))


def test_an_array_too_narrow_for_its_output_is_refused():
    with pytest.raises(rw.RollwrightError, match="cannot hold"):
        batch_of("1d300", 10).sample(1, [0], ["uint8"])


def test_a_pickled_batch_gives_the_same_trials():
    batch = batch_of("20d10kh10", 300_000)
    assert np.array_equal(totals(pickle.loads(pickle.dumps(batch))), totals(batch))


def test_many_python_threads_can_run_at_once():
    def work(sides):
        return totals(batch_of(f"3d{sides}!", 200_000)).sum()

    sides = [*range(4, 80)] * 2
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, sides)) == list(map(work, sides))


def threaded_sum():
    return totals(batch_of("4d6kh3", 5_000_000)).sum()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_runs_after_its_parent_has():
    expected = threaded_sum()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threaded_sum).get(timeout=60) == expected


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("text", ["1d6", "50000d1000000kh25000"])
def test_ctrl_c_stops_a_run_that_would_take_days(text, threads):
    batch = batch_of(text, 10**15)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        batch.row_sums(1, [0], threads=threads)


@pytest.mark.parametrize(
    ("declared", "column", "bounds"),
    [
        ((1, 100), [3, 18], (1, 31)),
        ((1, 20), [3, 18], (1, 20)),
        ((-100, 100), [-5, -3], (-8, 0)),
        ((-(2**63), 2**63 - 1), [-(2**63), 2**63 - 1], (-(2**63), 2**63 - 1)),
    ],
)
def test_a_loose_batch_rounds_its_bounds_outward(declared, column, bounds):
    builder = _core.Builder()
    batch = _core.Batch(builder.finish([builder.input(*declared)]), [np.array(column)], 2, loose=True)
    assert batch.ranges == (bounds,)
    assert batch.sample(0, [0], ["int64"])[0].tolist() == column
