#include "ir/builder.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace lockstep::ir {
namespace {

Shape widestShape(std::span<const Value> values) {
  const bool perLane =
      std::ranges::any_of(values, [](Value value) { return value.shape == Shape::PerLane; });
  return perLane ? Shape::PerLane : Shape::PerWave;
}

std::vector<Value> prepend(Value first, std::span<const Value> rest) {
  std::vector<Value> all{first};
  all.insert(all.end(), rest.begin(), rest.end());
  return all;
}

}  // namespace

Type pureResultType(Opcode opcode, Type operand) {
  switch (opcode) {
    case Opcode::Eq:
    case Opcode::Ne:
    case Opcode::LtS:
    case Opcode::LeS:
    case Opcode::LtU:
    case Opcode::LeU:
    case Opcode::FEq:
    case Opcode::FLt:
    case Opcode::FLe:
    case Opcode::FUnordered:
      return Type::B1;
    case Opcode::SignExtend:
    case Opcode::ZeroExtend:
    case Opcode::Join:
      return Type::B64;
    case Opcode::Truncate:
    case Opcode::High:
      return Type::B32;
    default:
      return operand;
  }
}

Builder::Builder(Function& function, unsigned lanes) : function_(function), lanes_(lanes) {
  if (function_.blocks.empty()) newBlock();
}

BlockId Builder::newBlock() {
  function_.blocks.emplace_back();
  return function_.blocks.size() - 1;
}

bool Builder::isTerminated() const {
  const auto& operations = function_.blocks[block_].operations;
  return !operations.empty() &&
         infoOf(operations.back().opcode).category == OpcodeClass::Terminator;
}

Variable Builder::newVariable(Type type, Shape shape) {
  const auto id = static_cast<uint32_t>(function_.variables.size());
  return function_.variables.emplace_back(Variable{id, type, shape});
}

void Builder::beginInstruction(uint32_t origin) {
  origin_ = origin;
  append(Opcode::Mark, {});
}

Operation& Builder::append(Opcode opcode, std::span<const Value> operands, uint64_t immediate) {
  Operation& operation = function_.blocks[block_].operations.emplace_back();
  operation.opcode = opcode;
  operation.origin = origin_;
  operation.immediate = immediate;
  operation.operands.assign(operands.begin(), operands.end());
  return operation;
}

Operation& Builder::append(Opcode opcode, std::initializer_list<Value> operands,
                           uint64_t immediate) {
  return append(opcode, std::span(operands.begin(), operands.size()), immediate);
}

Value Builder::addResult(Operation& operation, Type type, Shape shape) {
  return operation.results.emplace_back(Value{function_.valueCount++, type, shape});
}

std::vector<Value> Builder::addResults(Operation& operation, std::span<const Type> types) {
  for (const Type type : types) addResult(operation, type, Shape::PerLane);
  return operation.results;
}

Value Builder::materialise(Operand operand, Type type) {
  return operand.value ? *operand.value : constant(type, operand.bits);
}

Value Builder::constant(Type type, uint64_t bits) {
  bits &= lowBits(bitWidth(type));
  const Value value = addResult(append(Opcode::Constant, {}, bits), type, Shape::PerWave);
  constants_.emplace(value.id, bits);
  return value;
}

Value Builder::real(Type type, double value) {
  return type == Type::B64 ? b64(std::bit_cast<uint64_t>(value))
                           : b32(std::bit_cast<uint32_t>(static_cast<float>(value)));
}

std::optional<uint64_t> Builder::constantBits(Value value) const {
  const auto found = constants_.find(value.id);
  return found == constants_.end() ? std::nullopt : std::optional(found->second);
}

Value Builder::special(Special which) {
  return addResult(append(Opcode::Special, {}, static_cast<uint64_t>(which)),
                   which == Special::ArgumentAddress ? Type::B64 : Type::B32,
                   which <= Special::ThreadZ ? Shape::PerLane : Shape::PerWave);
}

Value Builder::segmentAddress(uint32_t segment) {
  return addResult(append(Opcode::SegmentAddress, {}, segment), Type::B64, Shape::PerWave);
}

Value Builder::get(Variable variable) {
  return addResult(append(Opcode::Get, {}, variable.id), variable.type, variable.shape);
}

void Builder::set(Variable variable, Value value) { append(Opcode::Set, {value}, variable.id); }

void Builder::setAllLanes(Variable variable, Value value) {
  append(Opcode::SetAllLanes, {value}, variable.id);
}

Value Builder::active() { return addResult(append(Opcode::Active, {}), Type::B1, Shape::PerLane); }

void Builder::setActive(Value lanes) { append(Opcode::SetActive, {lanes}); }

Value Builder::pure(Opcode opcode, std::initializer_list<Value> operands, Rounding rounding) {
  Operation& operation = append(opcode, operands);
  operation.rounding = rounding;
  const Value typical = opcode == Opcode::Select ? operation.operands.back() : *operands.begin();
  return addResult(operation, pureResultType(opcode, typical.type),
                   widestShape(operation.operands));
}

Value Builder::binary(Opcode opcode, Value a, Operand b) {
  const bool isShift = opcode == Opcode::Shl || opcode == Opcode::ShrS || opcode == Opcode::ShrU;
  return pure(opcode, {a, materialise(b, isShift ? Type::B32 : a.type)});
}

Value Builder::select(Value condition, Operand ifTrue, Operand ifFalse) {
  const Type type = ifTrue.value ? ifTrue.value->type : ifFalse.value.value().type;
  return pure(Opcode::Select, {condition, materialise(ifTrue, type), materialise(ifFalse, type)});
}

