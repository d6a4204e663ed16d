"""Replaces the CUDA kernels of PyTorch's built-in operators, which hold only SASS."""

import warnings
from collections.abc import Callable
from typing import Any

import torch

from lockstep._hooks.torch.operators import Operator

# Their CUDA kernels launch nothing.
KEPT = frozenset(
    """
    as_strided view view_as_complex view_as_real unfold _reshape_alias _nested_view_from_buffer
    empty empty_strided _efficientzerotensor resize_ set_ is_set_to record_stream
    _fused_sdp_choice _use_cudnn_ctc_loss _use_miopen_ctc_loss
    """.split()
)
# These have no CUDA kernel of their own, but launch one without going through the dispatcher.
ADDED = (
    "aten::copy_",
    "aten::convolution",
    "aten::ldexp.Tensor",
    "aten::ldexp.out",
    "aten::ldexp_",
)

# For sparse and nested tensors, most kernels only arrange their parts. These compute.
OTHER_LAYOUTS = {
    "NestedTensorCUDA": "_transformer_encoder_layer_fwd _native_multi_head_attention to_padded_tensor",
    "SparseCUDA": "_coalesce mm addmm bmm mv add.Tensor mul.Tensor sparse_mask",
    "SparseCsrCUDA": "mm addmm add.Tensor mul.Tensor",
}

# The registrations last as long as it does.
library = torch.library.Library("aten", "IMPL")


def kernel_for(name: str) -> Callable[..., Any]:
    operator = None

    def kernel(*positional: Any, **keywords: Any) -> Any:
        nonlocal operator
        with torch._C.DisableTorchFunction(), torch._C._DisableAutocast():
            operator = operator or Operator(name)
            return operator(positional, keywords)

    return kernel


def hide_from_compiler(function: Callable[..., Any]) -> None:
    """Between its graphs, torch.compile would trace these frames."""
    frames = torch._C._dynamo.eval_frame
    skip = frames._FrameAction.SKIP
    frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))


def install() -> None:
    names = [
        name
        for name in torch._C._dispatch_get_registrations_for_dispatch_key("CUDA")
        if name.startswith("aten::") and name[len("aten::") :].partition(".")[0] not in KEPT
    ]
    hide_from_compiler(kernel_for(""))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for name in {*names, *ADDED}:
            library.m.impl(name, "CUDA", kernel_for(name), False)
        for key, computing in OTHER_LAYOUTS.items():
            for name in computing.split():
                library.m.impl(f"aten::{name}", key, kernel_for(f"aten::{name}"), False)
