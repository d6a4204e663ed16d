#include "interfaces/cli/lone_kernel.h"

#include <algorithm>
#include <map>

#include "interfaces/cli/console.h"
#include "interfaces/cli/numpy.h"
#include "interfaces/cli/outputs.h"
#include "interfaces/cli/parameter_types.h"
#include "interfaces/cli/shader_launch.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lockstep::cli {

namespace fs = std::filesystem;

namespace {

constexpr size_t kMostPushBytes = 1 << 16;

std::string extensionOf(const fs::path& file) {
  std::string extension = file.extension().string();
  std::ranges::transform(extension, extension.begin(), ::tolower);
  return extension;
}

}  // namespace

LoneKernel::LoneKernel(KernelArguments arguments) : arguments_(std::move(arguments)) {
  for (const std::string& text : arguments_.values) {
    try {
      values_.push_back(parse(text));
    } catch (const Error& error) {
      fail("--arg {}: {}", text, error.what());
    }
  }
  try {
    const Value push = arguments_.push.empty() ? Value() : parse(arguments_.push);
    push_ = push.array ? push.array->bytes : push.scalar.bytes;
    if (push.array)
      push_.resize(std::min(sizeInBytes(push.array->type, push.array->shape), kMostPushBytes));
  } catch (const Error& error) {
    fail("--push {}: {}", arguments_.push, error.what());
  }
  checkSaves();
}

LoneKernel::Value LoneKernel::parse(const std::string& text) {
  if (extensionOf(text) != ".npy") {
    if (contains(text, "=")) return {.scalar = parseValue(text)};
    if (contains(text, "[")) return {.array = parseArrayType(text)};
    std::error_code ignored;
    if (!fs::exists(text, ignored)) {
      fail("expected a scalar such as f32=2.5, a zeroed buffer such as u32[64], or a .npy file");
    }
  }
  return {.array = decodeNumpy(readFile(text, UINT64_MAX))};
}

void LoneKernel::checkSaves() const {
  for (const auto& [index, file] : arguments_.saves) {
    if (index >= values_.size() || !values_[index].array) {
      fail("--save {0}={1}: argument {0} is not a buffer; arguments count from 0", index, file);
    }
    if (fs::path(file).has_extension() && !isAmong(extensionOf(file), ".npy .csv"))
      fail("--save {}={}: the file's name must end in .npy or .csv", index, file);
  }
}

void LoneKernel::fitTo(const ShaderInterface& shader) {
  const auto [x, y, z] = shader.blockSize;
  Dim3& block = arguments_.block;
  if (arguments_.hasBlock && (block.x != x || block.y != y || block.z != z))
    fail("the shader's work-group is {},{},{}; leave out --block", x, y, z);
  if (arguments_.sharedBytes != 0)
    fail("a shader has no dynamic shared memory; leave out --shared");
  block = {x, y, z};
  shader_ = shader;
  for (size_t index = 0; index < values_.size(); ++index) {
    if (!values_[index].array)
      fail("--arg {}: a shader's arguments are buffers; give push constants with --push",
           arguments_.values[index]);
  }
}

void LoneKernel::fitTo(const Module& module, const Compiled& compiled) {
  if (compiled.shader) return fitTo(*compiled.shader);
  const std::vector<std::string> types =
      parameterTypesOf(module.symbolOf(arguments_.name), compiled);
  // The launch reports a wrong number of them.
  if (types.size() != values_.size()) return;
  for (size_t index = 0; index < types.size(); ++index) {
    const Value& value = values_[index];
    try {
      value.array ? requireFit(types[index], *value.array) : requireFit(types[index], value.scalar);
    } catch (const Error& error) {
      fail("--arg {} (argument {}): {}", arguments_.values[index], index, error.what());
    }
  }
}

void LoneKernel::run(const Device& device, const Module& module) {
  std::map<size_t, Buffer> buffers;
  std::vector<Argument> arguments;
  for (const Value& value : values_) {
    if (!value.array) {
      arguments.emplace_back(value.scalar.bytes);
      continue;
    }
    const Buffer buffer = device.allocate(sizeInBytes(value.array->type, value.array->shape));
    buffer.write(value.array->bytes);
    buffers.emplace(arguments.size(), buffer);
    arguments.emplace_back(buffer);
  }
  if (shader_) {
    std::vector<Buffer> all;
    all.reserve(buffers.size());
    for (const auto& [index, buffer] : buffers) all.push_back(buffer);
    arguments = shaderArguments(device, *shader_, all, push_);
  }
  const Dim3& grid = arguments_.grid;
  const Dim3& block = arguments_.block;
  module.launch(arguments_.name,
                {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, arguments_.sharedBytes},
                arguments);
  for (const auto& [index, buffer] : buffers) {
    values_[index].array->bytes.resize(buffer.size());
    buffer.read(values_[index].array->bytes);
  }
  deliverResults();
}

void LoneKernel::deliverResults() const {
  for (const auto& [index, file] : arguments_.saves) {
    const Array& array = *values_[index].array;
    writeOutput(file, extensionOf(file) == ".csv" ? encodeCsv(array) : encodeNumpy(array));
  }
  if (!arguments_.saves.empty()) return;
  for (size_t index = 0; index < values_.size(); ++index) {
    const std::optional<Array>& array = values_[index].array;
    if (!array) continue;
    const std::string_view bytes(reinterpret_cast<const char*>(array->bytes.data()),
                                 array->bytes.size());
    printOutput(arguments_.printsDigests ? fmt::format("arg {} has the hash {:016x}\n", index,
                                                       std::hash<std::string_view>()(bytes))
                                         : fmt::format("arg {}: {}\n", index, summarize(*array)));
  }
}

}  // namespace lockstep::cli
