// The 128 bytes of a CUtensorMap. The driver fills them in, and tensormap.replace stores to the
// fields, starting from zeros. Axis 0 is the innermost.
#pragma once

#include <array>
#include <cstdint>

namespace lockstep::ir {

struct TensorMap {
  static constexpr unsigned kAlignment = 64;
  static constexpr unsigned kMostAxes = 5;
  /// Repeated, it is a NaN in every format.
  static constexpr uint16_t kFillNan = 0x7ff7;

  /// Numbered as tensormap.replace has them.
  enum class Element : uint8_t {
    U8,
    U16,
    U32,
    S32,
    U64,
    S64,
    F16,
    F32,
    F32Flushing,
    F64,
    BF16,
    TF32,
    TF32Flushing,
    Nibbles,
    PaddedNibbles,
    PaddedSixBits,
  };
  enum class Atomicity : uint8_t { Bytes16, Bytes32, Bytes32Flipping, Bytes64 };

  uint64_t address = 0;
  uint8_t lastAxis = 0;
  Element element = Element::U8;
  uint8_t unused = 0;  ///< Libraries clear a bit here, to work around a fault of NVIDIA's driver.
  uint8_t interleave = 0;
  uint8_t swizzle = 0;  ///< Within 16 << swizzle bytes.
  Atomicity atomicity = Atomicity::Bytes16;
  uint8_t fillsWithNan = 0;
  uint8_t isIm2col = 0;
  std::array<uint64_t, kMostAxes - 1> strides{};  ///< In bytes, from axis 1.
  std::array<uint32_t, kMostAxes> extents{};      ///< 0 stands for 2^32.
  std::array<uint16_t, kMostAxes> box{};          ///< For im2col, the channels and the pixels.
  std::array<uint16_t, kMostAxes> steps{};
  std::array<int16_t, 3> lowerCorner{};  ///< From axis 1.
  std::array<int16_t, 3> upperCorner{};
  std::array<uint8_t, 28> spare{};

  /// In global memory.
  constexpr unsigned elementBits() const {
    constexpr uint8_t kBits[] = {8, 16, 32, 32, 64, 64, 16, 32, 32, 64, 16, 32, 32, 4, 4, 6};
    return kBits[static_cast<unsigned>(element) % 16];
  }
  constexpr bool isPadded() const { return element >= Element::PaddedNibbles; }
  constexpr unsigned sharedBits() const { return isPadded() ? 8 : elementBits(); }
  constexpr bool isFloat() const { return element >= Element::F16 && element < Element::Nibbles; }
};

static_assert(sizeof(TensorMap) == 128);

}  // namespace lockstep::ir
