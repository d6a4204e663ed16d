#include <algorithm>

#include "ir/builder.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;

// This many take about a minute to compile.
constexpr size_t kMaxOperations = 500'000;

class Flattener {
 public:
  Flattener(const ir::Program& program, const std::vector<bool>& routines,
            std::span<const engine::Standpoint> standpoints)
      : program_(program),
        routines_(routines),
        standpoints_(standpoints),
        builder_(flat_, program.lanes) {
    flat_.blocks.clear();
    result_.standpoints.assign(standpoints.size(), kNone);
    for (const ir::Function& function : program.functions)
      flat_.valueCount = std::max(flat_.valueCount, function.valueCount);
  }

  Flattened run(uint32_t index) {
    const ir::Function& function = program_.functions[index];
    flat_.name = function.name;
    flat_.parameters = function.parameters;
    const Instance root = instantiate(index);
    const std::vector<BlockId> returns = copyBody(root);
    if (index == 0) {
      for (const BlockId block : returns)
        flat_.blocks[block].operations.back().opcode = Opcode::Exit;
    } else {
      joinInNewBlock(returns);
      builder_.returnValues(get(root.firstResult, function.resultTypes.size()));
    }
    disconnectUnreachable();
    return std::move(result_);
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
    const auto first = static_cast<uint32_t>(flat_.variables.size());
    for (const ir::Variable variable : function.variables) {
      addVariable(variable.type, variable.shape);
      result_.sources.back() = {index, variable.id};
    }
    const auto firstResult = static_cast<uint32_t>(flat_.variables.size());
    for (const Type type : function.resultTypes) addVariable(type);
    return {index, first, firstResult};
  }

  uint32_t addVariable(Type type, ir::Shape shape = ir::Shape::PerLane) {
    result_.sources.emplace_back(kNone, 0);
    return builder_.newVariable(type, shape).id;
  }

  BlockId newBlock() {
    builder_.moveTo(builder_.newBlock());
    return builder_.currentBlock();
  }

  void joinInNewBlock(const std::vector<BlockId>& jumps) {
    const BlockId joined = newBlock();
    for (const BlockId block : jumps) flat_.blocks[block].successors = {joined};
  }

  /// Those that name the operation in hand get this block.
  bool markStandpoints(BlockId block) {
    bool found = false;
    for (size_t at = 0; at < standpoints_.size(); ++at) {
      if (standpoints_[at].path != path_) continue;
      result_.standpoints[at] = block;
      found = true;
    }
    return found;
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
    path_.emplace_back();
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
      path_.back() = {instance.function, block};
      markStandpoints(copy.entrance);
      if (copy.isHeader) {
        jumpToNextBlock();
        copy.first = newBlock();
      }
      const auto& operations = function.blocks[block].operations;
      for (const ir::Operation& operation : operations) {
        if (path_.back().operation != 0 && markStandpoints(flat_.blocks.size())) {
          jumpToNextBlock();
          newBlock();
        }
        copyOperation(operation, instance);
        ++path_.back().operation;
      }
      copy.last = flat_.blocks.size() - 1;
      if (operations.back().opcode == Opcode::Return) returns.push_back(copy.last);
    }
    for (BlockId block = 0; block < copies.size(); ++block) {
      for (const BlockId next : function.blocks[block].successors) {
        flat_.blocks[copies[block].last].successors.push_back(next > block ? copies[next].entrance
                                                                           : copies[next].first);
      }
    }
    path_.pop_back();
    return returns;
  }

  void copyOperation(ir::Operation operation, const Instance& instance) {
    switch (operation.opcode) {
      case Opcode::Mark:
        return;
      case Opcode::CallIndirect:
        return chooseCallee(operation);
      case Opcode::Call:
        return callDirectly(std::move(operation));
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

  std::vector<ir::Value> get(uint32_t first, size_t count) {
    std::vector<ir::Value> values;
    for (const ir::Variable variable : std::span(flat_.variables).subspan(first, count))
      values.push_back(builder_.get(variable));
    return values;
  }

  void getInto(const std::vector<ir::Value>& values, uint32_t first) {
    for (const ir::Value value : values)
      append({.opcode = Opcode::Get, .immediate = first++, .results = {value}});
  }

  void chooseCallee(const ir::Operation& call) {
    const std::vector<uint32_t> callees = ir::calleesOf(program_, call);
    const auto isAddressOf = [&](ir::Value address, uint32_t callee) {
      return builder_.eq(address, program_.functions[callee].address);
    };
    const uint32_t address = flat_.variables.size();
    for (const ir::Value operand : call.operands) set(addVariable(operand.type), operand);
    const uint32_t firstResult = flat_.variables.size();
    for (const ir::Value result : call.results) addVariable(result.type);

    ir::Value isValid = builder_.b1(false);
    for (const uint32_t callee : callees)
      isValid = builder_.bitOr(isValid, isAddressOf(call.operands[0], callee));
    builder_.branch(isValid, flat_.blocks.size() + 1, flat_.blocks.size());
    newBlock();
    append({.opcode = Opcode::Trap,
            .origin = call.origin,
            .immediate = kInvalidCall,
            .operands = get(address, 1)});

    std::vector<BlockId> ends;
    for (const uint32_t callee : callees) {
      const BlockId test = newBlock();
      if (callee != callees.back()) {
        builder_.branch(isAddressOf(get(address, 1)[0], callee), test + 1, kNone);
        newBlock();
      }
      callDirectly({.opcode = Opcode::Call,
                    .origin = call.origin,
                    .immediate = callee,
                    .operands = get(address + 1, call.operands.size() - 1),
                    .results = call.results});
      for (uint32_t at = 0; at < call.results.size(); ++at) set(firstResult + at, call.results[at]);
      append({.opcode = Opcode::Jump});
      ends.push_back(builder_.currentBlock());
      if (callee != callees.back()) flat_.blocks[test].successors[1] = flat_.blocks.size();
    }
    joinInNewBlock(ends);
    getInto(call.results, firstResult);
  }

  void callDirectly(ir::Operation call) {
    if (routines_[call.immediate]) return append(std::move(call));
    const Instance callee = instantiate(call.immediate);
    const auto& parameters = program_.functions[callee.function].parameters;
    for (size_t at = 0; at < parameters.size(); ++at) {
      set(callee.firstVariable + parameters[at].id, call.operands[at]);
    }
    jumpToNextBlock();
    joinInNewBlock(copyBody(callee));
    getInto(call.results, callee.firstResult);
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
  const std::vector<bool>& routines_;
  std::span<const engine::Standpoint> standpoints_;
  Flattened result_;
  ir::Function& flat_ = result_.function;
  ir::Builder builder_;
  std::vector<engine::Spot> path_;  ///< To the operation in hand.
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

Flattened flatten(const ir::Program& program, const std::vector<bool>& routines, uint32_t function,
                  std::span<const engine::Standpoint> standpoints) {
  return Flattener(program, routines, standpoints).run(function);
}

}  // namespace lockstep::jit
