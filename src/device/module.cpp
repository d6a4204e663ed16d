#include "device/module.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "device/kernel_code.h"
#include "device/limits.h"
#include "support/bits.h"
#include "support/error.h"

namespace lockstep::device {

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (!text) return name;
  // The symbol of a template's kernel includes its return type.
  constexpr std::string_view kReturnType = "void ";
  const std::string_view whole = text.get();
  return std::string(whole.substr(whole.starts_with(kReturnType) ? kReturnType.size() : 0));
}

Function::Function(Module& module, size_t index) : module_(module), index_(index) {
  const uint32_t limit = defaultSharedBytes(module.device().target());
  dynamicSharedLimit_ = limit - std::min(limit, info().staticSharedBytes);
}

const ir::KernelInfo& Function::info() const { return module_.contents().kernels()[index_]; }

std::string Function::displayName() const { return demangle(info().name); }

KernelCode& Function::code() {
  const std::scoped_lock lock(mutex_);
  if (!code_) {
    code_ = std::make_shared<KernelCode>(*this, module_.contents().lift(index_));
  }
  return *code_;
}

bool Function::setDynamicSharedLimit(uint32_t bytes) {
  const uint64_t total = uint64_t{bytes} + info().staticSharedBytes;
  if (total > module_.device().target().maxSharedBytesPerBlock) return false;
  dynamicSharedLimit_ = bytes;
  return true;
}

uint32_t Function::blocksPerProcessor(uint32_t threads, uint64_t dynamicSharedBytes) const {
  if (threads > info().maxThreadsPerBlock || dynamicSharedBytes > dynamicSharedLimit_) return 0;
  const Target& target = module_.device().target();
  const uint64_t lanes = alignUp(threads, module_.device().settings().waveSize);
  const uint64_t sharedBytes = std::max<uint64_t>(info().staticSharedBytes + dynamicSharedBytes, 1);
  return std::min<uint64_t>({target.maxBlocksPerProcessor, target.maxThreadsPerProcessor / lanes,
                             target.sharedBytesPerProcessor / sharedBytes});
}

Module::Module(Device& device, std::unique_ptr<ir::Module> contents, std::string name,
               std::string_view image)
    : device_(device), contents_(std::move(contents)), name_(std::move(name)) {
  if (device.observer() != nullptr) image_ = image;
  if (const Target* target = findTarget(contents_->target())) device.offerTarget(*target);
  placeSegments();
  initialiseSegments();
  for (size_t index = 0; index < contents_->kernels().size(); ++index) {
    functions_.emplace_back(*this, index);
  }
}

void Module::placeSegments() {
  Memory& memory = device_.memory();
  for (const ir::Segment& segment : contents_->segments()) {
    const uint64_t address =
        memory.allocate({.size = std::max<uint64_t>({segment.size, segment.contents.size(), 1}),
                         .kind = MemoryKind::Module,
                         .writable = segment.writable,
                         .name = fmt::format("object '{}'", demangle(segment.name))});
    segments_.emplace_back(memory, address);
    segmentAddresses_.push_back(address);
    if (segment.alignment != 0 && address % segment.alignment != 0) {
      fail("'{}' asks for an alignment of {} bytes, which is too large", segment.name,
           segment.alignment);
    }
  }
}

void Module::initialiseSegments() {
  for (size_t index = 0; index < segmentAddresses_.size(); ++index) {
    const ir::Segment& segment = contents_->segments()[index];
    std::byte* bytes = hostPointer(segmentAddresses_[index]);
    std::ranges::copy(segment.contents, bytes);
    for (const ir::Relocation& relocation : segment.relocations) {
      const uint64_t value = segmentAddresses_.at(relocation.target) + relocation.addend;
      if (!engine::Range{0, segment.size}.contains(relocation.offset, sizeof value)) {
        fail("a relocation lies outside '{}'", segment.name);
      }
      std::memcpy(bytes + relocation.offset, &value, sizeof value);
    }
    if (Observer* observer = device_.observer())
      observer->written(addressOf(bytes), segment.size, 0);
  }
}

Function* Module::findFunction(std::string_view name) {
  const auto kernels = contents_->kernels();
  const auto found = std::ranges::find(kernels, name, &ir::KernelInfo::name);
  return found != kernels.end() ? &functions_[found - kernels.begin()] : nullptr;
}

std::optional<engine::Range> Module::findVariable(std::string_view name) const {
  const auto symbols = contents_->symbols();
  const auto found = std::ranges::find(symbols, name, &ir::Symbol::name);
  if (found == symbols.end()) return std::nullopt;
  return engine::Range{segmentAddresses_.at(found->segment) + found->offset, found->size};
}

}  // namespace lockstep::device
