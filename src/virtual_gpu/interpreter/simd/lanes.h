// Vectors of N lanes, where N is kHalf, or 1 for per-wave values. Only handlers.cpp includes the
// headers of this folder; all that they define is private to each of its builds.
#pragma once

#include "virtual_gpu/interpreter/handlers.h"

#define LOCKSTEP_HANDLER [[gnu::flatten]] const Instruction*
#define LOCKSTEP_GO_TO(next) [[clang::musttail]] return (next)->run((next), frame)

namespace lockstep::interpreter {
namespace {

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

template <class V>
constexpr int kLanesOf = __builtin_vectorelements(V);

template <class V>
using ElementOf = std::remove_cvref_t<decltype(V{}[0])>;

/// A b1 in each lane.
enum class Mask : uint32_t {};

constexpr uint32_t kAllLanes = ~uint32_t{0};

template <class To, class V>
Vector<To, kLanesOf<V>> convert(V vector) {
  return __builtin_convertvector(vector, Vector<To, kLanesOf<V>>);
}

template <class To, class V>
Vector<To, kLanesOf<V>> reinterpret(V vector) {
  return __builtin_bit_cast(Vector<To, kLanesOf<V>>, vector);
}

template <class V>
uint32_t bitsOf(V comparison) {
  if constexpr (kLanesOf<V> == 1) {
    return comparison[0] != 0 ? kAllLanes : 0;
  } else {
    using Bits = std::conditional_t<kLanesOf<V> == 16, uint16_t, uint32_t>;
    return __builtin_bit_cast(Bits, convert<bool>(comparison));
  }
}

template <class V>
Mask maskOf(V comparison) {
  return Mask{bitsOf(comparison)};
}

template <int N>
Vector<bool, N> lanesOf(uint32_t bits) {
  using Bits = std::conditional_t<N == 16, uint16_t, uint32_t>;
  return __builtin_bit_cast(Vector<bool, N>, static_cast<Bits>(bits));
}

template <class V>
V blend(uint32_t bits, V ifSet, V ifClear) {
  if constexpr (kLanesOf<V> == 1) {
    return bits != 0 ? ifSet : ifClear;
  } else {
    return lanesOf<kLanesOf<V>>(bits) ? ifSet : ifClear;
  }
}

/// As `comparison ? ifTrue : ifFalse`, but the comparison's elements may have any size.
template <class Comparison, class V>
V choose(Comparison comparison, V ifTrue, V ifFalse) {
  using Signed = std::conditional_t<sizeof(ElementOf<V>) == 8, int64_t, int32_t>;
  return convert<Signed>(comparison) ? ifTrue : ifFalse;
}

template <class T>
T readAt(const std::byte* place) {
  T value;
  __builtin_memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void writeAt(std::byte* place, T value) {
  __builtin_memcpy(place, &value, sizeof value);
}

template <class T>
T read(Frame* frame, uint32_t offset) {
  return readAt<T>(frame->registers() + offset);
}

template <class T>
void write(Frame* frame, uint32_t offset, T value) {
  writeAt(frame->registers() + offset, value);
}

/// Blends rather than use a masked store, from which the next load could not be forwarded.
template <class V>
void writeLanes(Frame* frame, uint32_t offset, uint32_t lanes, V value) {
  if (lanes != kAllLanes) value = blend(lanes, value, read<V>(frame, offset));
  write(frame, offset, value);
}

template <class V>
Vector<uint64_t, kLanesOf<V>> join(V low, V high) {
  return convert<uint64_t>(low) | convert<uint64_t>(high) << 32;
}

}  // namespace
}  // namespace lockstep::interpreter
