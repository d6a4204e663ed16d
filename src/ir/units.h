// The requests that a thread can make of its processor's asynchronous units. Engines do each at
// once; only checkers know that hardware may take until the wait.
#pragma once

#include <cstdint>

namespace lockstep::ir {

/// Operands and results are b32, and a wider one takes two, low half first. Each active lane makes
/// its own request, unless this says otherwise. `blocks` is a mask of ranks in the cluster.
enum class Unit : uint8_t {
  /// (barrier, arrivals, arrivals to drop, bytes to expect) -> the BarrierWord before
  SignalBarrier,
  /// (barrier, parity) -> whether that phase is over
  TestBarrier,
  /// ()
  ArriveAtCluster,
  /// () -> whether the barrier at which these lanes have arrived is complete
  TestCluster,
  /// (response, barrier, whether for all blocks): takes over a cluster that has not started. The
  /// response is its
  /// first block's x, y and z, and 1; or zeros.
  CancelCluster,

  /// (to64, from64, barrier, blocks, bytes, mask of each 16 bytes), with a Copy
  BulkCopy,
  /// (shared64, tensor map64, barrier, blocks, five coordinates, three offsets), with a Copy
  TensorCopy,
  /// (shared, bytes)
  ClearShared,

  /// (sums, four registers of A or its descriptor64 twice, B's descriptor64, whether to add the
  /// sums, metadata) -> sums, with a MatrixProduct. One wave's 16 rows, for all lanes at once.
  GroupProduct,

  /// (columns, blocks in the group) -> address, or kNoColumns until there is room
  AllocateColumns,
  /// (address, columns)
  FreeColumns,
  /// (address) -> registers, with a ColumnMove
  LoadColumns,
  /// (address, registers), with a ColumnMove
  StoreColumns,
  /// (address, descriptor64), with a ColumnCopy
  CopyToColumns,
  /// The operands that ColumnProduct lists, with one.
  ColumnProduct,
  /// (barrier, blocks): arrives once this thread's products and copies to columns are done.
  CommitProducts,
};

/// Lanes may wait for the result in a loop. Equal operands give equal results.
constexpr bool isTest(Unit unit) {
  return unit == Unit::TestBarrier || unit == Unit::TestCluster || unit == Unit::AllocateColumns;
}

constexpr unsigned kMostUnitOperands = 136;

/// Stands for a shared address that a request does not have, or that is not one.
constexpr uint32_t kNoAddress = 0xfffffff0;

/// An mbarrier, as it lies in shared memory.
struct BarrierWord {
  static constexpr unsigned kCountBits = 20;
  static constexpr unsigned kPhaseShift = 63;

  uint64_t pending : kCountBits;
  int64_t bytes : 23;  ///< Still expected.
  uint64_t expected : kCountBits;
  uint64_t phase : 1;
};

/// With `reduces`, the operation's `access` says how.
struct Copy {
  enum class Mode : uint8_t { Tile, FourRows, Im2col };
  static constexpr unsigned kBulkOperands = 8;
  static constexpr unsigned kTensorOperands = 14;

  bool fromGlobal = false;
  bool toGlobal = false;
  bool reduces = false;
  bool multicasts = false;
  bool signalsPair = false;  ///< The barrier is that of the even or the odd block of each pair.
  Mode mode = Mode::Tile;
  uint16_t rank = 0;
};

// Tensor memory. An address has its lane in the high half, and its column in the low.
constexpr unsigned kTensorLanes = 128;
constexpr unsigned kTensorColumns = 512;
constexpr uint32_t kNoColumns = ~uint32_t{0};

struct ColumnMove {
  /// In lanes by bits.
  enum class Shape : uint8_t { L32By32, L16By32Twice, L16By64, L16By128, L16By256 };

  Shape shape = Shape::L32By32;
  bool packs = false;  ///< A register holds the low halves of two columns.
  uint16_t registers = 0;
  uint32_t secondOffset = 0;  ///< For L16By32Twice.
};

struct ColumnCopy {
  enum class Shape : uint8_t { Rows128, Rows64Apart, Rows64Together, Rows32, Rows4 };

  Shape shape = Shape::Rows128;
  uint8_t chunks = 1;       ///< Of 16 bytes in a row.
  uint8_t elementBits = 8;  ///< Narrower ones are widened to bytes.
  uint8_t blocks = 1;
  uint32_t unused = 0;
};

struct ColumnProduct {
  enum class Kind : uint8_t { Halves, Tf32, Bytes, Integers, ScaledBytes, ScaledNibbles };
  enum Operand : uint8_t {
    kSums,
    kA,  ///< A descriptor64, or an address.
    kB = kA + 2,
    kInstruction = kB + 2,
    kAdds,
    kMetadata,
    kScalesOfA,
    kScalesOfB,
    kZeroColumns,  ///< A descriptor64.
    kSkippedLanes = kZeroColumns + 2,
    kOperands = kSkippedLanes + 8,
  };

  Kind kind = Kind::Halves;
  uint8_t blocks = 1;
  bool hasAInColumns = false;
  bool isSparse = false;
  bool isWeightStationary = false;
  uint8_t scales = 0;  ///< In a row of A.
  uint16_t addendShift = 0;
};

}  // namespace lockstep::ir
