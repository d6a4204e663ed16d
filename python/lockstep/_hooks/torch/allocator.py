"""Gives each tensor an allocation of its own, and so exact bounds."""

from typing import Any

import torch

from lockstep._process import core

# Which of our counts serves for each of the caching allocator's. It has nothing to split.
STATISTICS = {
    "allocation": "count",
    "segment": "count",
    "active": "count",
    "inactive_split": None,
    "allocated_bytes": "rounded_bytes",
    "reserved_bytes": "rounded_bytes",
    "active_bytes": "rounded_bytes",
    "inactive_split_bytes": None,
    "requested_bytes": "bytes",
}
EVENTS = ("num_alloc_retries", "num_ooms", "num_sync_all_streams", "num_oom_rejections")


def memory_statistics(_device: int) -> dict[str, Any]:
    usage = core.tensor_usage()
    nothing = dict.fromkeys(usage["count"], 0)
    statistics: dict[str, Any] = dict.fromkeys(EVENTS, 0)
    for name, source in STATISTICS.items():
        counts = usage[source] if source else nothing
        statistics[name] = {"all": counts, "large_pool": counts, "small_pool": nothing}
    return statistics | {
        "num_device_alloc": usage["count"]["allocated"],
        "num_device_free": usage["count"]["freed"],
        "max_split_size": -1,
        "oversize_allocations": nothing,
        "oversize_segments": nothing,
    }


def install() -> None:
    allocate, free, record_stream, empty_cache = core.allocator_functions()
    allocator = torch._C._cuda_customAllocator(allocate, free)
    allocator.set_record_stream_fn(record_stream)
    allocator.set_reset_fn(empty_cache)
    torch._C._cuda_changeCurrentAllocator(allocator)

    # A pluggable allocator has no statistics.
    torch._C._cuda_memoryStats = torch._C._accelerator_getDeviceStats = memory_statistics
    torch._C._cuda_resetPeakMemoryStats = torch._C._accelerator_resetPeakStats = (
        lambda _: core.reset_tensor_usage(peaks=True)
    )
    torch._C._cuda_resetAccumulatedMemoryStats = torch._C._accelerator_resetAccumulatedStats = (
        lambda _: core.reset_tensor_usage(totals=True)
    )
