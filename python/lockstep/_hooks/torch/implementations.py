"""Chooses what computes an operator on the host."""

import functools
import importlib
import re
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from lockstep._hooks.torch import attention, fused, random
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
DECOMPOSITIONS = fused.DECOMPOSITIONS | attention.DECOMPOSITIONS | random.DECOMPOSITIONS


def types_in(positional: Any, keywords: dict[str, Any]) -> set[Any]:
    return {each.dtype for each in tensors_in([positional, *keywords.values()])}


def compute_widened(overload: Any, *positional: Any, **keywords: Any) -> Any:
    """Computes in 32 bits what is given in 16."""
    parameters = overload._schema.arguments
    arguments = dict(zip((each.name for each in parameters), positional), **keywords)
    wide = {
        name: map_tensors(lambda each: each.to(WIDER.get(each.dtype, each.dtype)), value)
        for name, value in arguments.items()
    }
    result = overload._op(**wide)
    originals = {}
    for name in (each.name for each in parameters if each.alias_info):
        for copy, tensor in zip(tensors_in(wide.get(name)), tensors_in(arguments.get(name))):
            if tensor.shape != copy.shape:
                tensor.resize_(copy.shape)
            originals[id(copy)] = tensor.copy_(copy)
    real = torch.bfloat16 if torch.bfloat16 in types_in(positional, keywords) else torch.float16
    types = {torch.float32: real, torch.complex64: torch.complex32}

    def narrowed(tensor: Tensor) -> Tensor:
        if id(tensor) in originals:
            return originals[id(tensor)]
        return tensor.to(types.get(tensor.dtype, tensor.dtype))

    return map_tensors(narrowed, result)


def product(overload: Any, *positional: Any, **keywords: Any) -> Any:
    kind = positional[0].dtype
    # The CPU's kernel refuses a mixture of types.
    if kind is not torch.float32 and len(types_in(positional, keywords)) == 1:
        if kind in WIDER:
            return compute_widened(overload, *positional, **keywords)
        if not (kind.is_floating_point or kind.is_complex) or kind.itemsize == 1:
            raise NotImplementedError(f'"{overload._opname}_cuda" not implemented for {kind}')
    return overload._op(*positional, **keywords)


def cpu_kernel(overload: Any, *positional: Any, **keywords: Any) -> Any:
    try:
        return overload._op(*positional, **keywords)
    except RuntimeError as error:
        is_narrow = types_in(positional, keywords) & WIDER.keys()
        if not is_narrow or not LACKS_NARROW_TYPE.search(str(error)):
            raise
    return compute_widened(overload, *positional, **keywords)


def refuse(name: str, *_: Any, **_keywords: Any) -> None:
    raise NotImplementedError(
        f"lockstep cannot run {name}: PyTorch has it only as machine code for NVIDIA's GPUs"
    )


def implementation_of(overload: Any) -> tuple[Compute, str]:
    """A function of the operator's arguments, as CPU tensors; and what kind it is."""
    name = overload.name()
    if own := DECOMPOSITIONS.get(name.removeprefix("aten::")):
        return own, "a decomposition"
    has_kernel = functools.partial(torch._C._dispatch_has_computed_kernel_for_dispatch_key, name)
    if any(map(has_kernel, ("CPU", "SparseCPU", "NestedTensorCPU"))):
        run = product if overload._opname in PRODUCTS else cpu_kernel
        return functools.partial(run, overload), "PyTorch's CPU kernel"
    if theirs := importlib.import_module("torch._decomp").decomposition_table.get(overload):
        return theirs, "a decomposition"
    return functools.partial(refuse, name), "nothing"
