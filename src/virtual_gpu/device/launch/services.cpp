#include "virtual_gpu/device/launch/services.h"

#include <fmt/core.h>

#include "support/bits.h"
#include "support/printf_format.h"
#include "virtual_gpu/device/launch/children.h"

namespace lockstep::device {
namespace {

constexpr size_t kLongestString = 1 << 20;

/// Reads a thread's memory, and after the first bad address gives zeros.
class ThreadMemory {
 public:
  explicit ThreadMemory(const engine::Caller& caller) : caller_(caller) {}

  uint64_t word(uint64_t address, unsigned bytes) {
    uint64_t value = 0;
    if (badAddress_) return 0;
    if (caller_.read(address, std::as_writable_bytes(std::span(&value, 1)).first(bytes))) {
      return value;
    }
    badAddress_ = address;
    return 0;
  }

  std::string string(uint64_t address, size_t limit = kLongestString) {
    if (address == 0) return "(null)";
    std::string text;
    while (text.size() < limit) {
      const auto character = static_cast<char>(word(address + text.size(), 1));
      if (character == '\0') break;
      text += character;
    }
    return text;
  }

  std::optional<uint64_t> badAddress() const { return badAddress_; }

 private:
  const engine::Caller& caller_;
  std::optional<uint64_t> badAddress_;
};

/// vprintf's arguments lie one after another, each aligned to its size.
class PackedArguments final : public PrintfArguments {
 public:
  PackedArguments(ThreadMemory& memory, uint64_t address) : memory_(memory), address_(address) {}

  uint64_t nextWord(unsigned bytes) override {
    ++count_;
    offset_ = alignUp(offset_, bytes) + bytes;
    return memory_.word(address_ + offset_ - bytes, bytes);
  }

  std::string nextString(size_t limit) override { return memory_.string(nextWord(8), limit); }

  uint64_t count() const { return count_; }

 private:
  ThreadMemory& memory_;
  uint64_t address_;
  uint64_t offset_ = 0;
  uint64_t count_ = 0;
};

engine::ServiceResult illegalAddress(uint64_t address) {
  return {.fault = engine::FaultKind::IllegalAddress, .faultAddress = address};
}

}  // namespace

engine::ServiceResult LaunchServices::serve(ir::Service service, const engine::Caller& caller,
                                            std::span<const uint64_t> arguments) {
  // Generated code cannot be unwound, so running out of memory becomes a result: for malloc, null.
  try {
    switch (service) {
      case ir::Service::Print:
        return print(caller, arguments[0], arguments[1]);
      case ir::Service::AssertFailed:
        return failAssertion(caller, arguments);
      case ir::Service::Allocate:
        return {.value = heap_ != nullptr ? heap_.load()->allocate(arguments[0]) : 0};
      case ir::Service::Free:
        return release(arguments[0]);
      case ir::Service::Submit:
        return children_->submit(caller, arguments[0]);
    }
  } catch (const std::bad_alloc&) {
    if (service == ir::Service::Allocate) return {};
  }
  return {.fault = engine::FaultKind::Trap};
}

engine::ServiceResult LaunchServices::print(const engine::Caller& caller, uint64_t format,
                                            uint64_t packed) {
  if (format == 0) return {.value = static_cast<uint32_t>(-1)};
  ThreadMemory memory(caller);
  PackedArguments arguments(memory, packed);
  std::string text = formatPrintf(memory.string(format), arguments);
  if (const auto address = memory.badAddress()) return illegalAddress(*address);

  const std::scoped_lock lock(mutex_);
  textBytes_ += text.size();
  textByBlock_[caller.block()].push_back(std::move(text));
  // As on hardware, the buffer is a ring.
  while (textBytes_ > context_.limits().printBytes) {
    std::deque<std::string>& oldest = textByBlock_.begin()->second;
    textBytes_ -= oldest.front().size();
    oldest.pop_front();
    if (oldest.empty()) textByBlock_.erase(textByBlock_.begin());
    droppedText_ = true;
  }
  return {.value = arguments.count()};
}

engine::ServiceResult LaunchServices::failAssertion(const engine::Caller& caller,
                                                    std::span<const uint64_t> arguments) {
  ThreadMemory memory(caller);
  const Dim3 block = grid_.position(caller.block());
  const Dim3 thread = block_.position(caller.thread());
  std::string message = fmt::format(
      "{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
      memory.string(arguments[1]), static_cast<uint32_t>(arguments[2]), memory.string(arguments[3]),
      block.x, block.y, block.z, thread.x, thread.y, thread.z, memory.string(arguments[0]));

  const std::scoped_lock lock(mutex_);
  if (failedAssertion_.empty() || caller.block() < failedBlock_) {
    failedAssertion_ = std::move(message);
    failedBlock_ = caller.block();
  } else if (caller.block() == failedBlock_) {
    failedAssertion_ += message;
  }
  return {.fault = engine::FaultKind::FailedAssertion};
}

engine::ServiceResult LaunchServices::release(uint64_t address) {
  if (address == 0 || (heap_ != nullptr && heap_.load()->release(address))) return {};
  return illegalAddress(address);
}

std::unique_lock<std::mutex> LaunchServices::lockFor(ir::Service service) {
  if (service != ir::Service::Allocate && service != ir::Service::Free) return {};
  try {
    if (heap_ == nullptr) heap_ = &context_.servedHeap();
    return std::unique_lock(heap_.load()->mutex);
  } catch (const std::bad_alloc&) {
    return {};  // Without a heap, malloc gives null.
  }
}

std::string LaunchServices::printedText() const {
  std::string all;
  for (const auto& [block, texts] : textByBlock_) {
    for (const std::string& text : texts) all += text;
  }
  return all;
}

}  // namespace lockstep::device
