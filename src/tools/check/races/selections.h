// A compiler may load a value whatever the source's condition, and then select it or not. Such a
// load counts only in the lanes that select it, and so is kept until then.
#pragma once

#include <vector>

#include "tools/check/access.h"

namespace lockstep::check {

class Selections {
 public:
  void keep(const Access& load) {
    if (load.site.selectedBy != nullptr)
      kept_.push_back(
          {&load.site, load.space, load.lanes, load.region, load.holder, load.addresses});
  }

  /// Calls `visit` with the loads that a Select takes.
  template <class Visit>
  void select(const engine::Event& event, Visit visit) {
    const uint64_t condition = event.operand(0).mask();
    std::erase_if(kept_, [&](const Load& load) {
      if (load.site->selectedBy != &event.operation) return false;
      const engine::Event earlier{*load.site->operation, 0,       event.wave, event.lanes,
                                  event.memory,          nullptr, {},         {}};
      Access access{earlier, *load.site, load.space, 0, load.addresses, load.region, load.holder};
      const uint64_t taking = event.lanes & (load.site->isSelectedIf ? condition : ~condition);
      access.narrowTo(earlier.operation.access.perWave && taking != 0 ? load.lanes
                                                                      : load.lanes & taking);
      if (access.lanes != 0) visit(access);
      return true;
    });
  }

 private:
  struct Load {
    const CheckSite* site;
    ir::Space space;
    uint64_t lanes;
    Region* region;
    BlockShadow* holder;
    LaneAddresses addresses;
  };

  std::vector<Load> kept_;
};

}  // namespace lockstep::check
