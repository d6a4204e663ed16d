// What the blocks of a cluster do together.
#include "isa/ptx/bit_fields.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/mbarrier.h"
#include "isa/ptx/ranks.h"

namespace lockstep::ptx {
namespace {

void clusterBarrier(Instruction& in, Builder& b) {
  in.accept("aligned release relaxed acquire");
  if (in.require("arrive wait") == "arrive") return void(b.request(ir::Unit::ArriveAtCluster, {}));
  in.lifter().until([&] { return b.ne(b.request(ir::Unit::TestCluster, {}, 1).front(), 0); });
}

/// Operand 1 as an address in .shared::cluster.
Value readAddress(Instruction& in, Builder& b, const DataType& type) {
  const Value low = resize(b, in.read(1, type), ir::Type::B32);
  return in.take("shared::cluster") ? low : addressInCluster(b, low);
}

void mapa(Instruction& in, Builder& b) {
  const DataType type = in.type("u32 u64");
  const Value offset = b.bitAnd(readAddress(in, b, type), ir::kSharedOffsetMask);
  // A rank that no cluster has must not wrap round to one that it has.
  const Value rank = b.binary(Opcode::MinU, in.read(2, kU32), 126);
  const Value mapped = b.bitOr(offset, b.shl(rank, ir::kRankShift));
  if (in.has("shared::cluster")) return in.write(0, type, resize(b, mapped, type.carrier()));
  if (type.bits != 64) in.fail("a generic address has 64 bits");
  in.write(0, type, b.join(offsetInCluster(b, mapped), b.b32(ir::kSharedAperture >> 32)));
}

void getctarank(Instruction& in, Builder& b) {
  in.write(0, kU32, b.shrU(readAddress(in, b, in.type("u32 u64")), ir::kRankShift));
}

void tryCancel(Instruction& in, Builder& b) {
  in.require("async");
  in.require(kCountsBytes);
  in.type("b128");
  const ir::Space space = takeSpace(in);
  const Value blocks = b.b32(in.take("multicast::cluster::all") ? 1 : 0);
  b.request(ir::Unit::CancelCluster,
            {in.sharedOffset(0, space), in.sharedOffset(1, space), blocks});
}

void queryCancel(Instruction& in, Builder& b) {
  const std::string_view query = in.require(
      "is_canceled get_first_ctaid get_first_ctaid::x get_first_ctaid::y get_first_ctaid::z");
  const DataType type = in.type(query == "is_canceled" ? "pred" : "b32");
  in.type("b128");
  std::vector<Value> words;
  for (const Operand& half : in.elements(1, 2)) words.push_back(in.read(half, kU64));
  words = regroup(b, words, 64, 32);
  if (type.isPredicate()) return in.write(0, type, b.ne(words[3], 0));
  if (query != "get_first_ctaid") return in.write(0, type, words[query.back() - 'x']);
  const std::span<const Operand> axes = in.elements(0, in.vectorLength());
  for (size_t axis = 0; axis < axes.size() && axis < words.size(); ++axis)
    in.write(axes[axis], type, words[axis]);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"barrier.cluster", clusterBarrier, Guarding::Branch, kWait},
    {"mapa", mapa},
    {"getctarank", getctarank},
    {"clusterlaunchcontrol.try_cancel", tryCancel, Guarding::Branch, kWait},
    {"clusterlaunchcontrol.query_cancel", queryCancel},
});

}  // namespace

InstructionFamily clusterInstructions() { return kRows; }

}  // namespace lockstep::ptx
