// mbarriers, the cluster's barrier, and the requests that do little but signal one.
#include <algorithm>
#include <cstring>

#include "support/bits.h"
#include "virtual_gpu/engine/kernel.h"
#include "virtual_gpu/engine/observer.h"
#include "virtual_gpu/engine/units/request.h"

namespace lockstep::engine {
namespace {

ir::BarrierWord readBarrier(const std::byte* place) {
  ir::BarrierWord word;
  std::memcpy(&word, place, sizeof word);
  return word;
}

void completeClusterBarrierIfDue(const UnitCall& call) {
  Cluster& cluster = *call.memory.block->cluster;
  const unsigned waves = divideRoundingUp(call.memory.launch->block.volume(), 32);
  for (const BlockState* block : cluster.blocks) {
    for (unsigned wave = 0; wave < waves && !block->hasExited; ++wave) {
      if ((block->liveLanes[wave] & ~uint64_t{block->atClusterBarrier[wave]}) != 0) return;
    }
  }
  if (call.observer != nullptr) call.observer->clusterBarrierCompletes();
  for (BlockState* block : cluster.blocks) block->atClusterBarrier = {};
  ++cluster.progress;
}

/// The same offset in each of `blocks`, or just that place if there are none.
template <class Visit>
void inEachBlock(const Request& request, const UnitPlace& place, uint32_t blocks, Visit visit) {
  if (blocks == 0) return visit(place);
  forEachBit(blocks, [&](unsigned rank) {
    visit({place.memory, &request.blockOfRank(rank), place.address});
  });
}

/// Gives the barrier as it was. `observer` may be null.
ir::BarrierWord count(const Signal& signal, UnitObserver* observer, bool isLate) {
  std::byte* place = signal.block->shared + signal.offset;
  const ir::BarrierWord before = readBarrier(place);
  ir::BarrierWord word = before;
  word.bytes += signal.bytes;
  word.pending -= signal.arrivals;
  word.expected -= signal.dropped;
  const bool endsPhase = word.pending == 0 && word.bytes == 0;
  if (endsPhase) {
    word.pending = word.expected;
    word.phase ^= 1;
  }
  if (observer != nullptr)
    observer->counts({UnitPlace::Memory::Shared, signal.block, signal.offset}, isLate, endsPhase);
  std::memcpy(place, &word, sizeof word);
  return before;
}

/// False if the barrier's block has exited. That seldom fails on hardware, where the blocks of a
/// cluster end close together.
bool announce(const Request& request, const UnitPlace& barrier, bool isLate) {
  if (!barrier.block->hasExited) request.bytesAt(barrier, sizeof(ir::BarrierWord), true);
  if (request.call.observer != nullptr)
    request.call.observer->signals(barrier, request.lane, isLate);
  return !barrier.block->hasExited;
}

}  // namespace

void signalLate(const Request& request, const UnitPlace& barrier, uint32_t arrivals,
                uint32_t bytes) {
  if (!announce(request, barrier, true)) return;
  request.block.cluster->lateSignals.push_back({barrier.block,
                                                static_cast<uint32_t>(barrier.address), arrivals, 0,
                                                -static_cast<int32_t>(bytes)});
}

void deliverLateSignals(Cluster& cluster) {
  for (const Signal& signal : cluster.lateSignals) {
    if (!signal.block->hasExited) count(signal, signal.block->observer, true);
  }
  cluster.progress += cluster.lateSignals.size();
  cluster.lateSignals.clear();
}

void signalBarrier(const Request& request) {
  const UnitPlace barrier = request.barrier(request[0]);
  const Signal signal{barrier.block, static_cast<uint32_t>(barrier.address), request[1], request[2],
                      static_cast<int32_t>(request[3])};
  const uint64_t before = announce(request, barrier, false)
                              ? std::bit_cast<uint64_t>(count(signal, request.call.observer, false))
                              : 0;
  request[0] = before;
  request[1] = before >> 32;
}

void testBarrier(const UnitCall& call) {
  for (uint32_t left = call.lanes; left != 0;) {
    const Request request(call, std::countr_zero(left));
    const uint32_t offset = request[0];
    const uint32_t parity = request[1];
    const UnitPlace barrier = request.barrier(offset);
    request.require(barrier.block == &request.block,
                    "a thread can wait only for an mbarrier of its own block");
    const bool isOver =
        readBarrier(request.bytesAt(barrier, sizeof(ir::BarrierWord), false)).phase != (parity & 1);
    uint32_t alike = 0;
    for (unsigned lane = 0; lane < 32; ++lane)
      alike |= uint32_t{call.rows[0][lane] == offset && call.rows[1][lane] == parity} << lane;
    alike &= left;
    if (call.observer != nullptr) call.observer->tests(&barrier, alike, isOver);
    for (unsigned lane = 0; lane < 32; ++lane)
      call.rows[0][lane] = (alike >> lane & 1) != 0 ? isOver : call.rows[0][lane];
    left &= ~alike;
  }
}

void arriveAtCluster(const UnitCall& call) {
  uint32_t& arrived = call.memory.block->atClusterBarrier[call.wave];
  Request(call, std::countr_zero(call.lanes))
      .require((arrived & call.lanes) == 0,
               "a thread arrives twice at the cluster's barrier, with no wait between");
  arrived |= call.lanes;
  completeClusterBarrierIfDue(call);
}

void testCluster(const UnitCall& call) {
  const uint32_t& waiting = call.memory.block->atClusterBarrier[call.wave];
  // The threads that it waited for may have exited since.
  if ((waiting & call.lanes) != 0) completeClusterBarrierIfDue(call);
  const bool passes = (waiting & call.lanes) == 0;
  if (call.observer != nullptr) call.observer->tests(nullptr, call.lanes, passes);
  call.rows[0].fill(passes);
}

void cancelCluster(const Request& request) {
  std::array<uint32_t, 4> response{};
  if (BlockRange& unstarted = *request.block.cluster->unstarted; unstarted.next < unstarted.end) {
    const Dim3 first = firstBlockOf(request.launch(), unstarted.next++);
    response = {first.x, first.y, first.z, 1};
    request.launch().control->cancelledBlocks += request.launch().cluster.volume();
  }
  const UnitPlace to = request.shared(request[0], sizeof response, "the response");
  inEachBlock(request, request.barrier(request[1]),
              request[2] != 0 ? lowBits(request.launch().cluster.volume()) : 0,
              [&](const UnitPlace& barrier) {
                request.start(&barrier);
                std::memcpy(request.use({to.memory, barrier.block, to.address}, sizeof response,
                                        Request::Use::Write),
                            &response, sizeof response);
                signalLate(request, barrier, 0, sizeof response);
              });
}

void commitProducts(const Request& request) {
  inEachBlock(request, request.barrier(request[0]), request[1],
              [&](const UnitPlace& barrier) { signalLate(request, barrier, 1, 0); });
}

}  // namespace lockstep::engine
