// The first half of every memory operation: checking each lane's address and finding its bytes.
#pragma once

#include <array>

#include "virtual_gpu/engine/wave_memory.h"

namespace lockstep::engine {

class Places {
 public:
  /// `opcode` is Load, Store or Atomic.
  Places(const WaveMemory& memory, const WaveAccess& operation, ir::Opcode opcode);

  /// The lanes below the one that failed, if any did.
  uint64_t lanes() const { return lanes_; }
  const std::optional<LaneFault>& fault() const { return fault_; }
  /// Whether other host threads can see any of the places.
  bool reachesGlobalMemory() const { return global_; }

  /// Null if the lane's bytes are not one run of host memory: they span words of local memory, or
  /// the end of a forgiving shared memory. read() and write() serve those.
  std::byte* operator[](unsigned lane) const { return pointers_[lane]; }
  void redirect(unsigned lane, std::byte* place) { pointers_[lane] = place; }

  /// `offset` counts from the lane's address.
  void read(unsigned lane, unsigned offset, std::span<std::byte> bytes) const;
  void write(unsigned lane, unsigned offset, std::span<const std::byte> bytes) const;

 private:
  template <class Find>
  void findAll(unsigned alignment, Find find);
  unsigned neededBytesAt(uint64_t address) const;
  bool findGlobal(unsigned lane, uint64_t address);
  bool findShared(unsigned lane, uint32_t offset);
  bool findInCluster(unsigned lane, uint32_t offset);
  bool findLocal(unsigned lane, uint32_t offset);
  bool findArgument(unsigned lane, uint32_t offset);
  bool findGeneric(unsigned lane, uint64_t address);
  std::byte* byteAt(unsigned lane, unsigned offset) const;

  const WaveMemory& memory_;
  const WaveAccess& operation_;
  unsigned bytes_;
  ir::Opcode opcode_;
  Range range_;
  uint64_t lanes_;
  uint64_t localLanes_ = 0;
  uint64_t zeroLanes_ =
      0;  ///< They read past the end of a forgiving shared memory, in part or whole.
  bool global_ = false;
  FaultKind problem_ = FaultKind::IllegalAddress;
  std::optional<LaneFault> fault_;
  std::array<std::byte*, 64> pointers_;
};

}  // namespace lockstep::engine
