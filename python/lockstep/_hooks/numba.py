"""Numba hands the driver only linked machine code. With line information, that keeps its PTX."""

from __future__ import annotations

from typing import Any


def adapt(driver: Any) -> None:
    if not hasattr(driver, "_Linker"):
        return
    construct = driver._Linker.__init__

    def construct_with_lines(self: Any, *arguments: Any, **options: Any) -> None:
        construct(self, *arguments, **options)
        self.lineinfo = True

    driver._Linker.__init__ = construct_with_lines
