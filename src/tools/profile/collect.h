#pragma once

#include <memory>
#include <span>

#include "lockstep/profile.h"

namespace lockstep::profile {

/// What `inspect` needs to look at a kernel as it was first launched.
struct KernelCode {
  std::shared_ptr<const std::string> image;  ///< Empty for linked files of PTX.
  unsigned blockThreads = 0;
  uint32_t dynamicSharedBytes = 0;
};

struct Collected {
  Profile profile;
  std::vector<KernelCode> code;  ///< By kernel.
};

/// Merges the records of any number of profilers. The same code is one kernel, however often and
/// wherever it was loaded. Its size does not grow with the number of launches.
class Collector {
 public:
  Collector();
  ~Collector();

  void add(std::string_view record);
  Collected result() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

Collected collect(std::span<const std::string> records);

}  // namespace lockstep::profile
