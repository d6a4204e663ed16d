#include "amdgpu/cases.h"

#include <fmt/core.h>

#include <random>

#include "amdgpu/assembler.h"

namespace lockstep::amdgpu {
namespace {

constexpr unsigned kThreads = 2048;
constexpr unsigned kInputWords = 5;
constexpr unsigned kResultWords = 3;

/// Leaves the thread's flat index in v11, and in v14 its offset into the results at s[6:7].
constexpr const char* kSetUp = R"(
  s_load_b128 s[4:7], s[0:1], 0 | s_load_b64 s[8:9], s[0:1], 16 | s_waitcnt lgkmcnt(0)
  v_mad_u32_u24 v11, s2, {}, v0 | v_mul_u32_u24 v14, 12, v11
  v_lshlrev_b32 v10, 4, v0
  s_lshl_b32 s3, s2, 10 | s_add_u32 s8, s8, s3 | s_addc_u32 s9, s9, 0
  v_add_co_u32 v12, VCC, s8, v10 | v_add_co_ci_u32 v13, VCC, s9, 0, VCC
  s_mov_b64 s[24:25], s[8:9] | s_mov_b32 s26, 1024 | s_mov_b32 s27, 0x31004000
)";

constexpr const char* kLoadInputs = R"(
  v_mul_u32_u24 v15, 40, v11
  global_load_b128 v[2:5], v15, s[4:5] | global_load_b64 v[6:7], v15, s[4:5] offset:16
  global_load_b96 v[16:18], v15, s[4:5] offset:24 | s_waitcnt vmcnt(0)
  v_readfirstlane_b32 s12, v2 | v_readfirstlane_b32 s13, v3 | v_readfirstlane_b32 s14, v4
  v_readfirstlane_b32 s15, v5 | v_readfirstlane_b32 s16, v6 | v_readfirstlane_b32 s17, v7
  v_readfirstlane_b32 s20, v16 | v_readfirstlane_b32 s21, v17 | v_readfirstlane_b32 s22, v18
)";

constexpr const char* kVectorCase = R"(
  v_mov_b32 v8, v16 | v_mov_b32 v9, v17 | v_cmp_ne_u32 VCC, 0, v18
  {}
  v_mov_b32 v20, v8 | v_mov_b32 v21, v9 | v_cndmask_b32 v22, 0, 1, VCC
)";

constexpr const char* kScalarCase = R"(
  s_mov_b64 s[18:19], s[20:21] | s_cmp_lg_u32 s22, 0
  {}
  s_cselect_b32 s3, 1, 0 | v_mov_b32 v20, s18 | v_mov_b32 v21, s19 | v_mov_b32 v22, s3
)";

constexpr const char* kLaneCase = R"(
  v_add_nc_u32 v1, 1000, v0 | v_add_nc_u32 v2, 100, v0
  {}
  s_mov_MASK EXEC, -1 | v_mov_b32 v20, v1 | v_mov_b32 v21, 0 | v_mov_b32 v22, 0
)";

constexpr const char* kStoreResult = R"(
  global_store_b96 v14, v[20:22], s[6:7] | v_add_nc_u32 v14, {}, v14
)";

/// Edge values of every type, mixed with random bits and with floats of modest size.
class Generator {
 public:
  uint64_t pair() {
    constexpr uint64_t kEdges[] = {0,
                                   1,
                                   0x3ff0000000000000,
                                   0x7ff0000000000000,
                                   0x7ff8000000000000,
                                   0x7ff0000000000001,
                                   0x7fefffffffffffff,
                                   0x0010000000000000,
                                   0x000fffffffffffff,
                                   0x41dfffffffe00000,
                                   0x4004000000000000,
                                   0x7fffffffffffffff};
    const uint64_t sign = random_() << 63;
    switch (random_() % 8) {
      case 0:
        return sign | pick(kEdges);
      case 1:
        return sign | (1013 + random_() % 48) << 52 | word();
      default:
        return uint64_t{word()} << 32 | word();
    }
  }

 private:
  template <class T, size_t Count>
  T pick(const T (&values)[Count]) {
    return values[random_() % Count];
  }

  uint32_t half() {
    constexpr uint16_t kEdges[] = {0,      1,      0x3c00, 0x7c00, 0x7e00,
                                   0x7d00, 0x7bff, 0x0400, 0x4100, 0x7fff};
    return random_() % 2 == 0 ? random_() & 0xffff : pick(kEdges) | (random_() & 0x8000);
  }

  uint32_t word() {
    constexpr uint32_t kEdges[] = {0,          1,          0x3f800000, 0x7f800000, 0x7fc00000,
                                   0x7f800001, 0x7f7fffff, 0x00800000, 0x007fffff, 0x3effffff,
                                   0x40200000, 0x4f000000, 0x4f800000, 0x7fffffff};
    switch (random_() % 8) {
      case 0:
      case 1:
        return pick(kEdges) | (random_() & 0x80000000);
      case 2:
        return random_() % 400 - 200;
      case 3:
        return random_() % 20 | random_() % 70 << 16;
      case 4:
        return (random_() & 0x807fffff) | (117 + random_() % 28) << 23;
      case 5:
        return half() << 16 | half();
      default:
        return random_();
    }
  }

  std::mt19937_64 random_{1100};  // NOLINT(bugprone-random-generator-seed): tests must repeat.
};

