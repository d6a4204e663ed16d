// The commands that bind and dispatch.
#include <cstring>
#include <future>

#include "interfaces/vulkan/command_buffers.h"
#include "interfaces/vulkan/memory.h"
#include "interfaces/vulkan/pipelines.h"
#include "support/error.h"

namespace lockstep::vulkan {
namespace {

using Groups = std::array<uint32_t, 3>;

/// Each lies at the start of a word of its own.
class Arguments {
 public:
  Arguments(const Bindings& bound, CUstream stream) : stream_(stream) {
    const ShaderInterface& shader = bound.pipeline->shader;
    for (const ShaderBinding& binding : shader.bindings) {
      const ShaderDescriptor descriptor =
          binding.isUsed ? resolve(bound, binding) : ShaderDescriptor();
      words.insert(words.end(), {descriptor.address, descriptor.range});
    }
    if (shader.pushBytes > kMostPushBytes)
      fail("{} has more than {} bytes of push constants", shader.symbol, kMostPushBytes);
    for (size_t index = 0; index * 4 < shader.pushBytes; ++index)
      words.push_back(bound.pushConstants.at(index));
  }

  ~Arguments() {
    for (const CUdeviceptr address : scratch_) gpu_->cuMemFreeAsync(address, stream_);
  }

  std::vector<uint64_t> words;

 private:
  uint64_t inScratch(std::span<const std::byte> bytes) {
    CUdeviceptr address = 0;
    check(gpu_->cuMemAllocAsync(&address, bytes.size(), stream_));
    upload(stream_, "vkCmdBindDescriptorSets", scratch_.emplace_back(address),
           {bytes.begin(), bytes.end()});
    return address;
  }

  ShaderDescriptor resolve(const Bindings& bound, const ShaderBinding& wanted) {
    const Bindings::Set* set = wanted.set < kMostSets ? &bound.sets.at(wanted.set) : nullptr;
    if (set == nullptr || !set->descriptors ||
        !set->descriptors->bindings.contains(wanted.binding)) {
      fail("{} uses set {}, binding {}, where nothing is bound", bound.pipeline->shader.symbol,
           wanted.set, wanted.binding);
    }
    const VkDescriptorSet_T::Binding& binding = set->descriptors->bindings.at(wanted.binding);
    const auto count = static_cast<uint32_t>(binding.size());
    if (binding.isInline()) return {inScratch(binding.inlineBytes), count};
    std::vector<ShaderDescriptor> buffers = binding.buffers;
    const size_t first = set->descriptors->dynamicOffsetsBefore(wanted.binding);
    for (size_t index = 0; binding.isDynamic() && index < count; ++index)
      buffers[index].address += set->dynamicOffsets.at(first + index);
    // A kernel reads the first descriptor in the place of one that is not there.
    if (buffers.empty()) buffers.emplace_back();
    return wanted.isArray ? ShaderDescriptor{inScratch(std::as_bytes(std::span(buffers))), count}
                          : buffers[0];
  }

