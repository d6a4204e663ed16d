#include "virtual_gpu/jit/codegen/kernel_function.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

llvm::Function* declareKernel(llvm::Module& module, const Graph& graph) {
  llvm::LLVMContext& context = module.getContext();
  std::vector<llvm::Type*> parameters(5, llvm::PointerType::get(context, 0));
  parameters.push_back(llvm::Type::getInt32Ty(context));
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(parameters.back(), parameters, false),
                             llvm::Function::ExternalLinkage, entrySymbol(graph.function), module);
  function->addFnAttr(llvm::Attribute::NoUnwind);
  function->addFnAttr("prefer-vector-width", "512");
  function->addFnAttr("min-legal-vector-width", "512");
  function->addDereferenceableParamAttr(0, sizeof(Context));
  if (graph.specialisation.argumentBytes != 0) {
    function->addDereferenceableParamAttr(4, graph.specialisation.argumentBytes);
  }
  return function;
}

}  // namespace

KernelFunction::KernelFunction(llvm::Module& module, KernelData& data, const Graph& graph,
                               const Analysis& analysis, const host::Processor& host)
    : graph(graph),
      analysis(analysis),
      host(host),
      lanes(graph.lanes()),
      builder(module.getContext()),
      function_(declareKernel(module, graph)),
      data_(data) {
  llvm::MDBuilder metadata(module.getContext());
  llvm::MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  for (llvm::MDNode*& scope : scopes_) scope = metadata.createAnonymousAliasScope(domain);

  builder.SetInsertPoint(newBlock("entry"));
  BasicBlock* start = newBlock("start");
  finished_ = newBlock("finished");
  loopOverStrands(start);

  builder.SetInsertPoint(cancelled_ = newBlock("cancelled"));
  builder.CreateRet(builder.getInt32(0));
  partOf_.clear();
  enter(start);
}

void KernelFunction::loopOverStrands(BasicBlock* start) {
  BasicBlock* eachPhase = newBlock("phase");
  BasicBlock* eachStrand = newBlock("strand");
  BasicBlock* nextStrand = newBlock("next");
  BasicBlock* nextPhase = newBlock("phase.end");
  BasicBlock* leave = newBlock("leave");
  builder.CreateBr(eachPhase);
  builder.SetInsertPoint(eachPhase);
  builder.CreateBr(eachStrand);

  builder.SetInsertPoint(eachStrand);
  llvm::PHINode* strand = builder.CreatePHI(builder.getPtrTy(), 2);
  waitsBefore_ = builder.CreatePHI(builder.getInt32Ty(), 2);
  strand_ = strand;
  wave_ = loadState(builder.getInt32Ty(), inStrand(offsetof(Strand, wave)));
  frame_ = loadState(builder.getPtrTy(), inStrand(offsetof(Strand, frame)));
  dispatch_ = builder.CreateSwitch(
      loadState(builder.getInt32Ty(), inStrand(offsetof(Strand, resume))), nextStrand);
  dispatch_->addCase(builder.getInt32(Strand::kStart), start);

  builder.SetInsertPoint(nextStrand);
  waitsAfter_ = builder.CreatePHI(builder.getInt32Ty(), 2);
  waitsAfter_->addIncoming(waitsBefore_, eachStrand);
  waitsAfter_->addIncoming(waitsBefore_, finished_);
  Value* next = offsetBy(strand, sizeof(Strand));
  builder.CreateCondBr(builder.CreateICmpEQ(next, function_->getArg(2)), nextPhase, eachStrand);
  strand->addIncoming(function_->getArg(1), eachPhase);
  strand->addIncoming(next, nextStrand);
  waitsBefore_->addIncoming(function_->getArg(5), eachPhase);
  waitsBefore_->addIncoming(waitsAfter_, nextStrand);

  builder.SetInsertPoint(nextPhase);
  Value* isOneFlag = builder.CreateICmpEQ(
      builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, waitsAfter_), builder.getInt32(1));
  Value* isBarrier = builder.CreateICmpULT(waitsAfter_, builder.getInt32(kNeedsScheduler));
  builder.CreateCondBr(builder.CreateAnd(isOneFlag, isBarrier), eachPhase, leave);
  builder.SetInsertPoint(leave);
  builder.CreateRet(waitsAfter_);
}

Value* KernelFunction::join(const Values& pieces) {
  return pieces.size() == 1 ? pieces[0] : llvm::concatenateVectors(builder, pieces);
}

llvm::Constant* KernelFunction::steps(llvm::Type* element, unsigned count, uint64_t stride) {
  std::vector<llvm::Constant*> values;
  values.reserve(count);
  for (uint64_t step = 0; step < count; ++step) {
    values.push_back(
        llvm::ConstantInt::get(element, step * stride & lowBits(element->getIntegerBitWidth())));
  }
  return llvm::ConstantVector::get(values);
}

BasicBlock* KernelFunction::newBlock(const char* name) {
  BasicBlock* block = BasicBlock::Create(builder.getContext(), name, function_);
  partOf_[block] = part_;
  return block;
}

