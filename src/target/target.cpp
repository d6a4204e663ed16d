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

constexpr Features without(Features features, bool Features::* lack) {
  features.*lack = false;
  return features;
}

constexpr Features kGcn = without(kRdna, &Features::pairsProcessors);
constexpr Features kNarrowGcn = without(kGcn, &Features::hasWave64);

constexpr Target rdna(std::string_view name, unsigned major, unsigned minor, uint8_t machine) {
  return {name, kRdna, major, minor, 0, 64 * kKiB, 128 * kKiB, 2048, 32, machine};
}

constexpr Target gfx9(std::string_view name, unsigned minor, uint8_t machine,
                      uint32_t kibibytes = 64) {
  return {name, kGcn, 9, minor, 0, kibibytes * kKiB, kibibytes * kKiB, 2048, 16, machine};
}

constexpr Target gfx125(std::string_view name, uint8_t machine) {
  return {name, kNarrowGcn, 12, 5, 0, 320 * kKiB, 320 * kKiB, 2048, 16, machine};
}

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
    rdna("gfx1100", 11, 0, 0x41),
    rdna("gfx1101", 11, 0, 0x46),
    rdna("gfx1102", 11, 0, 0x47),
    rdna("gfx1103", 11, 0, 0x44),
    rdna("gfx1150", 11, 5, 0x43),
    rdna("gfx1151", 11, 5, 0x4a),
    rdna("gfx1152", 11, 5, 0x55),
    rdna("gfx1153", 11, 5, 0x58),
    rdna("gfx11-generic", 11, 0, 0x54),
    rdna("gfx1200", 12, 0, 0x48),
    rdna("gfx1201", 12, 0, 0x4e),
    rdna("gfx12-generic", 12, 0, 0x59),
    rdna("gfx1010", 10, 1, 0x33),
    rdna("gfx1011", 10, 1, 0x34),
    rdna("gfx1012", 10, 1, 0x35),
    rdna("gfx1013", 10, 1, 0x42),
    rdna("gfx10-1-generic", 10, 1, 0x52),
    rdna("gfx1030", 10, 3, 0x36),
    rdna("gfx1031", 10, 3, 0x37),
    rdna("gfx1032", 10, 3, 0x38),
    rdna("gfx1033", 10, 3, 0x39),
    rdna("gfx1034", 10, 3, 0x3e),
    rdna("gfx1035", 10, 3, 0x3d),
    rdna("gfx1036", 10, 3, 0x45),
    rdna("gfx10-3-generic", 10, 3, 0x53),
    gfx9("gfx900", 0, 0x2c),
    gfx9("gfx902", 0, 0x2d),
    gfx9("gfx904", 0, 0x2e),
    gfx9("gfx906", 0, 0x2f),
    gfx9("gfx908", 0, 0x30),
    gfx9("gfx909", 0, 0x31),
    gfx9("gfx90a", 0, 0x3f),
    gfx9("gfx90c", 0, 0x32),
    gfx9("gfx9-generic", 0, 0x51),
    gfx9("gfx942", 4, 0x4c),
    gfx9("gfx9-4-generic", 4, 0x5f),
    gfx9("gfx950", 5, 0x4f, 160),
    gfx125("gfx1250", 0x49),
    gfx125("gfx1251", 0x5a),
};

}  // namespace

bool Target::runs(const Target& code) const {
  if (vendor() != code.vendor()) return false;
  if (features.isMachineCode) {
    const bool isOfFamily = major == code.major && (major == 11 || minor == code.minor);
    return name == code.name || (code.name.ends_with("-generic") && isOfFamily);
  }
  if (code.name.ends_with('a')) return number() == code.number();
  return number() >= code.number() && (major == code.major || !code.name.ends_with('f'));
}

std::span<const Target> allTargets() { return kTargets; }

const Target* findTarget(std::string_view name) {
  // AMD's may have features, as in gfx942:xnack-.
  if (name.starts_with("gfx")) name = name.substr(0, name.find(':'));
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
