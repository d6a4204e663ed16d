#include "tools/check/units/early_reads.h"

#include <algorithm>
#include <map>
#include <set>

namespace lockstep::check {
namespace {

using ir::Opcode;
using ir::Operation;

struct Running {
  const Operation* source;  ///< A product, or within its basic block a load.
  uint64_t commits;         ///< The fewest that may have come since.
};

/// By variable, or by value.
using Registers = std::map<uint64_t, Running>;

bool isProduct(const Operation& operation) {
  return operation.opcode == Opcode::Unit && operation.access.unit == ir::Unit::GroupProduct;
}

bool onlyMoves(const Operation& operation) {
  const Opcode opcode = operation.opcode;
  return opcode == Opcode::Select || opcode == Opcode::Join || opcode == Opcode::High ||
         opcode == Opcode::Truncate || opcode == Opcode::ZeroExtend;
}

class Search {
 public:
  explicit Search(const ir::Function& function)
      : function_(function), atStart_(function.blocks.size()) {}

  EarlyReads run() {
    for (ir::BlockId block = 0; block < function_.blocks.size(); ++block) {
      for (const Operation& operation : function_.blocks[block].operations) {
        if (isProduct(operation)) productOrigins_.insert(operation.origin);
      }
    }
    for (ir::BlockId block = 0; block < function_.blocks.size() && !productOrigins_.empty();
         ++block)
      pending_.insert(block);
    while (!pending_.empty()) visit(pending_.extract(pending_.begin()).value());
    return std::move(found_);
  }

 private:
  void visit(ir::BlockId block) {
    variables_ = atStart_[block];
    values_.clear();
    for (const Operation& operation : function_.blocks[block].operations) step(operation);
    for (const ir::BlockId next : function_.blocks[block].successors) {
      for (const auto& [variable, running] : variables_) {
        if (!isProduct(*running.source)) continue;
        const auto [entry, isNew] = atStart_[next].try_emplace(variable, running);
        if (!isNew && entry->second.commits <= running.commits) continue;
        entry->second = running;
        pending_.insert(next);
      }
    }
  }

  void step(const Operation& operation) {
    if (operation.opcode == Opcode::Get)
      return move(variables_, operation.immediate, values_, operation.results[0].id);
    if (operation.opcode == Opcode::Set)
      return move(values_, operation.operands[0].id, variables_, operation.immediate);
    if (operation.access.pipe == ir::Pipe::GroupProducts) {
      for (Registers* registers : {&variables_, &values_}) control(operation, *registers);
      return;
    }
    if (isProduct(operation) || operation.opcode == Opcode::Load) {
      for (const ir::Value result : operation.results) values_[result.id] = {&operation, 0};
      return;
    }
    for (const ir::Value operand : operation.operands) {
      if (const auto found = values_.find(operand.id); found != values_.end())
        use(operation, found->second);
    }
  }

  void use(const Operation& operation, Running running) {
    if (onlyMoves(operation) || productOrigins_.contains(operation.origin)) {
      for (const ir::Value result : operation.results) values_[result.id] = running;
    } else if (isProduct(*running.source)) {
      found_.products.emplace(&operation, running.source);
    } else if (operation.opcode != Opcode::Store || operation.access.space != ir::Space::Local) {
      found_.usedLoads.insert(running.source);
    }
  }

  static void move(const Registers& from, uint64_t source, Registers& to, uint64_t target) {
    const auto found = from.find(source);
    found != from.end() ? void(to.insert_or_assign(target, found->second)) : void(to.erase(target));
  }

  static void control(const Operation& operation, Registers& registers) {
    if (operation.opcode == Opcode::CommitCopies) {
      for (auto& [name, running] : registers) ++running.commits;
    } else {
      std::erase_if(registers, [&](const auto& entry) {
        return isProduct(*entry.second.source) && entry.second.commits > operation.immediate;
      });
    }
  }

  const ir::Function& function_;
  std::vector<Registers> atStart_;
  std::set<ir::BlockId> pending_;
  std::unordered_set<uint32_t> productOrigins_;
  Registers variables_;
  Registers values_;
  EarlyReads found_;
};

}  // namespace

EarlyReads findEarlyReads(const ir::Function& function) { return Search(function).run(); }

}  // namespace lockstep::check
