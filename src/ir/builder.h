#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/matrix.h"
#include "ir/program.h"

namespace lockstep::ir {

/// Appends operations to a function, working out each result's type and shape.
class Builder {
 public:
  /// A second operand: a value, or a constant that takes the type it needs.
  struct Operand {
    Operand(Value given) : value(given) {}
    Operand(uint64_t given) : bits(given) {}

    std::optional<Value> value;
    uint64_t bits = 0;
  };

  /// Starts in the entry block, which it creates in an empty function.
  Builder(Function& function, unsigned lanes);

  unsigned lanes() const { return lanes_; }
  Type maskType() const { return lanes_ == 64 ? Type::B64 : Type::B32; }

  BlockId newBlock();
  BlockId currentBlock() const { return block_; }
  void moveTo(BlockId block) { block_ = block; }
  bool isTerminated() const;
  Variable newVariable(Type type, Shape shape = Shape::PerLane);
  Variable newRegister(std::string name, Type type, Shape shape = Shape::PerLane) {
    const Variable variable = newVariable(type, shape);
    function_.registerNames.emplace_back(variable.id, std::move(name));
    return variable;
  }

  /// Gives the following operations this origin; the first also emits the instruction's Mark.
  void beginInstruction(uint32_t origin);
  void setOrigin(uint32_t origin) { origin_ = origin; }

  Value constant(Type type, uint64_t bits);
  Value b1(bool value) { return constant(Type::B1, value ? 1 : 0); }
  Value b32(uint32_t bits) { return constant(Type::B32, bits); }
  Value b64(uint64_t bits) { return constant(Type::B64, bits); }
  /// A binary32 or binary64 constant, by the type.
  Value real(Type type, double value);
  /// The bits of a value that constant() made.
  std::optional<uint64_t> constantBits(Value value) const;
  Value special(Special which);
  Value segmentAddress(uint32_t segment);

  Value get(Variable variable);
  void set(Variable variable, Value value);
  void setAllLanes(Variable variable, Value value);
  Value active();
  void setActive(Value lanes);

  /// Any operation of class Pure but Convert.
  Value pure(Opcode opcode, std::initializer_list<Value> operands,
             Rounding rounding = Rounding::NearestEven);
  Value binary(Opcode opcode, Value a, Operand b);
  Value add(Value a, Operand b) { return binary(Opcode::Add, a, b); }
  Value sub(Value a, Operand b) { return binary(Opcode::Sub, a, b); }
  Value mul(Value a, Operand b) { return binary(Opcode::Mul, a, b); }
  Value bitAnd(Value a, Operand b) { return binary(Opcode::And, a, b); }
  Value bitOr(Value a, Operand b) { return binary(Opcode::Or, a, b); }
  Value bitXor(Value a, Operand b) { return binary(Opcode::Xor, a, b); }
  Value bitNot(Value a) { return pure(Opcode::Not, {a}); }
  Value shl(Value a, Operand amount) { return binary(Opcode::Shl, a, amount); }
  Value shrS(Value a, Operand amount) { return binary(Opcode::ShrS, a, amount); }
  Value shrU(Value a, Operand amount) { return binary(Opcode::ShrU, a, amount); }
  Value eq(Value a, Operand b) { return binary(Opcode::Eq, a, b); }
  Value ne(Value a, Operand b) { return binary(Opcode::Ne, a, b); }
  Value ltS(Value a, Operand b) { return binary(Opcode::LtS, a, b); }
  Value leS(Value a, Operand b) { return binary(Opcode::LeS, a, b); }
  Value ltU(Value a, Operand b) { return binary(Opcode::LtU, a, b); }
  Value leU(Value a, Operand b) { return binary(Opcode::LeU, a, b); }
  Value signExtend(Value a) { return pure(Opcode::SignExtend, {a}); }
  Value zeroExtend(Value a) { return pure(Opcode::ZeroExtend, {a}); }
  Value truncate(Value a) { return pure(Opcode::Truncate, {a}); }
  Value highHalf(Value a) { return pure(Opcode::High, {a}); }
  Value join(Value low, Value high) { return pure(Opcode::Join, {low, high}); }
  /// At least one choice is a value.
  Value select(Value condition, Operand ifTrue, Operand ifFalse);
  Value convert(Value value, Number from, Number to, Rounding rounding = Rounding::NearestEven);

  Value ballot(Value predicate);
  Value laneBit(Value mask);
  Value permute(Value value, Value lane);
  Value permuteTo(Value value, Value lane);
  Value match(Value value);
  Value reduce(Opcode fold, Value value, Value mask);

  std::vector<Value> multiply(const MatrixProduct& product, std::span<const Value> operands);

  std::vector<Value> load(const Access& access, Value address);
  void store(const Access& access, Value address, std::span<const Value> elements);
  Value atomic(const Access& access, Value address, Value value,
               std::optional<Value> expected = std::nullopt);
  /// `operands` are the two new elements, then any that are expected.
  std::vector<Value> wideAtomic(const Access& access, Value address,
                                std::span<const Value> operands);
  void fence(Order order, Scope scope, Proxy proxy = Proxy::Threads);
  void commitCopies(Pipe pipe) { append(Opcode::CommitCopies, {}).access.pipe = pipe; }
  void awaitCopies(Pipe pipe, uint64_t groupsLeft) {
    append(Opcode::AwaitCopies, {}, groupsLeft).access.pipe = pipe;
  }

  /// A b64 among the operands is split.
  std::vector<Value> request(Unit unit, const std::vector<Value>& operands, unsigned results = 0,
                             uint64_t details = 0, Access access = {});

  struct Meeting {
    Value lanes;
    std::vector<Value> values;
  };
  Meeting meet(uint64_t kind, Value members, std::span<const Value> values);

  struct Tally {
    Value votes;
    Value threads;
  };
  Tally barrier(Value id, Value threads, Value vote, bool fromAnyPlace = false);
  void barrierArrive(Value id, Value threads);
  std::vector<Value> call(uint32_t function, std::span<const Value> arguments,
                          std::span<const Type> results);
  std::vector<Value> callIndirect(Value address, std::span<const Value> arguments,
                                  std::span<const Type> results);

  Value service(Service which, std::span<const Value> arguments);
  Value clock();
  void sleep();

  void jump(BlockId target);
  void branch(Value condition, BlockId ifTrue, BlockId ifFalse);
  void branchToShortcut(Value condition, BlockId shortcut, BlockId general);
  void returnValues(std::span<const Value> results);
  void exit();
  void trap(TrapReason reason);

 private:
  Operation& append(Opcode opcode, std::span<const Value> operands, uint64_t immediate = 0);
  Operation& append(Opcode opcode, std::initializer_list<Value> operands, uint64_t immediate = 0);
  Value addResult(Operation& operation, Type type, Shape shape);
  std::vector<Value> addResults(Operation& operation, std::span<const Type> types);
  Value materialise(Operand operand, Type type);

  Function& function_;
  unsigned lanes_;
  BlockId block_ = 0;
  uint32_t origin_ = 0;
  std::unordered_map<uint32_t, uint64_t> constants_;
};

/// The type of a Pure operation's result, Convert aside, given its last operand's for Select and
/// its first operand's otherwise.
Type pureResultType(Opcode opcode, Type operand);

}  // namespace lockstep::ir
