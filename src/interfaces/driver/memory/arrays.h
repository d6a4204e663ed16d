// CUDA arrays. Here they are plain rows in device memory, without padding.
#pragma once

#include <algorithm>

#include "interfaces/driver/context.h"
#include "support/texture_descriptor.h"

namespace lockstep::driver {

// The largest sizes in texels, the same as those of NVIDIA's GPUs from sm_60 on.
constexpr uint32_t kMaxArrayWidth = 1 << 17;
constexpr uint32_t kMaxArrayHeight = 1 << 16;
constexpr uint32_t kMaxVolumeSide = 1 << 14;
constexpr uint32_t kMaxLayerSide = 1 << 15;
constexpr uint32_t kMaxLayers = 2048;
constexpr uint32_t kMaxLinearTexels = 1 << 28;
constexpr uint32_t kMaxTexturePitch = (1 << 21) - 32;

constexpr uint32_t kTextureAlignment = 512;
constexpr uint32_t kTexturePitchAlignment = 32;

struct TexelFormat {
  /// Fails unless the virtual GPU has the format.
  TexelFormat(CUarray_format format, unsigned channels);

  ChannelKind kind = ChannelKind::Float;
  uint32_t channelBits = 32;
  uint32_t bytes = 0;
};

struct Array {
  CUDA_ARRAY3D_DESCRIPTOR shape;
  TexelFormat format;
  const Context* owner = nullptr;
  bool isPartOfMipmap = false;
  CUdeviceptr address = 0;

  uint64_t rowBytes() const { return shape.Width * format.bytes; }
  uint64_t rows() const { return std::max<size_t>(shape.Height, 1); }
  uint64_t slices() const { return std::max<size_t>(shape.Depth, 1); }
};

struct Mipmap {
  const Context* owner = nullptr;
  std::vector<CUarray> levels;
};

/// Whether the depth counts layers or faces, and so is no axis.
inline bool hasLayers(const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  return (shape.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) != 0;
}

/// Their memory ends with the context.
void forgetArraysOf(const Context& context);

}  // namespace lockstep::driver
