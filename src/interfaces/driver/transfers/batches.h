#pragma once

#include <vector>

#include "interfaces/driver/api_error.h"

namespace lockstep::driver {

/// Gives each of the `count` members of a batch its setting. A setting applies from the member that
/// `firstUses` names, until the next setting does.
template <class Setting>
std::vector<Setting> spreadOver(size_t count, const Setting* settings, const size_t* firstUses,
                                size_t settingCount) {
  require(settings != nullptr && firstUses != nullptr && settingCount != 0 && firstUses[0] == 0);
  std::vector<Setting> spread;
  for (size_t index = 0; index < settingCount; ++index) {
    const size_t end = index + 1 < settingCount ? firstUses[index + 1] : count;
    require(end > spread.size() && end <= count);
    spread.resize(end, settings[index]);
  }
  return spread;
}

}  // namespace lockstep::driver
