#pragma once

#include <map>
#include <memory>
#include <vector>

#include "interfaces/vulkan/entry.h"
#include "lockstep/compile.h"

/// A layout is a set in which nothing has been written.
struct VkDescriptorSet_T {
  struct Binding {
    VkDescriptorType type;
    bool hasVariableCount = false;
    std::vector<lockstep::ShaderDescriptor> buffers = {};
    std::vector<std::byte> inlineBytes = {};

    bool isInline() const { return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK; }
    bool isDynamic() const {
      return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
             type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    }
    size_t size() const { return isInline() ? inlineBytes.size() : buffers.size(); }
    void resize(size_t count) { isInline() ? inlineBytes.resize(count) : buffers.resize(count); }
  };

  void write(const VkWriteDescriptorSet& write);
  void write(VkDescriptorUpdateTemplate entries, const void* data);

  /// Of the descriptors in the bindings before this one.
  size_t dynamicOffsetsBefore(uint32_t binding) const;

  std::map<uint32_t, Binding> bindings;
};

struct VkDescriptorSetLayout_T {
  VkDescriptorSet_T empty;
};

struct VkPipelineLayout_T {
  std::vector<VkDescriptorSet_T> emptySets;
};
