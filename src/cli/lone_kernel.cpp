#include "cli/lone_kernel.h"

#include <map>

#include "cli/console.h"
#include "cli/numpy.h"
#include "cli/outputs.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lockstep::cli {

namespace fs = std::filesystem;

LoneKernel::LoneKernel(KernelArguments arguments) : arguments_(std::move(arguments)) {
  for (const std::string& text : arguments_.values) {
    try {
      values_.push_back(parse(text));
    } catch (const Error& error) {
      fail("--arg {}: {}", text, error.what());
    }
  }
  checkSaves();
}

LoneKernel::Value LoneKernel::parse(const std::string& text) {
  if (!text.ends_with(".npy") && !text.ends_with(".NPY")) {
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
  }
}

void LoneKernel::run(const Device& device, const Module& module) {
  std::map<size_t, Buffer> buffers;
  std::vector<Argument> arguments;
  for (const Value& value : values_) {
    if (!value.array) {
      arguments.emplace_back(value.scalar);
      continue;
    }
    const Buffer buffer = device.allocate(sizeInBytes(value.array->type, value.array->shape));
    buffer.write(value.array->bytes);
    buffers.emplace(arguments.size(), buffer);
    arguments.emplace_back(buffer);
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
  for (const auto& [index, file] : arguments_.saves)
    writeOutput(file, encodeNumpy(*values_[index].array));
  if (!arguments_.saves.empty()) return;
  for (size_t index = 0; index < values_.size(); ++index) {
    const std::optional<Array>& array = values_[index].array;
    if (array) printOutput(fmt::format("arg {}: {}\n", index, summarize(*array)));
  }
}

}  // namespace lockstep::cli
