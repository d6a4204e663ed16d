// The atomic() of wave_memory.h. Neighbouring lanes with one global address take their turns on a
// copy of the word, which one host atomic then publishes.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ir/evaluate.h"
#include "support/bits.h"
#include "virtual_gpu/engine/places.h"
#include "virtual_gpu/engine/wave_memory.h"
#include "virtual_gpu/host/host.h"

namespace lockstep::engine {
namespace {

using ir::AtomicKind;
using ir::Number;

template <class Element>
class AtomicLanes {
 public:
  using Word = std::conditional_t<sizeof(Element) == 8, uint64_t, uint32_t>;

  AtomicLanes(const Places& places, bool isDisturbed, const void* values, const void* expected,
              void* results)
      : places_(places),
        isDisturbed_(isDisturbed),
        values_(static_cast<const Word*>(values)),
        expected_(static_cast<const Word*>(expected)),
        results_(static_cast<Word*>(results)) {}

  /// `combine(old, value)` gives the new contents.
  template <class Combine>
  void apply(Combine combine) {
    update([&](Element old, unsigned lane) { return combine(old, Element(values_[lane])); });
  }

  void compareExchange() {
    update([&](Element old, unsigned lane) {
      return old == Element(expected_[lane]) ? Element(values_[lane]) : old;
    });
  }

 private:
  template <class Next>
  void update(Next next) {
    if (isDisturbed_) {
      // A locked instruction keeps later ones from starting on their own cache misses.
      forEachBit(places_.lanes(), [&](unsigned lane) { __builtin_prefetch(places_[lane]); });
      for (uint64_t left = places_.lanes(); left != 0;) left = updateVisibly(left, next);
    } else {
      forEachBit(places_.lanes(), [&](unsigned lane) { updatePrivately(lane, next); });
    }
    if (results_ == nullptr) return;
    forEachBit(places_.lanes(), [&](unsigned lane) { results_[lane] = olds_[lane]; });
  }

  template <class Next>
  void updatePrivately(unsigned lane, Next next) {
    if (auto* place = reinterpret_cast<Element*>(places_[lane])) [[likely]] {
      olds_[lane] = *place;
      // Polling must not undo the host's store.
      if (const Element updated = next(olds_[lane], lane); updated != olds_[lane]) *place = updated;
      return;
    }
    places_.read(lane, 0, std::as_writable_bytes(std::span(&olds_[lane], 1)));
    const Element updated = next(olds_[lane], lane);
    places_.write(lane, 0, std::as_bytes(std::span(&updated, 1)));
  }

  /// Serves the lowest of `lanes` and those right after it that share its address. Gives the rest.
  template <class Next>
  uint64_t updateVisibly(uint64_t lanes, Next next) {
    const unsigned first = std::countr_zero(lanes);
    uint64_t rest = lanes & (lanes - 1);
    if (places_[first] == nullptr) {
      updatePrivately(first, next);
      return rest;
    }
    while (rest != 0 && places_[std::countr_zero(rest)] == places_[first]) rest &= rest - 1;

    std::atomic_ref<Element> word(*reinterpret_cast<Element*>(places_[first]));
    for (Element seen = word.load();;) {
      Element updated = seen;
      forEachBit(lanes & ~rest, [&](unsigned lane) {
        olds_[lane] = updated;
        updated = next(updated, lane);
      });
      // Not writing keeps a lock's cache line from bouncing between those who spin on it.
      if (updated == seen || word.compare_exchange_weak(seen, updated)) return rest;
    }
  }

