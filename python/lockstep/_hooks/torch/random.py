"""Random numbers from a CUDA generator's seed and offset.

Tolerances in seeded tests are tuned to the numbers that a GPU draws, so the commonest distributions
give those of an A100. The others come from a CPU generator.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from lockstep._hooks.torch.views import CPU
from lockstep._process import core

aten = torch.ops.aten

WORDS_PER_CALL = 4
BLOCK_THREADS = 256
# Only a tensor with more elements than this gets other numbers on another GPU.
MOST_THREADS = 108 * 2048
SMALLEST_WIDE_RANGE = 2**28


def advance(generator: Any, calls: int) -> tuple[int, int]:
    """The seed, and the number of the first of these calls. None is CUDA's default generator."""
    if generator is None:
        generator = torch.cuda.default_generators[0]
    if generator.device.type != "cuda":
        raise RuntimeError(
            f"Expected a 'cuda' device type for generator but found '{generator.device.type}'"
        )
    offset = generator.get_offset()
    generator.set_offset(offset + calls * WORDS_PER_CALL)
    return generator.initial_seed(), offset // WORDS_PER_CALL


def host_generator(generator: Any = None) -> Any:
    """A CPU generator for one operator."""
    seed, call = advance(generator, 1)
    # The CPU's engine keeps 32 bits of its seed. An odd factor makes them differ for each call.
    mixed = (seed * 0x9E3779B97F4A7C15 >> 32) + call * 0x85EBCA6B
    return torch.Generator().manual_seed(mixed % 2**32)


def draw(tensor: Tensor, generator: Any, is_wide: bool) -> Tensor:
    """Words by call, position and thread. A wide value takes two of them."""
    threads = min(MOST_THREADS, -(-tensor.numel() // BLOCK_THREADS) * BLOCK_THREADS)
    calls = -(-tensor.numel() // (threads * (2 if is_wide else 4))) if threads else 0
    words = torch.empty(calls, WORDS_PER_CALL, threads, dtype=torch.uint32, device=CPU)
    core.fill_with_philox(words.data_ptr(), *advance(generator, calls), calls, threads)
    return words


def fractions(words: Tensor, is_wide: bool) -> Tensor:
    """Above 0, and at most 1."""
    if not is_wide:
        return words.float().mul_(2.0**-32).add_(2.0**-33)
    wide = words.long()
    return (wide[:, ::2] ^ wide[:, 1::2] << 21).double().mul_(2.0**-53).add_(2.0**-54)


def store(tensor: Tensor, values: Tensor) -> None:
    """In the order of the tensor's memory."""
    ordered = tensor.permute(sorted(range(tensor.dim()), key=tensor.stride, reverse=True))
    ordered.copy_(values.reshape(-1)[: tensor.numel()].view(ordered.size()))


def validate(operator: Any, tensor: Tensor, *arguments: Any) -> None:
    operator(tensor.new_empty(1), *arguments, generator=torch.Generator())


def real_parts(tensor: Tensor) -> Tensor:
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def uniform(tensor: Tensor, low: float = 0, high: float = 1, *, generator: Any = None) -> Tensor:
    validate(aten.uniform_.default, tensor, low, high)
    parts = real_parts(tensor)
    is_wide = parts.dtype is torch.float64
    start, end = parts.new_tensor([low, high])
    values = fractions(draw(parts, generator, is_wide), is_wide)
    values = torch.add(start.to(values.dtype), values, alpha=(end - start).item()).to(parts.dtype)
    store(parts, values.masked_fill_(values == end, start))
    return tensor


def normal(tensor: Tensor, mean: float = 0, spread: float = 1, *, generator: Any = None) -> Tensor:
    validate(aten.normal_.default, tensor, mean, spread)
    parts = real_parts(tensor)
    is_wide = parts.dtype is torch.float64
    pairs = fractions(draw(parts, generator, is_wide), is_wide)
    # Box and Muller's transform, in place.
    radii, angles = pairs[:, ::2].log().mul_(-2).sqrt_(), pairs[:, 1::2] * (2 * math.pi)
    torch.mul(radii, angles.sin(), out=pairs[:, ::2])
    torch.mul(radii, angles.cos_(), out=pairs[:, 1::2])
    spread /= math.sqrt(2) if tensor.is_complex() else 1
    store(parts, pairs if (mean, spread) == (0, 1) else pairs.mul_(spread).add_(mean))
    return tensor


def integers(tensor: Tensor, low: int, high: int | None, *, generator: Any = None) -> Tensor:
    if high is None or high - low > 2**62 or tensor.is_floating_point() and max(-low, high) > 256:
        return tensor.random_(low, high, generator=host_generator(generator))
    validate(getattr(aten.random_, "from"), tensor, low, high)
    count = high - low
    words = draw(tensor, generator, count >= SMALLEST_WIDE_RANGE).long()
    if count >= SMALLEST_WIDE_RANGE:
        signed = words[:, ::2] << 32 | words[:, 1::2]
        words = signed % count + (signed < 0) * (2**64 % count)
    store(tensor, words.remainder_(count).add_(low))
    return tensor


# These take the CUDA generator itself.
DECOMPOSITIONS: dict[str, Callable[..., Any]] = {
    "uniform_": uniform,
    "normal_": normal,
    "random_.from": integers,
    "random_.to": lambda tensor, high, **options: integers(tensor, 0, high, **options),
}
