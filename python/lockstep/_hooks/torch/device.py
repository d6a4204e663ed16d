"""Steers PyTorch away from NVIDIA's libraries, which cannot use the virtual GPU."""

import torch

from lockstep._process import core


def current_stream() -> int:
    return torch._C._cuda_getCurrentRawStream(0)  # type: ignore[no-any-return]


def raise_device_error() -> None:
    """Lets PyTorch raise its own error for a fault, or for waiting during a capture."""
    torch.cuda.current_stream().synchronize()


def switch_cudnn_off() -> None:
    torch._C._set_cudnn_enabled(False)
    torch._C._set_cudnn_enabled = lambda _: None
    type(torch.backends.cudnn).enabled = property(lambda _: False, lambda _, _wanted: None)
    torch.backends.cuda.enable_cudnn_sdp(False)


def switch_cupti_off() -> None:
    """It would crash. The profiler then times operators with events."""
    supported = torch.autograd._supported_activities
    torch.autograd._supported_activities = lambda: supported() - {
        torch.profiler.ProfilerActivity.CUDA
    }
    torch.autograd.profiler._supported_activities = torch.autograd._supported_activities


def install() -> None:
    switch_cudnn_off()
    switch_cupti_off()
    # Operators are Python here, and autograd's thread would still need the interpreter as it ends.
    torch.autograd.set_multithreading_enabled(False)
    # Where NVML knows of real GPUs, PyTorch would count those.
    torch.cuda._device_count_nvml = lambda: -1
    # These warn of a GPU for which the wheel has no machine code, which is never run here.
    torch.cuda._queued_calls[:] = [
        entry
        for entry in torch.cuda._queued_calls
        if entry[0] not in (torch.cuda._check_capability, torch.cuda._check_cubins)
    ]
    # The clock runs at 1 GHz.
    torch._C._cuda_sleep = lambda cycles: core.enqueue_sleep(current_stream(), cycles)
