"""Our PTX beside nvcc's, as ptxas sees them."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from .timing import BENCH, Bench, Figure, Times, Unavailable, mean_ratio, print_table, run

INSTRUCTION_BYTES = 16


def plain_name(symbol: str) -> str:
    return run("c++filt", "--no-params", symbol).stdout.strip()


def assemble(ptx: Path) -> tuple[Times, Times]:
    """Each kernel's registers and machine instructions."""
    cubin = ptx.with_suffix(".cubin")
    log = run("ptxas", "-v", "-arch=sm_80", ptx, "-o", cubin).stderr
    registers = re.findall(r"entry function '(\w+)'.*?Used (\d+) registers", log, re.DOTALL)
    sections = run("readelf", "--wide", "--sections", cubin).stdout
    sizes = re.findall(r"\] \.text\.(\w+) +PROGBITS +\w+ \w+ (\w+)", sections)
    return (
        {plain_name(name): int(count) for name, count in sorted(registers)},
        {plain_name(name): int(size, 16) / INSTRUCTION_BYTES for name, size in sorted(sizes)},
    )


def ptx_quality(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("nvcc"):
        raise Unavailable("nvcc is not installed")
    source, ours, theirs = BENCH / "host_cuda.cu", bench.scratch / "a.ptx", bench.scratch / "b.ptx"
    run(bench.lockstep, "build", source, "--target", "sm_80", "-o", ours)
    run("nvcc", "-arch=sm_80", "-ptx", source, "-o", theirs)
    (registers, code), (nvcc_registers, nvcc_code) = assemble(ours), assemble(theirs)
    columns = {"Registers": registers, "nvcc's": nvcc_registers, "Code": code, "nvcc's ": nvcc_code}
    print_table("After ptxas", columns, factor=1)
    yield Figure("Registers against nvcc's", mean_ratio(registers, nvcc_registers))
    yield Figure("Machine instructions against nvcc's", mean_ratio(code, nvcc_code))
