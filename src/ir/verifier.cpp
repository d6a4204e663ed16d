// The verifier checks that:
// - a wave has 32 or 64 lanes, and there is a kernel, without parameters or results;
// - variables are numbered in order, and under Divergence::ByBranch all are per lane;
// - every block ends in its only terminator, and has the successors that this needs;
// - a value is defined once, and used as it was defined: later in the same block, with no Wait
//   operation in between;
// - each operation has the operands and results, by number, type and shape, that opcodes.inc gives
//   it, and its `immediate`, `access` and origin name something that exists;
// - calls, returns and Meet occur only under Divergence::ByBranch, and SetActive only under ByMask;
// - calls and returns agree with the function's signature.
#include "ir/verifier.h"

#include <algorithm>
#include <bit>
#include <span>

#include "ir/builder.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/messages.h"
#include "support/process.h"

namespace lockstep::ir {
namespace {

using Types = std::vector<Type>;

Types typesOf(std::span<const Value> values) {
  Types types;
  for (const Value value : values) types.push_back(value.type);
  return types;
}

class FunctionVerifier {
 public:
  FunctionVerifier(const Program& program, const Function& function)
      : program_(program),
        function_(function),
        maskType_(program.lanes == 64 ? Type::B64 : Type::B32),
        definitions_(function.valueCount) {}

  void run() {
    require(!function_.blocks.empty(), "it has no blocks");
    for (size_t id = 0; id < function_.variables.size(); ++id) {
      const Variable variable = function_.variables[id];
      require(variable.id == id, "its variables are not numbered in order");
      require(!byBranch() || variable.shape == Shape::PerLane, "a variable is per wave");
    }
    for (const Variable parameter : function_.parameters) {
      require(variableAt(parameter.id) == parameter, "a parameter is not one of its variables");
    }
    for (block_ = 0; block_ < function_.blocks.size(); ++block_) checkBlock();
  }

 private:
  struct Definition {
    Value value;
    uint32_t stretch = 0;  ///< Stretches are parted by blocks and waits, and count from 1.
  };

  void require(bool holds, std::string_view problem) const {
    if (holds) return;
    if (operation_ == nullptr) fail("invalid wave IR in {}: {}", function_.name, problem);
    const bool known = operation_->origin < program_.origins.size();
    fail("invalid wave IR in {}, block {}: {} (from '{}'): {}", function_.name, block_,
         infoOf(operation_->opcode).text, known ? program_.origins[operation_->origin].text : "",
         problem);
  }

  bool byBranch() const { return program_.divergence == Divergence::ByBranch; }
  Value operand(size_t index) const { return operation_->operands[index]; }

  Variable variableAt(uint64_t id) const {
    require(id < function_.variables.size(), "no such variable");
    return function_.variables[id];
  }

  void takes(const Types& types) const {
    require(typesOf(operation_->operands) == types, "wrong number or types of operands");
  }

  void gives(const Types& types, Shape shape = Shape::PerLane) const {
    require(typesOf(operation_->results) == types, "wrong number or types of results");
    for (const Value result : operation_->results) {
      require(result.shape == shape, "a result has the wrong shape");
    }
  }

  void checkBlock() {
    const BasicBlock& block = function_.blocks[block_];
    operation_ = nullptr;
    require(!block.operations.empty(), "a block is empty");
    ++stretch_;
    for (const Operation& operation : block.operations) {
      operation_ = &operation;
      const OpcodeInfo& info = infoOf(operation.opcode);
      require(
          (info.category == OpcodeClass::Terminator) == (&operation == &block.operations.back()),
          "a block must end in its only terminator");
      require(program_.origins.empty() || operation.origin < program_.origins.size(),
              "no such origin");
      require(info.operandCount == OpcodeInfo::kAny ||
                  operation.operands.size() == static_cast<size_t>(info.operandCount),
              "wrong number of operands");
      checkValues(info.category);
      checkOperation(info.category);
    }
    const Opcode last = block.operations.back().opcode;
    const size_t successors = last == Opcode::Branch ? 2 : last == Opcode::Jump ? 1 : 0;
    require(block.successors.size() == successors, "wrong number of successors");
    for (const BlockId next : block.successors) {
      require(next < function_.blocks.size(), "no such successor");
    }
  }

  void checkValues(OpcodeClass category) {
    for (const Value used : operation_->operands) {
      require(used.id < definitions_.size() && definitions_[used.id].stretch == stretch_,
              "an operand is not defined earlier in the block, or lives across a wait");
      require(definitions_[used.id].value == used, "an operand differs from its definition");
    }
    if (category == OpcodeClass::Wait) ++stretch_;
    for (const Value result : operation_->results) {
      require(result.id < definitions_.size() && definitions_[result.id].stretch == 0,
              "a result's number is taken or out of range");
      definitions_[result.id] = {result, stretch_};
    }
  }

