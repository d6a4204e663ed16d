"""The fused back ends of scaled_dot_product_attention, in terms of the CPU's operators."""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from lockstep._hooks.torch.fused import wide
from lockstep._hooks.torch.random import host_generator
from lockstep._hooks.torch.views import CPU, map_tensors

aten = torch.ops.aten


@dataclasses.dataclass
class Attention:
    query: Tensor
    key: Tensor
    value: Tensor
    bias: Tensor | None
    # Where the causal mask's edge lies, as tril() counts it.
    diagonal: int | None
    scale: float | None
    dropout: float
    seed: int

    def __post_init__(self) -> None:
        self.groups = self.query.size(1) // self.key.size(1)
        self.query, self.bias = wide(self.query), wide(self.bias)
        self.key, self.value = wide(self.key), wide(self.value)
        if self.groups != 1:
            self.key = self.key.repeat_interleave(self.groups, 1)
            self.value = self.value.repeat_interleave(self.groups, 1)
        self.factor = 1 / math.sqrt(self.query.size(-1)) if self.scale is None else self.scale
        # The CPU's own fused kernel needs no matrix of all scores, but has fewer forms.
        self.is_plain = (
            not self.dropout and not self.diagonal and self.query.size(-1) == self.value.size(-1)
        )

    def scores(self) -> Tensor:
        scores = (self.query @ self.key.mT).mul_(self.factor)
        if self.bias is not None:
            scores += self.bias
        if self.diagonal is not None:
            seen = scores.new_ones(scores.shape[-2:], dtype=torch.bool).tril_(self.diagonal)
            scores.masked_fill_(~seen, -math.inf)
        return scores

    def dropped(self, weights: Tensor) -> Tensor:
        if not self.dropout:
            return weights
        generator = torch.Generator().manual_seed(self.seed)
        kept = weights.new_empty(weights.shape).bernoulli_(1 - self.dropout, generator=generator)
        return weights * kept * (0 if self.dropout == 1 else 1 / (1 - self.dropout))

    def forward(self) -> tuple[Tensor, Tensor]:
        """The output, and the logarithm of each row's sum."""
        if self.is_plain:
            return aten._scaled_dot_product_flash_attention_for_cpu.default(  # type: ignore[no-any-return]
                *(self.query, self.key, self.value, 0.0, self.diagonal is not None),
                attn_mask=self.bias,
                scale=self.scale,
            )
        scores = self.scores()
        # A row that is masked entirely gives zeros.
        totals = scores.logsumexp(-1).nan_to_num_(math.nan, math.inf, 0)
        return self.dropped(scores.sub_(totals[..., None]).exp_()) @ self.value, totals

    def backward(
        self, gradient: Tensor, output: Tensor, totals: Tensor, of_bias: bool
    ) -> dict[int, Tensor]:
        gradient, output = wide(gradient), wide(output)
        totals = totals[..., : self.query.size(2)]
        of_scores = None
        if self.is_plain and not of_bias:
            of_query, of_key, of_value = (
                aten._scaled_dot_product_flash_attention_for_cpu_backward.default(
                    *(gradient, self.query, self.key, self.value, output, totals),
                    *(0.0, self.diagonal is not None),
                    attn_mask=self.bias,
                    scale=self.scale,
                )
            )
        else:
            weights = self.scores().sub_(totals[..., None]).exp_()
            of_value = self.dropped(weights).mT @ gradient
            along = (gradient * output).sum(-1, keepdim=True)
            of_scores = weights * (self.dropped(gradient @ self.value.mT) - along)
            of_query = of_scores @ self.key * self.factor
            of_key = of_scores.mT @ self.query * self.factor
        if self.groups != 1:
            of_key = of_key.unflatten(1, (-1, self.groups)).sum(2)
            of_value = of_value.unflatten(1, (-1, self.groups)).sum(2)
        if of_bias and of_scores is not None and self.bias is not None:
            return {0: of_query, 1: of_key, 2: of_value, 3: of_scores.sum_to_size(self.bias.shape)}
        return {0: of_query, 1: of_key, 2: of_value}


