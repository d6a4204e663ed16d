// Wraps a few lines of PTX in a kernel and runs it.
#pragma once

#include <gmock/gmock.h>

#include <bit>
#include <functional>
#include <string>
#include <vector>

#include "harness/gpu.h"
#include "isa/ptx/module.h"

namespace lockstep::ptx {

constexpr std::string_view kHeader = ".version 8.7\n.target sm_90\n.address_size 64\n";

/// A module whose kernel `k` runs `body`, after `declarations`. The body has the registers p0-p7,
/// c0-c7 (8 bits), h0-h7, r0-r63, d0-d15 and q0-q1 (128 bits). `data` holds the kernel's one
/// argument, `tid` the thread's x, and `mine` the address of word `tid` of the data.
std::string moduleAround(std::string_view body, std::string_view declarations = "");

/// Input n is in pn, hn, rn and dn, from 1. The result is whichever of p0, h0, r0 and d0 the code
/// writes, with p7 as its bit 1.
struct Case {
  std::string code;
  std::vector<uint64_t> inputs;
  uint64_t expected = 0;
};

inline uint64_t f32(float value) { return std::bit_cast<uint32_t>(value); }
inline uint64_t f64(double value) { return std::bit_cast<uint64_t>(value); }
constexpr uint64_t s32(int32_t value) { return static_cast<uint32_t>(value); }
constexpr uint64_t s64(int64_t value) { return value; }

class KernelTest : public harness::OnEachEngine {
 public:
  /// The module lasts as long as the test.
  const ir::ModuleContents& load(std::string_view text);

  /// Runs one block over `data`, and returns what it holds then.
  std::vector<uint32_t> run(std::string_view body, const std::vector<uint32_t>& data,
                            uint32_t threads = 1, std::string_view declarations = "");

  /// Each thread of one block must leave `expected(thread)` in r0.
  void expectPerThread(std::string_view body, uint32_t threads,
                       const std::function<uint32_t(uint32_t)>& expected,
                       std::string_view declarations = "");

  void expectCases(const std::vector<Case>& cases);

  engine::Fault faultOf(std::string_view body, std::string_view declarations = "");

 private:
  std::vector<std::unique_ptr<ir::ModuleContents>> modules_;
};

}  // namespace lockstep::ptx
