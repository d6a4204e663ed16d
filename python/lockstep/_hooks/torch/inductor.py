"""torch.compile's code generator."""

from typing import Any

from lockstep._hooks.triton import run_once
from lockstep._process import core, target


def adapt_config(config: Any) -> None:
    # Trees of graphs share memory through the caching allocator. Plain graphs serve instead.
    config.triton.cudagraph_trees = False
    if core.is_amd(target()):
        config.use_static_cuda_launcher = False
        # AMD's assertions call the host in a way that the virtual GPU lacks.
        config.assert_indirect_indexing = False


def adapt_benchmarking(benchmarking: Any) -> None:
    type(benchmarking.benchmarker).benchmark_gpu = lambda _, work, **_options: run_once(work)


def adapt_hints(hints: Any) -> None:
    """These properties choose Triton's back end."""
    describe = hints.DeviceProperties.create

    def describe_as_amd(device: Any) -> Any:
        properties = describe(device)
        return properties._replace(type="hip", cc=target()) if device.type == "cuda" else properties

    if core.is_amd(target()):
        hints.DeviceProperties.create = staticmethod(describe_as_amd)


def adapt(module: Any) -> None:
    parts = {"config": adapt_config, "benchmarking": adapt_benchmarking, "hints": adapt_hints}
    parts[module.__name__.rpartition(".")[2]](module)
