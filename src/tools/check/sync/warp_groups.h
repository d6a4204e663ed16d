// The four waves of a group must make the same products, with all their lanes.
#pragma once

#include <deque>

#include "tools/check/scene.h"

namespace lockstep::check {

class WarpGroups {
 public:
  explicit WarpGroups(const Scene& scene) : scene_(scene) {}

  void beginBlock() { groups_.clear(); }
  void endBlock() const;
  void multiply(const engine::Event& event);

 private:
  static constexpr unsigned kWaves = 4;

  struct Product {
    uint32_t origin = 0;
    unsigned wave = 0;  ///< The first to make it.
    unsigned arrivals = 0;
    std::array<uint32_t, 4> descriptors{};
  };

  struct Group {
    std::deque<Product> open;           ///< Those that some wave has yet to make.
    std::array<size_t, kWaves> made{};  ///< By wave: how many of those it has made.
  };

  void report(uint32_t origin, unsigned wave, std::string message) const;

  const Scene& scene_;
  std::vector<Group> groups_;
};

}  // namespace lockstep::check
