// A register varies between a wave's lanes if it comes from the thread's identity, from one that
// varies, or from the two sides of a divergent branch. A forward data-flow analysis finds those
// that vary at each block; a branch on anything else is uniform.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "isa/ptx/inspect/function_code.h"

namespace lockstep::isa {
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
  return isAmong(statement.name,
                 {"atom", "call", "elect", "mbarrier", "mma", "wmma", "wgmma", "tcgen05",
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

bool callsThrough(const ptx::Statement& statement, const RegisterSet& pointers) {
  return statement.name == "call" &&
         std::ranges::any_of(statement.operands, [&](const ptx::Operand& callee) {
           return callee.kind == Kind::Register && pointers.contains(callee.index);
         });
}

class Divergence {
 public:
  Divergence(const ptx::Syntax& syntax, const FunctionCode& code, std::span<const RegisterSet> live)
      : syntax_(syntax),
        code_(code),
        graph_(code.graph),
        live_(live),
        merges_(graph_.postDominators()),
        varying_(graph_.blocks.size(), RegisterSet(code.function.registers.size())),
        pending_(graph_.blockOf.begin(), graph_.blockOf.end()) {
    if (graph_.blocks.empty()) return;
    for (const ptx::Formal& formal : code.function.signature.parameters) {
      if (formal.home.kind == Kind::Register) varying_[0].insert(formal.home.index);
      for (const ptx::Operand& element : formal.home.elements) varying_[0].insert(element.index);
    }
    while (!pending_.empty()) visit(pending_.extract(pending_.begin()).value());
  }

  void mark(std::span<InspectedInstruction> instructions) const {
    for (uint32_t index = 0; index < instructions.size(); ++index) {
      if (divergentCalls_.contains(index)) {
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

  void visit(uint32_t block) {
    RegisterSet varying = varying_[block];
    for (uint32_t index = graph_.blocks[block].first; index < graph_.blocks[block].end; ++index) {
      step(index, varying);
    }
    for (const uint32_t successor : graph_.blocks[block].successors) varyAt(successor, varying);
  }

  void step(uint32_t index, RegisterSet& varying) {
    const ptx::Statement& statement = code_.function.statements[index];
    const RegisterUse& use = code_.uses[index];
    const bool readsVarying =
        !neverVaries(statement, varying) &&
        std::ranges::any_of(use.reads, [&](uint32_t read) { return varying.contains(read); });
    if (readsVarying && !hasModifier(statement, {"uni"})) {
      if (callsThrough(statement, varying)) divergentCalls_.insert(index);
      if (isBranch(statement) && !regions_.contains(index)) {
        varyAtJoins(index, regions_[index] = regionOf(index));
      }
    }
    const bool varies = readsVarying || alwaysVaries(syntax_, statement);
    for (const uint32_t written : use.writes) {
      if (varies) varying.insert(written);
      if (!varies && !use.conditional) varying.erase(written);
    }
  }

  void varyAt(uint32_t block, RegisterSet registers) {
    registers.keepOnly(live_[block]);
    registers.insertAll(varying_[block]);
    if (registers == varying_[block]) return;
    varying_[block] = std::move(registers);
    pending_.insert(block);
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
    RegisterSet written(code_.function.registers.size());
    for (const auto& [block, sides] : region) {
      for (uint32_t index = graph_.blocks[block].first; index < graph_.blocks[block].end; ++index) {
        for (const uint32_t each : code_.uses[index].writes) written.insert(each);
      }
    }
    if (merges_[start] != kNowhere) varyAt(merges_[start], written);
    for (const auto& [block, sides] : region) {
      const auto comesFromFewerSides = [&](uint32_t from) {
        return from == start || (region.contains(from) && region.at(from) != sides);
      };
      if (!std::has_single_bit(sides) &&
          std::ranges::any_of(graph_.predecessors[block], comesFromFewerSides)) {
        varyAt(block, written);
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

  const ptx::Syntax& syntax_;
  const FunctionCode& code_;
  const FlowGraph& graph_;
  std::span<const RegisterSet> live_;
  Indices merges_;
  std::vector<RegisterSet> varying_;  ///< At the start of each block.
  std::set<uint32_t> pending_;
  std::set<uint32_t> divergentCalls_;
  std::map<uint32_t, Region> regions_;  ///< By divergent branch.
};

}  // namespace

void markDivergence(const ptx::Syntax& syntax, const FunctionCode& code,
                    std::span<const RegisterSet> live,
                    std::span<InspectedInstruction> instructions) {
  Divergence(syntax, code, live).mark(instructions);
}

}  // namespace lockstep::isa
