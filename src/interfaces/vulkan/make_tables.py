"""Writes what tables.h declares, from the Vulkan registry: make_tables.py VK.XML OUTPUT."""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

VERSIONS = ("1.0", "1.1", "1.2", "1.3")
EXTENSIONS = """
    KHR_get_physical_device_properties2 KHR_device_group_creation KHR_external_fence_capabilities
    KHR_external_memory_capabilities KHR_external_semaphore_capabilities

    KHR_16bit_storage KHR_8bit_storage KHR_bind_memory2 KHR_buffer_device_address
    KHR_copy_commands2 KHR_dedicated_allocation KHR_descriptor_update_template KHR_device_group
    KHR_driver_properties KHR_get_memory_requirements2 KHR_maintenance1 KHR_maintenance2
    KHR_maintenance3 KHR_maintenance4 KHR_push_descriptor KHR_relaxed_block_layout
    KHR_shader_atomic_int64 KHR_shader_float16_int8 KHR_shader_float_controls
    KHR_shader_integer_dot_product KHR_shader_non_semantic_info KHR_shader_subgroup_extended_types
    KHR_shader_subgroup_uniform_control_flow KHR_spirv_1_4 KHR_storage_buffer_storage_class
    KHR_synchronization2 KHR_timeline_semaphore KHR_uniform_buffer_standard_layout
    KHR_variable_pointers KHR_vulkan_memory_model KHR_workgroup_memory_explicit_layout
    KHR_zero_initialize_workgroup_memory EXT_descriptor_indexing EXT_host_query_reset
    EXT_inline_uniform_block EXT_memory_budget EXT_pipeline_creation_cache_control
    EXT_pipeline_robustness EXT_private_data EXT_robustness2 EXT_scalar_block_layout
    EXT_shader_atomic_float EXT_shader_atomic_float2 EXT_shader_subgroup_ballot
    EXT_shader_subgroup_vote EXT_subgroup_size_control
""".split()
CORE_PROPERTIES = {f"VkPhysicalDeviceVulkan1{minor}Properties": f"v1{minor}" for minor in "123"}


def find(parent: Element, path: str) -> list[Element]:
    """Without what is only for Vulkan SC."""
    return [
        each for each in parent.findall(path) if "vulkan" in each.get("api", "vulkan").split(",")
    ]


def name_of(element: Element) -> str:
    return element.get("name") or element.findtext("name") or element.findtext("proto/name") or ""


class Registry:
    def __init__(self, path: str) -> None:
        root = ElementTree.parse(path).getroot()
        self.commands = {name_of(each): each for each in find(root, "commands/command")}
        self.types = {name_of(each): each for each in find(root, "types/type")}
        self.extensions = [
            each for each in find(root, "extensions/extension") if name_of(each)[3:] in EXTENSIONS
        ]
        versions = [each for each in find(root, "feature") if each.get("number") in VERSIONS]
        self.parts = versions + self.extensions

    def required(self, tag: str, table: dict[str, Element]) -> dict[str, str]:
        """Each name that we offer, with the name that it is an alias of, or its own."""
        names = {name_of(each) for part in self.parts for each in find(part, f"require/{tag}")}
        return {name: table[name].get("alias", name) for name in sorted(names) if name in table}

    def structures(self, extended: str) -> Iterator[tuple[str, str, list[str]]]:
        """The name, the sType and the members of each that may follow it in a chain."""
        for name in sorted(set(self.required("type", self.types).values())):
            if extended in self.types[name].get("structextends", "").split(","):
                members = find(self.types[name], "member")
                yield name, members[0].get("values", ""), [name_of(each) for each in members[2:]]

    def members(self, name: str) -> list[str]:
        return [name_of(each) for each in find(self.types[name], "member")]


def stub(name: str, command: Element) -> str:
    parameters = ["".join(each.itertext()) for each in find(command, "param")]
    result = command.findtext("proto/type")
    if name.startswith("vkCmd"):
        body = f'refuseCommand(commandBuffer, "{name}");'
    elif name.startswith("vkDestroy"):
        body = ""
    else:
        value = {"void": "", "VkResult": " return VK_ERROR_FEATURE_NOT_PRESENT;"}
        body = f'noteRefusal("{name}");' + value.get(result or "", " return {};")
    listed = ", ".join(f"[[maybe_unused]] {each}" for each in parameters)
    return f'extern "C" [[gnu::weak]] {result} {name}({listed}) {{ {body} }}'


def table(element: str, function: str, rows: list[str]) -> str:
    return "\n".join(
        [
            f"std::span<const {element}> {function}() {{",
            f"  static const {element} rows[] = {{",
            *(f"    {{{row}}}," for row in rows),
            "  };\n  return rows;\n}",
        ]
    )


def entry_points(registry: Registry) -> Iterator[str]:
    levels = {
        "VkPhysicalDevice": "Physical",
        "VkDevice": "Device",
        "VkQueue": "Device",
        "VkCommandBuffer": "Device",
    }
    for name, own in registry.required("command", registry.commands).items():
        level = levels.get(registry.commands[own].findtext("param/type") or "", "Instance")
        yield f'"{name}", reinterpret_cast<PFN_vkVoidFunction>({own}), Level::{level}'


def extensions(registry: Registry, kind: str) -> list[str]:
    return [
        f'"{name_of(each)}", {name_of(find(each, "require/enum")[0])}'
        for each in registry.extensions
        if each.get("type") == kind
    ]


def features(registry: Registry) -> Iterator[str]:
    core = registry.members("VkPhysicalDeviceFeatures")
    yield f'VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, "{" ".join(core)}"'
    for _, stype, members in registry.structures("VkPhysicalDeviceFeatures2"):
        yield f'{stype}, "{" ".join(members)}"'


def property_copies(registry: Registry) -> Iterator[str]:
    homes = {
        member: f"{field}.{member}"
        for structure, field in CORE_PROPERTIES.items()
        for member in registry.members(structure)[2:]
    }
    yield "void copyProperties(const CoreProperties& all, VkBaseOutStructure& out) {"
    for name, stype, members in registry.structures("VkPhysicalDeviceProperties2"):
        found = {
            member: homes.get(member) or homes.get(f"subgroup{member[0].upper()}{member[1:]}")
            for member in members
        }
        if all(found.values()):
            yield f"  if (out.sType == {stype}) {{"
            yield f"    auto& to = reinterpret_cast<{name}&>(out);"
            for member, home in found.items():
                yield f"    std::memcpy(&to.{member}, &all.{home}, sizeof to.{member});"
            yield "  }"
    yield "}"


def main() -> None:
    registry = Registry(sys.argv[1])
    own = sorted(set(registry.required("command", registry.commands).values()))
    parts = [
        '#include <cstring>\n\n#include "interfaces/vulkan/tables.h"\n',
        "namespace lockstep::vulkan {",
        *(stub(name, registry.commands[name]) for name in own),
        table("EntryPoint", "entryPoints", list(entry_points(registry))),
        table("VkExtensionProperties", "instanceExtensions", extensions(registry, "instance")),
        table("VkExtensionProperties", "deviceExtensions", extensions(registry, "device")),
        table("FeatureStructure", "featureStructures", list(features(registry))),
        *property_copies(registry),
        "}\n",
    ]
    Path(sys.argv[2]).write_text("\n".join(parts))


if __name__ == "__main__":
    main()
