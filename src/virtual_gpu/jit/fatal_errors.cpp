#include "virtual_gpu/jit/fatal_errors.h"

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/Process.h>

#include <exception>
#include <mutex>

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {
namespace {

thread_local std::string problem;

/// Inside a recovery context, exiting returns from RunSafely().
void onFatalError(void* /*data*/, const char* reason, bool /*wantsReport*/) {
  problem = reason;
  llvm::sys::Process::Exit(1);
}

}  // namespace

void declineOnFatalError(const std::function<void()>& work) {
  // This copy of LLVM is ours alone, and can install no signal handler: see support/guest.
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::CrashRecoveryContext::Enable();
    llvm::install_fatal_error_handler(onFatalError);
  });
  // LLVM is built without exceptions, so none may pass through it.
  std::exception_ptr thrown;
  const bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  if (!survived) throw Declined("LLVM failed: " + problem);
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace lockstep::jit
