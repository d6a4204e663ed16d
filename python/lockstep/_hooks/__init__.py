"""Adapts other packages to the virtual GPU, each at the moment when it is imported."""

from __future__ import annotations

import importlib
import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# A module, and our module whose `prepare()` runs before it, and `adapt(module)` after it.
HOOKS = {
    "torch": "torch",
    "torch.utils.cpp_extension": "torch.extensions",
    "torch._inductor.config": "torch.inductor",
    "torch._inductor.runtime.benchmarking": "torch.inductor",
    "torch._inductor.runtime.hints": "torch.inductor",
    "triton": "triton",
    "numba.cuda.cudadrv.driver": "numba",
    "wgpu.backends.wgpu_native._helpers": "wgpu",
    "cupy": "static_runtime",
    "warp": "static_runtime",
    "jax_plugins.xla_cuda12": "static_runtime",
    "jax_plugins.xla_cuda13": "static_runtime",
}


def hook_for(name: str) -> Any:
    """None if the package is to be left as it is."""
    try:
        is_chosen = os.environ.get("LOCKSTEP_DEVICE") == "virtual"
        if is_chosen or importlib.import_module("lockstep._process").core.uses_virtual_gpu():
            return importlib.import_module(f"{__name__}.{HOOKS[name]}")
    except ImportError as error:
        if "." not in name:
            print(f"lockstep: {name} cannot use the virtual GPU: {error}", file=sys.stderr)
    return None


class HookedLoader:
    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__loader__ = module.__spec__.loader = self.loader
        hook = hook_for(module.__name__)
        if hasattr(hook, "prepare"):
            hook.prepare()
        self.loader.exec_module(module)
        if hook:
            hook.adapt(module)


class ImportWatcher:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in HOOKS:
            return None
        later: list[Any] = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec: ModuleSpec | None = next(filter(None, specs), None)
        if spec and spec.loader:
            spec.loader = HookedLoader(spec.loader)  # type: ignore[assignment]
        return spec


def explain_late_import(torch: Any) -> None:
    """PyTorch has loaded NVIDIA's runtime, and that cannot be undone."""
    start = torch._C._cuda_init

    def start_or_explain() -> None:
        try:
            start()
        except RuntimeError as error:
            advice = "For the virtual GPU, import lockstep before torch."
            raise RuntimeError(f"{error}\n{advice}") from None

    torch._C._cuda_init = start_or_explain


def watch_imports() -> None:
    if hasattr(getattr(sys.modules.get("torch"), "_C", None), "_cuda_init"):
        explain_late_import(sys.modules["torch"])
    sys.meta_path.insert(0, ImportWatcher())
