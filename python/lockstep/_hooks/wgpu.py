"""wgpu hides a device that cannot draw or is not conformant, and would take OpenGL in its place."""

from __future__ import annotations

import os
from typing import Any

# wgpu-native's flags.
VULKAN_BACKEND = 1
ALLOW_NONCOMPLIANT_ADAPTER = 8


def adapt(helpers: Any) -> None:
    if not os.environ.get("VK_DRIVER_FILES", "").endswith("lockstep/vulkan_icd.json"):
        return
    os.environ["LOCKSTEP_VULKAN_GRAPHICS"] = "1"
    get_instance = helpers.get_wgpu_instance

    def get_instance_on_virtual_gpu(extras: Any = None) -> Any:
        if extras is None and helpers._the_instance is None:
            extras = helpers.ffi.new("WGPUInstanceExtras *")
            extras.chain.sType = helpers.lib.WGPUSType_InstanceExtras
        if extras is not None:
            extras.backends = VULKAN_BACKEND
            extras.flags |= ALLOW_NONCOMPLIANT_ADAPTER
        return get_instance(extras)

    helpers.get_wgpu_instance = get_instance_on_virtual_gpu
