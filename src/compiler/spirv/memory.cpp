// Access chains, loads and stores.
#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/spirv/translation.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

constexpr size_t kMostStoresOfZero = 32;

const Type& pointeeOf(Translation& t, const Value& pointer) {
  return t.types[pointer.type->pointee];
}

bool leadsIntoBuffer(const Value& pointer) { return pointer.leaves.size() > kName; }

void noteOverrun(Translation& t, const Value& pointer, const Scalar& offset, uint64_t bytes,
                 bool writes) {
  Builder& code = t.code;
  const Note note{
      NoteKind::OutOfRange, 0,
      static_cast<uint8_t>(std::min<uint64_t>(bytes, 64) | (writes ? Note::kWrites : 0))};
  const Scalar near =
      code.intrinsic("smax", {code.intrinsic("smin", {offset, wide(INT32_MAX)}), wide(INT32_MIN)});
  const Scalar first =
      code.regroup({code.resize(near, Kind::I32), pointer.leaves[kRange]}, Kind::I64).at(0);
  makeNote(t, note, first, code.cast("ptrtoint", pointer.leaves[kName], Kind::I64));
}

void stepBy(Translation& t, Value& pointer, const Scalar& index, uint64_t stride) {
  advance(t, pointer, t.code.binary("mul", t.code.resize(index, Kind::I64, true), stride));
}

Value followChain(Translation& t, bool stepsFirst) {
  Value pointer = t.operand(0);
  const Type* type = &pointeeOf(t, pointer);
  if (stepsFirst) {
    const auto stride = t.module.decoration(pointer.type->id, DecorationArrayStride);
    stepBy(t, pointer, t.scalar(1),
           pointer.layout.isExplicit && stride ? *stride : type->naturalBytes);
  }
  for (const Id id : t.current->from(stepsFirst ? 2 : 1)) {
    const Scalar index = t.valueOf(id).leaves.at(0);
    if (pointer.isTable) {
      chooseDescriptor(t, pointer, index);
    } else if (type->op == OpTypeStruct) {
      const uint32_t member = index.bits.value();
      if (const Id variable = std::exchange(pointer.variable, 0))
        pointer.leaves.at(kName) = describeBuffer(t, variable, t.module.nameOf(type->id, member));
      advance(t, pointer, wide(t.types.enterMember(*type, member, pointer.layout)));
    } else {
      stepBy(t, pointer, index, t.types.strideOf(*type, pointer.layout));
    }
    type = &type->child(index.bits.value_or(0));
  }
  pointer.type = &t.resultType();
  return pointer;
}

/// Applies the memory operands at `index`, and returns the alignment that they promise.
unsigned applyAccess(const Instruction& in, size_t index, Value& pointer) {
  if (index >= in.operands.size()) return 0;
  constexpr uint32_t kUncached =
      uint32_t{MemoryAccessMakePointerAvailableMask} | MemoryAccessMakePointerVisibleMask;
  pointer.layout.isVolatile |=
      (in[index] & MemoryAccessVolatileMask) != 0 ||
      ((in[index] & kUncached) != 0 && pointer.type->storage != StorageClassWorkgroup);
  const uint32_t alignment = (in[index] & MemoryAccessAlignedMask) != 0 ? in[index + 1] : 0;
  return std::has_single_bit(alignment) ? std::min(alignment, 16U) : 0;
}

unsigned alignmentAt(const Piece& piece, unsigned promised) {
  return promised == 0 ? 0 : 1U << std::countr_zero(promised | piece.offset);
}

uint64_t extentOf(const Run& run) {
  return run.back().offset + bytesOf(run.back().kind) - run.front().offset;
}

/// Only for two pointers into one buffer, or one variable.
Scalar addressIn(Translation& t, const Value& pointer) {
  if (leadsIntoBuffer(pointer)) return pointer.leaves[kOffset];
  return t.code.cast("ptrtoint", pointer.leaves.at(0), Kind::I64);
}

Scalar comparePointers(Translation& t, std::string_view predicate) {
  const Value &a = t.operand(0), &b = t.operand(1);
  const auto whole = [&](const Value& pointer) {
    return leadsIntoBuffer(pointer) ? t.code.offset(pointer.leaves[kBase], pointer.leaves[kOffset])
                                    : pointer.leaves.at(0);
  };
  const Scalar first = whole(a);
  return t.code.compare(predicate, first, whole(b));
}

Scalar arrayLength(Translation& t) {
  Builder& code = t.code;
  const Value& block = t.operand(0);
  const Type& type = pointeeOf(t, block);
  Layout layout = block.layout;
  const uint32_t member = (*t.current)[1];
  const Scalar start =
      code.binary("add", block.leaves.at(kOffset), t.types.enterMember(type, member, layout));
  const Scalar bytes =
      code.intrinsic("usub.sat", {block.leaves[kRange], code.resize(start, Kind::I32)});
  return code.binary("udiv", bytes,
                     std::max<uint64_t>(t.types.strideOf(type.child(member), layout), 1));
}

}  // namespace

void makeNote(Translation& t, Note note, const Scalar& first, const Scalar& second) {
  const Scalar half = t.code.value(
      Kind::I64, fmt::format("insertelement <2 x i64> poison, {}, i32 0", first.typed()));
  const Scalar both = t.code.value(
      Kind::I64, fmt::format("insertelement <2 x i64> {}, {}, i32 1", half.text, second.typed()));
  t.code.emit(
      fmt::format("store volatile <2 x i64> {}, ptr addrspace(1) inttoptr (i64 {} to ptr "
                  "addrspace(1)), align 16",
                  both.text, note.address()));
}

