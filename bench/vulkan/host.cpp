// Prints NAME SECONDS SUM for each NAME.spv in the folder that is given: the best of ten
// dispatches after a first one, and the sum of the magnitudes of its results.
#include <chrono>
#include <cmath>
#include <random>

#include "../../tests/lit/vulkan/Inputs/client.h"

struct Workload {
  const char* name;
  std::vector<uint32_t> floats;  ///< In each buffer. The last is the result.
  uint32_t size;
  uint32_t groups[2];
};

int main(int, char** arguments) {
  const Client client;
  for (const auto& [name, floats, size, groups] :
       std::vector<Workload>{{"sgemm", {320 * 320, 320 * 320, 320 * 320}, 320, {20, 20}},
                             {"reduce", {4096 * 4000, 4096}, 4000, {4096, 1}},
                             {"stencil", {2560 * 2560, 2560 * 2560}, 2560, {80, 320}},
                             {"nbody", {4 * 6144, 4 * 6144}, 6144, {48, 1}}}) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorBufferInfo> parts;
    std::minstd_rand random;
    float* values = nullptr;
    for (const uint32_t count : floats) {
      const Buffer buffer = client.buffer(count);
      values = reinterpret_cast<float*>(buffer.words);
      for (uint32_t at = 0; at < count; ++at) values[at] = random() * 0x1p-31f;
      bindings.push_back(binding(bindings.size()));
      parts.push_back(buffer.part());
    }
    const Pipeline pipeline =
        client.pipeline(std::string(arguments[1]) + "/" + name + ".spv", bindings);
    VkCommandBuffer dispatch = client.record([&](VkCommandBuffer commands) {
      use(commands, pipeline, client.set(pipeline, bindings, parts));
      vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &size);
      vkCmdDispatch(commands, groups[0], groups[1], 1);
    });
    double best = INFINITY, sum = 0;
    for (int round = 0; round <= 10; ++round) {
      const auto start = std::chrono::steady_clock::now();
      OK(client.wait(client.submit(dispatch)));
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      if (round != 0) best = std::min(best, taken.count());
    }
    for (uint32_t at = 0; at < floats.back(); ++at) sum += std::fabs(values[at]);
    std::printf("%s %f %f\n", name, best, sum);
  }
}
