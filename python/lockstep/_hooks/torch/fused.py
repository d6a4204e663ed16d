"""Operators that only CUDA has, or has in more forms, in terms of the CPU's."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from lockstep._hooks.torch.random import host_generator

aten = torch.ops.aten

NARROW = (torch.float16, torch.bfloat16)


def wide(tensor: Any) -> Any:
    """In the type in which a GPU's kernel would compute."""
    return tensor.float() if tensor is not None and tensor.dtype in NARROW else tensor


def like(model: Tensor | None, tensor: Tensor | None) -> Tensor | None:
    is_right = tensor is None or model is None or tensor.dtype is model.dtype
    return tensor if is_right else tensor.to(model.dtype)  # type: ignore[union-attr]


def with_out(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def into_out(*arguments: Any, out: Tensor, **options: Any) -> Tensor:
        result = function(*arguments, **options)
        return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)

    return into_out


def softmax(operator: Any, source: Tensor, dimension: int, half_to_float: bool) -> Tensor:
    return operator(wide(source) if half_to_float else source, dimension, False)


def softmax_backward(
    operator: Any, gradient: Tensor, output: Tensor, dimension: int, input_type: Any
) -> Tensor:
    gradient = wide(gradient)
    return operator(gradient, wide(output), dimension, gradient.dtype).to(input_type)


def typed_product(operator: Any, *arguments: Any, **options: Any) -> Tensor:
    *factors, result_type = arguments
    return operator(*map(wide, factors), **options).to(result_type)


def dropout(source: Tensor, probability: float, train: bool | None) -> tuple[Tensor, Tensor]:
    kept = torch.ones_like(source, dtype=torch.bool)
    if train is False:
        return source.clone(), kept
    kept.bernoulli_(1 - probability, generator=host_generator())
    return masked_scale(source, kept, 0 if probability == 1 else 1 / (1 - probability)), kept


def masked_scale(source: Tensor, mask: Tensor, scale: float) -> Tensor:
    return source.mul(mask).mul_(scale)


def histogram(source: Tensor, *arguments: Any) -> Tensor:
    values = source if source.is_floating_point() else source.double()
    return aten.histc(values, *arguments).to(source.dtype)


def layer_norm(
    source: Tensor, shape: Sequence[int], weight: Tensor | None, bias: Tensor | None, eps: float
) -> tuple[Tensor, ...]:
    for parameter in (weight, bias):
        if parameter is not None and parameter.dtype != source.dtype:
            raise RuntimeError(f"expected scalar type {source.dtype} but found {parameter.dtype}")
    result, mean, scale = torch.native_layer_norm(
        wide(source), shape, wide(weight), wide(bias), eps
    )
    return like(source, result), mean, scale


def layer_norm_backward(
    gradient: Tensor, source: Tensor, shape: Sequence[int], *rest: Any
) -> tuple[Tensor | None, ...]:
    *tensors, wanted = rest
    results = aten.native_layer_norm_backward.default(
        wide(gradient), wide(source), shape, *map(wide, tensors), wanted
    )
    return tuple(like(source, each) for each in results)


def rms_norm(
    source: Tensor, shape: Sequence[int], weight: Tensor | None, eps: float | None
) -> tuple[Tensor, Tensor]:
    values = wide(source).contiguous()
    mean = values.square().mean(list(range(-len(shape), 0)), keepdim=True)
    scale = mean.add_(torch.finfo(values.dtype).eps if eps is None else eps).rsqrt_()
    result = values * scale
    return (result if weight is None else result.mul_(weight)).to(source.dtype), scale


def rms_norm_backward(
    gradient: Tensor,
    source: Tensor,
    shape: Sequence[int],
    scale: Tensor,
    weight: Tensor | None,
    wanted: Sequence[bool],
) -> tuple[Tensor | None, Tensor | None]:
    normed, gradient = wide(source).contiguous() * scale, wide(gradient).contiguous()
    of_source = of_weight = None
    if wanted[0]:
        weighted = gradient if weight is None else gradient * weight
        along = (weighted * normed).mean(list(range(-len(shape), 0)), keepdim=True)
        of_source = (weighted - normed * along) * scale
    if wanted[1] and weight is not None:
        of_weight = (gradient * normed).reshape(-1, *shape).sum(0)
    return like(source, of_source), like(weight, of_weight)


def biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return wide(gates) if bias is None else wide(gates) + bias


