"""Four compute shaders through one Vulkan client, against Mesa's lavapipe."""

import math
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from figures.timing import BENCH, Bench, Failed, Figure, Times, Word, fastest, mean_ratio, run

PEERS = Path(os.environ.get("PEERS_DIR", Path.home() / ".cache/lockstep-peers"))
MANIFEST = PEERS / "lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json"


def shaders(bench: Bench) -> Iterator[Figure]:
    if not MANIFEST.exists():
        run(
            "micromamba",
            "create",
            "-y",
            "-p",
            PEERS / "lavapipe",
            "-c",
            "conda-forge",
            "mesa-lavapipe",
        )
    client = bench.scratch / "vulkan-client"
    run("g++", "-std=c++20", "-O2", BENCH / "vulkan/host.cpp", "-lvulkan", "-o", client)
    for source in (BENCH / "vulkan").glob("*.comp"):
        module = bench.scratch / f"{source.stem}.spv"
        run("glslangValidator", "--target-env", "vulkan1.2", source, "-o", module)
    sums: dict[str, float] = {}

    def measure(*prefix: Word, **env: str) -> Times:
        rows = [
            line.split()
            for line in run(*prefix, client, bench.scratch, env=env).stdout.splitlines()
        ]
        for name, _, total in rows:
            if not math.isclose(sums.setdefault(name, float(total)), float(total), rel_tol=1e-5):
                raise Failed(f"lockstep and lavapipe disagree on {name}")
        return {name: float(taken) for name, taken, _ in rows}

    contestants = {
        bits: partial(measure, VK_DRIVER_FILES=str(MANIFEST), LP_NATIVE_VECTOR_WIDTH=bits)
        for bits in ("256", "512")
    }
    for target in ("sm_80", "gfx1100"):
        contestants[target] = partial(measure, bench.lockstep, "run", "--target", target, "--")
    times = bench.alternate(contestants)
    theirs = fastest([times["256"], times["512"]])
    for target in ("sm_80", "gfx1100"):
        yield Figure(f"Shaders for {target} against lavapipe", mean_ratio(theirs, times[target]), 2)
