#include "virtual_gpu/jit/codegen/value_table.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::jit {

using ir::Special;

ValueTable::ValueTable(KernelFunction& function)
    : function_(function),
      builder_(function.builder),
      graph_(function.graph),
      analysis_(function.analysis),
      parts_(graph_.nodes.size()),
      slots_(graph_.nodes.size()),
      slottedInLoop_(graph_.blocks.size()) {
  const auto useIn = [&](NodeId id, BlockId block) {
    const Node& node = graph_[id];
    if (node.block == block || isLeaf(node.op) || !slots_[id].empty()) return;
    slots_[id] = newSlots(id);
    const BlockId loop = graph_.blocks[node.block].loop;
    if (loop != kNone && !graph_.byMask()) slottedInLoop_[loop].push_back(id);
  };
  const auto useWithWraps = [&](NodeId id, BlockId block) {
    useIn(id, block);
    for (const Wrap& wrap : analysis_[id].wraps) useIn(wrap.extension, block);
  };
  for (BlockId at = 0; at < graph_.blocks.size(); ++at) {
    const Block& block = graph_.blocks[at];
    for (const NodeId id : block.body) {
      for (const NodeId operand : graph_[id].operands) useWithWraps(operand, at);
    }
    for (const NodeId phi : block.phis) {
      for (size_t edge = 0; edge < block.predecessors.size(); ++edge) {
        useWithWraps(graph_[phi].operands[edge], block.predecessors[edge]);
      }
    }
  }
}

void ValueTable::enterBlock(BlockId block) {
  block_ = block;
  // Else a value from a skipped block would seem to live on from the trip before.
  for (const NodeId id : slottedInLoop_[block]) forget(slots_[id]);
}

Slots ValueTable::newSlots(NodeId id) {
  llvm::Type* type = function_.scalarType(graph_[id].type);
  if (analysis_[id].isVarying()) return {function_.newSlot(function_.vectorType(type))};
  Slots slots(function_.lanes / analysis_[id].run);
  for (llvm::AllocaInst*& slot : slots) slot = function_.newSlot(type);
  return slots;
}

Values ValueTable::read(const Slots& slots) {
  Values values;
  for (llvm::AllocaInst* slot : slots) {
    values.push_back(builder_.CreateLoad(slot->getAllocatedType(), slot));
  }
  return values;
}

void ValueTable::write(const Slots& slots, const Values& parts) {
  for (size_t at = 0; at < slots.size(); ++at) builder_.CreateStore(parts[at], slots[at]);
}

void ValueTable::forget(const Slots& slots) {
  for (llvm::AllocaInst* slot : slots) {
    builder_.CreateStore(llvm::UndefValue::get(slot->getAllocatedType()), slot);
  }
}

void ValueTable::define(NodeId id, const Values& parts) {
  if (id == kNone) return;
  parts_[id] = parts;
  write(slots_[id], parts);
}

Values ValueTable::parts(NodeId id) {
  const Node& node = graph_[id];
  if (!isLeaf(node.op)) return node.block == block_ ? parts_[id] : read(slots_[id]);
  if (node.op != Op::Special) return {leaf(id)};

  const auto which = static_cast<Special>(node.immediate);
  if (analysis_[id].isVarying()) {
    Value* flat = builder_.CreateAdd(function_.splat(flatIndex(0)),
                                     function_.steps(builder_.getInt32Ty(), function_.lanes, 1));
    return {threadIndex(node.immediate - static_cast<unsigned>(Special::ThreadX), flat)};
  }
  Values starts;
  for (unsigned lane = 0; lane < function_.lanes; lane += analysis_[id].run) {
    starts.push_back(special(which, lane));
  }
  return starts;
}

Value* ValueTable::leaf(NodeId id) {
  const Node& node = graph_[id];
  llvm::Type* type = function_.scalarType(node.type);
  switch (node.op) {
    case Op::Constant:
      return llvm::ConstantInt::get(type, node.immediate);
    case Op::Argument:
      return function_.loadInvariant(type,
                                     function_.offsetBy(function_.arguments(), node.immediate));
    case Op::SegmentAddress: {
      Value* table = function_.loadInvariant(builder_.getPtrTy(),
                                             function_.inContext(offsetof(Context, segments)));
      return function_.loadInvariant(type, function_.offsetBy(table, node.immediate * 8));
    }
    case Op::StartLanes:
      return function_.loadState(type, function_.inStrand(offsetof(Strand, lanes)));
    default:
      return llvm::Constant::getNullValue(type);
  }
}

Value* ValueTable::special(Special which, unsigned lane) {
  const auto index = static_cast<unsigned>(which);
  switch (which) {
    case Special::Lane:
      return builder_.getInt32(lane);
    case Special::ThreadX:
    case Special::ThreadY:
    case Special::ThreadZ:
      return threadIndex(index - static_cast<unsigned>(Special::ThreadX), flatIndex(lane));
    case Special::Wave:
      return function_.wave();
    case Special::ArgumentAddress:
      return builder_.CreatePtrToInt(function_.arguments(), builder_.getInt64Ty());
    default:
      return function_.loadInvariant(builder_.getInt32Ty(),
                                     function_.inContext(offsetof(Context, specials) + index * 4));
  }
}

Value* ValueTable::flatIndex(unsigned lane) {
  // The mask changes nothing, and tells LLVM how small the index is.
  Value* wave = builder_.CreateAnd(function_.wave(), std::bit_ceil(graph_.waveCount()) - 1);
  return builder_.CreateAdd(builder_.CreateMul(wave, builder_.getInt32(function_.lanes)),
                            builder_.getInt32(lane));
}

