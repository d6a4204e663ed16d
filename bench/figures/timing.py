"""Builds and runs the benchmark's programs, and reads their times."""

import os
import shlex
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

BENCH = Path(__file__).resolve().parent.parent

Times = dict[str, float]
Word = str | float | Path


class Unavailable(Exception):
    """A peer or a tool is missing, so one figure cannot be measured."""


class Failed(Exception):
    """A program failed or gave a wrong result."""


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "x"

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)


def run(*command: Word, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, env={**os.environ, **(env or {})})
    if done.returncode:
        raise Failed(f"{shlex.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done


def seconds(*command: Word, env: Mapping[str, str] | None = None) -> float:
    start = time.perf_counter()
    run(*command, env=env)
    return time.perf_counter() - start


def kernel_times(*command: Word, env: Mapping[str, str] | None = None) -> Times:
    rows = [line.split() for line in run(*command, env=env).stdout.splitlines()]
    return {name: float(taken) for name, taken, _ in rows}


def fastest(runs: Iterable[Times]) -> Times:
    best: Times = {}
    for times in runs:
        for name, taken in times.items():
            best[name] = min(taken, best.get(name, taken))
    return best


def ratios(numerators: Times, denominators: Times) -> Times:
    return {name: numerators[name] / denominators[name] for name in numerators}


def mean_ratio(numerators: Times, denominators: Times) -> float:
    return geometric_mean(ratios(numerators, denominators).values())


def print_table(
    title: str, columns: Mapping[str, Times], factor: float = 1e3, digits: int | None = None
) -> None:
    digits = int(factor != 1) if digits is None else digits
    print(f"\n| {title:22} |" + "".join(f" {name:>11} |" for name in columns))
    print(f"|{'-' * 24}|" + f"{'-' * 12}:|" * len(columns))
    for row in next(iter(columns.values())):
        cells = [f"{c[row] * factor:.{digits}f}" if row in c else "" for c in columns.values()]
        print(f"| {row:22} |" + "".join(f" {cell:>11} |" for cell in cells), flush=True)


@dataclass
class Bench:
    lockstep: Path
    scratch: Path
    rounds: int
    kernels: list[str] = field(default_factory=list)

    def program(self, target: str = "sm_80") -> Path:
        path = self.scratch / f"bench-{target}"
        if not path.exists():
            source = BENCH / "host_cuda.cu"
            run(self.lockstep, "build", source, "-O3", "--target", target, "-o", path)
        return path

    def ours(self, *arguments: Word, target: str = "sm_80", **settings: str) -> Times:
        """Each setting is an environment variable: engine="jit" is LOCKSTEP_ENGINE=jit."""
        env = {f"LOCKSTEP_{name.upper()}": value for name, value in settings.items()}
        return kernel_times(
            self.program(target), *arguments, env={"LOCKSTEP_DEVICE": "virtual", **env}
        )

    def under(self, tool: str, *arguments: Word) -> Times:
        source = BENCH / "host_cuda.cu"
        return kernel_times(self.lockstep, tool, source, "--target", "sm_80", "--", *arguments)

    def peer(self, name: str, *arguments: Word, env: Mapping[str, str] | None = None) -> Times:
        try:
            return kernel_times(BENCH / "peers.sh", name, *arguments, env=env)
        except Failed as failure:
            raise Unavailable(str(failure).strip().splitlines()[-1]) from failure

    def alternate(self, contestants: Mapping[str, Callable[[], Times]]) -> dict[str, Times]:
        """Each one's best times over the rounds. Taking turns spreads any other load evenly."""
        rounds = [{name: go() for name, go in contestants.items()} for _ in range(self.rounds)]
        return {name: fastest(each[name] for each in rounds) for name in contestants}
