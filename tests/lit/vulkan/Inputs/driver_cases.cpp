// driver_cases NAME...: each is a small Vulkan program. add.spv and gather.spv are in the folder.
#include <map>
#include <thread>

#include "client.h"

constexpr auto kCompute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr auto kTransfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr uint32_t kGroup = 8;

/// Adds 5 to each word, in work-groups of 8.
struct Adder {
  const Client& client;
  std::vector<VkDescriptorSetLayoutBinding> bindings{binding(0), binding(1)};
  Pipeline pipeline;

  explicit Adder(const Client& its) : client(its) {
    const uint32_t values[] = {kGroup, 5, 9};
    const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}, {77, 8, 4}};
    const VkSpecializationInfo constants{3, entries, sizeof values, values};
    pipeline = client.pipeline("add.spv", bindings, &constants);
  }

  void bind(VkCommandBuffer commands, VkDescriptorBufferInfo from,
            VkDescriptorBufferInfo to) const {
    use(commands, pipeline, client.set(pipeline, bindings, {from, to}));
  }

  void add(VkCommandBuffer commands, const Buffer& from, const Buffer& to) const {
    bind(commands, from.part(), to.part());
    vkCmdDispatch(commands, 1, 1, 1);
  }
};

void transfers() {
  const Client client;
  const Adder adder(client);
  const Buffer first = client.buffer(32, false), second = client.buffer(32, false),
               shape = client.buffer(4, false), out = client.buffer(32);
  client.run([&](VkCommandBuffer commands) {
    const uint32_t groups[] = {2, 1, 1};
    vkCmdFillBuffer(commands, first.handle, 0, VK_WHOLE_SIZE, 100);
    vkCmdFillBuffer(commands, second.handle, 0, 128, 1);
    vkCmdUpdateBuffer(commands, shape.handle, 4, sizeof groups, groups);
    barrier(commands, kTransfer, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | kCompute);
    adder.bind(commands, first.part(), second.part());
    vkCmdDispatchIndirect(commands, shape.handle, 4);
    vkCmdDispatchBase(commands, 3, 0, 0, 1, 1, 1);
    vkCmdDispatch(commands, 0, 1, 1);
    barrier(commands, kCompute, kTransfer);
    const VkBufferCopy region{0, 0, 128};
    vkCmdCopyBuffer(commands, second.handle, out.handle, 1, &region);
  });
  for (uint32_t at = 0; at < 32; ++at) EXPECT(out.words[at] == (at / kGroup == 2 ? 1 : 105));
}

void descriptors() {
  const Client client;
  VkPhysicalDeviceVulkan13Properties sizes{TYPE(PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES)};
  VkPhysicalDeviceProperties2 properties{TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &sizes};
  vkGetPhysicalDeviceProperties2(client.physical, &properties);
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), nullptr,
      sizes.maxSubgroupSize};
  const std::vector bindings{binding(0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC),
                             binding(3, 3)};
  const Pipeline pipeline = client.pipeline("gather.spv", bindings, nullptr, &size);
  const Buffer in = client.buffer(256), out = client.buffer(4);
  for (uint32_t at = 0; at < 256; ++at) in.words[at] = at;
  const VkBufferDeviceAddressInfo where{TYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, out.handle};
  const VkDeviceAddress address = vkGetBufferDeviceAddress(client.device, &where);
  VkDescriptorSet set =
      client.set(pipeline, bindings, {in.part(256, 16), in.part(16), in.part(32), in.part(64)});
  client.run([&](VkCommandBuffer commands) {
    use(commands, pipeline, set, {256});
    vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 8, &address);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT(out.words[0] == 128 * 4 && out.words[1] == 128 * 8 && out.words[2] == 128 * 16);
  EXPECT(out.words[3] == sizes.maxSubgroupSize);
}

/// Each wait is submitted before its signal.
void timeline() {
  const Client client(false, 2);
  const Adder adder(client);
  const Buffer a = client.buffer(kGroup), b = client.buffer(kGroup), c = client.buffer(kGroup);
  const VkSemaphoreTypeCreateInfo type{TYPE(SEMAPHORE_TYPE_CREATE_INFO), nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE, 1};
  VkSemaphore semaphore = client.make(vkCreateSemaphore, {TYPE(SEMAPHORE_CREATE_INFO), &type});
  const auto submit = [&](VkQueue queue, uint64_t after, const Buffer& from, const Buffer& to) {
    const VkSemaphoreSubmitInfo wait{TYPE(SEMAPHORE_SUBMIT_INFO), nullptr, semaphore, after,
                                     kCompute};
    const VkSemaphoreSubmitInfo signal{TYPE(SEMAPHORE_SUBMIT_INFO), nullptr, semaphore, after + 1,
                                       kCompute};
    const VkCommandBufferSubmitInfo work{
        TYPE(COMMAND_BUFFER_SUBMIT_INFO), nullptr,
        client.record([&](VkCommandBuffer commands) { adder.add(commands, from, to); })};
    const VkSubmitInfo2 info{TYPE(SUBMIT_INFO_2), nullptr, 0, 1, &wait, 1, &work, 1, &signal};
    OK(vkQueueSubmit2(queue, 1, &info, nullptr));
  };
  submit(client.queues[0], 3, b, c);
  submit(client.queues[1], 2, a, b);
  const uint64_t last = 4;
  const VkSemaphoreWaitInfo end{TYPE(SEMAPHORE_WAIT_INFO), nullptr, 0, 1, &semaphore, &last};
  EXPECT(vkWaitSemaphores(client.device, &end, 1000) == VK_TIMEOUT);
  std::jthread host([&] {
    a.words[7] = 30;
    const VkSemaphoreSignalInfo start{TYPE(SEMAPHORE_SIGNAL_INFO), nullptr, semaphore, 2};
    OK(vkSignalSemaphore(client.device, &start));
  });
  OK(vkWaitSemaphores(client.device, &end, UINT64_MAX));
  uint64_t value = 0;
  OK(vkGetSemaphoreCounterValue(client.device, semaphore, &value));
  EXPECT(value == last && c.words[7] == 40);
}

