# mypy: disable-error-code="misc"
"""Prints the seconds of five Triton kernels: the first launch with its compilation, then the best."""

import os
import time
from typing import Any

import torch
import triton
import triton.language as tl

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") else "cuda"


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, N: tl.constexpr) -> None:
    at = tl.program_id(0) * N + tl.arange(0, N)
    values = tl.load(x + at)
    powers = tl.exp(values - tl.max(values, 0))
    tl.store(out + at, powers / tl.sum(powers, 0))


@triton.jit
def prefix_sums(x: tl.tensor, out: tl.tensor, N: tl.constexpr) -> None:
    at = tl.program_id(0) * N + tl.arange(0, N)
    tl.store(out + at, tl.cumsum(tl.load(x + at), 0))


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, c: tl.tensor, N: tl.constexpr, TILE: tl.constexpr) -> None:
    rows = (tl.program_id(0) * TILE + tl.arange(0, TILE))[:, None]
    columns = (tl.program_id(1) * TILE + tl.arange(0, TILE))[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, N, 32):
        k = start + tl.arange(0, 32)
        left, right = tl.load(a + rows * N + k[None, :]), tl.load(b + k[:, None] * N + columns)
        total = tl.dot(left, right, total)
    tl.store(c + rows * N + columns, total)


@triton.jit
def attention(
    q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, S: tl.constexpr, D: tl.constexpr
) -> None:
    tile = tl.arange(0, D)[:, None] * D + tl.arange(0, D)[None, :]
    head = tl.program_id(1) * S * D
    queries = tl.load(q + head + tl.program_id(0) * D * D + tile)
    top = tl.full((D,), -float("inf"), tl.float32)
    weight, total = tl.zeros((D,), tl.float32), tl.zeros((D, D), tl.float32)
    for start in range(0, S * D, D * D):
        scores = tl.dot(queries, tl.trans(tl.load(k + head + start + tile))) * D**-0.5
        higher = tl.maximum(top, tl.max(scores, 1))
        powers, shrink = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        weight = weight * shrink + tl.sum(powers, 1)
        values = tl.load(v + head + start + tile)
        total = tl.dot(powers.to(tl.float16), values, total * shrink[:, None])
        top = higher
    tl.store(out + head + tl.program_id(0) * D * D + tile, total / weight[:, None])


def measure(name: str, launch: Any, inputs: list[Any], right: Any, *constants: int) -> None:
    inputs = [each.to(DEVICE) for each in inputs]
    out = torch.zeros(right.shape, device=DEVICE)
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < 3 and len(times) < 200:
        start = time.perf_counter()
        launch(*inputs, out, *constants)
        out.view(-1)[0].item()
        times.append(time.perf_counter() - start)
    torch.testing.assert_close(out.cpu(), right, atol=2e-2, rtol=2e-2)
    print(name, times[0], min(times[1:]), flush=True)


if __name__ == "__main__":
    x, y = torch.randn(2, 1024, 1024)
    a, b = torch.randn(2, 512, 512).half()
    q, k, v = torch.randn(3, 4, 512, 64).half()
    attended = torch.nn.functional.scaled_dot_product_attention(q.float(), k.float(), v.float())
    measure("add", add[(1024,)], [x, y], x + y, x.numel(), 1024)
    measure("softmax", softmax[(1024,)], [x], x.softmax(1), 1024)
    measure("prefix_sums", prefix_sums[(1024,)], [x], x.cumsum(1), 1024)
    measure("matmul", matmul[(8, 8)], [a, b], a.float() @ b.float(), 512, 64)
    measure("attention", attention[(8, 4)], [q, k, v], attended, 512, 64)
