"""Numba hands the driver only linked machine code. With line information, that keeps its PTX."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any


def prepare() -> None:
    # `lockstep run` also serves a Python that our extension was not built for.
    with contextlib.suppress(ImportError):
        importlib.import_module("lockstep._process").claim_virtual_gpu()


def adapt(driver: Any) -> None:
    if not hasattr(driver, "_Linker"):
        return
    construct = driver._Linker.__init__

    def construct_with_lines(self: Any, *arguments: Any, **options: Any) -> None:
        construct(self, *arguments, **options)
        self.lineinfo = True

    driver._Linker.__init__ = construct_with_lines
