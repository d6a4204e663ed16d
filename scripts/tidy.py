"""Runs clang-tidy on the given files, skipping those that passed with the same inputs before."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "lockstep-lint/passed"
TIDY = "clang-tidy-22"

# Most of clang-tidy's time goes into parsing these, so files share a precompiled copy.
COMMON_HEADERS = ROOT / "cmake/preludes/standard.h"
HEAVY_HEADERS = ("gtest/gtest.h", "gmock/gmock.h", "llvm/IR/IRBuilder.h")
FILES_THAT_REPAY_PRECOMPILING = 3


@dataclass(frozen=True)
class Prelude:
    compiler: tuple[str, ...]
    headers: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    file: str
    # Exists once the file has passed with these settings, flags and headers, in any clone.
    stamp: Path | None
    prelude: Prelude


def plan(entry: dict[str, str], settings: bytes) -> Job:
    words = shlex.split(entry["command"])
    words = words[: words.index("-o")]
    listed = subprocess.run(
        [*words, entry["file"], "-M", "-w"], cwd=entry["directory"], capture_output=True, text=True
    )
    read = shlex.split(listed.stdout.replace("\\\n", " "))[1:]
    digest = hashlib.sha256(settings + entry["command"].replace(str(ROOT), "").encode())
    for name in read:
        if name.startswith(str(ROOT)):
            digest.update(Path(name).read_bytes())
    prelude = Prelude(
        tuple(word for word in words if not word.startswith(("-D", "-I")) or "GTEST_" in word),
        tuple(header for header in HEAVY_HEADERS if any(name.endswith(header) for name in read)),
    )
    return Job(entry["file"], None if listed.returncode else PASSED / digest.hexdigest(), prelude)


def precompile(prelude: Prelude, folder: str) -> list[str]:
    """Gives the options with which clang-tidy uses the result."""
    header = Path(tempfile.mkdtemp(dir=folder)) / "prelude.h"
    names = [COMMON_HEADERS, *prelude.headers]
    header.write_text("".join(f"#include <{name}>\n" for name in names))
    compiled = header.with_suffix(".pch")
    command = [*prelude.compiler, "-fpch-instantiate-templates", "-xc++-header", str(header)]
    subprocess.run([*command, "-o", compiled], check=True)
    return ["--extra-arg=-include-pch", f"--extra-arg={compiled}"]


def passes(job: Job, options: list[str]) -> bool:
    done = subprocess.run(
        [TIDY, "--quiet", "-p", BUILD, *options, job.file], capture_output=True, text=True
    )
    if done.returncode:
        print(done.stdout or done.stderr, file=sys.stderr, flush=True)
    elif job.stamp:
        job.stamp.touch()
    return done.returncode == 0


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    settings = (ROOT / ".clang-tidy").read_bytes() + subprocess.check_output([TIDY, "--version"])
    wanted = {str(Path(name).resolve()) for name in sys.argv[1:]}
    database = json.loads((BUILD / "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in database if entry["file"] in wanted}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        planned = pool.map(lambda entry: plan(entry, settings), entries.values())
        jobs = [job for job in planned if not (job.stamp and job.stamp.exists())]
        uses = Counter(job.prelude for job in jobs)
        shared = [prelude for prelude in uses if uses[prelude] >= FILES_THAT_REPAY_PRECOMPILING]
        compiled = pool.map(lambda prelude: precompile(prelude, folder), shared)
        options = dict(zip(shared, compiled, strict=True))
        results = list(pool.map(lambda job: passes(job, options.get(job.prelude, [])), jobs))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
