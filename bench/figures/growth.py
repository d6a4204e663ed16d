"""How time and memory grow at ten times the size."""

import os
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .timing import BENCH, Bench, Failed, Figure, Times, print_table, run, seconds

STATEMENT_COUNTS = (470, 4700)
SAXPY_BYTES = 60_000_000 * 8


def long_kernel(statements: int) -> str:
    """Arithmetic, with a regular or scattered access, a branch or a barrier in every few lines."""
    pick = random.Random(1)
    lines = []
    for at in range(statements):
        a, b, c = (f"v{pick.randrange(8)}" for _ in range(3))
        forms = [
            f"{a} = {a} * {at | 1}u + ({b} ^ ({c} >> 3));",
            f"{a} = __float_as_uint(fmaf(float({a} >> 8), 1.5f, float({b} >> 9))) + {c};",
            f"{a} += in[i + {at}] ^ {b};",
            f"{a} ^= in[({b} >> 7) % 4096];",
            f"if ({a} & 4) out[i] = {b} + {c};",
            f"tile[t] = {a}; __syncthreads(); {b} += tile[t ^ {at % 256}]; __syncthreads();",
        ]
        lines += pick.choices(forms, weights=[40, 20, 15, 15, 8, 2])
    body = "\n  ".join(lines)
    return f"""extern "C" __global__ void long_kernel(const unsigned* in, unsigned* out) {{
  __shared__ unsigned tile[256];
  unsigned t = threadIdx.x, i = blockIdx.x * 256 + t;
  unsigned {", ".join(f"v{n} = i + {n}" for n in range(8))};
  {body}
  out[i] = {" + ".join(f"v{n}" for n in range(8))};
}}
"""


def cold_run(bench: Bench, module: Path, engine: str, simd: str, blocks: int) -> float:
    buffer = f"u32[{blocks * 256 + 8192}]"
    shape = ["--grid", str(blocks), "--block", "256", "--arg", buffer, "--arg", buffer]
    with tempfile.TemporaryDirectory(dir=bench.scratch) as cache:
        env = {"LOCKSTEP_CACHE": cache, "LOCKSTEP_SIMD": simd}
        return seconds(bench.lockstep, "run", module, "--engine", engine, *shape, env=env)


def long_kernels(bench: Bench) -> Iterator[Figure]:
    modules: dict[int, Path] = {}
    for statements in STATEMENT_COUNTS:
        source = bench.scratch / f"long{statements}.cu"
        source.write_text(long_kernel(statements))
        module = source.with_suffix(".ptx")
        run(bench.lockstep, "build", source, "--target", "sm_80", "-o", module)
        modules[len(re.findall(r"^\t[a-z@].*;$", module.read_text(), re.MULTILINE))] = module
    small, large = modules
    compiling: dict[str, Times] = {}
    for simd in ("avx512", "avx2"):
        times = {size: cold_run(bench, modules[size], "jit-only", simd, 1) for size in modules}
        compiling[simd] = {f"{size} instructions": taken for size, taken in times.items()}
        growth = times[large] / large / (times[small] / small)
        yield Figure(
            f"JIT time per instruction, {large} against {small}, {simd}", growth, at_most=2
        )
        auto, plain = (
            cold_run(bench, modules[large], e, simd, 4096) for e in ("auto", "interpreter")
        )
        yield Figure(f"Time of auto against the interpreter on it, {simd}", auto / plain, at_most=2)
    print_table("Compile time, ms", compiling)


def memory(bench: Bench) -> Iterator[Figure]:
    source = BENCH / "host_cuda.cu"
    run(bench.lockstep, "run", source, "--device", "virtual", "--", 0.01, "saxpy")
    for scale in (0.2, 2):
        command = [bench.lockstep, "run", source, "--device", "virtual", "--", scale, "saxpy"]
        process = subprocess.Popen(
            [str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise Failed(f"saxpy failed at scale {scale}")
        own = SAXPY_BYTES * scale / 1e6
        extra = usage.ru_maxrss * 1024 / 1e6 - own
        yield Figure(f"Peak memory beyond a program's {own:.0f} MB", extra, at_most=200, unit=" MB")
