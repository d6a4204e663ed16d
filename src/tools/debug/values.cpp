#include "tools/debug/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ir/soft_float.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::debug {
namespace {

struct Number {
  Kind kind;
  uint64_t bytes;
  std::string_view names;
};

// clang-format off
constexpr auto kNumbers = std::to_array<Number>({
    {Kind::Void, 0, "void"},
    {Kind::Bool, 1, "bool"},
    {Kind::Signed, 1, "char,signed char,int8_t,i8"},
    {Kind::Signed, 2, "short,int16_t,i16"},
    {Kind::Signed, 4, "int,signed,int32_t,i32"},
    {Kind::Signed, 8, "long,long long,int64_t,i64,isize"},
    {Kind::Unsigned, 1, "unsigned char,uint8_t,u8"},
    {Kind::Unsigned, 2, "unsigned short,uint16_t,u16"},
    {Kind::Unsigned, 4, "unsigned int,unsigned,uint,uint32_t,u32"},
    {Kind::Unsigned, 8, "unsigned long,unsigned long long,uint64_t,size_t,u64,usize"},
    {Kind::Float, 2, "half,__half,f16"},
    {Kind::Bfloat, 2, "bfloat16,__nv_bfloat16,bf16"},
    {Kind::Float, 4, "float,f32"},
    {Kind::Float, 8, "double,f64"},
});
// clang-format on

double halfToDouble(uint64_t bits) {
  const auto nan =
      std::bit_cast<uint64_t>(std::copysign(double{NAN}, (bits >> 15 & 1) != 0 ? -1.0 : 1.0));
  return std::bit_cast<double>(ir::SoftFloat::decode(bits, ir::Number::F16)
                                   .encode(ir::Number::F64, ir::Rounding::NearestEven, nan));
}

}  // namespace

const DebugType& Types::operator[](uint32_t index) const {
  static const DebugType kVoid{.name = "void"};
  return index < types_.size() ? types_[index] : kVoid;
}

uint32_t Types::indexOf(const DebugType& type) const {
  return std::ranges::find(types_, &type, [](const DebugType& each) { return &each; }) -
         types_.begin();
}

const DebugType& Types::intern(DebugType type) {
  const auto [entry, isNew] =
      made_.try_emplace({type.name, type.kind, type.element}, types_.size());
  return isNew ? types_.emplace_back(std::move(type)) : types_[entry->second];
}

const DebugType& Types::number(Kind kind, uint64_t bytes) {
  for (const Number& row : kNumbers) {
    if (row.kind == kind && row.bytes == bytes)
      return intern({kind, std::string(row.names.substr(0, row.names.find(','))), bytes});
  }
  fail("there is no such number of {} bytes", bytes);
}

const DebugType& Types::pointerTo(const DebugType& element) {
  return intern({Kind::Pointer, element.name + " *", 8, indexOf(element)});
}

const DebugType& Types::arrayOf(const DebugType& element, uint64_t count) {
  return intern({Kind::Array, fmt::format("{}[{}]", element.name, count), count * element.bytes,
                 indexOf(element), count});
}

const DebugType& Types::triple() {
  constexpr std::string_view kName = "uint3";
  if (const auto found = made_.find({std::string(kName), Kind::Structure, 0}); found != made_.end())
    return types_[found->second];
  const uint32_t word = indexOf(number(Kind::Unsigned, 4));
  return intern({.kind = Kind::Structure,
                 .name = std::string(kName),
                 .bytes = 12,
                 .members = {{"x", word, 0}, {"y", word, 32}, {"z", word, 64}}});
}

const DebugType* Types::find(std::string_view name) {
  for (const Number& row : kNumbers) {
    if (isAmong(name, row.names, ',')) return &number(row.kind, row.bytes);
  }
  const auto found = std::ranges::find(types_, name, &DebugType::name);
  return found != types_.end() ? &*found : nullptr;
}

Value makeValue(const DebugType& type, uint64_t bits) {
  Value value{&type};
  std::memcpy(value.bytes.data(), &bits, sizeof bits);
  return value;
}

