// Loads and stores whose lanes all lie, aligned, in one known piece of memory. Whatever else
// happens, a fault included, goes to the slow path, which also learns the site's global range.
#pragma once

#include "ir/operation.h"
#include "virtual_gpu/interpreter/simd/lanes.h"
#include "virtual_gpu/interpreter/slow_path.h"

namespace lockstep::interpreter {
namespace {

/// Patterns are looked for in this many lanes, since a wave often spans two rows of a block.
constexpr int kRun = 16;
constexpr uint32_t kWholeRun = 0xffff;
constexpr Vector<uint32_t, kRun> kRunLanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

using Offsets = Vector<uint32_t, kHalf>;

template <class Element>
using Word = std::conditional_t<sizeof(Element) == 8, uint64_t, uint32_t>;

template <class V>
Vector<ElementOf<V>, 2 * kRun> concatenate(V low, V high) {
  return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
                                 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31);
}

/// Taking lanes out of a register costs more than reading them back from memory.
template <class V>
struct InMemory {
  explicit InMemory(V vector) {
    __builtin_memcpy(elements, &vector, sizeof elements);
    asm("" : "+m"(elements));
  }

  ElementOf<V> operator[](int lane) const { return elements[lane]; }

  alignas(64) ElementOf<V> elements[kLanesOf<V>];
};

/// The memory that an address seems to lie in, cut to 2 GiB around it so that offsets are b32.
struct Target {
  uint64_t begin = 0;
  Window window;
  bool isLocal = false;
};

template <class Address>
Target targetOf(Frame* frame, const Instruction* instruction, ir::Space space, Address address) {
  const uint64_t aperture = space == ir::Space::Generic ? uint64_t{address} >> 32 << 32 : 0;
  if (aperture == ir::kSharedAperture || aperture == ir::kLocalAperture) {
    space = aperture == ir::kSharedAperture ? ir::Space::Shared : ir::Space::Local;
  } else if (sizeof(Address) == 8) {
    constexpr uint64_t kReach = 1 << 30;
    const engine::Range& range = frame->lastRanges[instruction->site];
    const uint64_t offset = address - range.begin;
    if (offset >= range.size) return {};
    const uint64_t skipped = offset > kReach ? offset - kReach : 0;
    const uint64_t size = range.size - skipped < 2 * kReach ? range.size - skipped : 2 * kReach;
    return {range.begin + skipped,
            {reinterpret_cast<std::byte*>(range.begin + skipped - range.distance), size}};
  }
  return {aperture, frame->windows[static_cast<size_t>(space)], space == ir::Space::Local};
}

struct Places {
  std::byte* base = nullptr;
  uint32_t rowBytes = 0;  ///< From one word of a lane's local memory to its next; else 0.
  Offsets offsets;
};

/// False unless all of `lanes` are sure to succeed.
template <class Address, class Element>
bool locate(Frame* frame, const Instruction* instruction, uint32_t lanes, Places& places) {
  const OperationDetail& site = frame->sites[instruction->site];
  const auto displacement = static_cast<Address>(site.displacement);
  const auto addresses = read<Vector<Address, kHalf>>(frame, instruction->a) + displacement;
  const Address first =
      read<Address>(frame, instruction->a + __builtin_ctz(lanes) * sizeof(Address)) + displacement;
  const Target target = targetOf(frame, instruction, site.access.space, first);

  const uint32_t bytes = sizeof(Element) * site.access.count;
  if (target.window.size < bytes) return false;
  uint32_t alignment = site.access.alignment;
  if (target.isLocal) {
    if (sizeof(Element) < 4 && site.access.count > 1) return false;
    constexpr uint32_t kWithinWords = sizeof(Element) < 4 ? sizeof(Element) : 4;
    if (alignment < kWithinWords) alignment = kWithinWords;
  }
  const auto offsets = addresses - static_cast<Address>(target.begin);
  places.base = target.window.base;
  places.offsets = convert<uint32_t>(offsets);
  // No mask is made unless some lane, which may be idle, is wrong.
  const uint32_t last = target.window.size - bytes;
  const Offsets faults = ((places.offsets | (last - places.offsets)) & 1U << 31) |
                         ((places.offsets + static_cast<uint32_t>(target.begin)) & (alignment - 1));
  if (__builtin_reduce_or(faults) != 0 || uint64_t{__builtin_reduce_or(offsets)} >> 32 != 0) {
    const uint32_t outside = bitsOf(offsets > Address{last});
    const uint32_t misaligned = bitsOf((convert<uint32_t>(addresses) & (alignment - 1)) != 0);
    if (((outside | misaligned) & lanes) != 0) return false;
  }
  if (target.isLocal) {
    const Offsets lane = concatenate(kRunLanes, kRunLanes + kRun) + instruction->b * kHalf;
    places.rowBytes = frame->lanes * 4;
    places.offsets = (places.offsets & ~3U) * frame->lanes + lane * 4 + (places.offsets & 3);
  }
  return true;
}

/// The commonest case: in each run, all lanes take one element each in order, or all the same.
template <class Address, class Element>
struct Rows {
  Rows(Frame* frame, const Instruction* instruction) {
    const auto addressOf = [&](unsigned lane) {
      return read<Address>(frame, instruction->a + lane * sizeof(Address));
    };
    repeats = addressOf(0) == addressOf(1);
    const Address stride = repeats ? 0 : sizeof(Element);
    if (read<uint32_t>(frame, instruction->mask) != kAllLanes ||
        addressOf(kRun - 1) - addressOf(0) != stride * (kRun - 1))
      return;
    const OperationDetail& site = frame->sites[instruction->site];
    const auto all = read<Vector<Address, kHalf>>(frame, instruction->a);
    const auto steps =
        (convert<Address>(kRunLanes) * sizeof(Element)) & (repeats ? 0 : ~Address{0});
    if (site.access.count != 1 || site.access.alignment > sizeof(Element) ||
        __builtin_reduce_or((all.lo - steps - addressOf(0)) | (all.hi - steps - addressOf(kRun))) !=
            0)
      return;
    const Address low = addressOf(0) + site.displacement;
    const Address high = addressOf(kRun) + site.displacement;
    const Target target = targetOf(frame, instruction, site.access.space, low);
    const uint64_t bytes = stride * (kRun - 1) + sizeof(Element);
    const uint64_t last = target.window.size - bytes;
    if (target.isLocal || target.window.size < bytes || low - target.begin > last ||
        high - target.begin > last || (low | high) % sizeof(Element) != 0)
      return;
    first = target.window.base + (low - target.begin);
    second = target.window.base + (high - target.begin);
  }

