"""Prints the best seconds of three Triton kernels, and of PyTorch's float32 CPU operators."""

import time
from collections.abc import Callable

import torch
from five_kernels import attention, matmul, softmax


def best(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 5 and len(times) < 200):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(
    name: str,
    kernel: Callable[..., object],
    operator: Callable[..., torch.Tensor],
    inputs: torch.Tensor,
    *constants: int,
) -> None:
    on_device, on_host = inputs.cuda().unbind(), inputs.float().unbind()
    right = operator(*on_host)
    out = torch.zeros(right.shape, device="cuda")
    ours = best(lambda: kernel(*on_device, out, *constants))
    torch.testing.assert_close(out.cpu(), right, atol=2e-2, rtol=2e-2)
    print(name, ours, best(lambda: operator(*on_host)), flush=True)


compare("softmax", softmax[(2048,)], lambda x: x.softmax(1), torch.randn(1, 2048, 1024), 1024)
compare("matmul", matmul[(16, 16)], torch.matmul, torch.randn(2, 1024, 1024).half(), 1024, 64)
compare(
    "attention",
    attention[(16, 8)],
    torch.nn.functional.scaled_dot_product_attention,
    torch.randn(3, 1, 8, 1024, 64).half(),
    1024,
    64,
)
