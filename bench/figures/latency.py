"""How long a user waits before anything runs fast."""

import shutil
import tempfile
from collections.abc import Iterator
from statistics import median

from .timing import BENCH, Bench, Figure, Times, Unavailable, fastest, print_table, seconds

EDITS = 7
AUTO_SCALES = [0.01, 0.1, 1]
AUTO_ALLOWANCE = 0.05


def start_up(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("nvcc"):
        raise Unavailable("nvcc is not installed")
    original = (BENCH / "vector_add.cu").read_text()
    source = bench.scratch / "vector_add.cu"
    env = {"LOCKSTEP_CACHE": str(bench.scratch / "cache"), "LOCKSTEP_DEVICE": "virtual"}
    samples: dict[str, list[float]] = {"nvcc": [], "after an edit": [], "unchanged": []}
    for edit in range(EDITS):
        source.write_text(original.replace("kBias = 0", f"kBias = {edit + 1}"))
        samples["nvcc"].append(seconds("nvcc", source, "-o", bench.scratch / "vector_add"))
        for case in ("after an edit", "unchanged"):
            samples[case].append(seconds(bench.lockstep, "run", source, env=env))
    times = {case: median(each) for case, each in samples.items()}
    print_table("Vector add", {"ms": times})
    for case, target in (("after an edit", 3), ("unchanged", 20)):
        yield Figure(f"run {case} against nvcc", times["nvcc"] / times[case], at_least=target)


def empty_launch(bench: Bench) -> Iterator[Figure]:
    times = bench.alternate(
        {"lockstep": lambda: bench.ours("empty"), "PoCL": lambda: bench.peer("pocl", "empty")}
    )
    print_table("Microseconds", times, factor=1e6)
    ratio = times["PoCL"]["empty"] / times["lockstep"]["empty"]
    yield Figure("An empty launch against PoCL", ratio, at_least=1)


def cold_launches(bench: Bench, engine: str, scale: float) -> Times:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as cache:
        times = bench.ours("--once", scale, *bench.kernels, engine=engine, cache=cache)
    return {f"{name} {scale}": taken for name, taken in times.items()}


def automatic_engine(bench: Bench) -> Iterator[Figure]:
    times = {
        engine: fastest(
            cold_launches(bench, engine, scale)
            for scale in AUTO_SCALES
            for _ in range(bench.rounds)
        )
        for engine in ("auto", "interpreter", "jit")
    }
    print_table("One cold launch, ms", times)
    best = fastest([times["interpreter"], times["jit"]])
    auto = times["auto"]
    long_ones = [
        auto[case] / best[case] for case in auto if auto[case] > best[case] + AUTO_ALLOWANCE
    ]
    yield Figure(
        "Worst time of auto against the better engine, if 50 ms longer",
        max(long_ones, default=1),
        at_most=2,
    )
