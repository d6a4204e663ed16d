// The second half of a build for `check`, after optimisation. An access to a known variable is
// tested against that variable's bounds, which no red zone could do for a far overrun. What llc is
// about to forget is noted: a pointer's origin and alignment, ordering, fences and barriers.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/optimizer/check_functions.h"
#include "compiler/optimizer/check_lines.h"
#include "compiler/optimizer/note_builder.h"
#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using llvm::AtomicOrdering;

struct Access {
  llvm::Value* pointer = nullptr;
  llvm::Value* bytes = nullptr;
  llvm::Align alignment;
  bool writes = false;
  bool isVolatile = false;
  AtomicOrdering ordering = AtomicOrdering::NotAtomic;
};

std::vector<Access> accessesOf(llvm::Instruction& instruction) {
  const auto one = [&](auto* access, llvm::Type* type, bool writes, AtomicOrdering ordering) {
    llvm::Value* bytes = llvm::ConstantInt::get(llvm::Type::getInt64Ty(type->getContext()),
                                                instruction.getDataLayout().getTypeStoreSize(type));
    return std::vector{Access{access->getPointerOperand(), bytes, access->getAlign(), writes,
                              access->isVolatile(), ordering}};
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return one(load, load->getType(), false, load->getOrdering());
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return one(store, store->getValueOperand()->getType(), true, store->getOrdering());
  }
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return one(update, update->getType(), true, update->getOrdering());
  }
  if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    return one(swap, swap->getNewValOperand()->getType(), true, swap->getMergedOrdering());
  }
  std::vector<Access> accesses;
  if (auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    accesses.push_back(
        {fill->getRawDest(), fill->getLength(), fill->getDestAlign().valueOrOne(), true});
  }
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
    accesses.push_back(
        {copy->getRawSource(), copy->getLength(), copy->getSourceAlign().valueOrOne()});
  }
  return accesses;
}

struct Variable {
  llvm::Value* start = nullptr;
  uint32_t bytes = 0;
};

std::optional<Variable> variableAt(llvm::Value* pointer, const llvm::DataLayout& layout) {
  llvm::SmallVector<const llvm::Value*, 2> objects;
  llvm::getUnderlyingObjects(pointer, objects);
  if (objects.size() != 1) return std::nullopt;
  auto* start = const_cast<llvm::Value*>(objects.front());
  llvm::Type* type = nullptr;
  if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(start);
      global && !global->isDeclaration()) {
    type = global->getValueType();
  } else if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(start);
             local && local->isStaticAlloca() && !local->isArrayAllocation()) {
    type = local->getAllocatedType();
  } else {
    return std::nullopt;
  }
  auto* record = llvm::dyn_cast<llvm::StructType>(type);
  if (record != nullptr && record->hasName() && record->getName().starts_with(kZonedType))
    type = record->getElementType(0);
  const uint64_t bytes = layout.getTypeAllocSize(type);
  if (bytes == 0 || bytes > INT32_MAX) return std::nullopt;
  return Variable{start, static_cast<uint32_t>(bytes)};
}

/// Where `wrong` holds, a note takes the instruction's place, and its result is zero.
void guard(llvm::Instruction& instruction, llvm::Value* wrong, Note note, llvm::Value* first,
           llvm::Value* second) {
  llvm::Instruction* instead = nullptr;
  llvm::Instruction* usually = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(wrong, instruction.getIterator(), &instead, &usually);
  NoteBuilder(instead).note(note, first, second);
  if (!instruction.getType()->isVoidTy()) {
    llvm::PHINode* result = NoteBuilder(&instruction).CreatePHI(instruction.getType(), 2);
    instruction.replaceAllUsesWith(result);
    result->addIncoming(llvm::Constant::getNullValue(instruction.getType()), instead->getParent());
    result->addIncoming(&instruction, usually->getParent());
  }
  instruction.moveBefore(usually->getIterator());
}

uint8_t describe(const Access& access) {
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
  const uint64_t size =
      bytes != nullptr && bytes->getZExtValue() < Note::kWrites ? bytes->getZExtValue() : 0;
  return size | (access.writes ? Note::kWrites : 0);
}

