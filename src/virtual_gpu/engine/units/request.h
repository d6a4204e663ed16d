// One lane's request, with the checked ways to memory that all units take.
#pragma once

#include <fmt/core.h>

#include <bit>

#include "virtual_gpu/engine/units/units.h"

namespace lockstep::engine {

class Request {
 public:
  using Use = UnitObserver::Use;

  Request(const UnitCall& call, unsigned lane)
      : call(call), lane(lane), block(*call.memory.block) {}

  const UnitCall& call;
  const unsigned lane;
  BlockState& block;

  uint32_t& operator[](unsigned operand) const { return call.rows[operand][lane]; }
  uint64_t wide(unsigned operand) const {
    return uint64_t{(*this)[operand + 1]} << 32 | (*this)[operand];
  }
  template <class Details>
  Details details() const {
    return std::bit_cast<Details>(call.details);
  }
  const Launch& launch() const { return *call.memory.launch; }

  /// From here on, `what` names the operand for a fault's message.
  UnitPlace shared(uint32_t offset, unsigned alignment, const char* what) const;
  /// Of a generic address.
  UnitPlace global(uint64_t address, unsigned alignment, const char* what) const;
  UnitPlace barrier(uint32_t offset) const {
    return shared(offset, sizeof(ir::BarrierWord), "the mbarrier");
  }
  BlockState& blockOfRank(unsigned rank) const;

  void start(const UnitPlace* barrier = nullptr) const {
    if (call.observer != nullptr) call.observer->starts(lane, barrier);
  }
  /// Tells the observer, and fails unless all the bytes are there.
  std::byte* use(const UnitPlace& place, uint32_t bytes, Use use) const;
  /// The same without the observer.
  std::byte* bytesAt(const UnitPlace& place, uint32_t bytes, bool writes) const;

  template <class... Args>
  [[noreturn]] void fail(FaultKind kind, fmt::format_string<Args...> format, Args&&... args) const {
    throwFault({.kind = kind, .why = fmt::format(format, std::forward<Args>(args)...)});
  }
  template <class... Args>
  void require(bool holds, fmt::format_string<Args...> format, Args&&... args) const {
    if (!holds) fail(FaultKind::InvalidRequest, format, std::forward<Args>(args)...);
  }

 private:
  [[noreturn]] void throwFault(Fault fault) const;
  [[noreturn]] void failOutside(const UnitPlace& place, uint32_t bytes, bool writes) const;

  mutable Range lastRange_;
};

/// What a Request throws.
struct RequestFailed {
  Fault fault;
};

// barriers.cpp
/// For work that a unit has done.
void signalLate(const Request& request, const UnitPlace& barrier, uint32_t arrivals,
                uint32_t bytes);
void signalBarrier(const Request& request);
void testBarrier(const UnitCall& call);
void arriveAtCluster(const UnitCall& call);
void testCluster(const UnitCall& call);
void cancelCluster(const Request& request);
void commitProducts(const Request& request);

// copies.cpp
void copyInBulk(const Request& request);
void copyTensor(const Request& request);
void clearShared(const Request& request);

// group_product.cpp
void multiplyInGroup(const Request& request);

// tensor_memory.cpp
void allocateColumns(const Request& request);
void freeColumns(const Request& request);
void moveColumns(const Request& request);
void copyToColumns(const Request& request);

// column_product.cpp
void multiplyInColumns(const Request& request);

}  // namespace lockstep::engine
