// Loads, stores and cache hints.
#include <algorithm>
#include <array>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/mbarrier.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

constexpr unsigned kWidestAccess = 32;

/// What a load or a store moves. A .b128 counts as two .b64.
struct Transfer {
  DataType type;
  unsigned count;
  ir::Access access;
};

Transfer takeTransfer(Instruction& in, std::string_view orders) {
  Transfer transfer{
      in.type("b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64"),
      in.vectorLength(), takeOrdering(in, orders, ir::Order::Plain)};
  if (transfer.type.bytes() * transfer.count > kWidestAccess) in.fail("this vector is too wide");
  if (transfer.type.bits == 128) {
    transfer.type = kU64;
    transfer.count *= 2;
  }
  in.accept("mmio");
  takeCacheHints(in);
  transfer.access = sized(transfer.access, takeSpace(in), transfer.type.bytes(), transfer.count);
  return transfer;
}

/// The variable that an address operand names, if it names one.
const Operand* namedVariable(const Operand& address) {
  const bool named = address.kind == Operand::Kind::Address && address.elements.size() == 1 &&
                     address.elements.front().kind == Operand::Kind::Variable;
  return named ? &address.elements.front() : nullptr;
}

/// Part of a call parameter that lives in variables.
class ParameterView {
 public:
  static std::optional<ParameterView> of(Instruction& in, size_t address,
                                         const Transfer& transfer) {
    const Operand* variable = namedVariable(in.operand(address));
    const auto pieces =
        variable != nullptr ? in.lifter().parameterPieces(variable->index) : std::nullopt;
    if (!pieces) return {};
    const uint64_t offset = variable->constant.bits;
    const uint64_t size = alignUp(in.lifter().context().syntax.variables[variable->index].size, 4);
    // A compiler widens a load of three elements to four, whatever follows them.
    const unsigned needed = in.name() == "ld" && transfer.count > 1
                                ? transfer.access.bytes() / 2 + 1
                                : transfer.access.bytes();
    if (offset > size || needed > size - offset) {
      in.fail("this reaches outside '{}'", variable->name);
    }
    if (offset % std::min(transfer.type.bytes(), 4U) != 0) in.fail("this offset is misaligned");
    return ParameterView(in.lifter().builder(), *pieces, offset, transfer.type);
  }

  Value load(unsigned element) const {
    const uint64_t at = offset_ + element * type_.bytes();
    if (type_.bits != 64)
      return field(b_, word(at / 4), 8 * (at % 4), type_.bits, type_.isSigned());
    if (isWhole()) return b_.get(pieces_.front());
    const Value low = word(at / 4);
    return b_.join(low, word(at / 4 + 1));
  }

  void store(unsigned element, Value value) const {
    const uint64_t at = offset_ + element * type_.bytes();
    if (type_.bits < 32) value = withField(b_, word(at / 4), 8 * (at % 4), type_.bits, value);
    if (type_.bits != 64) return setWord(at / 4, value);
    if (isWhole()) return b_.set(pieces_.front(), value);
    setWord(at / 4, b_.truncate(value));
    setWord(at / 4 + 1, b_.highHalf(value));
  }

 private:
  ParameterView(Builder& b, std::span<const ir::Variable> pieces, uint64_t offset,
                const DataType& type)
      : b_(b), pieces_(pieces), offset_(offset), type_(type) {}

  bool isWhole() const { return pieces_.front().type == ir::Type::B64; }

  Value word(size_t index) const {
    if (index >= (isWhole() ? 2 : pieces_.size())) return b_.b32(0);
    if (!isWhole()) return b_.get(pieces_[index]);
    const Value whole = b_.get(pieces_.front());
    return index == 0 ? b_.truncate(whole) : b_.highHalf(whole);
  }

  void setWord(size_t index, Value value) const {
    if (!isWhole()) return b_.set(pieces_[index], value);
    const Value other = word(1 - index);
    b_.set(pieces_.front(), index == 0 ? b_.join(value, other) : b_.join(other, value));
  }

  Builder& b_;
  std::span<const ir::Variable> pieces_;
  uint64_t offset_;
  DataType type_;
};

