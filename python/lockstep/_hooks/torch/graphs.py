"""Built-in operators as nodes of a CUDA graph."""

import functools
from collections.abc import Callable
from typing import Any

import torch

from lockstep._hooks.torch.device import current_stream
from lockstep._process import core

# The driver only borrows a node's function. The last list receives them; all but the first belong
# to a CUDAGraph that is being captured.
owners: list[list[Callable[[], None]]] = [[]]


def add_node(work: Callable[[], None]) -> None:
    owners[-1].append(work)
    core.enqueue(current_stream(), work)


def install() -> None:
    graph = torch.cuda.CUDAGraph
    begin, end, replay = graph.capture_begin, graph.capture_end, graph.replay

    @functools.wraps(begin)
    def capture_begin(self: Any, *arguments: Any, **options: Any) -> None:
        begin(self, *arguments, **options)
        self._lockstep_nodes = []
        owners.append(self._lockstep_nodes)

    @functools.wraps(end)
    def capture_end(self: Any) -> None:
        nodes = getattr(self, "_lockstep_nodes", None)
        owners[:] = [each for each in owners if each is not nodes]
        end(self)

    @functools.wraps(replay)
    def replay_and_wait(self: Any) -> None:
        replay(self)
        # The nodes need Python's lock, which a caller that waits for them later might hold.
        if getattr(self, "_lockstep_nodes", None):
            core.await_stream(current_stream())

    graph.capture_begin, graph.capture_end = capture_begin, capture_end
    graph.replay = replay_and_wait
