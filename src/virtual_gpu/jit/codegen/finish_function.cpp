// The last steps of KernelFunction: turning the code of a wave into something that can stop and
// resume, and cutting a large kernel into parts, because LLVM's time grows faster than a function.
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "support/bits.h"
#include "virtual_gpu/jit/codegen/kernel_function.h"

namespace lockstep::jit {
namespace {

// A part returns the strand's wait flags, or in the high half the entrance at which it goes on.
constexpr unsigned kEntranceShift = 32;
constexpr uint64_t kCancelled = ~uint64_t{0};

}  // namespace

void KernelFunction::finish() {
  builder.SetInsertPoint(finished_);
  markDone();
  builder.CreateBr(waitsAfter_->getParent());
  promoteSlots();

  for (const Suspension& suspension : suspensions_) {
    suspension.leaving->getTerminator()->setSuccessor(0, waitsAfter_->getParent());
    waitsAfter_->addIncoming(suspension.waits, suspension.leaving);
    dispatch_->addCase(builder.getInt32(suspension.resume), suspension.resuming);
  }
  if (part_ != 0) cutEdgesBetweenParts();
  if (dispatch_->getNumCases() > 1) keepValuesInFrame();
  if (!suspends()) {
    dispatch_->setCondition(builder.getInt32(Strand::kStart));
    waitsBefore_->replaceAllUsesWith(builder.getInt32(0));
  }
  if (part_ != 0) callParts();

  data_.layout.frameBytes = std::max(data_.layout.frameBytes, alignUp(frameBytes_, 64));
  data_.layout.lanes = lanes;
}

void KernelData::addTo(llvm::Module& module) {
  layout.waitPointCount = waitPoints.size();
  std::string bytes(reinterpret_cast<const char*>(&layout), sizeof layout);
  bytes.append(reinterpret_cast<const char*>(waitPoints.data()),
               waitPoints.size() * sizeof(WaitPoint));
  llvm::GlobalVariable* variable =
      llvm::IRBuilder<>(module.getContext())
          .CreateGlobalString(bytes + offsetBytes, kLayoutSymbol, 0, &module, /*AddNull=*/false);
  variable->setAlignment(llvm::Align(8));
  variable->setLinkage(llvm::GlobalValue::ExternalLinkage);
}

void KernelFunction::markDone() {
  if (suspends() || graph.isRoutine())
    storeState(builder.getInt32(Strand::kDone), inStrand(offsetof(Strand, resume)));
}

void KernelFunction::promoteSlots() {
  std::vector<llvm::AllocaInst*> slots;
  for (llvm::Instruction& instruction : function_->getEntryBlock()) {
    if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) slots.push_back(slot);
  }
  // Else what one strand leaves in a slot would seem to reach the next.
  builder.SetInsertPoint(dispatch_->case_begin()->getCaseSuccessor()->getFirstInsertionPt());
  for (llvm::AllocaInst* slot : slots)
    builder.CreateStore(llvm::UndefValue::get(slot->getAllocatedType()), slot);
  llvm::DominatorTree dominators(*function_);
  llvm::PromoteMemToReg(slots, dominators);
}

/// A use that its definition no longer dominates lies across a wait, and reads the frame instead.
void KernelFunction::keepValuesInFrame() {
  const llvm::DominatorTree dominators(*function_);
  std::vector<llvm::Instruction*> definitions;
  for (BasicBlock& block : *function_) {
    for (llvm::Instruction& instruction : block) definitions.push_back(&instruction);
  }
  const llvm::DataLayout& dataLayout = function_->getDataLayout();
  for (llvm::Instruction* definition : definitions) {
    llvm::SmallVector<llvm::Use*> distant;
    for (llvm::Use& use : definition->uses()) {
      if (!dominators.dominates(definition, use)) distant.push_back(&use);
    }
    if (distant.empty()) continue;

    const uint64_t size = llvm::PowerOf2Ceil(dataLayout.getTypeStoreSize(definition->getType()));
    const uint64_t offset = alignUp(frameBytes_, std::min<uint64_t>(size, 64));
    frameBytes_ = offset + size;
    builder.SetInsertPoint(*definition->getInsertionPointAfterDef());
    store(MemoryKind::Frame, definition, offsetBy(frame_, offset));
    llvm::DenseMap<llvm::Instruction*, Value*> reloaded;
    for (llvm::Use* use : distant) {
      auto* before = llvm::cast<llvm::Instruction>(use->getUser());
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(before)) {
        before = phi->getIncomingBlock(*use)->getTerminator();
      }
      builder.SetInsertPoint(before);
      Value*& value = reloaded[before];
      if (value == nullptr)
        value = load(MemoryKind::Frame, definition->getType(), offsetBy(frame_, offset));
      use->set(value);
    }
  }
}

