"""One table of ratios from a benchmark run. Run it on a saved run for the same table in Markdown."""

import json
import statistics
import sys
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

OURS = "rollwright"
HEADINGS = ["Workload", "Rollwright", "Fastest peer", "Ratio", "Target", "Others"]


@dataclass
class Workload:
    suite: str
    name: str
    target: float | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    """Each side's best time."""

    @property
    def fastest_peer(self):
        peers = [side for side in self.seconds if side != OURS and not side.startswith("ceiling")]
        return min(peers, key=self.seconds.get, default=None)

    def ratio(self, side):
        return self.seconds[side] / self.seconds[OURS]

    @property
    def missed(self):
        return bool(self.target and self.fastest_peer and self.ratio(self.fastest_peer) < self.target)


def workloads_in(benchmarks):
    found = {}
    for bench in benchmarks:
        notes = bench["extra_info"]
        workload = found.setdefault(bench["group"], Workload(notes["suite"], bench["group"]))
        workload.target = workload.target or notes["target"]
        workload.seconds[notes["side"]] = bench["stats"]["min"] / notes["per"]
    return [workload for workload in found.values() if OURS in workload.seconds]


def saved_workloads(path):
    return workloads_in(json.loads(Path(path).read_text("utf-8"))["benchmarks"])


def duration(seconds):
    scale, unit = next(
        pair
        for pair in [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (0, "ns")]
        if float(f"{seconds:.3g}") >= pair[0]
    )
    return f"{seconds / (scale or 1e-9):.3g} {unit}"


def times(ratio):
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.2g}x"


def row_of(workload):
    peer = workload.fastest_peer
    others = [
        f"{side} {times(workload.ratio(side))}" for side in workload.seconds if side not in (OURS, peer)
    ]
    return [
        workload.name,
        duration(workload.seconds[OURS]),
        f"{peer}, {duration(workload.seconds[peer])}" if peer else "",
        times(workload.ratio(peer)) if peer else "",
        f"{times(workload.target)}{' missed' * workload.missed}" if workload.target and peer else "",
        ", ".join(others),
    ]


def suites_in(workloads):
    """Each suite's title, with the geometric mean of its ratios, and its workloads."""
    for suite, grouped in groupby(workloads, key=lambda workload: workload.suite):
        members = list(grouped)
        ratios = [each.ratio(each.fastest_peer) for each in members if each.fastest_peer]
        mean = f" (geometric mean {times(statistics.geometric_mean(ratios))})" if ratios else ""
        yield suite.replace("_", " ").capitalize() + mean, members


def print_ratios(workloads, earlier, write_line):
    """`earlier` is a saved run's workloads; with any, a column shows how much faster we have become."""
    before = {workload.name: workload.seconds[OURS] for workload in earlier}
    rows = [[*HEADINGS, "Since saved run" * bool(before)]]
    for title, members in suites_in(workloads):
        rows += [[""], [title]]
        for workload in members:
            change = times(before[workload.name] / workload.seconds[OURS]) if workload.name in before else ""
            rows.append([*row_of(workload), change])
    widths = [max(map(len, column)) for column in zip(*(row for row in rows if len(row) > 1), strict=True)]
    for row in rows:
        write_line("  ".join(map(str.ljust, row, widths)).rstrip())
    missed = sum(workload.missed for workload in workloads)
    write_line(f"\nA ratio is the peer's best time over ours. Targets missed: {missed}.")


def markdown(workloads):
    for title, members in suites_in(workloads):
        yield f"\n### {title}\n"
        for row in [HEADINGS, ["---"] * len(HEADINGS), *map(row_of, members)]:
            yield "| " + " | ".join(cell.replace("|", r"\|").replace("*", r"\*") for cell in row) + " |"


if __name__ == "__main__":
    print(*markdown(saved_workloads(sys.argv[1])), sep="\n")
