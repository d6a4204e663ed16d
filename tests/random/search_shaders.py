"""Compares random shaders with Mesa's lavapipe, and their subgroups with a model, bit for bit."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from random_shaders import SubgroupShader, arithmetic_shader

CLIENT = Path(__file__).resolve().parent.parent / "lit/vulkan/Inputs/run_shaders.cpp"
TARGETS = {"sm_80": 32, "gfx1100": 32, "gfx1100 --wave64": 64}


def run(*command, **variables):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout[:2000]}{done.stderr}")
    return done.stdout


def words_of(*command, **variables):
    return [int(word) for word in run(*command, **variables).split()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lockstep", type=Path, required=True)
    parser.add_argument("--shaders", type=int, default=100, help="of each kind")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--lavapipe", default="/usr/share/vulkan/icd.d/lvp_icd.x86_64.json")
    options = parser.parse_args()
    wrong = 0
    with tempfile.TemporaryDirectory() as name:
        client, source, module = (Path(name) / each for each in ("client", "a.comp", "a.spv"))
        run("clang++-22", "-std=c++20", "-w", CLIENT, "-lvulkan", "-o", client)
        for seed in range(options.seed, options.seed + options.shaders):
            model = SubgroupShader(seed)
            for kind, text in ("arithmetic", arithmetic_shader(seed)), ("subgroup", model.source()):
                source.write_text(text)
                run("glslangValidator", "--target-env", "vulkan1.3", source, "-o", module)
                # The optimiser writes phis, and merges blocks.
                if seed % 2:
                    run(
                        "spirv-opt",
                        "--merge-return",
                        "--inline-entry-points-exhaustive",
                        "--private-to-local",
                        "--ssa-rewrite",
                        "--merge-blocks",
                        module,
                        "-o",
                        module,
                    )
                if kind == "arithmetic":
                    peer = words_of(client, module, VK_DRIVER_FILES=options.lavapipe)
                for target, size in TARGETS.items():
                    command = [options.lockstep, "run", "--target", *target.split(), "--"]
                    wanted = peer if kind == "arithmetic" else model.expected(size)
                    if words_of(*command, client, module) != wanted:
                        print(f"the {kind} shader of seed {seed} is wrong on {target}", flush=True)
                        wrong += 1
    print(f"{wrong} wrong of {2 * len(TARGETS) * options.shaders} runs")
    return wrong != 0


if __name__ == "__main__":
    sys.exit(main())
