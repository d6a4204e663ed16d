#pragma once

#include "tools/profile/cost_model.h"
#include "tools/profile/records.h"

namespace lockstep::profile {

/// Works out each instruction's counters from the records of one kernel's launches, and adds them
/// up by launch, by line and in all.
class KernelTotals {
 public:
  KernelTotals(KernelRecord record, uint32_t index);

  /// Lists the launch, or counts it in this kernel's last entry. `counts` stands for the record's
  /// own.
  void addLaunch(const LaunchRecord& record, const std::vector<uint64_t>& counts,
                 std::vector<ProfiledLaunch>& launches);

  /// With its whole cost in the place of its share. Completes that entry.
  ProfiledKernel finish(std::vector<ProfiledLaunch>& launches) &&;

 private:
  void count(const LaunchRecord& record, const std::vector<uint64_t>& counts, uint64_t entry);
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
  uint32_t index_;
  std::optional<size_t> laterLaunches_;  ///< The entry that sums them.
  std::vector<Counters> listedSums_;     ///< Of those before.

  // Launches often repeat, so the latest is kept, and added to the sums only when another differs.
  std::vector<uint64_t> latestCounts_;
  std::vector<Counters> latest_;
  Counters latestTotal_;
  uint64_t repeats_ = 0;
};

}  // namespace lockstep::profile
