// Properties of orderBlocks() on random graphs, irreducible ones included.
#include "ir/control_flow.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/verifier.h"

namespace lockstep::ir {
namespace {

/// A block reads the clock, which leaves its origin in a trace and decides its branch.
Program randomGraph(std::mt19937& random) {
  Program program{.functions = {{.name = "kernel"}}};
  Builder b(program.functions[0], program.lanes);
  const uint32_t count = 1 + random() % 14;
  program.origins.resize(count);
  for (uint32_t block = 1; block < count; ++block) b.newBlock();
  for (uint32_t block = 0; block < count; ++block) {
    b.moveTo(block);
    b.beginInstruction(block);
    const uint32_t kind = random() % 8;
    const BlockId first = random() % count;
    const BlockId second = random() % count;
    if (kind == 0) {
      b.exit();
      continue;
    }
    const Value heads = b.ne(b.clock(), uint64_t{0});
    kind == 1 ? b.exit() : kind < 4 ? b.jump(first) : b.branch(heads, first, second);
  }
  return program;
}

/// The origins that one thread passes when the clock is a coin.
std::vector<uint32_t> trace(const Function& function, uint32_t seed) {
  std::mt19937 coin(seed);
  std::vector<uint32_t> passed;
  std::map<uint64_t, uint64_t> values;
  std::map<uint64_t, uint64_t> variables;
  for (const BasicBlock* block = function.blocks.data(); passed.size() < 60;) {
    uint64_t last = 1;
    for (const Operation& operation : block->operations) {
      const auto operand = [&](size_t index) { return values[operation.operands[index].id]; };
      if (operation.opcode == Opcode::Clock) passed.push_back(operation.origin);
      if (operation.opcode == Opcode::Set) variables[operation.immediate] = operand(0);
      if (operation.opcode == Opcode::Branch) last = operand(0);
      if (operation.results.empty()) continue;
      values[operation.results[0].id] =
          operation.opcode == Opcode::Clock      ? coin() % 2
          : operation.opcode == Opcode::Constant ? operation.immediate
          : operation.opcode == Opcode::Get
              ? variables.at(operation.immediate)
              : evaluate(pureOperationOf(operation), {}, operand(0), operand(1));
    }
    if (block->successors.empty()) break;
    block = &function.blocks[block->successors[last != 0 ? 0 : 1]];
  }
  return passed;
}

void expectOrdered(const Program& program) {
  const Function& function = program.functions[0];
  const std::vector<Loop> loops = findLoops(program, function);
  std::vector<bool> reached(function.blocks.size());
  for (BlockId from = 0; from < function.blocks.size(); ++from) {
    const BasicBlock& block = function.blocks[from];
    EXPECT_EQ(reached[from], from != 0);
    EXPECT_TRUE(block.successors.size() < 2 || block.successors[0] != block.successors[1]);
    for (const BlockId to : block.successors) {
      reached[to] = true;
      EXPECT_NE(to, 0);
      EXPECT_TRUE(to > from || block.operations.size() == 1) << "a latch only jumps";
      for (const Loop& loop : loops) {
        const bool fromInside = from >= loop.header && from <= loop.latch;
        EXPECT_TRUE(fromInside || to <= loop.header || to > loop.latch) << "a second entry";
        EXPECT_TRUE(to != loop.header || !fromInside || from == loop.latch) << "a second latch";
      }
    }
  }
  for (const Loop& loop : loops) EXPECT_TRUE(loop.polls);
}

TEST(ControlFlow, OrderingKeepsEveryPathAndItsPromises) {
  for (uint32_t seed = 0; seed < 500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Program original = randomGraph(random);
    Program ordered = original;
    orderBlocks(ordered);
    verify(ordered);
    expectOrdered(ordered);
    for (uint32_t path = 0; path < 4; ++path) {
      EXPECT_EQ(trace(ordered.functions[0], path), trace(original.functions[0], path));
    }
  }
}

}  // namespace
}  // namespace lockstep::ir