void KernelFunction::enter(BasicBlock* block) {
  partOf_[block] = part_;
  builder.SetInsertPoint(block);
}

void KernelFunction::startPart() {
  ++part_;
  BasicBlock* next = newBlock();
  builder.CreateBr(next);
  builder.SetInsertPoint(next);
}

llvm::AllocaInst* KernelFunction::newSlot(llvm::Type* type) {
  BasicBlock& entry = function_->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

void KernelFunction::branchLikely(Value* condition, BasicBlock* usual, BasicBlock* rare) {
  builder.CreateCondBr(condition, usual, rare,
                       llvm::MDBuilder(builder.getContext()).createLikelyBranchWeights());
}

Values KernelFunction::choose(Value* condition, const std::function<Values()>& usual,
                              const std::function<Values()>& other, bool otherIsRare) {
  if (auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    return known->isOne() ? usual() : other();
  }
  std::array blocks{newBlock(), newBlock()};
  BasicBlock* joined = newBlock();
  if (otherIsRare) {
    branchLikely(condition, blocks[0], blocks[1]);
  } else {
    builder.CreateCondBr(condition, blocks[0], blocks[1]);
  }
  std::array<Values, 2> results;
  for (const size_t side : {0, 1}) {
    builder.SetInsertPoint(blocks[side]);
    results[side] = side == 0 ? usual() : other();
    blocks[side] = builder.GetInsertBlock();
    builder.CreateBr(joined);
  }
  builder.SetInsertPoint(joined);
  Values merged;
  for (size_t at = 0; at < results[0].size(); ++at) {
    llvm::PHINode* phi = builder.CreatePHI(results[0][at]->getType(), 2);
    for (const size_t side : {0, 1}) phi->addIncoming(results[side][at], blocks[side]);
    merged.push_back(phi);
  }
  return merged;
}

void KernelFunction::forEachLane(Value* mask, const std::function<void(Value*)>& visit) {
  mask = builder.CreateZExt(mask, builder.getInt64Ty());
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = newBlock();
  BasicBlock* after = newBlock();
  builder.CreateCondBr(builder.CreateIsNull(mask), after, loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode* left = builder.CreatePHI(mask->getType(), 2);
  visit(builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, builder.getTrue()));
  Value* rest = builder.CreateAnd(left, builder.CreateSub(left, builder.getInt64(1)));
  left->addIncoming(mask, before);
  left->addIncoming(rest, builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateIsNull(rest), after, loop);
  builder.SetInsertPoint(after);
}

Value* KernelFunction::loopOverLanes(llvm::Type* type,
                                     const std::function<Value*(Value*, Value*)>& trip) {
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = newBlock();
  BasicBlock* after = newBlock();
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  llvm::PHINode* first = builder.CreatePHI(builder.getInt64Ty(), 2);
  llvm::PHINode* carried = builder.CreatePHI(type, 2);
  Value* result = trip(first, carried);
  Value* next = builder.CreateNUWAdd(first, builder.getInt64(kLanesPerTrip));
  first->addIncoming(builder.getInt64(0), before);
  first->addIncoming(next, loop);
  carried->addIncoming(llvm::UndefValue::get(type), before);
  carried->addIncoming(result, loop);
  builder.CreateCondBr(builder.CreateICmpEQ(next, builder.getInt64(lanes)), after, loop);
  builder.SetInsertPoint(after);
  return result;
}

void KernelFunction::forAllLanes(const std::function<void(Value*)>& visit) {
  loopOverLanes(builder.getInt1Ty(), [&](Value* first, Value* nothing) {
    for (unsigned at = 0; at < kLanesPerTrip; ++at)
      visit(builder.CreateNUWAdd(first, builder.getInt64(at)));
    return nothing;
  });
}

Value* KernelFunction::offsetBy(Value* pointer, int64_t bytes) {
  return bytes == 0 ? pointer : builder.CreatePtrAdd(pointer, builder.getInt64(bytes));
}

Value* KernelFunction::liveLanesOfWave() {
  return builder.CreateGEP(builder.getInt64Ty(), inContext(offsetof(Context, liveLanes)), wave_);
}

Value* KernelFunction::tag(MemoryKind kind, llvm::Instruction* access) {
  llvm::SmallVector<llvm::Metadata*, 3> others(scopes_.begin(), scopes_.end());
  others.erase(others.begin() + static_cast<size_t>(kind));
  access->setMetadata(llvm::LLVMContext::MD_alias_scope,
                      llvm::MDNode::get(builder.getContext(), scopes_[static_cast<size_t>(kind)]));
  access->setMetadata(llvm::LLVMContext::MD_noalias,
                      llvm::MDNode::get(builder.getContext(), others));
  return access;
}

Value* KernelFunction::load(MemoryKind kind, llvm::Type* type, Value* pointer) {
  return tag(kind, builder.CreateAlignedLoad(type, pointer, llvm::Align(1)));
}

void KernelFunction::store(MemoryKind kind, Value* value, Value* pointer) {
  tag(kind, builder.CreateAlignedStore(value, pointer, llvm::Align(1)));
}

Value* KernelFunction::loadInvariant(llvm::Type* type, Value* pointer) {
  llvm::LoadInst* value = builder.CreateAlignedLoad(type, pointer, llvm::Align(1));
  value->setMetadata(llvm::LLVMContext::MD_invariant_load,
                     llvm::MDNode::get(builder.getContext(), {}));
  return value;
}

void KernelFunction::fence(ir::Order order, ir::Scope scope) {
  using llvm::AtomicOrdering;
  // A block runs on one host thread.
  const bool reachesOthers = scope >= ir::Scope::Device && order >= ir::Order::Acquire;
  if (reachesOthers) {
    builder.CreateFence(order == ir::Order::Acquire   ? AtomicOrdering::Acquire
                        : order == ir::Order::Release ? AtomicOrdering::Release
                        : order == ir::Order::AcquireRelease
                            ? AtomicOrdering::AcquireRelease
                            : AtomicOrdering::SequentiallyConsistent);
  }
  // The accesses around it are plain ones to LLVM, and must stay on their sides.
  builder.CreateFence(AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
}

void KernelFunction::storeRow(unsigned index, Value* vector) {
  const unsigned bytes = vector->getType()->getScalarSizeInBits() / 8 * lanes;
  storeState(vector, inContext(offsetof(Context, rows) + size_t{index} * bytes));
}

Value* KernelFunction::loadRow(unsigned index, llvm::Type* element) {
  const unsigned bytes = element->getScalarSizeInBits() / 8 * lanes;
  return loadState(vectorType(element), inContext(offsetof(Context, rows) + size_t{index} * bytes));
}

void KernelFunction::call(Helper helper, Value* word, Value* description) {
  llvm::PointerType* pointer = builder.getPtrTy();
  llvm::FunctionCallee callee = function_->getParent()->getOrInsertFunction(
      helperSymbols()[static_cast<size_t>(helper)].name, builder.getVoidTy(), pointer, pointer,
      pointer, builder.getInt64Ty());
  llvm::cast<llvm::Function>(callee.getCallee())->setCallingConv(llvm::CallingConv::PreserveMost);
  llvm::CallInst* made = builder.CreateCall(
      callee,
      {function_->getArg(0), strand_,
       description != nullptr ? description : llvm::ConstantPointerNull::get(pointer),
       word != nullptr ? builder.CreateZExt(word, builder.getInt64Ty()) : builder.getInt64(0)});
  made->setCallingConv(llvm::CallingConv::PreserveMost);
  made->setDoesNotThrow();
  made->setMetadata(
      llvm::LLVMContext::MD_noalias,
      llvm::MDNode::get(builder.getContext(), scopes_[static_cast<size_t>(MemoryKind::Frame)]));
}

llvm::GlobalVariable* KernelFunction::addData(llvm::StringRef bytes) {
  llvm::GlobalVariable* data =
      builder.CreateGlobalString(bytes, "", 0, function_->getParent(), /*AddNull=*/false);
  data->setAlignment(llvm::Align(8));
  return data;
}

uint32_t KernelFunction::describeOffsets(const Pattern& pattern) {
  LaneOffsets offsets{};
  std::ranges::copy(pattern.offsets, offsets.begin());
  const auto [entry, isNew] = data_.offsetIndices.emplace(offsets, data_.offsetIndices.size());
  if (isNew) data_.offsetBytes.append(reinterpret_cast<const char*>(&offsets), sizeof offsets);
  return entry->second;
}

void KernelFunction::suspend(const WaitPoint& point, Value* waitFlags) {
  data_.waitPoints.push_back(point);
  const uint32_t resume = data_.waitPoints.size();
  storeState(builder.getInt32(resume), inStrand(offsetof(Strand, resume)));
  // The two sides stay joined until the slots are promoted, so that values flow across.
  suspensions_.push_back({builder.GetInsertBlock(), newBlock("resume"),
                          builder.CreateOr(waitsBefore_, waitFlags), resume});
  builder.CreateBr(suspensions_.back().resuming);
  builder.SetInsertPoint(suspensions_.back().resuming);
}

void KernelFunction::pollCancellation(uint32_t origin) {
  Value* flag = loadInvariant(builder.getPtrTy(), inContext(offsetof(Context, stop)));
  auto* stop = llvm::cast<llvm::LoadInst>(loadState(builder.getInt8Ty(), flag));
  stop->setVolatile(true);
  BasicBlock* goesOn = newBlock();
  BasicBlock* stops = newBlock();
  branchLikely(builder.CreateIsNull(stop), goesOn, stops);
  builder.SetInsertPoint(stops);
  storeState(strand_, inContext(offsetof(Context, stoppedStrand)));
  storeState(builder.getInt32(origin), inContext(offsetof(Context, stoppedOrigin)));
  builder.CreateBr(cancelled_);
  builder.SetInsertPoint(goesOn);
}

}  // namespace lockstep::jit