/// Each such edge becomes a return, and an entrance of the dispatch.
void KernelFunction::cutEdgesBetweenParts() {
  for (const auto& [block, part] : llvm::to_vector(partOf_)) {
    llvm::Instruction* terminator = block->getTerminator();
    for (unsigned edge = 0; edge < terminator->getNumSuccessors(); ++edge) {
      BasicBlock* target = terminator->getSuccessor(edge);
      const auto other = partOf_.find(target);
      if (other == partOf_.end() || other->second == part) continue;
      const uint64_t entrance = data_.waitPoints.size() + dispatch_->getNumCases();
      const unsigned targetPart = other->second;
      builder.SetInsertPoint(newBlock());
      partOf_[builder.GetInsertBlock()] = part;
      terminator->setSuccessor(edge, builder.GetInsertBlock());
      builder.CreateRet(builder.getInt64(entrance << kEntranceShift));
      builder.SetInsertPoint(newBlock());
      partOf_[builder.GetInsertBlock()] = targetPart;
      target->replacePhiUsesWith(block, builder.GetInsertBlock());
      dispatch_->addCase(builder.getInt32(entrance), builder.GetInsertBlock());
      builder.CreateBr(target);
    }
  }
}

/// Takes the kernel's arguments, with the strand for `begin` and the entrance for `waits`.
llvm::Function* KernelFunction::outline(llvm::ArrayRef<BasicBlock*> blocks) {
  auto* part = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt64Ty(), function_->getFunctionType()->params(), false),
      llvm::Function::InternalLinkage, "part", function_->getParent());
  part->setAttributes(function_->getAttributes());
  const auto start = [&] {
    builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", part));
    return builder.GetInsertBlock();
  };
  BasicBlock* entry = start();
  llvm::DenseMap<Value*, Value*> own{{strand_, part->getArg(1)},
                                     {waitsBefore_, builder.getInt32(0)}};
  for (llvm::Argument& argument : function_->args())
    own[&argument] = part->getArg(argument.getArgNo());
  own[wave_] = loadState(wave_->getType(), inStrand(offsetof(Strand, wave)));
  own[frame_] = loadState(frame_->getType(), inStrand(offsetof(Strand, frame)));
  own[cancelled_] = start();
  builder.CreateRet(builder.getInt64(kCancelled));
  own[finished_] = start();
  markDone();
  builder.CreateRet(builder.getInt64(0));
  builder.SetInsertPoint(entry);
  llvm::SwitchInst* entrances =
      builder.CreateSwitch(part->getArg(5), llvm::cast<BasicBlock>(own[cancelled_]));

  for (BasicBlock* block : blocks) {
    if (block->getSinglePredecessor() == dispatch_->getParent()) {
      entrances->addCase(dispatch_->findCaseDest(block), block);
    }
    if (block->getSingleSuccessor() == waitsAfter_->getParent()) {
      block->getTerminator()->eraseFromParent();
      builder.SetInsertPoint(block);
      builder.CreateRet(
          builder.CreateZExt(waitsAfter_->removeIncomingValue(block), builder.getInt64Ty()));
    }
    part->splice(part->end(), function_, block->getIterator());
  }
  for (BasicBlock& block : *part) {
    for (llvm::Instruction& instruction : block) {
      for (llvm::Use& operand : instruction.operands()) {
        if (Value* replacement = own.lookup(operand)) operand.set(replacement);
      }
    }
  }
  return part;
}

void KernelFunction::callParts() {
  std::vector<std::vector<BasicBlock*>> blocks(part_ + 1);
  for (const auto& [block, part] : partOf_) blocks[part].push_back(block);
  std::vector<llvm::Function*> parts;
  parts.reserve(blocks.size());
  for (const auto& some : blocks) parts.push_back(outline(some));

  BasicBlock* eachStrand = dispatch_->getParent();
  BasicBlock* eachPart = eachStrand->splitBasicBlock(dispatch_);
  builder.SetInsertPoint(dispatch_);
  llvm::PHINode* entrance = builder.CreatePHI(builder.getInt32Ty(), 2);
  entrance->addIncoming(dispatch_->getCondition(), eachStrand);
  dispatch_->setCondition(entrance);

  std::vector<BasicBlock*> calls;
  for (llvm::Function* part : parts) {
    builder.SetInsertPoint(calls.emplace_back(newBlock()));
    Value* outcome = builder.CreateCall(
        part, {function_->getArg(0), strand_, strand_, shared(), arguments(), entrance});
    BasicBlock* goesOn = newBlock();
    builder.CreateCondBr(builder.CreateICmpEQ(outcome, builder.getInt64(kCancelled)), cancelled_,
                         goesOn);
    builder.SetInsertPoint(goesOn);
    Value* next =
        builder.CreateTrunc(builder.CreateLShr(outcome, kEntranceShift), builder.getInt32Ty());
    entrance->addIncoming(next, goesOn);
    waitsAfter_->addIncoming(
        builder.CreateOr(waitsBefore_, builder.CreateTrunc(outcome, builder.getInt32Ty())), goesOn);
    builder.CreateCondBr(builder.CreateIsNull(next), waitsAfter_->getParent(), eachPart);
  }
  for (auto& way : dispatch_->cases())
    way.setSuccessor(calls[partOf_.lookup(way.getCaseSuccessor())]);
}

}  // namespace lockstep::jit
