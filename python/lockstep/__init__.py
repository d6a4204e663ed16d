"""Compiles GPU kernels, runs them with or without a GPU, and finds their bugs.

Where there is no GPU, PyTorch, Triton and Numba get the virtual one if they are imported after
this. PYTEST_DONT_REWRITE
"""

import importlib
from typing import TYPE_CHECKING

from lockstep import _hooks

if TYPE_CHECKING:
    from lockstep._core import Counters, Finding, Line, Place
    from lockstep._programs import Kernel, Program, compile
    from lockstep._tools import Findings, Launch, Launches, Report, check, profile

__all__ = [
    "Counters",
    "Error",
    "Finding",
    "Findings",
    "Kernel",
    "KernelFault",
    "Launch",
    "Launches",
    "Line",
    "Place",
    "Program",
    "Report",
    "check",
    "compile",
    "profile",
]


class Error(RuntimeError):
    """lockstep cannot do what was asked. The message gives the cause."""


class KernelFault(Error):
    """A kernel was started and did not finish."""


if not TYPE_CHECKING:
    # Every Python that `lockstep run` starts imports this, so the extension loads on first use.
    def __getattr__(name):
        if name == "__version__":
            return importlib.import_module("lockstep._core").VERSION
        for module in ("_tools", "_programs", "_core") if name in __all__ else ():
            if found := getattr(importlib.import_module(f"lockstep.{module}"), name, None):
                globals()[name] = found
                return found
        raise AttributeError(f"module 'lockstep' has no attribute {name!r}")

    def __dir__():
        return __all__


_hooks.watch_imports()