Value* ValueTable::threadIndex(unsigned axis, Value* flat) {
  const Dim3 block = graph_.specialisation.block;
  const uint64_t step = axis == 0 ? 1 : axis == 1 ? block.x : block.x * block.y;
  const auto constant = [&](uint64_t value) {
    return llvm::ConstantInt::get(flat->getType(), value);
  };
  Value* index = step == 1 ? flat : builder_.CreateUDiv(flat, constant(step));
  return step * block[axis] == block.volume() ? index
                                              : builder_.CreateURem(index, constant(block[axis]));
}

Value* ValueTable::scalar(NodeId id, unsigned lane) {
  const Pattern& pattern = analysis_[id];
  Value* start = parts(id)[lane / pattern.run];
  const uint64_t offset = pattern.offset(lane) & lowBits(ir::bitWidth(graph_[id].type));
  return offset == 0 ? start
                     : builder_.CreateAdd(start, llvm::ConstantInt::get(start->getType(), offset));
}

Value* ValueTable::regularVector(NodeId id) {
  const Pattern& pattern = analysis_[id];
  Values runs = parts(id);
  llvm::Type* element = runs[0]->getType();
  for (Value*& run : runs) run = builder_.CreateVectorSplat(pattern.run, run);
  Value* starts = function_.join(runs);
  if (pattern.offsets.empty()) return starts;
  llvm::SmallVector<llvm::Constant*, kMaxLanes> offsets;
  for (const int64_t offset : pattern.offsets)
    offsets.push_back(llvm::ConstantInt::getSigned(element, offset));
  return builder_.CreateAdd(starts, llvm::ConstantVector::get(offsets));
}

Value* ValueTable::extendLowHalf(NodeId extension, Value* wide) {
  Value* low = builder_.CreateTrunc(wide, wide->getType()->getWithNewBitWidth(32));
  return builder_.CreateIntCast(low, wide->getType(), graph_[extension].op == Op::SignExtend);
}

Value* ValueTable::vector(NodeId id) {
  const Pattern& pattern = analysis_[id];
  if (pattern.isVarying()) return parts(id)[0];
  if (graph_[id].type == Type::B1) return function_.toLanes(mask(id));
  Value* value = regularVector(id);
  for (const Wrap& wrap : pattern.wraps) {
    Value* regular = regularVector(wrap.extension);
    Value* error = builder_.CreateSub(extendLowHalf(wrap.extension, regular), regular);
    value = builder_.CreateAdd(
        value, builder_.CreateMul(error, llvm::ConstantInt::get(error->getType(), wrap.scale)));
  }
  return value;
}

Value* ValueTable::mask(NodeId id) {
  const Pattern& pattern = analysis_[id];
  const Values runs = parts(id);
  if (pattern.isVarying()) return function_.toMask(runs[0]);
  Value* none = llvm::ConstantInt::get(function_.maskType(), 0);
  Value* all = nullptr;
  for (size_t at = 0; at < runs.size(); ++at) {
    Value* run = llvm::ConstantInt::get(none->getType(), lowBits(pattern.run) << at * pattern.run);
    run = builder_.CreateSelect(runs[at], run, none);
    all = at == 0 ? run : builder_.CreateOr(all, run);
  }
  uint64_t flipped = 0;
  for (unsigned lane = 0; lane < function_.lanes; ++lane)
    flipped |= uint64_t{pattern.offset(lane) != 0} << lane;
  return flipped == 0 ? all : builder_.CreateXor(all, flipped);
}

Value* ValueTable::inLane(NodeId id, Value* lane) {
  if (analysis_.isUniform(id)) return scalar(id);
  lane = builder_.CreateAnd(lane, function_.lanes - 1);
  if (graph_[id].type != Type::B1) return builder_.CreateExtractElement(vector(id), lane);
  Value* shifted =
      builder_.CreateLShr(mask(id), builder_.CreateZExtOrTrunc(lane, function_.maskType()));
  return builder_.CreateTrunc(shifted, builder_.getInt1Ty());
}

Values ValueTable::partsAs(NodeId id, const Pattern& pattern) {
  if (pattern.isVarying()) return {vector(id)};
  Values starts;
  for (unsigned lane = 0; lane < function_.lanes; lane += pattern.run) {
    starts.push_back(scalar(id, lane));
  }
  return starts;
}

Value* ValueTable::isRegular(const Pattern& pattern) {
  Value* regular = builder_.getTrue();
  for (const Wrap& wrap : pattern.wraps) {
    const Pattern& extension = analysis_[wrap.extension];
    const auto byOffset = [&](unsigned lane) { return extension.offset(lane); };
    for (unsigned first = 0; first < function_.lanes; first += extension.run) {
      unsigned lowest = first;
      unsigned highest = first;
      for (unsigned lane = first; lane < first + extension.run; ++lane) {
        lowest = std::ranges::min(lowest, lane, {}, byOffset);
        highest = std::ranges::max(highest, lane, {}, byOffset);
      }
      for (const unsigned lane : {lowest, highest}) {
        if (lane == first) continue;
        Value* value = scalar(wrap.extension, lane);
        regular = builder_.CreateAnd(
            builder_.CreateICmpEQ(extendLowHalf(wrap.extension, value), value), regular);
      }
    }
  }
  return regular;
}

}  // namespace lockstep::jit
