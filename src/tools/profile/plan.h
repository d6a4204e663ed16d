// Which operations of a kernel are watched, and why. Instructions are not watched one by one: they
// are counted by the stretch, in which the same lanes stay active, and a stretch is counted by an
// event that is needed anyway where it has one.
#pragma once

#include <unordered_map>
#include <vector>

#include "tools/profile/float_results.h"
#include "tools/profile/listing.h"
#include "virtual_gpu/engine/observer.h"

namespace lockstep::profile {

constexpr uint32_t kCodeLineBytes = 64;

struct Stretch {
  std::vector<uint32_t> instructions;
  std::vector<uint32_t> lineStarts;  ///< The first of them in each line of the instruction cache.
};

struct Probe {
  enum class Action : uint8_t {
    None,
    Access,
    ScalarLoad,
    Request,  ///< To a unit.
    Branch,
    IndirectCall,
    NarrowMask,
    WaterfallTrip,
    WaterfallRepeat
  };

  Action action = Action::None;
  /// An instruction may take several accesses, which are then one request.
  bool opensRequest = true;
  bool closesRequest = true;
  /// Its instruction has loops or branches of its own, so a request ends with the next stretch.
  bool spread = false;
  bool countsStretch = false;
  ir::CacheHints hints;
  uint32_t stretch = 0;             ///< The latest that has begun.
  uint32_t vectorInstructions = 0;  ///< In that stretch, if this probe counts it.
  uint32_t instruction = 0;
  uint32_t site = 0;    ///< Its instruction's place in Plan::sites().
  uint32_t access = 0;  ///< Its number among the probes of accesses.
  FloatResult result;   ///< Its exponent is 0 unless it is tested for floating-point events.
};

class Plan {
 public:
  explicit Plan(const ir::Program& program);

  const Listing& listing() const { return listing_; }
  const std::vector<Stretch>& stretches() const { return stretches_; }
  /// By the tag of their events.
  const std::vector<Probe>& probes() const { return probes_; }
  /// The instructions with counts of their own, besides those that follow from the stretches.
  const std::vector<uint32_t>& sites() const { return sites_; }
  uint32_t accessCount() const { return accessCount_; }

  engine::Watch watch(const ir::Operation& operation) const;

 private:
  class Builder;

  Listing listing_;
  std::vector<Stretch> stretches_;
  std::vector<Probe> probes_;
  std::vector<uint32_t> sites_;
  uint32_t accessCount_ = 0;
  std::unordered_map<const ir::Operation*, uint32_t> tags_;
};

}  // namespace lockstep::profile
