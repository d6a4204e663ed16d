#include "virtual_gpu/jit/fatal_errors.h"

#include <gmock/gmock.h>
#include <llvm/Support/ErrorHandling.h>

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {
namespace {

TEST(FatalErrors, DeclineTheKernelAndLeaveTheProcessRunning) {
  const auto fail = [] {
    declineOnFatalError([] { llvm::report_fatal_error("no such operand"); });
  };
  for (int time = 0; time < 2; ++time) {
    EXPECT_THAT(fail, testing::ThrowsMessage<Declined>(testing::HasSubstr("no such operand")));
  }
}

}  // namespace
}  // namespace lockstep::jit
