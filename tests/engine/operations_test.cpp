// Every Pure and CrossLane operation against its definition.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>

#include "engine/kernel_builder.h"
#include "harness/gpu.h"
#include "ir/evaluate.h"
#include "support/bits.h"

namespace lockstep::ir {
namespace {

constexpr unsigned kEdges = 32;
using Edges = std::array<uint64_t, kEdges>;

// Edges of the integers and of each float format, and of the conversions between them.
constexpr Edges kEdges32{
    0,          1,          2,          31,         32,         33,         0x7c00,     0x7e01,
    0x83ff,     0x007fffff, 0x00800000, 0x01000001, 0x33000001, 0x3f000000, 0x3f800000, 0x3f808000,
    0x3fc00000, 0x40200000, 0x477ff000, 0x4f000000, 0x4f800000, 0x5f000000, 0x5f800000, 0x7f7fffff,
    0x7f800000, 0x7f800001, 0x7fffffff, 0x80000000, 0xbf333333, 0xcf000001, 0xff800000, 0xffffffff};
constexpr Edges kEdges64{
    0x0000000000000000, 0x0000000000000001, 0x0000000000000003, 0x0000000000000040,
    0x00000000ffffffff, 0x0000000100000000, 0x000fffffffffffff, 0x0010000000000000,
    0x0020000000000001, 0x36a0000000000000, 0x3fe0000000000000, 0x3ff0000000000000,
    0x3ff0000010000001, 0x3ff8000000000000, 0x4004000000000000, 0x41dfffffffe00000,
    0x41efffffffe00000, 0x43e0000000000000, 0x43f0000000000000, 0x47effffff0000000,
    0x7fefffffffffffff, 0x7ff0000000000000, 0x7ff0000000000001, 0x7fffffffffffffff,
    0x8000000000000000, 0x8000008000000001, 0xbfe6666666666666, 0xc1e0000000100000,
    0xc3e0000000000001, 0xfff0000000000000, 0xfff8000000000123, 0xffffffffffffffff};

constexpr std::array kRoundings{Rounding::NearestEven, Rounding::TowardZero, Rounding::Down,
                                Rounding::Up};

Type operandType(const PureOperation& operation, unsigned index) {
  if (operation.opcode == Opcode::Select && index == 0) return Type::B1;
  const bool shifts = operation.opcode >= Opcode::Shl && operation.opcode <= Opcode::ShrU;
  return shifts && index == 1 ? Type::B32 : operation.type;
}

/// Case n takes every pair of edges in turn, with a third that varies with both.
uint64_t operandBits(Type type, unsigned index, unsigned n) {
  const unsigned edge = (index == 0 ? n : index == 1 ? n / kEdges : n * 7 + n / kEdges) % kEdges;
  return type == Type::B1 ? edge % 2 : type == Type::B32 ? kEdges32[edge] : kEdges64[edge];
}

std::vector<PureOperation> operationsFrom(Opcode first, Opcode last,
                                          const std::vector<Type>& types) {
  std::vector<PureOperation> all;
  for (auto code = static_cast<int>(first); code <= static_cast<int>(last); ++code) {
    const auto opcode = static_cast<Opcode>(code);
    const bool rounds = opcode >= Opcode::FAdd && opcode <= Opcode::FRound;
    for (const Type type : types) {
      for (const Rounding rounding : std::span(kRoundings).first(rounds ? 4 : 1)) {
        all.push_back({opcode, type, rounding});
      }
    }
  }
  return all;
}

class Operations : public harness::OnEachEngine {
 protected:
  static constexpr unsigned kCases = kEdges * kEdges;

  void expectAsDefined(const std::vector<PureOperation>& operations) {
    expectAsDefined(operations, Shape::PerLane, 32);
    expectAsDefined(operations, Shape::PerWave, 64);
  }