void advance(Translation& t, Value& pointer, const Scalar& bytes) {
  Scalar& leaf = pointer.leaves.at(leadsIntoBuffer(pointer) ? kOffset : 0);
  leaf = leaf.kind == Kind::I64 ? t.code.binary("add", leaf, bytes) : t.code.offset(leaf, bytes);
}

Scalars withinRange(Translation& t, const Value& pointer, uint64_t offset, uint64_t bytes,
                    bool writes, const std::function<Scalars(const Scalar&)>& access) {
  Builder& code = t.code;
  if (pointer.isTable) fail("an array of buffers cannot be used as a whole");
  if (!leadsIntoBuffer(pointer)) {
    const Scalar& start = pointer.leaves.at(0);
    return access(
        code.offset(start.kind == Kind::I64 ? code.cast("inttoptr", start, Kind::Global) : start,
                    wide(offset)));
  }
  const auto inside = [&] {
    return access(
        code.offset(code.offset(pointer.leaves[kBase], pointer.leaves[kOffset]), wide(offset)));
  };
  // AMD's descriptors test the range themselves.
  if (!t.makesNotes && (!t.request.options.isRobust || t.request.isAmd)) return inside();
  const Scalar at = code.binary("add", pointer.leaves[kOffset], offset);
  const Scalar starts =
      code.intrinsic("usub.sat", {code.resize(pointer.leaves[kRange], Kind::I64), wide(bytes - 1)});
  return code.when(code.compare("ult", at, starts), inside, [&] {
    if (t.makesNotes) noteOverrun(t, pointer, at, bytes, writes);
  });
}

Scalars loadFrom(Translation& t, const Value& pointer, const Type& type, unsigned alignment) {
  Scalars leaves;
  for (const Run& run : t.types.runsOf(type, pointer.layout)) {
    const Scalars loaded =
        withinRange(t, pointer, run.at(0).offset, extentOf(run), false, [&](const Scalar& start) {
          Scalars pieces;
          for (const Piece& piece : run) {
            const Scalar address = t.code.offset(start, wide(piece.offset - run[0].offset));
            pieces.push_back(t.code.load(piece.kind, address, alignmentAt(piece, alignment),
                                         pointer.layout.isVolatile));
          }
          return pieces;
        });
    leaves.insert(leaves.end(), loaded.begin(), loaded.end());
  }
  return leaves;
}

void storeTo(Translation& t, const Value& pointer, const Value& value, unsigned alignment) {
  const auto isZero = [](const Scalar& leaf) { return leaf.bits == 0; };
  if (!pointer.layout.isExplicit && value.leaves.size() > kMostStoresOfZero &&
      std::ranges::all_of(value.leaves, isZero)) {
    return t.code.clear(pointer.leaves.at(0), value.type->naturalBytes, value.type->alignment);
  }
  size_t next = 0;
  for (const Run& run : t.types.runsOf(*value.type, pointer.layout)) {
    withinRange(t, pointer, run.at(0).offset, extentOf(run), true, [&](const Scalar& start) {
      for (const Piece& piece : run) {
        const Scalar address = t.code.offset(start, wide(piece.offset - run[0].offset));
        t.code.store(value.leaves.at(next++), address, alignmentAt(piece, alignment),
                     pointer.layout.isVolatile);
      }
      return Scalars();
    });
  }
}

bool translateMemory(Translation& t) {
  const Instruction& in = *t.current;
  switch (in.op) {
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
      (*t.locals)[in.result] =
          followChain(t, in.op == OpPtrAccessChain || in.op == OpInBoundsPtrAccessChain);
      return true;
    case OpLoad: {
      Value pointer = t.operand(0);
      const unsigned alignment = applyAccess(in, 1, pointer);
      return t.define(loadFrom(t, pointer, t.resultType(), alignment));
    }
    case OpStore: {
      if (t.tables.contains(in[0])) return true;
      Value pointer = t.operand(0);
      const unsigned alignment = applyAccess(in, 2, pointer);
      storeTo(t, pointer, t.operand(1), alignment);
      return true;
    }
    case OpCopyMemory: {
      const Type& type = pointeeOf(t, t.operand(1));
      storeTo(t, t.operand(0), {&type, loadFrom(t, t.operand(1), type)});
      return true;
    }
    case OpArrayLength:
      return t.define({arrayLength(t)});
    case OpPtrEqual:
    case OpPtrNotEqual:
      return t.define({comparePointers(t, in.op == OpPtrEqual ? "eq" : "ne")});
    case OpPtrDiff: {
      const Value& a = t.operand(0);
      const uint64_t stride = t.module.decoration(a.type->id, DecorationArrayStride)
                                  .value_or(pointeeOf(t, a).naturalBytes);
      const Scalar first = addressIn(t, a);
      const Scalar bytes = t.code.binary("sub", first, addressIn(t, t.operand(1)));
      return t.define({t.code.resize(t.code.binary("sdiv", bytes, stride), t.resultKind(), true)});
    }
    default:
      return false;
  }
}

}  // namespace lockstep::compiler::spirv
