#include "virtual_gpu/engine/units/tensor_box.h"

#include <algorithm>
#include <cstring>

namespace lockstep::engine {
namespace {

using Mode = ir::Copy::Mode;
using ir::TensorMap;

constexpr unsigned kMapOperand = 2;
constexpr unsigned kCoordinates = 6;
constexpr unsigned kOffsets = kCoordinates + TensorMap::kMostAxes;

}  // namespace

TensorBox::TensorBox(const Request& request)
    : request_(request), copy_(request.details<ir::Copy>()) {
  const UnitPlace place =
      request.global(request.wide(kMapOperand), TensorMap::kAlignment, "the tensor map");
  std::memcpy(&map, request.use(place, sizeof map, Request::Use::Describe), sizeof map);
  for (unsigned axis = 0; axis < start_.size(); ++axis)
    start_[axis] = static_cast<int32_t>(request[kCoordinates + axis]);
  validate();

  const uint32_t span = 16U << map.swizzle;
  swizzle = {span, map.swizzle != 3
                       ? 16U
                       : std::array{16U, 32U, 32U, 64U}[static_cast<unsigned>(map.atomicity) % 4]};
  first = start_[0];
  length = map.box[0];
  pitch = std::max(length * map.sharedBits() / 8, span);
  firstInside = std::clamp<int64_t>(-first, 0, length);
  endInside = std::clamp<int64_t>(extent(0) - first, firstInside, length);
}

void TensorBox::validate() const {
  const bool isIm2col = copy_.mode == Mode::Im2col;
  request_.require(map.lastAxis < TensorMap::kMostAxes &&
                       map.element <= TensorMap::Element::PaddedSixBits && map.box[0] != 0,
                   "the tensor map is not valid; was it encoded, and did that succeed?");
  for (unsigned axis = 0; axis <= map.lastAxis; ++axis) {
    request_.require(isIm2col ? axis > 1 || map.box[axis] - 1U < 1024 : map.box[axis] - 1U < 256,
                     "the tensor map's box has an extent of {} along axis {}", map.box[axis], axis);
    if (axis == 0) continue;
    request_.require(map.steps[axis] - 1U < 8,
                     "the tensor map has an element stride of {} along axis {}", map.steps[axis],
                     axis);
    request_.require(map.strides[axis - 1] % 16 == 0,
                     "the tensor map's stride of {} bytes is no multiple of 16",
                     map.strides[axis - 1]);
  }
  const uint32_t rowBits = map.box[0] * map.sharedBits();
  request_.require(
      rowBits % 128 == 0 && (map.swizzle == 0 || map.swizzle > 3 || rowBits <= 128U << map.swizzle),
      "a row of the tensor map's box has {} bytes, and must be a multiple of 16 that fits the "
      "swizzle",
      rowBits / 8);
  request_.require(map.interleave == 0 && map.swizzle <= 3,
                   "the virtual GPU supports neither interleaved tensors nor the 96-byte swizzle");
  request_.require(map.lastAxis + 1 == copy_.rank,
                   "the copy has {} dimensions, but its tensor map has {}", copy_.rank,
                   map.lastAxis + 1);
  request_.require(isIm2col == (map.isIm2col != 0),
                   "only one of the copy and its tensor map is for im2col");
  request_.require(copy_.mode != Mode::FourRows || map.box[1] == 1,
                   "a copy of four rows needs a box of one");
  request_.require(!copy_.toGlobal || std::ranges::min(start_) >= 0,
                   "a copy to a tensor cannot start at a negative coordinate");
  request_.require(!(copy_.reduces && map.element >= TensorMap::Element::Nibbles) &&
                       !(copy_.toGlobal && map.element == TensorMap::Element::PaddedNibbles),
                   "the tensor's element type does not allow this copy");
  if (start_[0] * map.sharedBits() % 128 != 0) {
    request_.fail(FaultKind::MisalignedAddress,
                  "the box starts at element {} of a row, which is not aligned to 16 bytes",
                  start_[0]);
  }
  request_.global(map.address, 16, "the tensor");
}

std::optional<uint64_t> TensorBox::addressOf(const Position& position) const {
  uint64_t address = map.address;
  for (unsigned axis = 1; axis <= map.lastAxis; ++axis) {
    if (position[axis] < 0 || position[axis] >= extent(axis)) return std::nullopt;
    address += position[axis] * map.strides[axis - 1];
  }
  return address;
}

void TensorBox::forEachRow(const std::function<void(std::optional<uint64_t>)>& visit) const {
  if (copy_.mode == Mode::Tile) return walkTile(visit);
  if (copy_.mode == Mode::Im2col) return walkPixels(visit);
  for (unsigned row = 1; row <= 4; ++row) visit(addressOf({0, start_[row]}));
}

void TensorBox::walkTile(const std::function<void(std::optional<uint64_t>)>& visit) const {
  Position at = start_;
  for (unsigned axis = 0; axis <= map.lastAxis;) {
    visit(addressOf(at));
    for (axis = 1; axis <= map.lastAxis; ++axis) {
      at[axis] += map.steps[axis];
      if (at[axis] < start_[axis] + map.box[axis]) break;
      at[axis] = start_[axis];
    }
  }
}

/// The filter's corner goes through the bounding box of each image in turn.
void TensorBox::walkPixels(const std::function<void(std::optional<uint64_t>)>& visit) const {
  Position corner = start_;
  for (unsigned pixel = 0; pixel < map.box[1]; ++pixel) {
    Position at = corner;
    for (unsigned axis = 1; axis < map.lastAxis; ++axis) at[axis] += request_[kOffsets + axis - 1];
    visit(addressOf(at));
    for (unsigned axis = 1; axis <= map.lastAxis; ++axis) {
      corner[axis] += map.steps[axis];
      if (axis == map.lastAxis || corner[axis] < extent(axis) + map.upperCorner[axis - 1]) break;
      corner[axis] = map.lowerCorner[axis - 1];
    }
  }
}

}  // namespace lockstep::engine
