// Kernels that take the JIT's special ways. Each test asks which way was chosen, and then holds the
// results against plain C++.
#include <cstring>
#include <numeric>

#include "engine/kernel_builder.h"
#include "harness/gpu.h"
#include "ir/control_flow.h"
#include "virtual_gpu/jit/pipeline.h"

namespace lockstep::jit {
namespace {

using ir::KernelBuilder;
using ir::Value;

constexpr unsigned kAvx512RegisterBytes = 2048;
constexpr uint32_t kThreads = 128;

class KernelShapes : public testing::Test {
 public:
  AnalysedFunction analysed(Dim3 block = {kThreads}) {
    program = k.finish();
    ordered = program;
    ir::orderBlocks(ordered);
    return std::move(prepareKernel(ordered, {block, 0, 16}, kAvx512RegisterBytes)[0]);
  }

  void expectOutput(const std::function<uint32_t(uint32_t)>& expected, Dim3 block = {kThreads}) {
    std::iota(input.begin(), input.end(), 100);
    gpu.run(program, {.block = block, .sharedBytes = 1024}, {input, output});
    for (uint32_t at = 0; at < output.size(); ++at) ASSERT_EQ(output[at], expected(at)) << at;
  }

  static const Node& first(const Graph& graph, Op op) {
    for (const Block& block : graph.blocks) {
      for (const NodeId id : block.body) {
        if (graph[id].op == op) return graph[id];
      }
    }
    throw std::logic_error("the kernel has no such node");
  }

  /// Writes the sum of the input from `begin` up to `end`.
  void sumRow(Value begin, Value end) {
    const ir::Variable at = k.newVariable(Type::B32);
    const ir::Variable limit = k.newVariable(Type::B32);
    const ir::Variable sum = k.newVariable(Type::B32);
    k.set(at, begin);
    k.set(limit, end);
    k.set(sum, k.b32(0));
    k.repeat([&] {
      k.set(sum, k.add(k.get(sum), k.read(0, k.get(at))));
      k.set(at, k.add(k.get(at), 1));
      return k.ltU(k.get(at), k.get(limit));
    });
    k.write(1, k.thread(), k.get(sum));
  }