Value makeFloat(const DebugType& type, double number) {
  if (type.bytes < 4)
    fail("a number cannot be converted to {}; cast a pointer to read one", type.name);
  return makeValue(type, type.bytes == 8 ? std::bit_cast<uint64_t>(number)
                                         : std::bit_cast<uint32_t>(static_cast<float>(number)));
}

uint64_t Scene::bitsOf(const Value& value) const {
  const DebugType& type = *value.type;
  if (type.kind == Kind::Array && value.address) return *value.address;
  if (!isScalar(type) && (type.kind != Kind::Reference || type.bytes != 8))
    fail("a value of type {} is not a number", type.name);
  uint64_t bits = 0;
  if (value.address) {
    read(*value.address, std::as_writable_bytes(std::span(&bits, 1)).first(type.bytes));
  } else {
    std::memcpy(&bits, value.bytes.data(), type.bytes);
  }
  return type.kind == Kind::Signed ? signExtend(bits, 8 * type.bytes) : bits;
}

double Scene::numberOf(const Value& value) const {
  const uint64_t bits = bitsOf(value);
  const DebugType& type = *value.type;
  if (type.kind == Kind::Bfloat) return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
  if (type.kind == Kind::Signed) return static_cast<double>(static_cast<int64_t>(bits));
  if (type.kind != Kind::Float) return static_cast<double>(bits);
  if (type.bytes == 8) return std::bit_cast<double>(bits);
  return type.bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : halfToDouble(bits);
}

Value Scene::resolve(const Value& value) const {
  return value.type->kind == Kind::Reference ? Value{&types()[value.type->element], bitsOf(value)}
                                             : value;
}

Value Scene::memberOf(const Value& structure, const DebugType::Member& member) const {
  const DebugType& type = types()[member.type];
  const uint64_t offset = member.bitOffset / 8;
  if (!structure.address) {
    Value part{&type};
    std::copy(structure.bytes.begin() + std::min(offset, structure.bytes.size()),
              structure.bytes.end(), part.bytes.begin());
    return part;
  }
  if (member.bits == 0 || member.bits > 64) return resolve({&type, *structure.address + offset});
  const unsigned shift = member.bitOffset % 8;
  unsigned __int128 word = 0;
  read(*structure.address + offset,
       std::as_writable_bytes(std::span(&word, 1)).first(divideRoundingUp(shift + member.bits, 8)));
  const uint64_t bits = static_cast<uint64_t>(word >> shift) & lowBits(member.bits);
  return makeValue(type, type.kind == Kind::Signed ? signExtend(bits, member.bits) : bits);
}

std::optional<Value> Scene::findMember(const Value& structure, std::string_view name) const {
  for (const DebugType::Member& member : structure.type->members) {
    if (member.name == name) return memberOf(structure, member);
  }
  for (const DebugType::Member& member : structure.type->members) {
    if (!member.name.empty()) continue;
    if (std::optional<Value> found = findMember(memberOf(structure, member), name)) return found;
  }
  return std::nullopt;
}

Value Scene::asArray(const Value& value) const {
  const auto& members = value.type->members;
  if (members.size() != 2 || members[0].name != "data_ptr" || members[1].name != "length")
    return value;
  const Value data = memberOf(value, members[0]);
  const uint64_t length = bitsOf(memberOf(value, members[1]));
  if (length == 0) return value;
  return {&types().arrayOf(types()[data.type->element], length), bitsOf(data)};
}

Value Scene::elementOf(const Value& arrayOrPointer, int64_t index) const {
  const Value whole = asArray(arrayOrPointer);
  const DebugType& type = *whole.type;
  if (type.kind == Kind::Structure && static_cast<uint64_t>(index) < type.members.size() &&
      type.members[0].name == "x")
    return memberOf(whole, type.members[index]);
  if (type.kind != Kind::Array && type.kind != Kind::Pointer)
    fail("a value of type {} has no elements; cast it to a pointer, as in (float *)", type.name);
  const DebugType& element = types()[type.element];
  if (element.kind == Kind::Void) fail("it points to void; cast it, as in (float *)");
  return {&element, bitsOf(whole) + index * element.bytes};
}

}  // namespace lockstep::debug