  void checkOperation(OpcodeClass category) const {
    switch (category) {
      case OpcodeClass::Source:
        return checkSource();
      case OpcodeClass::State:
        return checkState();
      case OpcodeClass::Pure:
        return checkPure();
      case OpcodeClass::CrossLane:
        return checkCrossLane();
      case OpcodeClass::Matrix:
        return checkMatrix();
      case OpcodeClass::Memory:
        return checkMemory();
      case OpcodeClass::Wait:
        return checkWait();
      case OpcodeClass::Effect:
        return checkEffect();
      case OpcodeClass::Terminator:
        return checkTerminator();
    }
  }

  void checkSource() const {
    const uint64_t immediate = operation_->immediate;
    if (operation_->opcode == Opcode::Constant) {
      require(operation_->results.size() == 1, "wrong number of results");
      const Type type = operation_->results[0].type;
      require(immediate <= lowBits(bitWidth(type)), "the bits do not fit the type");
      gives({type}, Shape::PerWave);
    } else if (operation_->opcode == Opcode::Special) {
      require(immediate <= static_cast<uint64_t>(Special::ArgumentAddress), "no such special");
      const auto which = static_cast<Special>(immediate);
      gives({which == Special::ArgumentAddress ? Type::B64 : Type::B32},
            which <= Special::ThreadZ ? Shape::PerLane : Shape::PerWave);
    } else {
      gives({Type::B64}, Shape::PerWave);
    }
  }

  void checkState() const {
    if (operation_->opcode == Opcode::Active) return gives({Type::B1});
    if (operation_->opcode == Opcode::SetActive) {
      require(!byBranch(), "lanes that branch on their own cannot be switched");
      takes({Type::B1});
      return gives({});
    }
    const Variable variable = variableAt(operation_->immediate);
    if (operation_->opcode == Opcode::Get) return gives({variable.type}, variable.shape);
    takes({variable.type});
    require(operand(0).shape <= variable.shape, "a per-wave variable gets a per-lane value");
    gives({});
  }

  void checkPure() const {
    const Opcode opcode = operation_->opcode;
    const auto& operands = operation_->operands;
    const Shape shape = std::ranges::max(operands, {}, &Value::shape).shape;
    const std::optional<Signature> signature = signatureOf(pureOperationOf(*operation_));
    require(signature.has_value(),
            opcode == Opcode::Convert ? "neither side is a float" : "it does not take a b1");
    takes(signature->operands);
    gives({signature->result}, shape);
  }

  void checkCrossLane() const {
    switch (operation_->opcode) {
      case Opcode::Ballot:
        takes({Type::B1});
        return gives({maskType_}, Shape::PerWave);
      case Opcode::LaneBit:
        takes({maskType_});
        require(operand(0).shape == Shape::PerWave, "the mask is per lane");
        return gives({Type::B1});
      case Opcode::Permute:
        takes({operand(0).type, Type::B32});
        return gives({operand(0).type}, operand(1).shape);
      case Opcode::PermuteTo:
        takes({Type::B32, Type::B32});
        return gives({Type::B32});
      case Opcode::Match:
        return gives({maskType_});
      default: {
        const uint64_t fold = operation_->immediate;
        require(fold < static_cast<uint64_t>(Opcode::Convert) &&
                    infoOf(static_cast<Opcode>(fold)).category == OpcodeClass::Pure &&
                    infoOf(static_cast<Opcode>(fold)).operandCount == 2,
                "it must fold with a binary Pure operation");
        takes({Type::B32, maskType_});
        gives({Type::B32});
      }
    }
  }

  void checkMatrix() const {
    const auto product = std::bit_cast<MatrixProduct>(operation_->immediate);
    const MatrixRegisters registers = registersOf(product, program_.lanes);
    takes(Types(registers.operands(), product.carrier()));
    gives(Types(registers.sums, product.carrier()));
  }

  void checkMemory() const {
    const Access& access = operation_->access;
    require(std::has_single_bit(access.elementBytes) && access.elementBytes <= 8 &&
                access.count >= 1 && access.count <= 16 && std::has_single_bit(access.alignment),
            "invalid size or alignment");
    const Types elements(access.count, access.elementType());
    Types operands{addressType(access.space)};
    if (operation_->opcode == Opcode::Load) {
      takes(operands);
      require(!access.perWave || operand(0).shape == Shape::PerWave, "the address is per lane");
      return gives(elements, access.perWave ? Shape::PerWave : Shape::PerLane);
    }
    require(!access.perWave, "only a load can be per wave");
    operands.insert(operands.end(), elements.begin(), elements.end());
    const bool isAtomic = operation_->opcode == Opcode::Atomic;
    const bool compares = isAtomic && access.atomic == AtomicKind::CompareExchange;
    const bool isWide = access.count == 2 && access.elementBytes == 8 &&
                        (compares || access.atomic == AtomicKind::Exchange);
    require(!isAtomic || isWide || (access.count == 1 && access.elementBytes > 1),
            "an atomic has one element of 2 to 8 bytes");
    if (compares) operands.insert(operands.end(), elements.begin(), elements.end());
    takes(operands);
    gives(isAtomic ? elements : Types{});
  }

