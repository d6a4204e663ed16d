// The part of a tensor that one copy moves, as rows that follow each other in shared memory.
#pragma once

#include <functional>

#include "ir/tensor_map.h"
#include "virtual_gpu/engine/units/request.h"
#include "virtual_gpu/engine/units/swizzle.h"

namespace lockstep::engine {

class TensorBox {
 public:
  /// Reads the map and the coordinates of a Unit::TensorCopy, and fails unless they go together.
  explicit TensorBox(const Request& request);

  /// Calls `visit` with the address of each row's element 0, or with none for a row outside.
  void forEachRow(const std::function<void(std::optional<uint64_t>)>& visit) const;

  ir::TensorMap map;
  Swizzle swizzle;
  uint32_t pitch = 0;  ///< From row to row in shared memory.
  // In elements of a row: those of the box, and those of them that are in the tensor.
  int64_t first = 0;
  uint32_t length = 0;
  uint32_t firstInside = 0;
  uint32_t endInside = 0;

 private:
  using Position = std::array<int64_t, ir::TensorMap::kMostAxes>;

  void validate() const;
  int64_t extent(unsigned axis) const { return int64_t{map.extents[axis] - 1} + 1; }
  std::optional<uint64_t> addressOf(const Position& position) const;
  void walkTile(const std::function<void(std::optional<uint64_t>)>& visit) const;
  void walkPixels(const std::function<void(std::optional<uint64_t>)>& visit) const;

  const Request& request_;
  ir::Copy copy_;
  Position start_{};
};

}  // namespace lockstep::engine
