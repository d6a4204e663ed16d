// What `lockstep doctor` reports.
#pragma once

#include <string>
#include <vector>

namespace lockstep::api {

struct SurveyItem {
  enum class State { Found, Optional, Missing };

  std::string name;
  State state;
  /// What was found; or what is wrong, and the cure.
  std::string detail;
};

/// The tools, files and devices that lockstep can use here.
std::vector<SurveyItem> surveyInstallation();

}  // namespace lockstep::api
