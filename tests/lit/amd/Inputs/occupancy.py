"""Compares inspect's registers and occupancy with llc's, on every target of gfx9 to gfx12."""

import json
import re
import subprocess
from pathlib import Path


def call(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True)


LLC = ("llc-22", "-mtriple=amdgcn-amd-amdhsa")
COUNTS = (20, 41, 65, 97, 130, 200)
Path("k.ll").write_text(
    "".join(
        f'define amdgpu_kernel void @k{count}() "amdgpu-flat-work-group-size"="1,256" {{\n'
        f'call void asm sideeffect "", "~{{v{count - 1}}}"()\nret void }}\n'
        for count in COUNTS
    )
    + '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}\n'
)
targets = re.findall(r"^ +(gfx(?:9|1[0-2])\S*) +- Select", call(*LLC, "-mcpu=help").stderr, re.M)
assert len(targets) > 30
differences = 0
for target in targets:
    listing = call(*LLC, f"-mcpu={target}", "k.ll", "-o", "-").stdout
    expected = [int(waves) for waves in re.findall(r"; Occupancy: (\d+)", listing)]
    call(*LLC, f"-mcpu={target}", "k.ll", "-filetype=obj", "-o", "k.o")
    call("ld.lld-22", "-shared", "k.o", "-o", "k.hsaco")
    call("lockstep", "inspect", "k.hsaco", "--json", "k.json")
    found = [
        kernel["waves_per_simd"] for kernel in json.loads(Path("k.json").read_text())["kernels"]
    ]
    if found != expected:
        print(target, found, "but llc has", expected)
        differences += 1
print(differences, "differ")
