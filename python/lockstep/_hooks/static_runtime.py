"""Packages that cannot use the virtual GPU."""

from __future__ import annotations

import sys
from types import ModuleType

NAMES = {"cupy": "CuPy", "warp": "Warp", "jax_plugins": "JAX"}


def adapt(module: ModuleType) -> None:
    print(
        f"lockstep: {NAMES[module.__name__.partition('.')[0]]} cannot use the virtual GPU: it "
        "contains NVIDIA's static CUDA runtime or machine code (SASS), and NVIDIA's licence terms "
        "keep lockstep from imitating the one or reading the other",
        file=sys.stderr,
    )
