"""The wheel's commands, which lie inside the package."""

import os
import signal
import sys
from typing import NoReturn


def become(command: str) -> NoReturn:
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "bin", command), [command, *sys.argv[1:]])


def lockstep() -> NoReturn:
    become("lockstep")


def hipcc() -> NoReturn:
    become("lockstep-hipcc")


def nvcc() -> NoReturn:
    become("lockstep-nvcc")


def rustc() -> NoReturn:
    become("lockstep-rustc")
