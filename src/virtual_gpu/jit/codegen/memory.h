// Loads, stores and atomics. Each has an inline path behind a quick check, and goes out of line to
// engine/wave_memory.h when that fails: at a new allocation, at its edges, or for a real fault.
#pragma once

#include "virtual_gpu/jit/codegen/access_plan.h"
#include "virtual_gpu/jit/codegen/value_table.h"

namespace lockstep::jit {

class AccessEmitter {
 public:
  AccessEmitter(KernelFunction& function, ValueTable& values, BlockPlan& blockPlan, NodeId id);

  /// Makes the test of the span check that this access leads.
  void checkSpan();
  /// `spanPassed` says on which side of its span check, if it has one, the code goes.
  void emit(bool spanPassed);

 private:
  // Accesses whose addresses have a pattern (regular_access.cpp).
  void loadWindows();
  void storeWindows();
  void storeHighestLane(const Window& window, Value* pointer);
  Values accessLocalRows();
  Values windowPointers();
  Value* someTripsAhead(Value* pointer);
  void prefetchAhead(const Window& window, Value* pointer);

  // Accesses with a vector of addresses (scattered_access.cpp).
  Values accessByLane();
  std::vector<Window> windowsIfInOrder() const;
  void checkLanes(const std::vector<Window>& windows);
  Value* areInOrder(const std::vector<Window>& windows, Value* addresses);
  void storePointers(Value* addresses);
  Value* pointerRow();
  Value* lanePointer(Value* lane);
  Value* leadingLane(const Window& window);
  Values accessRows(const std::vector<Window>& windows, const Values& pointers);
  Value* areLanesInRange(Value* addresses);
  Values separateElements(Value* all);
  Value* loadLanes(Value* first, unsigned count);
  Values loadEachLane();
  void copyEachLane();
  void storeEachLane();

  Values updateByLane();  // inline_atomics.cpp

  // What they all use (memory.cpp).
  void defineResults(const Values& vectors);
  Value* cacheField(llvm::Type* type, size_t offset);
  Value* distanceInRange(Value* address);
  Value* isWithin(Value* distance, size_t limitField);
  Value* hostPointer(Value* address);
  void callOutOfLine();
  Values accessOutOfLine();
  Values storedElements();
  Value* widen(Value* element);
  Values toWords(const Values& elements);
  Values fromWords(const Values& words, Value* addresses);
  bool canStore(const Window& window) const;
  bool isLoad() const { return node_.op == Op::Load; }

  KernelFunction& function_;
  llvm::IRBuilder<>& builder_;
  ValueTable& values_;

  const Node& node_;
  const ir::Access& access_;
  NodeId address_;
  const Pattern& pattern_;
  const AccessPlan& plan_;
  SpanCheck* check_ = nullptr;
  LaneCheck* laneCheck_ = nullptr;
  uint32_t cache_ = 0;
  uint32_t span_ = 0;
  uint32_t laneSpan_ = 0;
  Value* mask_ = nullptr;
};

}  // namespace lockstep::jit
