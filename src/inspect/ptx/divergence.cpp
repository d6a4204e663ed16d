// A register varies between a wave's lanes if it comes from the thread's identity, from one that
// varies, or from the two sides of a divergent branch. That is grown to a fixed point; a branch on
// anything else is uniform.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "inspect/ptx/function_code.h"

namespace lockstep::inspection {
namespace {

using Kind = ptx::Operand::Kind;

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool hasModifier(const ptx::Statement& statement, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(statement.modifiers, [&](auto each) { return isAmong(each, words); });
}

bool namesLaneData(const ptx::Syntax& syntax, const ptx::Operand& operand) {
  if (operand.kind == Kind::Special) {
    return operand.name == "%tid" || operand.name.starts_with("%lane");
  }
  if (operand.kind == Kind::Variable) {
    const ptx::StateSpace space = syntax.variables[operand.index].space;
    return space == ptx::StateSpace::Local || space == ptx::StateSpace::CallParameter;
  }
  return std::ranges::any_of(operand.elements,
                             [&](const auto& element) { return namesLaneData(syntax, element); });
}

bool alwaysVaries(const ptx::Syntax& syntax, const ptx::Statement& statement) {
  return isAmong(statement.name, {"atom", "call", "elect", "mbarrier", "mma", "wmma", "wgmma",
                                  "ldmatrix", "movmatrix", "alloca", "addc", "subc", "madc"}) ||
         (statement.name == "shfl" && !hasModifier(statement, {"idx"})) ||
         hasModifier(statement, {"local"}) ||
         std::ranges::any_of(statement.operands,
                             [&](const auto& operand) { return namesLaneData(syntax, operand); });
}

/// A vote gives the same to all lanes, unless they name different groups.
bool neverVaries(const ptx::Statement& statement, const RegisterSet& varying) {
  if (statement.guard) return false;
  if (isAmong(statement.name, {"bar", "barrier"})) return true;
  if (!isAmong(statement.name, {"vote", "redux"}) || statement.operands.empty()) return false;
  const ptx::Operand& mask = statement.operands.back();
  return !hasModifier(statement, {"sync"}) || mask.kind != Kind::Register ||
         !varying.contains(mask.index);
}

bool isBranch(const ptx::Statement& statement) {
  return statement.name == "brx" ||
         (statement.guard && isAmong(statement.name, {"bra", "ret", "exit"}));
}

class Divergence {
 public:
  Divergence(const ptx::Syntax& syntax, const FunctionCode& code, std::span<const RegisterSet> live)
      : code_(code),
        graph_(code.graph),
        live_(live),
        merges_(graph_.postDominators()),
        varying_(code.function.registers.size()) {
    for (const ptx::Formal& formal : code.function.signature.parameters) {
      if (formal.home.kind == Kind::Register) varying_.insert(formal.home.index);
      for (const ptx::Operand& element : formal.home.elements) varying_.insert(element.index);
    }
    for (uint32_t index = 0; index < code.uses.size(); ++index) {
      if (alwaysVaries(syntax, code.function.statements[index])) varyResults(index);
    }
    while (spread()) {
    }
  }

  void mark(std::span<InspectedInstruction> instructions) const {
    for (uint32_t index = 0; index < instructions.size(); ++index) {
      if (callsApart(code_.function.statements[index])) {
        instructions[index].notes.push_back(
            {"divergent", "divergent call: one for each distinct pointer among the lanes"});
      }
      if (!isBranch(code_.function.statements[index])) continue;
      if (const auto region = regions_.find(index); region != regions_.end()) {
        markDivergent(index, region->second, instructions);
      } else {
        instructions[index].notes.push_back({"uniform", "uniform branch"});
      }
    }
  }

 private:
  /// For each block between a branch and its merge point, a bit for each side that leads there.
  using Region = std::map<uint32_t, uint64_t>;

  bool callsApart(const ptx::Statement& statement) const {
    return statement.name == "call" && !hasModifier(statement, {"uni"}) &&
           std::ranges::any_of(statement.operands, [&](const ptx::Operand& callee) {
             return callee.kind == Kind::Register && varying_.contains(callee.index);
           });
  }

