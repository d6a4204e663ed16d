"""Lets unchanged Numba-CUDA scripts run on the virtual GPU.

Numba hands the driver only linked machine code, and has no setting for anything else. With line
information the linker keeps the PTX in it. `lockstep run -- COMMAND` names this module in
NUMBA_CUDA_MEMORY_MANAGER, the one plug-in that Numba loads before it links any kernel.
"""

import importlib
from typing import Any

_driver = importlib.import_module("numba.cuda.cudadrv.driver")

# Memory is managed as it would be without a plug-in.
_numba_memory_manager = _driver.NumbaCUDAMemoryManager


def _link_with_lines(linker: Any) -> None:
    construct = linker.__init__

    def construct_with_lines(self: Any, *arguments: Any, **options: Any) -> None:
        construct(self, *arguments, **options)
        self.lineinfo = True

    linker.__init__ = construct_with_lines


if hasattr(_driver, "_Linker"):
    _link_with_lines(_driver._Linker)
