"""The Rust examples beside their CUDA twins, on both targets and both engines, in CPU time."""

import os
import resource
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .timing import BENCH, Bench, Figure, Times, Unavailable, kernel_times, print_table, ratios, run

SOURCES = {
    "Rust": ("../examples/hello_constant.rs", "twins/kernels.rs"),
    "CUDA": ("twins/hello_constant.cu", "twins/kernels.cu"),
}
SCALES = {"interpreter": 0.1, "jit-only": 1}
HELLO_RUNS = 5


def build(bench: Bench, source: Path, target: str) -> Path:
    program = bench.scratch / f"{source.name}-{target}"
    run(bench.lockstep, "build", source, "-O3", "--target", target, "--emit", "exe", "-o", program)
    return program


def cpu_seconds(program: Path, env: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(program, env=env)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(hello: Path, kernels: Path, engine: str) -> Times:
    """hello_constant does next to nothing on the device, so its time is the whole program's."""
    env = {"LOCKSTEP_DEVICE": "virtual", "LOCKSTEP_ENGINE": engine, "LOCKSTEP_THREADS": "1"}
    whole = min(cpu_seconds(hello, env) for _ in range(HELLO_RUNS))
    return {"hello_constant": whole, **kernel_times(kernels, SCALES[engine], env=env)}


def rust_twins(bench: Bench) -> Iterator[Figure]:
    if not shutil.which(os.environ.get("LOCKSTEP_RUSTC", "rustc")):
        raise Unavailable("rustc is not installed")
    for target in ("sm_80", "gfx1100"):
        programs = {
            language: (
                build(bench, BENCH / hello, target),
                build(bench, BENCH / kernels, target),
            )
            for language, (hello, kernels) in SOURCES.items()
        }
        for engine in SCALES:
            times = bench.alternate(
                {language: partial(measure, *pair, engine) for language, pair in programs.items()}
            )
            print_table(f"{target} {engine}, us", times, factor=1e6)
            for name, ratio in ratios(times["Rust"], times["CUDA"]).items():
                limit = None if name == "indexed_add" else 1.25
                what = f"Rust against CUDA: {name}, {target}, {engine}"
                yield Figure(what, ratio, at_most=limit)
