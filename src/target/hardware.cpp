// Sizes and rates are the makers' nominal figures. Neither publishes associativity, so the ways are
// assumed, as are the 128-byte lines of RDNA3's L0, L1 and Infinity Cache.
#include "target/hardware.h"

#include <utility>

namespace lockstep {
namespace {

constexpr uint32_t kKiB = 1024;
constexpr uint32_t kMiB = 1024 * kKiB;

constexpr Hardware nvidia(std::string_view name, uint32_t processors, uint32_t l1Bytes,
                          uint32_t l2Bytes, Gigaflops gigaflops, double gigabytesPerSecond,
                          double gigahertz) {
  Hardware gpu{name, processors, gigaflops, gigabytesPerSecond, {}, gigahertz};
  gpu.caches.l1 = {.bytes = l1Bytes, .ways = 8, .sectored = true};
  gpu.caches.l2 = {.bytes = l2Bytes, .sharedBy = processors, .sectored = true};
  return gpu;
}

/// By compute capability, times ten.
constexpr std::pair<unsigned, Hardware> kNvidia[] = {
    {61, nvidia("GeForce GTX 1080", 20, 48 * kKiB, 2 * kMiB, {139, 8870, 277, 8870}, 320, 1.73)},
    {70, nvidia("V100 SXM2", 80, 128 * kKiB, 6 * kMiB, {31300, 15700, 7800, 125000}, 900, 1.53)},
    {75, nvidia("T4", 40, 96 * kKiB, 4 * kMiB, {16300, 8100, 254, 65000}, 320, 1.59)},
    {80, nvidia("A100 40GB", 108, 192 * kKiB, 40 * kMiB, {78000, 19500, 9700, 312000}, 1555, 1.41)},
    {86,
     nvidia("GeForce RTX 3090", 82, 128 * kKiB, 6 * kMiB, {35600, 35600, 556, 71000}, 936, 1.70)},
    {89, nvidia("GeForce RTX 4090", 128, 128 * kKiB, 72 * kMiB, {82600, 82600, 1290, 165000}, 1008,
                2.52)},
    {90,
     nvidia("H100 SXM", 132, 256 * kKiB, 50 * kMiB, {134000, 67000, 34000, 989000}, 3350, 1.98)},
    {100, nvidia("B200", 148, 256 * kKiB, 126 * kMiB, {150000, 75000, 37000, 2250000}, 8000, 1.98)},
    {120, nvidia("GeForce RTX 5090", 170, 128 * kKiB, 96 * kMiB, {104800, 104800, 1640, 209500},
                 1792, 2.41)},
};

constexpr Hardware kNavi31{
    .name = "Radeon RX 7900 XTX",
    .processors = 96,
    .gigaflops = {123000, 61400, 960, 123000},
    .gigabytesPerSecond = 960,
    .caches =
        {
            .instruction = {.bytes = 32 * kKiB, .lineBytes = 64, .ways = 4, .sharedBy = 2},
            .scalar = {.bytes = 16 * kKiB, .lineBytes = 64, .ways = 4, .sharedBy = 2},
            .l0 = {.bytes = 32 * kKiB, .ways = 8},
            .l1 = {.bytes = 256 * kKiB, .sharedBy = 8},
            .l2 = {.bytes = 6 * kMiB, .sharedBy = 96},
            .infinity = {.bytes = 96 * kMiB, .sharedBy = 96},
        },
    .gigahertz = 2.5,
    .issueWidth = 2,
};

constexpr Hardware kNavi48{
    .name = "Radeon RX 9070 XT",
    .processors = 64,
    .gigaflops = {97300, 48700, 760, 195000},
    .gigabytesPerSecond = 640,
    .caches =
        {
            .instruction = kNavi31.caches.instruction,
            .scalar = kNavi31.caches.scalar,
            .l0 = kNavi31.caches.l0,
            .l2 = {.bytes = 8 * kMiB, .sharedBy = 64},
            .infinity = {.bytes = 64 * kMiB, .sharedBy = 64},
        },
    .gigahertz = 2.97,
    .issueWidth = 2,
};

constexpr Hardware kMi300x{
    .name = "Instinct MI300X",
    .processors = 304,
    .gigaflops = {163400, 163400, 81700, 1307000},
    .gigabytesPerSecond = 5300,
    .caches =
        {
            .instruction = {.bytes = 64 * kKiB, .lineBytes = 64, .ways = 8, .sharedBy = 2},
            .scalar = kNavi31.caches.scalar,
            .l1 = {.bytes = 32 * kKiB, .ways = 8},
            .l2 = {.bytes = 4 * kMiB, .sharedBy = 38},
            .infinity = {.bytes = 256 * kMiB, .sharedBy = 304},
        },
    .gigahertz = 2.1,
    .issueWidth = 2,
};

}  // namespace

const Hardware& typicalHardware(const Target& target) {
  if (target.vendor() == Vendor::Amd)
    return target.major == 9 ? kMi300x : target.major == 12 ? kNavi48 : kNavi31;
  const Hardware* nearest = &kNvidia[0].second;
  for (const auto& [capability, gpu] : kNvidia) {
    if (capability <= target.major * 10 + target.minor) nearest = &gpu;
  }
  return *nearest;
}

}  // namespace lockstep
