"""Random numbers that follow a CUDA generator's seed and offset, but are not a GPU's."""

from typing import Any

import torch

OFFSET_STEP = 4


def host_generator(generator: Any = None) -> Any:
    """A CPU generator for one operator. It advances `generator`, or else CUDA's default one."""
    if generator is None:
        generator = torch.cuda.default_generators[0]
    if generator.device.type != "cuda":
        raise RuntimeError(
            f"Expected a 'cuda' device type for generator but found '{generator.device.type}'"
        )
    offset = generator.get_offset()
    generator.set_offset(offset + OFFSET_STEP)
    # The CPU's engine keeps 32 bits of its seed. An odd factor makes them differ for each offset.
    seed = generator.initial_seed() * 0x9E3779B97F4A7C15 >> 32
    return torch.Generator().manual_seed((seed + offset // OFFSET_STEP * 0x85EBCA6B) % 2**32)
