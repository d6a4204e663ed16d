// Changing a tensor map in a kernel.
#include "ir/tensor_map.h"

#include <algorithm>

#include "isa/ptx/bit_fields.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/matrix.h"

namespace lockstep::ptx {
namespace {

using ir::TensorMap;

struct Field {
  std::string_view name;
  size_t offset;
  unsigned bytes;
  unsigned axes = 0;  ///< If it is an array.
};

constexpr auto kFields = std::to_array<Field>({
    {"global_address", offsetof(TensorMap, address), 8},
    {"rank", offsetof(TensorMap, lastAxis), 1},
    {"box_dim", offsetof(TensorMap, box), 2, TensorMap::kMostAxes},
    {"global_dim", offsetof(TensorMap, extents), 4, TensorMap::kMostAxes},
    {"global_stride", offsetof(TensorMap, strides), 8, TensorMap::kMostAxes - 1},
    {"element_stride", offsetof(TensorMap, steps), 2, TensorMap::kMostAxes},
    {"elemtype", offsetof(TensorMap, element), 1},
    {"interleave_layout", offsetof(TensorMap, interleave), 1},
    {"swizzle_mode", offsetof(TensorMap, swizzle), 1},
    {"swizzle_atomicity", offsetof(TensorMap, atomicity), 1},
    {"fill_mode", offsetof(TensorMap, fillsWithNan), 1},
});

void replace(Instruction& in, Builder& b) {
  in.require("tile");
  in.require("b1024");
  const auto field =
      std::ranges::find_if(kFields, [&](const Field& each) { return in.take(each.name); });
  if (field == kFields.end()) in.fail("it needs a field, such as .global_address");
  const uint64_t axis = field->axes != 0 ? in.constant(1) : 0;
  if (axis >= std::max(field->axes, 1U)) in.fail("this field has no element {}", axis);
  const Value value = in.read(field->axes != 0 ? 2 : 1, in.type(field->bytes == 8 ? "b64" : "b32"));
  const Pointer map = in.pointer(0, takeSpace(in));
  b.store(sized({}, map.space, field->bytes),
          addOffset(b, map.address, field->offset + axis * field->bytes), {&value, 1});
}

/// Each lane copies a word.
void copyAndFence(Instruction& in, Builder& b) {
  in.require("global");
  in.require("shared::cta");
  in.require("tensormap::generic");
  const ir::Access ordering = takeOrdering(in, "release", ir::Order::Release);
  if (in.constant(2) != sizeof(TensorMap)) in.fail("the size must be 128");
  gatherWarp(in, b);
  const Value offset = b.shl(b.special(ir::Special::Lane), 2);
  const std::vector<Value> word =
      b.load(sized({}, ir::Space::Shared, 4), b.add(in.sharedOffset(1), offset));
  b.store(sized({}, ir::Space::Global, 4),
          b.add(in.pointer(0, ir::Space::Global).address, b.zeroExtend(offset)), word);
  in.meet(b.b32(~0U), {});
  b.fence(ordering.order, ordering.scope);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"tensormap.replace", replace, Guarding::Branch, kMemory},
    {"tensormap.cp_fenceproxy", copyAndFence, Guarding::Branch,
     with(kMemory, &ir::Facts::syncsLanes)},
});

}  // namespace

InstructionFamily tensorMapInstructions() { return kRows; }

}  // namespace lockstep::ptx
