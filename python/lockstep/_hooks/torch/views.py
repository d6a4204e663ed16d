"""CPU tensors on the memory of CUDA tensors."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from lockstep._process import core

CPU = torch.device("cpu")
CUDA = torch.device("cuda", 0)


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, (list, tuple)):
        for item in value:
            yield from tensors_in(item)


def map_tensors(function: Callable[[Tensor], Any], value: Any) -> Any:
    if isinstance(value, Tensor):
        return function(value)
    if isinstance(value, (list, tuple)):
        return type(value)([map_tensors(function, item) for item in value])
    return value


def is_dense(tensor: Tensor) -> bool:
    """The others, sparse or nested, are copied to the CPU and back."""
    return tensor.layout is torch.strided and not tensor.is_nested


class HostViews:
    """For one call. Tensors that share a storage still do, so that PyTorch sees their overlap."""

    __slots__ = ("storages",)

    def __init__(self) -> None:
        self.storages: dict[int, Any] = {}

    def of(self, tensor: Tensor) -> Tensor:
        if not tensor.is_cuda:
            return tensor
        if not is_dense(tensor):
            return tensor.to(CPU)
        storage = tensor.untyped_storage()
        if tensor._is_zerotensor() or not (address := storage.data_ptr()):
            if tensor.numel() and not tensor._is_zerotensor():
                raise RuntimeError("a CUDA tensor has elements, but its storage has been freed")
            return torch.zeros(tensor.size(), dtype=tensor.dtype, device=CPU)
        host = self.storages.get(address)
        if host is None:
            host = self.storages[address] = torch._C._construct_storage_from_data_pointer(
                core.storage_of(address), CPU, storage.nbytes()
            )
        view = torch.empty(0, dtype=tensor.dtype, device=CPU)
        view.set_(host, tensor.storage_offset(), tensor.size(), tensor.stride())
        if tensor.is_conj():
            torch._C._set_conj(view, True)
        if tensor.is_neg():
            torch._C._set_neg(view, True)
        return view


def to_device(result: Tensor) -> Tensor:
    if not is_dense(result):
        return result.to(CUDA)
    tensor = torch.empty_like(result, device=CUDA)
    HostViews().of(tensor).copy_(result)
    return tensor
