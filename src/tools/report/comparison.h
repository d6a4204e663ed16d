// What has changed between two profiles.
#pragma once

#include "lockstep/profile.h"

namespace lockstep::report {

/// Either is null for what only one of the profiles has.
template <class Item>
struct Versions {
  const Item* before = nullptr;
  const Item* after = nullptr;
};

struct KernelChange : Versions<ProfiledKernel> {
  std::vector<Versions<ProfiledLine>> lines = {};
};

/// Gives each kernel's lines the hash of their text.
void hashSourceLines(Profile& profile);

/// It points into the profiles. Kernels are paired by name, and lines by text, then by place.
std::vector<KernelChange> compare(const Profile& before, const Profile& after);

/// All changed lines if `isWhole`, else each kernel's weightiest.
std::string toText(const std::vector<KernelChange>& changes, bool isWhole);
std::string toJson(const std::vector<KernelChange>& changes, const Profile& after);

/// A sentence for each kernel, and for the whole run, whose estimated time has grown by more.
std::vector<std::string> findRegressions(const std::vector<KernelChange>& changes, double percent);

}  // namespace lockstep::report
