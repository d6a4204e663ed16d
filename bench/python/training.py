"""Prints the seconds of a small transformer's training step: on "cuda", then on the CPU."""

import time
from typing import Any

import torch
from torch import nn

# Batch, length, width and layers.
SIZES = {"tiny": (4, 16, 64, 2), "small": (8, 128, 256, 4), "medium": (8, 256, 512, 4)}
WORDS = 1000


def make_step(device: str, batch: int, length: int, width: int, layers: int) -> Any:
    layer = nn.TransformerEncoderLayer(width, 4, 4 * width, dropout=0, batch_first=True)
    body = nn.TransformerEncoder(layer, layers)
    model = nn.Sequential(nn.Embedding(WORDS, width), body, nn.Linear(width, WORDS)).to(device)
    optimiser = torch.optim.AdamW(model.parameters())
    words = torch.randint(WORDS, (batch, length), device=device)

    def step() -> float:
        start = time.perf_counter()
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(words).flatten(0, 1), words.flatten())
        loss.backward()
        optimiser.step()
        loss.item()
        return time.perf_counter() - start

    return step


for name, size in SIZES.items():
    steps = [make_step(device, *size) for device in ("cuda", "cpu")]
    rounds = [[step() for step in steps] for _ in range(100 if name == "tiny" else 8)]
    print(name, *map(min, zip(*rounds)))
