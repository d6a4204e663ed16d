#include "virtual_gpu/device/code/variables.h"

#include <algorithm>
#include <cstring>

#include "support/error.h"
#include "support/kernel_names.h"
#include "virtual_gpu/device/code/module.h"

namespace lockstep::device {
namespace {

/// What every slot of the address space has.
constexpr uint64_t kLargestAlignment = 256 << 10;

}  // namespace

VariableSets::VariableSets(Device& device, std::span<const ir::Segment> segments)
    : device_(device), segments_(segments) {
  for (const ir::Segment& segment : segments) {
    if (segment.alignment > kLargestAlignment) {
      fail("'{}' asks for an alignment of {} bytes, which is too large", segment.name,
           segment.alignment);
    }
    for (const ir::Relocation& relocation : segment.relocations) {
      if (!engine::Range{0, segment.size}.contains(relocation.offset, sizeof(uint64_t)))
        fail("a relocation lies outside '{}'", segment.name);
    }
    if (segment.size > device.memory().availableBytes()) throw std::bad_alloc();
    managed_.addresses.push_back(
        segment.managed ? managed_.own.emplace_back(place(segment)).address() : 0);
  }
  startManagedAfresh();
}

OwnedMemory VariableSets::place(const ir::Segment& segment) const {
  Memory& memory = device_.memory();
  return {memory,
          memory.allocate({.size = std::max<uint64_t>({segment.size, segment.contents.size(), 1}),
                           .kind = segment.managed ? engine::MemoryKind::ManagedModule
                                                   : engine::MemoryKind::Module,
                           .writable = segment.writable,
                           .name = fmt::format("object '{}'", demangle(segment.name))})};
}

void VariableSets::fill(const ir::Segment& segment, uint64_t address) const {
  std::ranges::copy(segment.contents, device_.memory().storageOf(address));
  if (engine::DeviceObserver* observer = device_.observer())
    observer->written(address, segment.size, 0);
}

/// Writes the segment's addresses of managed segments, or of the others.
void VariableSets::relocate(size_t index, const Variables& variables, bool toManaged) const {
  std::byte* bytes = device_.memory().storageOf(variables.addresses[index]);
  for (const ir::Relocation& relocation : segments_[index].relocations) {
    const uint64_t value = variables.addresses.at(relocation.target) + relocation.addend;
    if (segments_[relocation.target].managed == toManaged)
      std::memcpy(bytes + relocation.offset, &value, sizeof value);
  }
}

void VariableSets::startManagedAfresh() {
  for (size_t index = 0; index < segments_.size(); ++index) {
    if (!segments_[index].managed) continue;
    device_.memory().clear(managed_.addresses[index]);
    fill(segments_[index], managed_.addresses[index]);
    relocate(index, managed_, /*toManaged=*/true);
  }
}

std::shared_ptr<const Variables> VariableSets::in(const Context& context) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = byContext_.find(&context); found != byContext_.end()) return found->second;
  auto variables = std::make_shared<Variables>(managed_.addresses);
  for (size_t index = 0; index < segments_.size(); ++index) {
    if (segments_[index].managed) continue;
    variables->addresses[index] = variables->own.emplace_back(place(segments_[index])).address();
    fill(segments_[index], variables->addresses[index]);
  }
  for (size_t index = 0; index < segments_.size(); ++index) {
    if (!segments_[index].managed) relocate(index, *variables, /*toManaged=*/true);
    if (!segments_[index].managed || byContext_.empty())
      relocate(index, *variables, /*toManaged=*/false);
  }
  return byContext_[&context] = variables;
}

void VariableSets::forget(const Context& context, bool wasTheLast) {
  const std::scoped_lock lock(mutex_);
  byContext_.erase(&context);
  if (wasTheLast) startManagedAfresh();
}

}  // namespace lockstep::device