void guardBounds(llvm::Instruction& instruction, const Access& access) {
  const llvm::DataLayout& layout = instruction.getDataLayout();
  const std::optional<Variable> variable = variableAt(access.pointer, layout);
  if (!variable) return;
  NoteBuilder builder(&instruction);
  llvm::Type* type = access.pointer->getType();
  llvm::Type* integer = layout.getIntPtrType(type);
  llvm::APInt known(layout.getIndexTypeSizeInBits(type), 0);
  llvm::Value* offset = nullptr;
  if (access.pointer->stripAndAccumulateConstantOffsets(layout, known, true) == variable->start) {
    offset = builder.getInt64(known.getSExtValue());
  } else {
    llvm::Value* start =
        builder.CreatePtrToInt(builder.CreateAddrSpaceCast(variable->start, type), integer);
    offset = builder.CreateSExt(
        builder.CreateSub(builder.CreatePtrToInt(access.pointer, integer), start),
        builder.getInt64Ty());
  }
  llvm::Value* size = builder.getInt64(variable->bytes);
  llvm::Value* bytes = builder.word(access.bytes);
  llvm::Value* wrong =
      builder.CreateOr(builder.CreateICmpUGT(offset, builder.CreateSub(size, bytes)),
                       builder.CreateICmpUGT(bytes, size));
  if (wrong == builder.getFalse()) return;
  guard(instruction, wrong, {NoteKind::OutOfBounds, variable->bytes, describe(access)}, offset,
        builder.nameOf(*variable->start));
}

/// The one pointer from outside the function that `pointer` is an offset from, or null.
llvm::Value* baseOf(llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*, 2> objects;
  llvm::getUnderlyingObjects(pointer, objects);
  if (objects.size() != 1 ||
      !llvm::isa<llvm::Argument, llvm::LoadInst, llvm::ExtractValueInst>(objects[0]) ||
      objects[0]->getType()->getPointerAddressSpace() > kGlobalSpace) {
    return nullptr;
  }
  const auto* argument = llvm::dyn_cast<llvm::Argument>(objects[0]);
  return argument != nullptr && argument->hasPointeeInMemoryValueAttr()
             ? nullptr
             : const_cast<llvm::Value*>(objects[0]);
}

/// The pointers that a basic block has noted, without their constant offsets.
using NotedPointers = llvm::SmallPtrSet<const llvm::Value*, 8>;

/// One note serves the members of a structure, whose accesses llc can then still merge.
void notePointer(llvm::Instruction& instruction, const Access& access, NotedPointers& noted) {
  constexpr uint64_t kNearOffset = 1 << 16;
  const llvm::DataLayout& layout = instruction.getDataLayout();
  const unsigned space = access.pointer->getType()->getPointerAddressSpace();
  if (space == kConstantSpace || space == kNvptxParameterSpace || space == kAmdBufferSpace) return;
  llvm::APInt offset(layout.getIndexTypeSizeInBits(access.pointer->getType()), 0);
  const llvm::Value* start =
      access.pointer->stripAndAccumulateConstantOffsets(layout, offset, true);
  const bool isNear = offset.abs().ult(kNearOffset);
  llvm::Value* base = space <= kGlobalSpace ? baseOf(access.pointer) : nullptr;
  if (isNear && (base == start || noted.contains(start))) base = nullptr;

  // NVIDIA's hardware tests an access against its own size, and RDNA3's not at all.
  uint32_t alignment = std::min<uint64_t>(access.alignment.value(), 16);
  const unsigned size = describe(access) & ~Note::kWrites;
  const bool followsWider = noted.contains(start) && !offset.isZero() &&
                            offset.urem(alignment) == 0 && offset.urem(16) != 0;
  // clang loads the pointer to a managed variable with the alignment of the variable.
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(start);
  const bool isPointerVariable = global != nullptr && global->getValueType()->isPointerTy();
  if (followsWider || isPointerVariable ||
      (!isAmd(*instruction.getModule()) && alignment <= size) ||
      llvm::computeKnownBits(access.pointer, layout).countMinTrailingZeros() >=
          llvm::Log2_32(alignment)) {
    alignment = 1;
  }
  if (base == nullptr && alignment == 1) return;
  noted.insert(start);
  NoteBuilder builder(&instruction);
  llvm::Value* generic = builder.CreateAddrSpaceCast(access.pointer, builder.getPtrTy());
  builder.note({NoteKind::Pointer, alignment, describe(access)}, generic, base);
}

NoteOrder orderOf(AtomicOrdering ordering) {
  const bool acquires = llvm::isAcquireOrStronger(ordering);
  if (llvm::isReleaseOrStronger(ordering))
    return acquires ? NoteOrder::AcquireRelease : NoteOrder::Release;
  return acquires                                ? NoteOrder::Acquire
         : ordering == AtomicOrdering::NotAtomic ? NoteOrder::Volatile
                                                 : NoteOrder::Relaxed;
}

NoteScope scopeOf(const llvm::Instruction& instruction) {
  const auto id = llvm::getAtomicSyncScopeID(&instruction).value_or(llvm::SyncScope::System);
  const llvm::StringRef name = instruction.getContext().getSyncScopeName(id).value_or("");
  if (name.starts_with("wavefront") || name.starts_with("singlethread")) return NoteScope::Wave;
  return name.starts_with("workgroup") ? NoteScope::Block : NoteScope::Device;
}

