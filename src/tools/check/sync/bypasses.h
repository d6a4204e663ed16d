// Threads may exit before a barrier or a warp function. They may not go around it.
//
// Compilers merge the ends of a kernel's paths, so the two look alike in machine code. A thread has
// gone around if it is later found together with those that took part: at another barrier or warp
// function, or at a store further down in the source.
#pragma once

#include <vector>

#include "tools/check/scene.h"

namespace lockstep::check {

class Bypasses {
 public:
  explicit Bypasses(const Scene& scene) : scene_(scene), lastStores_(scene.threads) {}

  void beginBlock();

  /// `present` and `absent` are lanes, by wave. `what` names the site in a message.
  void noteAbsence(const CheckSite& site, const char* what, std::vector<uint64_t> present,
                   std::vector<uint64_t> absent);
  void store(unsigned wave, uint64_t lanes, const CheckSite& site);
  /// The lanes have come to a barrier or a warp function.
  void synchronise(unsigned wave, uint64_t lanes, const CheckSite& site);

 private:
  struct Absence {
    const CheckSite* site = nullptr;
    const char* what = nullptr;
    std::vector<uint64_t> present;
    std::vector<uint64_t> absent;
    /// The stores made since, with a thread that made each.
    std::unordered_map<const CheckSite*, unsigned> byPresent;
    std::unordered_map<const CheckSite*, unsigned> byAbsent;
    bool reported = false;
  };

  void report(Absence& absence, const CheckSite& later, unsigned thread);

  const Scene& scene_;
  std::vector<const CheckSite*> lastStores_;  ///< By thread.
  std::vector<Absence> absences_;
};

}  // namespace lockstep::check
