// SPIR-V's types. A value of any of them is a flat list of scalars, its leaves.
#pragma once

#include "compiler/spirv/builder.h"
#include "compiler/spirv/module.h"

namespace lockstep::compiler::spirv {

/// The most scalars in a value that is loaded, stored or made as a whole.
constexpr uint64_t kMostLeaves = 1 << 16;
constexpr uint32_t kLongestMatrixSide = 64;

/// What decorations say about the memory that a pointer leads to.
struct Layout {
  bool isExplicit = false;
  uint32_t matrixStride = 0;  ///< Not 0 in a matrix, and in a column of one.
  bool isRowMajor = false;
  bool isVolatile = false;
};

struct Type {
  struct Member {
    const Type* type;
    uint64_t firstLeaf;
    uint64_t naturalOffset;
  };

  Id id = 0;
  spv::Op op = spv::OpTypeVoid;
  Kind kind = Kind::I32;  ///< Of a number, or of the numbers in a vector or a matrix.
  bool isSigned = false;
  const Type* element = nullptr;
  uint32_t count = 0;  ///< Of elements. A cooperative matrix counts those of one lane.
  std::vector<Member> members;
  spv::StorageClass storage = spv::StorageClassMax;
  Id pointee = 0;
  std::vector<Kind> pointerLeaves;
  uint32_t rows = 0, columns = 0;  ///< Of a cooperative matrix.

  uint64_t leaves = 0;
  // Where no decoration gives the layout.
  uint64_t naturalBytes = 0;
  uint32_t alignment = 1;
  uint32_t depth = 0;
  bool holdsArray = false;
  /// What it is or holds that is not supported, as in "images".
  std::string unsupported;

  bool isArray() const { return op == spv::OpTypeArray || op == spv::OpTypeRuntimeArray; }
  const Type& child(uint64_t index) const;
  uint64_t firstLeafOf(uint64_t index) const;
};

/// A scalar in memory.
struct Piece {
  Kind kind;
  uint64_t offset;
};
/// Pieces whose bounds are tested as one: a vector's.
using Run = std::vector<Piece>;

class Types {
 public:
  Types(const Module& module, Kind bufferPointer, unsigned waveSize)
      : module_(module), bufferPointer_(bufferPointer), waveSize_(waveSize) {}

  /// False if it declares no type. `number` gives a constant's value.
  bool declare(const Instruction& instruction, const std::function<uint64_t(Id)>& number);
  const Type& operator[](Id id) const { return types_.at(id); }

  std::vector<Kind> leavesOf(const Type& type) const;

  /// From one element of an array, a matrix or a vector to the next.
  uint64_t strideOf(const Type& type, const Layout& layout) const;
  /// Also makes `layout` the member's.
  uint64_t enterMember(const Type& type, uint32_t member, Layout& layout) const;
  std::vector<Run> runsOf(const Type& type, const Layout& layout) const;
  /// Up to the end of its last scalar.
  uint64_t bytesOf(const Type& type, const Layout& layout) const;

 private:
  void makeSequence(Type& type, Id element, uint64_t count) const;
  void makeStructure(Type& type, std::span<const Id> members);
  const Type& typeOrForwardPointer(Id id);
  void makePointer(Type& type, spv::StorageClass storage, Id pointee) const;
  void addRuns(const Type& type, const Layout& layout, uint64_t offset,
               std::vector<Run>& runs) const;

  const Module& module_;
  Kind bufferPointer_;
  unsigned waveSize_;
  std::map<Id, Type> types_;
};

inline bool isBuffer(spv::StorageClass storage) {
  return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform;
}

/// The leaves of a pointer into a buffer. Other pointers have one.
enum BufferLeaf { kBase, kRange, kOffset, kName };

}  // namespace lockstep::compiler::spirv