  void expectAsDefined(const std::vector<PureOperation>& operations, Shape shape, unsigned lanes) {
    KernelBuilder k(lanes);
    k.program.nans = {0x7e00, 0x7fc0, 0x7fc00000, 0x7ff8000000000000};
    const Value n = shape == Shape::PerWave ? k.special(Special::BlockX) : k.thread();
    for (size_t row = 0; row < operations.size(); ++row) {
      Value result = apply(k, operations[row], n);
      if (result.type == Type::B1) result = k.select(result, k.b32(1), uint64_t{0});
      k.write(0, k.add(n, row * kCases), result.type == Type::B32 ? k.zeroExtend(result) : result);
    }

    std::vector<uint64_t> inputs;
    inputs.reserve(9 * kCases);
    for (unsigned at = 0; at < 9 * kCases; ++at) {
      inputs.push_back(
          operandBits(static_cast<Type>(at / kCases / 3), at / kCases % 3, at % kCases));
    }
    const auto results = gpu.allocate<uint64_t>(operations.size() * kCases);
    gpu.run(k.finish(),
            shape == Shape::PerWave ? harness::LaunchShape{.grid = {kCases}}
                                    : harness::LaunchShape{.block = {kCases}},
            {results, gpu.upload(inputs)});
    for (size_t row = 0; row < operations.size(); ++row) {
      compare(operations[row], k.program.nans, results.subspan(row * kCases, kCases));
    }
  }

  static Value apply(KernelBuilder& k, const PureOperation& operation, Value n) {
    const auto operand = [&](unsigned index) {
      const Type type = operandType(operation, index);
      const Value at = k.add(n, (static_cast<unsigned>(type) * 3 + index) * kCases);
      const Value bits = k.load({.elementBytes = 8, .perWave = n.shape == Shape::PerWave},
                                k.addressOf(1, at, 8))[0];
      return type == Type::B1 ? k.eq(bits, 1) : type == Type::B32 ? k.truncate(bits) : bits;
    };
    const auto [opcode, type, rounding, from, to] = operation;
    if (opcode == Opcode::Convert) return k.convert(operand(0), from, to, rounding);
    switch (infoOf(opcode).operandCount) {
      case 1:
        return k.pure(opcode, {operand(0)}, rounding);
      case 2:
        return k.pure(opcode, {operand(0), operand(1)}, rounding);
      default:
        return k.pure(opcode, {operand(0), operand(1), operand(2)}, rounding);
    }
  }

  static void compare(const PureOperation& operation, const CanonicalNans& nans,
                      std::span<const uint64_t> results) {
    for (unsigned n = 0; n < kCases; ++n) {
      const auto bits = [&](unsigned index) {
        return operandBits(operandType(operation, index), index, n);
      };
      const uint64_t expected = evaluate(operation, nans, bits(0), bits(1), bits(2));
      if (results[n] == expected) continue;
      FAIL() << fmt::format("{} b{} (rounding {}, {} to {}) of {:#x} {:#x} {:#x}: {:#x}, not {:#x}",
                            infoOf(operation.opcode).text, bitWidth(operation.type),
                            static_cast<int>(operation.rounding), static_cast<int>(operation.from),
                            static_cast<int>(operation.to), bits(0), bits(1), bits(2), results[n],
                            expected);
    }
  }

  /// Runs one wave, and gives what `make` computes in each lane.
  std::vector<uint64_t> inEachLane(unsigned lanes,
                                   const std::function<Value(KernelBuilder&)>& make) {
    KernelBuilder k(lanes);
    const Value value = make(k);
    k.write(0, k.thread(), value.type == Type::B32 ? k.zeroExtend(value) : value);
    const auto results = gpu.allocate<uint64_t>(lanes);
    gpu.run(k.finish(), {.block = {lanes}}, {results});
    return {results.begin(), results.end()};
  }

