#include "rdna3/code_module.h"

#include <cstring>

#include "rdna3/arguments.h"
#include "rdna3/lift/kernel.h"
#include "rdna3/print_buffer.h"

namespace lockstep::rdna3 {
namespace {

/// The device library's allocator finds a signature and the heap's size at its start.
void describeHeap(const ir::LaunchFacts& facts) {
  constexpr uint64_t kSignature = 0x706165686b636f6c;  // "lockheap"
  const uint64_t header[] = {kSignature, facts.heapBytes};
  if (facts.heap == 0 || facts.heapBytes < sizeof header) return;
  std::memcpy(reinterpret_cast<void*>(facts.heap), header, sizeof header);
}

}  // namespace

CodeModule::CodeModule(std::span<const std::byte> image, std::string_view name)
    : object_(readCodeObject(image, name)),
      segments_{object_.image, {.name = "GDS", .size = kGdsBytes, .alignment = 16}} {
  for (const Kernel& kernel : object_.kernels) kernels_.push_back(describeKernel(kernel));
}

ir::Program CodeModule::lift(size_t kernel) const {
  return liftKernel(object_, object_.kernels.at(kernel));
}

void CodeModule::completeArguments(size_t kernel, const ir::LaunchFacts& facts,
                                   std::span<std::byte> arguments) const {
  writeHiddenArguments(object_.kernels.at(kernel), facts, arguments);
  startPrintBuffer({reinterpret_cast<std::byte*>(facts.printBuffer), facts.printBufferBytes});
  describeHeap(facts);
}

ir::PrintedText CodeModule::readPrintBuffer(std::span<const std::byte> buffer) const {
  return decodePrintBuffer(object_.printFormats, buffer);
}

}  // namespace lockstep::rdna3
