#include "isa/ptx/kernel_layout.h"

#include <algorithm>
#include <limits>

#include "support/bits.h"

namespace lockstep::ptx {
namespace {

constexpr uint64_t kStackAlignment = 16;
constexpr uint64_t kDynamicSharedAlignment = 16;

uint32_t saturated(uint64_t size) {
  return std::min<uint64_t>(size, std::numeric_limits<uint32_t>::max());
}

class LayoutBuilder {
 public:
  LayoutBuilder(const Syntax& syntax, const Usage& usage, uint32_t kernel)
      : syntax_(syntax), usage_(usage), kernel_(kernel) {}

  KernelLayout build() && {
    layout_.info.name = syntax_.functions[kernel_].name;
    orderFunctions();
    placeFrames();
    placeArguments();
    placeSharedVariables();
    readBlockLimits();
    readClusterLimits();
    layout_.seesRanks = anyFunction(&FunctionUsage::seesRanks);
    return std::move(layout_);
  }

 private:
  bool anyFunction(bool FunctionUsage::* flag) const {
    return std::ranges::any_of(layout_.functions,
                               [&](uint32_t index) { return usage_.functions[index].*flag; });
  }

  std::vector<uint32_t> calleesOf(uint32_t function) {
    const FunctionUsage& usage = usage_.functions[function];
    std::vector<uint32_t> callees(usage.callees.begin(), usage.callees.end());
    for (const CallShape& shape : usage.indirectCalls) {
      const auto found = usage_.indirectTargets.find(shape);
      if (found == usage_.indirectTargets.end()) continue;
      for (const uint32_t target : found->second) {
        layout_.placements[target].calledIndirectly = true;
        callees.push_back(target);
      }
    }
    return callees;
  }

  /// Reverse postorder, with a stack of its own because call chains have no bound.
  void orderFunctions() {
    std::vector<std::pair<uint32_t, std::vector<uint32_t>>> path{{kernel_, calleesOf(kernel_)}};
    std::set<uint32_t> seen{kernel_};
    while (!path.empty()) {
      auto& [function, unvisited] = path.back();
      if (unvisited.empty()) {
        layout_.functions.push_back(function);
        path.pop_back();
        continue;
      }
      const uint32_t callee = unvisited.back();
      unvisited.pop_back();
      if (seen.insert(callee).second) path.emplace_back(callee, calleesOf(callee));
    }
    std::ranges::reverse(layout_.functions);
    for (uint32_t position = 0; position < layout_.functions.size(); ++position) {
      layout_.placements[layout_.functions[position]].position = position;
    }
  }

  /// Each frame starts where the deepest of its callers' ends.
  void placeFrames() {
    uint64_t deepest = 0;
    bool recursive = false;
    bool calleesHaveFrames = false;
    for (const uint32_t function : layout_.functions) {
      const Frame& frame = usage_.functions[function].frame;
      KernelLayout::Placement& caller = layout_.placements[function];
      caller.frameStart = alignUp(caller.frameStart, frame.alignment);
      const uint64_t end = caller.frameStart + frame.bytes;
      deepest = std::max(deepest, end);
      calleesHaveFrames |= function != kernel_ && frame.bytes != 0;
      for (const uint32_t index : calleesOf(function)) {
        KernelLayout::Placement& callee = layout_.placements[index];
        recursive |= callee.position <= caller.position;
        callee.frameStart = std::max(callee.frameStart, end);
      }
    }
    layout_.passesStackPointer =
        (recursive && calleesHaveFrames) || anyFunction(&FunctionUsage::movesStack);
    layout_.info.dynamicStack = layout_.passesStackPointer;
    layout_.info.localBytes = saturated(alignUp(deepest, kStackAlignment));
  }

  /// Puts a variable at `end`, which moves past it.
  uint32_t place(uint32_t index, uint64_t& end) {
    const Variable& variable = syntax_.variables[index];
    const uint64_t offset = alignUp(end, variable.alignment);
    end = offset + variable.size;
    return layout_.offsets[index] = saturated(offset);
  }

  void placeArguments() {
    uint64_t end = 0;
    for (const Formal& formal : syntax_.functions[kernel_].signature.parameters) {
      layout_.info.parameters.push_back({place(formal.home.index, end), saturated(formal.bytes)});
    }
    if (anyFunction(&FunctionUsage::readsLaunchTail)) {
      end = alignUp(end, alignof(LaunchTail));
      layout_.launchTail = saturated(end);
      end += sizeof(LaunchTail);
    }
    layout_.info.argumentBytes = saturated(end);
  }

  void placeSharedVariables() {
    std::set<uint32_t> fixed;
    std::set<uint32_t> dynamic;
    for (const uint32_t function : layout_.functions) {
      for (const uint32_t index : usage_.functions[function].sharedVariables) {
        (syntax_.variables[index].isDefined() ? fixed : dynamic).insert(index);
      }
    }
    uint64_t end = anyFunction(&FunctionUsage::usesReservedShared) ? kReservedSharedBytes : 0;
    for (const uint32_t index : fixed) place(index, end);
    for (const uint32_t index : dynamic) {
      end = alignUp(end, std::max(syntax_.variables[index].alignment, kDynamicSharedAlignment));
    }
    for (const uint32_t index : dynamic) layout_.offsets[index] = saturated(end);
    layout_.info.staticSharedBytes = saturated(end);
  }

  std::optional<Dim3> extentOf(std::string_view directive) const {
    const auto& directives = syntax_.functions[kernel_].directives;
    const auto found = directives.find(directive);
    if (found == directives.end() || found->second.empty()) return {};
    std::vector<uint32_t> extent = found->second;
    extent.resize(3, 1);
    return Dim3{extent[0], extent[1], extent[2]};
  }

  void readBlockLimits() {
    ir::KernelInfo& info = layout_.info;
    info.requiredBlock = extentOf("reqntid");
    for (const std::optional<Dim3>& limit : {extentOf("maxntid"), info.requiredBlock}) {
      if (limit)
        info.maxThreadsPerBlock = std::min(info.maxThreadsPerBlock, saturated(limit->volume()));
    }
  }

  void readClusterLimits() {
    const auto& directives = syntax_.functions[kernel_].directives;
    ir::KernelInfo& info = layout_.info;
    info.requiredCluster = extentOf("reqnctapercluster");
    info.maxBlocksPerCluster = extentOf("maxclusterrank").value_or(Dim3{UINT32_MAX}).x;
    info.needsCluster = directives.contains("explicitcluster");
    info.countsClusters = directives.contains("blocksareclusters");
  }

  const Syntax& syntax_;
  const Usage& usage_;
  uint32_t kernel_;
  KernelLayout layout_;
};

}  // namespace

KernelLayout layOutKernel(const Syntax& syntax, const Usage& usage, uint32_t kernel) {
  return LayoutBuilder(syntax, usage, kernel).build();
}

}  // namespace lockstep::ptx
