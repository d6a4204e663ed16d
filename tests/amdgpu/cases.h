// Checks tables of instructions against references computed on the host, in wave32 and wave64.
#pragma once

#include <bit>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/gpu.h"

namespace lockstep::amdgpu {

/// A register pair's contents, read in each of the ways that instructions read them.
struct Bits {
  explicit Bits(uint64_t bits);

  uint64_t u64;
  int64_t i64;
  uint32_t u;
  int32_t i;
  uint16_t u16, u16High;
  int16_t i16, i16High;
  double h, hHigh;  ///< As binary16.
  float f;
  double d;
};

/// What a case finds in the registers: the sources a, b and c in v[2:3], v[4:5] and v[6:7], the
/// destination's old value d in v[8:9], and the flag in VCC. A scalar case finds them in the SGPRs
/// that are numbered 10 higher, and in SCC.
struct Inputs {
  Bits a, b, c, d;
  bool flag;
};

struct Expected {
  uint64_t bits = 0;
  uint64_t written = 0;           ///< The destination's other bits stay.
  std::optional<bool> flag = {};  ///< If it is written.
  uint64_t tolerance = 0;         ///< In units of the last place.

  Expected with(bool newFlag) const { return {bits, written, newFlag}; }
  /// For the scalar instructions that tell whether their result is nonzero.
  Expected tested() const { return with((bits & written) != 0); }
  Expected within(uint64_t units) const { return {bits, written, flag, units}; }
};

inline Expected b64(uint64_t bits) { return {bits, UINT64_MAX}; }
inline Expected b32(uint64_t bits) { return {bits, UINT32_MAX}; }
inline Expected low16(uint64_t bits) { return {bits, 0xffff}; }
inline Expected high16(uint64_t bits) { return {bits << 16, 0xffff0000}; }
inline Expected pair16(uint16_t low, uint16_t high) { return b32(uint32_t{high} << 16 | low); }
inline Expected flagOnly(bool flag) { return Expected{}.with(flag); }
uint16_t halfBits(double value);
inline Expected f16(double value) { return low16(halfBits(value)); }
Expected f32(float value);
Expected f64(double value);

struct Case {
  std::string code;
  std::function<Expected(const Inputs&)> reference;
};

#define CASE(code, ...)                                         \
  Case {                                                        \
    code, [=](const Inputs& inputs) -> Expected {               \
      [[maybe_unused]] const auto& [a, b, c, d, flag] = inputs; \
      return __VA_ARGS__;                                       \
    }                                                           \
  }

/// Code that leaves a value in v1. It starts with the lane's number in v0, 1000 more in v1 and 100
/// more in v2, and may change EXEC.
struct LaneCase {
  std::string code;
  std::function<uint32_t(unsigned lane, unsigned lanes)> reference;
};

#define LANES(code, ...)                                                                     \
  LaneCase {                                                                                 \
    code, [=]([[maybe_unused]] unsigned lane, [[maybe_unused]] unsigned lanes) -> uint32_t { \
      return __VA_ARGS__;                                                                    \
    }                                                                                        \
  }

/// Every case also has 16 bytes for each thread, at offset v10: in LDS, and in global memory from
/// s[8:9], which is v[12:13] when added up. s[24:27] describes that memory as a raw buffer.
class Cases : public harness::OnEachEngine {
 protected:
  void checkVector(const std::vector<Case>& cases, const std::vector<unsigned>& sizes = {32, 64});
  void checkScalar(const std::vector<Case>& cases);
  void checkLanes(const std::vector<LaneCase>& cases, const std::string& after = {},
                  const std::vector<unsigned>& sizes = {32, 64});

 private:
  void check(const std::vector<Case>& cases, bool scalar, unsigned lanes);
  std::span<uint32_t> run(const std::string& body, const std::string& after, unsigned lanes,
                          std::span<uint64_t> inputs, harness::LaunchShape shape, size_t cases);

  std::vector<std::unique_ptr<ir::ModuleContents>> modules_;
};

}  // namespace lockstep::amdgpu
