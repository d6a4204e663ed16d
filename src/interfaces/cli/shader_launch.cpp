#include "interfaces/cli/shader_launch.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

/// How many buffers each binding gets. An array of any length takes what the others leave.
std::vector<size_t> shareOut(const ShaderInterface& shader, size_t given) {
  std::vector<size_t> counts;
  std::vector<std::string> names;
  size_t least = 0;
  for (const ShaderBinding& binding : shader.bindings) {
    least += counts.emplace_back(std::max(binding.count, 1U));
    names.push_back(fmt::format("{}{} (set {}, binding {})", binding.name,
                                !binding.isArray     ? ""
                                : binding.count == 0 ? "[]"
                                                     : fmt::format("[{}]", binding.count),
                                binding.set, binding.binding));
  }
  const auto open = std::ranges::find(shader.bindings, 0U, &ShaderBinding::count);
  if (given < least || (given > least && open == shader.bindings.end())) {
    fail("the shader takes {}{} --arg, not {}{}{}",
         open != shader.bindings.end() ? "at least " : "", least, given, names.empty() ? "" : ": ",
         join(names, ", "));
  }
  if (given > least && std::ranges::count(shader.bindings, 0U, &ShaderBinding::count) > 1)
    fail("the shader has several arrays of buffers without a length, so each takes one --arg");
  if (given > least) counts[open - shader.bindings.begin()] += given - least;
  return counts;
}

ShaderDescriptor describe(const Buffer& buffer) {
  if (buffer.size() > UINT32_MAX) fail("a shader's buffer must be smaller than 4 GiB");
  return {buffer.address(), static_cast<uint32_t>(buffer.size())};
}

}  // namespace

std::vector<Argument> shaderArguments(const Device& device, const ShaderInterface& shader,
                                      std::span<const Buffer> buffers,
                                      std::vector<std::byte> push) {
  const std::vector<size_t> counts = shareOut(shader, buffers.size());
  // A structure may end in padding.
  if (push.size() < shader.pushBytes || push.size() > alignUp(shader.pushBytes, 8))
    fail("the shader has {} bytes of push constants, and --push gives {}", shader.pushBytes,
         push.size());
  std::vector<Argument> arguments;
  for (size_t index = 0; index < counts.size(); ++index) {
    std::vector<ShaderDescriptor> descriptors;
    for (const Buffer& buffer : buffers.first(counts[index]))
      descriptors.push_back(describe(buffer));
    if (shader.bindings[index].isArray) {
      const Buffer table = device.allocate(std::span(descriptors).size_bytes());
      table.write(std::as_bytes(std::span(descriptors)));
      arguments.insert(arguments.end(),
                       {Argument(table), Argument(static_cast<uint32_t>(counts[index]))});
    } else {
      arguments.insert(arguments.end(), {Argument(buffers[0]), Argument(descriptors[0].range)});
    }
    buffers = buffers.subspan(counts[index]);
  }
  push.resize(alignUp(shader.pushBytes, 4));
  for (auto word = push.begin(); word != push.end(); word += 4)
    arguments.emplace_back(std::vector<std::byte>(word, word + 4));
  return arguments;
}

}  // namespace lockstep::cli
