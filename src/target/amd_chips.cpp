#include "target/amd_chips.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace lockstep {
namespace {

struct Row {
  std::string_view names;
  AmdChip chip;
};

// tests/lit/amd/targets.test holds these to llc's occupancy.
constexpr Row kChips[] = {
    {"gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic", {10, 256, 4, 4, false}},
    {"gfx90a gfx950 gfx9-4-generic", {8, 512, 8, 8, false}},
    {"gfx942", {8, 512, 8, 8, false, true}},
    {"gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic", {20, 1024, 8, 8}},
    {"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic", {16, 1024, 16, 8}},
    {"gfx1100 gfx1101 gfx1151 gfx1200 gfx1201 gfx12-generic", {16, 1536, 24, 8, true, true}},
    {"gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx11-generic", {16, 1024, 16, 8, true, true}},
    {"gfx1250 gfx1251", {16, 1024, 16, 16}},
};

}  // namespace

const AmdChip& chipOf(const Target& target) {
  return std::ranges::find_if(kChips,
                              [&](const Row& row) { return isAmong(target.name, row.names); })
      ->chip;
}

void requireRunnable(const Target& target) {
  if (target.vendor() == Vendor::Amd && !chipOf(target).runsOnVirtualGpu) {
    fail(
        "code for {} can be built and inspected, but the virtual GPU runs only gfx11, gfx1200, "
        "gfx1201 and gfx942",
        target.name);
  }
}

unsigned usualWaveSize(const Target& target) {
  return target.vendor() == Vendor::Amd && !chipOf(target).hasWave32 ? 64 : 32;
}

const Target* findAmdTarget(unsigned elfFlags) {
  constexpr unsigned kMachineMask = 0xff;
  for (const Target& target : allTargets()) {
    if (target.vendor() == Vendor::Amd && target.elfMachine == (elfFlags & kMachineMask))
      return &target;
  }
  return nullptr;
}

}  // namespace lockstep
