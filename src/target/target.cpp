#include "target/target.h"

#include <array>
#include <string>

#include <algorithm>
#include "support/error.h"
#include "support/text.h"

namespace lockstep {
namespace {

constexpr uint32_t kKiB = 1024;

constexpr Features kPtx{
    .vendor = Vendor::Nvidia,
    .triple = "nvptx64-nvidia-cuda",
    .deviceLibrary = "lib/device-nvptx.bc",
    .assemblySuffix = ".ptx",
    .waveNoun = "warp",
    .registerNoun = "register",
    .runsOnRealGpu = true,
    .unaskedSharedBytes = 48 * kKiB,
    .mostRegisters = 255,
    .clockKilohertz = 1'000'000,
};

constexpr Features kRdna{
    .vendor = Vendor::Amd,
    .triple = "amdgcn-amd-amdhsa",
    .deviceLibrary = "lib/device-amdgcn.bc",
    .assemblySuffix = ".s",
    .waveNoun = "wave",
    .registerNoun = "VGPR",
    .isMachineCode = true,
    .hasWave64 = true,
    .pairsProcessors = true,
    .limitsGridThreads = true,
    .mostRegisters = 256,
    .clockKilohertz = 100'000,
};

constexpr std::array kTargets{
    Target{"sm_61", kPtx, 6, 1, 50, 48 * kKiB, 96 * kKiB, 2048, 32},
    Target{"sm_62", kPtx, 6, 2, 50, 48 * kKiB, 64 * kKiB, 2048, 32},
    Target{"sm_70", kPtx, 7, 0, 60, 96 * kKiB, 96 * kKiB, 2048, 32},
    Target{"sm_72", kPtx, 7, 2, 61, 96 * kKiB, 96 * kKiB, 2048, 32},
    Target{"sm_75", kPtx, 7, 5, 63, 64 * kKiB, 64 * kKiB, 1024, 16},
    Target{"sm_80", kPtx, 8, 0, 70, 163 * kKiB, 164 * kKiB, 2048, 32},
    Target{"sm_86", kPtx, 8, 6, 71, 99 * kKiB, 100 * kKiB, 1536, 16},
    Target{"sm_87", kPtx, 8, 7, 74, 163 * kKiB, 164 * kKiB, 1536, 16},
    Target{"sm_88", kPtx, 8, 8, 90, 99 * kKiB, 100 * kKiB, 1536, 16},
    Target{"sm_89", kPtx, 8, 9, 78, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_90", kPtx, 9, 0, 78, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_90a", kPtx, 9, 0, 80, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_100", kPtx, 10, 0, 86, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_100a", kPtx, 10, 0, 86, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_100f", kPtx, 10, 0, 88, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_101", kPtx, 10, 1, 86, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_101a", kPtx, 10, 1, 86, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_101f", kPtx, 10, 1, 88, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_103", kPtx, 10, 3, 88, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_103a", kPtx, 10, 3, 88, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_103f", kPtx, 10, 3, 88, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_110", kPtx, 11, 0, 90, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_110a", kPtx, 11, 0, 90, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_110f", kPtx, 11, 0, 90, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_120", kPtx, 12, 0, 87, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_120a", kPtx, 12, 0, 87, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_120f", kPtx, 12, 0, 88, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_121", kPtx, 12, 1, 88, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_121a", kPtx, 12, 1, 88, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_121f", kPtx, 12, 1, 88, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"gfx1100", kRdna, 11, 0, 0, 64 * kKiB, 128 * kKiB, 2048, 32, 0x41},
};

}  // namespace

bool Target::runs(const Target& code) const {
  if (vendor() != code.vendor()) return false;
  if (features.isMachineCode || code.name.ends_with('a')) return number() == code.number();
  return number() >= code.number() && (major == code.major || !code.name.ends_with('f'));
}

std::span<const Target> allTargets() { return kTargets; }

const Target* findTarget(std::string_view name) {
  for (const Target& target : kTargets) {
    if (target.name == name) return &target;
  }
  return nullptr;
}

unsigned architectureNumberOf(std::string_view name) {
  name.remove_prefix(name.find('_') + 1);
  return parseInteger<unsigned>(name.substr(0, name.find_first_of("af"))).value_or(0);
}

const Target& requireTarget(std::string_view name) {
  if (const Target* target = findTarget(name)) return *target;
  std::string known;
  for (const Target& target : kTargets) known += fmt::format(" {}", target.name);
  fail("unknown target '{}'; choose one of:{}", name, known);
}

const Target& firstTargetOf(Vendor vendor) {
  return *std::ranges::find(kTargets, vendor, &Target::vendor);
}

const Target& defaultTarget() { return requireTarget("sm_80"); }

}  // namespace lockstep
