#include "interfaces/libraries/nccl/exchange.h"

#include <algorithm>
#include <chrono>

#include "interfaces/libraries/nccl/reduction.h"

namespace lockstep::libraries::nccl {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kPatience = std::chrono::seconds(30);

/// What passes between the steps of one exchange. A graph runs them again, but never twice at once.
struct Progress {
  std::shared_ptr<const std::vector<std::byte>> outgoing;
  std::vector<Message> arrived;
  std::optional<Clock::time_point> waitsSince;
};

std::string describe(const Exchange& exchange) {
  std::string text = fmt::format("{} of {} elements of type {}",
                                 exchange.isCollective ? exchange.name : "a transfer",
                                 exchange.count, static_cast<int>(exchange.type));
  if (exchange.op) text += fmt::format(" by operation {}", static_cast<int>(*exchange.op));
  if (exchange.root) text += fmt::format(" with root {}", *exchange.root);
  return text;
}

void post(const Exchange& exchange) {
  if (exchange.receivers.empty()) return;
  const auto progress = std::make_shared<Progress>();
  const size_t part = exchange.count * bytesOf(exchange.type);
  check(hostWork().enqueue(
      exchange.stream, exchange.name, [exchange, progress, part](DeviceBytes& memory) {
        const size_t size = part * (exchange.scatters ? exchange.receivers.size() : 1);
        const auto* bytes = use<const std::byte>(memory, addressOf(exchange.from), size,
                                                 exchange.op ? ByteUse::Read : ByteUse::Move);
        progress->outgoing = std::make_shared<const std::vector<std::byte>>(bytes, bytes + size);
      }));
  const ncclComm& own = exchange.own;
  check(hostWork().signal(exchange.stream, own.clique->flags[own.rank], [exchange, progress, part] {
    Clique& clique = *exchange.own.clique;
    // Without data this device has failed, and the others must not wait for it.
    if (!progress->outgoing) clique.isAborted = true;
    const auto bytes = std::exchange(progress->outgoing, nullptr);
    const std::scoped_lock lock(clique.mutex);
    for (size_t index = 0; bytes && index < exchange.receivers.size(); ++index) {
      clique.mailboxes[{exchange.own.rank, exchange.receivers[index], exchange.isCollective}]
          .push_back({describe(exchange), bytes, exchange.scatters ? index * part : 0});
    }
  }));
}

/// False while some are missing.
bool collect(const Exchange& exchange, Progress& progress) {
  Clique& clique = *exchange.own.clique;
  const std::scoped_lock lock(clique.mutex);
  while (progress.arrived.size() < exchange.senders.size() && !clique.isAborted) {
    const int sender = exchange.senders[progress.arrived.size()];
    std::deque<Message>& mailbox =
        clique.mailboxes[{sender, exchange.own.rank, exchange.isCollective}];
    if (mailbox.empty()) {
      if (!progress.waitsSince) progress.waitsSince = Clock::now();
      if (Clock::now() - *progress.waitsSince < kPatience) return false;
      note("warning: {} on rank {} has waited for rank {} for {} s", exchange.name,
           exchange.own.rank, sender, kPatience.count());
      progress.waitsSince = Clock::time_point::max();
      return false;
    }
    progress.arrived.push_back(std::move(mailbox.front()));
    mailbox.pop_front();
  }
  progress.waitsSince.reset();
  return true;
}

void deliver(const Exchange& exchange, const std::vector<Message>& arrived, DeviceBytes& memory) {
  if (arrived.size() < exchange.senders.size()) return;
  std::vector<const std::byte*> inputs;
  for (const Message& message : arrived) {
    if (message.call != describe(exchange))
      fail("rank {} is in {}, but rank {} in {}", exchange.own.rank, describe(exchange),
           exchange.senders[inputs.size()], message.call);
    inputs.push_back(message.bytes->data() + message.offset);
  }
  const size_t part = exchange.count * bytesOf(exchange.type);
  auto* to = use<std::byte>(memory, addressOf(exchange.to),
                            part * (exchange.op ? 1 : inputs.size()), ByteUse::Write);
  if (exchange.op) return reduce(exchange.type, *exchange.op, inputs, exchange.count, to);
  for (const std::byte* input : inputs) to = std::copy_n(input, part, to);
}

void receive(const Exchange& exchange) {
  if (exchange.senders.empty()) return;
  const auto progress = std::make_shared<Progress>();
  std::vector<uint64_t> flags;
  flags.reserve(exchange.senders.size());
  for (const int sender : exchange.senders) flags.push_back(exchange.own.clique->flags[sender]);
  check(hostWork().await(exchange.stream, std::move(flags),
                         [exchange, progress] { return collect(exchange, *progress); }));
  check(
      hostWork().enqueue(exchange.stream, exchange.name, [exchange, progress](DeviceBytes& memory) {
        deliver(exchange, std::exchange(progress->arrived, {}), memory);
      }));
}

/// Stream 0 means that of the communicator's device, whichever is current.
class OnDevice {
 public:
  explicit OnDevice(const ncclComm& own) { check(started().cuCtxPushCurrent(own.context)); }
  ~OnDevice() { started().cuCtxPopCurrent(nullptr); }
};

}  // namespace

void submit(std::span<const Exchange> exchanges) {
  for (const Exchange& exchange : exchanges) {
    const OnDevice onDevice(exchange.own);
    requireOwnStream(exchange.stream, exchange.name);
  }
  for (const auto step : {post, receive}) {
    for (const Exchange& exchange : exchanges) {
      const OnDevice onDevice(exchange.own);
      step(exchange);
    }
  }
}

}  // namespace lockstep::libraries::nccl
