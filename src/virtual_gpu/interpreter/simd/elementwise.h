// Turns a function of vectors into a handler.
#pragma once

#include "virtual_gpu/interpreter/simd/lanes.h"

namespace lockstep::interpreter {
namespace {

template <class V>
[[gnu::always_inline]] inline auto isNan(V value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

/// How an operand is read: a vector of T, a Mask, or the instruction's rounding.
template <class T, int N>
auto readOperand(Frame* frame, const Instruction* instruction, uint32_t offset) {
  if constexpr (std::is_same_v<T, Mask>) {
    return read<uint32_t>(frame, offset);
  } else if constexpr (std::is_same_v<T, ir::Rounding>) {
    return static_cast<ir::Rounding>(instruction->c);
  } else if constexpr (std::is_same_v<T, ir::CanonicalNans>) {
    return frame->nans;
  } else {
    return read<Vector<T, N>>(frame, offset);
  }
}

/// A float result has its NaNs made canonical.
template <class V>
void writeResult(Frame* frame, const Instruction* instruction, V value) {
  if constexpr (std::is_same_v<V, Mask>) {
    write(frame, instruction->result, value);
  } else {
    if constexpr (std::is_same_v<ElementOf<V>, float>) {
      value = isNan(value) ? V(__builtin_bit_cast(float, frame->nans.f32)) : value;
    } else if constexpr (std::is_same_v<ElementOf<V>, double>) {
      value = isNan(value) ? V(__builtin_bit_cast(double, frame->nans.f64)) : value;
    }
    const uint32_t lanes = kLanesOf<V> == 1 ? kAllLanes : read<uint32_t>(frame, instruction->mask);
    writeLanes(frame, instruction->result, lanes, value);
  }
}

template <auto compute, int N, class A, class B = void, class C = void>
LOCKSTEP_HANDLER elementwise(const Instruction* instruction, Frame* frame) {
  const auto a = readOperand<A, N>(frame, instruction, instruction->a);
  if constexpr (std::is_void_v<B>) {
    writeResult(frame, instruction, compute(a));
  } else {
    const auto b = readOperand<B, N>(frame, instruction, instruction->b);
    if constexpr (std::is_void_v<C>) {
      writeResult(frame, instruction, compute(a, b));
    } else {
      const auto c = readOperand<C, N>(frame, instruction, instruction->c);
      writeResult(frame, instruction, compute(a, b, c));
    }
  }
  LOCKSTEP_GO_TO(instruction + 1);
}

template <auto compute, class... Operands>
Handler ofShape(ir::Shape shape) {
  return shape == ir::Shape::PerLane ? elementwise<compute, kHalf, Operands...>
                                     : elementwise<compute, 1, Operands...>;
}

template <class T>
LOCKSTEP_HANDLER broadcast(const Instruction* instruction, Frame* frame) {
  writeResult(frame, instruction, Vector<T, kHalf>(read<T>(frame, instruction->a)));
  LOCKSTEP_GO_TO(instruction + 1);
}

Handler choosePrimitive(Primitive primitive, ir::Type type, ir::Shape shape) {
  constexpr auto kCopy = [](auto a) { return a; };
  const bool wide = type == ir::Type::B64;
  switch (primitive) {
    case Primitive::Copy:
      return wide ? ofShape<kCopy, uint64_t>(shape) : ofShape<kCopy, uint32_t>(shape);
    case Primitive::Broadcast:
      return wide ? broadcast<uint64_t> : broadcast<uint32_t>;
  }
}

template <class T, int N>
LOCKSTEP_HANDLER permute(const Instruction* instruction, Frame* frame) {
  const auto from = read<Vector<uint32_t, N>>(frame, instruction->b) & (frame->lanes - 1);
  Vector<T, N> values;
#pragma unroll
  for (int lane = 0; lane < N; ++lane) {
    values[lane] = read<T>(frame, instruction->a + from[lane] * sizeof(T));
  }
  write(frame, instruction->result, values);
  LOCKSTEP_GO_TO(instruction + 1);
}

Handler choosePermute(ir::Type type, ir::Shape shape) {
  const bool perLane = shape == ir::Shape::PerLane;
  if (type == ir::Type::B1) return nullptr;
  if (type == ir::Type::B64) return perLane ? permute<uint64_t, kHalf> : permute<uint64_t, 1>;
  return perLane ? permute<uint32_t, kHalf> : permute<uint32_t, 1>;
}

}  // namespace
}  // namespace lockstep::interpreter