  KernelBuilder k;
  ir::Program program;
  ir::Program ordered;
  harness::Gpu gpu{harness::Engine::Jit};
  std::span<uint32_t> input = gpu.allocate<uint32_t>(kThreads * kThreads);
  std::span<uint32_t> output = gpu.allocate<uint32_t>(kThreads);
};

TEST_F(KernelShapes, AnElementWiseKernelGetsWideWaves) {
  k.write(1, k.thread(), k.mul(k.read(0, k.thread()), 3));
  EXPECT_EQ(analysed().graph.lanes(), 64);
  expectOutput([](uint32_t at) { return 3 * (100 + at); });
}

TEST_F(KernelShapes, AKernelThatSeesItsLaneKeepsItsWaves) {
  k.write(1, k.thread(), k.special(ir::Special::Lane));
  EXPECT_EQ(analysed().graph.lanes(), 32);
  expectOutput([](uint32_t at) { return at % 32; });
}

TEST_F(KernelShapes, WideWavesStoreWithGapsUnderAMask) {
  k.when(k.ltU(k.thread(), 50), [&] { k.write(1, k.mul(k.thread(), 2), k.thread()); });
  EXPECT_EQ(analysed().graph.lanes(), 64);
  expectOutput([](uint32_t at) { return at % 2 == 0 && at < 100 ? at / 2 : 0; });
}

TEST_F(KernelShapes, AWalkAlongEachLanesRowGetsNarrowWaves) {
  const ir::Variable at = k.newVariable(Type::B32);
  k.set(at, k.b32(0));
  k.repeat([&] {
    const Value row = k.mul(k.thread(), k.special(ir::Special::GridSizeX));
    k.write(1, k.thread(), k.read(0, k.add(row, k.get(at))));
    k.set(at, k.add(k.get(at), 1));
    return k.ltU(k.get(at), 5);
  });
  EXPECT_EQ(analysed().graph.lanes(), 16);
  expectOutput([](uint32_t at) { return 104 + at; });
}

TEST_F(KernelShapes, RowsOfDifferentLengthsGoOneLaneAtATime) {
  const Value begin = k.mul(k.thread(), k.thread());
  sumRow(begin, k.add(k.add(begin, k.bitAnd(k.thread(), 3)), 1));
  const AnalysedFunction kernel = analysed();
  EXPECT_TRUE(kernel.analysis.isUniform(first(kernel.graph, Op::Load).operands[0]));
  expectOutput([](uint32_t at) {
    const uint32_t count = at % 4 + 1;
    return count * (100 + at * at) + count * (count - 1) / 2;
  });
}

TEST_F(KernelShapes, ANarrowBlockGivesAnAddressForEachRow) {
  const Value row = k.mul(k.special(ir::Special::ThreadY), k.special(ir::Special::GridSizeX));
  const Value own = k.add(k.mul(k.special(ir::Special::ThreadY), 16), k.thread());
  k.write(1, own, k.read(0, k.add(row, k.thread())));
  const AnalysedFunction kernel = analysed({16, 8});
  EXPECT_EQ(kernel.analysis[first(kernel.graph, Op::Load).operands[0]].run, 16);
  expectOutput([](uint32_t at) { return 100 + at / 16 + at % 16; }, {16, 8});
}

TEST_F(KernelShapes, ClampedRowsReadTheirEdgeAgain) {
  const Value row = k.special(ir::Special::ThreadY);
  const Value column = k.binary(ir::Opcode::MinU, k.add(k.thread(), row), 18);
  k.write(1, k.add(k.mul(row, 16), k.thread()), k.read(0, k.add(k.mul(row, 40), column)));
  const AnalysedFunction kernel = analysed({16, 8});
  EXPECT_TRUE(kernel.analysis[first(kernel.graph, Op::Load).operands[0]].isVarying());
  expectOutput([](uint32_t at) { return 100 + at / 16 * 40 + std::min(at % 16 + at / 16, 18U); },
               {16, 8});
}

TEST_F(KernelShapes, LoadsMayOverlapByPartOfAnElement) {
  k.write(1, k.thread(), k.load({}, k.addressOf(0, k.thread(), 3))[0]);
  analysed();
  expectOutput([&](uint32_t at) {
    uint32_t word = 0;
    std::memcpy(&word, &std::as_bytes(input)[3 * at], sizeof word);
    return word;
  });
}

TEST_F(KernelShapes, NoLanesWaitAtAFailedCheckWhileOthersReachABarrier) {
  const BlockId passed = k.newBlock();
  const BlockId failed = k.newBlock();
  const BlockId last = k.newBlock();
  k.branch(k.ltU(k.read(0, k.thread()), 1000), passed, failed);
  k.moveTo(failed);
  k.trap(ir::TrapReason::Requested);
  k.moveTo(passed);
  k.synchronise();
  k.jump(last);
  k.moveTo(last);
  k.write(1, k.thread(), k.thread());
  EXPECT_FALSE(analysed().analysis.maySplit);
  expectOutput([](uint32_t at) { return at; });
}

TEST_F(KernelShapes, ASharedAddressMayComeFromAnEarlierBlock) {
  const ir::Variable place = k.newVariable(Type::B32);
  k.set(place, k.add(k.mul(k.thread(), 4), 64));
  k.when(k.ltU(k.thread(), 100), [&] {
    k.store({.space = ir::Space::Shared}, k.get(place), std::array{k.thread()});
    k.write(1, k.thread(), k.load({.space = ir::Space::Shared}, k.get(place))[0]);
  });
  analysed();
  expectOutput([](uint32_t at) { return at < 100 ? at : 0; });
}

TEST_F(KernelShapes, AWideIndexIsComparedWithAnyLimit) {
  constexpr uint64_t kStart = (uint64_t{1} << 32) - 50;
  const Value index = k.add(k.zeroExtend(k.thread()), kStart);
  const Value limit = k.argument(1);
  Value bits = k.b32(0);
  for (const Value holds :
       {k.ltU(index, limit), k.leU(index, limit), k.ltU(limit, index), k.leU(limit, index)}) {
    bits = k.add(k.mul(bits, 2), k.select(holds, k.b32(1), 0));
  }
  k.write(0, k.thread(), bits);
  analysed();
  for (const uint64_t given : {uint64_t{0}, kStart - 1, kStart, kStart + 31, kStart + 64,
                               kStart + 70, kStart << 8, uint64_t{1} << 63, ~uint64_t{0}}) {
    gpu.run(program, {.block = {kThreads}}, {output, given});
    for (uint32_t at = 0; at < kThreads; ++at) {
      const uint64_t own = kStart + at;
      ASSERT_EQ(output[at], own < given ? 0b1100 : own == given ? 0b0101 : 0b0011) << given;
    }
  }
}

TEST_F(KernelShapes, TheBlocksSizeAmongTheArgumentsIsAConstant) {
  k.program.blockSizeOffsets = {8};
  const Value width = k.load({.space = ir::Space::Argument, .elementBytes = 2}, k.b32(10))[0];
  k.write(0, k.thread(), width);
  const AnalysedFunction kernel = analysed({16, 8});
  EXPECT_TRUE(kernel.graph.isConstant(first(kernel.graph, Op::Store).operands[1], 8));
}

TEST_F(KernelShapes, ProductsWithOneAAreFused) {
  const ir::MatrixProduct product{
      .m = 16, .n = 8, .k = 16, .a = ir::Element::S8, .b = ir::Element::S8};
  const Value ones = k.b32(0x01010101);
  std::vector<Value> results;
  Value total = k.b32(0);
  for (uint32_t tile = 0; tile < 3; ++tile) {
    const Value sum = k.b32(tile);
    const std::vector<Value> sums = k.multiply(
        product, std::array{ones, ones, k.b32(0x01010101 * (tile + 1)), sum, sum, sum, sum});
    results.push_back(sums[tile]);
  }
  for (const Value result : results) total = k.add(k.mul(total, 100), result);
  k.write(1, k.thread(), total);
  EXPECT_EQ(
      std::bit_cast<ir::MatrixProduct>(first(analysed().graph, Op::MatrixProduct).immediate).n, 24);
  expectOutput([](uint32_t) { return 16'33'50; });
}

}  // namespace
}  // namespace lockstep::jit
