// Built once for each SIMD level.
#include "virtual_gpu/interpreter/handlers.h"

#include "virtual_gpu/interpreter/simd/floats.h"
#include "virtual_gpu/interpreter/simd/integers.h"
#include "virtual_gpu/interpreter/simd/memory.h"

namespace lockstep::interpreter {
namespace {

Handler choosePure(const ir::PureOperation& operation, ir::Shape shape) {
  const ir::Opcode opcode = operation.opcode;
  const bool wide = operation.type == ir::Type::B64;
  if (opcode == ir::Opcode::Convert) return chooseConversion(operation, shape);
  if (operation.type == ir::Type::B1) return chooseLogic(opcode);
  if (opcode >= ir::Opcode::FAdd) {
    return wide ? chooseFloat<double, uint64_t>(opcode, operation.rounding, shape)
                : chooseFloat<float, uint32_t>(opcode, operation.rounding, shape);
  }
  return wide ? chooseInteger<uint64_t>(opcode, shape) : chooseInteger<uint32_t>(opcode, shape);
}

LOCKSTEP_HANDLER jump(const Instruction* instruction, Frame* frame) {
  if (instruction->b >= frame->limit) return instruction;
  LOCKSTEP_GO_TO(frame->instructions + instruction->b);
}

template <class Lanes>
LOCKSTEP_HANDLER branch(const Instruction* instruction, Frame* frame) {
  const auto lanes = read<Lanes>(frame, instruction->mask);
  const Lanes taken = read<Lanes>(frame, instruction->a) & lanes;
  // Two tail calls, so that the host predicts the way and does not wait for the condition.
  if (taken == lanes && instruction->b < frame->limit) {
    LOCKSTEP_GO_TO(frame->instructions + instruction->b);
  }
  if (taken == 0 && instruction->c < frame->limit) {
    LOCKSTEP_GO_TO(frame->instructions + instruction->c);
  }
  return instruction;
}

LOCKSTEP_HANDLER loop(const Instruction* instruction, Frame* frame) {
  if (frame->stop->load(std::memory_order_relaxed) || --*frame->fuel == 0) return instruction;
  LOCKSTEP_GO_TO(frame->instructions + instruction->b);
}

LOCKSTEP_HANDLER pollingLoop(const Instruction* instruction, Frame* frame) {
  const uint32_t trips = (read<uint32_t>(frame, instruction->a) + 1) & (instruction->result - 1);
  write(frame, instruction->a, trips);
  if (trips == 0) return instruction;
  [[clang::musttail]] return loop(instruction, frame);
}

/// When the whole wave is here, there is nobody to wait for.
LOCKSTEP_HANDLER meet(const Instruction* instruction, Frame* frame) {
  if (frame->active != frame->live) return instruction;
  write(frame, instruction->result, frame->active);
  LOCKSTEP_GO_TO(instruction + 1);
}

template <class Word>
LOCKSTEP_HANDLER observeUnusual(const Instruction* instruction, Frame* frame) {
  const Word infinity = Word{instruction->b} << (8 * sizeof(Word) - 32);
  const Word leastNormal = infinity & -infinity;
  const auto sizes = read<Vector<Word, kHalf>>(frame, instruction->a) & (infinity | (infinity - 1));
  const uint32_t unusual = bitsOf(sizes >= infinity) | bitsOf(sizes - 1 < leastNormal - 1);
  if ((unusual & read<uint32_t>(frame, instruction->mask)) != 0) {
    [[clang::musttail]] return observeAfter(instruction, frame);
  }
  LOCKSTEP_GO_TO(instruction + 1);
}

}  // namespace

template <>
const Handlers& handlersOf<LOCKSTEP_SIMD_LEVEL>() {
  static constexpr Handlers kHandlers{choosePure,
                                      choosePrimitive,
                                      choosePermute,
                                      chooseLoad,
                                      chooseStore,
                                      chooseAtomic,
                                      jump,
                                      branch<uint32_t>,
                                      branch<uint64_t>,
                                      loop,
                                      pollingLoop,
                                      meet,
                                      observeUnusual<uint32_t>,
                                      observeUnusual<uint64_t>};
  return kHandlers;
}

}  // namespace lockstep::interpreter
