"""Kernels of many kinds, each run once with an empty cache, against plain C++ twins."""

import tempfile
from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean

from .timing import BENCH, Bench, Failed, Figure, Times, print_table, run

LEAST_TWIN_MILLISECONDS = 20
TARGETS = {"sm_80": (1.3, 8), "gfx1100": (1.8, 10)}  # For the mean and the worst.


def ratios_on(bench: Bench, target: str) -> Times:
    ratios: Times = {}
    for source in sorted((BENCH / "cold").glob("*.cu")):
        if source.name.startswith("nv_") and target.startswith("gfx"):
            continue
        program = bench.scratch / f"{source.stem}-{target}"
        if not program.exists():
            run(bench.lockstep, "build", "-w", "-O2", "--target", target, source, "-o", program)
        with tempfile.TemporaryDirectory() as cache:
            output = run(
                program, env={"LOCKSTEP_CACHE": cache, "LOCKSTEP_DEVICE": "virtual"}
            ).stdout
        for name, _, ours, _, _, twin, _, _, _, verdict in map(str.split, output.splitlines()):
            if verdict != "ok":
                raise Failed(f"{name} on {target}: {verdict}")
            ratios[name] = max(float(ours), 1) / max(float(twin), LEAST_TWIN_MILLISECONDS)
    return ratios


def first_runs(bench: Bench) -> Iterator[Figure]:
    columns = bench.alternate({target: partial(ratios_on, bench, target) for target in TARGETS})
    print_table("Times plain C++", columns, factor=1.0, digits=1)
    for target, (mean, worst) in TARGETS.items():
        ratios = columns[target]
        slowest = max(ratios, key=lambda name: ratios[name])
        what = f"Cold time on {target} against plain C++"
        yield Figure(what, geometric_mean(ratios.values()), at_most=mean)
        yield Figure(f"The same for the worst kernel, {slowest}", ratios[slowest], at_most=worst)
