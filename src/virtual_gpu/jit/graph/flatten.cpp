#include <fmt/core.h>

#include <algorithm>

#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;

// Inlining can grow a kernel exponentially, and this many take about a minute to compile.
constexpr size_t kMaxOperations = 500'000;
constexpr size_t kMaxCallDepth = 256;

class Flattener {
 public:
  explicit Flattener(const ir::Program& program) : program_(program) {}

  ir::Function run() {
    flat_.name = program_.functions[0].name;
    const Instance kernel = instantiate(0);
    for (const BlockId block : copyBody(kernel)) {
      flat_.blocks[block].operations.back().opcode = Opcode::Exit;
    }
    disconnectUnreachable();
    return std::move(flat_);
  }

 private:
  /// One inlined copy of a function.
  struct Instance {
    uint32_t function;
    uint32_t firstVariable;
    uint32_t firstResult;
  };

  Instance instantiate(uint32_t index) {
    const ir::Function& function = program_.functions[index];
    flat_.valueCount = std::max(flat_.valueCount, function.valueCount);
    const auto first = static_cast<uint32_t>(flat_.variables.size());
    for (const ir::Variable variable : function.variables)
      addVariable(variable.type, variable.shape);
    const auto firstResult = static_cast<uint32_t>(flat_.variables.size());
    for (const Type type : function.resultTypes) addVariable(type, ir::Shape::PerLane);
    return {index, first, firstResult};
  }

  void addVariable(Type type, ir::Shape shape) {
    flat_.variables.push_back({static_cast<uint32_t>(flat_.variables.size()), type, shape});
  }

  BlockId newBlock() {
    flat_.blocks.emplace_back();
    return flat_.blocks.size() - 1;
  }

  void append(ir::Operation operation) {
    if (++operationCount_ > kMaxOperations) throw Declined("it is too large");
    flat_.blocks.back().operations.push_back(std::move(operation));
  }

  void jumpToNextBlock() {
    append({.opcode = Opcode::Jump});
    flat_.blocks.back().successors = {static_cast<BlockId>(flat_.blocks.size())};
  }

  /// Returns the blocks that end in a jump to where the function returns, still without a target.
  std::vector<BlockId> copyBody(const Instance& instance) {
    const ir::Function& function = program_.functions[instance.function];
    if (std::ranges::count(callers_, instance.function) != 0) {
      throw Declined(fmt::format("'{}' is recursive", function.name));
    }
    if (callers_.size() == kMaxCallDepth) throw Declined("its calls nest too deeply");
    callers_.push_back(instance.function);

    struct Copy {
      bool isHeader = false;
      BlockId entrance = 0;  ///< For forward edges.
      BlockId first = 0;
      BlockId last = 0;
    };
    std::vector<Copy> copies(function.blocks.size());
    for (BlockId block = 0; block < copies.size(); ++block) {
      for (const BlockId next : function.blocks[block].successors) {
        copies[next].isHeader |= next <= block;
      }
    }

    std::vector<BlockId> returns;
    for (BlockId block = 0; block < copies.size(); ++block) {
      Copy& copy = copies[block];
      copy.entrance = copy.first = newBlock();
      if (copy.isHeader) {
        jumpToNextBlock();
        copy.first = newBlock();
      }
      const auto& operations = function.blocks[block].operations;
      for (const ir::Operation& operation : operations) copyOperation(operation, instance);
      copy.last = flat_.blocks.size() - 1;
      if (operations.back().opcode == Opcode::Return) returns.push_back(copy.last);
    }
    for (BlockId block = 0; block < copies.size(); ++block) {
      for (const BlockId next : function.blocks[block].successors) {
        flat_.blocks[copies[block].last].successors.push_back(next > block ? copies[next].entrance
                                                                           : copies[next].first);
      }
    }
    callers_.pop_back();
    return returns;
  }

  void copyOperation(ir::Operation operation, const Instance& instance) {
    switch (operation.opcode) {
      case Opcode::Mark:
        return;
      case Opcode::CallIndirect:
        throw Declined("it calls through a pointer");
      case Opcode::Call:
        inlineCall(operation);
        return;
      case Opcode::Return:
        for (uint32_t at = 0; at < operation.operands.size(); ++at) {
          set(instance.firstResult + at, operation.operands[at]);
        }
        append({.opcode = Opcode::Jump});
        return;
      case Opcode::Get:
      case Opcode::Set:
      case Opcode::SetAllLanes:
        operation.immediate += instance.firstVariable;
        [[fallthrough]];
      default:
        append(std::move(operation));
    }
  }

  void set(uint32_t variable, ir::Value value) {
    append({.opcode = Opcode::Set, .immediate = variable, .operands = {value}});
  }

  void inlineCall(const ir::Operation& call) {
    const Instance callee = instantiate(call.immediate);
    const auto& parameters = program_.functions[callee.function].parameters;
    for (size_t at = 0; at < parameters.size(); ++at) {
      set(callee.firstVariable + parameters[at].id, call.operands[at]);
    }
    jumpToNextBlock();
    const std::vector<BlockId> returns = copyBody(callee);
    const BlockId rest = newBlock();
    for (const BlockId block : returns) flat_.blocks[block].successors = {rest};
    for (uint32_t at = 0; at < call.results.size(); ++at) {
      append({.opcode = Opcode::Get,
              .immediate = callee.firstResult + at,
              .results = {call.results[at]}});
    }
  }

  /// What follows a call that never returns.
  void disconnectUnreachable() {
    std::vector<bool> reached(flat_.blocks.size());
    reached[0] = true;
    for (BlockId block = 0; block < reached.size(); ++block) {
      if (!reached[block]) flat_.blocks[block] = {.operations = {{.opcode = Opcode::Exit}}};
      for (const BlockId next : flat_.blocks[block].successors) reached[next] = true;
    }
  }

  const ir::Program& program_;
  ir::Function flat_;
  std::vector<uint32_t> callers_;
  size_t operationCount_ = 0;
};

}  // namespace

void reorderBlocks(ir::Function& flat, const std::vector<BlockId>& order) {
  std::vector<BlockId> position(order.size());
  std::vector<ir::BasicBlock> blocks;
  for (const BlockId block : order) {
    position[block] = blocks.size();
    blocks.push_back(std::move(flat.blocks[block]));
  }
  for (ir::BasicBlock& block : blocks) {
    for (BlockId& next : block.successors) next = position[next];
  }
  flat.blocks = std::move(blocks);
}

ir::Function flatten(const ir::Program& program) { return Flattener(program).run(); }

}  // namespace lockstep::jit
