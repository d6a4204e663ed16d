#pragma once

#include <functional>

#include "ir/builder.h"

namespace lockstep::ir {

/// The base that lets a program exist before the Builder that refers to it.
struct ProgramUnderTest {
  ProgramUnderTest(unsigned lanes, Divergence divergence) {
    program.lanes = lanes;
    program.divergence = divergence;
    program.functions.reserve(16);  // Builders hold references to them.
    program.functions.emplace_back().name = "kernel";
  }

  Program program;
};

/// Builds kernels whose arguments are all b64.
class KernelBuilder : public ProgramUnderTest, public Builder {
 public:
  using Body = std::function<void()>;

  explicit KernelBuilder(unsigned lanes = 32, Divergence divergence = Divergence::ByBranch)
      : ProgramUnderTest(lanes, divergence), Builder(program.functions[0], lanes) {}

  Program finish() {
    exit();
    return program;
  }

  Value argument(unsigned index) {
    return load({.space = Space::Argument, .elementBytes = 8, .perWave = true}, b32(8 * index))[0];
  }

  Value thread() { return special(Special::ThreadX); }

  Value addressOf(unsigned buffer, Value index, unsigned bytes = 4) {
    return add(argument(buffer), mul(zeroExtend(index), bytes));
  }

  Value read(unsigned buffer, Value index, Type type = Type::B32, Order order = Order::Plain) {
    const uint8_t bytes = bitWidth(type) / 8;
    return load({.elementBytes = bytes, .order = order}, addressOf(buffer, index, bytes))[0];
  }

  void write(unsigned buffer, Value index, Value value, Order order = Order::Plain) {
    const uint8_t bytes = bitWidth(value.type) / 8;
    store({.elementBytes = bytes, .order = order}, addressOf(buffer, index, bytes), {&value, 1});
  }

  void when(Value condition, const Body& then, const Body& otherwise = [] {}) {
    const BlockId first = newBlock();
    const BlockId second = newBlock();
    const BlockId after = newBlock();
    branch(condition, first, second);
    for (const BlockId block : {first, second}) {
      moveTo(block);
      (block == first ? then : otherwise)();
      if (!isTerminated()) jump(after);
    }
    moveTo(after);
  }

  /// Runs `body` until it gives false.
  void repeat(const std::function<Value()>& body) {
    const BlockId start = newBlock();
    const BlockId after = newBlock();
    jump(start);
    moveTo(start);
    branch(body(), start, after);
    moveTo(after);
  }

  Tally synchronise(uint32_t id = 0, uint32_t threads = 0) {
    return barrier(b32(id), b32(threads), b1(false));
  }
};

}  // namespace lockstep::ir