def lstm_cell(
    inputs: Tensor,
    hidden: Tensor,
    cell: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor | None, ...]:
    admit, keep, fresh, emit = (biased(inputs, input_bias) + biased(hidden, hidden_bias)).chunk(
        4, 1
    )
    admit, keep, fresh, emit = admit.sigmoid(), keep.sigmoid(), fresh.tanh(), emit.sigmoid()
    next_cell = keep * cell + admit * fresh
    results = emit * next_cell.tanh(), next_cell, torch.cat([admit, keep, fresh, emit], 1)
    return tuple(like(inputs, each) for each in results)


def lstm_cell_backward(
    of_hidden: Tensor | None,
    of_cell: Tensor | None,
    cell: Tensor,
    next_cell: Tensor,
    gates: Tensor,
    has_bias: bool,
) -> tuple[Tensor | None, ...]:
    if of_hidden is None and of_cell is None:
        return None, None, None
    admit, keep, fresh, emit = wide(gates).chunk(4, 1)
    squashed = wide(next_cell).tanh()
    of_output = 0 if of_hidden is None else of_hidden
    of_next = of_output * emit * (1 - squashed.square()) + (0 if of_cell is None else of_cell)
    parts = [
        of_next * fresh * admit * (1 - admit),
        of_next * cell * keep * (1 - keep),
        of_next * admit * (1 - fresh.square()),
        of_output * squashed * emit * (1 - emit),
    ]
    of_gates = torch.cat(parts, 1)
    results = of_gates, of_next * keep, of_gates.sum(0) if has_bias else None
    return tuple(like(gates, each) for each in results)


def gru_cell(
    inputs: Tensor,
    hidden: Tensor,
    state: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor | None, ...]:
    given, held = biased(inputs, input_bias).chunk(3, 1), biased(hidden, hidden_bias).chunk(3, 1)
    reset, keep = (given[0] + held[0]).sigmoid(), (given[1] + held[1]).sigmoid()
    fresh = (given[2] + reset * held[2]).tanh()
    saved = torch.cat([reset, keep, fresh, wide(state), held[2]], 1)
    return like(inputs, fresh + keep * (state - fresh)), like(inputs, saved)


def gru_cell_backward(gradient: Tensor, saved: Tensor, has_bias: bool) -> tuple[Tensor | None, ...]:
    reset, keep, fresh, state, held = wide(saved).chunk(5, 1)
    of_fresh = gradient * (1 - keep) * (1 - fresh.square())
    of_reset = of_fresh * held * reset * (1 - reset)
    of_keep = gradient * (state - fresh) * keep * (1 - keep)
    of_inputs = torch.cat([of_reset, of_keep, of_fresh], 1)
    of_hidden = torch.cat([of_reset, of_keep, of_fresh * reset], 1)
    biases = (of_inputs.sum(0), of_hidden.sum(0)) if has_bias else (None, None)
    return tuple(like(saved, each) for each in (of_inputs, of_hidden, gradient * keep, *biases))


DECOMPOSITIONS: dict[str, Callable[..., Any]] = {
    "native_dropout": dropout,
    "_masked_scale": masked_scale,
    "histc": histogram,
    "native_layer_norm": layer_norm,
    "native_layer_norm_backward": layer_norm_backward,
    "_fused_rms_norm": rms_norm,
    "_fused_rms_norm_backward": rms_norm_backward,
    "_thnn_fused_lstm_cell": lstm_cell,
    "_thnn_fused_lstm_cell_backward_impl": lstm_cell_backward,
    "_thnn_fused_gru_cell": gru_cell,
    "_thnn_fused_gru_cell_backward": gru_cell_backward,
}
for name in ("_softmax", "_log_softmax"):
    backward = f"{name}_backward_data"
    DECOMPOSITIONS[name] = functools.partial(softmax, getattr(aten, name))
    DECOMPOSITIONS[f"{name}.out"] = with_out(DECOMPOSITIONS[name])
    DECOMPOSITIONS[backward] = functools.partial(softmax_backward, getattr(aten, backward))
for name in ("mm", "bmm", "addmm", "baddbmm"):
    DECOMPOSITIONS[f"{name}.dtype"] = functools.partial(typed_product, getattr(aten, name))
    DECOMPOSITIONS[f"{name}.dtype_out"] = with_out(DECOMPOSITIONS[f"{name}.dtype"])