  const Gpu gpu_;
  CUstream stream_;
  std::vector<CUdeviceptr> scratch_;
};

void launch(const Bindings& bound, Groups base, Groups groups, CUstream stream) {
  if (std::ranges::min(groups) == 0) return;
  if (bound.pipeline == nullptr) fail("a dispatch has no pipeline bound");
  const ShaderInterface& shader = bound.pipeline->shader;
  if (groups[0] > kMostGroupsInX || std::max(groups[1], groups[2]) > kMostGroupsInYOrZ) {
    fail("{} is dispatched with {} x {} x {} work-groups, more than maxComputeWorkGroupCount",
         shader.symbol, groups[0], groups[1], groups[2]);
  }
  Arguments arguments(bound, stream);
  arguments.words.insert(arguments.words.end(), base.begin(), base.end());
  std::vector<void*> pointers;
  pointers.reserve(arguments.words.size());
  for (uint64_t& word : arguments.words) pointers.push_back(&word);
  const auto [x, y, z] = shader.blockSize;
  check(Gpu()->cuLaunchKernel(bound.pipeline->function, groups[0], groups[1], groups[2], x, y, z, 0,
                              stream, pointers.data(), nullptr));
}

/// This waits for the stream, but in a way that `check` does not take for the program's own wait.
Groups readGroups(uint64_t address, CUstream stream) {
  auto promise = std::make_shared<std::promise<Groups>>();
  std::future<Groups> future = promise->get_future();
  check(libraries::hostWork().enqueue(
      stream, "vkCmdDispatchIndirect",
      [promise = std::move(promise), address](driver::DeviceBytes& memory) {
        const uint32_t* words = libraries::use<uint32_t>(memory, address, 3, driver::ByteUse::Read);
        promise->set_value({words[0], words[1], words[2]});
      }));
  try {
    return future.get();
  } catch (const std::future_error&) {
    // A kernel has faulted, and so the work was dropped.
    throw Failure{VK_ERROR_DEVICE_LOST};
  }
}

void push(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t number,
          const std::function<void(VkDescriptorSet_T&)>& write) {
  commands->record([&] {
    Bindings::Set& set = commands->bound.sets.at(number);
    VkDescriptorSet_T fresh = layout->emptySets.at(number);
    for (auto& [index, binding] : fresh.bindings) {
      if (!set.isPushed || !set.descriptors->bindings.contains(index)) continue;
      const VkDescriptorSet_T::Binding& earlier = set.descriptors->bindings.at(index);
      if (earlier.type == binding.type && earlier.size() == binding.size()) binding = earlier;
    }
    write(fresh);
    set = {std::make_shared<const VkDescriptorSet_T>(std::move(fresh)), {}, true};
  });
}

}  // namespace

extern "C" {

void vkCmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint, VkPipeline pipeline) {
  commands->bound.pipeline = pipeline;
}

void vkCmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint, VkPipelineLayout,
                             uint32_t first, uint32_t count, const VkDescriptorSet* sets,
                             uint32_t offsetCount, const uint32_t* offsets) {
  commands->record([&] {
    std::span rest(offsets, offsetCount);
    for (VkDescriptorSet set : std::span(sets, count)) {
      const size_t own = set != nullptr ? set->dynamicOffsetsBefore(UINT32_MAX) : 0;
      if (own > rest.size()) fail("vkCmdBindDescriptorSets has too few dynamic offsets");
      // Its pool owns it.
      commands->bound.sets.at(first++) = {{std::shared_ptr<void>(), set},
                                          {rest.begin(), rest.begin() + own}};
      rest = rest.subspan(own);
    }
  });
}

void vkCmdPushDescriptorSetKHR(VkCommandBuffer commands, VkPipelineBindPoint,
                               VkPipelineLayout layout, uint32_t number, uint32_t count,
                               const VkWriteDescriptorSet* writes) {
  push(commands, layout, number, [&](VkDescriptorSet_T& set) {
    for (const VkWriteDescriptorSet& write : std::span(writes, count)) set.write(write);
  });
}

void vkCmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer commands,
                                           VkDescriptorUpdateTemplate entries,
                                           VkPipelineLayout layout, uint32_t number,
                                           const void* data) {
  push(commands, layout, number, [&](VkDescriptorSet_T& set) { set.write(entries, data); });
}

void vkCmdPushConstants(VkCommandBuffer commands, VkPipelineLayout, VkShaderStageFlags,
                        uint32_t offset, uint32_t size, const void* values) {
  commands->record([&] {
    if (uint64_t{offset} + size > kMostPushBytes)
      fail("push constants end at {} bytes", kMostPushBytes);
    std::memcpy(reinterpret_cast<char*>(commands->bound.pushConstants.data()) + offset, values,
                size);
  });
}

void vkCmdDispatchBase(VkCommandBuffer commands, uint32_t baseX, uint32_t baseY, uint32_t baseZ,
                       uint32_t x, uint32_t y, uint32_t z) {
  commands->add(kCompute, [=, bound = commands->bound](CUstream stream) {
    launch(bound, {baseX, baseY, baseZ}, {x, y, z}, stream);
  });
}

void vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  vkCmdDispatchBase(commands, 0, 0, 0, x, y, z);
}

void vkCmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
  commands->add([bound = commands->bound, address = buffer->address + offset](Ordering& ordering) {
    Groups groups{};
    ordering.run(kIndirect, [&](CUstream stream) { groups = readGroups(address, stream); });
    ordering.run(kCompute, [&](CUstream stream) { launch(bound, {}, groups, stream); });
    return true;
  });
}
}

}  // namespace lockstep::vulkan