std::vector<uint64_t> makeInputs(unsigned count) {
  Generator generator;
  std::vector<uint64_t> words;
  for (unsigned index = 0; index < count; ++index) {
    const uint64_t first = generator.pair();
    const uint64_t second = index % 16 < 2 ? first : generator.pair();
    words.insert(words.end(), {first, second, generator.pair(), generator.pair(), index % 3 % 2});
  }
  return words;
}

double fromHalf(uint64_t bits) { return std::bit_cast<_Float16>(static_cast<uint16_t>(bits)); }

testing::AssertionResult agrees(const Case& test, const uint64_t* words, const uint32_t* result) {
  const Inputs inputs{Bits(words[0]), Bits(words[1]), Bits(words[2]), Bits(words[3]),
                      words[4] != 0};
  const Expected expected = test.reference(inputs);
  const uint64_t wanted = (expected.bits & expected.written) | (inputs.d.u64 & ~expected.written);
  const uint64_t found = uint64_t{result[1]} << 32 | result[0];
  const bool flag = expected.flag.value_or(inputs.flag);
  const uint64_t distance = std::max(found, wanted) - std::min(found, wanted);
  if (distance <= expected.tolerance && (result[2] != 0) == flag)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format(
             "`{}` with a={:016x} b={:016x} c={:016x} d={:016x} flag={} gave {:016x} {}, not "
             "{:016x} {:d}",
             test.code, words[0], words[1], words[2], words[3], words[4], found, result[2], wanted,
             flag);
}

}  // namespace

Bits::Bits(uint64_t bits)
    : u64(bits),
      i64(bits),
      u(bits),
      i(bits),
      u16(bits),
      u16High(bits >> 16),
      i16(bits),
      i16High(bits >> 16),
      h(fromHalf(bits)),
      hHigh(fromHalf(bits >> 16)),
      f(std::bit_cast<float>(u)),
      d(std::bit_cast<double>(bits)) {}

uint16_t halfBits(double value) {
  return std::isnan(value) ? 0xfe00 : std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}

Expected f32(float value) {
  return b32(std::isnan(value) ? 0xffc00000 : std::bit_cast<uint32_t>(value));
}

Expected f64(double value) {
  return b64(std::isnan(value) ? 0xfff8000000000000 : std::bit_cast<uint64_t>(value));
}

std::span<uint32_t> Cases::run(const std::string& body, const std::string& after, unsigned lanes,
                               std::span<uint64_t> inputs, harness::LaunchShape shape,
                               size_t cases) {
  const std::string code = fmt::format(kSetUp, shape.block.x) + body + "s_endpgm";
  const ir::ModuleContents& module = *modules_.emplace_back(moduleOf({code, lanes, after}));
  const auto results = gpu.allocate<uint32_t>(cases * shape.grid.x * shape.block.x * kResultWords);
  gpu.run(module, "k", shape, {inputs, results, gpu.allocate<char>(shape.grid.x * 1024)});
  return results;
}

void Cases::check(const std::vector<Case>& cases, bool scalar, unsigned lanes) {
  const unsigned block = scalar ? 1 : 64;
  const unsigned threads = scalar ? kThreads / 4 : kThreads;
  std::string body = kLoadInputs;
  for (const Case& test : cases) {
    body += scalar ? fmt::format(kScalarCase, test.code) : fmt::format(kVectorCase, test.code);
    body += fmt::format(kStoreResult, 4 * kResultWords * threads);
  }
  const std::span<uint64_t> inputs = gpu.upload(makeInputs(threads));
  const uint32_t* results =
      run(body, "", lanes, inputs, {{threads / block}, {block}}, cases.size()).data();
  for (const Case& test : cases) {
    for (unsigned thread = 0; thread < threads; ++thread) {
      const auto outcome =
          agrees(test, &inputs[thread * kInputWords], results + thread * kResultWords);
      EXPECT_TRUE(outcome) << "in wave" << lanes;
      if (!outcome) break;
    }
    results += threads * kResultWords;
  }
}

void Cases::checkVector(const std::vector<Case>& cases, const std::vector<unsigned>& sizes) {
  for (const unsigned lanes : sizes) check(cases, false, lanes);
}

void Cases::checkScalar(const std::vector<Case>& cases) {
  for (const unsigned lanes : {32, 64}) check(cases, true, lanes);
}

void Cases::checkLanes(const std::vector<LaneCase>& cases, const std::string& after,
                       const std::vector<unsigned>& sizes) {
  for (const unsigned lanes : sizes) {
    std::string body;
    for (const LaneCase& test : cases) {
      body +=
          fmt::format(kLaneCase, test.code) + fmt::format(kStoreResult, 4 * kResultWords * lanes);
    }
    const uint32_t* results = run(body, after, lanes, {}, {.block = {lanes}}, cases.size()).data();
    for (const LaneCase& test : cases) {
      std::vector<uint32_t> found;
      std::vector<uint32_t> wanted;
      for (unsigned lane = 0; lane < lanes; ++lane, results += kResultWords) {
        found.push_back(*results);
        wanted.push_back(test.reference(lane, lanes));
      }
      EXPECT_EQ(found, wanted) << test.code << "\nin wave" << lanes;
    }
  }
}

}  // namespace lockstep::amdgpu
