"""Measures lockstep's figures, each as a ratio within this run. Exits with 1 if one is missed."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from figures import (
    cold,
    frameworks,
    growth,
    latency,
    ptx_quality,
    rust_twins,
    sizes,
    tensor_cores,
    throughput,
    vulkan,
)
from figures.timing import BENCH, Bench, Failed, Figure, Unavailable

PARTS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "cold": cold.first_runs,
    "opencl": throughput.opencl,
    "avx2": throughput.avx2,
    "native": throughput.native,
    "tensor": tensor_cores.gemm,
    "vulkan": vulkan.shaders,
    "interpreter": throughput.interpreter,
    "check": throughput.check,
    "profile": throughput.profile,
    "workers": throughput.workers,
    "start-up": latency.start_up,
    "launch": latency.empty_launch,
    "auto": latency.automatic_engine,
    "long": growth.long_kernels,
    "memory": growth.memory,
    "sizes": sizes.tenfold,
    "ptx": ptx_quality.ptx_quality,
    "rust": rust_twins.rust_twins,
    "training": frameworks.training,
    "triton": frameworks.triton,
    "operators": frameworks.operators,
}


def describe(figure: Figure) -> str:
    target = ""
    if figure.at_least is not None:
        target = f"{figure.at_least:g} or more"
    elif figure.at_most is not None:
        target = f"{figure.at_most:g} or less"
    verdict = "  MISSED" if figure.missed else ""
    return f"{figure.what:64}{figure.value:8.2f}{figure.unit:4} {target}{verdict}".rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--lockstep", type=Path, default=BENCH.parent / "build/bin/lockstep")
    parser.add_argument("--rounds", type=int, default=2, help="the best of this many counts")
    parser.add_argument("--kernel", action="append", default=[], help="only these kernels")
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"no part is called {unknown[0]}; there are {', '.join(PARTS)}")

    figures: list[Figure] = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.lockstep.resolve(), Path(scratch), options.rounds, options.kernel)
        for part in options.parts or PARTS:
            print(f"measuring {part}", file=sys.stderr)
            try:
                figures += PARTS[part](bench)
            except Unavailable as reason:
                print(f"{part} is left out: {reason}", file=sys.stderr)
            except Failed as failure:
                sys.exit(str(failure))
    print("", *map(describe, figures), sep="\n")
    return any(figure.missed for figure in figures)


if __name__ == "__main__":
    sys.exit(main())
