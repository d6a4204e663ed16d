#include "isa/amdgpu/code_module.h"

#include <algorithm>
#include <cstring>

#include "isa/amdgpu/arguments.h"
#include "isa/amdgpu/host_calls.h"
#include "isa/amdgpu/lift/kernel.h"
#include "isa/amdgpu/print_buffer.h"

namespace lockstep::amdgpu {
namespace {

/// The device library's allocator finds a signature and the heap's size at its start.
void describeHeap(const ir::LaunchFacts& facts) {
  constexpr uint64_t kSignature = 0x706165686b636f6c;  // "lockheap"
  const uint64_t header[] = {kSignature, facts.heapBytes.size()};
  if (facts.heapBytes.size() >= sizeof header)
    std::memcpy(facts.heapBytes.data(), header, sizeof header);
}

/// HIP's code reaches the managed variable NAME.managed through a pointer called NAME.
void bindManagedVariables(std::span<const ir::Symbol> variables, ir::Segment& image) {
  for (const ir::Symbol& variable : variables) {
    constexpr std::string_view kSuffix = ".managed";
    if (!variable.name.ends_with(kSuffix)) continue;
    const auto pointer =
        std::ranges::find(variables, variable.name.substr(0, variable.name.size() - kSuffix.size()),
                          &ir::Symbol::name);
    if (pointer == variables.end()) continue;
    image.managed = true;
    image.relocations.push_back(
        {pointer->offset, kImageSegment, static_cast<int64_t>(variable.offset)});
  }
}

}  // namespace

CodeModule::CodeModule(std::span<const std::byte> image, std::string_view name)
    : object_(readCodeObject(image, name)),
      segments_{object_.image, {.name = "GDS", .size = kGdsBytes, .alignment = 16}} {
  bindManagedVariables(object_.variables, segments_[kImageSegment]);
  for (const KernelEntry& kernel : object_.kernels) kernels_.push_back(describeKernel(kernel));
}

ir::Program CodeModule::liftFor(size_t kernel, unsigned /*capability*/) const {
  return liftKernel(object_, object_.kernels.at(kernel));
}

void CodeModule::completeArguments(size_t kernel, const ir::LaunchFacts& facts,
                                   std::span<std::byte> arguments) const {
  writeHiddenArguments(object_.kernels.at(kernel), facts, arguments);
  startPrintBuffer(facts.printBufferBytes);
  describeHeap(facts);
}

ir::PrintedText CodeModule::readPrintBuffer(std::span<const std::byte> buffer) const {
  return decodePrintBuffer(object_.printFormats, buffer);
}

std::unique_ptr<ir::HostCalls> CodeModule::startHostCalls(uint64_t address,
                                                          std::byte* storage) const {
  return makeHostCalls(address, storage);
}

}  // namespace lockstep::amdgpu
