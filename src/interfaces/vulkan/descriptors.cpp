#include "interfaces/vulkan/descriptors.h"

#include <cstring>

#include "interfaces/vulkan/memory.h"
#include "interfaces/vulkan/physical_device.h"
#include "support/error.h"

using namespace lockstep;
using namespace lockstep::vulkan;

/// It has no limit, but owns its sets.
struct VkDescriptorPool_T {
  std::map<VkDescriptorSet, std::unique_ptr<VkDescriptorSet_T>> sets;
};

struct VkDescriptorUpdateTemplate_T {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

namespace {

using Binding = VkDescriptorSet_T::Binding;

bool isForBuffers(VkDescriptorType type) {
  return (type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER &&
          type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) ||
         type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
}

/// An update that passes the end of one binding goes on in the next.
std::pair<Binding&, size_t> locate(VkDescriptorSet_T& set, uint32_t number, size_t element) {
  for (auto binding = set.bindings.find(number); binding != set.bindings.end(); ++binding) {
    if (element < binding->second.size()) return {binding->second, element};
    element -= binding->second.size();
  }
  fail("a descriptor set has no such element of binding {}", number);
}

void writeEntry(VkDescriptorSet_T& set, const VkDescriptorUpdateTemplateEntry& entry,
                const void* data) {
  const std::byte* source = static_cast<const std::byte*>(data) + entry.offset;
  for (uint32_t index = 0; index < entry.descriptorCount; ++index) {
    const auto [binding, at] = locate(set, entry.dstBinding, entry.dstArrayElement + index);
    if (binding.type != entry.descriptorType)
      fail("binding {} has another type of descriptor", entry.dstBinding);
    if (binding.isInline()) {
      binding.inlineBytes[at] = source[index];
      continue;
    }
    VkDescriptorBufferInfo info;
    std::memcpy(&info, source + index * entry.stride, sizeof info);
    binding.buffers[at] = {};
    if (info.buffer == nullptr) continue;
    const VkDeviceSize range =
        std::min<VkDeviceSize>(info.buffer->sizeOf(info.offset, info.range), UINT32_MAX);
    binding.buffers[at] = {info.buffer->address + info.offset, static_cast<uint32_t>(range)};
  }
}

void copy(const VkCopyDescriptorSet& copy) {
  for (uint32_t index = 0; index < copy.descriptorCount; ++index) {
    const auto [from, source] = locate(*copy.srcSet, copy.srcBinding, copy.srcArrayElement + index);
    const auto [to, target] = locate(*copy.dstSet, copy.dstBinding, copy.dstArrayElement + index);
    if (to.isInline()) {
      to.inlineBytes[target] = from.inlineBytes.at(source);
    } else {
      to.buffers[target] = from.buffers.at(source);
    }
  }
}

}  // namespace

void VkDescriptorSet_T::write(const VkWriteDescriptorSet& write) {
  const auto* bytes = findInChain<VkWriteDescriptorSetInlineUniformBlock>(
      write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
  writeEntry(*this,
             {write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType,
              0, sizeof(VkDescriptorBufferInfo)},
             bytes != nullptr ? bytes->pData : write.pBufferInfo);
}

void VkDescriptorSet_T::write(VkDescriptorUpdateTemplate entries, const void* data) {
  for (const VkDescriptorUpdateTemplateEntry& entry : entries->entries)
    writeEntry(*this, entry, data);
}

size_t VkDescriptorSet_T::dynamicOffsetsBefore(uint32_t binding) const {
  size_t count = 0;
  for (const auto& [number, each] : bindings)
    count += number < binding && each.isDynamic() ? each.size() : 0;
  return count;
}

extern "C" {

VkResult vkCreateDescriptorSetLayout(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                     const VkAllocationCallbacks*, VkDescriptorSetLayout* layout) {
  return create(layout, [&] {
    const auto* flags = findInChain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    VkDescriptorSetLayout_T made;
    for (uint32_t index = 0; index < info->bindingCount; ++index) {
      const VkDescriptorSetLayoutBinding& wanted = info->pBindings[index];
      if (wanted.descriptorCount != 0 && !isForBuffers(wanted.descriptorType))
        refuse(fmt::format("the image, sampler or texel buffer at binding {}", wanted.binding));
      Binding& binding = made.empty.bindings[wanted.binding] = {wanted.descriptorType};
      binding.hasVariableCount =
          flags != nullptr && index < flags->bindingCount &&
          (flags->pBindingFlags[index] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) != 0;
      binding.resize(binding.hasVariableCount ? 0 : wanted.descriptorCount);
    }
    return made;
  });
}

void vkDestroyDescriptorSetLayout(VkDevice, VkDescriptorSetLayout layout,
                                  const VkAllocationCallbacks*) {
  destroy(layout);
}

void vkGetDescriptorSetLayoutSupport(VkDevice, const VkDescriptorSetLayoutCreateInfo* info,
                                     VkDescriptorSetLayoutSupport* out) {
  const bool isSupported =
      std::ranges::all_of(std::span(info->pBindings, info->bindingCount), isForBuffers,
                          &VkDescriptorSetLayoutBinding::descriptorType);
  out->supported = isSupported ? VK_TRUE : VK_FALSE;
  if (auto* variable = findOutput<VkDescriptorSetVariableDescriptorCountLayoutSupport>(
          out->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT))
    variable->maxVariableDescriptorCount = kManyDescriptors;
}

VkResult vkCreatePipelineLayout(VkDevice, const VkPipelineLayoutCreateInfo* info,
                                const VkAllocationCallbacks*, VkPipelineLayout* layout) {
  return create(layout, [&] {
    VkPipelineLayout_T made;
    for (VkDescriptorSetLayout set : std::span(info->pSetLayouts, info->setLayoutCount))
      made.emptySets.push_back(set != nullptr ? set->empty : VkDescriptorSet_T());
    return made;
  });
}

void vkDestroyPipelineLayout(VkDevice, VkPipelineLayout layout, const VkAllocationCallbacks*) {
  destroy(layout);
}

VkResult vkCreateDescriptorPool(VkDevice, const VkDescriptorPoolCreateInfo*,
                                const VkAllocationCallbacks*, VkDescriptorPool* pool) {
  return create(pool, [] { return VkDescriptorPool_T(); });
}

void vkDestroyDescriptorPool(VkDevice, VkDescriptorPool pool, const VkAllocationCallbacks*) {
  destroy(pool);
}

VkResult vkResetDescriptorPool(VkDevice, VkDescriptorPool pool, VkDescriptorPoolResetFlags) {
  pool->sets.clear();
  return VK_SUCCESS;
}

VkResult vkAllocateDescriptorSets(VkDevice, const VkDescriptorSetAllocateInfo* info,
                                  VkDescriptorSet* sets) {
  const auto* counts = findInChain<VkDescriptorSetVariableDescriptorCountAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
  return attempt([&] {
    for (uint32_t index = 0; index < info->descriptorSetCount; ++index) {
      auto set = std::make_unique<VkDescriptorSet_T>(info->pSetLayouts[index]->empty);
      for (auto& [number, binding] : set->bindings) {
        if (binding.hasVariableCount && counts != nullptr && index < counts->descriptorSetCount)
          binding.resize(counts->pDescriptorCounts[index]);
      }
      sets[index] = set.get();
      info->descriptorPool->sets[sets[index]] = std::move(set);
    }
    return VK_SUCCESS;
  });
}

VkResult vkFreeDescriptorSets(VkDevice, VkDescriptorPool pool, uint32_t count,
                              const VkDescriptorSet* sets) {
  for (VkDescriptorSet set : std::span(sets, count)) pool->sets.erase(set);
  return VK_SUCCESS;
}

void vkUpdateDescriptorSets(VkDevice, uint32_t writeCount, const VkWriteDescriptorSet* writes,
                            uint32_t copyCount, const VkCopyDescriptorSet* copies) {
  attempt([&] {
    for (const VkWriteDescriptorSet& write : std::span(writes, writeCount))
      write.dstSet->write(write);
    std::ranges::for_each(std::span(copies, copyCount), copy);
    return VK_SUCCESS;
  });
}

VkResult vkCreateDescriptorUpdateTemplate(VkDevice,
                                          const VkDescriptorUpdateTemplateCreateInfo* info,
                                          const VkAllocationCallbacks*,
                                          VkDescriptorUpdateTemplate* made) {
  const std::span entries(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  return create(made,
                [&] { return VkDescriptorUpdateTemplate_T{{entries.begin(), entries.end()}}; });
}

void vkDestroyDescriptorUpdateTemplate(VkDevice, VkDescriptorUpdateTemplate entries,
                                       const VkAllocationCallbacks*) {
  destroy(entries);
}

void vkUpdateDescriptorSetWithTemplate(VkDevice, VkDescriptorSet set,
                                       VkDescriptorUpdateTemplate entries, const void* data) {
  attempt([&] {
    set->write(entries, data);
    return VK_SUCCESS;
  });
}
}