  const Places& places_;
  bool isDisturbed_;
  const Word* values_;
  const Word* expected_;
  Word* results_;
  std::array<Element, 64> olds_;
};

template <class Float>
Float flushed(Float value) {
  const bool isTiny = std::abs(value) < std::numeric_limits<Float>::min();
  if (isTiny) [[unlikely]]
    return std::copysign(Float{0}, value);
  return value;
}

template <class Float, class Element>
void addFloats(AtomicLanes<Element>& lanes, bool flushes, Element nan) {
  lanes.apply([=](Element old, Element value) {
    const auto a = std::bit_cast<Float>(old);
    const auto b = std::bit_cast<Float>(value);
    const Float sum = flushes ? flushed(flushed(a) + flushed(b)) : a + b;
    return std::isnan(sum) ? nan : std::bit_cast<Element>(sum);
  });
}

/// Any float atomic on one number. Rounding a binary64 sum again does 16-bit formats no harm.
uint64_t combineFloats(const ir::Access& access, const ir::CanonicalNans& nans, uint64_t a,
                       uint64_t b) {
  const auto convert = [&](uint64_t bits, Number from, Number to) {
    return ir::evaluate({.opcode = ir::Opcode::Convert, .from = from, .to = to}, nans, bits);
  };
  const auto flush = [&](uint64_t bits) {
    const uint64_t exponent = access.number == Number::F16 ? 0x7c00 : 0x7f80;
    return access.atomic == AtomicKind::AddFlushing && (bits & exponent) == 0 ? bits & 0x8000
                                                                              : bits;
  };
  const ir::Opcode opcode = access.atomic == AtomicKind::Min   ? ir::Opcode::FMin
                            : access.atomic == AtomicKind::Max ? ir::Opcode::FMax
                                                               : ir::Opcode::FAdd;
  const uint64_t result = ir::evaluate({.opcode = opcode, .type = ir::Type::B64}, nans,
                                       convert(flush(a), access.number, Number::F64),
                                       convert(flush(b), access.number, Number::F64));
  return flush(convert(result, Number::F64, access.number));
}

template <class Element>
void applyToFloats(AtomicLanes<Element>& lanes, const ir::Access& access,
                   const ir::CanonicalNans& nans) {
  const bool flushes = access.atomic == AtomicKind::AddFlushing;
  const bool adds = flushes || access.atomic == AtomicKind::Add;
  if constexpr (sizeof(Element) == 8) {
    if (adds && access.number == Number::F64) return addFloats<double>(lanes, flushes, nans.f64);
  } else if constexpr (sizeof(Element) == 4) {
    if (adds && access.number == Number::F32) return addFloats<float>(lanes, flushes, nans.f32);
  }
  const unsigned width = access.number == Number::F64 ? 64 : access.number == Number::F32 ? 32 : 16;
  lanes.apply([&](Element old, Element value) {
    uint64_t packed = 0;
    for (unsigned shift = 0; shift < 8 * sizeof(Element); shift += width) {
      packed |= combineFloats(access, nans, old >> shift & lowBits(width),
                              value >> shift & lowBits(width))
                << shift;
    }
    return Element(packed);
  });
}

template <class Element>
void applyAll(AtomicLanes<Element> lanes, const ir::Access& access, const ir::CanonicalNans& nans) {
  using E = Element;
  const AtomicKind kind = access.atomic;
  if (ir::isFloat(access.number) && (kind <= AtomicKind::Max || kind == AtomicKind::AddFlushing)) {
    return applyToFloats(lanes, access, nans);
  }
  // Flipping the sign bit turns a signed comparison into an unsigned one.
  const bool isSigned = access.number == Number::S32 || access.number == Number::S64;
  const E flip = isSigned ? E(E{1} << (8 * sizeof(E) - 1)) : E{0};
  switch (kind) {
    case AtomicKind::Add:
    case AtomicKind::AddFlushing:
      return lanes.apply([](E old, E value) { return E(old + value); });
    case AtomicKind::Min:
      return lanes.apply(
          [=](E old, E value) { return E(std::min(old ^ flip, value ^ flip) ^ flip); });
    case AtomicKind::Max:
      return lanes.apply(
          [=](E old, E value) { return E(std::max(old ^ flip, value ^ flip) ^ flip); });
    case AtomicKind::And:
      return lanes.apply([](E old, E value) { return E(old & value); });
    case AtomicKind::Or:
      return lanes.apply([](E old, E value) { return E(old | value); });
    case AtomicKind::Xor:
      return lanes.apply([](E old, E value) { return E(old ^ value); });
    case AtomicKind::Exchange:
      return lanes.apply([](E, E value) { return value; });
    case AtomicKind::CompareExchange:
      return lanes.compareExchange();
    case AtomicKind::Increment:
      return lanes.apply([](E old, E value) { return E(old >= value ? 0 : old + 1); });
    case AtomicKind::Decrement:
      return lanes.apply(
          [](E old, E value) { return E(old == 0 || old > value ? value : old - 1); });
  }
}

/// Whether another thread may update the places meanwhile. Machine code does not say whether an
/// atomic is meant for the host too.
bool mayBeDisturbed(const WaveMemory& memory, const WaveAccess& operation, const Places& places) {
  if (!places.reachesGlobalMemory()) return false;
  const LaunchControl* control = memory.launch->control;
  if (control == nullptr || !control->isAlone.load(std::memory_order_relaxed)) return true;
  if (operation.access.scope != ir::Scope::System &&
      memory.program->divergence == ir::Divergence::ByBranch)
    return false;
  bool reachesHost = false;
  forEachBit(places.lanes(), [&](unsigned lane) {
    reachesHost |= reinterpret_cast<uint64_t>(places[lane]) == operation.addresses[lane];
  });
  return reachesHost;
}

/// Each operand is a row of low halves and one of high halves.
void exchangeWide(const Places& places, unsigned lanes, const void* values, const void* expected,
                  void* results) {
  using Wide = unsigned __int128;
  forEachBit(places.lanes(), [&](unsigned lane) {
    const auto read = [&](const void* rows) {
      const auto* halves = static_cast<const uint64_t*>(rows);
      return Wide{halves[lanes + lane]} << 64 | halves[lane];
    };
    auto* place = reinterpret_cast<Wide*>(places[lane]);
    Wide guess = expected != nullptr ? read(expected) : 0;
    Wide old = host::compareAndSwap(place, guess, read(values));
    while (expected == nullptr && old != guess)
      old = host::compareAndSwap(place, guess = old, read(values));
    if (results == nullptr) return;
    static_cast<uint64_t*>(results)[lane] = old;
    static_cast<uint64_t*>(results)[lanes + lane] = old >> 64;
  });
}

}  // namespace

std::optional<LaneFault> atomic(const WaveMemory& memory, const WaveAccess& operation,
                                const void* values, const void* expected, void* results) {
  const ir::Access& access = operation.access;
  const ir::CanonicalNans& nans = memory.program->nans;
  if (access.atomic == AtomicKind::AddFlushing && access.space == ir::Space::Generic) {
    WaveAccess shared = operation;
    shared.access.atomic = AtomicKind::Add;
    forEachBit(operation.lanes, [&](unsigned lane) {
      if (operation.addresses[lane] >> 32 != ir::kSharedAperture >> 32)
        shared.lanes ^= uint64_t{1} << lane;
    });
    if (shared.lanes != 0) {
      WaveAccess others = operation;
      others.lanes ^= shared.lanes;
      const std::optional<LaneFault> fault = atomic(memory, shared, values, expected, results);
      return fault ? fault : atomic(memory, others, values, expected, results);
    }
  }
  const Places places(memory, operation, ir::Opcode::Atomic);
  if (access.count == 2) {
    exchangeWide(places, memory.program->lanes, values,
                 access.atomic == AtomicKind::CompareExchange ? expected : nullptr, results);
    return places.fault();
  }
  const bool isDisturbed = mayBeDisturbed(memory, operation, places);
  switch (access.elementBytes) {
    case 2:
      applyAll<uint16_t>({places, isDisturbed, values, expected, results}, access, nans);
      break;
    case 4:
      applyAll<uint32_t>({places, isDisturbed, values, expected, results}, access, nans);
      break;
    default:
      applyAll<uint64_t>({places, isDisturbed, values, expected, results}, access, nans);
  }
  return places.fault();
}

}  // namespace lockstep::engine
