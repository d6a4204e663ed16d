"""Tests of the lockstep command. Files in a folder named Inputs are not tests.

lockstep, FileCheck, not, count, split-file and LLVM's other tools are on PATH. Kernels run on the
virtual GPU.

    %status N COMMAND   passes if COMMAND exits with status N
    %everywhere ARGS    lockstep run ARGS for sm_80, and for gfx1100 in both wave sizes
    %inputs             the folder of what many tests use
    %examples           the examples folder
    %lib, %share        lib/lockstep and share/lockstep of the build
    %passes LIST FILE   runs the JIT's passes on wave IR: see tests/jit/run_passes.cpp
    %python             this Python

REQUIRES may name tinygrad, numba, rocm_include, chromium-headless-shell, ptxas, nvcc, nvcc-13,
llc-21, make, libomp and numpy.
"""

import ctypes.util
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
source, build = Path(config.source_root), Path(config.build_root)

config.name = "lockstep"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cu", ".hip", ".ll", ".mlir", ".ptx", ".s", ".test", ".wir"]
config.excludes = ["Inputs"]
config.test_source_root = str(source / "tests/lit")
config.test_exec_root = str(build / "tests/lit")

path = os.pathsep.join([str(build / "bin"), config.llvm_tools, os.environ["PATH"]])
config.environment.update(
    PATH=path,
    LOCKSTEP_CACHE=str(build / "test-cache"),
    LOCKSTEP_DEVICE="virtual",
    LOCKSTEP_VERIFY="1",
)
config.environment["LOCKSTEP_KEEP_LLC_FAULT"] = os.environ.get("LOCKSTEP_KEEP_LLC_FAULT", "")

config.available_features.update(
    tool
    for tool in ("chromium-headless-shell", "ptxas", "nvcc", "llc-21", "make")
    if shutil.which(tool, path=path)
)
if "nvcc" in config.available_features and "release 13." in subprocess.getoutput("nvcc --version"):
    config.available_features.add("nvcc-13")
if ctypes.util.find_library("omp"):
    config.available_features.add("libomp")
if importlib.util.find_spec("numpy"):
    config.available_features.add("numpy")

for package in ("tinygrad", "numba", "rocm_include"):
    if python := os.environ.get(f"LOCKSTEP_{package.upper()}"):
        config.available_features.add(package)
        config.substitutions.append((f"%{package}", shlex.quote(python)))

config.substitutions += [
    (name, shlex.quote(str(value)))
    for name, value in {
        "%inputs": source / "tests/lit/Inputs",
        "%status": source / "tests/lit/Inputs/status",
        "%everywhere": source / "tests/lit/Inputs/everywhere",
        "%examples": source / "examples",
        "%lib": build / "lib/lockstep",
        "%share": build / "share/lockstep",
        "%passes": build / "tests/jit_passes",
        "%python": sys.executable,
    }.items()
]