  void varyResults(uint32_t index) {
    for (const uint32_t written : code_.uses[index].writes) varying_.insert(written);
  }

  bool spread() {
    const RegisterSet before = varying_;
    for (uint32_t index = 0; index < code_.uses.size(); ++index) {
      const ptx::Statement& statement = code_.function.statements[index];
      const auto varies = [&](uint32_t read) { return varying_.contains(read); };
      if (neverVaries(statement, varying_) || std::ranges::none_of(code_.uses[index].reads, varies))
        continue;
      varyResults(index);
      if (isBranch(statement) && !hasModifier(statement, {"uni"}) && !regions_.contains(index)) {
        varyAtJoins(index, regions_[index] = regionOf(index));
      }
    }
    return varying_ != before;
  }

  Region regionOf(uint32_t branch) const {
    Region region;
    if (graph_.next[branch].size() < 2) return region;
    const uint32_t start = graph_.blockOf[branch];
    for (uint64_t side = 1; const uint32_t first : graph_.blocks[start].successors) {
      for (Indices pending{first}; !pending.empty();) {
        const uint32_t block = pending.back();
        pending.pop_back();
        if (block == merges_[start]) continue;
        const uint64_t known = std::exchange(region[block], region[block] | side);
        if ((known & side) != 0 || block == start) continue;
        const Indices& successors = graph_.blocks[block].successors;
        pending.insert(pending.end(), successors.begin(), successors.end());
      }
      side = std::rotl(side, 1);
    }
    return region;
  }

  /// Lanes that took different sides, or left a loop on different trips, bring different values.
  void varyAtJoins(uint32_t branch, const Region& region) {
    const uint32_t start = graph_.blockOf[branch];
    RegisterSet brought(code_.function.registers.size());
    if (merges_[start] != kNowhere) brought = live_[merges_[start]];
    for (const auto& [block, sides] : region) {
      const auto comesFromFewerSides = [&](uint32_t from) {
        return from == start || (region.contains(from) && region.at(from) != sides);
      };
      if (!std::has_single_bit(sides) &&
          std::ranges::any_of(graph_.predecessors[block], comesFromFewerSides)) {
        brought.insertAll(live_[block]);
      }
    }
    for (const auto& [block, sides] : region) {
      for (uint32_t index = graph_.blocks[block].first; index < graph_.blocks[block].end; ++index) {
        for (const uint32_t written : code_.uses[index].writes) {
          if (brought.contains(written)) varying_.insert(written);
        }
      }
    }
  }

  void markDivergent(uint32_t branch, const Region& region,
                     std::span<InspectedInstruction> instructions) const {
    for (const auto& [block, sides] : region) {
      for (uint32_t index = graph_.blocks[block].first; index < graph_.blocks[block].end; ++index) {
        ++instructions[index].maskDepth;
      }
    }
    const uint32_t merge = region.empty() ? kNowhere : merges_[graph_.blockOf[branch]];
    if (merge == kNowhere) {
      instructions[branch].notes.push_back({"divergent", "divergent branch"});
      return;
    }
    const uint32_t point = graph_.blocks[merge].first;
    instructions[branch].notes.push_back(
        {"divergent",
         fmt::format("divergent branch; lanes merge at {}", instructions[point].position),
         {point}});
    instructions[point].notes.push_back(
        {"merge",
         fmt::format("merge point of the branch at {}", instructions[branch].position),
         {branch}});
  }

  const FunctionCode& code_;
  const FlowGraph& graph_;
  std::span<const RegisterSet> live_;
  Indices merges_;
  RegisterSet varying_;
  std::map<uint32_t, Region> regions_;  ///< By divergent branch.
};

}  // namespace

void markDivergence(const ptx::Syntax& syntax, const FunctionCode& code,
                    std::span<const RegisterSet> live,
                    std::span<InspectedInstruction> instructions) {
  Divergence(syntax, code, live).mark(instructions);
}

}  // namespace lockstep::inspection
