"""Shows check what a built-in operator reads and writes."""

from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from lockstep._hooks.torch.views import CPU, is_dense, map_tensors, tensors_in
from lockstep._process import core

if TYPE_CHECKING:
    from lockstep._hooks.torch.operators import Operator


def aten_names(text: str) -> frozenset[str]:
    return frozenset(f"aten::{name}" for name in text.split())


# They do not read `self`.
OVERWRITING = aten_names(
    """
    copy_ fill_ zero_ _foreach_copy_ _foreach_zero_ bernoulli_ cauchy_ exponential_ geometric_
    log_normal_ normal_ random_ uniform_
    """
)
# They only move the elements of the arguments named in DATA, which may be uninitialised.
MOVING = aten_names(
    """
    copy_ cat _chunk_cat flip gather index index_copy index_copy_ index_fill_ _index_put_impl_
    index_select masked_fill_ masked_scatter_ masked_select put_ roll scatter scatter_
    split_with_sizes_copy take tril tril_ triu triu_ where _foreach_copy_
    """
)
DATA = ("self", "other", "source", "src", "tensors", "value", "values")


def span_of(tensor: Tensor) -> int:
    """The bytes from its first element to the end of its last."""
    if not tensor.is_cuda or not is_dense(tensor) or not tensor.numel() or tensor._is_zerotensor():
        return 0
    last = sum((size - 1) * stride for size, stride in zip(tensor.size(), tensor.stride()))
    return int((last + 1) * tensor.element_size())


def by_element(flags: bytearray, tensor: Tensor) -> Tensor:
    """A view of `flags` in the tensor's shape, with one more dimension for an element's bytes."""
    size = tensor.element_size()
    strides = [stride * size for stride in tensor.stride()]
    return torch.frombuffer(flags, dtype=torch.bool).as_strided(
        (*tensor.size(), size), (*strides, 1)
    )


def undefined_elements(tensor: Tensor) -> Tensor | None:
    flags = core.find_undefined(tensor.data_ptr(), span) if (span := span_of(tensor)) else None
    if flags is None:
        return None
    elements = by_element(flags, tensor).any(-1)
    return elements if elements.any() else None


def set_elements(tensor: Tensor, undefined: Tensor | None) -> None:
    if not (span := span_of(tensor)):
        return
    if undefined is None and span == tensor.nbytes:
        return core.written(tensor.data_ptr(), span)
    flags = core.find_undefined(tensor.data_ptr(), span)
    if flags is None and undefined is None:
        return
    flags = flags or bytearray(span)
    by_element(flags, tensor)[...] = False if undefined is None else undefined[..., None]
    core.set_undefined(tensor.data_ptr(), flags)


class Flow:
    """Made before the operator runs, and finished after it."""

    def __init__(
        self, operator: "Operator", arguments: dict[str, Any], host: dict[str, Any]
    ) -> None:
        self.written = [arguments.get(name) for name in operator.written]
        self.outcome: list[Tensor] = []
        ignores_self = operator.name in OVERWRITING or (
            arguments.get("beta") == 0 and operator.name.rstrip("_").endswith(("mm", "mv", "addr"))
        )
        # The host's memory is not followed.
        moves = operator.name in MOVING and all(each.is_cuda for each in tensors_in(self.written))
        undefined = {}
        for name in operator.with_tensors:
            if name in operator.outs or (name == "self" and ignores_self):
                continue
            for tensor in tensors_in(arguments.get(name)):
                if (elements := undefined_elements(tensor)) is None:
                    continue
                if moves and name in DATA:
                    undefined[id(tensor)] = elements
                else:
                    report(operator.name, tensor, elements)
        if undefined:
            self.outcome = follow(operator, arguments, host, undefined)

    def finish(self, result: Any) -> None:
        outcome = iter(self.outcome)
        for tensor in outputs(self.written, result):
            set_elements(tensor, next(outcome, None))


def outputs(written: list[Any], result: Any) -> list[Tensor]:
    return list({id(tensor): tensor for tensor in tensors_in([written, result])}.values())


def follow(
    operator: "Operator", arguments: dict[str, Any], host: dict[str, Any], undefined: dict[int, Any]
) -> list[Tensor]:
    """Which elements of each output are uninitialised: the operator moves those flags as well."""

    def flags_of(tensor: Tensor) -> Tensor:
        flags = torch.zeros(tensor.size(), dtype=torch.bool, device=CPU)
        return flags.copy_(undefined[id(tensor)]) if id(tensor) in undefined else flags

    flagged = dict(host)
    for name in flagged.keys() & {*DATA, *operator.outs}:
        value = arguments[name]
        flagged[name] = (
            map_tensors(flags_of, value) if any(True for _ in tensors_in(value)) else False
        )
    result = operator.compute(flagged)
    return outputs([flagged.get(name) for name in operator.written], result)


def report(name: str, tensor: Tensor, undefined: Tensor) -> None:
    first = undefined.reshape(-1).to(torch.uint8).argmax()
    position = torch.unravel_index(first, tensor.size()) if tensor.dim() else ()
    offset = sum(int(index) * stride for index, stride in zip(position, tensor.stride()))
    core.used_undefined(tensor.data_ptr() + offset * tensor.element_size(), name)
