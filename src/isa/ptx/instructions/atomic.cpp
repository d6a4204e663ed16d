// Atomic operations and fences.
#include <array>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/mbarrier.h"

namespace lockstep::ptx {
namespace {

using ir::AtomicKind;

struct AtomicOperation {
  std::string_view name;
  AtomicKind kind;
  std::string_view types;
};

constexpr std::string_view kWords = "b32 b64 u32 u64 s32 s64";

constexpr auto kOperations = std::to_array<AtomicOperation>({
    {"add", AtomicKind::Add, "u32 u64 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64"},
    {"min", AtomicKind::Min, "u32 u64 s32 s64 f16 f16x2 bf16 bf16x2"},
    {"max", AtomicKind::Max, "u32 u64 s32 s64 f16 f16x2 bf16 bf16x2"},
    {"and", AtomicKind::And, kWords},
    {"or", AtomicKind::Or, kWords},
    {"xor", AtomicKind::Xor, kWords},
    {"inc", AtomicKind::Increment, "u32"},
    {"dec", AtomicKind::Decrement, "u32"},
    {"exch", AtomicKind::Exchange, "b32 b64 b128 u32 u64 s32 s64"},
    {"cas", AtomicKind::CompareExchange, "b16 b32 b64 b128 u32 u64 s32 s64"},
});

const AtomicOperation& takeOperation(Instruction& in) {
  for (const AtomicOperation& operation : kOperations) {
    if (in.take(operation.name)) return operation;
  }
  in.fail("it needs an operation, such as .add");
}

void exchangeWide(Instruction& in, Builder& b, const ir::Access& access, Value address) {
  std::vector<Value> halves;
  for (size_t index = access.atomic == AtomicKind::CompareExchange ? 3 : 2; index >= 2; --index) {
    for (const Operand& half : in.elements(index, 2)) halves.push_back(in.read(half, kU64));
  }
  halves = b.wideAtomic(sized(access, access.space, 8, 2), address, halves);
  if (in.operand(0).kind == Operand::Kind::Sink) return;
  for (size_t half = 0; half < 2; ++half) in.write(in.elements(0, 2)[half], kU64, halves[half]);
}

/// red is atom without a destination. Each element of a vector is updated on its own.
void atomic(Instruction& in, Builder& b) {
  const size_t first = in.name() == "atom" ? 1 : 0;
  const AtomicOperation& operation = takeOperation(in);
  const DataType type = in.type(operation.types);
  const unsigned count = type.isFloat() ? in.vectorLength() : 1;
  if (type.isFloat() && type.elementBits() == 16) in.require("noftz");
  takeCacheHints(in);
  const Pointer pointer = in.pointer(first, takeSpace(in));
  if (pointer.space == ir::Space::Argument) in.fail("a kernel's parameters cannot be written");
  ir::Access access = sized(takeOrdering(in, "relaxed acquire release acq_rel", ir::Order::Relaxed),
                            pointer.space, type.bytes());
  access.number = type.number();
  const bool flushes = type.name == "f32" && pointer.space != ir::Space::Shared;
  access.atomic = flushes ? AtomicKind::AddFlushing : operation.kind;
  if (type.bits == 128) return exchangeWide(in, b, access, pointer.address);

  std::vector<Value> values;
  for (const Operand& source : in.elements(first + 1, count))
    values.push_back(in.read(source, type));
  for (unsigned element = 0; element < count; ++element) {
    const Value address = addOffset(b, pointer.address, element * type.bytes());
    Value& value = values[element];
    value = operation.kind == AtomicKind::CompareExchange
                ? b.atomic(access, address, in.read(first + 2, type), value)
                : b.atomic(access, address, value);
  }
  if (first == 0 && in.take("async")) {
    in.accept("mmio");
    countBytes(in, b, pointer.space, type.bytes());
  }
  if (first == 0 || in.operand(0).kind == Operand::Kind::Sink) return;
  for (unsigned element = 0; element < count; ++element)
    in.write(in.elements(0, count)[element], type, values[element]);
}

constexpr std::string_view kRestrictions =
    "mbarrier_init sync_restrict::shared::cta sync_restrict::shared::cluster";

void fence(Instruction& in, Builder& b) {
  in.accept(kRestrictions);
  const ir::Access access =
      takeOrdering(in, "sc acq_rel acquire release", ir::Order::AcquireRelease);
  b.fence(access.order, access.scope);
}

void membar(Instruction& in, Builder& b) {
  b.fence(ir::Order::Sequential, scopeNamed(in.require("cta gl sys")));
}

/// All proxies reach the same host memory at once, so only checkers heed this.
void proxyFence(Instruction& in, Builder& b) {
  const std::string_view kind = in.require("alias async async::generic tensormap::generic");
  if (kind == "alias") return;
  in.accept(kRestrictions);
  in.accept("global shared::cta shared::cluster");
  const ir::Access ordering = takeOrdering(in, "acquire release", ir::Order::Plain);
  if (kind != "tensormap::generic")
    return b.fence(ir::Order::Relaxed, ir::Scope::Wave, ir::Proxy::Units);
  b.fence(ordering.order, ordering.scope,
          ordering.order == ir::Order::Acquire ? ir::Proxy::TensorMaps : ir::Proxy::Threads);
  if (ordering.order != ir::Order::Acquire) return;
  in.operand(0);
  in.constant(1);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"atom red", atomic, Guarding::Branch, kMemory},
    {"fence", fence, Guarding::Branch, kWait},
    {"membar", membar, Guarding::Branch, kWait},
    {"fence.proxy membar.proxy", proxyFence, Guarding::Branch, kWait},
});

}  // namespace

InstructionFamily atomicInstructions() { return kRows; }

}  // namespace lockstep::ptx
