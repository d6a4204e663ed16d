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
    "cupy": "static_runtime",
    "warp": "static_runtime",
    "jax_plugins.xla_cuda12": "static_runtime",
    "jax_plugins.xla_cuda13": "static_runtime",
}


def wants_virtual_gpu() -> bool:
    if os.environ.get("LOCKSTEP_DEVICE") == "virtual":
        return True
    return importlib.import_module("lockstep._core").uses_virtual_gpu() is True


class HookedLoader:
    def __init__(self, loader: Any) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__loader__ = module.__spec__.loader = self.loader
        if not wants_virtual_gpu():
            return self.loader.exec_module(module)  # type: ignore[no-any-return]
        hook = importlib.import_module(f"{__name__}.{HOOKS[module.__name__]}")
        if hasattr(hook, "prepare"):
            hook.prepare()
        self.loader.exec_module(module)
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


def watch_imports() -> None:
    sys.meta_path.insert(0, ImportWatcher())