Value Builder::convert(Value value, Number from, Number to, Rounding rounding) {
  Operation& operation = append(Opcode::Convert, {value});
  operation.from = from;
  operation.to = to;
  operation.rounding = rounding;
  return addResult(operation, typeOf(to), value.shape);
}

Value Builder::ballot(Value predicate) {
  return addResult(append(Opcode::Ballot, {predicate}), maskType(), Shape::PerWave);
}

Value Builder::laneBit(Value mask) {
  return addResult(append(Opcode::LaneBit, {mask}), Type::B1, Shape::PerLane);
}

Value Builder::permute(Value value, Value lane) {
  return addResult(append(Opcode::Permute, {value, lane}), value.type, lane.shape);
}

Value Builder::permuteTo(Value value, Value lane) {
  return addResult(append(Opcode::PermuteTo, {value, lane}), value.type, Shape::PerLane);
}

Value Builder::match(Value value) {
  return addResult(append(Opcode::Match, {value}), maskType(), Shape::PerLane);
}

Value Builder::reduce(Opcode fold, Value value, Value mask) {
  return addResult(append(Opcode::Reduce, {value, mask}, static_cast<uint64_t>(fold)), value.type,
                   Shape::PerLane);
}

std::vector<Value> Builder::multiply(const MatrixProduct& product,
                                     std::span<const Value> operands) {
  return addResults(append(Opcode::MatrixProduct, operands, std::bit_cast<uint64_t>(product)),
                    std::vector(registersOf(product, lanes_).sums, product.carrier()));
}

std::vector<Value> Builder::load(const Access& access, Value address) {
  Operation& operation = append(Opcode::Load, {address});
  operation.access = access;
  for (unsigned element = 0; element < access.count; ++element) {
    addResult(operation, access.elementType(), access.perWave ? Shape::PerWave : Shape::PerLane);
  }
  return operation.results;
}

void Builder::store(const Access& access, Value address, std::span<const Value> elements) {
  append(Opcode::Store, prepend(address, elements)).access = access;
}

Value Builder::atomic(const Access& access, Value address, Value value,
                      std::optional<Value> expected) {
  Operation& operation = append(Opcode::Atomic, {address, value});
  operation.access = access;
  if (expected) operation.operands.push_back(*expected);
  return addResult(operation, access.elementType(), Shape::PerLane);
}

std::vector<Value> Builder::wideAtomic(const Access& access, Value address,
                                       std::span<const Value> operands) {
  Operation& operation = append(Opcode::Atomic, prepend(address, operands));
  operation.access = access;
  return addResults(operation, std::array{Type::B64, Type::B64});
}

void Builder::fence(Order order, Scope scope, Proxy proxy) {
  append(Opcode::Fence, {}).access = {.proxy = proxy, .order = order, .scope = scope};
}

std::vector<Value> Builder::request(Unit unit, const std::vector<Value>& operands, unsigned results,
                                    uint64_t details, Access access) {
  std::vector<Value> words;
  for (const Value operand : operands) {
    words.push_back(operand.type == Type::B64 ? truncate(operand) : operand);
    if (operand.type == Type::B64) words.push_back(highHalf(operand));
  }
  Operation& operation = append(Opcode::Unit, words, details);
  access.unit = unit;
  operation.access = access;
  return addResults(operation, std::vector(results, Type::B32));
}

Builder::Meeting Builder::meet(uint64_t kind, Value members, std::span<const Value> values) {
  Operation& operation = append(Opcode::Meet, prepend(members, values), kind);
  Meeting meeting{addResult(operation, maskType(), Shape::PerWave), {}};
  for (const Value value : values) {
    meeting.values.push_back(addResult(operation, value.type, Shape::PerLane));
  }
  return meeting;
}

Builder::Tally Builder::barrier(Value id, Value threads, Value vote, bool fromAnyPlace) {
  Operation& operation = append(Opcode::Barrier, {id, threads, vote}, fromAnyPlace ? 1 : 0);
  return {addResult(operation, Type::B32, Shape::PerWave),
          addResult(operation, Type::B32, Shape::PerWave)};
}

void Builder::barrierArrive(Value id, Value threads) {
  append(Opcode::BarrierArrive, {id, threads, b1(false)});
}

std::vector<Value> Builder::call(uint32_t function, std::span<const Value> arguments,
                                 std::span<const Type> results) {
  return addResults(append(Opcode::Call, arguments, function), results);
}

std::vector<Value> Builder::callIndirect(Value address, std::span<const Value> arguments,
                                         std::span<const Type> results) {
  return addResults(append(Opcode::CallIndirect, prepend(address, arguments)), results);
}

Value Builder::service(Service which, std::span<const Value> arguments) {
  return addResult(append(Opcode::Service, arguments, static_cast<uint64_t>(which)), Type::B64,
                   Shape::PerLane);
}

Value Builder::clock() { return addResult(append(Opcode::Clock, {}), Type::B64, Shape::PerWave); }

void Builder::sleep() { append(Opcode::Sleep, {}); }

void Builder::jump(BlockId target) {
  append(Opcode::Jump, {});
  function_.blocks[block_].successors = {target};
}

void Builder::branch(Value condition, BlockId ifTrue, BlockId ifFalse) {
  append(Opcode::Branch, {condition});
  function_.blocks[block_].successors = {ifTrue, ifFalse};
}

void Builder::branchToShortcut(Value condition, BlockId shortcut, BlockId general) {
  branch(condition, shortcut, general);
  function_.blocks[block_].operations.back().immediate = 1;
}

void Builder::returnValues(std::span<const Value> results) { append(Opcode::Return, results); }

void Builder::exit() { append(Opcode::Exit, {}); }

void Builder::trap(TrapReason reason) { append(Opcode::Trap, {}, static_cast<uint64_t>(reason)); }

}  // namespace lockstep::ir
