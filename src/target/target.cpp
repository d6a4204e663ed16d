#include "target/target.h"

#include <array>
#include <string>

#include "support/error.h"
#include "support/text.h"

namespace lockstep {
namespace {

constexpr uint32_t kKiB = 1024;

constexpr std::array kTargets{
    Target{"sm_61", Vendor::Nvidia, 6, 1, 50, 48 * kKiB, 96 * kKiB, 2048, 32},
    Target{"sm_62", Vendor::Nvidia, 6, 2, 50, 48 * kKiB, 64 * kKiB, 2048, 32},
    Target{"sm_70", Vendor::Nvidia, 7, 0, 60, 96 * kKiB, 96 * kKiB, 2048, 32},
    Target{"sm_72", Vendor::Nvidia, 7, 2, 61, 96 * kKiB, 96 * kKiB, 2048, 32},
    Target{"sm_75", Vendor::Nvidia, 7, 5, 63, 64 * kKiB, 64 * kKiB, 1024, 16},
    Target{"sm_80", Vendor::Nvidia, 8, 0, 70, 163 * kKiB, 164 * kKiB, 2048, 32},
    Target{"sm_86", Vendor::Nvidia, 8, 6, 71, 99 * kKiB, 100 * kKiB, 1536, 16},
    Target{"sm_87", Vendor::Nvidia, 8, 7, 74, 163 * kKiB, 164 * kKiB, 1536, 16},
    Target{"sm_88", Vendor::Nvidia, 8, 8, 90, 99 * kKiB, 100 * kKiB, 1536, 16},
    Target{"sm_89", Vendor::Nvidia, 8, 9, 78, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_90", Vendor::Nvidia, 9, 0, 78, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_90a", Vendor::Nvidia, 9, 0, 80, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_100", Vendor::Nvidia, 10, 0, 86, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_100a", Vendor::Nvidia, 10, 0, 86, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_100f", Vendor::Nvidia, 10, 0, 88, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_101", Vendor::Nvidia, 10, 1, 86, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_101a", Vendor::Nvidia, 10, 1, 86, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_101f", Vendor::Nvidia, 10, 1, 88, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_103", Vendor::Nvidia, 10, 3, 88, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_103a", Vendor::Nvidia, 10, 3, 88, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_103f", Vendor::Nvidia, 10, 3, 88, 227 * kKiB, 228 * kKiB, 2048, 32},
    Target{"sm_110", Vendor::Nvidia, 11, 0, 90, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_110a", Vendor::Nvidia, 11, 0, 90, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_110f", Vendor::Nvidia, 11, 0, 90, 227 * kKiB, 228 * kKiB, 1536, 24},
    Target{"sm_120", Vendor::Nvidia, 12, 0, 87, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_120a", Vendor::Nvidia, 12, 0, 87, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_120f", Vendor::Nvidia, 12, 0, 88, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_121", Vendor::Nvidia, 12, 1, 88, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_121a", Vendor::Nvidia, 12, 1, 88, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"sm_121f", Vendor::Nvidia, 12, 1, 88, 99 * kKiB, 100 * kKiB, 1536, 24},
    Target{"gfx1100", Vendor::Amd, 11, 0, 0, 64 * kKiB, 128 * kKiB, 2048, 32},
};

}  // namespace

bool Target::runs(const Target& code) const {
  if (vendor != code.vendor) return false;
  if (vendor == Vendor::Amd || code.name.ends_with('a')) return number() == code.number();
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

const Target& defaultTarget() { return requireTarget("sm_80"); }

}  // namespace lockstep
