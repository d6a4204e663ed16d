#include "compiler/spirv/types.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

/// Sizes stop growing here, far above every limit, and so cannot overflow.
constexpr uint64_t kHuge = uint64_t{1} << 31;
constexpr uint32_t kDeepest = 255;

void makeScalar(Type& type, Kind kind) {
  type.kind = kind;
  type.leaves = 1;
  type.naturalBytes = type.alignment = spirv::bytesOf(kind);
}

void requireFewLeaves(const Type& type) {
  if (type.leaves > kMostLeaves)
    fail("a value of more than {} numbers cannot be used as a whole", kMostLeaves);
}

}  // namespace

const Type& Type::child(uint64_t index) const {
  return element != nullptr ? *element : *members.at(index).type;
}

uint64_t Type::firstLeafOf(uint64_t index) const {
  return element != nullptr ? index * element->leaves : members.at(index).firstLeaf;
}

void Types::makeSequence(Type& type, Id element, uint64_t count) const {
  const Type& each = types_.at(element);
  type.element = &each;
  type.count = std::min(count, kHuge);
  type.kind = each.kind;
  type.isSigned = each.isSigned;
  type.leaves = std::min(type.count * each.leaves, kHuge);
  type.naturalBytes = std::min(type.count * each.naturalBytes, kHuge);
  type.alignment = each.alignment;
  type.depth = each.depth + 1;
  type.holdsArray = type.isArray();
  type.unsupported = each.unsupported;
}

void Types::makePointer(Type& type, StorageClass storage, Id pointee) const {
  type.op = OpTypePointer;
  type.storage = storage;
  type.pointee = pointee;
  type.kind = storage == StorageClassPhysicalStorageBuffer ? Kind::I64
              : storage == StorageClassWorkgroup           ? Kind::Shared
              : isBuffer(storage)                          ? bufferPointer_
                                                           : Kind::Generic;
  type.pointerLeaves = {type.kind};
  if (isBuffer(storage)) type.pointerLeaves = {type.kind, Kind::I32, Kind::I64, Kind::Global};
  type.leaves = type.pointerLeaves.size();
  type.alignment = spirv::bytesOf(type.kind);
  type.naturalBytes = type.leaves * type.alignment;
}

void Types::makeStructure(Type& type, std::span<const Id> members) {
  for (const Id id : members) {
    const Type& member = typeOrForwardPointer(id);
    const uint64_t offset = alignUp(type.naturalBytes, member.alignment);
    type.members.push_back({&member, type.leaves, offset});
    type.leaves = std::min(type.leaves + member.leaves, kHuge);
    type.naturalBytes = std::min(offset + member.naturalBytes, kHuge);
    type.alignment = std::max(type.alignment, member.alignment);
    type.depth = std::max(type.depth, member.depth + 1);
    type.holdsArray |= member.holdsArray;
    if (!member.unsupported.empty()) type.unsupported = member.unsupported;
  }
  type.naturalBytes = alignUp(type.naturalBytes, type.alignment);
}

/// Only a device address can be used before it is declared.
const Type& Types::typeOrForwardPointer(Id id) {
  if (!types_.contains(id)) makePointer(types_[id], StorageClassPhysicalStorageBuffer, 0);
  return types_.at(id);
}

bool Types::declare(const Instruction& in, const std::function<uint64_t(Id)>& number) {
  if (!nameOf(in.op).starts_with("OpType")) return false;
  Type type{.id = in.result, .op = in.op};
  switch (in.op) {
    case OpTypeVoid:
    case OpTypeFunction:
      break;
    case OpTypeBool:
      makeScalar(type, Kind::Bool);
      break;
    case OpTypeInt:
      makeScalar(type, integerOf(in[0]));
      type.isSigned = in[1] != 0;
      break;
    case OpTypeFloat:
      makeScalar(type, in[0] == 16 ? Kind::F16 : in[0] == 32 ? Kind::F32 : Kind::F64);
      break;
    case OpTypeVector:
    case OpTypeMatrix:
      makeSequence(type, in[0], in[1]);
      break;
    case OpTypeArray:
    case OpTypeRuntimeArray:
      typeOrForwardPointer(in[0]);
      makeSequence(type, in[0], in.op == OpTypeArray ? number(in[1]) : 0);
      break;
    case OpTypeStruct:
      makeStructure(type, in.operands);
      break;
    case OpTypePointer:
      makePointer(type, static_cast<StorageClass>(in[0]), in[1]);
      break;
    case OpTypeCooperativeMatrixNV: {
      type.rows = number(in[2]);
      type.columns = number(in[3]);
      const uint64_t elements = uint64_t{type.rows} * type.columns;
      makeSequence(type, in[0], elements / waveSize_);
      if (number(in[1]) != ScopeSubgroup || elements == 0 || elements % waveSize_ != 0 ||
          type.rows > kLongestMatrixSide || type.columns > kLongestMatrixSide) {
        type.unsupported = fmt::format(
            "cooperative matrices that a subgroup cannot share evenly, or of more than {} rows or "
            "columns,",
            kLongestMatrixSide);
      }
      break;
    }
    case OpTypeImage:
    case OpTypeSampledImage:
      type.unsupported = "storage and sampled images";
      break;
    case OpTypeSampler:
      type.unsupported = "samplers";
      break;
    default:
      type.unsupported = fmt::format("values of {}", nameOf(in.op));
  }
  if (type.depth > kDeepest) fail("types are nested more than {} deep", kDeepest);
  types_[in.result] = std::move(type);
  return true;
}

