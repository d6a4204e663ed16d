// Encoding the tensor maps that kernels copy with.
#include <algorithm>
#include <cstring>

#include "interfaces/driver/driver.h"
#include "ir/tensor_map.h"
#include "support/messages.h"

namespace lockstep::driver {
namespace {

using ir::TensorMap;
using Element = TensorMap::Element;

/// A map has many rules, and the result alone would not say which one is broken.
template <class... Args>
void demand(bool holds, fmt::format_string<Args...> rule, Args&&... args) {
  if (!holds)
    note("error: cannot encode a tensor map: {}", fmt::format(rule, std::forward<Args>(args)...));
  require(holds);
}

struct Tensor {
  CUtensorMapDataType type;
  cuuint32_t rank;
  void* address;
  const cuuint64_t* extents;
  const cuuint64_t* strides;
  const cuuint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

unsigned alignmentOf(const TensorMap& map) { return map.isPadded() ? 32 : 16; }

void setAddress(TensorMap& map, void* address) {
  map.address = reinterpret_cast<uint64_t>(address);
  demand(map.address % alignmentOf(map) == 0, "the tensor's address must be aligned to {} bytes",
         alignmentOf(map));
}

void setFormat(TensorMap& map, const Tensor& tensor) {
  using enum Element;
  constexpr std::array kElements{
      U8,  U16,  U32,         S32,  U64,          S64,     F16,           F32,
      F64, BF16, F32Flushing, TF32, TF32Flushing, Nibbles, PaddedNibbles, PaddedSixBits};
  demand(static_cast<size_t>(tensor.type) < kElements.size() &&
             tensor.swizzle <= CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B &&
             tensor.interleave <= CU_TENSOR_MAP_INTERLEAVE_32B &&
             tensor.promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B &&
             tensor.fill <= CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA,
         "its type, interleave, swizzle, L2 promotion or fill is none of its enumeration");
  if (tensor.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) refuse("interleaved tensor maps");
  map.element = kElements[tensor.type];
  map.swizzle = std::min(tensor.swizzle, CU_TENSOR_MAP_SWIZZLE_128B);
  map.atomicity = static_cast<TensorMap::Atomicity>(tensor.swizzle - map.swizzle);
  map.fillsWithNan = tensor.fill;
  demand(map.fillsWithNan == 0 || map.isFloat(), "only floats can be filled with NaN");
}

/// All but the box.
TensorMap describe(const Tensor& tensor, unsigned leastRank) {
  TensorMap map;
  demand(tensor.rank >= leastRank && tensor.rank <= TensorMap::kMostAxes,
         "the rank must be from {} to 5, not {}", leastRank, tensor.rank);
  map.lastAxis = tensor.rank - 1;
  setFormat(map, tensor);
  setAddress(map, tensor.address);
  for (unsigned axis = 0; axis < tensor.rank; ++axis) {
    const uint64_t extent = listOf(tensor.extents, tensor.rank)[axis];
    const uint32_t step = listOf(tensor.steps, tensor.rank)[axis];
    demand(extent - 1 <= UINT32_MAX, "extent {} must be from 1 to 2^32, not {}", axis, extent);
    demand(step - 1 < 8, "element stride {} must be from 1 to 8, not {}", axis, step);
    map.extents[axis] = extent;
    map.steps[axis] = step;
  }
  for (unsigned axis = 0; const uint64_t stride : listOf(tensor.strides, map.lastAxis)) {
    demand(stride % alignmentOf(map) == 0 && stride >> 40 == 0,
           "stride {} must be a multiple of {} bytes below 2^40, not {}", axis, alignmentOf(map),
           stride);
    map.strides[axis++] = stride;
  }
  const unsigned granule = map.isPadded() ? 128 : map.element == Element::Nibbles ? 2 : 1;
  demand(map.extents[0] % granule == 0, "extent 0 must be a multiple of {} for this type", granule);
  return map;
}

void setBox(TensorMap& map, unsigned axis, uint32_t extent, uint32_t most) {
  demand(extent - 1 < most, "extent {} of the box must be from 1 to {}, not {}", axis, most,
         extent);
  map.box[axis] = extent;
}

void store(CUtensorMap* to, const TensorMap& map) {
  const unsigned rowBits = map.box[0] * map.sharedBits();
  demand(rowBits % 128 == 0, "a row of the box must be a multiple of 16 bytes");
  demand(!map.isPadded() || map.box[0] == 128,
         "a row of the box must have 128 elements of this type");
  demand(map.swizzle == 0 || rowBits <= 128U << map.swizzle,
         "a row of the box has {} bytes, which is more than the swizzle's {}", rowBits / 8,
         16 << map.swizzle);
  demand(reinterpret_cast<uintptr_t>(to) % TensorMap::kAlignment == 0,
         "the map must be aligned to 64 bytes");
  require(to != nullptr);
  std::memcpy(static_cast<void*>(to), &map, sizeof map);
}

}  // namespace

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* extents, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return guarded([&] {
    TensorMap map = describe(
        {type, rank, address, extents, strides, steps, interleave, swizzle, promotion, fill}, 1);
    for (unsigned axis = 0; const uint32_t extent : listOf(box, rank))
      setBox(map, axis++, extent, 256);
    store(result, map);
  });
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t rank,
                                 void* address, const cuuint64_t* extents,
                                 const cuuint64_t* strides, const int* lowerCorner,
                                 const int* upperCorner, cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                 CUtensorMapFloatOOBfill fill) {
  return guarded([&] {
    TensorMap map = describe(
        {type, rank, address, extents, strides, steps, interleave, swizzle, promotion, fill}, 3);
    map.isIm2col = 1;
    setBox(map, 0, channels, 256);
    setBox(map, 1, pixels, 1024);
    const unsigned axes = rank - 2;
    const int limit = 1 << (16 / axes - 1);
    for (unsigned axis = 0; axis < axes; ++axis) {
      const int lower = listOf(lowerCorner, axes)[axis];
      const int upper = listOf(upperCorner, axes)[axis];
      demand(std::min(lower, upper) >= -limit && std::max(lower, upper) < limit,
             "the corners must be from {} to {}", -limit, limit - 1);
      demand(static_cast<int64_t>(extents[axis + 1]) + upper > lower,
             "the corners leave no pixels between them");
      map.lowerCorner[axis] = static_cast<int16_t>(lower);
      map.upperCorner[axis] = static_cast<int16_t>(upper);
    }
    store(result, map);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* result, void* address) {
  return guarded([&] {
    require(result != nullptr);
    TensorMap map;
    std::memcpy(&map, static_cast<const void*>(result), sizeof map);
    setAddress(map, address);
    store(result, map);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
