// What a texture or surface object is on the virtual GPU: the address of one of these in device
// memory. The driver writes it, and the code that PTX's instructions are lifted to reads it.
#pragma once

#include <array>
#include <cstdint>

namespace lockstep {

/// Numbered as in the CUDA APIs.
enum class AddressMode : uint32_t { Wrap, Clamp, Mirror, Border };

enum class ChannelKind : uint32_t { Unsigned, Signed, Float };

/// One level of a mipmap. The slices are the layers, the faces of cubes, or the third axis.
struct TextureLevel {
  uint64_t address = 0;
  uint64_t slicePitch = 0;
  std::array<uint32_t, 3> size{1, 1, 1};  ///< In texels.
  uint32_t rowPitch = 0;
};

struct TextureDescriptor {
  uint32_t texelBytes = 0;
  uint32_t channelBits = 0;
  ChannelKind channelKind = ChannelKind::Unsigned;
  float divisor = 0;  ///< What turns an integer channel into a float; 0 to leave it an integer.
  uint32_t normalizedCoordinates = 0;
  uint32_t filters = 0;
  std::array<AddressMode, 3> addressModes{};
  uint32_t layers = 0;  ///< Six for each cube; 0 if the slices are not layers.
  uint32_t lastLevel = 0;
  uint32_t filtersLevels = 0;
  float levelBias = 0;
  float leastLevel = 0;
  float greatestLevel = 0;
  uint32_t isPitched = 0;
  std::array<uint32_t, 4> border{};  ///< The bits that a fetch returns.
  std::array<TextureLevel, 18> levels{};
};

}  // namespace lockstep