void eventsAndQueries() {
  const Client client;
  const Adder adder(client);
  const Buffer a = client.buffer(kGroup), b = client.buffer(kGroup), times = client.buffer(4);
  VkEvent fromHost = client.make(vkCreateEvent, {TYPE(EVENT_CREATE_INFO)}),
          between = client.make(vkCreateEvent, {TYPE(EVENT_CREATE_INFO)});
  VkQueryPool pool = client.make(
      vkCreateQueryPool, {TYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2});
  const VkMemoryBarrier all{TYPE(MEMORY_BARRIER), nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  VkFence fence = client.submit(client.record([&](VkCommandBuffer commands) {
    vkCmdResetQueryPool(commands, pool, 0, 2);
    vkCmdWaitEvents(commands, 1, &fromHost, VK_PIPELINE_STAGE_HOST_BIT, kCompute, 1, &all, 0,
                    nullptr, 0, nullptr);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    adder.add(commands, a, b);
    vkCmdSetEvent(commands, between, kCompute);
    vkCmdWaitEvents(commands, 1, &between, kCompute, kCompute, 1, &all, 0, nullptr, 0, nullptr);
    adder.add(commands, b, a);
    vkCmdWriteTimestamp(commands, kCompute, pool, 1);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 2, times.handle, 0, 8,
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  }));
  EXPECT(vkGetFenceStatus(client.device, fence) == VK_NOT_READY);
  EXPECT(vkGetEventStatus(client.device, between) == VK_EVENT_RESET);
  OK(vkSetEvent(client.device, fromHost));
  OK(client.wait(fence, 60'000'000'000));
  uint64_t stamps[2];
  OK(vkGetQueryPoolResults(client.device, pool, 0, 2, sizeof stamps, stamps, 8,
                           VK_QUERY_RESULT_64_BIT));
  EXPECT(a.words[0] == 10 && vkGetEventStatus(client.device, between) == VK_EVENT_SET);
  EXPECT(stamps[0] < stamps[1] && times.words[2] == uint32_t(stamps[1]));
}

/// The ranges are half of what the shader uses, and their memory goes on.
void overrun(bool isRobust) {
  const Client client(isRobust);
  const Adder adder(client);
  const Buffer a = client.buffer(kGroup), b = client.buffer(kGroup);
  std::fill_n(a.words, kGroup, 20);
  client.run([&](VkCommandBuffer commands) {
    adder.bind(commands, a.part(0, 16), b.part(0, 24));
    vkCmdDispatch(commands, 1, 1, 1);
  });
  if (isRobust) EXPECT(b.words[3] == 25 && b.words[4] == 5 && b.words[6] == 0);
}

void twoDispatches(VkPipelineStageFlags before) {
  const Client client;
  const Adder adder(client);
  const Buffer a = client.buffer(kGroup), b = client.buffer(kGroup), c = client.buffer(kGroup);
  client.run([&](VkCommandBuffer commands) {
    adder.add(commands, a, b);
    if (before != 0) barrier(commands, before, kCompute);
    adder.add(commands, b, c);
  });
}

void earlyRead() {
  const Client client;
  const Adder adder(client);
  const Buffer a = client.buffer(4096), b = client.buffer(4096);
  VkFence fence = client.submit(client.record([&](VkCommandBuffer commands) {
    adder.bind(commands, a.part(), b.part());
    vkCmdDispatch(commands, 4096 / kGroup, 1, 1);
  }));
  std::printf("%u\n", b.words[0]);
  OK(client.wait(fence));
}

void refusals() {
  const Client client;
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(client.physical, &properties);
  std::fprintf(stderr, "%s\n", properties.deviceName);
  const VkSamplerCreateInfo sampler{TYPE(SAMPLER_CREATE_INFO)};
  VkSampler none;
  EXPECT(vkCreateSampler(client.device, &sampler, nullptr, &none) == VK_ERROR_FEATURE_NOT_PRESENT);
  const VkPhysicalDeviceFeatures features{.geometryShader = VK_TRUE};
  const VkDeviceCreateInfo info{.sType = TYPE(DEVICE_CREATE_INFO), .pEnabledFeatures = &features};
  VkDevice other;
  EXPECT(vkCreateDevice(client.physical, &info, nullptr, &other) == VK_ERROR_FEATURE_NOT_PRESENT);
}

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> cases{{"transfers", transfers},
                                                {"descriptors", descriptors},
                                                {"timeline", timeline},
                                                {"events", eventsAndQueries},
                                                {"robust", [] { overrun(true); }},
                                                {"overrun", [] { overrun(false); }},
                                                {"barrier", [] { twoDispatches(kCompute); }},
                                                {"no-barrier", [] { twoDispatches(0); }},
                                                {"wrong-stage", [] { twoDispatches(kTransfer); }},
                                                {"early-read", earlyRead},
                                                {"refusals", refusals}};
  for (int index = 1; index < count; ++index) cases.at(arguments[index])();
}
