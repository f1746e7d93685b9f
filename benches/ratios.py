"""One table of ratios from a benchmark run."""

from collections import defaultdict

OURS = "rollwright"


def print_ratios(benchmarks):
    workloads = defaultdict(dict)
    for bench in benchmarks:
        workloads[bench["group"]][bench["extra_info"]["side"]] = bench["stats"]["min"]
    for workload, sides in workloads.items():
        ours = sides.pop(OURS, float("nan"))
        others = ", ".join(f"{side} {seconds / ours:.2f}x" for side, seconds in sides.items())
        print(f"{workload}: {ours * 1e6:,.2f} us; {others}")
