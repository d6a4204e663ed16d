"""Records what this machine's NVIDIA GPU does with instructions, programs and API calls.

It needs the driver of CUDA 12.8 or later, nvcc, and Python 3.10. Nsight Compute (ncu) is used if it
is there and may read the GPU's counters.
"""

import argparse
import csv
import hashlib
import json
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

KIT = Path(__file__).resolve().parent
MANIFEST = json.loads((KIT / "manifest.json").read_text())
FORMAT = 1


def capture(*command: str | Path, seconds: int = 60) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", "it took too long")


def record_instructions(file: str) -> dict[str, str]:
    results: list[list[str]] = []
    while len(results) < len(MANIFEST["files"][file]):
        done = capture(
            sys.executable, KIT / "instructions.py", file, str(len(results)), seconds=200
        )
        if not done.stdout:
            sys.exit(f"cannot run {file}: {done.stderr}")
        results += map(json.loads, done.stdout.splitlines())
    return {f"instruction {form}": result for form, result in results}


def build(source: str, nvcc: list[str], folder: str) -> Path | None:
    program = Path(folder) / source.replace("/", "-").removesuffix(".cu")
    done = capture(*nvcc, "-I", KIT / "programs", KIT / source, "-o", program, seconds=200)
    if done.returncode != 0:
        print(f"cannot build {source}: {done.stderr[-500:]}", file=sys.stderr)
    return program if done.returncode == 0 else None


def outcome(program: Path, *arguments: str) -> str:
    done = capture(program, *arguments, seconds=20)
    return f"status {done.returncode}: {' | '.join(done.stdout.splitlines())[:1000]}"


def record_program(source: str, nvcc: list[str], folder: str) -> dict[str, str]:
    program = build(source, nvcc, folder)
    # A recording says nothing about a later version of the program.
    name = f"program {source} {hashlib.sha256((KIT / source).read_bytes()).hexdigest()[:8]}"
    return {
        f"{name} {argument}".strip(): outcome(program, *argument.split()) if program else "unbuilt"
        for argument in MANIFEST["programs"][source]
    }


def record_probes(nvcc: list[str], folder: str) -> dict[str, str]:
    program = build("probes.cu", nvcc, folder) or sys.exit(1)
    return {f"probe {name}": outcome(program, name) for name in capture(program).stdout.split()}


def record_counters(source: str, nvcc: list[str], folder: str) -> dict[str, str]:
    """Those of the program's first launch, under the names that `lockstep profile` gives them."""
    names = {metric: name for name, metric in MANIFEST["metrics"].items()}
    program = build(source, nvcc, folder) or sys.exit(1)
    done = capture("ncu", "--csv", "--launch-count", "1", "--metrics", ",".join(names), program)
    rows = csv.DictReader(line for line in done.stdout.splitlines() if line.startswith('"'))
    counters = {
        f"counter {source} {names[row['Metric Name']]}": row["Metric Value"].replace(",", "")
        for row in rows
    }
    if not counters:
        print(f"ncu counts nothing in {source}: {done.stdout[-300:]}", file=sys.stderr)
    return counters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default=Path("recording.json.xz"))
    parser.add_argument("--nvcc", default=shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc")
    options = parser.parse_args()
    start = time.monotonic()

    described = capture(sys.executable, KIT / "instructions.py")
    if described.returncode != 0:
        sys.exit(f"there is no GPU to record: {described.stderr.strip().splitlines()[-1]}")
    device = json.loads(described.stdout)
    if device["driver"] < 12080:
        sys.exit("the driver is older than CUDA 12.8")
    compiler = Path(shutil.which(options.nvcc) or sys.exit(f"there is no {options.nvcc}"))
    libraries = compiler.resolve().parent.parent / "lib64"
    nvcc = [str(compiler), "-w", "-std=c++20", "--extended-lambda", f"-arch={device['target']}"]
    nvcc += ["-cudart", "shared", "-Xlinker", f"-rpath={libraries}"]
    profiled = (
        MANIFEST["profiled"]
        if shutil.which("ncu") and "virtual" not in device["name"].lower()
        else []
    )

    results: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(record_probes, nvcc, folder)]
        jobs += [pool.submit(record_program, name, nvcc, folder) for name in MANIFEST["programs"]]
        jobs += [pool.submit(record_instructions, file) for file in MANIFEST["files"]]
        for job in jobs:
            results |= job.result()
        # Only one process at a time can read the counters.
        for source in profiled:
            results |= record_counters(source, nvcc, folder)

    recording = {
        "format": FORMAT,
        "device": device,
        "inputs": MANIFEST["inputs"],
        "results": results,
    }
    options.output.write_bytes(lzma.compress(json.dumps(recording, indent=0).encode(), preset=1))
    seconds = time.monotonic() - start
    print(f"{options.output}: {len(results)} results of {device['name']} in {seconds:.0f} s")


if __name__ == "__main__":
    main()