  void expectInEachLane(const std::function<Value(KernelBuilder&)>& make,
                        const std::function<uint64_t(unsigned lane, unsigned lanes)>& expected) {
    for (const unsigned lanes : {32, 64}) {
      const std::vector<uint64_t> results = inEachLane(lanes, make);
      for (unsigned lane = 0; lane < lanes; ++lane) {
        ASSERT_EQ(results[lane], expected(lane, lanes)) << "lane " << lane << " of " << lanes;
      }
    }
  }
};
LOCKSTEP_TEST_ON_EACH_ENGINE(Operations);

TEST_P(Operations, Integers) {
  expectAsDefined(operationsFrom(Opcode::Add, Opcode::BitReverse, {Type::B32, Type::B64}));
  expectAsDefined(operationsFrom(Opcode::Eq, Opcode::Select, {Type::B32, Type::B64}));
  expectAsDefined({{Opcode::SignExtend},
                   {Opcode::ZeroExtend},
                   {Opcode::Truncate, Type::B64},
                   {Opcode::Join},
                   {Opcode::High, Type::B64}});
}

TEST_P(Operations, Logic) {
  auto all = operationsFrom(Opcode::And, Opcode::Not, {Type::B1});
  for (const Opcode opcode : {Opcode::Eq, Opcode::Ne, Opcode::Select})
    all.push_back({opcode, Type::B1});
  expectAsDefined(all);
}

TEST_P(Operations, Floats) {
  expectAsDefined(operationsFrom(Opcode::FAdd, Opcode::FUnordered, {Type::B32, Type::B64}));
}

TEST_P(Operations, Conversions) {
  std::vector<PureOperation> all;
  for (int pair = 0; pair < 64; ++pair) {
    const auto from = static_cast<Number>(pair / 8);
    const auto to = static_cast<Number>(pair % 8);
    if (!isFloat(from) && !isFloat(to)) continue;
    for (const Rounding rounding : kRoundings) {
      all.push_back({Opcode::Convert, typeOf(from), rounding, from, to});
    }
  }
  expectAsDefined(all);
}

TEST_P(Operations, IgnoreTheHostsFloatMode) {
  constexpr unsigned kFlushAndRoundUp = 0x8040 | 0x4000;
  const unsigned usual = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(usual | kFlushAndRoundUp);
  expectAsDefined({{Opcode::FAdd}, {Opcode::FMul, Type::B64}}, Shape::PerLane, 64);
  EXPECT_EQ(__builtin_ia32_stmxcsr() & kFlushAndRoundUp, kFlushAndRoundUp);
  __builtin_ia32_ldmxcsr(usual);
}

TEST_P(Operations, BallotAndLaneBit) {
  expectInEachLane([](auto& k) { return k.ballot(k.eq(k.bitAnd(k.thread(), 3), 1)); },
                   [](unsigned, unsigned lanes) { return 0x2222222222222222 & lowBits(lanes); });
  expectInEachLane([](auto& k) { return k.ballot(k.b1(true)); },
                   [](unsigned, unsigned lanes) { return lowBits(lanes); });
  expectInEachLane(
      [](auto& k) {
        return k.select(k.laneBit(k.constant(k.maskType(), 0x500000003)), k.b32(7), 9);
      },
      [](unsigned lane, unsigned) { return lane < 2 || lane == 32 || lane == 34 ? 7 : 9; });
}

TEST_P(Operations, Permute) {
  expectInEachLane([](auto& k) { return k.permute(k.mul(k.thread(), 3), k.add(k.thread(), 5)); },
                   [](unsigned lane, unsigned lanes) { return (lane + 5) % lanes * 3; });
  expectInEachLane([](auto& k) { return k.permute(k.join(k.b32(1), k.thread()), k.b32(63)); },
                   [](unsigned, unsigned lanes) { return uint64_t{lanes - 1} << 32 | 1; });
}

TEST_P(Operations, PermuteToLetsTheHighestSenderWin) {
  expectInEachLane(
      [](auto& k) { return k.permuteTo(k.thread(), k.shrU(k.thread(), 1)); },
      [](unsigned lane, unsigned lanes) { return lane < lanes / 2 ? 2 * lane + 1 : 0; });
}

TEST_P(Operations, Match) {
  expectInEachLane([](auto& k) { return k.match(k.join(k.b32(9), k.shrU(k.thread(), 2))); },
                   [](unsigned lane, unsigned) { return uint64_t{0xf} << (lane & ~3U); });
}

TEST_P(Operations, ReduceFoldsEachLanesOwnMask) {
  expectInEachLane(
      [](auto& k) {
        const Value below = k.sub(k.shl(k.constant(k.maskType(), 1), k.thread()), 1);
        return k.reduce(Opcode::Add, k.add(k.thread(), 1), below);
      },
      [](unsigned lane, unsigned) { return lane * (lane + 1) / 2; });
}

}  // namespace
}  // namespace lockstep::ir
