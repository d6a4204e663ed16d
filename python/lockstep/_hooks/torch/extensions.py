"""CUDA extensions: they keep their PTX and their lines, and need no nvcc."""

import os
import sys
from pathlib import Path
from typing import Any

from lockstep._process import core, target, toolkit


def cccl_options() -> list[str]:
    """PyTorch's headers need Thrust. The wheels that it depends on bring a copy."""
    folders = (Path(folder, "nvidia") for folder in sys.path)
    headers = (
        each for folder in folders for each in folder.glob("*/**/include/**/thrust/complex.h")
    )
    return [f"-isystem={header.parent.parent}" for header in headers][:1]


def adapt(extension: Any) -> None:
    nvcc = os.path.join(extension.CUDA_HOME or "", "bin", "nvcc")
    is_amd = core.is_amd(target())
    if is_amd or not extension.CUDA_HOME or not os.path.exists(nvcc):
        extension.CUDA_HOME = str(toolkit())
    options = [
        f"-arch={target().replace('sm_', 'compute_')}"
        if is_amd
        else "-gencode=arch=compute_{0},code=compute_{0}".format(target().removeprefix("sm_")),
        "-lineinfo",
    ]
    if toolkit().resolve() == Path(extension.CUDA_HOME).resolve():
        options += [] if (toolkit() / "include/thrust").exists() else cccl_options()
        # Our runtime serves programs for CUDA 12 and 13 alike.
        extension._check_cuda_version = lambda *_: None
    extension._get_cuda_arch_flags = lambda _given=None: list(options)
