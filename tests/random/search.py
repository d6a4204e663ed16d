"""Runs random kernels as PTX, wave32 and wave64, and reports those that differ from the host."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import generate

WAYS = (
    "--target sm_80",
    "--target gfx1100",
    "--target gfx1100 --wave64",
    "--target gfx1201",
    "--target gfx942",
)
KERNELS_IN_A_PROGRAM = 25


def failures(seeds: range, way: str, options: argparse.Namespace) -> list[str]:
    """A line for each kernel that fails. A program that names none is halved until it does."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "random.cu"
        source.write_text(generate.program(seeds))
        command = [options.lockstep, "run", str(source), "--engine", "interpreter"]
        command += ["--timeout", str(60 + 10 * len(seeds)), *way.split(), *options.extra]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0 and not done.stderr:
        if done.stdout == "ok\n":
            return []
        if lines := re.findall(r"kernel \d+ differs", done.stdout):
            return [f"{line} with {way}" for line in lines]
    if len(seeds) == 1:
        return [f"kernel {seeds[0]} fails with {way}: {(done.stderr + done.stdout)[:300]!r}"]
    middle = len(seeds) // 2
    halves = failures(seeds[:middle], way, options) + failures(seeds[middle:], way, options)
    return halves or [f"kernels {seeds} fail together with {way}: {done.stderr[:300]!r}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lockstep", default="lockstep")
    parser.add_argument("--seed", type=int, default=1, help="the first kernel's")
    parser.add_argument("--kernels", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("extra", nargs="*", help="after --, more options for `lockstep run`")
    options = parser.parse_args()

    seeds = range(options.seed, options.seed + options.kernels)
    groups = [
        seeds[n : n + KERNELS_IN_A_PROGRAM] for n in range(0, len(seeds), KERNELS_IN_A_PROGRAM)
    ]
    count = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = [(group, way) for group in groups for way in WAYS]
        results = pool.map(lambda job: failures(*job, options), jobs)
        for (group, way), lines in zip(jobs, results, strict=True):
            count += len(lines)
            if way == WAYS[-1] and (group[-1] - seeds[0] + 1) % 500 == 0:
                lines.append(f"{group[-1] - seeds[0] + 1} kernels done")
            for line in lines:
                print(line, flush=True)
    print(f"{count} failures in {len(seeds)} kernels")
    return int(count != 0)


if __name__ == "__main__":
    sys.exit(main())
