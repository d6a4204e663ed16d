#include <algorithm>

#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

/// Inlining may multiply the operations by this much, and add this many on top.
constexpr size_t kGrowth = 3;
constexpr size_t kAllowance = 10'000;
/// The sizes up to which a function with several callers is inlined, tried in turn.
constexpr size_t kSizeLimits[] = {1'000'000, 3'000, 300, 0};
/// Of nested inlined calls.
constexpr unsigned kMaxHeight = 64;

struct Calls {
  size_t operations = 0;
  std::vector<uint32_t> callees;  ///< Once for each call.
  std::vector<uint32_t> callers;
};

std::vector<Calls> findCalls(const ir::Program& program) {
  std::vector<Calls> calls(program.functions.size());
  for (uint32_t index = 0; index < calls.size(); ++index) {
    for (const ir::BasicBlock& block : program.functions[index].blocks) {
      calls[index].operations += block.operations.size();
      for (const ir::Operation& operation : block.operations) {
        for (const uint32_t callee : ir::calleesOf(program, operation)) {
          calls[index].callees.push_back(callee);
          calls[callee].callers.push_back(index);
        }
      }
    }
  }
  return calls;
}

/// Those that do not lead to recursion, each after its callees.
std::vector<uint32_t> orderFromLeaves(const std::vector<Calls>& calls) {
  std::vector<uint32_t> order;
  std::vector<size_t> awaited;
  for (uint32_t index = 0; index < calls.size(); ++index) {
    if (awaited.emplace_back(calls[index].callees.size()) == 0) order.push_back(index);
  }
  for (size_t at = 0; at < order.size(); ++at) {
    for (const uint32_t caller : calls[order[at]].callers) {
      if (--awaited[caller] == 0) order.push_back(caller);
    }
  }
  return order;
}

}  // namespace

std::vector<bool> chooseRoutines(const ir::Program& program) {
  const std::vector<Calls> calls = findCalls(program);
  const std::vector<uint32_t> order = orderFromLeaves(calls);
  std::vector<bool> routines;
  for (const size_t limit : kSizeLimits) {
    routines.assign(calls.size(), true);
    std::vector<size_t> sizes(calls.size());
    std::vector<unsigned> heights(calls.size());
    const auto measure = [&](uint32_t index) {
      sizes[index] = calls[index].operations;
      for (const uint32_t callee : calls[index].callees) {
        if (routines[callee]) continue;
        sizes[index] += sizes[callee];
        heights[index] = std::max(heights[index], heights[callee] + 1);
      }
      return sizes[index];
    };
    for (const uint32_t index : order) {
      const bool isLarge = measure(index) > limit && calls[index].callers.size() > 1;
      routines[index] = index == 0 || isLarge || heights[index] == kMaxHeight;
    }
    size_t before = 0;
    size_t after = 0;
    for (uint32_t index = 0; index < calls.size(); ++index) {
      before += calls[index].operations;
      if (routines[index]) after += measure(index);
    }
    if (after <= kGrowth * before + kAllowance) break;
  }
  return routines;
}

}  // namespace lockstep::jit