Note orderingNote(NoteKind kind, const llvm::Instruction& instruction, AtomicOrdering ordering) {
  return {kind, static_cast<uint32_t>(orderOf(ordering)),
          static_cast<uint8_t>(scopeOf(instruction))};
}

/// RDNA3 shows no order at all, and PTX before sm_70 has only volatile loads and stores.
bool losesOrder(const llvm::Instruction& instruction, const Access& access) {
  const bool atomic = access.ordering != AtomicOrdering::NotAtomic;
  if (isAmd(*instruction.getModule())) return atomic || access.isVolatile;
  return atomic && llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction);
}

void checkAccesses(llvm::Instruction& instruction, NotedPointers& noted) {
  for (const Access& access : accessesOf(instruction)) {
    guardBounds(instruction, access);
    notePointer(instruction, access, noted);
    if (!losesOrder(instruction, access)) continue;
    NoteBuilder(&instruction)
        .noteInPlace(orderingNote(NoteKind::Ordered, instruction, access.ordering));
    NoteBuilder(instruction.getNextNode()).noteInPlace({NoteKind::Ordered});
  }
}

llvm::StringRef calleeOf(const llvm::Instruction* instruction) {
  const auto* call = llvm::dyn_cast_or_null<llvm::IntrinsicInst>(instruction);
  return call != nullptr ? call->getCalledFunction()->getName() : "";
}

bool isBlockBarrier(const llvm::Instruction* instruction) {
  const llvm::StringRef name = calleeOf(instruction);
  return name == "llvm.amdgcn.s.barrier" || name.starts_with("llvm.nvvm.barrier0") ||
         (name.starts_with("llvm.nvvm.barrier.cta") && name.ends_with(".aligned.all"));
}

/// The fences around a barrier add nothing to it, and are no part of a hand-over.
bool needsNote(const llvm::FenceInst& fence) {
  const bool releases = fence.getOrdering() == AtomicOrdering::Release;
  const llvm::Instruction* neighbour = &fence;
  do {
    neighbour = releases ? neighbour->getNextNode() : neighbour->getPrevNode();
  } while (neighbour != nullptr && !neighbour->mayHaveSideEffects());
  const bool ofBarrier =
      isBlockBarrier(neighbour) && fence.getOrdering() != AtomicOrdering::SequentiallyConsistent;
  return scopeOf(fence) == NoteScope::Device || (scopeOf(fence) == NoteScope::Block && !ofBarrier);
}

bool isShuffle(const llvm::Instruction& instruction) {
  return calleeOf(&instruction) == "llvm.amdgcn.ds.bpermute" ||
         calleeOf(&instruction).starts_with("llvm.amdgcn.wave.shuffle");
}

/// Keeps it after the note of its mask.
void pinShuffle(llvm::Instruction& shuffle) {
  llvm::Value* word = shuffle.getOperand(0);
  auto* type = llvm::FunctionType::get(word->getType(), {word->getType()}, false);
  shuffle.setOperand(
      0, NoteBuilder(&shuffle).CreateCall(llvm::InlineAsm::get(type, "", "=v,0", true), {word}));
}

std::optional<Note> noteFor(const llvm::Instruction& instruction) {
  if (isBlockBarrier(&instruction)) return Note{NoteKind::BlockBarrier};
  if (calleeOf(&instruction) == "llvm.amdgcn.wave.barrier") return Note{NoteKind::LanesSynchronise};
  const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction);
  if (fence == nullptr || !isAmd(*instruction.getModule()) || !needsNote(*fence))
    return std::nullopt;
  return orderingNote(NoteKind::Fence, instruction, fence->getOrdering());
}

}  // namespace

void guardAccessesForCheck(llvm::Module& module, const OptimizerRequest& request) {
  const Functions checked = functionsToCheck(module, request.checkedKernels);
  for (llvm::Function& function : llvm::make_pointee_range(checked)) {
    settleLines(function);
    std::vector<std::tuple<llvm::Instruction*, llvm::BasicBlock*, std::optional<Note>>> work;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (isShuffle(instruction)) pinShuffle(instruction);
      if (!NoteBuilder::isNote(instruction))
        work.emplace_back(&instruction, instruction.getParent(), noteFor(instruction));
    }
    std::map<llvm::BasicBlock*, NotedPointers> noted;
    for (const auto& [instruction, block, note] : work) {
      note ? NoteBuilder(instruction).noteInPlace(*note)
           : checkAccesses(*instruction, noted[block]);
    }
  }
}

}  // namespace lockstep::compiler
