"""The `timed` fixture, which files each timing under a workload and a side, and the table of ratios."""

import pytest

from ratios import print_ratios, saved_workloads, workloads_in


@pytest.fixture
def timed(benchmark, request):
    """Time one side of a workload.

    Our side is "rollwright". A side whose name starts with "ceiling" is shown but is no peer.
    `target` is the least ratio of the fastest peer's time to ours. `setup` runs untimed before
    each call, and `rounds` bounds the calls of a slow side. The table shows the time divided by `per`.
    """

    def run(workload, side, work, *, target=None, setup=None, rounds=None, per=1):
        benchmark.group = workload
        benchmark.extra_info.update(
            suite=request.path.stem.removeprefix("test_"), side=side, target=target, per=per
        )
        if setup or rounds:
            return benchmark.pedantic(work, setup=setup, rounds=rounds or 20)
        return benchmark(work)

    return run


def pytest_addoption(parser):
    parser.addoption("--since", type=saved_workloads, default=[], help="a saved run to compare with")


def pytest_terminal_summary(terminalreporter, config):
    timings = [bench.as_dict(include_data=False) for bench in config._benchmarksession.benchmarks if bench]
    if workloads := workloads_in(timings):
        terminalreporter.section("ratios")
        print_ratios(workloads, config.getoption("since"), terminalreporter.write_line)
