"""Triton on the virtual GPU: PTX in place of SASS, quick autotuning, and AMD's back end."""

import importlib
import math
import os
import re
import types
from collections.abc import Callable
from typing import Any

from lockstep._process import claim_virtual_gpu, core, target, tool

INLINE_ASSEMBLY = re.compile(r"// begin inline asm.*?// end inline asm", re.DOTALL)
LINE_DIRECTIVE = re.compile(r"^[ \t]*\.loc\s.*$", re.MULTILINE)


def prepare() -> None:
    claim_virtual_gpu()
    os.environ["TRITON_LIBCUDA_PATH"] = str(core.library_folder())


def adapt(triton: Any) -> None:
    nvidia = importlib.import_module("triton.backends.nvidia.driver")
    keep_ptx(triton, importlib.import_module("triton.backends.nvidia.compiler").CUDABackend)
    shorten_tuning(triton.runtime.autotuner.Autotuner, nvidia.CudaDriver)
    if core.is_amd(target()):
        use_amd_back_end(triton, nvidia)


def keep_ptx(triton: Any, backend: Any) -> None:
    """ptxas would take time, and strip the lines from the PTX that it keeps."""

    def make_cubin(_: Any, ptx: str, *_options: Any) -> bytes:
        # Inside inline assembly, LLVM counts the line up for each instruction.
        return INLINE_ASSEMBLY.sub(lambda part: LINE_DIRECTIVE.sub("", part[0]), ptx).encode()

    compiler: Any = importlib.import_module("triton.compiler.compiler")
    assemble, disassemble = backend.make_cubin, compiler.get_sass

    def assemble_on_request(ptx: bytes) -> Any:
        chosen = backend(triton.runtime.driver.active.get_current_target())
        options = chosen.parse_options({})
        return disassemble(assemble(chosen, ptx.decode(), {}, options, chosen.target.arch))

    backend.make_cubin = make_cubin
    compiler.get_sass = assemble_on_request
    # The cache is shared with runs on a real GPU.
    real_hash = backend.hash
    backend.hash = lambda self: f"{real_hash(self)}-lockstep-{core.VERSION}"


def run_once(work: Callable[[], object], quantiles: Any = None, **_: Any) -> Any:
    """A benchmarker for which all candidates are equal. The virtual GPU's times mean nothing."""
    work()
    return [1.0] * len(quantiles) if quantiles else 1.0


def shorten_tuning(tuner: Any, driver: Any) -> None:
    """The first configuration that fits wins. Only check has a use for the others."""
    bench, prune, construct = tuner._bench, tuner.prune_configs, tuner.__init__

    def construct_without_timing(self: Any, *arguments: Any, **options: Any) -> None:
        construct(self, *arguments, **options)
        self.do_bench = run_once
        self.cache_results = False

    def start_round(self: Any, *arguments: Any) -> Any:
        self.has_winner = False
        return prune(self, *arguments)

    def bench_if_needed(self: Any, *arguments: Any, **options: Any) -> Any:
        if getattr(self, "has_winner", False) and tool.name != "check":
            return [math.inf] * 3
        times = bench(self, *arguments, **options)
        self.has_winner = getattr(self, "has_winner", False) or times[0] != math.inf
        return times

    tuner.__init__ = construct_without_timing
    tuner.prune_configs = start_round
    tuner._bench = bench_if_needed
    # There is no L2 cache to flush between the runs of do_bench.
    driver.get_empty_cache_for_benchmark = lambda self: importlib.import_module("torch").empty(
        1, device=self.get_active_torch_device()
    )


def use_amd_back_end(triton: Any, nvidia: Any) -> None:
    """Our libcuda loads AMD's code objects too, so NVIDIA's launcher serves."""
    gpu = triton.backends.compiler.GPUTarget("hip", target(), 32)
    nvidia.CudaDriver.get_current_target = lambda _: gpu
    construct = nvidia.CudaLauncher.__init__

    def construct_for_amd(self: Any, source: Any, metadata: Any) -> None:
        construct(self, source, types.SimpleNamespace(launch_pdl=False, **metadata._asdict()))

    nvidia.CudaLauncher.__init__ = construct_for_amd
