// The LLVM function that a kernel or a routine becomes: a loop over strands around the code of one
// wave, and that code's ways of reaching its runner.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <functional>
#include <map>

#include "support/bits.h"
#include "virtual_gpu/host/codegen.h"
#include "virtual_gpu/jit/analysis/analysis.h"
#include "virtual_gpu/jit/runtime/helpers.h"

namespace lockstep::jit {

using llvm::BasicBlock;
using llvm::Value;
using Values = llvm::SmallVector<Value*, 4>;

/// Memory of different kinds never overlaps.
enum class MemoryKind : uint8_t { Frame, State, Device };

/// What the functions of a kernel gather for its KernelLayout.
struct KernelData {
  KernelLayout layout;
  std::vector<WaitPoint> waitPoints;
  std::map<LaneOffsets, uint32_t> offsetIndices;
  std::string offsetBytes;

  void addTo(llvm::Module& module);
};

class KernelFunction {
 public:
  /// Leaves the builder where a wave starts.
  KernelFunction(llvm::Module& module, KernelData& data, const Graph& graph,
                 const Analysis& analysis, const host::Processor& host);

  const Graph& graph;
  const Analysis& analysis;
  const host::Processor& host;
  const unsigned lanes;
  llvm::IRBuilder<> builder;

  llvm::IntegerType* scalarType(Type type) { return builder.getIntNTy(ir::bitWidth(type)); }
  llvm::VectorType* vectorType(llvm::Type* element) const {
    return llvm::FixedVectorType::get(element, lanes);
  }
  llvm::IntegerType* maskType() { return scalarType(graph.maskType()); }
  llvm::ConstantInt* allLanes() { return llvm::ConstantInt::get(maskType(), lowBits(lanes)); }
  /// Between a lane mask and a vector of b1.
  Value* toLanes(Value* mask) {
    return builder.CreateBitCast(builder.CreateTrunc(mask, builder.getIntNTy(lanes)),
                                 vectorType(builder.getInt1Ty()));
  }
  Value* toMask(Value* bits) {
    return builder.CreateZExt(builder.CreateBitCast(bits, builder.getIntNTy(lanes)), maskType());
  }
  Value* splat(Value* scalar) { return builder.CreateVectorSplat(lanes, scalar); }
  /// One vector from equal pieces.
  Value* join(const Values& pieces);
  /// 0, stride, 2 * stride and so on.
  llvm::Constant* steps(llvm::Type* element, unsigned count, uint64_t stride);

  BasicBlock* newBlock(const char* name = "");
  llvm::AllocaInst* newSlot(llvm::Type* type);
  void branchLikely(Value* condition, BasicBlock* usual, BasicBlock* rare);
  /// Runs `usual` if the condition holds and else `other`, and joins their results.
  Values choose(Value* condition, const std::function<Values()>& usual,
                const std::function<Values()>& other, bool otherIsRare = true);

  /// Emits a loop that gives `visit` the index of each lane in the mask, lowest first.
  void forEachLane(Value* mask, const std::function<void(Value*)>& visit);

  static constexpr unsigned kLanesPerTrip = 4;
  /// Gives `trip` the first of its lanes and what the last trip gave, and returns what the last
  /// gives.
  Value* loopOverLanes(llvm::Type* type, const std::function<Value*(Value*, Value*)>& trip);
  /// Visits every lane, with a branch that is easy to predict.
  void forAllLanes(const std::function<void(Value*)>& visit);

  Value* offsetBy(Value* pointer, int64_t bytes);
  Value* inContext(size_t offset) { return offsetBy(function_->getArg(0), offset); }
  Value* inStrand(size_t offset) { return offsetBy(strand_, offset); }
  Value* shared() const { return function_->getArg(3); }
  Value* arguments() const { return function_->getArg(4); }
  Value* wave() const { return wave_; }
  Value* frame() const { return frame_; }
  Value* liveLanesOfWave();

  Value* load(MemoryKind kind, llvm::Type* type, Value* pointer);
  void store(MemoryKind kind, Value* value, Value* pointer);
  Value* loadState(llvm::Type* type, Value* pointer) {
    return load(MemoryKind::State, type, pointer);
  }
  void storeState(Value* value, Value* pointer) { store(MemoryKind::State, value, pointer); }
  /// For what does not change during a call.
  Value* loadInvariant(llvm::Type* type, Value* pointer);
  Value* tag(MemoryKind kind, llvm::Instruction* access);

  /// An order that is neither acquiring nor releasing only holds the compiler back.
  void fence(ir::Order order, ir::Scope scope);

  /// Rows of Context::rows, packed by the size of their vectors, and Context::results.
  void storeRow(unsigned index, Value* vector);
  Value* loadRow(unsigned index, llvm::Type* element);
  Value* loadResults(llvm::Type* type) {
    return loadState(type, inContext(offsetof(Context, results)));
  }
  void call(Helper helper, Value* word = nullptr, Value* description = nullptr);
  template <class Plain>
  Value* describe(const Plain& data) {
    return addData(llvm::StringRef(reinterpret_cast<const char*>(&data), sizeof data));
  }
  /// The index of the pattern's offsets among the layout's LaneOffsets.
  uint32_t describeOffsets(const Pattern& pattern);
  uint32_t newCache() { return data_.layout.cacheCount++; }

  /// Hands the strand back to the runner, and leaves the builder where it resumes.
  void suspend(const WaitPoint& point, Value* waitFlags);
  bool suspends() const { return !suspensions_.empty(); }
  /// Ends the strand.
  BasicBlock* finished() const { return finished_; }
  /// Leaves the function if the launch has been stopped.
  void pollCancellation(uint32_t origin);
  /// Makes room for this many bytes at the start of the frame.
  void reserveFrame(uint64_t bytes) { frameBytes_ = std::max(frameBytes_, bytes); }

  /// Later code goes into another part, and so into another LLVM function.
  void startPart();
  /// Moves the builder to a block that may have been made in an earlier part.
  void enter(BasicBlock* block);

  void finish();

 private:
  struct Suspension {
    BasicBlock* leaving;
    BasicBlock* resuming;
    Value* waits;
    uint32_t resume;
  };

  llvm::GlobalVariable* addData(llvm::StringRef bytes);
  void loopOverStrands(BasicBlock* start);
  void promoteSlots();
  void markDone();
  void keepValuesInFrame();
  void cutEdgesBetweenParts();
  llvm::Function* outline(llvm::ArrayRef<BasicBlock*> blocks);
  void callParts();

  llvm::Function* function_;
  Value* strand_ = nullptr;
  Value* wave_ = nullptr;
  Value* frame_ = nullptr;
  llvm::SwitchInst* dispatch_ = nullptr;
  BasicBlock* finished_ = nullptr;
  /// What the strands so far wait for, before and after the one that runs.
  llvm::PHINode* waitsBefore_ = nullptr;
  llvm::PHINode* waitsAfter_ = nullptr;
  BasicBlock* cancelled_ = nullptr;
  std::array<llvm::MDNode*, 3> scopes_{};
  unsigned part_ = 0;
  llvm::MapVector<BasicBlock*, unsigned> partOf_;  ///< For the blocks of a wave's code.
  KernelData& data_;
  uint64_t frameBytes_ = 0;
  std::vector<Suspension> suspensions_;
};

}  // namespace lockstep::jit