std::vector<Kind> Types::leavesOf(const Type& type) const {
  std::vector<Kind> kinds;
  for (const Run& run : runsOf(type, {})) {
    for (const Piece& piece : run) kinds.push_back(piece.kind);
  }
  return kinds;
}

uint64_t Types::strideOf(const Type& type, const Layout& layout) const {
  const uint64_t natural = type.child(0).naturalBytes;
  if (!layout.isExplicit) return natural;
  if (type.isArray()) return module_.decoration(type.id, DecorationArrayStride).value_or(natural);
  if (layout.matrixStride == 0) return natural;
  const bool usesStride = (type.op == OpTypeMatrix) != layout.isRowMajor;
  return usesStride ? layout.matrixStride : spirv::bytesOf(type.kind);
}

uint64_t Types::enterMember(const Type& type, uint32_t member, Layout& layout) const {
  const auto given = [&](Decoration kind) { return module_.decoration(type.id, kind, member); };
  const Type* inner = type.members.at(member).type;
  while (inner->isArray()) inner = inner->element;
  layout.matrixStride = inner->op == OpTypeMatrix ? given(DecorationMatrixStride).value_or(0) : 0;
  layout.isRowMajor = given(DecorationRowMajor).has_value();
  layout.isVolatile |=
      layout.isExplicit && (given(DecorationVolatile) || given(DecorationCoherent));
  const uint64_t natural = type.members[member].naturalOffset;
  return layout.isExplicit ? given(DecorationOffset).value_or(natural) : natural;
}

void Types::addRuns(const Type& type, const Layout& layout, uint64_t offset,
                    std::vector<Run>& runs) const {
  if (type.leaves == 0) return;
  if (type.op == OpTypeStruct) {
    for (uint32_t index = 0; index < type.members.size(); ++index) {
      Layout inner = layout;
      const uint64_t start = offset + enterMember(type, index, inner);
      addRuns(type.child(index), inner, start, runs);
    }
  } else if (type.op == OpTypePointer) {
    Run& run = runs.emplace_back();
    for (const Kind kind : type.pointerLeaves)
      run.push_back({kind, offset + run.size() * type.alignment});
  } else if (type.element == nullptr) {
    runs.push_back({{type.kind, offset}});
  } else if (const uint64_t stride = strideOf(type, layout); type.op == OpTypeVector) {
    Run& run = runs.emplace_back();
    for (uint32_t index = 0; index < type.count; ++index)
      run.push_back({type.kind, offset + index * stride});
  } else {
    for (uint32_t index = 0; index < type.count; ++index)
      addRuns(*type.element, layout, offset + index * stride, runs);
  }
}

std::vector<Run> Types::runsOf(const Type& type, const Layout& layout) const {
  requireFewLeaves(type);
  std::vector<Run> runs;
  addRuns(type, layout, 0, runs);
  return runs;
}

uint64_t Types::bytesOf(const Type& type, const Layout& layout) const {
  if (!layout.isExplicit || type.leaves == 0) return type.naturalBytes;
  if (type.element != nullptr)
    return std::min((type.count - 1) * strideOf(type, layout) + bytesOf(*type.element, layout),
                    kHuge);
  if (type.op != OpTypeStruct) return type.naturalBytes;
  // Members do not overlap, so only the last one is entered.
  std::pair<uint64_t, uint32_t> last;
  for (uint32_t index = 0; index < type.members.size(); ++index) {
    Layout inner = layout;
    last = std::max(last, {enterMember(type, index, inner), index});
  }
  Layout inner = layout;
  enterMember(type, last.second, inner);
  return last.first + bytesOf(type.child(last.second), inner);
}

}  // namespace lockstep::compiler::spirv
