"""A Hopper GEMM, against the OpenBLAS that NumPy's wheels hold."""

import importlib.util
import sys
from collections.abc import Iterator

from figures.timing import BENCH, Bench, Figure, Unavailable, run

SIZE = 2048
SGEMM = f"""
import numpy, timeit
a = numpy.random.rand({SIZE}, {SIZE}).astype("float32")
b = a.copy()
print(min(timeit.repeat(lambda: a @ b, number=1, repeat=5)))
"""


def gemm(bench: Bench) -> Iterator[Figure]:
    if importlib.util.find_spec("numpy") is None:
        raise Unavailable("this Python has no NumPy")
    command = bench.lockstep, "run", BENCH.parent / "examples/hopper/gemm.cu", "--target", "sm_90a"
    # The first run fills the cache.
    runs = [run(*command, "--", SIZE) for _ in range(bench.rounds + 1)]
    ours = min(float(each.stdout.split()[0]) for each in runs)
    theirs = float(run(sys.executable, "-c", SGEMM).stdout)
    yield Figure("A half GEMM with TMA and wgmma, time against SGEMM", ours / theirs, at_most=4)
