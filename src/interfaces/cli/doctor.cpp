#include "interfaces/api/survey.h"
#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "support/error.h"

namespace lockstep::cli {

int doctor(const Arguments& arguments) {
  if (!arguments.inputs.empty() || !arguments.rest.empty())
    fail("'lockstep doctor' takes no arguments");
  using State = api::SurveyItem::State;
  bool complete = true;
  for (const api::SurveyItem& item : api::surveyInstallation()) {
    const char* mark = item.state == State::Found      ? "ok"
                       : item.state == State::Optional ? "none"
                                                       : "MISSING";
    printOutput(fmt::format("{:9}{:16}{}\n", mark, item.name, item.detail));
    complete &= item.state != State::Missing;
  }
  return complete ? 0 : kSomethingIsMissing;
}

}  // namespace lockstep::cli
