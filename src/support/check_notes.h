// What a build for `check` tells the checker, because machine code no longer shows it.
//
// A note is a volatile store of two 64-bit words to an address at which there is no memory; the
// checker reads it and drops it. Unlike a table beside the code, it is made by exactly the threads
// that pass its place in the source, can carry their values, and needs no help from llc or a
// lifter.
#pragma once

#include <cstdint>
#include <string_view>

namespace lockstep {

enum class NoteKind : uint8_t {
  Instrumented,  ///< Starts each kernel. `size` is the level of optimisation.
  // The words of these three are the offset, and the address of the name.
  SharedVariable,
  LocalVariable,
  LocalVariableEnds,
  OutOfBounds,  ///< Replaces an access. The words are its offset and the name's address.
  /// The same for a shader's buffer. The first word has the offset, and above it the range.
  OutOfRange,
  /// Precedes an access, whose alignment is `size`. The words are its generic address, and the
  /// pointer that this is derived from or 0.
  Pointer,
  BlockBarrier,  ///< The next barrier is a __syncthreads.
  // These two enclose a call of malloc or free. The words are the address and the size.
  HeapCallStarts,
  HeapCallEnds,
  Ordered,  ///< `size` is a NoteOrder and `detail` a NoteScope, up to the next such note.
  // These three are for AMD only.
  Fence,  ///< Of that order and scope.
  LanesSynchronise,
  Members,  ///< The word is the mask given to a warp function, of `size` bits.
  Debug,    ///< For the debugger: see debug_info.h.
};

enum class NoteOrder : uint8_t { Plain, Volatile, Relaxed, Acquire, Release, AcquireRelease };
enum class NoteScope : uint8_t { Wave, Block, Device };

/// Such a build must not change which launches fail. In PTX, the plain build follows this mark as
/// comments, for its registers to be counted.
constexpr std::string_view kPlainBuildMark =
    "\n// The same kernels, as they are built without check:";
/// With a kernel's symbol, it names a variable as large as that kernel's red zones in shared
/// memory.
constexpr std::string_view kRedZonesSymbol = "__lockstep_zones_";

/// The part that is known when compiling, which travels in the address.
struct Note {
  static constexpr uint64_t kAperture = uint64_t{4} << 48;
  static constexpr uint32_t kRedZoneBytes = 64;
  // Flags in `detail`.
  static constexpr uint8_t kWrites = 0x80;        ///< The other bits are the size of the access.
  static constexpr uint8_t kOptimisedBefore = 1;  ///< By another compiler, for Instrumented.
  static constexpr uint8_t kInUsersCode = 1;      ///< For Members.
  static constexpr uint8_t kSynchronises = 2;
  /// For BlockBarrier, as a note of its own: a shader's threads may not exit before a barrier.
  static constexpr uint8_t kNeedsAll = 1;

  NoteKind kind = NoteKind::Instrumented;
  uint32_t size = 0;
  uint8_t detail = 0;  ///< For a variable, the bytes of red zone after it.

  constexpr bool writes() const { return (detail & kWrites) != 0; }
  constexpr unsigned accessBytes() const { return detail & ~kWrites; }

  constexpr uint64_t address() const {
    return kAperture | uint64_t{static_cast<uint8_t>(kind)} << 44 | uint64_t{detail} << 36 |
           uint64_t{size} << 4;
  }

  static constexpr bool isAt(uint64_t address) { return address >> 48 == kAperture >> 48; }

  static constexpr Note at(uint64_t address) {
    return {static_cast<NoteKind>(address >> 44 & 15), static_cast<uint32_t>(address >> 4),
            static_cast<uint8_t>(address >> 36)};
  }
};

}  // namespace lockstep
