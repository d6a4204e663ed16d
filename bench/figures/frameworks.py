"""PyTorch and Triton. LOCKSTEP_TORCH names a Python that has them, and perhaps ttsem."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator

from figures.timing import (
    BENCH,
    Bench,
    Figure,
    Times,
    Unavailable,
    Word,
    mean_ratio,
    print_table,
    ratios,
    run,
)


def python() -> str:
    if "LOCKSTEP_TORCH" not in os.environ:
        raise Unavailable("LOCKSTEP_TORCH does not name a Python with PyTorch")
    return os.environ["LOCKSTEP_TORCH"]


def two_columns(*command: Word, **variables: str) -> tuple[Times, Times]:
    """With empty caches."""
    with tempfile.TemporaryDirectory() as cache:
        caches = {"TRITON_CACHE_DIR": f"{cache}/triton", "LOCKSTEP_CACHE": f"{cache}/lockstep"}
        output = run(*command, env=caches | variables).stdout
    rows = re.findall(r"(?m)^(\w+) ([\d.e-]+) ([\d.e-]+)$", output)
    return {row[0]: float(row[1]) for row in rows}, {row[0]: float(row[2]) for row in rows}


def training(bench: Bench) -> Iterator[Figure]:
    ours, cpu = two_columns(bench.lockstep, "run", "--", python(), BENCH / "python/training.py")
    print_table("ms for a training step", {"cuda": ours, "cpu": cpu})
    for size, ratio in ratios(ours, cpu).items():
        yield Figure(f"Training a {size} transformer, time against CPU PyTorch", ratio, at_most=2)


def operators(bench: Bench) -> Iterator[Figure]:
    ours, cpu = two_columns(bench.lockstep, "run", "--", python(), BENCH / "python/operators.py")
    print_table("Milliseconds", {"Triton": ours, "operator": cpu})
    for name, most in {"softmax": 1.5, "matmul": 4, "attention": 6}.items():
        what = f"Triton's {name}, time against PyTorch's CPU operator"
        yield Figure(what, ours[name] / cpu[name], at_most=most)


def triton(bench: Bench) -> Iterator[Figure]:
    script = BENCH / "python/five_kernels.py"
    times = {
        tool: two_columns(bench.lockstep, tool, "--", python(), script) for tool in ("run", "check")
    }
    times["interpreter"] = two_columns(python(), script, TRITON_INTERPRET="1")
    if subprocess.run([python(), "-c", "import ttsem"], capture_output=True).returncode == 0:
        times["ttsem"] = two_columns(python(), "-m", "ttsem.sanitize", script)
    for index, launch in enumerate(("first", "later")):
        columns = {name: both[index] for name, both in times.items()}
        print_table(f"ms for a {launch} launch", columns)
        for tool, peer in (("run", "interpreter"), ("check", "ttsem")):
            if peer in columns:
                speed = mean_ratio(columns[peer], columns[tool])
                yield Figure(
                    f"Triton's {launch} launch under {tool}, against {peer}", speed, at_least=2
                )
