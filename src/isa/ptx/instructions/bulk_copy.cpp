#include "isa/ptx/instructions/bulk_copy.h"

#include "ir/tensor_map.h"
#include "isa/ptx/bit_fields.h"
#include "isa/ptx/facts.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/mbarrier.h"

namespace lockstep::ptx {
namespace {

using ir::Space;
using Mode = ir::Copy::Mode;

class BulkCopy {
 public:
  BulkCopy(Instruction& in, Builder& b, std::optional<ir::AtomicKind> reduction) : in_(in), b_(b) {
    copy_.toGlobal = takeSide() == Space::Global;
    copy_.fromGlobal = takeSide() == Space::Global;
    if (copy_.toGlobal && copy_.fromGlobal) in.fail("one side must be shared memory");
    in.require(copy_.toGlobal ? "bulk_group" : kCountsBytes);
    copy_.reduces = reduction.has_value();
    copy_.multicasts = !copy_.toGlobal && in.take("multicast::cluster");
    access_.atomic = reduction.value_or(ir::AtomicKind::Add);
  }

  void lift() { in_.take("tensor") ? liftTensor() : liftPlain(); }

 private:
  Space takeSide() {
    return in_.require("global shared shared::cta shared::cluster") == "global" ? Space::Global
                                                                                : Space::Shared;
  }

  Value place(size_t index, bool isGlobal) {
    return isGlobal ? in_.genericAddress(index, Space::Global)
                    : b_.zeroExtend(in_.sharedOffset(index));
  }

  Value takeBarrier() {
    return copy_.toGlobal ? b_.b32(ir::kNoAddress) : in_.sharedOffset(next_++);
  }

  Value takeBlocks() {
    const Value blocks = copy_.multicasts ? in_.read(next_++, integerType(16)) : b_.b32(0);
    if (in_.take("L2::cache_hint")) in_.read(next_++, kU64);
    return blocks;
  }

  void liftPlain() {
    if (copy_.reduces) {
      const DataType type = in_.type("b32 b64 u32 u64 s32 s64 f16 bf16 f32 f64");
      in_.accept("noftz");
      access_.elementBytes = type.bytes();
      access_.number = type.number();
      if (type.name == "f32") access_.atomic = ir::AtomicKind::AddFlushing;
    }
    next_ = 3;
    request(ir::Unit::BulkCopy,
            {place(0, copy_.toGlobal), place(1, copy_.fromGlobal), takeBarrier(), takeBlocks(),
             in_.read(2, kU32),
             in_.take("cp_mask") ? in_.read(next_, integerType(16)) : b_.b32(0xffff)});
  }

  void liftTensor() {
    if (copy_.toGlobal == copy_.fromGlobal) in_.fail("one side must be global memory");
    if (in_.has("im2col::w") || in_.has("im2col::w::128"))
      in_.fail("the virtual GPU does not support im2col along W alone");
    copy_.rank = in_.require("1d 2d 3d 4d 5d")[0] - '0';
    const std::string_view mode = in_.choose(copy_.toGlobal ? "tile tile::scatter4 im2col_no_offs"
                                                            : "tile tile::gather4 im2col");
    copy_.mode = mode.starts_with("im2col") ? Mode::Im2col
                 : mode.ends_with('4')      ? Mode::FourRows
                                            : Mode::Tile;
    if (copy_.mode == Mode::Im2col ? copy_.rank < 3
                                   : copy_.mode == Mode::FourRows && copy_.rank != 2)
      in_.fail("this mode cannot have {} dimensions", copy_.rank);
    copy_.signalsPair = in_.choose("cta_group::1 cta_group::2") == "cta_group::2";

    const size_t tensor = copy_.toGlobal ? 0 : 1;
    next_ = 2;
    std::vector<Value> operands{place(1 - tensor, false),
                                in_.genericAddress(tensor, Space::Generic), takeBarrier()};
    std::vector<Value> position = readCoordinates(in_.operand(tensor));
    position.resize(ir::TensorMap::kMostAxes, b_.b32(0));
    if (mode == "im2col") {
      for (const Operand& offset : in_.elements(next_++, copy_.rank - 2))
        position.push_back(in_.read(offset, integerType(16)));
    }
    position.resize(ir::TensorMap::kMostAxes + 3, b_.b32(0));
    operands.push_back(takeBlocks());
    operands.insert(operands.end(), position.begin(), position.end());
    request(ir::Unit::TensorCopy, operands);
  }

  std::vector<Value> readCoordinates(const Operand& tensor) {
    const size_t count = copy_.mode == Mode::FourRows ? 5 : copy_.rank;
    const Operand& given = tensor.elements.back();
    const auto parts =
        given.kind == Operand::Kind::Vector ? std::span(given.elements) : std::span(&given, 1);
    if (tensor.elements.size() != 2 || parts.size() != count)
      in_.fail("the tensor map must be followed by {} coordinates", count);
    std::vector<Value> values;
    for (const Operand& part : parts) values.push_back(in_.read(part, kU32));
    return values;
  }

  void request(ir::Unit unit, const std::vector<Value>& operands) {
    b_.request(unit, operands, 0, std::bit_cast<uint64_t>(copy_), access_);
  }

  Instruction& in_;
  Builder& b_;
  ir::Copy copy_;
  ir::Access access_;
  size_t next_ = 0;  ///< The first of the optional operands that is not yet taken.
};

/// There is no cache to fill.
void prefetch(Instruction& in) {
  in.accept(
      "tensor 1d 2d 3d 4d 5d L2 global tile tile::gather4 im2col im2col::w im2col::w::128 "
      "L2::cache_hint");
  for (size_t index = 0; index < in.operandCount(); ++index) in.operand(index);
}

}  // namespace

void copyInBulk(Instruction& in, Builder& b) {
  const std::string_view action = in.choose("prefetch commit_group wait_group");
  if (action.empty()) return BulkCopy(in, b, std::nullopt).lift();
  if (action == "prefetch") return prefetch(in);
  in.facts() = kWait;
  if (action == "commit_group") return b.commitCopies(ir::Pipe::BulkCopies);
  b.awaitCopies(in.take("read") ? ir::Pipe::BulkReads : ir::Pipe::BulkCopies,
                static_cast<uint32_t>(in.constant(0)));
}

void reduceInBulk(Instruction& in, Builder& b) {
  using enum ir::AtomicKind;
  in.require("async");
  in.require("bulk");
  for (const auto& [name, kind] : {std::pair{"add", Add},
                                   {"min", Min},
                                   {"max", Max},
                                   {"and", And},
                                   {"or", Or},
                                   {"xor", Xor},
                                   {"inc", Increment},
                                   {"dec", Decrement}}) {
    if (in.take(name)) return BulkCopy(in, b, kind).lift();
  }
  in.fail("it needs an operation, such as .add");
}

}  // namespace lockstep::ptx
