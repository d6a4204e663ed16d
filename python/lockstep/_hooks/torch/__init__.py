"""PyTorch's CUDA wheel on the virtual GPU."""

import ctypes
import importlib
import os
import sys
from typing import Any

from lockstep._process import claim_virtual_gpu, core


def prepare() -> None:
    claim_virtual_gpu()
    # PyTorch's own search path outranks LD_LIBRARY_PATH, but not a library that is already loaded.
    for version in (13, 12):
        path = core.library_folder() / f"libcudart.so.{version}"
        ctypes.CDLL(str(path), os.RTLD_GLOBAL)["__cudaLockstepIgnoreFirstImage"]()
    # Extensions take their handles from PyTorch.
    for name in ("libcublas.so.13", "libcublasLt.so.13"):
        ctypes.CDLL(str(core.library_folder() / name), os.RTLD_GLOBAL)
    # NVML would find no GPU.
    os.environ.pop("PYTORCH_NVML_BASED_CUDA_CHECK", None)


def adapt(torch: Any) -> None:
    if not (torch.version.cuda or "").startswith(("12.", "13.")):
        print(
            f"lockstep: PyTorch {torch.__version__} cannot use the virtual GPU; install its build "
            "for CUDA 12 or 13, as `pip install torch` does",
            file=sys.stderr,
        )
        return
    for part in ("allocator", "device", "graphs", "dispatch"):
        importlib.import_module(f"{__name__}.{part}").install()
