// Values and operations of the wave IR. opcodes.inc says what each operation does.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/units.h"

namespace lockstep::ir {

/// Values are plain bits; operations give them a meaning. Narrower data travels in a b32.
enum class Type : uint8_t { B1, B32, B64 };

constexpr unsigned bitWidth(Type type) {
  return type == Type::B1 ? 1 : type == Type::B32 ? 32 : 64;
}

/// A per-wave value may stand wherever a per-lane one is expected.
enum class Shape : uint8_t { PerWave, PerLane };

/// A result of one operation, usable only later in the same basic block. Variables carry state on.
struct Value {
  uint32_t id = 0;  ///< Unique in its function.
  Type type = Type::B32;
  Shape shape = Shape::PerWave;

  bool operator==(const Value&) const = default;
};

/// A machine register, or anything else that outlives a block. Its first contents are unspecified.
struct Variable {
  uint32_t id = 0;  ///< Its index in the function's variables.
  Type type = Type::B32;
  Shape shape = Shape::PerLane;

  bool operator==(const Variable&) const = default;
};

enum class Opcode : uint8_t {
#define OPCODE(name, text, operands, category) name,
#include "ir/opcodes.inc"
#undef OPCODE
};

enum class OpcodeClass : uint8_t {
  Source,
  State,
  Pure,
  CrossLane,
  Matrix,
  Memory,
  Wait,
  Effect,
  Terminator
};

struct OpcodeInfo {
  static constexpr int kAny = -1;

  std::string_view text;
  int operandCount;
  OpcodeClass category;
};

const OpcodeInfo& infoOf(Opcode opcode);

/// All are b32 but ArgumentAddress, and per wave but Lane and Thread*. Axes are consecutive.
enum class Special : uint8_t {
  Lane,
  ThreadX,
  ThreadY,
  ThreadZ,
  Wave,  ///< Its index in the block.
  BlockX,
  BlockY,
  BlockZ,
  ClusterRank,
  BlockSizeX,
  BlockSizeY,
  BlockSizeZ,
  GridSizeX,
  GridSizeY,
  GridSizeZ,
  DynamicSharedBytes,
  ArgumentAddress,  ///< Where the launch's argument buffer lies in global memory.
};

enum class Rounding : uint8_t { NearestEven, TowardZero, Down, Up };

enum class Number : uint8_t { S32, U32, S64, U64, F16, BF16, F32, F64 };

constexpr bool isFloat(Number number) { return number >= Number::F16; }

constexpr Type typeOf(Number number) {
  return number == Number::S64 || number == Number::U64 || number == Number::F64 ? Type::B64
                                                                                 : Type::B32;
}

/// Global and generic addresses are b64. The others are b32 offsets: into the block's shared
/// memory, the thread's local memory, or the launch's read-only argument buffer.
enum class Space : uint8_t { Global, Shared, Local, Argument, Generic };

constexpr Type addressType(Space space) {
  return space == Space::Global || space == Space::Generic ? Type::B64 : Type::B32;
}

/// A shared offset whose top byte is not 0 names the block of that rank less one in the cluster.
constexpr unsigned kRankShift = 24;
constexpr uint32_t kSharedOffsetMask = (1U << kRankShift) - 1;

/// A generic address is global, unless its high half is that of one of these.
constexpr uint64_t kSharedAperture = uint64_t{1} << 48;
constexpr uint64_t kLocalAperture = uint64_t{2} << 48;
/// Function addresses start here; no data does.
constexpr uint64_t kFunctionAperture = uint64_t{3} << 48;

enum class Order : uint8_t {
  Plain,
  Volatile,
  Relaxed,
  Acquire,
  Release,
  AcquireRelease,
  Sequential
};

enum class Scope : uint8_t { Wave, Block, Device, System };

enum class AtomicKind : uint8_t {
  Add,
  Min,
  Max,
  And,
  Or,
  Xor,
  Exchange,
  CompareExchange,
  Increment,    ///< old >= value ? 0 : old + 1
  Decrement,    ///< old == 0 || old > value ? value : old - 1
  AddFlushing,  ///< A float Add that takes denormals for zero, except in shared memory.
};

/// What CommitCopies and AwaitCopies are about.
enum class Pipe : uint8_t {
  Copies,      ///< Stores with `isAsynchronous`.
  BulkCopies,  ///< Those that no barrier counts.
  BulkReads,   ///< The same, only until they have read their sources.
  GroupProducts,
  ColumnLoads,
  ColumnStores,
};

/// Whose accesses a Fence orders after those of threads.
enum class Proxy : uint8_t { Threads, Units, TensorMaps };

struct Access {
  Space space = Space::Global;
  uint8_t elementBytes = 4;     ///< 1, 2 or 4 for a b32 element, 8 for a b64.
  uint8_t count = 1;            ///< Consecutive elements, up to 16.
  uint8_t alignment = 1;        ///< An address that is no multiple of this is a fault.
  bool signExtend = false;      ///< For loaded elements of 1 or 2 bytes.
  bool perWave = false;         ///< One load for the wave, whichever lanes are active.
  bool isAsynchronous = false;  ///< For a store: see CommitCopies.
  Pipe pipe = Pipe::Copies;
  Proxy proxy = Proxy::Threads;
  Unit unit = Unit::SignalBarrier;  ///< For Opcode::Unit.
  Order order = Order::Plain;
  Scope scope = Scope::Device;
  AtomicKind atomic = AtomicKind::Add;
  Number number = Number::U32;  ///< What an atomic computes with; 4 bytes of F16 are a pair.
  /// A bit for each byte of a load that nothing reads, since a compiler has only widened the load
  /// to take it in. Such a byte may lie outside the memory, or be another thread's. Never all.
  uint64_t unusedBytes = 0;

  constexpr unsigned bytes() const { return unsigned{elementBytes} * count; }
  /// Up to the last one that is used.
  constexpr unsigned neededBytes() const {
    return unusedBytes == 0 ? bytes() : bytes() - std::countl_one(unusedBytes << (64 - bytes()));
  }
  constexpr Type elementType() const { return elementBytes == 8 ? Type::B64 : Type::B32; }

  bool operator==(const Access&) const = default;
};

/// Programs name the first barriers. Each of the rest holds a group of four waves together, and
/// orders no access.
constexpr unsigned kNamedBarriers = 16;
constexpr unsigned kBarriers = kNamedBarriers + 8;

constexpr uint64_t kAllCopies = ~uint64_t{0};

/// What a kernel can ask of the device. Pointers are generic.
enum class Service : uint8_t {
  Print,         ///< (format, packed arguments) -> argument count, as CUDA's vprintf
  AssertFailed,  ///< (expression, file, line, function); ends the launch
  Allocate,      ///< (bytes) -> address in the device heap, or 0
  Free,          ///< (address)
  Submit,        ///< (a request of lockstep/device/launch_abi.h) -> CUDA's error code
};

enum class TrapReason : uint8_t { Requested, Breakpoint, IllegalInstruction, InvalidJump };

struct Operation {
  Opcode opcode = Opcode::Mark;
  Rounding rounding = Rounding::NearestEven;
  Number from = Number::F32;  ///< For Convert.
  Number to = Number::F32;
  Access access;
  uint32_t origin = 0;  ///< Index into the program's origins.
  uint64_t immediate = 0;
  std::vector<Value> operands;
  std::vector<Value> results;
};

inline OpcodeClass classOf(const Operation& operation) { return infoOf(operation.opcode).category; }

}  // namespace lockstep::ir
