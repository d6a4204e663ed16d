"""Runs libFuzzer on lockstep's readers. `./dev fuzz` builds what it needs and calls this."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "tests/fuzz/corpus"
FOUND = ROOT / "build-fuzz/fuzz"
LONGEST_INPUT = {"ptx": 4096, "code-object": 32768, "spirv": 16384}


def compiled_examples(*options: str) -> Iterator[bytes]:
    for source in sorted((ROOT / "examples").rglob("*.cu")):
        command = [str(ROOT / "build/bin/lockstep"), "build", str(source), "--emit", "module"]
        built = subprocess.run([*command, "-o", "-", *options], capture_output=True)
        if built.returncode == 0:
            yield built.stdout


def seeds(target: str) -> Iterator[bytes]:
    """Beside the committed ones: what the compiler writes, and each instruction that is tested."""
    if target == "code-object":
        yield from compiled_examples("--target", "gfx1100")
        yield from compiled_examples("--target", "gfx1100", "--wave64", "-g")
    if target == "spirv":
        # The tests leave their shaders in the build folder.
        for source in sorted(
            [*ROOT.glob("examples/vulkan/*.comp"), *ROOT.glob("build/tests/lit/vulkan/**/*.comp")]
        ):
            command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.3", str(source)]
            includes = f"-I{ROOT}/tests/lit/vulkan/Inputs"
            built = subprocess.run([*command, includes, "-o", "/dev/stdout"], capture_output=True)
            if built.returncode == 0:
                yield built.stdout
    if target == "ptx":
        yield from compiled_examples("--target", "sm_90", "-g")
        for test in sorted((ROOT / "tests/ptx").glob("*_test.cpp")):
            for text in re.finditer(
                rb'R"\((.*?)\)"|\{"([a-z][^"]+)"', test.read_bytes(), re.DOTALL
            ):
                yield text[1] or text[2] + b";"


def fuzz(target: str, seconds: int) -> bool:
    folder = FOUND / target
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds(target):
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    command = [
        str(ROOT / "build-fuzz/tests/fuzzer"),
        f"-max_total_time={seconds}",
        f"-max_len={LONGEST_INPUT.get(target, 1024)}",
        f"-artifact_prefix={folder}-",
        "-timeout=60",
        "-print_final_stats=1",
        str(folder),
        str(CORPUS / target),
    ]
    # After a jump to a wild address, the slow unwinder crashes before the input is saved.
    settings = {"LOCKSTEP_FUZZ": target, "ASAN_OPTIONS": "fast_unwind_on_fatal=1"}
    return subprocess.run(command, env={**os.environ, **settings}).returncode == 0


def main() -> int:
    known = sorted(folder.name for folder in CORPUS.iterdir())
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(known))
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    arguments = parser.parse_args()
    for unknown in set(arguments.targets) - set(known):
        parser.error(f"there is no target '{unknown}'; choose from {', '.join(known)}")
    failed = [name for name in arguments.targets or known if not fuzz(name, arguments.seconds)]
    for name in failed:
        print(f"fuzz: {name} failed; its input is {FOUND / name}-*", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
