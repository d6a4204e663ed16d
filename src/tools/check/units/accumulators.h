// Finds reads of what a group's product writes to registers, made before the wait for it.
#pragma once

#include <unordered_map>

#include "tools/check/memory/bounds.h"
#include "tools/check/units/completions.h"

namespace lockstep::check {

/// A plan shows the paths on which a wait is missing, and this tells whether one was taken.
class Accumulators {
 public:
  Accumulators(const Scene& scene, const Completions& completions)
      : scene_(scene), completions_(completions) {}

  void beginBlock() { spilled_.clear(); }

  /// For an operation that has an `earlyProduct`, and is no store.
  void read(const engine::Event& event, const CheckSite& site) const;
  /// For every access to memory.
  void access(const Access& access) {
    if (access.site.earlyProduct != nullptr || (access.site.isComputedWith && !spilled_.empty()))
      follow(access);
  }

 private:
  struct Spill {
    const ir::Operation* product;
    uint32_t group;
  };

  void follow(const Access& access);
  void report(const engine::Event& event, const ir::Operation& product) const;

  const Scene& scene_;
  const Completions& completions_;
  /// By wave and word of local memory, where a build for check keeps arrays.
  std::unordered_map<uint64_t, Spill> spilled_;
};

}  // namespace lockstep::check
