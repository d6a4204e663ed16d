#!/usr/bin/env python3
"""Breaks correct kernels in one place at a time, and counts how often `lockstep check` notices.

It drops each barrier of the PTX and of the RDNA3 assembly, and raises each count of each s_waitcnt
by one. In host code it drops each wait for an event and each synchronisation. The mutants that
survive are listed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

CORPUS = Path(__file__).with_name("mutation_corpus.cu")
HOST_CORPUS = CORPUS.with_name("ordering_corpus.cu")
LAUNCH = ["--grid", "2", "--block", "128", "--arg", "u32[4096]", "--arg", "u32[4096]"]


def mutations(line: str) -> Iterator[tuple[str, str, str]]:
    """For each way to break a line: its family, the new line, and the kind of finding it needs."""
    if re.match(r"\s*(bar\.sync|bar\.warp\.sync|barrier\.sync)", line):
        yield "PTX barriers", "", "race"
    elif re.match(r"\s*s_barrier", line):
        yield "RDNA3 barriers", "", "race"
    elif re.match(r"\s*s_waitcnt ", line):
        for count in re.finditer(r"(vmcnt|lgkmcnt)\((\d+)\)", line):
            weaker = f"{count[1]}({int(count[2]) + 1})"
            yield "RDNA3 waits", line.replace(count[0], weaker), "waitcnt"


def check(lockstep: str, report: Path, *subject: str) -> set[str]:
    command = [lockstep, "check", "--json", str(report), *subject]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(run.stderr)
    return {finding["kind"] for finding in json.loads(report.read_text())["findings"]}


def kinds_found(lockstep: str, file: Path, lines: list[str], kernel: str) -> set[str]:
    file.write_text("\n".join(lines) + "\n")
    return check(lockstep, file.with_suffix(".json"), str(file), "--kernel", kernel, *LAUNCH)


def host_mutants(lockstep: str, report: Path) -> Iterator[tuple[str, bool, str]]:
    if found := check(lockstep, report, str(HOST_CORPUS), "--", "0"):
        sys.exit(f"{HOST_CORPUS.name} has findings before it is broken: {found}")
    for number, line in enumerate(HOST_CORPUS.read_text().splitlines(), 1):
        if line.lstrip().startswith("WAIT("):
            found = check(lockstep, report, str(HOST_CORPUS), "--", str(number))
            family = "Event waits" if "WaitEvent" in line else "Synchronisations"
            yield family, bool(found & {"race", "use-after-free"}), f"line {number}: {line.strip()}"


def mutants(lockstep: str, target: str, file: Path) -> Iterator[tuple[str, bool, str]]:
    """For each mutant: its family, whether it was caught, and where it is."""
    build = [lockstep, "build", str(CORPUS), "--target", target, "--emit", "asm", "-o", str(file)]
    subprocess.run(build, check=True)
    lines = file.read_text().splitlines()
    kernel = ""
    for index, line in enumerate(lines):
        if start := re.match(r"\.visible \.entry (\w+)|([a-z]\w+):\s+; @", line):
            kernel = start[1] or start[2]
            if found := kinds_found(lockstep, file, lines, kernel):
                sys.exit(f"{kernel} has findings before it is broken: {found}")
        for family, broken, kind in mutations(line):
            mutant = [*lines[:index], broken, *lines[index + 1 :]]
            caught = kind in kinds_found(lockstep, file, mutant, kernel)
            yield family, caught, f"{kernel}, line {index + 1}: {(broken or line).strip()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lockstep", default="build/bin/lockstep")
    lockstep = parser.parse_args().lockstep
    made: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for family, noticed, place in chain(
            mutants(lockstep, "sm_80", Path(folder) / "corpus.ptx"),
            mutants(lockstep, "gfx1100", Path(folder) / "corpus.s"),
            host_mutants(lockstep, Path(folder) / "report.json"),
        ):
            made[family] += 1
            caught[family] += noticed
            if not noticed:
                print(f"survived: {place}", flush=True)
    for family, count in made.items():
        print(f"{family}: {caught[family]} of {count} caught")


if __name__ == "__main__":
    main()