/// Points the access at the address operand, whose value it returns.
Value aim(Instruction& in, size_t index, ir::Access& access) {
  // In a kernel, .param also stands for a call's parameters, which are then in the frame.
  const bool eitherParameter =
      access.space == ir::Space::Argument && namedVariable(in.operand(index)) != nullptr;
  const Pointer pointer = in.pointer(index, eitherParameter ? ir::Space::Generic : access.space);
  access.space = pointer.space;
  return pointer.address;
}

std::vector<Value> loadElements(Instruction& in, Builder& b, Transfer transfer) {
  if (const auto parameter = ParameterView::of(in, 1, transfer)) {
    std::vector<Value> values;
    values.reserve(transfer.count);
    for (unsigned element = 0; element < transfer.count; ++element)
      values.push_back(parameter->load(element));
    return values;
  }
  ir::Access& access = transfer.access;
  const Value address = aim(in, 1, access);
  access.signExtend = transfer.type.isSigned() && transfer.type.bits < 32;
  access.perWave = access.space == ir::Space::Argument && address.shape == ir::Shape::PerWave;
  if (const uint64_t used = in.statement().usedBytes & lowBits(access.bytes()); used != 0)
    access.unusedBytes = lowBits(access.bytes()) & ~used;
  return b.load(access, address);
}

void ld(Instruction& in, Builder& b) {
  const Transfer transfer = takeTransfer(in, "weak volatile relaxed acquire cv");
  in.accept("cv");
  const std::span<const Operand> destinations = in.elements(0, transfer.count);
  const std::vector<Value> values = loadElements(in, b, transfer);
  for (size_t element = 0; element < values.size(); ++element) {
    in.writeExtending(destinations[element], transfer.type, values[element]);
  }
}

/// Gives the access, unless it is to a variable.
ir::Access store(Instruction& in, Builder& b) {
  if (in.has("const")) in.fail("constant memory cannot be written");
  Transfer transfer = takeTransfer(in, "weak volatile relaxed release");
  const DataType plain = transfer.type.isSigned() ? integerType(transfer.type.bits) : transfer.type;
  std::vector<Value> values;
  for (const Operand& source : in.elements(1, transfer.count))
    values.push_back(in.readLowPart(source, plain));
  if (const auto parameter = ParameterView::of(in, 0, transfer)) {
    for (unsigned element = 0; element < transfer.count; ++element)
      parameter->store(element, values[element]);
    return {};
  }
  const Value address = aim(in, 0, transfer.access);
  if (transfer.access.space == ir::Space::Argument)
    in.fail("a kernel's parameters cannot be written");
  b.store(transfer.access, address, values);
  return transfer.access;
}

void st(Instruction& in, Builder& b) { store(in, b); }

void stAsync(Instruction& in, Builder& b) {
  const ir::Access access = store(in, b);
  in.accept("cluster");
  countBytes(in, b, access.space, access.bytes());
}

void stBulk(Instruction& in, Builder& b) {
  in.accept("weak");
  if (in.constant(2) != 0) in.fail("the value must be 0");
  const Value bytes = in.readLowPart(in.operand(1), kU32);
  b.request(ir::Unit::ClearShared, {in.sharedOffset(0, takeSpace(in)), bytes});
}

/// There are no caches to steer, and these never fault.
void cacheControl(Instruction& in, Builder& /*b*/) {
  takeSpace(in);
  takeCacheHints(in);
  in.accept("L1 L2 tensormap");
  in.operand(0);
  if (!in.name().starts_with("prefetch")) in.constant(1);
}

void createpolicy(Instruction& in, Builder& b) {
  in.require("range fractional cvt");
  takeCacheHints(in);
  in.accept("global L2 L2::evict_unchanged");
  for (size_t index = 1; index < in.operandCount(); ++index) in.operand(index);
  in.write(0, in.type("b64"), b.b64(0));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"ld ldu", ld, Guarding::Branch, kMemory},
    {"st", st, Guarding::Branch, kMemory},
    {"st.async", stAsync, Guarding::Branch, kMemory},
    {"st.bulk", stBulk, Guarding::Branch, kMemory},
    {"prefetch prefetchu applypriority discard", cacheControl, Guarding::Select, kMemory},
    {"createpolicy", createpolicy},
});

}  // namespace

InstructionFamily memoryInstructions() { return kRows; }

}  // namespace lockstep::ptx
