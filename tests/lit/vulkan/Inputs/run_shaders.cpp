// run_shaders FILE.spv...: runs one work-group of each, and prints the 1,024 words of binding 0.
#include "client.h"

int main(int count, char** arguments) {
  constexpr size_t kWords = 1024;
  const Client client;
  for (int index = 1; index < count; ++index) {
    const Buffer out = client.buffer(kWords);
    const Pipeline pipeline = client.pipeline(arguments[index], {binding(0)});
    VkDescriptorSet set = client.set(pipeline, {binding(0)}, {out.part()});
    client.run([&](VkCommandBuffer commands) {
      use(commands, pipeline, set);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    for (size_t at = 0; at < kWords; ++at)
      std::printf("%u%c", out.words[at], at + 1 < kWords ? ' ' : '\n');
  }
}
