"""Runs one of PyTorch's built-in CUDA operators as its CPU kernel, on the same memory."""

import itertools
import sys
from typing import Any

import torch
from torch import Tensor

from lockstep._hooks.torch import definedness, graphs, random
from lockstep._hooks.torch.device import current_stream, raise_device_error
from lockstep._hooks.torch.implementations import implementation_of
from lockstep._hooks.torch.views import CPU, CUDA, HostViews, map_tensors, tensors_in, to_device
from lockstep._process import core, is_verbose, tool

Arguments = dict[str, Any]

IDLE, CAPTURING = core.StreamState.IDLE, core.StreamState.CAPTURING
NUMBERS = {bool: torch.bool, int: torch.int64, float: torch.float64, complex: torch.complex128}
COPIES = ("aten::copy_", "aten::_foreach_copy_")
# Besides these arguments, only a tensor of no dimensions that is not written may be on the CPU.
ON_EITHER_DEVICE = {
    "aten::index": ("indices",),
    "aten::_index_put_impl_": ("indices",),
    "aten::_ctc_loss": ("targets", "input_lengths", "target_lengths"),
    "aten::_ctc_loss_backward": ("targets", "input_lengths", "target_lengths"),
    **{
        f"aten::_foreach_{name}{end}": ("scalars",)
        for name in ("addcmul", "addcdiv")
        for end in ("", "_")
    },
    **dict.fromkeys(COPIES, ("self", "src")),
}
DEPENDS_ON_DATA = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class Operator:
    def __init__(self, name: str) -> None:
        base, _, variant = name.removeprefix("aten::").partition(".")
        self.overload = getattr(getattr(torch.ops.aten, base), variant or "default")
        schema = self.overload._schema
        self.name: str = schema.name
        self.parameters = [each.name for each in schema.arguments]
        self.written = [e.name for e in schema.arguments if e.alias_info and e.alias_info.is_write]
        self.outs = [each.name for each in schema.arguments if each.is_out]
        self.with_tensors = [each.name for each in schema.arguments if "Tensor" in str(each.type)]
        self.on_either_device = ON_EITHER_DEVICE.get(self.name, ())
        self.takes_numbers = torch._C._should_allow_numbers_as_tensors(base)
        self.makes_tensors = any(not each.alias_info for each in schema.returns)
        self.leading = [each.name for each in schema.arguments if not each.kwarg_only]
        self.implementation, how = implementation_of(self.overload)
        self.needs_host_generator = (
            "generator" in self.parameters
            and name.removeprefix("aten::") not in random.DECOMPOSITIONS
        )
        self.quick_call = None
        if not self.outs and not self.needs_host_generator and "device" not in self.parameters:
            positions = [self.parameters.index(name) for name in self.with_tensors]
            self.quick_call = core.QuickCall(
                self.implementation, positions, self.takes_numbers, bool(self.written), to_device
            )
        if is_verbose():
            print(f"lockstep: operator {name}: on the host, as {how}", file=sys.stderr)

    def __call__(self, positional: tuple[Any, ...], keywords: Arguments) -> Any:
        state = core.await_stream(current_stream())
        if state is IDLE and self.quick_call and tool.name != "check":
            if (result := self.quick_call(positional, keywords)) is not NotImplemented:
                return result
        arguments = dict(zip(self.parameters, positional), **keywords)
        self.check_tensors(arguments)
        if state is IDLE:
            return self.run(arguments)
        if state is not CAPTURING:
            raise_device_error()
        return self.capture(arguments)

    def compute(self, arguments: Arguments) -> Any:
        leading = list(itertools.takewhile(arguments.__contains__, self.leading))
        rest = {name: value for name, value in arguments.items() if name not in leading}
        return self.implementation(*[arguments[name] for name in leading], **rest)

    def check_tensors(self, arguments: Arguments) -> None:
        for name in self.with_tensors:
            value = arguments.get(name)
            if type(value) in NUMBERS:
                if not self.takes_numbers:
                    arguments[name] = as_tensor(value, arguments)
            elif not getattr(value, "is_cuda", False) and name not in self.on_either_device:
                for tensor in tensors_in(value):
                    if not tensor.is_cuda and (tensor.dim() or name in self.written):
                        raise RuntimeError(
                            "Expected all tensors to be on the same device, but found at least two "
                            f"devices, cuda:0 and {tensor.device}! (when checking argument {name} "
                            f"of {self.name})"
                        )

    def run(self, arguments: Arguments, into: Any = None) -> Any:
        """`into` has the form of the result, with the tensors that receive it."""
        views = HostViews()
        host = dict(arguments)
        for name in self.with_tensors:
            if name in host:
                host[name] = map_tensors(views.of, host[name])
        if self.needs_host_generator:
            host["generator"] = random.host_generator(host.get("generator"))
        if "device" in host:
            host["device"] = CPU
        flow = definedness.Flow(self, arguments, host) if tool.name == "check" else None
        result = self.compute_resizing(arguments, host) if self.outs else self.compute(host)

        originals = {
            id(view): tensor
            for name in self.written
            for view, tensor in zip(tensors_in(host.get(name)), tensors_in(arguments.get(name)))
        }
        targets = tensors_in(into)

        def deliver(tensor: Tensor) -> Tensor:
            target = next(targets, None)
            if id(tensor) in originals:
                return originals[id(tensor)]
            if target is None:
                return to_device(tensor)
            if target.numel() and tensor.numel():
                views.of(target).copy_(tensor.reshape(target.shape))
            return target

        result = map_tensors(deliver, result)
        if flow:
            flow.finish(result)
        return result

    def compute_resizing(self, arguments: Arguments, host: Arguments) -> Any:
        """A view cannot grow, so an `out` that must is computed apart."""
        try:
            result = self.compute(host)
        except RuntimeError as error:
            if "not resizable" not in str(error):
                raise
            for name in self.outs:
                host[name] = map_tensors(lambda view: view.new_empty(0), host[name])
            result = self.compute(host)
        for name in self.outs:
            for view, tensor in zip(tensors_in(host[name]), tensors_in(arguments[name])):
                is_apart = view.untyped_storage().resizable()
                adopt_layout(tensor, view)
                if is_apart:
                    HostViews().of(tensor).copy_(view)
        return result

    def capture(self, arguments: Arguments) -> Any:
        between_devices = self.name in COPIES and not all(
            tensor.is_cuda for tensor in tensors_in(list(arguments.values()))
        )
        if between_devices and not arguments.get("non_blocking"):
            raise_device_error()
        result = self.allocate_results(arguments)

        def frozen(tensor: Tensor) -> Tensor:
            return tensor.detach() if tensor.is_cuda or between_devices else tensor.clone()

        kept = {name: map_tensors(frozen, value) for name, value in arguments.items()}
        into = map_tensors(frozen, result)

        def replay() -> None:
            with torch.inference_mode():
                self.run(kept, into)

        graphs.add_node(replay)
        return result

    def allocate_results(self, arguments: Arguments) -> Any:
        """Without computing, since the inputs have no values yet."""
        if not self.makes_tensors and not self.outs:
            if DEPENDS_ON_DATA.intersection(self.overload.tags):
                raise_device_error()
            return arguments[self.written[0]] if self.overload._schema.returns else None
        originals = {}

        def shape_of(tensor: Tensor) -> Tensor:
            if not tensor.is_cuda:
                return tensor
            shape = tensor.new_empty_strided(tensor.size(), tensor.stride(), device="meta")
            originals[id(shape)] = tensor
            return shape

        shapes = {name: map_tensors(shape_of, value) for name, value in arguments.items()}
        shapes.pop("generator", None)
        if "device" in shapes:
            shapes["device"] = torch.device("meta")
        try:
            result = self.overload(**shapes)
        except (NotImplementedError, RuntimeError):
            if DEPENDS_ON_DATA.intersection(self.overload.tags):
                raise_device_error()
            raise
        for shape in tensors_in([shapes[name] for name in self.outs]):
            adopt_layout(originals[id(shape)], shape)
        return map_tensors(
            lambda shape: originals[id(shape)]
            if id(shape) in originals
            else torch.empty_like(shape, device=CUDA),
            result,
        )


def adopt_layout(tensor: Tensor, model: Tensor) -> None:
    if tensor.size() != model.size() or tensor.stride() != model.stride():
        tensor.resize_(model.size()).as_strided_(model.size(), model.stride())


def as_tensor(number: Any, arguments: Arguments) -> Tensor:
    """The dispatcher unwraps a number that was passed as a tensor. This one promotes as it did."""
    tensor = torch.scalar_tensor(number, dtype=NUMBERS[type(number)], device=CPU)
    other = next(tensors_in(list(arguments.values())))
    wanted = torch.result_type(other, number)
    return tensor if torch.result_type(other, tensor) == wanted else tensor.to(wanted)
