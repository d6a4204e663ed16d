// A wave takes a packet from one stack, fills in eight words for each lane, puts it on another, and
// spins until the host clears its flag. A longer message is sent in several calls.
#include "isa/amdgpu/host_calls.h"

#include <atomic>
#include <map>
#include <mutex>
#include <ranges>

#include "isa/amdgpu/print_buffer.h"
#include "support/bits.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

constexpr uint64_t kPackets = 4096;
constexpr uint32_t kPrintService = 2, kHeapService = 3;
constexpr uint32_t kIsReady = 1;
constexpr size_t kMostText = 64 << 20;

// The first word of a part of a message.
constexpr uint64_t kBegins = 1, kEnds = 2;
constexpr unsigned kLengthShift = 5, kNumberShift = 8;

struct PacketHeader {
  uint64_t next;
  uint64_t lanes;
  uint32_t service;
  uint32_t control;
};

using Slot = std::array<uint64_t, 8>;

/// A stack holds a packet's index, with a count in the bits above it. 0 is the empty stack.
struct Buffer {
  uint64_t headersAddress;
  uint64_t payloadsAddress;
  uint64_t doorbellAddress;
  uint64_t freeStack;
  uint64_t readyStack;
  uint64_t indexMask;
  alignas(64) std::array<uint64_t, 8> doorbell;
  std::array<PacketHeader, kPackets> headers;
  std::array<std::array<Slot, 64>, kPackets> payloads;
};
static_assert(sizeof(Buffer) <= ir::HostCalls::kBytes);

class HostCalls final : public ir::HostCalls {
 public:
  HostCalls(uint64_t address, Buffer& buffer) : buffer_(buffer) {
    buffer.headersAddress = address + offsetof(Buffer, headers);
    buffer.payloadsAddress = address + offsetof(Buffer, payloads);
    buffer.doorbellAddress = address + offsetof(Buffer, doorbell);
    buffer.indexMask = kPackets - 1;
    buffer.freeStack = 1;
    for (uint64_t index = 1; index + 1 < kPackets; ++index) buffer.headers[index].next = index + 1;
  }

  void answer() override {
    const std::scoped_lock lock(mutex_);
    std::vector<uint64_t> ready;
    for (uint64_t top = std::atomic_ref(buffer_.readyStack).exchange(0);
         top != 0 && ready.size() < kPackets; top = buffer_.headers[top % kPackets].next)
      ready.push_back(top % kPackets);
    for (const uint64_t index : std::views::reverse(ready)) {
      PacketHeader& header = buffer_.headers[index];
      if (header.service == kHeapService)
        fail("the malloc of ROCm's device library is not supported; build with lockstep-hipcc");
      if (header.service != kPrintService)
        fail("it calls the host's service {}, which is not supported", header.service);
      forEachBit(header.lanes, [&](unsigned lane) { addPart(buffer_.payloads[index][lane]); });
      std::atomic_ref(header.control).fetch_and(~kIsReady);
    }
  }

  ir::PrintedText text() const override { return text_; }

 private:
  void addPart(Slot& slot) {
    if ((slot[0] & kBegins) != 0)
      slot[0] = (slot[0] & lowBits(kNumberShift) & ~kBegins) | ++begun_ << kNumberShift;
    const uint64_t number = slot[0] >> kNumberShift;
    std::string& message = messages_[number];
    message.append(reinterpret_cast<const char*>(&slot[1]), 8 * (slot[0] >> kLengthShift & 7));
    if ((slot[0] & kEnds) == 0) return;
    // Its first word chooses standard error, which only assertions use.
    if (message.size() >= 8) {
      const std::string line = formatRecord(std::string_view(message).substr(8));
      std::string& text = (message[0] & 1) != 0 ? text_.failedAssertions : text_.output;
      text.size() < kMostText ? void(text += line) : void(text_.overflowed = true);
      slot[0] = line.size();
    }
    messages_.erase(number);
  }

  Buffer& buffer_;
  std::mutex mutex_;
  std::map<uint64_t, std::string> messages_;
  uint64_t begun_ = 0;
  ir::PrintedText text_;
};

}  // namespace

std::unique_ptr<ir::HostCalls> makeHostCalls(uint64_t address, std::byte* storage) {
  return std::make_unique<HostCalls>(address, *reinterpret_cast<Buffer*>(storage));
}

}  // namespace lockstep::amdgpu
