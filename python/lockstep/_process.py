"""This process's use of the virtual GPU."""

import atexit
import functools
import os
import sys
import sysconfig
import threading
from pathlib import Path

try:
    from lockstep import _core as core
except ImportError as error:
    raise ImportError(
        f"this copy of lockstep was not built for Python {sys.version.split()[0]}; install "
        f"lockstep-gpu with {sys.executable} -m pip"
    ) from error

__all__ = [
    "claim_virtual_gpu",
    "core",
    "is_verbose",
    "connect_interpreter",
    "target",
    "tool",
    "toolkit",
]


class Tool:
    """What watches the device now, and the folder for its records."""

    def __init__(self) -> None:
        self.records = os.environ.get("LOCKSTEP_RECORDS", "")
        self.name = os.environ.get("LOCKSTEP_TOOL", "") if self.records else ""


tool = Tool()


def target() -> str:
    return os.environ.get("LOCKSTEP_TARGET") or "sm_80"


def toolkit() -> Path:
    """A folder in the shape of NVIDIA's."""
    return core.library_folder().with_name("lockstep-toolkit")


def is_verbose() -> bool:
    return os.environ.get("LOCKSTEP_VERBOSE", "0") not in ("", "0")


@functools.cache
def connect_interpreter() -> None:
    """Reports will name the innermost line in no installed package, and Ctrl-C will stop kernels."""
    libraries = [sysconfig.get_path("stdlib"), os.path.dirname(__file__)]
    core.find_callers([os.fsencode(os.path.join(folder, "")) for folder in libraries])
    atexit.register(core.stop_finding_callers)
    if threading.current_thread() is threading.main_thread():
        core.poll_interrupts(True)
        atexit.register(core.poll_interrupts, False)


@functools.cache
def claim_virtual_gpu() -> None:
    """Makes ours the libcuda of this process and of its children. The device does not start yet."""
    os.environ.update(core.virtual_gpu_environment())
    # Some children are given this list in place of PYTHONPATH.
    startup = os.path.join(os.path.dirname(__file__), "_startup")
    if startup not in sys.path:
        sys.path.insert(0, startup)
    connect_interpreter()