  void checkWait() const {
    const Opcode opcode = operation_->opcode;
    if (opcode == Opcode::Barrier || opcode == Opcode::BarrierArrive) {
      takes({Type::B32, Type::B32, Type::B1});
      return gives(Types(opcode == Opcode::Barrier ? 2 : 0, Type::B32), Shape::PerWave);
    }
    require(byBranch(), "it needs lanes that branch on their own");
    if (opcode == Opcode::Call) return checkCall();
    require(!operation_->operands.empty(), "wrong number of operands");
    if (opcode == Opcode::CallIndirect) {
      require(operand(0).type == Type::B64, "the address is no b64");
      return gives(typesOf(operation_->results));
    }
    require(operand(0).type == maskType_, "the members are no lane mask");
    require(typesOf(operation_->results) == typesOf(operation_->operands),
            "wrong number or types of results");
    for (const Value& result : operation_->results) {
      require((result.shape == Shape::PerWave) == (&result == operation_->results.data()),
              "a result has the wrong shape");
    }
  }

  void checkCall() const {
    require(operation_->immediate > 0 && operation_->immediate < program_.functions.size(),
            "no such function");
    const Function& callee = program_.functions[operation_->immediate];
    Types parameters;
    for (const Variable parameter : callee.parameters) parameters.push_back(parameter.type);
    takes(parameters);
    gives(callee.resultTypes);
  }

  void checkEffect() const {
    if (operation_->opcode == Opcode::Clock) return gives({Type::B64}, Shape::PerWave);
    if (operation_->opcode == Opcode::Unit) {
      require(program_.lanes == 32 && operation_->operands.size() <= kMostUnitOperands &&
                  operation_->results.size() <= kMostUnitOperands,
              "it is too wide");
      takes(Types(operation_->operands.size(), Type::B32));
      return gives(Types(operation_->results.size(), Type::B32));
    }
    if (operation_->opcode != Opcode::Service) return gives({});
    require(operation_->immediate <= static_cast<uint64_t>(Service::Submit), "no such service");
    takes(Types(operation_->operands.size(), Type::B64));
    gives({Type::B64});
  }

  void checkTerminator() const {
    gives({});
    if (operation_->opcode == Opcode::Branch) {
      takes({Type::B1});
      require(byBranch() || operand(0).shape == Shape::PerWave, "the condition is per lane");
    } else if (operation_->opcode == Opcode::Return) {
      require(byBranch() && &function_ != program_.functions.data(), "a kernel ends with exit");
      takes(function_.resultTypes);
    }
  }

  const Program& program_;
  const Function& function_;
  Type maskType_;
  std::vector<Definition> definitions_;
  uint32_t stretch_ = 0;
  BlockId block_ = 0;
  const Operation* operation_ = nullptr;
};

}  // namespace

std::optional<Signature> signatureOf(const PureOperation& operation) {
  const Opcode opcode = operation.opcode;
  Signature signature{Types(infoOf(opcode).operandCount, operation.type),
                      pureResultType(opcode, operation.type)};
  switch (opcode) {
    case Opcode::Convert:
      if (!isFloat(operation.from) && !isFloat(operation.to)) return std::nullopt;
      return Signature{{typeOf(operation.from)}, typeOf(operation.to)};
    case Opcode::Select:
      signature.operands[0] = Type::B1;
      return signature;
    case Opcode::SignExtend:
    case Opcode::ZeroExtend:
    case Opcode::Join:
      std::ranges::fill(signature.operands, Type::B32);
      return signature;
    case Opcode::Truncate:
    case Opcode::High:
      signature.operands[0] = Type::B64;
      return signature;
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor:
    case Opcode::Not:
    case Opcode::Eq:
    case Opcode::Ne:
      return signature;
    case Opcode::Shl:
    case Opcode::ShrS:
    case Opcode::ShrU:
      signature.operands[1] = Type::B32;
      [[fallthrough]];
    default:
      return operation.type != Type::B1 ? std::optional(signature) : std::nullopt;
  }
}

void verifyIfAsked(std::string_view pass, const std::function<void()>& check) {
  static const bool isAsked = !environmentVariable("LOCKSTEP_VERIFY").empty();
  try {
    if (isAsked) check();
  } catch (const Error& error) {
    note("error: after {}: {}", pass, error.what());
    std::abort();
  }
}

void verify(const Program& program) {
  if (program.lanes != 32 && program.lanes != 64) {
    fail("invalid wave IR: a wave of {} lanes", program.lanes);
  }
  if (program.functions.empty() || !program.functions[0].parameters.empty() ||
      !program.functions[0].resultTypes.empty()) {
    fail("invalid wave IR: the first function must be a kernel, without parameters or results");
  }
  for (const Function& function : program.functions) FunctionVerifier(program, function).run();
}

}  // namespace lockstep::ir
