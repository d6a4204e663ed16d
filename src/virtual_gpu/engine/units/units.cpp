#include "virtual_gpu/engine/units/units.h"

#include <algorithm>

#include "support/bits.h"
#include "virtual_gpu/engine/units/request.h"

namespace lockstep::engine {
namespace {

/// Libraries have a whole warp ask for one store.
uint32_t withoutRepeatedStores(const UnitCall& call, unsigned operands) {
  const auto copy = std::bit_cast<ir::Copy>(call.details);
  uint32_t lanes = call.lanes;
  if (!copy.toGlobal || copy.reduces) return lanes;
  const unsigned first = std::countr_zero(lanes);
  forEachBit(lanes & (lanes - 1), [&](unsigned lane) {
    if (std::all_of(call.rows, call.rows + operands,
                    [&](const UnitRow& row) { return row[lane] == row[first]; }))
      lanes &= ~(1U << lane);
  });
  return lanes;
}

void dispatch(const UnitCall& call) {
  using Serve = void(const Request&);
  const auto inEachLane = [&](Serve* serve) {
    forEachBit(call.lanes, [&](unsigned lane) { serve({call, lane}); });
  };
  const auto forEachCopy = [&](Serve* serve, unsigned operands) {
    forEachBit(withoutRepeatedStores(call, operands), [&](unsigned lane) { serve({call, lane}); });
  };
  const auto forTheWave = [&](Serve* serve) {
    serve({call, static_cast<unsigned>(std::countr_zero(call.lanes))});
  };
  switch (call.access.unit) {
    using enum ir::Unit;
    case SignalBarrier:
      return inEachLane(signalBarrier);
    case TestBarrier:
      return testBarrier(call);
    case ArriveAtCluster:
      return arriveAtCluster(call);
    case TestCluster:
      return testCluster(call);
    case CancelCluster:
      return inEachLane(cancelCluster);
    case BulkCopy:
      return forEachCopy(copyInBulk, ir::Copy::kBulkOperands);
    case TensorCopy:
      return forEachCopy(copyTensor, ir::Copy::kTensorOperands);
    case ClearShared:
      return inEachLane(clearShared);
    case GroupProduct:
      return forTheWave(multiplyInGroup);
    case AllocateColumns:
      return inEachLane(allocateColumns);
    case FreeColumns:
      return inEachLane(freeColumns);
    case LoadColumns:
    case StoreColumns:
      return forTheWave(moveColumns);
    case CopyToColumns:
      return inEachLane(copyToColumns);
    case ColumnProduct:
      return inEachLane(multiplyInColumns);
    case CommitProducts:
      return inEachLane(commitProducts);
  }
}

}  // namespace

bool serve(const UnitCall& call) {
  if (call.lanes == 0) return true;
  if (!isTest(call.access.unit)) ++call.memory.block->cluster->progress;
  try {
    dispatch(call);
    return true;
  } catch (const RequestFailed& failure) {
    call.memory.launch->control->report(failure.fault);
    return false;
  }
}

}  // namespace lockstep::engine
