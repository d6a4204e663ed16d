#pragma once

#include "ir/module.h"
#include "isa/amdgpu/code_object.h"

namespace lockstep::amdgpu {

/// A code object, as the device sees it.
class CodeModule final : public ir::ModuleContents {
 public:
  CodeModule(std::span<const std::byte> image, std::string_view name);

  std::string_view target() const override { return object_.target->name; }
  std::span<const ir::Segment> segments() const override { return segments_; }
  std::span<const ir::Symbol> symbols() const override { return object_.variables; }
  std::span<const ir::KernelInfo> kernels() const override { return kernels_; }
  ir::Program liftFor(size_t kernel, unsigned capability) const override;
  void completeArguments(size_t kernel, const ir::LaunchFacts& facts,
                         std::span<std::byte> arguments) const override;
  ir::PrintedText readPrintBuffer(std::span<const std::byte> buffer) const override;
  std::unique_ptr<ir::HostCalls> startHostCalls(uint64_t address,
                                                std::byte* storage) const override;

 private:
  CodeObject object_;
  std::vector<ir::Segment> segments_;
  std::vector<ir::KernelInfo> kernels_;
};

}  // namespace lockstep::amdgpu
