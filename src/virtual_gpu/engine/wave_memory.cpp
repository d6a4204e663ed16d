#include "virtual_gpu/engine/wave_memory.h"

#include <cstring>
#include <vector>

#include "support/bits.h"
#include "virtual_gpu/engine/places.h"

namespace lockstep::engine {
namespace {

/// What a lane holds an element in.
template <class Element>
using Word = std::conditional_t<sizeof(Element) == 8, uint64_t, uint32_t>;

template <class Element>
bool isAligned(const std::byte* place) {
  return reinterpret_cast<uintptr_t>(place) % sizeof(Element) == 0;
}

// An aligned element is moved by a relaxed atomic, which costs no more than a plain access.

template <class Element>
Element readElement(const std::byte* place) {
  if (isAligned<Element>(place)) [[likely]] {
    return __atomic_load_n(reinterpret_cast<const Element*>(place), __ATOMIC_RELAXED);
  }
  Element element;
  std::memcpy(&element, place, sizeof element);
  return element;
}

template <class Element>
void writeElement(std::byte* place, Element element) {
  if (isAligned<Element>(place)) [[likely]] {
    __atomic_store_n(reinterpret_cast<Element*>(place), element, __ATOMIC_RELAXED);
  } else {
    std::memcpy(place, &element, sizeof element);
  }
}

template <class Element>
void loadElements(const Places& places, unsigned count, unsigned lanes, void* results) {
  auto* row = static_cast<Word<Element>*>(results);
  for (unsigned offset = 0; offset < count * sizeof(Element); offset += sizeof(Element)) {
    forEachBit(places.lanes(), [&](unsigned lane) {
      Element element;
      if (const std::byte* place = places[lane]) [[likely]] {
        element = readElement<Element>(place + offset);
      } else {
        places.read(lane, offset, std::as_writable_bytes(std::span(&element, 1)));
      }
      row[lane] = Word<Element>(element);  // NOLINT(bugprone-signed-char-misuse): it is no letter
    });
    row += lanes;
  }
}

template <class Element>
void storeElements(const Places& places, unsigned count, unsigned lanes, const void* values) {
  const auto* rows = static_cast<const Word<Element>*>(values);
  forEachBit(places.lanes(), [&](unsigned lane) {
    std::byte* place = places[lane];
    for (unsigned index = 0; index < count; ++index) {
      const auto element = static_cast<Element>(rows[index * lanes + lane]);
      if (place != nullptr) [[likely]] {
        writeElement(place + index * sizeof(Element), element);
      } else {
        places.write(lane, index * sizeof(Element), std::as_bytes(std::span(&element, 1)));
      }
    }
  });
}

/// Hardware moves an aligned vector of up to 16 bytes as one, and libraries such as CUB publish a
/// flag together with its value in that way. So does the host, if it has AVX.
bool movesAsOne(const Places& places, const ir::Access& access) {
  return access.order != ir::Order::Plain && access.count > 1 && access.bytes() <= 16 &&
         places.reachesGlobalMemory();
}

void moveAsOne(std::byte* to, const std::byte* from, unsigned bytes) {
  using Whole = uint64_t __attribute__((vector_size(16), may_alias));
  const bool aligned =
      (reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % bytes == 0;
  if (aligned && bytes == 16) {
    *reinterpret_cast<volatile Whole*>(to) = *reinterpret_cast<const volatile Whole*>(from);
  } else if (bytes == 8) {
    writeElement(to, readElement<uint64_t>(from));
  } else if (bytes == 4) {
    writeElement(to, readElement<uint32_t>(from));
  } else {
    std::memcpy(to, from, bytes);
  }
}

/// Private copies of the lanes' bytes, which stand in for them while elements are moved singly.
class Staging {
 public:
  explicit Staging(Places& places) : places_(places) {
    forEachBit(places.lanes(), [&](unsigned lane) {
      homes_[lane] = places[lane];
      if (homes_[lane] != nullptr) places.redirect(lane, copies_[lane].data());
    });
  }

  void move(unsigned bytes, bool toHomes) {
    forEachBit(places_.lanes(), [&](unsigned lane) {
      std::byte* copy = copies_[lane].data();
      if (homes_[lane] == nullptr) return;
      toHomes ? moveAsOne(homes_[lane], copy, bytes) : moveAsOne(copy, homes_[lane], bytes);
    });
  }

 private:
  Places& places_;
  std::array<std::byte*, 64> homes_;
  alignas(16) std::array<std::array<std::byte, 16>, 64> copies_;
};

class LaneCaller : public Caller {
 public:
  LaneCaller(const WaveMemory& memory, uint64_t block, unsigned wave, unsigned lane)
      : memory_(memory), block_(block), wave_(wave), lane_(lane) {}

  uint64_t block() const override { return block_; }
  uint32_t thread() const override { return wave_ * memory_.program->lanes + lane_; }

  bool read(uint64_t address, std::span<std::byte> bytes) const override {
    std::array<uint64_t, 64> addresses;
    const WaveAccess oneByte{{.space = ir::Space::Generic, .elementBytes = 1},
                             uint64_t{1} << lane_,
                             addresses.data(),
                             &range_};
    std::array<uint32_t, 64> row;
    for (std::byte& byte : bytes) {
      addresses[lane_] = address++;
      if (load(memory_, oneByte, row.data())) return false;
      byte = static_cast<std::byte>(row[lane_]);
    }
    return true;
  }

 private:
  const WaveMemory& memory_;
  uint64_t block_;
  unsigned wave_;
  unsigned lane_;
  mutable Range range_;
};

}  // namespace

std::optional<LaneFault> load(const WaveMemory& memory, const WaveAccess& operation,
                              void* results) {
  const ir::Access& access = operation.access;
  Places places(memory, operation, ir::Opcode::Load);
  std::optional<Staging> staging;
  if (movesAsOne(places, access)) staging.emplace(places).move(access.bytes(), /*toHomes=*/false);
  const auto loadAll = access.elementBytes == 8   ? loadElements<uint64_t>
                       : access.elementBytes == 4 ? loadElements<uint32_t>
                       : access.elementBytes == 2
                           ? (access.signExtend ? loadElements<int16_t> : loadElements<uint16_t>)
                           : (access.signExtend ? loadElements<int8_t> : loadElements<uint8_t>);
  loadAll(places, access.count, memory.program->lanes, results);
  std::atomic_thread_fence(std::memory_order_acquire);
  return places.fault();
}

std::optional<LaneFault> store(const WaveMemory& memory, const WaveAccess& operation,
                               const void* values) {
  const ir::Access& access = operation.access;
  Places places(memory, operation, ir::Opcode::Store);
  std::optional<Staging> staging;
  if (movesAsOne(places, access)) staging.emplace(places);
  const auto storeAll = access.elementBytes == 8   ? storeElements<uint64_t>
                        : access.elementBytes == 4 ? storeElements<uint32_t>
                        : access.elementBytes == 2 ? storeElements<uint16_t>
                                                   : storeElements<uint8_t>;
  std::atomic_thread_fence(std::memory_order_release);
  storeAll(places, access.count, memory.program->lanes, values);
  if (staging) staging->move(access.bytes(), /*toHomes=*/true);
  if (access.order == ir::Order::Sequential) std::atomic_thread_fence(std::memory_order_seq_cst);
  return places.fault();
}

std::optional<LaneFault> serve(const WaveMemory& memory, ir::Service service, uint64_t block,
                               unsigned wave, uint64_t lanes, std::span<const uint64_t> arguments,
                               uint64_t* results) {
  const unsigned width = memory.program->lanes;
  std::vector<uint64_t> own(arguments.size() / width);
  std::optional<LaneFault> fault;
  const auto lock = memory.launch->services->lockFor(service);
  forEachBit(lanes, [&](unsigned lane) {
    // On hardware, every lane whose assertion fails prints its message.
    if (fault && fault->kind != FaultKind::FailedAssertion) return;
    for (size_t index = 0; index < own.size(); ++index)
      own[index] = arguments[index * width + lane];
    const ServiceResult result =
        memory.launch->services->serve(service, LaneCaller(memory, block, wave, lane), own);
    results[lane] = result.value;
    if (result.fault && !fault) fault = {*result.fault, lane, result.faultAddress};
  });
  return fault;
}

}  // namespace lockstep::engine
