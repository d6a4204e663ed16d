"""Compiles kernels of every VGPR count, and of many block and LDS sizes, in both wave sizes and
both modes. inspect must find in the code object what llc says in its comments."""

import json
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

COMMENTS = {
    "vgprs": "NumVgprs",
    "sgprs": "TotalNumSgprs",
    "shared_bytes": "LDSByteSize",
    "scratch_bytes": "ScratchSize",
    "waves_per_simd": "Occupancy",
}


@dataclass
class Kernel:
    vgprs: int
    block: int = 64
    exact_block: bool = False
    lds: int = 0

    def text(self, name: str) -> str:
        least = self.block if self.exact_block else 1
        required = f"!reqd_work_group_size !{{i32 {self.block}, i32 1, i32 1}}"
        clobber = f'call void asm sideeffect "", "~{{v{self.vgprs - 1}}}"()'
        use = f'call void asm sideeffect "", "s"(ptr addrspace(3) @{name}.lds)'
        return f"""
            @{name}.lds = addrspace(3) global [{self.lds} x i8] poison
            define amdgpu_kernel void @{name}()
                "amdgpu-flat-work-group-size"="{least},{self.block}"
                {required if self.exact_block else ""} {{
              {clobber}
              {use if self.lds else ""}
              ret void
            }}"""


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(kernels: list[Kernel], lanes: int, cu_mode: bool) -> None:
    Path("k.ll").write_text("".join(each.text(f"k{n}") for n, each in enumerate(kernels)))
    features = f"-mattr=+wavefrontsize{lanes},{'+' if cu_mode else '-'}cumode"
    target = ("-mcpu=gfx1100", features)
    run("llc", "-mtriple=amdgcn-amd-amdhsa", *target, "k.ll", "-o", "k.s")
    run("llvm-mc", "-triple=amdgcn-amd-amdhsa", *target, "k.s", "-filetype=obj", "-o", "k.o")
    run("ld.lld", "-shared", "k.o", "-o", "k.hsaco")
    found = json.loads(run("lockstep", "inspect", "k.hsaco", "--json", "-"))["kernels"]
    by_name = {each["name"]: each for each in found}
    comments = Path("k.s").read_text().split("; Kernel info:")[1:]
    for number, (kernel, comment) in enumerate(zip(kernels, comments, strict=True)):
        said = dict(re.findall(r"; (\w+): (\d+)", comment))
        expected = {key: int(said[name]) for key, name in COMMENTS.items()}
        got = {key: by_name[f"k{number}"][key] for key in COMMENTS}
        if got != expected:
            print(f"wave{lanes}, CU mode {cu_mode}, {kernel}: {got}, not {expected}")
    print(f"compared {len(kernels)}")


def main() -> None:
    pick = random.Random(1)
    kernels = [Kernel(vgprs) for vgprs in range(1, 257)]
    for _ in range(100):
        block = pick.choice([32, 64, 96, 128, 200, 256, 384, 512, 640, 1000, 1024])
        lds = pick.choice([0, pick.randrange(1, 9000), pick.randrange(1, 65537)])
        kernels.append(Kernel(pick.randrange(1, 97), block, pick.random() < 0.5, lds))
    for lanes in (32, 64):
        for cu_mode in (False, True):
            compare(kernels, lanes, cu_mode)


main()