  std::byte* first = nullptr;  ///< Null in any other case.
  std::byte* second = nullptr;
  bool repeats;
};

/// Half of a half's lanes.
struct Run {
  Run(const Offsets& all, uint32_t allLanes, int index)
      : offsets(readAt<Vector<uint32_t, kRun>>(reinterpret_cast<const std::byte*>(&all) +
                                               index * kRun * 4)),
        lanes(allLanes >> index * kRun & kWholeRun),
        firstLane(__builtin_ctz(lanes | 0x8000)),
        first(lanes == kWholeRun ? offsets[0] : offsets[firstLane]) {}

  bool hasStride(uint32_t bytes) const {
    if (lanes == kWholeRun) return __builtin_reduce_or(offsets - kRunLanes * bytes - first) == 0;
    return (bitsOf(offsets != (kRunLanes - firstLane) * bytes + first) & lanes) == 0;
  }

  /// Where lane 0 would be, which may be outside the memory.
  template <class Element>
  Element* start(std::byte* base) const {
    return reinterpret_cast<Element*>(reinterpret_cast<uintptr_t>(base) + first -
                                      firstLane * sizeof(Element));
  }

  Vector<uint32_t, kRun> offsets;
  uint32_t lanes;
  uint32_t firstLane;
  uint32_t first;
};

template <class Element>
[[gnu::always_inline]] inline Vector<Element, kRun> fetchRun(std::byte* base, const Run& run) {
  using Elements = Vector<Element, kRun>;
  if (run.lanes == 0) return Elements(0);
  if (run.hasStride(sizeof(Element))) {
    if (run.lanes == kWholeRun) return readAt<Elements>(base + run.first);
    return __builtin_masked_load(lanesOf<kRun>(run.lanes), run.start<Element>(base), Elements(0));
  }
  if (run.hasStride(0)) return Elements(readAt<Element>(base + run.first));
  const InMemory offsets(blend(run.lanes, run.offsets, Vector<uint32_t, kRun>(run.first)));
  Elements elements;
#pragma unroll
  for (int lane = 0; lane < kRun; ++lane) elements[lane] = readAt<Element>(base + offsets[lane]);
  return elements;
}

template <class Element>
Vector<Word<Element>, kHalf> fetch(std::byte* base, const Places& places, uint32_t lanes) {
  if constexpr (sizeof(Element) == 8) {
    if (places.rowBytes != 0) {
      return join(fetch<uint32_t>(base, places, lanes),
                  fetch<uint32_t>(base + places.rowBytes, places, lanes));
    }
  }
  return convert<Word<Element>>(concatenate(fetchRun<Element>(base, {places.offsets, lanes, 0}),
                                            fetchRun<Element>(base, {places.offsets, lanes, 1})));
}

template <class Element>
[[gnu::always_inline]] inline void putRun(std::byte* base, const Run& run,
                                          Vector<Element, kRun> elements) {
  if (run.lanes == 0) return;
  if (!run.hasStride(sizeof(Element))) {
    const InMemory offsets(run.offsets);
    const InMemory values(elements);
    for (uint32_t left = run.lanes; left != 0; left &= left - 1) {
      writeAt(base + offsets[__builtin_ctz(left)], values[__builtin_ctz(left)]);
    }
  } else if (run.lanes == kWholeRun) {
    writeAt(base + run.first, elements);
  } else {
    __builtin_masked_store(lanesOf<kRun>(run.lanes), elements, run.start<Element>(base));
  }
}

template <class Element>
void put(std::byte* base, const Places& places, uint32_t lanes,
         Vector<Word<Element>, kHalf> words) {
  if constexpr (sizeof(Element) == 8) {
    if (places.rowBytes != 0) {
      put<uint32_t>(base, places, lanes, convert<uint32_t>(words));
      return put<uint32_t>(base + places.rowBytes, places, lanes, convert<uint32_t>(words >> 32));
    }
  }
  putRun(base, {places.offsets, lanes, 0}, convert<Element>(words.lo));
  putRun(base, {places.offsets, lanes, 1}, convert<Element>(words.hi));
}

template <class Element>
uint32_t elementStride(const Places& places) {
  return places.rowBytes != 0 ? places.rowBytes * (sizeof(Element) / 4) : sizeof(Element);
}

template <class Address, class Element>
[[gnu::noinline]] LOCKSTEP_HANDLER loadScattered(const Instruction* instruction, Frame* frame) {
  if (const auto lanes = read<uint32_t>(frame, instruction->mask); lanes != 0) {
    Places places;
    if (!locate<Address, Element>(frame, instruction, lanes, places)) {
      [[clang::musttail]] return accessHalfSlowly(instruction, frame);
    }
    const OperationDetail& site = frame->sites[instruction->site];
    uint32_t result = instruction->result;
    for (unsigned element = 1;; ++element) {
      writeLanes(frame, result, lanes, fetch<Element>(places.base, places, lanes));
      if (element == site.access.count) break;
      result = offsetOfHalf(site.results[element], instruction->b);
      places.base += elementStride<Element>(places);
    }
  }
  LOCKSTEP_GO_TO(instruction + 1);
}

template <class Address, class Element>
LOCKSTEP_HANDLER load(const Instruction* instruction, Frame* frame) {
  const Rows<Address, Element> rows(frame, instruction);
  if (rows.first == nullptr) [[clang::musttail]]
    return loadScattered<Address, Element>(instruction, frame);
  using Elements = Vector<Element, kRun>;
  const auto fetchRow = [&](const std::byte* row) {
    return convert<Word<Element>>(rows.repeats ? Elements(readAt<Element>(row))
                                               : readAt<Elements>(row));
  };
  write(frame, instruction->result, concatenate(fetchRow(rows.first), fetchRow(rows.second)));
  LOCKSTEP_GO_TO(instruction + 1);
}

/// Whether the elements of colliding lanes could be stored in another order than lane by lane.
bool mayOverlapInPart(const Places& places, const ir::Access& access, uint32_t lanes) {
  if (access.count == 1 || access.alignment >= access.bytes() || places.rowBytes != 0) return false;
  const Offsets apart = places.offsets - places.offsets[__builtin_ctz(lanes)];
  const uint32_t bytes = access.bytes();
  return (bytes & (bytes - 1)) != 0 || (bitsOf((apart & (bytes - 1)) != 0) & lanes) != 0;
}

template <class Address, class Element>
[[gnu::noinline]] LOCKSTEP_HANDLER storeScattered(const Instruction* instruction, Frame* frame) {
  if (const auto lanes = read<uint32_t>(frame, instruction->mask); lanes != 0) {
    const OperationDetail& site = frame->sites[instruction->site];
    Places places;
    if (!locate<Address, Element>(frame, instruction, lanes, places) ||
        mayOverlapInPart(places, site.access, lanes)) {
      [[clang::musttail]] return accessHalfSlowly(instruction, frame);
    }
    uint32_t value = instruction->c;
    for (unsigned element = 1;; ++element) {
      put<Element>(places.base, places, lanes, read<Vector<Word<Element>, kHalf>>(frame, value));
      if (element == site.access.count) break;
      value = offsetOfHalf(site.operands[1 + element], instruction->b);
      places.base += elementStride<Element>(places);
    }
  }
  LOCKSTEP_GO_TO(instruction + 1);
}

template <class Address, class Element>
LOCKSTEP_HANDLER store(const Instruction* instruction, Frame* frame) {
  const Rows<Address, Element> rows(frame, instruction);
  if (rows.first == nullptr || rows.repeats) [[clang::musttail]]
    return storeScattered<Address, Element>(instruction, frame);
  const auto words = read<Vector<Word<Element>, kHalf>>(frame, instruction->c);
  writeAt(rows.first, convert<Element>(words.lo));
  writeAt(rows.second, convert<Element>(words.hi));
  LOCKSTEP_GO_TO(instruction + 1);
}

template <class Address, class Element>
LOCKSTEP_HANDLER loadOnce(const Instruction* instruction, Frame* frame) {
  const OperationDetail& site = frame->sites[instruction->site];
  const Address address = read<Address>(frame, instruction->a) + site.displacement;
  const Target target = targetOf(frame, instruction, site.access.space, address);
  const uint64_t offset = address - target.begin;
  if (target.isLocal || target.window.size < site.access.bytes() ||
      offset > target.window.size - site.access.bytes() ||
      (address & (site.access.alignment - 1)) != 0) {
    [[clang::musttail]] return runSlowly(instruction, frame);
  }
  for (unsigned element = 0; element < site.access.count; ++element) {
    const std::byte* place = target.window.base + offset + element * sizeof(Element);
    write(frame, site.results[element].offset, Word<Element>(readAt<Element>(place)));
  }
  LOCKSTEP_GO_TO(instruction + 1);
}

/// A block's shared memory belongs to one host thread.
LOCKSTEP_HANDLER addInShared(const Instruction* instruction, Frame* frame) {
  if (const auto lanes = read<uint32_t>(frame, instruction->mask); lanes != 0) {
    Places places;
    if (!locate<uint32_t, uint32_t>(frame, instruction, lanes, places)) {
      [[clang::musttail]] return accessHalfSlowly(instruction, frame);
    }
    const InMemory offsets(places.offsets);
    const bool hasResult = instruction->result != 0;
    for (uint32_t left = lanes; left != 0; left &= left - 1) {
      const unsigned lane = __builtin_ctz(left);
      const auto old = readAt<uint32_t>(places.base + offsets[lane]);
      writeAt(places.base + offsets[lane], old + read<uint32_t>(frame, instruction->c + 4 * lane));
      if (hasResult) write(frame, instruction->result + 4 * lane, old);
    }
  }
  LOCKSTEP_GO_TO(instruction + 1);
}

Handler chooseAtomic(const ir::Access& access) {
  const bool adds = access.atomic == ir::AtomicKind::Add && !ir::isFloat(access.number);
  return adds && access.space == ir::Space::Shared && access.elementBytes == 4 &&
                 access.alignment == 4
             ? addInShared
             : nullptr;
}

/// Other threads of the host can see global memory, so an ordered access there needs atomics.
bool needsHostAtomics(const ir::Access& access) {
  return access.order != ir::Order::Plain && ir::addressType(access.space) == ir::Type::B64;
}

template <class Element>
Handler loadOf(const ir::Access& access) {
  if (ir::addressType(access.space) == ir::Type::B64) {
    return access.perWave ? loadOnce<uint64_t, Element> : load<uint64_t, Element>;
  }
  return access.perWave ? loadOnce<uint32_t, Element> : load<uint32_t, Element>;
}

template <class Element>
Handler storeOf(const ir::Access& access) {
  return ir::addressType(access.space) == ir::Type::B64 ? store<uint64_t, Element>
                                                        : store<uint32_t, Element>;
}

[[gnu::flatten]] Handler chooseLoad(const ir::Access& access) {
  if (needsHostAtomics(access)) return nullptr;
  switch (access.elementBytes) {
    case 1:
      return access.signExtend ? loadOf<int8_t>(access) : loadOf<uint8_t>(access);
    case 2:
      return access.signExtend ? loadOf<int16_t>(access) : loadOf<uint16_t>(access);
    default:
      return access.elementBytes == 4 ? loadOf<uint32_t>(access) : loadOf<uint64_t>(access);
  }
}

[[gnu::flatten]] Handler chooseStore(const ir::Access& access) {
  if (needsHostAtomics(access) || access.space == ir::Space::Argument) return nullptr;
  switch (access.elementBytes) {
    case 1:
      return storeOf<uint8_t>(access);
    case 2:
      return storeOf<uint16_t>(access);
    default:
      return access.elementBytes == 4 ? storeOf<uint32_t>(access) : storeOf<uint64_t>(access);
  }
}

}  // namespace
}  // namespace lockstep::interpreter
