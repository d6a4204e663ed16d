"""Chooses what computes an operator on the host."""

import functools
import importlib
import re
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from lockstep._hooks.torch import attention, fused
from lockstep._hooks.torch.views import map_tensors, tensors_in

Compute = Callable[..., Any]

WIDER = {
    torch.float16: torch.float32,
    torch.bfloat16: torch.float32,
    torch.complex32: torch.complex64,
}
# As on a GPU, these add up in 32 bits and take no integers. Most CPUs are also faster that way.
PRODUCTS = frozenset(
    "mm bmm addmm addmm_ baddbmm baddbmm_ addbmm addbmm_ addmv addmv_ dot vdot _addmm_activation "
    "convolution convolution_backward".split()
)
LACKS_NARROW_TYPE = re.compile("(not implemented|support).*(Half|BFloat16)")
DECOMPOSITIONS: dict[str, Compute] = fused.DECOMPOSITIONS | attention.DECOMPOSITIONS


def widened(overload: Any, compute: Compute) -> Compute:
    """Computes in 32 bits what is given in 16."""
    written = [each.name for each in overload._schema.arguments if each.alias_info]

    def compute_widened(**arguments: Any) -> Any:
        narrow = {each.dtype for each in tensors_in(list(arguments.values()))} & WIDER.keys()
        if not narrow:
            return compute(**arguments)
        wide = {
            name: map_tensors(lambda each: each.to(WIDER.get(each.dtype, each.dtype)), value)
            for name, value in arguments.items()
        }
        result = compute(**wide)
        originals = {}
        for name in written:
            for copy, tensor in zip(tensors_in(wide.get(name)), tensors_in(arguments.get(name))):
                if tensor.shape != copy.shape:
                    tensor.resize_(copy.shape)
                originals[id(copy)] = tensor.copy_(copy)
        real = torch.bfloat16 if torch.bfloat16 in narrow else torch.float16
        types = {torch.float32: real, torch.complex64: torch.complex32}

        def narrowed(tensor: Tensor) -> Tensor:
            return originals.get(id(tensor), tensor.to(types.get(tensor.dtype, tensor.dtype)))

        return map_tensors(narrowed, result)

    return compute_widened


def product(overload: Any) -> Compute:
    compute = widened(overload, overload._op)

    def compute_product(**arguments: Any) -> Any:
        types = {each.dtype for each in tensors_in(list(arguments.values()))}
        if len(types) != 1:
            return overload._op(**arguments)
        kind = types.pop()
        if not (kind.is_floating_point or kind.is_complex) or kind.itemsize == 1:
            raise NotImplementedError(f'"{overload._opname}_cuda" not implemented for {kind}')
        return compute(**arguments)

    return compute_product


def cpu_kernel(overload: Any) -> Compute:
    def compute(**arguments: Any) -> Any:
        try:
            return overload._op(**arguments)
        except RuntimeError as error:
            types = {each.dtype for each in tensors_in(list(arguments.values()))}
            if not types & WIDER.keys() or not LACKS_NARROW_TYPE.search(str(error)):
                raise
        return widened(overload, overload._op)(**arguments)

    return compute


def by_position(overload: Any, function: Compute) -> Compute:
    leading = [each.name for each in overload._schema.arguments if not each.kwarg_only]

    def compute(**arguments: Any) -> Any:
        return function(
            *[arguments.pop(name) for name in leading if name in arguments], **arguments
        )

    return compute


def refuse(name: str, **_: Any) -> None:
    raise NotImplementedError(
        f"lockstep cannot run {name}: PyTorch has it only as machine code for NVIDIA's GPUs"
    )


def implementation_of(overload: Any) -> tuple[Compute, str]:
    """A function of the operator's arguments by name, as CPU tensors; and what kind it is."""
    name = overload.name()
    if own := DECOMPOSITIONS.get(name.removeprefix("aten::")):
        return by_position(overload, own), "a decomposition"
    if torch._C._dispatch_has_computed_kernel_for_dispatch_key(name, "CPU"):
        wrap = product if overload._opname in PRODUCTS else cpu_kernel
        return wrap(overload), "PyTorch's CPU kernel"
    if theirs := importlib.import_module("torch._decomp").decomposition_table.get(overload):
        return by_position(overload, theirs), "a decomposition"
    return functools.partial(refuse, name), "nothing"
