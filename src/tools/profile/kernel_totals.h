#pragma once

#include "tools/profile/cost_model.h"
#include "tools/profile/records.h"

namespace lockstep::profile {

/// Works out each instruction's counters from the records of one kernel's launches, and adds them
/// up by launch, by line and in all.
class KernelTotals {
 public:
  explicit KernelTotals(KernelRecord record);

  /// `counts` stands for the record's own. `index` is the launch's in the profile.
  ProfiledLaunch addLaunch(const LaunchRecord& record, const std::vector<uint64_t>& counts,
                           uint64_t index);

  /// With its whole cost in the place of its share.
  ProfiledKernel finish() &&;

 private:
  void expand(const std::vector<uint64_t>& counts);
  void countRuns(uint32_t instruction, uint64_t runs, uint64_t lanes);
  void settle();
  std::vector<ProfiledLine> linesOf(const std::vector<Counters>& byInstruction) const;
  void addFloatEvent(FloatEvent event, uint64_t launch);

  const Hardware& gpu_;
  CostModel costs_;
  std::vector<KernelRecord::Instruction> instructions_;
  std::vector<std::vector<uint32_t>> stretches_;
  ProfiledKernel kernel_;
  std::vector<Counters> sums_;
  double missingLanes_ = 0;

  // Launches often repeat, so the latest is kept, and added to the sums only when another differs.
  std::vector<uint64_t> latestCounts_;
  std::vector<Counters> latest_;
  Counters latestTotal_;
  uint64_t repeats_ = 0;
};

}  // namespace lockstep::profile
