// Atomics and barriers.
#include "compiler/spirv/translation.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

const std::map<Op, std::string_view> kUpdates{
    {OpAtomicExchange, "xchg"},  {OpAtomicIAdd, "add"},       {OpAtomicISub, "sub"},
    {OpAtomicIIncrement, "add"}, {OpAtomicIDecrement, "sub"}, {OpAtomicSMin, "min"},
    {OpAtomicUMin, "umin"},      {OpAtomicSMax, "max"},       {OpAtomicUMax, "umax"},
    {OpAtomicAnd, "and"},        {OpAtomicOr, "or"},          {OpAtomicXor, "xor"},
    {OpAtomicFAddEXT, "fadd"},   {OpAtomicFMinEXT, "fmin"},   {OpAtomicFMaxEXT, "fmax"}};

constexpr uint32_t kBoth =
    uint32_t{MemorySemanticsAcquireReleaseMask} | MemorySemanticsSequentiallyConsistentMask;
constexpr uint32_t kAcquires = MemorySemanticsAcquireMask | kBoth;
constexpr uint32_t kReleases = MemorySemanticsReleaseMask | kBoth;

std::string_view orderingOf(bool acquires, bool releases) {
  return acquires ? (releases ? "acq_rel" : "acquire") : releases ? "release" : "monotonic";
}

std::string_view orderingOf(uint32_t semantics) {
  return orderingOf((semantics & kAcquires) != 0, (semantics & kReleases) != 0);
}

bool isWiderThanBlock(uint32_t scope) {
  return scope != ScopeWorkgroup && scope != ScopeSubgroup && scope != ScopeInvocation;
}

std::string spellScope(const Translation& t, bool isWide) {
  return fmt::format("syncscope(\"{}\")", t.request.isAmd ? (isWide ? "agent" : "workgroup")
                                          : isWide        ? "device"
                                                          : "block");
}

/// GLSL's barriers name the whole device even for shared memory.
bool ordersOtherBlocks(uint32_t scope, uint32_t semantics) {
  return isWiderThanBlock(scope) && (semantics & MemorySemanticsUniformMemoryMask) != 0;
}

void fence(Translation& t, uint32_t scope, uint32_t semantics) {
  if ((semantics & (kAcquires | kReleases)) == 0) return;
  t.code.emit(fmt::format("fence {} {}", spellScope(t, ordersOtherBlocks(scope, semantics)),
                          orderingOf(semantics)));
}

void controlBarrier(Translation& t) {
  const Instruction& in = *t.current;
  const uint32_t scope = t.number(in[1]), semantics = t.number(in[2]);
  const bool isWide = ordersOtherBlocks(scope, semantics);
  if (isWide && (semantics & kReleases) != 0) fence(t, scope, semantics);
  if (t.number(in[0]) == ScopeSubgroup) {
    t.code.call("lockstep_wave_sync", {t.lanes});
  } else {
    if (t.makesNotes) makeNote(t, {NoteKind::BlockBarrier, 0, Note::kNeedsAll}, wide(0), wide(0));
    t.code.call("lockstep_barrier");
  }
  if (isWide && (semantics & kAcquires) != 0) fence(t, scope, semantics);
}

Scalar compareAndSwap(Builder& code, const Scalar& address, const Scalar& expected,
                      const Scalar& next, const std::string& ending) {
  const Scalar pair = code.value(next.kind, fmt::format("cmpxchg {}, {}, {} {}", address.typed(),
                                                        expected.typed(), next.typed(), ending));
  return code.value(next.kind,
                    fmt::format("extractvalue {{{}, i1}} {}, 0", spell(next.kind), pair.text));
}

/// llc has no buffer atomics for these, and does not expand them.
Scalar updateInLoop(Builder& code, std::string_view update, const Scalar& address,
                    const Scalar& operand, const std::string& ending) {
  const Kind integer = integerOf(bitsOf(operand.kind));
  const Scalar guess = code.allocate(8, 8, /*isArray=*/false, "guess");
  const std::string again = code.newLabel(), done = code.newLabel();
  code.store(constant(integer, 0), guess);
  code.jump(again);
  code.startBlock(again);
  const Scalar expected = code.load(integer, guess);
  Scalar old = code.reinterpret(expected, operand.kind);
  const Scalar next = update == "fadd"
                          ? code.binary(update, old, operand)
                          : code.intrinsic(update == "fmin" ? "minnum" : "maxnum", {old, operand});
  const Scalar found = compareAndSwap(code, address, expected, code.bitsIn(next), ending);
  code.store(found, guess);
  code.branch(code.compare("eq", found, expected), done, again);
  code.startBlock(done);
  return old;
}

Scalars access(Translation& t, const Scalar& address, Kind kind) {
  Builder& code = t.code;
  const Instruction& in = *t.current;
  const uint32_t semantics = t.number(in[2]);
  const bool isWide = isWiderThanBlock(t.number(in[1])) && address.kind != Kind::Shared;
  if (bytesOf(kind) < 4) fail("atomics on {}-bit values are not supported", bitsOf(kind));
  const auto ending = [&](std::string_view ordering) {
    return fmt::format("{} {}, align {}", spellScope(t, isWide), ordering, bytesOf(kind));
  };
  // Vulkan's atomics need not work across the bus, so AMD's own instructions serve.
  const std::string_view onDevice =
      t.request.isAmd ? ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}" : "";
  switch (in.op) {
    case OpAtomicLoad:
      return {
          code.value(kind, fmt::format("load atomic {}, {} {}", spell(kind), address.typed(),
                                       ending(orderingOf((semantics & kAcquires) != 0, false))))};
    case OpAtomicStore:
      code.emit(fmt::format("store atomic {}, {} {}", t.scalar(3).typed(), address.typed(),
                            ending(orderingOf(false, (semantics & kReleases) != 0))));
      return {};
    case OpAtomicCompareExchange: {
      const std::string orderings = fmt::format(
          "{} {}", orderingOf(semantics), orderingOf((t.number(in[3]) & kAcquires) != 0, false));
      return {compareAndSwap(code, address, t.scalar(5), t.scalar(4), ending(orderings))};
    }
    default:
      const Scalar operand = in.operands.size() > 3 ? t.scalar(3) : constant(kind, 1);
      if (address.kind == Kind::Buffer && kind == Kind::F64 && in.op != OpAtomicExchange) {
        return {updateInLoop(code, kUpdates.at(in.op), address, operand,
                             ending(fmt::format("{} monotonic", orderingOf(semantics))))};
      }
      return {code.value(
          kind, fmt::format("atomicrmw {} {}, {} {}{}", kUpdates.at(in.op), address.typed(),
                            operand.typed(), ending(orderingOf(semantics)), onDevice))};
  }
}

}  // namespace

bool translateAtomic(Translation& t) {
  const Instruction& in = *t.current;
  if (in.op == OpControlBarrier) {
    controlBarrier(t);
  } else if (in.op == OpMemoryBarrier) {
    fence(t, t.number(in[0]), t.number(in[1]));
  } else if (kUpdates.contains(in.op) || in.op == OpAtomicLoad || in.op == OpAtomicStore ||
             in.op == OpAtomicCompareExchange) {
    const Value& pointer = t.operand(0);
    const Kind kind = t.types[pointer.type->pointee].kind;
    Scalars old = withinRange(t, pointer, 0, bytesOf(kind), in.op != OpAtomicLoad,
                              [&](const Scalar& address) { return access(t, address, kind); });
    if (in.op != OpAtomicStore) t.define(std::move(old));
  } else {
    return false;
  }
  return true;
}

}  // namespace lockstep::compiler::spirv