class Layout(NamedTuple):
    size: tuple[int, ...]
    stride: tuple[int, ...]
    dtype: Any

    @staticmethod
    def of(tensor: Tensor) -> "Layout":
        return Layout(tensor.size(), tensor.stride(), tensor.dtype)

    def empty(self, device: Any) -> Tensor:
        return torch.empty_strided(self.size, self.stride, dtype=self.dtype, device=device)


@functools.lru_cache(maxsize=256)
def result_layouts(operator: Any, arguments: tuple[Any, ...]) -> Any:
    shapes = [each.empty("meta") if isinstance(each, Layout) else each for each in arguments]
    return map_tensors(Layout.of, tuple(operator(*shapes)))


def laid_out(operator: Any, arguments: Sequence[Any], values: dict[int, Any]) -> tuple[Any, ...]:
    """Results as the CUDA kernel lays them out, which compiled code relies on. The rest are zeros."""
    key = map_tensors(Layout.of, [tuple(e) if isinstance(e, list) else e for e in arguments])
    results = list(result_layouts(operator, tuple(key)))
    for index, layout in enumerate(results):
        if not isinstance(layout, Layout):
            continue
        value = values.get(index)
        if isinstance(value, Tensor) and Layout.of(value) == layout:
            results[index] = value
        elif isinstance(value, Tensor) and value.size() == layout.size:
            results[index] = layout.empty(CPU).copy_(value)
        else:
            results[index] = layout.empty(CPU).fill_(value if isinstance(value, int) else 0)
            # The rows' totals are padded, or not wanted.
            if isinstance(value, Tensor) and results[index].numel():
                results[index][..., : value.size(-1)] = value
    return tuple(results)


def new_seed(dropout: float) -> int:
    return int(host_generator().initial_seed()) if dropout else 0


def seed_in(state: Tensor, dropout: float) -> int:
    return int(state.view(-1)[0]) if dropout else 0


def flash(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout: float = 0,
    is_causal: bool = False,
    _debugs: bool = False,
    *,
    scale: float | None = None,
) -> Any:
    diagonal = key.size(2) - query.size(2) if is_causal else None
    attention = Attention(query, key, value, None, diagonal, scale, dropout, new_seed(dropout))
    output, totals = attention.forward()
    operator = aten._scaled_dot_product_flash_attention
    return laid_out(
        operator, (query, key, value, dropout), {0: output, 1: totals, 6: attention.seed}
    )


def flash_backward(*arguments: Any, scale: float | None = None) -> Any:
    gradient, query, key, value, output, totals, *_, dropout, is_causal, seed, _ = arguments
    diagonal = key.size(2) - query.size(2) if is_causal else None
    attention = Attention(query, key, value, None, diagonal, scale, dropout, seed_in(seed, dropout))
    gradients = attention.backward(gradient, output, totals, of_bias=False)
    return laid_out(aten._scaled_dot_product_flash_attention_backward, arguments, gradients)


def efficient(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    bias: Tensor | None,
    keeps_totals: bool,
    dropout: float = 0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Any:
    diagonal = 0 if is_causal else None
    attention = Attention(query, key, value, bias, diagonal, scale, dropout, new_seed(dropout))
    operator = aten._scaled_dot_product_efficient_attention
    output, totals = attention.forward()
    arguments = query, key, value, bias, keeps_totals, dropout
    return laid_out(operator, arguments, {0: output, 1: totals, 2: attention.seed})


def efficient_backward(*arguments: Any, scale: float | None = None) -> Any:
    gradient, query, key, value, bias, output, totals, seed, _, dropout, wanted, *causal = arguments
    diagonal = 0 if any(causal) else None
    attention = Attention(query, key, value, bias, diagonal, scale, dropout, seed_in(seed, dropout))
    gradients = attention.backward(gradient, output, totals, bias is not None and wanted[3])
    return laid_out(aten._scaled_dot_product_efficient_attention_backward, arguments, gradients)


DECOMPOSITIONS: dict[str, Callable[..., Any]] = {
    "_scaled_dot_product_flash_attention": flash,
    "_scaled_dot_product_flash_attention_backward": flash_backward,
    "_scaled_dot_product_efficient_attention": efficient,
    "_scaled_dot_product_efficient_attention_backward": efficient_backward,
}
