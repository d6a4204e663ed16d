"""Compiling kernels, and launching them."""

import ctypes
import functools
import json
import linecache
import operator
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, Literal, SupportsIndex

from lockstep import Error, KernelFault
from lockstep._core import Code
from lockstep._process import core, connect_interpreter, tool
from lockstep._tools import Report

Extent = SupportsIndex | Sequence[SupportsIndex]
Language = Literal["cuda", "hip", "rust", "ptx", "llvm", "mlir"]

EXTENSIONS = {
    "cuda": ".cu",
    "hip": ".hip",
    "rust": ".rs",
    "ptx": ".ptx",
    "llvm": ".ll",
    "mlir": ".mlir",
}
FILE_NAME = re.compile(r"[^\n{};]*\.\w+")
# The ctypes values whose bytes are a kernel's argument as they are.
PLAIN_DATA = (ctypes.Structure, ctypes.Union, ctypes._SimpleCData)


def three_extents(what: str, extent: Extent) -> tuple[int, ...]:
    sizes = [
        operator.index(size) for size in (extent if isinstance(extent, Sequence) else [extent])
    ]
    if not 1 <= len(sizes) <= 3 or not all(0 < size < 2**32 for size in sizes):
        raise Error(f"the {what} must be one to three positive numbers, not {extent}")
    return (*sizes, 1, 1)[:3]


def simplified(value: Any) -> object:
    """A number, None, bytes, a CUDA array interface, or else what should be an array."""
    if isinstance(value, PLAIN_DATA):
        return bytes(value)
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.generic):
        return value.item() if value.dtype.kind in "biuf" else value.tobytes()
    if numpy and isinstance(value, numpy.ndarray) and value.dtype.names:
        return value.view(numpy.uint8)
    if isinstance(value, dict):
        raise Error("a kernel cannot take a dict; pass a ctypes.Structure or a NumPy record")
    if hasattr(value, "__dlpack__"):
        return value
    return getattr(value, "__cuda_array_interface__", value)


class Kernel:
    """Launch it as `kernel(x, n, grid=4, block=256)`, or as `kernel[4, 256](x, n)`."""

    def __init__(self, program: "Program", name: str) -> None:
        self._variant = functools.cache(lambda checks: program._variant(checks).kernel(name))
        self.name: str = self._variant(tool.name == "check").name

    def __call__(
        self, *arguments: object, grid: Extent = 1, block: Extent = 1, shared: int = 0
    ) -> None:
        """Waits for the kernel. `shared` is the bytes of dynamic shared memory for each block."""
        try:
            self._variant(tool.name == "check").launch(
                [simplified(argument) for argument in arguments],
                three_extents("grid", grid),
                three_extents("block", block),
                shared,
            )
        except KernelFault as fault:
            raise KernelFault(core.uses_virtual_gpu() and core.recover() or str(fault)) from None

    def __getitem__(
        self, shape: tuple[Extent, Extent] | tuple[Extent, Extent, int]
    ) -> Callable[..., None]:
        if not isinstance(shape, tuple) or len(shape) not in (2, 3):
            raise Error("write kernel[grid, block] or kernel[grid, block, shared]")
        shared = shape[2] if len(shape) == 3 else 0
        return functools.partial(self, grid=shape[0], block=shape[1], shared=shared)

    def __repr__(self) -> str:
        return f"<kernel {self.name}>"


class Program:
    """Compiled kernels. Get one as `program.scale` or `program["ops::scale<float>"]`."""

    def __init__(self, build: Callable[[bool], Code]) -> None:
        # check needs a build of its own, which cannot run without it.
        self._variant = functools.cache(build)
        self._kernels: dict[str, Kernel] = {}

    @property
    def target(self) -> str:
        return self._variant(tool.name == "check").target

    @property
    def code(self) -> bytes:
        """PTX, or an AMD code object."""
        return self._variant(False).image()

    @property
    def kernels(self) -> list[str]:
        return self._variant(tool.name == "check").names()

    def inspect(self) -> Report:
        """Registers, occupancy and annotated code, without running."""
        return Report(self._variant(False).inspect())

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = Kernel(self, name)
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if not any(re.search(rf"\b{re.escape(name)}\b", each) for each in self.kernels):
            raise AttributeError(f"there is no kernel {name!r}, only: {', '.join(self.kernels)}")
        return self[name]

    def __repr__(self) -> str:
        return f"<program for {self.target}>"


def with_python_lines(text: str, caller: FrameType) -> str:
    """If the text stands as it is in the caller's file, its lines are known by that file's."""
    file = Path(caller.f_code.co_filename)
    code = "".join(linecache.getlines(str(file))) if file.is_file() else ""
    if not text.strip() or code.count(text) != 1:
        return text
    before = code[: code.index(text)].split("\n")
    name = json.dumps(str(file.absolute()), ensure_ascii=False)
    return f"#line {len(before)} {name}\n{' ' * len(before[-1].encode())}{text}"


def compile(
    source: str | bytes | os.PathLike[str],
    language: Language | None = None,
    *,
    target: str | None = None,
    wave64: bool = False,
    optimization: Literal[0, 1, 2, 3] | None = None,
    fast_math: bool = False,
    options: Sequence[str] = (),
) -> Program:
    """Compiles a file, or the text of one. Text is CUDA unless `language` says otherwise.

    `options` go to clang, one word each, as in ["-DN=4", "-Iinclude"].
    """
    if language is not None and language not in EXTENSIONS:
        raise Error(f"unknown language {language!r}; choose one of: {', '.join(EXTENSIONS)}")
    if isinstance(options, str):
        raise Error(f"options is a list of words, as in {options.split()}")
    extension = EXTENSIONS[language] if language else ""
    words = list(options)
    if stray := [word for word in words if not word.startswith("-")]:
        raise Error(f"join {stray[0]!r} to its option, as in -Iinclude or -DN=4")
    if isinstance(source, bytes) or (isinstance(source, str) and not FILE_NAME.fullmatch(source)):
        is_object = isinstance(source, bytes) and source.startswith(b"\x7fELF")
        extension = extension or (".hsaco" if is_object else ".cu")
        if extension in (".cu", ".hip") and isinstance(source, str):
            source = with_python_lines(source, sys._getframe(1))
            words.append(f"-I{os.getcwd()}")
        contents = source if isinstance(source, bytes) else source.encode()
        # A file lets any process show its lines in a report.
        name = core.keep_as_file(contents) or Path("kernel")
    else:
        name = Path(source).absolute()
        contents = name.read_bytes()
    chosen = target or os.environ.get("LOCKSTEP_TARGET", "")
    if core.uses_virtual_gpu():
        connect_interpreter()

    def build(checks: bool) -> Code:
        # The build for check may come after the file has changed or gone.
        text = None if name.is_file() and name.read_bytes() == contents else contents
        return core.compile(
            name, text, extension, chosen, wave64, optimization, fast_math, words, checks
        )

    program = Program(build)
    if text := program._variant(tool.name == "check").warnings:
        warnings.warn(text.rstrip(), stacklevel=2)
    return program
