"""CUDA extensions: they keep their PTX and their lines, and need no nvcc."""

import os
from pathlib import Path
from typing import Any

from lockstep._process import core, target, toolkit


def thrust_options() -> list[str]:
    """PyTorch's headers need a part of Thrust, which works only on NVIDIA targets."""
    if not core.is_amd(target()):
        return []
    return ["-I", str(toolkit() / "include/lockstep/without_cccl")]


def adapt(extension: Any) -> None:
    is_amd = core.is_amd(target())
    if is_amd or not extension.CUDA_HOME or not Path(extension.CUDA_HOME, "bin/nvcc").exists():
        extension.CUDA_HOME = str(toolkit())
    virtual = target().replace("sm_", "compute_")
    options = [f"-arch={target()}" if is_amd else f"-gencode=arch={virtual},code={virtual}"]
    if toolkit().resolve() == Path(extension.CUDA_HOME).resolve():
        options += thrust_options()
        if os.environ.get("LOCKSTEP_TOOL", "").startswith("debug"):
            options.append("--debugger")
        # Our runtime serves programs for CUDA 12 and 13 alike.
        extension._check_cuda_version = lambda *_: None
    extension._get_cuda_arch_flags = lambda _given=None: [*options, "-lineinfo"]
