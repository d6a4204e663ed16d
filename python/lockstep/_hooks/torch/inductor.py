"""torch.compile's code generator."""

from typing import Any

from lockstep._hooks.triton import run_once


def adapt(module: Any) -> None:
    if module.__name__.endswith(".config"):
        # Trees of graphs share memory through the caching allocator. Plain graphs serve instead.
        module.triton.cudagraph_trees = False
    else:
        type(module.benchmarker).benchmark_gpu = lambda _, work, **_options: run_once(work)
